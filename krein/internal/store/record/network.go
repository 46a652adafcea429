package record

import (
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
)

// Network is a network that predicts.
type Network struct {
	Net     *Net    `json:"net"`
	Inputs  Inputs  `json:"inputs"`
	Classes Classes `json:"classes"`
	Logits  bool    `json:"logits,omitempty"`
	History Floats  `json:"history,omitempty"`
	Outputs Outputs `json:"targets,omitzero"`
}

// Activation is an activation function.
type Activation struct {
	Kind   string    `json:"kind"`
	Params []float64 `json:"params,omitempty"`
	Name   string    `json:"name,omitempty"`
}

// Activation returns the record of f, and fails if it is a user's function.
func (e *Encoder) Activation(f activation.Func) Activation {
	if f.Kind == activation.Custom {
		e.refuseFunction(f.Name)
	}
	return Activation{string(f.Kind), f.Params, f.Name}
}

// Activation returns the function in r.
func (*Decoder) Activation(r Activation) activation.Func {
	return activation.Func{Kind: activation.Kind(r.Kind), Params: r.Params, Name: r.Name}
}

// Arch is the structure of a network.
type Arch struct {
	Inputs int     `json:"inputs"`
	Image  *[3]int `json:"image,omitempty"` // channels, height and width, if the inputs have positions
	Layers []Layer `json:"layers"`
	Bias   bool    `json:"bias"`
}

// Layer is a layer. A dense one has a width and no kind. Any other needs format 2.
type Layer struct {
	Kind       string     `json:"kind,omitempty"`
	Width      int        `json:"width,omitempty"`
	Sizes      []int      `json:"sizes,omitempty"`
	Activation Activation `json:"activation"`
	Branches   [][]Layer  `json:"branches,omitempty"`
}

func (e *Encoder) layer(l neural.Layer) Layer {
	s := l.Spec()
	if s.Kind == neural.DenseKind {
		return Layer{Width: s.Sizes[0], Activation: e.Activation(s.Activation)}
	}
	e.NeedVersion(2)
	branches := lists.Map(s.Branches, func(branch []neural.Layer) []Layer { return lists.Map(branch, e.layer) })
	return Layer{Kind: s.Kind, Sizes: s.Sizes, Activation: e.Activation(s.Activation), Branches: branches}
}

func (d *Decoder) layer(r Layer) neural.Layer {
	s := neural.Spec{Kind: r.Kind, Sizes: r.Sizes, Activation: d.Activation(r.Activation)}
	if r.Kind == "" {
		s.Kind, s.Sizes = neural.DenseKind, []int{r.Width}
	}
	s.Branches = lists.Map(r.Branches, func(branch []Layer) []neural.Layer { return lists.Map(branch, d.layer) })
	layer, err := s.Layer()
	if err != nil {
		d.Fail(err)
		return neural.Dense{} // invalid, but safe to validate and print
	}
	return layer
}

// Arch returns the record of a, or nil for nil.
func (e *Encoder) Arch(a *neural.Arch) *Arch {
	if a == nil {
		return nil
	}
	r := &Arch{Inputs: a.Inputs(), Layers: lists.Map(a.Layers, e.layer), Bias: a.Bias}
	if a.Input.Positions() > 1 {
		r.Image = &[3]int{a.Input.Channels, a.Input.Height, a.Input.Width}
	}
	return r
}

// Arch returns the architecture in r, or nil for nil.
func (d *Decoder) Arch(r *Arch) *neural.Arch {
	if r == nil {
		return nil
	}
	a := &neural.Arch{Input: neural.Vector(r.Inputs), Layers: lists.Map(r.Layers, d.layer), Bias: r.Bias}
	if size := r.Image; size != nil {
		a.Input = neural.Shape{Channels: size[0], Height: size[1], Width: size[2]}
		if float64(size[0])*float64(size[1])*float64(size[2]) != float64(r.Inputs) {
			d.Fail(fmt.Errorf("an image of %v does not have %d inputs", *size, r.Inputs))
		}
	}
	d.Fail(a.Validate())
	return a
}

// Net is an architecture with each of its weight matrices, whatever their layout in memory.
type Net struct {
	Arch
	Weights []Floats `json:"weights"` // units × fan-in
	Biases  []Floats `json:"biases,omitempty"`
}

// Net returns the record of n, or nil for nil.
func (e *Encoder) Net(n *neural.Net) *Net {
	if n == nil {
		return nil
	}
	r := &Net{Arch: *e.Arch(&n.Arch)}
	for _, w := range n.Weights {
		r.Weights = append(r.Weights, w.Matrix().Data)
		if n.Bias {
			r.Biases = append(r.Biases, w.Biases())
		}
	}
	return r
}

// Net returns the network in r, or nil for nil and after any failure. It checks every size before it allocates.
func (d *Decoder) Net(r *Net) *neural.Net {
	if r == nil {
		return nil
	}
	a := d.Arch(&r.Arch)
	if d.err != nil {
		return nil
	}
	for q, l := range a.Layouts() {
		hasWeights := q < len(r.Weights) && float64(len(r.Weights[q])) == float64(l.Units)*float64(l.FanIn)
		hasBiases := q < len(r.Biases) && len(r.Biases[q]) == l.Units
		if !hasWeights || l.Bias && !hasBiases {
			d.Fail(fmt.Errorf("the parameters of layer %d do not fit its width", q))
			return nil
		}
	}
	n := neural.New(*a)
	for q, w := range n.Weights {
		w.Fill(
			func(unit, slot int) float64 { return r.Weights[q][unit*w.FanIn+slot] },
			func(unit int) float64 { return r.Biases[q][unit] })
	}
	return n
}
