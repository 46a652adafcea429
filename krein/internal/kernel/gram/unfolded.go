package gram

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// unfolded evaluates the result of neural.Graph.Kernel at x ⊙ z, for one x and a panel of z. The panel has a column for
// each z, and a row for each feature, then for each unit, and last a row of ones for the biases. Each unit is a sparse
// combination of its rows, with x folded into the weights.
type unfolded struct {
	units    []unit
	features int
	source   []int32   // the row that each edge reads, unit after unit
	weights  []float64 // of each edge
	x, z     rows.Set
	cols     []int
	diagonals
}

// unit has the edges [from, to), of which those before inputsTo read features.
type unit struct {
	from, inputsTo, to int
	sigma              *activation.Func // nil for the identity
}

type panel = [][simd.CombineCols]float64

func (k Kernel) bindUnfolded(ctx context.Context, graph *neural.Graph, x, z Samples) (_ Term, err error) {
	t := unfolded{features: graph.Inputs}
	if t.x, t.z, err = k.vectors(x, z); err != nil {
		return nil, err
	}
	for _, b := range graph.Blocks {
		u := unit{from: len(t.source), inputsTo: len(t.source)}
		for _, source := range b.Sources { // in ascending order
			t.source = append(t.source, int32(source))
			if source < t.features {
				u.inputsTo++
			}
		}
		t.weights = append(t.weights, b.Weights.Data...)
		if b.Biases[0] != 0 {
			t.source, t.weights = append(t.source, int32(len(graph.Owner))), append(t.weights, b.Biases[0])
		}
		if u.to = len(t.source); b.Activation.Kind != activation.Identity {
			u.sigma = &b.Activation
		}
		t.units = append(t.units, u)
	}
	bytes := limit.Floats(parallel.Workers(x.Len()), len(graph.Owner), simd.CombineCols)
	if err := limit.Check(ctx, bytes, k.Phrase(), "use smaller images, or a Stride"); err != nil {
		return nil, err
	}
	t.cols = lists.Span(0, z.Len())
	t.left, t.right, err = onFeatures(x, z, func(side rows.Set) ([]float64, error) { return t.diagonal(ctx, side) })
	return t, err
}

func (t unfolded) newPanel() panel {
	p := make(panel, t.features+len(t.units)+1)
	for j := range simd.CombineCols {
		p[len(p)-1][j] = 1
	}
	return p
}

// load sets the first columns of the panel's features to the given samples.
func (t unfolded) load(p panel, set rows.Set, samples []int, row []float64) {
	for j, sample := range samples {
		set.CopyRow(row, sample)
		for feature, v := range row {
			p[feature][j] = v
		}
	}
}

// run computes every unit under the given weights, and returns the first count values of the last.
func (t unfolded) run(p panel, weights []float64, count int) []float64 {
	for i, u := range t.units {
		sums := &p[t.features+i]
		simd.Combine(sums, p, t.source[u.from:u.to], weights[u.from:u.to])
		if u.sigma != nil {
			u.sigma.Apply(sums[:count], sums[:count])
		}
	}
	return p[len(p)-2][:count]
}

func (t unfolded) diagonal(ctx context.Context, set rows.Set) ([]float64, error) {
	self := make([]float64, set.Len())
	return self, parallel.Ranges(ctx, len(self), 8*simd.CombineCols, func(from, to int) error {
		p, row := t.newPanel(), make([]float64, t.features)
		for ; from < to && ctx.Err() == nil; from += simd.CombineCols {
			samples := lists.Span(from, min(to, from+simd.CombineCols))
			t.load(p, set, samples, row)
			for feature := range t.features {
				simd.Multiply(p[feature][:], p[feature][:len(samples)], 1)
			}
			copy(self[from:], t.run(p, t.weights, len(samples)))
		}
		return ctx.Err()
	})
}

func (t unfolded) fill(ctx context.Context, dst linalg.Matrix, rows []int, c0 int) {
	p, x, weights, done := t.newPanel(), make([]float64, t.features), take(t.weights, nil), ctx.Done()
	for from := 0; from < dst.Cols && !cancelled(done); from += simd.CombineCols {
		to := min(dst.Cols, from+simd.CombineCols)
		t.load(p, t.z, t.cols[c0+from:c0+to], x)
		for i := 0; i < len(rows) && !cancelled(done); i++ {
			t.x.CopyRow(x, rows[i])
			for _, u := range t.units {
				folded, plain := weights[u.from:u.inputsTo], t.weights[u.from:u.inputsTo]
				for edge, feature := range t.source[u.from:u.inputsTo] {
					folded[edge] = plain[edge] * x[feature]
				}
			}
			copy(dst.Row(i)[from:], t.run(p, weights, to-from))
		}
	}
}

func (t unfolded) columns(cols []int) Term {
	t.cols, t.right = lists.Pick(t.cols, cols), take(t.right, cols)
	return t
}
