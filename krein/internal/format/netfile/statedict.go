package netfile

import (
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/format/arrays"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
)

// FromStateDict builds a network from tensors named as PyTorch names them, "<layer>.weight" and
// "<layer>.bias". Such a file records neither the order of the layers nor their activations. A nil order
// is worked out from the names and shapes. Activations holds one for all the hidden layers, one for each
// hidden layer, or one for each layer.
func FromStateDict(tensors []arrays.Array, order []string, activations []activation.Func) (_ *Network, err error) {
	defer input.Catch(&err)
	layers := groupLayers(tensors, order)
	if order == nil {
		order = findOrder(layers)
	}
	net := &Network{}
	for q, name := range order {
		layer, ok := layers[name]
		if !ok {
			refuse("Layers: there is no tensor %s", input.Quote(name+".weight"))
		}
		if q > 0 && !follows(layers[order[q-1]], layer) {
			refuse("layer %s has %d inputs but %s before it has %d outputs: "+
				"give the order with Layers",
				input.Quote(name), layer.Weights.Cols, input.Quote(order[q-1]), layers[order[q-1]].Weights.Rows)
		}
		net.Layers = append(net.Layers, layer)
		net.Input = neural.Vector(net.Layers[0].Weights.Cols)
	}
	net.activate(activations)
	net.check()
	return net, nil
}

func follows(before, after Layer) bool { return before.Weights.Rows == after.Weights.Cols }

func splitName(name string) (layer, part string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// groupLayers pairs weights with biases, for the layers named or else for all.
func groupLayers(tensors []arrays.Array, names []string) map[string]Layer {
	layers := map[string]Layer{}
	var biases []arrays.Array
	for _, t := range tensors {
		switch name, part := splitName(t.Name); {
		case names != nil && !slices.Contains(names, name):
		case part == "weight" && len(t.Shape) == 2 && t.X.Len() > 0:
			layers[name] = Layer{Weights: t.X.Dense}
		case part == "bias" && len(t.Shape) == 1 && t.X.Len() > 0:
			biases = append(biases, t)
		default:
			refuse("the tensor %v is not the weight or the bias of a linear layer: "+
				"export a network with convolutions or batch normalisation to ONNX", t)
		}
	}
	for _, t := range biases {
		name, _ := splitName(t.Name)
		layer := layers[name]
		if layer.Weights.Rows != t.Shape[0] {
			refuse("the bias %v has no weight matrix with as many rows", t)
		}
		layer.Bias = t.X.Dense.Data
		layers[name] = layer
	}
	return layers
}

func (n *Network) activate(activations []activation.Func) {
	hidden := len(n.Layers) - 1
	switch given := len(activations); {
	case hidden < 0 || given == hidden || given == hidden+1:
	case given == 1:
		activations = slices.Repeat(activations, hidden)
	case given == 0:
		refuse("the file holds weights but not activations: name them, as in Activations(krein.ReLU())")
	default:
		refuse("Activations: %d are given for %s: "+
			"give one for all the hidden layers, one for each of them, or one for each layer", given,
			words.Plural(hidden+1, "layer"))
	}
	for q := range n.Layers {
		n.Layers[q].Activation.Kind = activation.Identity
		if q < len(activations) {
			n.Layers[q].Activation = activations[q]
		}
	}
}
