package netfile

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/format/arrays"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// foldConstant evaluates a node none of whose inputs depends on the samples.
func (g *graph) foldConstant(n node) {
	var t tensor
	switch n.operator {
	case "Constant":
		t = g.literal(n)
	case "Identity", "Cast", "Transpose":
		t = g.constant(n.input(0))
		t.integer = t.integer && n.operator != "Cast"
	case "Reshape", "Flatten", "Squeeze", "Unsqueeze":
		t = g.reshapeConstant(n)
	}
	switch perm := g.intsOf(n, "perm"); {
	case t.values == nil || n.truncates(), n.operator == "Transpose" && len(t.shape) != 2:
		g.shapes[n.outputs[0]] = g.computeShape(n) // good enough for reshaping, and refused by anything else
		return
	case n.operator == "Transpose" && !slices.Equal(perm, dims{0, 1}):
		g.spend(len(t.values))
		t.values = linalg.Wrap(t.shape[0], t.shape[1], t.values).Transpose().Data
		t.shape = []int{t.shape[1], t.shape[0]}
	}
	g.constants[n.outputs[0]] = t
}

// reshapeConstant returns reshaped weights, or no values if the operand is anything else.
func (g *graph) reshapeConstant(n node) tensor {
	t, err := g.findConstant(n.input(0))
	if err != nil || t.integer {
		return tensor{}
	}
	before := dims{}
	for _, size := range t.shape {
		before = append(before, float64(size))
	}
	shape, known := g.shapeAfter(n, before).ints()
	if !known || arrays.Count(shape) != float64(len(t.values)) {
		return tensor{}
	}
	return tensor{shape: shape, values: t.values}
}

func (g *graph) literal(n node) (t tensor) {
	switch {
	case n.attributes["value"] != nil:
		var err error
		t, err = g.readTensor(g.child(n.attributes["value"], attributeTensor))
		input.AbortOn(err)
	case n.attributes["value_float"] != nil:
		t.values = []float64{n.float("value_float", 0)}
	case n.attributes["value_floats"] != nil:
		t.values = g.decode(n.attributes["value_floats"], attributeFloats, storages[typeFloat])
		t.shape = []int{len(t.values)}
	}
	return t
}
