package flat

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/series"
)

// derivatives expands a graph about 0 up to degree 2. It holds a gradient for each unit where propagate holds a whole
// polynomial, which is what lets it take images. With aᵢ the pre-activation and hᵢ the value of unit i,
//
//	∇²o = Σᵢ ∂o/∂hᵢ · σ″(aᵢ) · ∇aᵢ∇aᵢᵀ
//
// Backpropagation gives each ∂o/∂hᵢ, and a forward-mode sweep each ∇aᵢ.
type derivatives struct {
	graph *neural.Graph // each maximum has the weights that pick its largest source
	at    state
	// For each unit: σ′(aᵢ), σ″(aᵢ)/2 and ∂o/∂hᵢ.
	slopes, curvatures, adjoints []float64
}

func differentiate(g *neural.Graph, at state) (*derivatives, error) {
	n := len(g.Owner)
	resolved := *g
	resolved.Blocks = lists.Map(g.Blocks, at.resolveMax)
	d := &derivatives{&resolved, at, make([]float64, n), make([]float64, n), make([]float64, n)}
	d.adjoints[g.Outputs[0]] = 1
	for _, b := range slices.Backward(resolved.Blocks) {
		for unit := range b.Units {
			i := b.First + unit
			d.slopes[i] = b.Activation.Slope(at.sums[i])
			if isCurved(b) {
				a, err := series.Taylor(b.Activation, at.sums[i], 2)
				if err != nil {
					return nil, err
				}
				d.slopes[i], d.curvatures[i] = a[1], a[2]
			}
			for j, w := range b.Weights.Row(unit) {
				d.adjoints[b.Sources[j]] += d.adjoints[i] * d.slopes[i] * w
			}
		}
	}
	return d, nil
}

// polynomial returns the Taylor polynomial of degree 0, 1 or 2, in the order of a series.Ring.
func (d *derivatives) polynomial(ctx context.Context, degree int) ([]float64, error) {
	const batch = 256 // units whose outer products are added by one matrix product
	k := d.graph.Inputs
	c := append([]float64{d.at.values[d.graph.Outputs[0]]}, d.adjoints[:k*min(degree, 1)]...)
	if degree < 2 {
		return c, nil
	}
	half, gradients, weighted, held := linalg.New(k, k), linalg.New(batch, k), linalg.New(batch, k), 0
	flush := func() {
		linalg.Mul(half, 1, weighted.RowRange(0, held), linalg.Trans, gradients.RowRange(0, held), linalg.NoTrans, 1)
		held = 0
	}
	err := d.sweep(ctx, "flattening", func(b neural.Block, sums, _ linalg.Matrix) {
		for unit := range b.Units {
			weight := d.adjoints[b.First+unit] * d.curvatures[b.First+unit]
			if weight == 0 {
				continue
			}
			if held == batch {
				flush()
			}
			copy(gradients.Row(held), sums.Row(unit))
			floats.ScaleTo(weighted.Row(held), weight, sums.Row(unit))
			held++
		}
	})
	if held > 0 {
		flush()
	}
	for i := range k {
		floats.Scale(2, half.Row(i)[i+1:])
		c = append(c, half.Row(i)[i:]...)
	}
	return c, err
}

// kinkDistance returns the distance from 0 to the nearest plane on which a ReLU's argument is 0, or two sources of a
// maximum are equal. Above a curved activation such a surface is taken for its tangent plane.
func (d *derivatives) kinkDistance(ctx context.Context) (float64, error) {
	nearest := math.Inf(1)
	if !slices.ContainsFunc(d.graph.Blocks, hasKink) {
		return nearest, nil
	}
	consider := func(margin, steepness float64) {
		if steepness > 0 {
			nearest = min(nearest, math.Abs(margin)/steepness)
		}
	}
	err := d.sweep(ctx, "finding the nearest kink", func(b neural.Block, sums, below linalg.Matrix) {
		for j := 0; b.Max && j < len(b.Sources); j++ {
			consider(d.at.sums[b.First]-d.at.values[b.Sources[j]], floats.Distance(sums.Row(0), below.Row(j), 2))
		}
		for unit := 0; rectifies(b) && unit < b.Units; unit++ {
			consider(d.at.sums[b.First+unit], floats.Norm(sums.Row(unit), 2))
		}
	})
	return nearest, err
}

// sweep calls visit for each block with the gradients of its pre-activations, and those of its sources as gather
// gives them.
func (d *derivatives) sweep(
	ctx context.Context, task string, visit func(b neural.Block, sums, below linalg.Matrix),
) error {
	g := d.graph
	err := limit.Check(ctx, limit.Floats(peakPolynomials(g), g.Inputs), "the gradient of every unit in a layer",
		"expand along fewer variables, with AlongColumns or Along")
	if err != nil {
		return err
	}
	counter := progress.Count(ctx, task, len(g.Blocks))
	defer counter.End()
	_, err = forwardRows(ctx, g, g.Inputs, func(b neural.Block, sums, below linalg.Matrix) error {
		for j, source := range b.Sources {
			for unit := 0; source < g.Inputs && unit < b.Units; unit++ {
				sums.Row(unit)[source] += b.Weights.At(unit, j)
			}
		}
		visit(b, sums, below)
		for unit := range b.Units {
			floats.Scale(d.slopes[b.First+unit], sums.Row(unit))
		}
		counter.Add(1)
		return nil
	})
	return err
}
