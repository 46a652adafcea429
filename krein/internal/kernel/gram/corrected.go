package gram

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// corrected is K + UᵀDU + shift·I for a diagonal D. An entry costs one of K and a product for each row of U.
type corrected struct {
	Source                   // K
	u, right   linalg.Matrix // U, and its selected columns
	d          []float64
	shift      float64
	rows, cols []int // the selection from the original K; nil for all
}

// Correct returns K + Uᵀ·diag(d)·U + shift·I without computing it. K is symmetric, and U may have no rows.
func Correct(k Source, u linalg.Matrix, d []float64, shift float64) Source {
	if u.Rows == 0 && shift == 0 {
		return k
	}
	return corrected{Source: k, u: u, right: u, d: d, shift: shift}
}

func (c corrected) Select(rows, cols []int) Source {
	c.Source, c.rows, c.cols = c.Source.Select(rows, cols), compose(c.rows, rows), compose(c.cols, cols)
	c.right = takeColumns(c.right, cols)
	return c
}

// left returns the given columns of rows [from, to) of DU.
func (c corrected) left(from, to int, cols []int) linalg.Matrix {
	m := c.u.RowRange(from, to).Take(nil, cols)
	for i, factor := range c.d[from:to] {
		simd.Scale(m.Row(i), factor, m.Row(i))
	}
	return m
}

func (c corrected) Fill(ctx context.Context, dst linalg.Matrix, rows []int) error {
	err := c.Source.Fill(ctx, dst, rows)
	if err != nil || len(rows) == 0 {
		return err
	}
	rows = compose(c.rows, rows)
	if c.u.Rows > 0 {
		linalg.Mul(dst, 1, c.left(0, c.u.Rows, rows), linalg.Trans, c.right, linalg.NoTrans, 1)
	}
	c.addShift(dst, rows)
	return nil
}

func (c corrected) FillSymmetric(ctx context.Context, dst linalg.Matrix) error {
	err := c.Source.FillSymmetric(ctx, dst)
	// A block of the product's depth at a time takes little memory, and rounds as Fill does.
	for from := 0; from < c.u.Rows && err == nil; from += linalg.Depth {
		to := min(c.u.Rows, from+linalg.Depth)
		left, right := c.left(from, to, c.rows), c.right.RowRange(from, to)
		err = linalg.MulLower(ctx, dst, 1, left, linalg.Trans, right, linalg.NoTrans, 1)
	}
	if c.u.Rows > 0 {
		linalg.MirrorLower(dst)
	}
	c.addShift(dst, c.rows)
	return err
}

// Separate splits a matrix whose rows and columns are the same distinct samples into a base and a correction of low
// rank, which may be 0. addCorrection adds to y the correction's product with a sparse vector, which is far quicker
// than computing its rows.
func Separate(k Source) (base Source, addCorrection func(y []float64, at []int, values []float64)) {
	c, isCorrected := k.(corrected)
	if !isCorrected {
		return k, func([]float64, []int, []float64) {}
	}
	return c.Source, func(y []float64, at []int, values []float64) {
		for r, factor := range c.d {
			u, along := c.right.Row(r), 0.0
			for i, j := range at {
				along += u[j] * values[i]
			}
			simd.Axpy(factor*along, u, y)
		}
		for i, j := range at {
			y[j] += c.shift * values[i]
		}
	}
}

// addShift raises the entries of dst whose row and column are the same sample.
func (c corrected) addShift(dst linalg.Matrix, rows []int) {
	for i := 0; c.shift != 0 && i < dst.Rows; i++ {
		sample, entries := pick(rows, i), dst.Row(i)
		for j := range entries {
			if pick(c.cols, j) == sample {
				entries[j] += c.shift
			}
		}
	}
}

func (c corrected) Diagonal() []float64 {
	diagonal := c.Source.Diagonal()
	for r, factor := range c.d {
		for i, v := range c.right.Row(r) {
			diagonal[i] += factor * v * v
		}
	}
	floats.AddConst(c.shift, diagonal)
	return diagonal
}

func takeColumns(m linalg.Matrix, cols []int) linalg.Matrix {
	if cols == nil {
		return m
	}
	return m.Take(nil, cols)
}

// rescaled is K with each row and each column multiplied by a factor.
type rescaled struct {
	Source
	left, right []float64
}

// Rescale returns SKS for S = diag(factors), without computing it. Nil factors stand for I.
func Rescale(k Source, factors []float64) Source {
	if factors == nil {
		return k
	}
	return rescaled{k, factors, factors}
}

// Times returns factor·K without computing it.
func Times(k Source, factor float64) Source {
	rows, cols := k.Dims()
	return rescaled{k, slices.Repeat([]float64{factor}, rows), slices.Repeat([]float64{1}, cols)}
}

func (r rescaled) Select(rows, cols []int) Source {
	return rescaled{r.Source.Select(rows, cols), take(r.left, rows), take(r.right, cols)}
}

func (r rescaled) Fill(ctx context.Context, dst linalg.Matrix, rows []int) error {
	err := r.Source.Fill(ctx, dst, rows)
	r.scale(dst, rows)
	return err
}

func (r rescaled) FillSymmetric(ctx context.Context, dst linalg.Matrix) error {
	err := r.Source.FillSymmetric(ctx, dst)
	r.scale(dst, nil)
	return err
}

func (r rescaled) scale(dst linalg.Matrix, rows []int) {
	for i := range count(rows, dst.Rows) {
		factor, entries := r.left[pick(rows, i)], dst.Row(i)
		for j := range entries {
			entries[j] *= factor * r.right[j]
		}
	}
}

func (r rescaled) Diagonal() []float64 {
	diagonal := r.Source.Diagonal()
	for i := range diagonal {
		diagonal[i] *= r.left[i] * r.right[i]
	}
	return diagonal
}
