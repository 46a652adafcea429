// Package flat rewrites a network as o(x) = Σᵢ gᵢwᵢφᵢ(x), with features φ and a metric g that depend on the
// architecture alone (Shilton's Theorem 3).
//
// The full form is the paper's: it pushes the weights forward through each layer in turn. The collapsed form merges
// the features that are the same monomial. In both, every feature is a monomial of the inputs, so both are evaluated
// as one polynomial. A local form is either of them for the network about a point, along some variables; see Frame.
package flat

import (
	"context"
	"fmt"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/series"
)

// Spec says which form to build.
type Spec struct {
	Full     bool
	Cut      int // the order of a full form, or the degree of a collapsed one
	Output   int
	FanIn    bool // whether each layer has the metric 1/fan-in in place of 1
	MaxTerms int
	Against  *int   // an output to subtract, if any
	Frame    *Frame // nil for all the inputs about 0
}

// Form is one output of a network, flattened. It is never changed once built.
type Form struct {
	Spec
	Net *neural.Net
	// Metric and Weights are g and w. A term is lost, and has w = 0, if its g or w is beyond float64, or if its g
	// vanishes though its coefficient does not. The polynomial still has it.
	Metric, Weights []float64
	Lost            int
	KinkDistance    float64 // from the centre, in the variables; +∞ if there is no kink

	// whole is the graph of the chosen output. graph is the same in the variables, which differ only in a local form.
	whole, graph *neural.Graph
	centre       state         // of whole, in a local collapsed form
	dual         linalg.Matrix // of the frame's directions
	degree       int           // of a collapsed form's highest terms
	expansions   []Expansion   // of each block, in a full form
	monomials    monomials
	monomial     []int32 // of each term
	// The polynomial is Σ coefficients·monomials(2^shift ⊙ x). The shifts keep high powers in range whatever the
	// units of the inputs. magnitudes adds up the absolute values of what was merged into each coefficient.
	coefficients, magnitudes []float64
	shift                    []int
}

// graphs returns the graph of the output that s asks for, in the inputs and in the variables, or an error if it cannot
// be flattened so.
func (s Spec) graphs(net *neural.Net) (whole, local *neural.Graph, err error) {
	unfold, allowsKinks := net.Graph, s.Frame != nil && !s.Full
	if allowsKinks {
		unfold = net.LocalGraph
	}
	g, err := unfold()
	if err != nil {
		return nil, nil, err
	}
	for _, b := range g.Blocks {
		switch err := series.Check(b.Activation); {
		case err == nil, rectifies(b) && allowsKinks:
		case rectifies(b):
			return nil, nil, fmt.Errorf("layer %d cannot be flattened: %w; "+
				"About(x).Degree(p) gives the form near a point as it is", b.Layer, err)
		default:
			return nil, nil, fmt.Errorf("layer %d cannot be flattened: %w", b.Layer, err)
		}
	}
	if whole, err = s.output(g); err != nil {
		return nil, nil, err
	}
	if s.Frame == nil {
		return whole, whole, series.CheckOrder(s.Cut)
	}
	if err := s.Frame.Validate(whole.Inputs); err != nil {
		return nil, nil, err
	}
	return whole, s.Frame.substitute(whole), series.CheckOrder(s.Cut)
}

// output returns the part of g that gives the chosen output. A difference of two is one more linear layer.
func (s Spec) output(g *neural.Graph) (*neural.Graph, error) {
	only, err := g.Only(s.Output)
	if err != nil || s.Against == nil {
		return only, err
	}
	if k := *s.Against; k < 0 || k >= len(g.Outputs) || k == s.Output {
		return nil, fmt.Errorf("Against(%d): give an output from 0 to %d other than %d", k, len(g.Outputs)-1, s.Output)
	}
	g.Outputs = []int{g.AddFixed([]int{g.Outputs[s.Output], g.Outputs[*s.Against]}, []float64{1, -1}, identity)}
	last := &g.Blocks[len(g.Blocks)-1]
	last.Fixed, last.FanIn = false, 2
	return g.Only(0)
}

// Count returns the number of terms in a full form, and the most that a collapsed form can have.
func (s Spec) Count(arch neural.Arch) (Count, error) {
	_, g, err := s.graphs(arch.Blank())
	if err != nil {
		return Count{}, err
	}
	if !s.Full {
		return countCollapsed(g.Inputs, s.degreeOf(g)), nil
	}
	terms, _, err := countFull(g, s.Cut)
	return terms, err
}

