package neural

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Adam's β₂ and ε.
const beta2, epsilon = 0.999, 1e-8

// optimiser is gradient descent, with momentum or Adam. Its fields are all of its state.
type optimiser struct {
	Schedule
	Checkpoint // whose Params are the network's own
}

// Checkpoint is the parameters and the optimiser's state.
type Checkpoint struct {
	Params         []float64
	Mean, Square   []float64 // running averages of the gradient and of its square, where the method has them
	Decay1, Decay2 float64   // β₁ᵗ and β₂ᵗ, for Adam's bias correction
}

func (c Checkpoint) clone() Checkpoint {
	c.Params, c.Mean, c.Square = slices.Clone(c.Params), slices.Clone(c.Mean), slices.Clone(c.Square)
	return c
}

func newOptimiser(s Schedule, params []float64) *optimiser {
	o := &optimiser{s, Checkpoint{Params: params, Decay1: 1, Decay2: 1}}
	if s.Adam || s.Momentum != 0 {
		o.Mean = make([]float64, len(params))
	}
	if s.Adam {
		o.Square = make([]float64, len(params))
	}
	return o
}

// step updates the parameters by one gradient.
func (o *optimiser) step(gradient []float64) {
	params, mean, square, beta1, rate := o.Params, o.Mean, o.Square, o.Momentum, o.Rate
	switch {
	case o.Adam:
		o.Decay1, o.Decay2 = o.Decay1*beta1, o.Decay2*beta2
		rate, unbias := rate/(1-o.Decay1), 1/(1-o.Decay2)
		for i, g := range gradient {
			mean[i] = beta1*mean[i] + (1-beta1)*g
			square[i] = beta2*square[i] + (1-beta2)*g*g
			params[i] -= rate * mean[i] / (math.Sqrt(square[i]*unbias) + epsilon)
		}
	case beta1 != 0:
		for i, g := range gradient {
			mean[i] = beta1*mean[i] + g
			params[i] -= rate * mean[i]
		}
	default:
		simd.Axpy(-rate, gradient, params)
	}
}

// batches deals out the rows, shuffled anew for each pass. Rows too few to fill a batch wait for the next
// shuffle, so that every step is equally noisy. Its fields are all of its state.
type batches struct {
	order    []int
	size, at int
	source   rand.PCG
}

func newBatches(n, size int, source rand.PCG) *batches {
	return &batches{order: lists.Span(0, n), size: batchSize(n, size), at: n, source: source}
}

// batchSize returns the rows that a step takes of n, for a Schedule's Batch.
func batchSize(n, batch int) int { return min(n, cmp.Or(batch, n)) }

func (b *batches) next() []int {
	if b.size == len(b.order) {
		return b.order
	}
	if b.at+b.size > len(b.order) {
		rand.New(&b.source).Shuffle(len(b.order), func(i, j int) { b.order[i], b.order[j] = b.order[j], b.order[i] })
		b.at = 0
	}
	b.at += b.size
	return b.order[b.at-b.size : b.at]
}
