package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/limit"
	"github.com/kreinlab/kreinlab/krein/internal/nystrom"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// NystromRecipe approximates a kernel through landmarks. Fit it for the features themselves, or go on with
// [NystromRecipe.Ridge], [NystromRecipe.SquaredHinge] or [NystromRecipe.PCA], which never hold them all.
type NystromRecipe struct {
	firstError
	kernel    Kernel
	landmarks int
	kMeans    bool
	seed      uint64
}

// Nystrom returns the Kreĭn Nyström approximation through the given number of training rows Z, drawn
// uniformly from those of positive weight, or through all of them if there are no more:
//
//	K_ZZ = UDUᵀ,  Φ = K_XZ·U·|D|^−½,  K ≈ Φ·sign(D)·Φᵀ
//
// The kernel may be indefinite or [Precomputed]. Eigenvalues below m·ε·max|λ| in size are dropped. For n rows
// and m landmarks, time grows as nm² and memory as n + m².
func Nystrom(kernel Kernel, landmarks int) NystromRecipe {
	r := NystromRecipe{kernel: kernel, landmarks: landmarks}
	r.require(landmarks >= 1, "Nystrom", landmarks, "give 1 or more landmarks")
	return r
}

// KMeans spreads the landmarks out as k-means++ does: each is drawn with odds of its sample weight times its
// least |K(x,x) + K(z,z) − 2K(x,z)| from the landmarks so far. Of more than 20,000 rows and 20 a landmark,
// only a uniform sample of that size takes part.
func (r NystromRecipe) KMeans() NystromRecipe {
	r.kMeans = true
	return r
}

// Seed sets the seed that draws the landmarks. The default is 0.
func (r NystromRecipe) Seed(seed uint64) NystromRecipe {
	r.seed = seed
	return r
}

// PCA returns the recipe for [KernelPCA] of the approximate kernel.
//
// If D has both signs, an entry near 0 by chance would give a huge false axis. So a feature whose variance over
// the rows is more than twice its mean square over the landmarks has its sign scaled down by the excess.
func (r NystromRecipe) PCA() PCARecipe {
	return PCARecipe{firstError: r.firstError, kernel: r.kernel, nystrom: &r}
}

// Fit implements [Learner] with the map to Φ. Its values are the eigenvalues D. It is an error if the kernel
// is 0 on the landmarks, and [ErrTooLarge] if ten m × m matrices do not fit in memory.
func (r NystromRecipe) Fit(ctx context.Context, data *Data) (*Projection, error) {
	if err := r.check(ctx, data); err != nil {
		return nil, err
	}
	weights, err := data.countedWeights()
	if err != nil {
		return nil, err
	}
	b, features, err := r.build(ctx, data, weights)
	if err != nil {
		return nil, err
	}
	return newProjection("Nyström features", b, features.Axes, nil)
}

func (r NystromRecipe) String() string {
	return fmt.Sprintf("Nyström approximation of %v by %d %s landmarks, seed %d", r.kernel, r.landmarks, map[bool]string{false: "uniform", true: "k-means++"}[r.kMeans], r.seed)
}

func (r NystromRecipe) check(ctx context.Context, data *Data) error {
	if r.err == nil && r.landmarks == 0 {
		return errors.New("the recipe is the zero value: start one with krein.Nystrom(kernel, landmarks)")
	}
	return cmp.Or(r.err, r.kernel.checkTraining(data), ctx.Err())
}

func (r NystromRecipe) principalAxes(ctx context.Context, data *Data, weights []float64, count int) (*Projection, error) {
	b, features, err := r.build(ctx, data, weights)
	if err != nil {
		return nil, err
	}
	axes, err := features.Principal(ctx, weights, count)
	return newProjection("Nyström PCA", b, axes, err)
}

// build chooses the landmarks and decomposes their Gram matrix.
func (r NystromRecipe) build(ctx context.Context, data *Data, weights []float64) (basis, *nystrom.Map, error) {
	count := min(r.landmarks, data.Len())
	if err := limit.Check(ctx, nystrom.Memory(data.Len(), count), "a fit through "+words.Plural(count, "landmark"), "take fewer landmarks"); err != nil {
		return basis{}, nil, err
	}
	landmarks, err := r.choose(ctx, data, weights, count)
	if err != nil {
		return basis{}, nil, err
	}
	b := newBasis(r.kernel, data, landmarks)
	source, err := b.source(ctx, data)
	if err != nil {
		return basis{}, nil, err
	}
	features, err := nystrom.NewMap(ctx, source, landmarks, weights)
	return b, features, err
}

func (r NystromRecipe) choose(ctx context.Context, data *Data, weights []float64, count int) ([]int, error) {
	const leastPool, poolPerLandmark = 20_000, 20
	random := newRandom(r.seed)
	if !r.kMeans {
		return nystrom.Uniform(random, weights, count), nil
	}
	pool := nystrom.Uniform(random, weights, max(leastPool, poolPerLandmark*count))
	if len(pool) <= count {
		return pool, nil
	}
	source, err := newBasis(r.kernel, data, pool).source(ctx, data)
	if err != nil {
		return nil, err
	}
	drawn, err := nystrom.KMeans(ctx, random, source.Select(pool, nil), rows.Pick(weights, pool), count)
	return rows.Pick(pool, drawn), err
}
