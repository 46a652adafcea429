package pairwise

import (
	"context"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// DTW fills dst with dynamic time warping distances: the root of the least sum of squared Euclidean costs along a
// path within the [Band]. A series is row-major, time × channels, and is not empty.
func DTW(ctx context.Context, dst linalg.Matrix, a, b [][]float64, channels int, window float64) error {
	return fill(ctx, dst, a, b, pointTiling, func() comparer[float64] {
		return rescaling{&warper{channels: channels, window: window}}
	})
}

type warper struct {
	channels int
	window   float64

	z, costs []simd.Points
	barriers []simd.Points // for each of j − i = −radius, …, radius
	radii    [simd.PointLanes]int
}

func (w *warper) compare(ctx context.Context, t tile[float64]) error {
	interleave(&w.z, t.lanes, 0)
	m := len(w.z) / w.channels
	costs := lists.Resize(&w.costs, m+1) // costs[j+1] is the least cost of reaching (i, j)
	for row, x := range t.rows {
		n := len(x) / w.channels
		radius := w.setBarriers(n, t.lanes)
		setAll(costs, everyLane(math.Inf(1)))
		costs[0] = simd.Points{}
		for i := range n {
			if err := checkEvery(ctx, i); err != nil {
				return err
			}
			from, to := max(0, i-radius), min(m, i+radius+1)
			barriers := w.barriers[from-i+radius : to-i+radius]
			simd.WarpRow(costs[from:], barriers, w.z[from*w.channels:], x[i*w.channels:][:w.channels])
		}
		for lane, z := range t.lanes {
			t.resultsOf(row)[lane] = math.Sqrt(costs[len(z)/w.channels][lane])
		}
	}
	return nil
}

// setBarriers confines each lane to its own band against a series of n steps, and returns the largest radius.
func (w *warper) setBarriers(n int, lanes [][]float64) int {
	var radii [simd.PointLanes]int
	for lane, z := range lanes {
		radii[lane] = Band(n, len(z)/w.channels, w.window)
	}
	largest := slices.Max(radii[:])
	if radii == w.radii && w.barriers != nil {
		return largest
	}
	w.radii = radii
	clear(lists.Resize(&w.barriers, 2*largest+1))
	for lane, radius := range radii {
		for k := range largest - radius {
			w.barriers[k][lane], w.barriers[2*largest-k][lane] = math.Inf(1), math.Inf(1)
		}
	}
	return largest
}

// Band returns the radius of the Sakoe–Chiba band for series of n and m steps: ⌈window × the longer length⌉, widened
// to the difference in length.
func Band(n, m int, window float64) int {
	longer := max(n, m)
	// 0.07 × 100 is 7.000000000000001 in binary, and must not round up to 8.
	radius := math.Ceil(min(window, 1) * float64(longer) * (1 - 0x1p-50))
	return max(int(radius), longer-min(n, m))
}
