package netfile

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"google.golang.org/protobuf/encoding/protowire"
)

// dims is the shape of a signal, or the value of a tensor that describes one. An unknown size is NaN, and a nil
// dims is unknown altogether.
//
// Reshaping keeps the values in order, so it changes no layer. It does change what a later axis refers to.
type dims []float64

const (
	// anyBatch stands for a batch size that the file leaves open. It is a prime larger than any layer's width.
	anyBatch = 1_000_003
	// maxRank bounds the shapes that are followed.
	maxRank = 64
)

func (d dims) size() float64 { return floats.Prod(d) }

// ints returns the sizes, and whether they are all known whole numbers from 0 to 2³¹ − 1.
func (d dims) ints() (sizes []int, known bool) {
	for _, size := range d {
		if !(size >= 0 && size <= math.MaxInt32) || size != math.Trunc(size) {
			return nil, false
		}
		sizes = append(sizes, int(size))
	}
	return sizes, d != nil
}

// resolveAxis counts a negative axis from the end, and reports whether the axis exists.
func resolveAxis(axis, rank int) (int, bool) {
	if axis < 0 {
		axis += rank
	}
	return axis, 0 <= axis && axis < rank
}

// spansUnits reports whether the axis runs over exactly the given number of consecutive values.
func (d dims) spansUnits(axis, units int) bool {
	axis, ok := resolveAxis(axis, len(d))
	return ok && d[axis] == float64(units) && d[axis+1:].size() == 1
}

// withUnits is the shape after a dense layer.
func (d dims) withUnits(units int) dims {
	if d == nil || len(d) == 2 && math.IsNaN(d[0]) {
		return dims{anyBatch, float64(units)}
	}
	return append(slices.Clone(d[:max(len(d)-1, 0)]), float64(units))
}

func (g *graph) inputSignal(in message) signal {
	s := signal{affine: unchanged}
	for _, dim := range g.children(g.child(in, valueType, typeTensor, tensorTypeShape), shapeDim) {
		size := float64(int64(dim.get(dimValue).number))
		if size <= 0 {
			size = math.NaN()
		}
		s.shape = append(s.shape, size)
	}
	if s.shape == nil || len(s.shape) > maxRank {
		s.shape = dims{anyBatch, math.NaN()}
	}
	if math.IsNaN(s.shape[0]) {
		s.shape[0] = anyBatch
	}
	if len(s.shape) > 1 {
		s.sampleSize = s.shape[1:].size()
	}
	return s
}

// integers returns the value of a small constant or of arithmetic on shapes, or nil if it is unknown.
func (g *graph) integers(name string) dims {
	if values, ok := g.shapes[name]; ok {
		return values
	}
	t, err := g.findConstant(name)
	if err != nil || len(t.values) > maxRank {
		return nil
	}
	return t.values
}

// listed returns a list of integers that older operator sets give as an attribute, and newer ones as input k.
func (g *graph) listed(n node, attribute string, k int) dims {
	if n.input(k) != "" {
		return g.integers(n.input(k))
	}
	return g.intsOf(n, attribute)
}

func (g *graph) intsOf(n node, attribute string) (values dims) {
	for _, word := range g.repeated(n.attributes[attribute], attributeInts, protowire.VarintType) {
		values = append(values, float64(int64(word)))
	}
	return values
}

// reshape follows Flatten, Reshape, Squeeze and Unsqueeze.
func (g *graph) reshape(n node, s signal) signal {
	if s.last == nil && len(s.shape) > 2 && s.width() > 1 && s.shape[1:].size() > float64(s.width()) {
		refuse("the input is scaled channel by channel before it is flattened: scale the data instead")
	}
	s.shape, s.reshaped = g.shapeAfter(n, s.shape), true
	return s
}

