package gram

import (
	"context"
	"fmt"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// transform turns entries k(x, z_j) into those of an outer kernel, given a = k(x, x) and b_j = k(z_j, z_j).
type transform func(row []float64, a float64, b []float64)

// transformed is a term with a transform applied.
type transformed struct {
	inner Term
	f     transform
	// The inner term's diagonals, kept because every tile needs them.
	diagonals
}

func transforming(inner Term, f transform) transformed {
	left, right := inner.self()
	return transformed{inner, f, diagonals{left, right}}
}

func (t transformed) fill(ctx context.Context, dst linalg.Matrix, rows []int, c0 int) {
	t.inner.fill(ctx, dst, rows, c0)
	done := ctx.Done()
	for i, row := range rows {
		if cancelled(done) { // the transform may call a user's activation
			return
		}
		t.f(dst.Row(i), t.left[row], t.right[c0:c0+dst.Cols])
	}
}

func (t transformed) self() (left, right []float64) {
	outer := func(inner []float64) []float64 {
		values := take(inner, nil)
		for i, a := range inner {
			t.f(values[i:i+1], a, inner[i:i+1])
		}
		return values
	}
	return outer(t.left), outer(t.right)
}

func (t transformed) columns(cols []int) Term {
	return transformed{t.inner.columns(cols), t.f, diagonals{t.left, take(t.right, cols)}}
}

// Transform binds the one kernel in k.Parts, and applies f to its entries.
func (k Kernel) Transform(ctx context.Context, x, z Samples, f transform) (Term, error) {
	inner, err := k.Parts[0].bind(ctx, x, z)
	if err != nil {
		return nil, err
	}
	return transforming(inner, f), nil
}

// transformWithLengths is Transform, but refuses an inner kernel that gives some sample no real length.
func (k Kernel) transformWithLengths(ctx context.Context, x, z Samples, f transform) (transformed, error) {
	inner, err := k.Parts[0].bind(ctx, x, z)
	if err != nil {
		return transformed{}, err
	}
	t := transforming(inner, f)
	for _, side := range [][]float64{t.left, t.right} {
		for i, v := range side {
			if !(v >= 0) || math.IsInf(v, 1) {
				return t, fmt.Errorf("%s needs √k(x, x) of the kernel inside it, but k(x, x) = %.3g for sample %d: "+
					"scale the features, or put a definite kernel inside", k.Phrase(), v, i)
			}
		}
	}
	return t, nil
}

// step is k ← apply(scale·k + shift).
type step struct {
	scale, shift float64
	apply        func(dst, t []float64)
}

func chain(steps []step) transform {
	return func(row []float64, _ float64, _ []float64) {
		for _, s := range steps {
			if s.scale != 1 || s.shift != 0 {
				simd.Affine(row, s.scale, s.shift)
			}
			if s.apply != nil {
				s.apply(row, row)
			}
		}
	}
}

func affine(scale, shift float64) transform { return chain([]step{{scale: scale, shift: shift}}) }
