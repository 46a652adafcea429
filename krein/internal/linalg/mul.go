// Package linalg holds dense matrices, their product and the Cholesky factorisation.
package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/kreinlab/kreinlab/krein/internal/fault"
	"github.com/kreinlab/kreinlab/krein/internal/simd"
)

// Op says whether a factor is used as it is stored or transposed.
type Op bool

// The two values of Op.
const (
	NoTrans Op = false
	Trans   Op = true
)

// PanelCols is the width of the panels of a packed matrix.
const PanelCols = 8

// Mul sets c = alpha·op(a)·op(b) + beta·c on every core. With beta = 0, c is not read.
func Mul(c Matrix, alpha float64, a Matrix, ta Op, b Matrix, tb Op, beta float64) {
	MulSerial(c, alpha, a, ta, b, tb, beta)
}

// MulSerial is Mul on one core.
func MulSerial(c Matrix, alpha float64, a Matrix, ta Op, b Matrix, tb Op, beta float64) {
	op := map[Op]blas.Transpose{NoTrans: blas.NoTrans, Trans: blas.Trans}
	k := a.Cols
	if ta {
		k = a.Rows
	}
	gonum.Implementation{}.Dgemm(op[ta], op[tb], c.Rows, c.Cols, k, alpha, a.Data, max(1, a.Stride), b.Data, max(1, b.Stride), beta, c.Data, max(1, c.Stride))
}

// Packed is a right-hand factor laid out for repeated use. It is safe for concurrent use.
type Packed struct{ m Matrix }

// Pack copies op(b).
func Pack(b Matrix, tb Op) *Packed {
	if tb {
		return &Packed{b.Transpose()}
	}
	return &Packed{b.Clone()}
}

// Cols returns the number of columns.
func (p *Packed) Cols() int { return p.m.Cols }

// Slice returns a view of columns [c0, c1), where c0 is a multiple of PanelCols.
func (p *Packed) Slice(c0, c1 int) *Packed { return &Packed{p.m.Slice(0, p.m.Rows, c0, c1)} }

// MulPacked sets c = alpha·op(a)·b + beta·c on one core.
func MulPacked(c Matrix, alpha float64, a Matrix, ta Op, b *Packed, beta float64) {
	MulSerial(c, alpha, a, ta, b.m, NoTrans, beta)
}

// MulVec sets y = op(a)·x.
func MulVec(y []float64, a Matrix, ta Op, x []float64) {
	clear(y)
	for i := range a.Rows {
		if ta {
			simd.Axpy(x[i], a.Row(i), y)
		} else {
			y[i] = simd.Dot(a.Row(i), x)
		}
	}
}

// Cholesky overwrites the lower triangle of a with L, where a = LLᵀ. It returns ErrSingular if a is not
// positive definite.
func Cholesky(ctx context.Context, a Matrix) error {
	for i := range a.Rows {
		row := a.Row(i)
		for j := range i {
			row[j] = (row[j] - simd.Dot(row[:j], a.Row(j))) / a.At(j, j)
		}
		pivot := row[i] - simd.Dot(row[:i], row)
		if !(pivot > 0) {
			return fault.New(fault.ErrSingular, "the matrix is not positive definite")
		}
		row[i] = math.Sqrt(pivot)
	}
	return ctx.Err()
}

// SolveCholesky overwrites b, which has a column for each right-hand side, with (LLᵀ)⁻¹b.
func SolveCholesky(l, b Matrix) {
	for i := range l.Rows {
		for j := range i {
			simd.Axpy(-l.At(i, j), b.Row(j), b.Row(i))
		}
		simd.Scale(b.Row(i), 1/l.At(i, i), b.Row(i))
	}
	for i := l.Rows - 1; i >= 0; i-- {
		simd.Scale(b.Row(i), 1/l.At(i, i), b.Row(i))
		for j := range i {
			simd.Axpy(-l.At(i, j), b.Row(i), b.Row(j))
		}
	}
}
