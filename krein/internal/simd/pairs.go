package simd

import "math"

// The two scans of a step of sequential minimal optimisation. All slices have the length of g, and of equal
// candidates the last wins.

// ShiftAndPeak adds t·(a − b) to g, and returns the index at which g + mask is greatest. The entries of mask are
// 0 or −Inf. If all are −Inf it returns −1.
func ShiftAndPeak(g, a, b, mask []float64, t float64) int {
	a, b, mask = a[:len(g)], b[:len(g)], mask[:len(g)]
	peak, greatest := -1, -math.MaxFloat64
	for i := range g {
		v := g[i] + t*(a[i]-b[i])
		g[i] = v
		if v += mask[i]; v >= greatest {
			peak, greatest = i, v
		}
	}
	return peak
}

// BestPartner returns the index that maximises slope²/max(self + diagonal − 2·row, floor) among those where
// slope = top − (g + mask) is positive, and the greatest slope. The entries of mask are 0 or +Inf. If no slope
// is positive it returns −1 and 0.
func BestPartner(g, mask, row, diagonal []float64, top, self, floor float64) (partner int, steepest float64) {
	mask, row, diagonal = mask[:len(g)], row[:len(g)], diagonal[:len(g)]
	partner, best := -1, 0.0
	for i := range g {
		slope := top - (g[i] + mask[i])
		if slope <= 0 {
			continue
		}
		if slope > steepest {
			steepest = slope
		}
		curvature := self + diagonal[i] - 2*row[i]
		if curvature < floor {
			curvature = floor
		}
		if gain := slope * slope / curvature; gain >= best {
			partner, best = i, gain
		}
	}
	return partner, steepest
}
