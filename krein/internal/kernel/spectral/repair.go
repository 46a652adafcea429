// Package spectral works on the eigenvalues of a Gram matrix K. It repairs an indefinite K into a positive
// semi-definite one, on which an ordinary kernel machine can be fitted, and maps that machine's coefficients back to
// the original kernel. It also finds features that K has lost to rounding.
package spectral

import (
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Repair names a way to make a Gram matrix positive semi-definite. The names are part of the model file format.
type Repair string

// The repairs.
const (
	Unrepaired Repair = ""
	Flipped    Repair = "flip"
	Clipped    Repair = "clip"
	Shifted    Repair = "shift"
	Squared    Repair = "square"
)

// Repaired is a repaired matrix, whose entries may be computed on demand.
type Repaired struct {
	Source gram.Source
	// Restore replaces each row of coefficients for Source by coefficients for the original kernel.
	Restore func(coefficients linalg.Matrix)
}

// Split is K with some or all of the negative part of its spectrum, U₋D₋U₋ᵀ.
type Split struct {
	K       gram.Source
	Values  []float64     // ascending
	Vectors linalg.Matrix // a row each
	// Complement means that the pairs are those of the rest of the spectrum, because they are fewer.
	Complement bool
	lowest     float64 // λ_min, or 0 if no eigenvalue is negative
}

// NewSplit divides the spectrum of k at −n·ε·max|λ|, and finds the eigenvectors of the smaller side.
func NewSplit(ctx context.Context, k linalg.Matrix) (Split, error) {
	values, vectors, complement, err := eigen.SmallerSide(ctx, k)
	if err != nil {
		return Split{}, err
	}
	s := Split{K: gram.FromMatrix(k), Values: values[:vectors.Rows], Vectors: vectors, Complement: complement}
	if complement {
		s.Values = values[len(values)-vectors.Rows:]
	}
	if complement || vectors.Rows > 0 {
		s.lowest = values[0]
	}
	return s, nil
}

// Reflect returns KP + shift·I for P = I − (1 + ratio)·U₋U₋ᵀ, which multiplies the eigenvalues D₋ by −ratio: 1 flips
// them and 0 clips them. The shift is for negative eigenvalues that the Split leaves out. Coefficients β̃ are
// restored as Pβ̃.
func (s Split) Reflect(ratio, shift float64) Repaired {
	u, k := s.Vectors, s.K
	all, chosen := 1.0, -(1 + ratio) // P = all·I + chosen·UUᵀ
	if s.Complement {                // U₋U₋ᵀ = I − UUᵀ
		all, chosen = -ratio, 1+ratio
		k = gram.Times(k, all)
	}
	factors := make([]float64, u.Rows)
	simd.Scale(factors, chosen, s.Values)
	restore := func(c linalg.Matrix) {
		along := linalg.New(c.Rows, u.Rows)
		linalg.Mul(along, 1, c, linalg.NoTrans, u, linalg.Trans, 0)
		linalg.Mul(c, chosen, along, linalg.NoTrans, u, linalg.NoTrans, all)
	}
	return Repaired{gram.Correct(k, u, factors, shift), restore}
}

// Shift returns K − λ_min·I, or K if no eigenvalue is negative. Only a row's similarity to itself changes, so
// coefficients stay as they are.
func (s Split) Shift() Repaired {
	return Repaired{gram.Correct(s.K, linalg.Matrix{}, nil, -s.lowest), func(linalg.Matrix) {}}
}

// Square returns K². Coefficients β̃ are restored as Kβ̃.
func Square(ctx context.Context, k linalg.Matrix) (Repaired, error) {
	m := linalg.New(k.Rows, k.Rows)
	err := linalg.MulLower(ctx, m, 1, k, linalg.Trans, k, linalg.NoTrans, 1)
	linalg.MirrorLower(m)
	restore := func(c linalg.Matrix) { linalg.Mul(c, 1, c.Clone(), linalg.NoTrans, k, linalg.NoTrans, 0) }
	return Repaired{gram.FromMatrix(m), restore}, err
}

// Whole is a Repaired with every entry stored. That pays for an exact repair, whose rank is of the order of n.
type Whole struct {
	Matrix  linalg.Matrix // never changed, and may be K itself
	Restore func(coefficients linalg.Matrix)
}

// RepairWhole repairs m, the Gram matrix of data, whose weights are positive. A flip multiplies the negative
// eigenvalues by −ratio. The eigenvectors and the result are kept in data's cache.
func RepairWhole(
	ctx context.Context, k gram.Kernel, data *dataset.Set, m linalg.Matrix, kind Repair, ratio float64,
) (Whole, error) {
	return repairWhole(ctx, k, data, m, kind, ratio, false)
}

// RepairTraining is RepairWhole with a ratio of 1, for a caller with no other use for the Gram matrix. It computes
// that, and repairs it in place unless it is shared.
func RepairTraining(ctx context.Context, k gram.Kernel, data *dataset.Set, kind Repair) (Whole, error) {
	m, err := gram.TrainingMatrix(ctx, k, data)
	if err != nil {
		return Whole{}, err
	}
	return repairWhole(ctx, k, data, m, kind, 1, !gram.IsShared(data) && kind != Squared)
}

func repairWhole(
	ctx context.Context, k gram.Kernel, data *dataset.Set, m linalg.Matrix, kind Repair, ratio float64, inPlace bool,
) (Whole, error) {
	weighting := NewWeighting(data.Weights)
	findSplit := func() (Split, error) { return NewSplit(ctx, weighting.Apply(m)) }
	repair := func() (Repaired, error) {
		if kind == Squared {
			return Square(ctx, weighting.Apply(m))
		}
		split, err := gram.RememberWeighted("negative part", k, data, findSplit)
		switch kind {
		case Flipped:
			return split.Reflect(ratio, 0), err
		case Clipped:
			return split.Reflect(0, 0), err
		case Shifted:
			return split.Shift(), err
		}
		return Repaired{}, fmt.Errorf("there is no repair %q", kind)
	}
	return gram.RememberWeighted([2]any{kind, ratio}, k, data, func() (Whole, error) {
		repaired, err := repair()
		if err != nil {
			return Whole{}, err
		}
		repaired = weighting.Undo(repaired)
		if inPlace { // each entry is made from the one that it replaces
			return Whole{m, repaired.Restore}, repaired.Source.FillSymmetric(ctx, m)
		}
		matrix, err := gram.Whole(ctx, repaired.Source)
		return Whole{matrix, repaired.Restore}, err
	})
}

// CheckMemory refuses a method that decomposes a Gram matrix of order n, if that would pass the memory limit.
func CheckMemory(ctx context.Context, method string, n int) error {
	return CheckMemoryOr(ctx, method, n, "use a Sample of the rows, or a Nyström method")
}

// CheckMemoryOr is CheckMemory with another remedy.
func CheckMemoryOr(ctx context.Context, method string, n int, remedy string) error {
	const copies = 5 // the matrix, its eigenvectors and their workspace
	what := fmt.Sprintf("%s on %d rows", method, n)
	return limit.Check(ctx, limit.Floats(copies, n, n), what, remedy)
}
