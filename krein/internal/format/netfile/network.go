// Package netfile imports networks from ONNX files, and multilayer perceptrons from safetensors files.
package netfile

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Layer is a layer with its parameters. A dense one computes Activation(Weights·x + Bias).
type Layer struct {
	// Op is a neural.Conv, Pool or Residual without its activation and branches, or nil for a dense layer.
	Op           neural.Layer
	Weights      linalg.Matrix // units or filters × fan-in; empty for a pooling or a residual block
	Bias         []float64     // nil if the file gives none
	Activation   activation.Func
	Branch, Skip []Layer
}

// structure returns the layer without its parameters.
func (l Layer) structure() neural.Layer {
	switch op := l.Op.(type) {
	case neural.Conv:
		op.Activation = l.Activation
		return op
	case neural.Pool:
		op.Activation = l.Activation
		return op
	case neural.Residual:
		return neural.Residual{Branch: structures(l.Branch), Skip: structures(l.Skip), Activation: l.Activation}
	}
	return neural.Dense{Width: l.Weights.Rows, Activation: l.Activation}
}

func structures(layers []Layer) (all []neural.Layer) {
	for _, layer := range layers {
		all = append(all, layer.structure())
	}
	return all
}

// Network is a chain of layers whose shapes agree and whose numbers are finite.
type Network struct {
	Input  neural.Shape
	Layers []Layer
	// Softmax reports that the file applies a softmax, or its logarithm, to the last layer. A lone output is then
	// the logit of the second of two classes.
	Softmax bool
	// Classes is empty unless the file turns the outputs into labels.
	Classes Classes
}

// Arch returns the structure. It has biases if any layer does.
func (n *Network) Arch() neural.Arch {
	bias := slices.ContainsFunc(n.Weighted(), func(l Layer) bool { return l.Bias != nil })
	return neural.Arch{Input: n.Input, Layers: structures(n.Layers), Bias: bias}
}

// Weighted returns the layers that have weights, nested ones included, in the order of the architecture's Layouts.
func (n *Network) Weighted() []Layer { return weighted(n.Layers) }

func weighted(layers []Layer) (all []Layer) {
	for _, layer := range layers {
		if layer.Weights.Rows > 0 {
			all = append(all, layer)
		}
		all = append(append(all, weighted(layer.Branch)...), weighted(layer.Skip)...)
	}
	return all
}

func (n *Network) check() {
	if len(n.Layers) == 0 {
		refuse("the file has no dense layer, convolution or pooling")
	}
	for q, layer := range n.Weighted() {
		_, _, found := layer.Weights.NonFinite()
		if found || !check.AllFinite(layer.Bias) {
			refuse("layer %d has a weight that is NaN or infinite, as happens when training diverges: "+
				"export an earlier state", q+1)
		}
	}
	for q, layer := range n.Layers {
		if err := layer.Activation.Check(); err != nil {
			refuse("layer %d: %v", q+1, err)
		}
	}
	if err := n.Arch().Validate(); err != nil {
		refuse("%v", err)
	}
}
