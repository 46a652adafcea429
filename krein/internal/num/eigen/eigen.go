// Package eigen finds the eigenvalues and eigenvectors of real symmetric matrices.
//
// A matrix is reduced to tridiagonal form by Householder reflections, that form is solved by divide and
// conquer, and the reflections are applied to its eigenvectors. Eigenvectors are rows throughout. Only the
// lower triangle of a matrix is read, and it is not changed. Results are the same on any number of cores.
package eigen

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// epsilon is the gap between 1 and the next float64.
const epsilon = 0x1p-52

// Copies is the most matrices of the input's size that All and Negative allocate.
const Copies = 3

// All returns the eigenvalues of a, ascending, and its eigenvectors as rows.
func All(ctx context.Context, a linalg.Matrix) (values []float64, vectors linalg.Matrix, err error) {
	return solve(ctx, a, everything)
}

// Negative returns all the eigenvalues, ascending, and the eigenvectors of those below −Noise(values).
func Negative(ctx context.Context, a linalg.Matrix) (values []float64, vectors linalg.Matrix, err error) {
	return solve(ctx, a, func(values []float64) (from, to int) { return 0, countNegative(values) })
}

// SmallerSide is Negative, unless most eigenvalues are negative. Then it returns the eigenvectors of all the others,
// and sets complement.
func SmallerSide(
	ctx context.Context, a linalg.Matrix,
) (values []float64, vectors linalg.Matrix, complement bool, err error) {
	defer limit.Reclaim(limit.Floats(Copies, a.Rows, a.Rows))
	values, vectors, err = solve(ctx, a, func(values []float64) (from, to int) {
		negative := countNegative(values)
		complement = 2*negative > len(values)
		if complement {
			return negative, len(values)
		}
		return 0, negative
	})
	return values, vectors, complement, err
}

func countNegative(values []float64) int {
	count, _ := slices.BinarySearch(values, -Noise(values))
	return count
}

// A choice picks, from all the eigenvalues in ascending order, the run whose eigenvectors are wanted.
type choice func(values []float64) (from, to int)

func everything(values []float64) (from, to int) { return 0, len(values) }

// Values returns the eigenvalues of a, ascending. They agree with those of All to rounding.
func Values(ctx context.Context, a linalg.Matrix) ([]float64, error) {
	t, err := reduce(ctx, a)
	if err != nil {
		return nil, err
	}
	if err := iterateQL(ctx, t.diagonal, t.beside, linalg.Matrix{}); err != nil {
		return nil, err
	}
	slices.Sort(t.diagonal)
	return t.diagonal, t.unscale(t.diagonal)
}

// Noise returns n·ε·max|λ| for n ascending eigenvalues: one of smaller magnitude cannot be told from zero.
func Noise(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return 0
	}
	return float64(n) * epsilon * math.Max(-values[0], values[n-1])
}

// solve returns every eigenvalue and the wanted eigenvectors.
func solve(ctx context.Context, a linalg.Matrix, wanted choice) ([]float64, linalg.Matrix, error) {
	t, err := reduce(ctx, a)
	if err != nil {
		return nil, linalg.Matrix{}, err
	}
	z := linalg.New(a.Rows, a.Rows)
	if err := conquer(ctx, t.diagonal, t.beside, z, wanted); err != nil {
		return nil, linalg.Matrix{}, err
	}
	order := ascending(t.diagonal)
	values := lists.Pick(t.diagonal, order)
	if from, to := wanted(values); to-from < len(values) {
		z = z.Take(order[from:to], nil)
	} else {
		permuteRows(z, order)
	}
	if err := t.unscale(values); err != nil {
		return nil, linalg.Matrix{}, err
	}
	if err := t.transformBack(ctx, z); err != nil {
		return nil, linalg.Matrix{}, err
	}
	for i := range z.Rows {
		orient(z.Row(i))
	}
	return values, z, nil
}

// unscale turns eigenvalues of the tridiagonal form into those of the matrix.
func (t *tridiagonal) unscale(values []float64) error {
	for i, v := range values {
		if values[i] = math.Ldexp(v, t.exponent); math.IsInf(values[i], 0) {
			return errors.New("an eigenvalue is too large for a float64: scale the matrix down")
		}
	}
	return nil
}

// orient fixes an eigenvector's sign: its entry of largest magnitude is positive.
func orient(v []float64) {
	largest := 0.0
	for _, x := range v {
		if math.Abs(x) > math.Abs(largest) {
			largest = x
		}
	}
	if largest < 0 {
		simd.Scale(v, -1, v)
	}
}

// ascending returns the indices of values in order of value.
func ascending(values []float64) []int {
	return lists.Order(len(values), func(i, j int) int { return cmp.Compare(values[i], values[j]) })
}

// permuteRows moves row order[i] to row i, in place. It overwrites order.
func permuteRows(z linalg.Matrix, order []int) {
	held := make([]float64, z.Cols)
	for start := range order {
		if order[start] == start {
			continue
		}
		copy(held, z.Row(start))
		i := start
		for order[i] != start {
			copy(z.Row(i), z.Row(order[i]))
			i, order[i] = order[i], i
		}
		copy(z.Row(i), held)
		order[i] = i
	}
}
