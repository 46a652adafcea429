package pairwise

import (
	"context"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Hausdorff fills dst with modified Hausdorff distances (Dubuisson and Jain 1994): the larger of the two mean distances
// from a point of one set to the nearest of the other. A set is row-major, points × dimensions, and is not empty.
func Hausdorff(ctx context.Context, dst linalg.Matrix, a, b [][]float64, dimensions int) error {
	return fill(ctx, dst, a, b, pointTiling, func() comparer[float64] {
		return rescaling{&pointMatcher{dimensions: dimensions}}
	})
}

type pointMatcher struct {
	dimensions int
	z          []simd.Points
	nearest    []simd.Points // the squared distance from each point of z to the nearest of x
}

func (p *pointMatcher) compare(ctx context.Context, t tile[float64]) error {
	interleave(&p.z, t.lanes, math.Inf(1))
	nearest, far := lists.Resize(&p.nearest, len(p.z)/p.dimensions), everyLane(math.Inf(1))
	for row, x := range t.rows {
		setAll(nearest, far)
		var fromX simd.Points
		n := len(x) / p.dimensions
		for i := range n {
			if err := checkEvery(ctx, i); err != nil {
				return err
			}
			least := far
			simd.NearestRow(&least, nearest, p.z, x[i*p.dimensions:][:p.dimensions])
			for lane := range t.lanes {
				fromX[lane] += math.Sqrt(least[lane])
			}
		}
		for lane, z := range t.lanes {
			m, fromZ := len(z)/p.dimensions, 0.0
			for j := range m {
				fromZ += math.Sqrt(nearest[j][lane])
			}
			t.resultsOf(row)[lane] = max(fromX[lane]/float64(n), fromZ/float64(m))
		}
	}
	return nil
}
