package gram

import (
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// The kernels of the one distance d in Parts. Params holds γ.
const (
	DistanceGaussian Kind = "distance-gaussian" // exp(−γd²)
	DistanceLaplace  Kind = "distance-laplace"  // exp(−γd)
)

type decayNode struct{ exponential }

func (n decayNode) Describe(k Kernel) string {
	return fmt.Sprint(n.name(k, "Gaussian"), " of ", k.Parts[0])
}

func (decayNode) saturationRemedy() string {
	return "divide the distance by its median, with OverMedian, and take γ near 1"
}

func (n decayNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	return k.Transform(ctx, x, z, func(row []float64, _ float64, _ []float64) {
		for j, d := range row {
			row[j] = -k.Params[0] * d
			if !n.laplace {
				row[j] *= d
			}
		}
		simd.Exp(row, row)
	})
}
