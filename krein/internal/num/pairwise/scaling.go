package pairwise

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// OutOfRange reports whether a distance between x and z, found from the squares of their differences, may have been
// spoilt by a square that overflowed or underflowed.
func OutOfRange(distance float64, x, z []float64) bool {
	// Numbers above this differ by 0 or by at least 2⁻⁴⁵³, whose square has all its digits.
	const small = 0x1p-400
	isSmall := func(v float64) bool { return v != 0 && math.Abs(v) < small }
	if distance < small {
		return slices.ContainsFunc(x, isSmall) || slices.ContainsFunc(z, isSmall)
	}
	return math.IsInf(distance, 1)
}

// intoRange returns x and z divided by 2^exponent, which is exact. That makes them as large as they can be while no sum
// of squares overflows, so only a difference under 10⁻²⁹⁰ of the largest value is still lost.
func intoRange(x, z []float64) (scaledX, scaledZ []float64, exponent int) {
	const largestExponent = 480
	_, exponent = math.Frexp(max(floats.Norm(x, math.Inf(1)), floats.Norm(z, math.Inf(1))))
	exponent -= largestExponent
	scale := func(v float64) float64 { return math.Ldexp(v, -exponent) }
	return lists.Map(x, scale), lists.Map(z, scale), exponent
}

// rescaling serves a distance that is proportional to its samples. It compares again, in range, each pair that was not.
type rescaling struct{ inner comparer[float64] }

func (r rescaling) compare(ctx context.Context, t tile[float64]) error {
	if err := r.inner.compare(ctx, t); err != nil {
		return err
	}
	for row, x := range t.rows {
		for lane, z := range t.lanes {
			result := t.resultsOf(row)[lane : lane+1]
			if !OutOfRange(result[0], x, z) {
				continue
			}
			x, z, exponent := intoRange(x, z)
			if err := r.inner.compare(ctx, tile[float64]{[][]float64{x}, [][]float64{z}, result}); err != nil {
				return err
			}
			result[0] = math.Ldexp(result[0], exponent)
		}
	}
	return nil
}
