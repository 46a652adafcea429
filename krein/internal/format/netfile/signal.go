package netfile

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// broadcast is a value for each unit, or one value for all. An image has a unit for each position of each channel.
type broadcast []float64

func (b broadcast) at(j int) float64 { return b[min(j, len(b)-1)] }

// affine is x ↦ scale·x + shift, unit by unit.
type affine struct{ scale, shift broadcast }

var unchanged = affine{broadcast{1}, broadcast{0}}

func (a affine) width() int { return max(len(a.scale), len(a.shift)) }

func (a affine) fits(width int) bool { return a.width() == 1 || a.width() == width }

func (a affine) shifts() bool {
	return slices.ContainsFunc(a.shift, func(v float64) bool { return v != 0 })
}

func (a affine) equal(b affine) bool {
	return slices.Equal(a.scale, b.scale) && slices.Equal(a.shift, b.shift)
}

func (a affine) isIdentity() bool {
	return !a.shifts() && !slices.ContainsFunc(a.scale, func(v float64) bool { return v != 1 })
}

// perChannel returns the map with a value for each channel, and whether it is the same at all positions.
func (a affine) perChannel(shape neural.Shape) (affine, bool) {
	if a.width() == 1 {
		return a, true
	}
	if a.width() != shape.Len() {
		return a, false
	}
	var channels affine
	for j := range a.width() {
		if j%shape.Positions() == 0 {
			channels = affine{append(channels.scale, a.scale.at(j)), append(channels.shift, a.shift.at(j))}
		} else if a.scale.at(j) != a.scale.at(j-1) || a.shift.at(j) != a.shift.at(j-1) {
			return a, false
		}
	}
	return channels, true
}

// link is a layer and those before it. Links are shared, and never changed.
type link struct {
	Layer
	before  *link
	in, out neural.Shape
	sealed  bool // a skip connection starts here, so nothing later may be folded in
	nesting int  // of residual blocks
	// For an Erf layer, the layer it was made from and the map between the two, by which GELU is recognised.
	linear *link
	inner  affine
}

var identity = activation.Func{Kind: activation.Identity}

// isOpen reports whether the layer can still take an activation.
func (l *link) isOpen() bool {
	return l != nil && !l.sealed && l.Activation.Kind == activation.Identity
}

// isLinear reports whether it also has weights, into which an affine map can be folded.
func (l *link) isLinear() bool { return l.isOpen() && l.Weights.Rows > 0 }

// isDense reports whether the layer is a dense one at which no skip connection starts.
func (l *link) isDense() bool { return l != nil && l.Op == nil && !l.sealed }

// since returns the layers after the given link, up to l.
func (l *link) since(start *link) (chain []*link) {
	for ; l != start; l = l.before {
		chain = append(chain, l)
	}
	slices.Reverse(chain)
	return chain
}

func layersOf(chain []*link) (layers []Layer) {
	for _, l := range chain {
		layers = append(layers, l.Layer)
	}
	return layers
}

// signal is a tensor that depends on the input: some layers, then an affine map that has yet to be folded
// into a layer.
type signal struct {
	last *link
	affine
	shape   dims
	stage   stage
	softmax bool // one has been applied
	classes Classes
	// sampleSize is the number of values in a sample of the input, if that is known and so positive.
	sampleSize float64
	reshaped   bool
	padding    padding // that the next convolution or pooling has to take over
}

// then composes a further affine map.
func (g *graph) then(s signal, next affine) signal {
	width := max(s.width(), next.width())
	if !s.fits(width) || !next.fits(width) || s.last != nil && !next.fits(s.last.out.Len()) {
		refuse("its constant has %d values, which is not one for each unit", next.width())
	}
	g.spend(2, width)
	both := affine{make(broadcast, width), make(broadcast, width)}
	for j := range width {
		both.scale[j], both.shift[j] = next.scale.at(j)*s.scale.at(j), next.scale.at(j)*s.shift.at(j)+next.shift.at(j)
	}
	s.affine = both
	return s
}

// add appends a layer without an activation, which is given a signal of the given shape.
func (s signal) add(layer Layer, in neural.Shape) signal {
	layer.Activation = identity
	out, err := layer.structure().Output(in)
	if err != nil {
		refuse("%v", err)
	}
	s.last, s.affine = &link{Layer: layer, before: s.last, in: in, out: out}, unchanged
	return s
}

// folds reports whether the affine map can be folded into the last layer.
func (s signal) folds() bool {
	if !s.last.isLinear() {
		return false
	}
	_, ok := s.perChannel(s.last.out)
	return ok
}

