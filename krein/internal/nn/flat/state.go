package flat

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/series"
)

// state holds each unit's pre-activation and value at one point.
type state struct{ sums, values []float64 }

func forward(g *neural.Graph, x []float64) state {
	s := state{make([]float64, len(g.Owner)), make([]float64, len(g.Owner))}
	copy(s.values, x)
	for _, b := range g.Blocks {
		for unit, sum := range weightedSums(b, s.values) {
			sum += b.Biases[unit]
			if b.Max {
				sum = s.values[b.Sources[s.argmax(b)]]
			}
			s.sums[b.First+unit], s.values[b.First+unit] = sum, b.Activation.At(sum)
		}
	}
	return s
}

// argmax returns the position in b.Sources of the first of the largest values.
func (s state) argmax(b neural.Block) (best int) {
	for j, source := range b.Sources {
		if s.values[source] > s.values[b.Sources[best]] {
			best = j
		}
	}
	return best
}

// beyondRadius reports whether a unit's argument is beyond the radius of its series about 0.
func (s state) beyondRadius(g *neural.Graph) bool {
	return slices.ContainsFunc(g.Blocks, func(b neural.Block) bool {
		radius, sums := series.Radius(b.Activation, 0), s.sums[b.First:][:b.Units]
		return slices.ContainsFunc(sums, func(sum float64) bool { return math.Abs(sum) >= radius })
	})
}

// crossesKink reports whether some ReLU or maximum is on another linear piece in the other state.
func (s state) crossesKink(g *neural.Graph, other state) bool {
	for _, b := range g.Blocks {
		if b.Max && other.values[b.Sources[s.argmax(b)]] < other.sums[b.First] {
			return true
		}
		for unit := b.First; rectifies(b) && unit < b.First+b.Units; unit++ {
			if other.sums[unit] != 0 && (s.sums[unit] > 0) != (other.sums[unit] > 0) {
				return true
			}
		}
	}
	return false
}

// freeze returns g with each ReLU and each maximum replaced by the linear piece that it is on.
func (s state) freeze(g *neural.Graph) *neural.Graph {
	frozen := *g
	frozen.Blocks = slices.Clone(g.Blocks)
	for index, b := range frozen.Blocks {
		b = s.resolveMax(b)
		b.Max = false
		if rectifies(b) {
			b.Weights, b.Biases = b.Weights.Clone(), slices.Clone(b.Biases)
			for unit := range b.Units {
				slope := b.Activation.Slope(s.sums[b.First+unit])
				b.Biases[unit] *= slope
				floats.Scale(slope, b.Weights.Row(unit))
			}
			b.Activation = identity
		}
		frozen.Blocks[index] = b
	}
	return &frozen
}

// resolveMax gives a maximum the weights that pick its largest source, and returns any other block as it is.
func (s state) resolveMax(b neural.Block) neural.Block {
	if b.Max {
		b.Weights = linalg.New(1, len(b.Sources))
		b.Weights.Data[s.argmax(b)] = 1
	}
	return b
}

var identity = activation.Func{Kind: activation.Identity}

func rectifies(b neural.Block) bool {
	return b.Activation.Kind == activation.ReLU || b.Activation.Kind == activation.LeakyReLU
}

func hasKink(b neural.Block) bool { return b.Max || rectifies(b) }

func isCurved(b neural.Block) bool { return !rectifies(b) && b.Activation.Kind != activation.Identity }
