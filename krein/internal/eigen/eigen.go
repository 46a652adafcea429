// Package eigen finds the eigenvalues and eigenvectors of real symmetric matrices.
package eigen

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/fault"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
)

// All returns the eigenvalues of a, ascending, and its eigenvectors as rows. It does not change a.
func All(ctx context.Context, a linalg.Matrix) (values []float64, vectors linalg.Matrix, err error) {
	n := a.Rows
	if n == 0 {
		return nil, vectors, nil
	}
	var e mat.EigenSym
	if !e.Factorize(mat.NewSymDense(n, a.Clone().Data), true) {
		return nil, vectors, fault.New(fault.ErrNotConverged, "the eigenvalues did not converge")
	}
	var u mat.Dense
	e.VectorsTo(&u)
	return e.Values(nil), linalg.Wrap(n, n, u.RawMatrix().Data).Transpose(), ctx.Err()
}

// Values returns the eigenvalues of a, ascending.
func Values(ctx context.Context, a linalg.Matrix) ([]float64, error) {
	values, _, err := All(ctx, a)
	return values, err
}

// Negative returns all the eigenvalues, ascending, and the eigenvectors of those below −Noise(values).
func Negative(ctx context.Context, a linalg.Matrix) (values []float64, vectors linalg.Matrix, err error) {
	if values, vectors, err = All(ctx, a); err != nil {
		return nil, vectors, err
	}
	k := 0
	for k < len(values) && values[k] < -Noise(values) {
		k++
	}
	return values, vectors.RowRange(0, k), nil
}

// Noise returns n·ε·max|λ| for n ascending eigenvalues: one of smaller magnitude cannot be told from zero.
func Noise(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return 0
	}
	return float64(n) * 0x1p-52 * math.Max(-values[0], values[n-1])
}
