package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/limit"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/pca"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// PCARecipe finds the principal axes of samples in a kernel's feature space.
type PCARecipe struct {
	firstError
	kernel     Kernel
	components int
	nystrom    *NystromRecipe // nil for the exact method
}

// KernelPCA returns the recipe for the eigenpairs (λ, v) of largest magnitude of the centred Gram matrix HKH,
// with H = I − 11ᵀ/n. The training rows' coordinates on an axis are √|λ|·v, turned so that the largest is
// positive. An indefinite kernel's negative axes are kept, and marked by their sign.
//
// Labels are ignored, and sample weights count. A few axes of a large matrix are found iteratively, in
// about n² steps each.
func KernelPCA(kernel Kernel) PCARecipe { return PCARecipe{kernel: kernel} }

// Components sets the number of axes. The default is 2.
func (r PCARecipe) Components(count int) PCARecipe {
	r.atLeast("Components", count, 1)
	r.components = count
	return r
}

func (r PCARecipe) axes() int { return cmp.Or(r.components, 2) }

// Fit implements [Learner]. It is an error to ask for more components than there are rows or landmarks,
// and [ErrTooLarge] if the Gram matrix does not fit in memory.
func (r PCARecipe) Fit(ctx context.Context, data *Data) (*Projection, error) {
	if err := cmp.Or(r.err, r.kernel.checkTraining(data), ctx.Err()); err != nil {
		return nil, err
	}
	n := data.Len()
	if r.components > n {
		return nil, fmt.Errorf("Components(%d): the data has only %s, so give at most %d", r.components, words.Plural(n, "row"), n)
	}
	weights, err := data.countedWeights()
	if err != nil {
		return nil, err
	}
	if r.nystrom != nil {
		if most := r.nystrom.landmarks; r.components > most {
			return nil, fmt.Errorf("Components(%d): give at most %d, or take more landmarks", r.components, most)
		}
		return r.nystrom.principalAxes(ctx, data, weights, r.axes())
	}
	err = limit.Check(ctx, limit.Floats(n+eigen.LeadingRows(n, r.axes()), n), fmt.Sprintf("kernel PCA of %d rows", n), "use a Sample of the rows, or Nystrom(kernel, landmarks).PCA()")
	if err != nil {
		return nil, err
	}
	k, err := r.kernel.Gram(ctx, data)
	if err != nil {
		return nil, err
	}
	axes, err := pca.Exact(ctx, linalg.Wrap(n, n, k.RawSymmetric().Data), weights, r.axes())
	return newProjection("Kernel PCA", newBasis(r.kernel, data, data.allRows()), axes, err)
}

func (r PCARecipe) String() string {
	if r.nystrom != nil {
		return fmt.Sprintf("PCA with %s on %v", words.Plural(r.axes(), "component"), r.nystrom)
	}
	return fmt.Sprintf("kernel PCA with %s and the kernel %v", words.Plural(r.axes(), "component"), r.kernel)
}

// countedWeights returns every row's weight, of which some must be positive.
func (d *Data) countedWeights() ([]float64, error) {
	weights := d.eachWeight()
	if slices.Max(weights) == 0 {
		return nil, errors.New("every sample has weight 0: give some a weight above 0")
	}
	return weights, nil
}