// shapeAfter returns the shape that one of those operators gives.
func (g *graph) shapeAfter(n node, shape dims) dims {
	switch {
	case n.operator == "Reshape":
		shape = shape.reshaped(g.listed(n, "shape", 1))
	case shape == nil:
	case n.operator == "Flatten":
		axis, _ := resolveAxis(n.int("axis", 1), len(shape))
		axis = min(max(axis, 0), len(shape))
		shape = dims{shape[:axis].size(), shape[axis:].size()}
	case n.operator == "Unsqueeze":
		shape = shape.unsqueezed(g.listed(n, "axes", 1))
	case n.input(1) == "" && n.attributes["axes"] == nil:
		shape = slices.DeleteFunc(slices.Clone(shape), func(size float64) bool { return size == 1 })
	default:
		shape = shape.squeezed(g.listed(n, "axes", 1))
	}
	if len(shape) > maxRank {
		return nil
	}
	return shape
}

// reshaped resolves a target in which 0 copies a size and −1 takes what is left.
func (d dims) reshaped(target dims) dims {
	result := slices.Clone(target)
	for k, size := range result {
		if size == 0 && k < len(d) {
			result[k] = d[k]
		} else if size == 0 {
			result[k] = math.NaN()
		}
	}
	if k := slices.Index(result, -1); k >= 0 && d == nil {
		result[k] = math.NaN()
	} else if k >= 0 {
		result[k] = d.size() / -result.size()
	}
	return result
}

// hasAxis reports whether a list of axes names axis k of the given rank, from either end.
func (d dims) hasAxis(k, rank int) bool {
	return slices.Contains(d, float64(k)) || slices.Contains(d, float64(k-rank))
}

func (d dims) squeezed(axes dims) dims {
	if axes == nil {
		return nil
	}
	result := dims{}
	for k, size := range d {
		if !axes.hasAxis(k, len(d)) {
			result = append(result, size)
		}
	}
	return result
}

func (d dims) unsqueezed(axes dims) dims {
	if axes == nil {
		return nil
	}
	result, rank := slices.Clone(d), len(d)+len(axes)
	for k := 0; k < min(rank, maxRank+1) && k <= len(result); k++ {
		if axes.hasAxis(k, rank) {
			result = slices.Insert(result, k, 1)
		}
	}
	return result
}

// computeShape evaluates arithmetic on shapes, such as exporters write for x.view(x.size(0), -1). It returns nil
// for what it cannot follow.
func (g *graph) computeShape(n node) (result dims) {
	if n.operator == "Shape" {
		return g.signals[n.input(0)].shape.between(float64(n.int("start", 0)), float64(n.int("end", maxRank)))
	}
	x := g.integers(n.input(0))
	switch n.operator {
	case "Constant":
		if n.attributes["value_int"] != nil {
			return dims{float64(n.int("value_int", 0))}
		}
		return g.intsOf(n, "value_ints")
	case "Identity", "Cast", "Reshape", "Squeeze", "Unsqueeze":
		return x
	case "Gather":
		for _, index := range g.integers(n.input(1)) {
			k, ok := resolveAxis(int(index), len(x))
			if !ok {
				return nil
			}
			result = append(result, x[k])
		}
	case "Slice":
		starts, ends, steps := g.listed(n, "starts", 1), g.listed(n, "ends", 2), g.listed(n, "steps", 4)
		if len(starts) == 1 && len(ends) == 1 && steps.size() == 1 {
			return x.between(starts[0], ends[0])
		}
	case "Concat":
		for _, name := range n.inputs {
			part := g.integers(name)
			if part == nil || len(result) > maxRank {
				return nil
			}
			result = append(result, part...)
		}
	case "Add", "Sub", "Mul", "Div":
		y := g.integers(n.input(1))
		if len(x) == 1 && len(y) == 1 {
			a, b := x[0], y[0]
			results := map[string]float64{"Add": a + b, "Sub": a - b, "Mul": a * b, "Div": math.Trunc(a / b)}
			return dims{results[n.operator]}
		}
	}
	return result
}

// between is d[from:to], where negative bounds count from the end and bounds out of range are clamped.
func (d dims) between(from, to float64) dims {
	if math.IsNaN(from + to) {
		return nil
	}
	clamp := func(bound float64) int {
		if bound < 0 {
			bound += float64(len(d))
		}
		return int(min(max(bound, 0), float64(len(d))))
	}
	return d[clamp(from):max(clamp(from), clamp(to))]
}
