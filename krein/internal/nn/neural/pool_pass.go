package neural

import (
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// NewPass implements Layer.
func (p Pool) NewPass(at Site, rows int) Pass { return newPoolPass[float64](p, at, rows) }

// NewPass32 implements Layer.
func (p Pool) NewPass32(at Site, rows int) PassOf[float32] { return newPoolPass[float32](p, at, rows) }

func newPoolPass[T linalg.Float](p Pool, at Site, rows int) PassOf[T] {
	positions, _ := p.WindowOn(at.In).Reads(at.In)
	if p.Max {
		return maxPass[T]{at, simd.NewWindows(positions), make([]int32, rows*at.Out.Len())}
	}
	shares := lists.Map(positions, func(reads []int) T { return T(p.Share(at.In, len(reads))) })
	return meanPass[T]{at, positions, shares}
}

type meanPass[T linalg.Float] struct {
	Site
	positions [][]int
	shares    []T
}

func (s meanPass[T]) Forward(sums, in linalg.MatrixOf[T], _ []WeightsOf[T]) {
	for i := range in.Rows {
		for channel := range s.In.Channels {
			plane, out := in.Row(i)[channel*s.In.Positions():], sums.Row(i)[channel*len(s.positions):]
			for p, reads := range s.positions {
				sum := T(0)
				for _, q := range reads {
					sum += plane[q]
				}
				out[p] = s.shares[p] * sum
			}
		}
	}
}

func (s meanPass[T]) Backward(below, delta, _ linalg.MatrixOf[T], _, _ []WeightsOf[T]) {
	for i := range below.Rows {
		clear(below.Row(i))
		for channel := range s.In.Channels {
			plane, out := below.Row(i)[channel*s.In.Positions():], delta.Row(i)[channel*len(s.positions):]
			for p, reads := range s.positions {
				slope := s.shares[p] * out[p]
				for _, q := range reads {
					plane[q] += slope
				}
			}
		}
	}
}

// maxPass sends the gradient to the first of equal maxima, as PyTorch does.
type maxPass[T linalg.Float] struct {
	Site
	windows *simd.Windows // of one channel
	argmax  []int32       // for each output of each row, its position in its channel
}

func (s maxPass[T]) Forward(sums, in linalg.MatrixOf[T], _ []WeightsOf[T]) {
	for i := range in.Rows {
		for channel := range s.In.Channels {
			from, to := channel*s.In.Positions(), channel*s.Out.Positions()
			simd.Maxima(sums.Row(i)[to:], s.argmax[i*sums.Cols+to:], in.Row(i)[from:], s.windows)
		}
	}
}

func (s maxPass[T]) Backward(below, delta, _ linalg.MatrixOf[T], _, _ []WeightsOf[T]) {
	before, after := s.In.Positions(), s.Out.Positions()
	for i := range below.Rows {
		clear(below.Row(i))
		for channel := range s.In.Channels {
			plane, argmax := below.Row(i)[channel*before:], s.argmax[i*delta.Cols+channel*after:][:after]
			for j, slope := range delta.Row(i)[channel*after:][:after] {
				plane[argmax[j]] += slope
			}
		}
	}
}