// settle leaves no affine map pending, on a signal of the given shape. The map is folded into the last layer if it
// can be, and otherwise becomes a diagonal layer of its own.
func (g *graph) settle(s signal, shape neural.Shape) signal {
	switch {
	case s.isIdentity():
		s.affine = unchanged
		return s
	case s.folds():
		return g.fold(s)
	}
	return g.diagonal(s, shape)
}

// diagonal makes a layer of the affine map: a depthwise 1 × 1 convolution, or in a perceptron a dense layer.
func (g *graph) diagonal(s signal, shape neural.Shape) signal {
	if !s.fits(shape.Len()) {
		refuse("its input is scaled by %d values, which is not one for each unit", s.width())
	}
	layer, units, fanIn := Layer{}, shape.Len(), shape.Len()
	if _, ok := s.perChannel(shape); ok && !s.last.isDense() {
		layer.Op = neural.Conv{Filters: shape.Channels, Groups: shape.Channels, Window: neural.Pointwise()}
		units, fanIn = shape.Channels, 1
	}
	g.spend(units, fanIn)
	layer.Weights = linalg.New(units, fanIn)
	for i := range units {
		layer.Weights.Set(i, i%fanIn, 1)
	}
	next := s.add(layer, shape)
	next.affine = s.affine
	return g.fold(next)
}

// fold moves the affine map into a copy of the last layer's weights and biases.
func (g *graph) fold(s signal) signal {
	next := *s.last
	g.spend(next.Weights.Rows, next.Weights.Cols+1)
	channels, _ := s.perChannel(next.out)
	next.Weights = next.Weights.Clone()
	bias := make([]float64, next.Weights.Rows)
	copy(bias, next.Bias)
	for i := range bias {
		floats.Scale(channels.scale.at(i), next.Weights.Row(i))
		bias[i] = channels.scale.at(i)*bias[i] + channels.shift.at(i)
	}
	if s.shifts() || next.Bias != nil {
		next.Bias = bias
	}
	s.last, s.affine = &next, unchanged
	return s
}

// foldIfPossible folds the affine map into the last layer, or leaves it pending.
func (g *graph) foldIfPossible(s signal) signal {
	if !s.folds() {
		return s
	}
	return g.settle(s, s.last.out)
}

// dense adds the layer x ↦ weights·x. It may change weights.
func (g *graph) dense(s signal, weights linalg.Matrix) signal {
	switch inputs := weights.Cols; {
	case s.last != nil && s.last.out.Len() != inputs:
		refuse("it takes %d inputs but the layer before it has %d outputs", inputs, s.last.out.Len())
	case !s.fits(inputs), s.last == nil && s.reshaped && s.sampleSize > 0 && s.sampleSize != float64(inputs):
		refuse("it takes %d inputs, which is not the size of a sample", inputs)
	}
	s = g.foldIfPossible(s)
	layer := Layer{Weights: weights}
	layer.absorb(s.affine, func(_, slot int) int { return slot })
	in := neural.Vector(weights.Cols)
	s.shape = s.shape.withUnits(weights.Rows)
	return s.add(layer, in)
}

// absorb folds in an affine map on the layer's inputs. It is told which of the map's values feeds each weight.
func (l *Layer) absorb(before affine, source func(unit, slot int) int) {
	shifts := before.shifts()
	if shifts && l.Bias == nil {
		l.Bias = make([]float64, l.Weights.Rows)
	}
	for i := range l.Weights.Rows {
		row := l.Weights.Row(i)
		for j := range row {
			if shifts {
				l.Bias[i] += row[j] * before.shift.at(source(i, j))
			}
			row[j] *= before.scale.at(source(i, j))
		}
	}
}

// activate gives the last layer its activation, or adds a layer that has nothing else.
func (g *graph) activate(s signal, f activation.Func) signal {
	if s.last == nil {
		refuse("an activation comes before the first layer: apply it to the data instead")
	}
	settled := g.settle(s, s.last.out)
	switch {
	case settled.last.isOpen():
	case settled.last.isDense():
		settled = g.diagonal(settled, s.last.out)
	default:
		settled = settled.add(Layer{Op: neural.Pool{Window: neural.Pointwise()}}, s.last.out)
	}
	next := *settled.last
	next.Activation, next.linear, next.inner = f, s.last, s.affine
	settled.last = &next
	return settled
}

func (g *graph) network(s signal) *Network {
	s = g.settle(s, s.last.out)
	chain := s.last.since(nil)
	return &Network{Input: chain[0].in, Layers: layersOf(chain), Softmax: s.softmax, Classes: s.classes}
}
