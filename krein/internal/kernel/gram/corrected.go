package gram

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// corrected is K + AᵀB + shift·I. An entry costs one of K and a product for each row of A.
type corrected struct {
	Source                   // K
	a, b       linalg.Matrix // the columns of b are selected already
	shift      float64
	rows, cols []int // the selection from the original K; nil for all
}

// Correct returns K + AᵀB + shift·I without computing it. K and AᵀB are symmetric, and A and B may have no rows.
func Correct(k Source, a, b linalg.Matrix, shift float64) Source {
	if a.Rows == 0 && shift == 0 {
		return k
	}
	return corrected{Source: k, a: a, b: b, shift: shift}
}

func (c corrected) Select(rows, cols []int) Source {
	c.Source, c.rows, c.cols = c.Source.Select(rows, cols), compose(c.rows, rows), compose(c.cols, cols)
	c.b = takeColumns(c.b, cols)
	return c
}

func (c corrected) Fill(ctx context.Context, dst linalg.Matrix, rows []int) error {
	err := c.Source.Fill(ctx, dst, rows)
	if err != nil || len(rows) == 0 {
		return err
	}
	rows = compose(c.rows, rows)
	if c.a.Rows > 0 {
		linalg.Mul(dst, 1, c.a.Take(nil, rows), linalg.Trans, c.b, linalg.NoTrans, 1)
	}
	c.addShift(dst, rows)
	return nil
}

func (c corrected) FillSymmetric(ctx context.Context, dst linalg.Matrix) error {
	err := c.Source.FillSymmetric(ctx, dst)
	if err == nil && c.a.Rows > 0 {
		err = linalg.MulLower(ctx, dst, 1, takeColumns(c.a, c.rows), linalg.Trans, c.b, linalg.NoTrans, 1)
		linalg.MirrorLower(dst)
	}
	c.addShift(dst, c.rows)
	return err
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
	for i := range diagonal {
		for r := range c.a.Rows {
			diagonal[i] += c.a.At(r, pick(c.rows, i)) * c.b.At(r, i)
		}
		diagonal[i] += c.shift
	}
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