// String names the form, as in "full form of order 3".
func (s Spec) String() string {
	text := fmt.Sprintf("collapsed form of degree %d", s.Cut)
	if s.Full {
		text = fmt.Sprintf("full form of order %d", s.Cut)
	}
	switch {
	case s.Frame == nil:
		return text
	case s.Frame.Columns != nil:
		return fmt.Sprintf("local %s along %s", text, words.Plural(len(s.Frame.Columns), "column"))
	case s.Frame.Directions.Rows > 0:
		return fmt.Sprintf("local %s along %s", text, words.Plural(s.Frame.Directions.Rows, "direction"))
	}
	return "local " + text
}

// sized names the form with its number of terms, as the subject of a message.
func (s Spec) sized(terms Count) string { return fmt.Sprintf("the %v, with %v terms,", s, terms) }

// Build flattens the network. It counts the terms first, and returns ErrTooLarge if they are too many. A collapsed
// form can be given the result of Taylor, which is then not computed again.
func Build(ctx context.Context, net *neural.Net, s Spec, taylor []float64) (*Form, error) {
	// A graph writes shared weights out at every position, and a local form keeps a second copy.
	shared := limit.Floats(2) * max(0, net.Work()-net.Size())
	err := limit.Check(ctx, shared, "writing out the network's shared weights", "use smaller images or fewer channels")
	if err != nil {
		return nil, err
	}
	terms, err := s.Count(net.Arch)
	if err != nil {
		return nil, err
	}
	most := min(s.MaxTerms, math.MaxInt32/2)
	if terms.Float() > float64(most) {
		remedy := "lower the degree, use fewer inputs (see AlongColumns)"
		if s.Full {
			remedy = "use the collapsed form, Degree(p), whose size does not depend on width or depth"
		}
		return nil, fault.New(fault.ErrTooLarge,
			"the %v has %v terms and the limit is %s: %s, or raise the limit with MaxTerms",
			s, terms, words.Count(most), remedy)
	}
	f := &Form{Spec: s, Net: net, KinkDistance: math.Inf(1)}
	if f.whole, f.graph, err = s.graphs(net); err != nil {
		return nil, err
	}
	f.shift, f.degree = make([]int, f.graph.Inputs), s.degreeOf(f.graph)
	if s.Frame != nil {
		if f.dual, err = s.Frame.dual(); err != nil {
			return nil, err
		}
	}
	switch {
	case s.Full:
		err = f.expand(ctx)
	case s.Frame != nil:
		err = f.localise(ctx, terms, taylor)
	default:
		err = f.collapse(ctx, terms, f.graph.Kernel(f.FanIn), taylor)
	}
	if err != nil {
		return nil, err
	}
	if !check.AllFinite(f.coefficients) {
		return nil, fault.New(fault.ErrDiverged,
			"the coefficients in the %v overflow, as the series diverges but very near its centre: "+
				"cut it sooner, or train with weight decay", s)
	}
	return f, nil
}

// Taylor returns what Build needs to restore a collapsed form at once, and nil for a full form.
func (f *Form) Taylor() []float64 {
	if f.Full {
		return nil
	}
	return f.coefficients
}

// Features returns φ(x).
func (f *Form) Features(x []float64) ([]float64, error) {
	if len(x) != f.whole.Inputs {
		return nil, fmt.Errorf("the point has %d features, but the network takes %d", len(x), f.whole.Inputs)
	}
	for j, v := range x {
		if !check.Finite(v) {
			return nil, fmt.Errorf("feature %d of the point is %v: it must be finite", j, v)
		}
	}
	values, features := make([]float64, f.monomials.len()), make([]float64, len(f.monomial))
	u, _ := f.coordinates(x)
	f.monomials.evaluate(values, u)
	for i, m := range f.monomial {
		features[i] = values[m]
		if !check.Finite(values[m]) {
			return nil, fault.New(fault.ErrDiverged,
				"the feature %s overflows at this point: scale the inputs, or cut the series sooner", f.Monomial(i))
		}
	}
	return features, nil
}

// smallestNormal is the least float64 that has all its digits.
const smallestNormal = 0x1p-1022

// dropLost counts term i as lost, and zeroes what is out of range, if its g and w cannot multiply to its coefficient c.
func (f *Form) dropLost(i int, c float64) {
	g, w := math.Abs(f.Metric[i]), math.Abs(f.Weights[i])
	if check.Finite(g) && check.Finite(w) && (math.Abs(c) < smallestNormal || min(g, w) >= smallestNormal) {
		return
	}
	if !check.Finite(g) || g < smallestNormal {
		f.Metric[i] = 0
	}
	f.Weights[i] = 0
	f.Lost++
}
