package flat

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/series"
)

// Point compares a form with its network at one point.
type Point struct {
	Value, Exact float64 // the form's value, which may not be finite, and the network's
	Error        float64 // |Value − Exact|, or +∞
	Rounding     float64 // ε·Σ|terms|: how much of Value rounding may have spoilt
	// Outside says that the uncut series diverges here, which is looked for only where Evaluate is asked to, or that
	// a local form does not reach here: the point is Aside from its variables, or PastKink.
	Outside, Aside, PastKink bool
}

// Evaluate sums the form at each row of x. It tests for convergence at the points for which suspect is true.
func (f *Form) Evaluate(ctx context.Context, x rows.Set, suspect func(Point) bool) ([]Point, error) {
	points := make([]Point, x.Len())
	newScratch := func() []float64 { return make([]float64, x.Width()+f.monomials.len()) }
	return points, parallel.RangesWith(ctx, len(points), 1, newScratch, func(scratch []float64, i, _ int) (err error) {
		p, row, values := &points[i], scratch[:x.Width()], scratch[x.Width():]
		x.CopyRow(row, i)
		u, aside := f.coordinates(row)
		f.monomials.evaluate(values, f.shifted(u))
		p.Value, p.Rounding = f.sum(values)
		at := forward(f.whole, row)
		p.Exact = at.values[f.whole.Outputs[0]]
		p.Error = math.Abs(p.Value - p.Exact)
		if !check.Finite(p.Error) {
			p.Error, p.Rounding = math.Inf(1), math.Inf(1)
		}
		p.Aside, p.PastKink = aside, f.centre.sums != nil && f.centre.crossesKink(f.whole, at)
		switch {
		case p.Aside || p.PastKink:
			p.Outside = true
		case f.Full:
			p.Outside = at.beyondRadius(f.whole)
		case suspect(*p):
			p.Outside, err = f.divergesOnRay(ctx, u)
		}
		return err
	})
}

// shifted returns 2^shift ⊙ u.
func (f *Form) shifted(u []float64) []float64 {
	return lists.Make(len(u), func(j int) float64 { return math.Ldexp(u[j], f.shift[j]) })
}

// sum adds up the polynomial from the values of its monomials.
func (f *Form) sum(values []float64) (value, rounding float64) {
	const epsilon = 0x1p-52
	for m, c := range f.coefficients {
		if f.magnitudes[m] != 0 { // a monomial with no coefficient may overflow harmlessly
			value += c * values[m]
			rounding += math.Abs(f.magnitudes[m] * values[m])
		}
	}
	return value, epsilon * rounding
}

// weightedSums returns a block's pre-activations without the biases, given the value of each unit.
func weightedSums(b neural.Block, values []float64) []float64 {
	sources := lists.Pick(values, b.Sources)
	return lists.Make(b.Units, func(unit int) float64 { return floats.Dot(b.Weights.Row(unit), sources) })
}

// divergesOnRay reports whether the series of t ↦ o(tx) diverges at t = 1, which is the collapsed form summed degree
// by degree. Poles in the first layer are found exactly. Those further up show as coefficients that do not shrink,
// a test that can err for a point within a few per cent of the edge.
func (f *Form) divergesOnRay(ctx context.Context, x []float64) (bool, error) {
	const degree, window = 64, 16
	polesFurtherUp := false
	for _, b := range f.graph.Blocks {
		if !readsOnlyInputs(f.graph, b) {
			polesFurtherUp = polesFurtherUp || check.Finite(series.Radius(b.Activation, 0))
			continue
		}
		for unit, slope := range weightedSums(b, x) {
			if math.Abs(slope) >= series.Radius(b.Activation, b.Biases[unit]) {
				return true, nil
			}
		}
	}
	if !polesFurtherUp {
		return false, nil
	}
	along := func(input int, weight float64) (int, float64) { return 0, weight * x[input] }
	c, err := propagate(ctx, f.graph, series.NewRing(1, degree), along, func(int) {})
	if err != nil {
		return false, err
	}
	peak := func(end int) float64 { return floats.Norm(c[end-window:end], math.Inf(1)) }
	return !(peak(degree) <= peak(degree/2)) || !check.Finite(floats.Sum(c)), nil
}
