package netfile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/activation"
	"github.com/kreinlab/kreinlab/krein/internal/arrays"
	"github.com/kreinlab/kreinlab/krein/internal/input"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// FromStateDict builds a network from tensors named as PyTorch names them, "<layer>.weight" and
// "<layer>.bias". Such a file records neither the order of the layers nor their activations. A nil order
// is worked out from the names and shapes. Activations holds one for all the hidden layers, one for each
// hidden layer, or one for each layer.
func FromStateDict(tensors []arrays.Array, order []string, activations []activation.Func) (*Network, error) {
	layers, err := groupLayers(tensors, order)
	if err != nil {
		return nil, err
	}
	if order == nil {
		if order, err = findOrder(layers); err != nil {
			return nil, err
		}
	}
	net := &Network{}
	for q, name := range order {
		layer, ok := layers[name]
		if !ok {
			return nil, input.Errorf("Layers: there is no tensor %s", input.Quote(name+".weight"))
		}
		if q > 0 && !follows(layers[order[q-1]], layer) {
			return nil, input.Errorf("layer %s has %d inputs but %s before it has %d outputs: give the order with Layers",
				input.Quote(name), layer.Weights.Cols, input.Quote(order[q-1]), layers[order[q-1]].Weights.Rows)
		}
		net.Layers = append(net.Layers, layer)
	}
	if err := net.activate(activations); err != nil {
		return nil, err
	}
	return net, net.check()
}

func follows(before, after Layer) bool { return before.Weights.Rows == after.Weights.Cols }

func splitName(name string) (layer, part string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// groupLayers pairs weights with biases, for the layers named or else for all.
func groupLayers(tensors []arrays.Array, names []string) (map[string]Layer, error) {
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
			return nil, input.Errorf("the tensor %v is not the weight or the bias of a linear layer: only multilayer perceptrons can be imported, and one with batch normalisation must be exported to ONNX", t)
		}
	}
	for _, t := range biases {
		name, _ := splitName(t.Name)
		layer := layers[name]
		if layer.Weights.Rows != t.Shape[0] {
			return nil, input.Errorf("the bias %v has no weight matrix with as many rows", t)
		}
		layer.Bias = t.X.Dense.Data
		layers[name] = layer
	}
	return layers, nil
}

var digits = regexp.MustCompile(`\d+`)

// byNumber orders names that differ only in their numbers, so that fc2 comes before fc10.
func byNumber(a, b string) int {
	return cmp.Or(slices.CompareFunc(digits.FindAllString(a, -1), digits.FindAllString(b, -1), func(x, y string) int {
		return cmp.Or(len(x)-len(y), strings.Compare(x, y))
	}), strings.Compare(a, b))
}

// findOrder keeps numbered layers in order of number, and arranges the families of names in the one way
// that makes the widths agree.
func findOrder(layers map[string]Layer) ([]string, error) {
	const mostFamilies = 7
	names := slices.SortedFunc(maps.Keys(layers), byNumber)
	families := map[string][]string{}
	for _, name := range names {
		stem := digits.ReplaceAllString(name, "#")
		families[stem] = append(families[stem], name)
	}
	if len(families) <= 1 {
		return names, nil
	}
	var found [][]string
	var extend func(chain []string, rest [][]string)
	extend = func(chain []string, rest [][]string) {
		if len(rest) == 0 {
			found = append(found, chain)
		}
		for k, family := range rest {
			if len(found) < 2 && (len(chain) == 0 || follows(layers[chain[len(chain)-1]], layers[family[0]])) {
				extend(slices.Concat(chain, family), slices.Concat(rest[:k], rest[k+1:]))
			}
		}
	}
	if len(families) <= mostFamilies {
		extend(nil, slices.Collect(maps.Values(families)))
	}
	if len(found) != 1 {
		return nil, input.Errorf("the names and shapes do not settle the order of the layers %s: list them from input to output with Layers", input.List(names))
	}
	return found[0], nil
}

func (n *Network) activate(activations []activation.Func) error {
	hidden := len(n.Layers) - 1
	switch given := len(activations); {
	case hidden < 0 || given == hidden || given == hidden+1:
	case given == 1:
		activations = slices.Repeat(activations, hidden)
	case given == 0:
		return input.Errorf("the file holds weights but not activations: name them, as in Activations(krein.ReLU())")
	default:
		return input.Errorf("Activations: %d are given for %s: give one for all the hidden layers, one for each of them, or one for each layer", given, words.Plural(hidden+1, "layer"))
	}
	for q := range n.Layers {
		if n.Layers[q].Activation.Kind = activation.Identity; q < len(activations) {
			n.Layers[q].Activation = activations[q]
		}
	}
	return nil
}
