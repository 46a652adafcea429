package neural

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Arch is the structure of a network. Every method but Validate and String needs a valid one.
type Arch struct {
	Input  Shape
	Layers []Layer
	Bias   bool
}

// Validate returns an error if a layer is invalid or does not fit the one before it.
func (a Arch) Validate() error {
	shape := a.Input
	if min(shape.Channels, shape.Height, shape.Width) < 1 {
		return fmt.Errorf("the architecture has %v inputs: start it with krein.Inputs(d), d ≥ 1", shape)
	}
	if len(a.Layers) == 0 {
		return errors.New("the architecture has no layers: add one with Dense")
	}
	_, err := a.output()
	return err
}

// output checks the layers in turn, and returns the shape that the last gives.
func (a Arch) output() (Shape, error) {
	shape := a.Input
	for q, layer := range a.Layers {
		out, err := layer.Output(shape)
		if err = cmp.Or(err, Activation(layer).Check()); err != nil {
			return Shape{}, fmt.Errorf("layer %d: %w", q, err)
		}
		shape = out
	}
	return shape, nil
}

// Stage is a layer in its place.
type Stage struct {
	Layer
	Site
	from, to int // the layer's share of the network's weight matrices
}

// share returns a stage's share of a network's matrices, or nil for nil.
func share[T linalg.Float](s *Stage, all []WeightsOf[T]) []WeightsOf[T] {
	if all == nil {
		return nil
	}
	return all[s.from:s.to]
}

// Stages returns the layers with their shapes.
func (a Arch) Stages() []Stage {
	stages := make([]Stage, len(a.Layers))
	in, from := a.Input, 0
	for q, layer := range a.Layers {
		out, _ := layer.Output(in) // Validate reports the error
		at := Site{in, out, a.Bias}
		stages[q] = Stage{layer, at, from, from + len(layer.Layouts(at))}
		in, from = out, stages[q].to
	}
	return stages
}

// Shape returns the shape that the first depth layers give. Depth 0 is the input.
func (a Arch) Shape(depth int) Shape {
	shape := a.Input
	for _, layer := range a.Layers[:depth] {
		shape, _ = layer.Output(shape) // Validate reports the error
	}
	return shape
}

// Inputs returns the number of features.
func (a Arch) Inputs() int { return a.Input.Len() }

// Image returns the shape of the inputs if they are images. A vector or a signal takes any row of its length.
func (a Arch) Image() dataset.ImageShape {
	if a.Input.Height < 2 {
		return dataset.ImageShape{}
	}
	return dataset.ImageShape{a.Input.Channels, a.Input.Height, a.Input.Width}
}

// Outputs returns the number of values that the last layer gives.
func (a Arch) Outputs() int { return a.Shape(len(a.Layers)).Len() }

// OutputActivation returns the last layer's σ.
func (a Arch) OutputActivation() activation.Func { return Activation(a.Layers[len(a.Layers)-1]) }

// Layouts returns the weight matrices of all the layers, in order.
func (a Arch) Layouts() []Layout {
	var layouts []Layout
	for _, stage := range a.Stages() {
		layouts = append(layouts, stage.Layouts(stage.Site)...)
	}
	return layouts
}

// Size returns the number of parameters, as a float so that it cannot overflow.
func (a Arch) Size() float64 {
	size := 0.0
	for _, layout := range a.Layouts() {
		size += float64(layout.Units) * float64(layout.slots())
	}
	return size
}

// Work returns the number of multiplications by a parameter for one sample. It is Size unless weights are shared.
func (a Arch) Work() float64 {
	work := 0.0
	for _, stage := range a.Stages() {
		if sharing, ok := stage.Layer.(interface{ work(Site) float64 }); ok {
			work += sharing.work(stage.Site)
		} else {
			work += stage.Site.Branch([]Layer{stage.Layer}).Size()
		}
	}
	return work
}

// Activations lists every σ, nested ones included.
func (a Arch) Activations() []activation.Func {
	var all []activation.Func
	for _, layer := range a.Layers {
		spec := layer.Spec()
		for _, branch := range spec.Branches {
			all = append(all, Arch{Layers: branch}.Activations()...)
		}
		all = append(all, spec.Activation)
	}
	return all
}

// MapActivations returns the architecture with change(σ) for every σ, nested ones included.
func (a Arch) MapActivations(change func(activation.Func) activation.Func) Arch {
	a.Layers = slices.Clone(a.Layers)
	for q, layer := range a.Layers {
		a.Layers[q] = edit(layer, func(s *Spec) {
			s.Activation, s.Branches = change(s.Activation), slices.Clone(s.Branches)
			for b, branch := range s.Branches {
				s.Branches[b] = Arch{Layers: branch}.MapActivations(change).Layers
			}
		})
	}
	return a
}

// WithOutputActivation returns the architecture with f as the last layer's σ.
func (a Arch) WithOutputActivation(f activation.Func) Arch {
	last := len(a.Layers) - 1
	a.Layers = slices.Clone(a.Layers)
	a.Layers[last] = edit(a.Layers[last], func(s *Spec) { s.Activation = f })
	return a
}

// SameShape reports whether a and b differ in their activations at most.
func (a Arch) SameShape(b Arch) bool {
	blank := func(activation.Func) activation.Func { return activation.Func{} }
	return reflect.DeepEqual(a.MapActivations(blank), b.MapActivations(blank))
}

// String lists the layers, as in "2 → 32 tanh → 1 identity, with biases".
func (a Arch) String() string {
	text := a.Input.String()
	for _, layer := range a.Layers {
		text += " → " + layer.String()
	}
	if a.Bias {
		text += ", with biases"
	}
	return text
}
