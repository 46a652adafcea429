package flat

import (
	"cmp"
	"context"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/series"
)

// substitution writes weight × input as a multiple of one of a ring's variables.
type substitution func(input int, weight float64) (variable int, coefficient float64)

// propagate returns the Taylor polynomial of the graph's last block, which has one unit. It calls done as it goes.
func propagate(
	ctx context.Context, g *neural.Graph, ring *series.Ring, substitute substitution, done func(units int),
) ([]float64, error) {
	top, err := forwardRows(ctx, g, ring.Len(), func(b neural.Block, units, _ linalg.Matrix) error {
		return parallel.For(ctx, b.Units, func(unit int) error {
			u := units.Row(unit)
			u[0] += b.Biases[unit]
			for j, source := range b.Sources {
				if source < g.Inputs && len(u) > 1 {
					variable, coefficient := substitute(source, b.Weights.At(unit, j))
					u[1+variable] += coefficient
				}
			}
			defer done(1)
			return ring.Compose(ctx, b.Activation, u)
		})
	})
	return top.Data, err
}

// forwardRows takes a row of the given width for each unit through the graph, and returns the last block's rows. It
// calls finish with each block's weighted sums, which leave out the inputs, and with its sources as gather gives them.
// finish turns the sums into the block's rows.
func forwardRows(
	ctx context.Context, g *neural.Graph, width int, finish func(b neural.Block, sums, below linalg.Matrix) error,
) (sums linalg.Matrix, err error) {
	held, expiring := make([]linalg.Matrix, len(g.Blocks)), expiries(g)
	for index, b := range g.Blocks {
		sums = linalg.New(b.Units, width)
		below := gather(g, b, held)
		if below.Rows > 0 {
			err = linalg.MulContext(ctx, sums, 1, b.Weights, linalg.NoTrans, below, linalg.NoTrans, 0)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return sums, err
		}
		if err := finish(b, sums, below); err != nil {
			return sums, err
		}
		held[index] = sums
		for _, expired := range expiring[index] {
			held[expired] = linalg.Matrix{}
		}
	}
	return sums, nil
}

// gather returns the polynomials of b's sources, with zeros for the inputs. It has no rows if all are inputs.
func gather(g *neural.Graph, b neural.Block, polynomials []linalg.Matrix) (below linalg.Matrix) {
	if readsOneBlock(g, b) {
		return polynomials[g.Owner[b.Sources[0]]]
	}
	for j, source := range b.Sources {
		if owner := g.Owner[source]; owner >= 0 {
			if below.Rows == 0 {
				below = linalg.New(len(b.Sources), polynomials[owner].Cols)
			}
			copy(below.Row(j), polynomials[owner].Row(source-g.Blocks[owner].First))
		}
	}
	return below
}

// readsOneBlock reports whether b's sources are the units of one block in order, so that they need no copy.
func readsOneBlock(g *neural.Graph, b neural.Block) bool {
	if readsOnlyInputs(g, b) || b.Sources[0] < g.Inputs {
		return false
	}
	below := g.Blocks[g.Owner[b.Sources[0]]]
	return slices.Equal(b.Sources, lists.Span(below.First, below.First+below.Units))
}

func readsOnlyInputs(g *neural.Graph, b neural.Block) bool {
	return len(b.Sources) == 0 || slices.Max(b.Sources) < g.Inputs
}

// expiries lists, for each block, the blocks that it is the last to read.
func expiries(g *neural.Graph) [][]int {
	expiring, read := make([][]int, len(g.Blocks)), make([]bool, len(g.Blocks))
	for index, b := range slices.Backward(g.Blocks) {
		for _, source := range b.Sources {
			if owner := g.Owner[source]; owner >= 0 && !read[owner] {
				expiring[index], read[owner] = append(expiring[index], owner), true
			}
		}
	}
	return expiring
}

// peakPolynomials returns the most polynomials that propagate holds at once.
func peakPolynomials(g *neural.Graph) (peak int) {
	held := 0
	for index, expiring := range expiries(g) {
		b := g.Blocks[index]
		held += b.Units
		scratch := series.Scratch * parallel.Workers(b.Units)
		if !readsOnlyInputs(g, b) && !readsOneBlock(g, b) {
			scratch += len(b.Sources)
		}
		peak = max(peak, held+scratch)
		for _, expired := range expiring {
			held -= g.Blocks[expired].Units
		}
	}
	return peak
}
