package flat

import (
	"context"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
)

// degreeOf returns the highest degree that a collapsed form has: about a point, a piecewise linear network stops at 1.
func (s Spec) degreeOf(g *neural.Graph) int {
	if s.Frame != nil && !slices.ContainsFunc(g.Blocks, isCurved) {
		return min(s.Cut, 1)
	}
	return s.Cut
}

// PiecewiseLinear reports whether the network has no activations but ReLUs, maxima and the identity.
func (f *Form) PiecewiseLinear() bool { return !slices.ContainsFunc(f.whole.Blocks, isCurved) }

// localise builds the collapsed form about the frame's centre. It computes the Taylor polynomial if that is nil.
func (f *Form) localise(ctx context.Context, terms Count, taylor []float64) error {
	// The sides of the kinks are read off the network itself: folding the centre into biases could break a tie.
	f.centre = forward(f.whole, f.Frame.Centre)
	if !check.AllFinite(f.centre.values) || !check.AllFinite(f.centre.sums) {
		return fault.New(fault.ErrDiverged, "the network overflows at the point: scale it as the training data was")
	}
	moved := func(all []float64) []float64 { return append(make([]float64, f.graph.Inputs), all[f.whole.Inputs:]...) }
	at := state{moved(f.centre.sums), moved(f.centre.values)}
	if err := limit.Check(ctx, bytesPerTerm*terms.Float(), f.sized(terms), "lower the degree"); err != nil {
		return err
	}
	d, err := differentiate(f.graph, at)
	if err != nil {
		return err
	}
	if f.KinkDistance, err = d.kinkDistance(ctx); err != nil {
		return err
	}
	if taylor == nil && f.byDerivatives() {
		if taylor, err = d.polynomial(ctx, f.degree); err != nil {
			return err
		}
	}
	kernel := f.graph.Kernel(f.FanIn)
	if !f.PiecewiseLinear() {
		f.graph = at.freeze(f.graph)
	}
	return f.collapse(ctx, terms, forward(kernel, nil).freeze(kernel), taylor)
}

// byDerivatives reports whether the form comes from the gradient and the Hessian, and not from series arithmetic.
func (f *Form) byDerivatives() bool { return f.Frame != nil && f.degree <= 2 }

// lowMetric is collapsedMetric up to degree 2. If the kernel overflows it gives NaN, so that the terms count as lost.
func (f *Form) lowMetric(ctx context.Context, kernel *neural.Graph) ([]float64, error) {
	at := forward(kernel, nil)
	if !check.AllFinite(at.sums) {
		return slices.Repeat([]float64{math.NaN()}, len(f.coefficients)), nil
	}
	d, err := differentiate(kernel, at)
	if err != nil {
		return nil, err
	}
	return d.polynomial(progress.Mute(ctx), f.degree)
}

// Gradient returns the coefficient of each variable, or nil if the form has no such monomials.
func (f *Form) Gradient() []float64 {
	if f.monomials.len() <= len(f.shift) {
		return nil
	}
	return f.shifted(f.coefficients[1 : 1+len(f.shift)])
}

// Hessian returns the second derivatives at 0, by rows, or nil if the form has no monomial of degree 2.
func (f *Form) Hessian() (hessian []float64) {
	k, m := len(f.shift), f.monomials
	for product := k + 1; product < m.len(); product++ {
		i, j := int(m.parent[product])-1, int(m.input[product])
		if i >= k {
			continue
		}
		if hessian == nil {
			hessian = make([]float64, k*k)
		}
		c := math.Ldexp(f.coefficients[product], f.shift[i]+f.shift[j])
		hessian[i*k+j] += c
		hessian[j*k+i] += c
	}
	return hessian
}
