// Package pca finds the principal axes of samples in the feature space of a kernel, definite or not.
package pca

import (
	"context"
	"errors"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/num/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Axes gives coordinate c of a sample x as Σⱼ Coefficients(c, j)·K(x, zⱼ) + Intercepts[c].
type Axes struct {
	// Values are the eigenvalues, largest in magnitude first. An axis of value 0 has coordinates 0.
	Values       []float64
	Coefficients linalg.Matrix
	Intercepts   []float64
}

// NewAxes returns count axes of value 0 over the given number of zⱼ.
func NewAxes(count, functions int) Axes {
	return Axes{make([]float64, count), linalg.New(count, functions), make([]float64, count)}
}

// Orient chooses the sign of axis c so that the largest in magnitude of the given coordinates on it is positive.
func (a Axes) Orient(c int, coordinates []float64) {
	largest := 0.0
	for _, v := range coordinates {
		if math.Abs(v) > math.Abs(largest) {
			largest = v
		}
	}
	if largest < 0 {
		simd.Scale(a.Coefficients.Row(c), -1, a.Coefficients.Row(c))
		a.Intercepts[c] = -a.Intercepts[c]
	}
}

// Significant returns how many eigenvalues from eigen.Leading exceed both its error and the given rounding noise.
func Significant(values []float64, noise float64) int {
	for c, value := range values {
		if math.Abs(value) <= max(noise, 10*eigen.LeadingTolerance*math.Abs(values[0])) {
			return c
		}
	}
	return len(values)
}

// Varies reports whether over a tenth of the entries of k between rows of positive weight differ from the first by
// more than rounding. If not, the rows are alike or the kernel is saturated, and there is no spread to lose.
func Varies(k linalg.Matrix, weights []float64) bool {
	counted := lists.Where(k.Rows, func(i int) bool { return weights[i] > 0 })
	first, different := k.At(counted[0], counted[0]), 0
	for _, i := range counted {
		for _, j := range counted {
			if math.Abs(k.At(i, j)-first) > 64*0x1p-52*math.Abs(first) {
				different++
			}
		}
		if 10*different > len(counted)*len(counted) {
			return true
		}
	}
	return false
}

// Unresolved reports whether rounding noise hides one of the first count eigenvalues, and is so large that the
// hidden one may be a leading one.
func Unresolved(values []float64, count int, noise float64) bool {
	return Significant(values, noise) < count && noise > 1e-3*math.Abs(values[0])
}

// ErrUnresolved is for axes that are Unresolved although the Gram matrix Varies.
var ErrUnresolved = fault.New(fault.ErrSingular, "the spread of the rows is lost in the rounding of the kernel's "+
	"values, which are nearly all equal: scale the features, as with Standardise, "+
	"or change the kernel's parameters")

// Leading is eigen.Leading for a matrix stored in full.
func Leading(ctx context.Context, a linalg.Matrix, count int) ([]float64, linalg.Matrix, error) {
	return eigen.Leading(ctx, a.Rows, count, func(dst, x linalg.Matrix) error {
		// With a on the left, it is read along its rows.
		product := linalg.New(a.Rows, x.Rows)
		err := linalg.MulContext(ctx, product, 1, a, linalg.NoTrans, x, linalg.Trans, 0)
		simd.Transpose(dst.Data, dst.Stride, product.Data, product.Stride, product.Rows, product.Cols)
		return err
	})
}

// Exact returns the axes for the Gram matrix k, which it overwrites, and weights with a positive sum.
// With ErrNotConverged the axes are usable.
//
// Let K̃ be K centred on the weighted mean, and (λ, v) an eigenpair of W^½·K̃·W^½. The coordinate of x is
// Σⱼ aⱼK̃(x, xⱼ) with a = W^½·v·sign(λ)/√|λ|.
func Exact(ctx context.Context, k linalg.Matrix, weights []float64, count int) (Axes, error) {
	n, varies := k.Rows, Varies(k, weights)
	roots, shares, means := make([]float64, n), make([]float64, n), make([]float64, n)
	simd.Sqrt(roots, weights)
	simd.Scale(shares, 1/lists.Sum(weights), weights)
	linalg.MulVec(means, k, linalg.NoTrans, shares)
	mean, sizes := simd.Dot(means, shares), make([]float64, n)
	err := parallel.Ranges(ctx, n, 64, func(from, to int) error {
		for i := from; i < to; i++ {
			row, size := k.Row(i), 0.0
			for j, v := range row {
				size += shares[j] * math.Abs(v)
				row[j] = (v - (means[i] + means[j]) + mean) * (roots[i] * roots[j])
			}
			sizes[i] = size
		}
		return nil
	})
	if err != nil {
		return Axes{}, err
	}
	values, vectors, err := Leading(ctx, k, count)
	if err != nil && !errors.Is(err, fault.ErrNotConverged) {
		return Axes{}, err
	}
	axes, coordinates := NewAxes(count, n), make([]float64, n)
	noise := 16 * 0x1p-52 * simd.Dot(sizes, weights) // what centring leaves of a constant matrix
	if varies && Unresolved(values, count, noise) {
		return Axes{}, ErrUnresolved
	}
	for c, value := range values[:Significant(values, noise)] {
		a, sum := axes.Coefficients.Row(c), 0.0
		for j, v := range vectors.Row(c) {
			a[j] = roots[j] * v / math.Copysign(math.Sqrt(math.Abs(value)), value)
			sum += a[j]
			if roots[j] > 0 {
				coordinates[j] = v / roots[j]
			}
		}
		simd.Axpy(-sum, shares, a) // now the terms of K̃ that do not depend on j drop out
		axes.Values[c], axes.Intercepts[c] = value, -simd.Dot(a, means)
		axes.Orient(c, coordinates)
	}
	return axes, err
}
