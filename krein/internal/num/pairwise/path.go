package pairwise

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
)

// A move is the step by which a path enters a cell of the dynamic programming table.
type move uint8

const (
	diagonal move = iota // both samples advance
	down                 // x advances
	right                // z advances
	start                // a local alignment begins here
)

// WarpingPath returns the pairs of time steps that [DTW] matches, from (0, 0) to the two ends, and the distance.
func WarpingPath(ctx context.Context, x, z []float64, channels int, window float64) ([][2]int, float64, error) {
	n, m := len(x)/channels, len(z)/channels
	radius := Band(n, m, window)
	width := min(m, 2*radius+1)
	err := limit.Check(ctx, float64(n)*float64(width), "the warping path", "use a narrower window or shorter series")
	if err != nil {
		return nil, 0, err
	}
	x, z, exponent := intoRange(x, z)
	moves := make([]move, n*width)
	cell := func(i, j int) *move { return &moves[i*width+j-max(0, i-radius)] }

	costs := slices.Repeat([]float64{math.Inf(1)}, m+1) // costs[j+1] is the least cost of reaching (i, j)
	costs[0] = 0
	for i := range n {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		from := max(0, i-radius)
		corner := costs[from]
		costs[from] = math.Inf(1)
		for j := from; j < min(m, i+radius+1); j++ {
			least, step := corner, diagonal
			if costs[j+1] < least || j == 0 && i > 0 {
				least, step = costs[j+1], down
			}
			if costs[j] < least || i == 0 && j > 0 {
				least, step = costs[j], right
			}
			corner = costs[j+1]
			costs[j+1] = least + squaredDistance(x[i*channels:][:channels], z[j*channels:])
			*cell(i, j) = step
		}
	}

	distance := math.Ldexp(math.Sqrt(costs[m]), exponent)
	if !check.Finite(distance) {
		return nil, 0, errors.New("the distance between the series overflows: scale their values down")
	}
	var path [][2]int
	for i, j := n-1, m-1; i >= 0; {
		path = append(path, [2]int{i, j})
		i, j = cell(i, j).undo(i, j)
	}
	slices.Reverse(path)
	return path, distance, nil
}

// undo returns the cell from which the move leads to (i, j).
func (m move) undo(i, j int) (int, int) {
	if m != right {
		i--
	}
	if m != down {
		j--
	}
	return i, j
}

// squaredDistance returns ‖x − z‖².
func squaredDistance(x, z []float64) float64 {
	sum := 0.0
	for c, v := range x {
		d := v - z[c]
		sum += float64(d * d) // the conversion forbids a fused multiply-add, which would round differently
	}
	return sum
}
