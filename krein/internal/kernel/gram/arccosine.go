package gram

import (
	"context"
	"math"
)

// ArcCosine is Cho and Saul's kernel ‖x‖ⁿ‖z‖ⁿ·Jₙ(θ)/π, with the degree n in Params.
const ArcCosine Kind = "arc-cosine"

type arcCosineNode struct{ oneParam }

func (arcCosineNode) Describe(k Kernel) string {
	return k.DescribeOver("arc-cosine(degree %g)", k.Params[0])
}

func (arcCosineNode) Validate(k Kernel) error {
	degree := k.Params[0]
	return k.Require(degree == 0 || degree == 1 || degree == 2, "degree 0, 1 or 2")
}

func (arcCosineNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	degree := int(k.Params[0])
	return k.transformWithLengths(ctx, x, z, func(row []float64, a float64, b []float64) {
		for j, v := range row {
			row[j] = power(math.Sqrt(a*b[j]), degree) * angular(degree, cosine(v, a, b[j]))
		}
	})
}

// angular returns Jₙ(θ)/π for c = cos θ.
func angular(degree int, c float64) float64 {
	rest, sine := math.Acos(-c), math.Sqrt((1-c)*(1+c)) // rest = π − θ
	switch degree {
	case 0:
		return rest / math.Pi
	case 1:
		return (sine + rest*c) / math.Pi
	}
	return (3*sine*c + rest*(1+2*c*c)) / math.Pi
}

// cosine returns k/√(ab) within [−1, 1], and 0 for a zero vector. Within rounding of ±1 it returns that
// exactly, since the angle's square root would magnify the noise to 1e-8.
func cosine(k, a, b float64) float64 {
	if a <= 0 || b <= 0 {
		return 0
	}
	c := k / (math.Sqrt(a) * math.Sqrt(b))
	if math.Abs(c) > 1-roundingNoise {
		return math.Copysign(1, c)
	}
	return c
}

// roundingNoise bounds the relative error of an inner product in practice.
const roundingNoise = 0x1p-49
