package pairwise

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// pointTiling serves series and point sets.
var pointTiling = tiling{simd.PointLanes, 2048}

func everyLane(value float64) (p simd.Points) {
	for lane := range p {
		p[lane] = value
	}
	return p
}

// interleave puts each sample into a lane of z, and pads the shorter ones.
func interleave(z *[]simd.Points, samples [][]float64, padding float64) {
	points := lists.Resize(z, longest(samples))
	setAll(points, everyLane(padding))
	for lane, sample := range samples {
		for at, value := range sample {
			points[at][lane] = value
		}
	}
}

// checkEvery returns the context's error at every eighth row of a table, since a row can be a single cell.
func checkEvery(ctx context.Context, row int) error {
	if row%8 != 0 {
		return nil
	}
	return ctx.Err()
}
