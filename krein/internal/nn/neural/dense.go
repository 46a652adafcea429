package neural

import (
	"errors"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// DenseKind names Dense in a Spec, whose one size is the width.
const DenseKind = "dense"

// Dense is a fully connected layer. It flattens its input.
type Dense struct {
	Width      int
	Activation activation.Func
}

func newDense(s Spec) (Layer, error) {
	if len(s.Sizes) != 1 || len(s.Branches) > 0 {
		return nil, errors.New("a dense layer has a width and nothing else")
	}
	return Dense{s.Sizes[0], s.Activation}, nil
}

// Spec implements Layer.
func (d Dense) Spec() Spec {
	return Spec{Kind: DenseKind, Sizes: []int{d.Width}, Activation: d.Activation}
}

func (d Dense) String() string { return fmt.Sprintf("%d %v", d.Width, d.Activation) }

// Output implements Layer.
func (d Dense) Output(Shape) (Shape, error) {
	if d.Width < 1 {
		return Shape{}, fmt.Errorf("its width is %d, but it needs at least one unit", d.Width)
	}
	return Vector(d.Width), nil
}

// Layouts implements Layer.
func (d Dense) Layouts(at Site) []Layout {
	return []Layout{{Units: d.Width, FanIn: at.In.Len(), Bias: at.Bias, Gain: Gain(d.Activation)}}
}

// NewPass implements Layer.
func (Dense) NewPass(Site, int) Pass { return densePass[float64]{} }

// NewPass32 implements Layer.
func (Dense) NewPass32(Site, int) PassOf[float32] { return densePass[float32]{} }

type densePass[T linalg.Float] struct{}

// Forward sets sums = in·Wᵀ.
func (densePass[T]) Forward(sums, in linalg.MatrixOf[T], weights []WeightsOf[T]) {
	w := &weights[0]
	if w.Units > 4 || w.stored.Cols < 64 {
		linalg.MulSerial(sums, 1, in, linalg.NoTrans, w.stored, transposeIf(!w.bySlot()), 0)
		return
	}
	for i := range in.Rows { // the product's tiles are 8 wide, so a few long sums are quicker one by one
		linalg.MulVec(sums.Row(i), w.stored, linalg.NoTrans, in.Row(i))
	}
}

// Backward adds deltaᵀ·in to the gradient, and sets below = delta·W, without the biases.
func (densePass[T]) Backward(below, delta, in linalg.MatrixOf[T], weights, gradient []WeightsOf[T]) {
	w := &weights[0]
	if gradient != nil {
		left, right := delta, in
		if w.bySlot() {
			left, right = right, left
		}
		linalg.MulSerial(gradient[0].stored, 1, left, linalg.Trans, right, linalg.NoTrans, 1)
	}
	if below.Rows > 0 {
		linalg.MulSerial(below, 1, delta, linalg.NoTrans, w.unbiased(), transposeIf(w.bySlot()), 0)
	}
}

// Unfold implements Unfolder.
func (d Dense) Unfold(g *Graph, _ Site, in []int, w []Weights) ([]int, error) {
	return g.AddLearnt(in, w[0], lists.Span(0, d.Width), nil, d.Activation), nil
}

// Widen implements Widener. Each position has weights of its own, so pairs of different positions drop out.
func (Dense) Widen(Site) (WideRule, error) {
	return WideRule{Apply: func(l Limit, m Moments) Moments { return l.Weigh(m.MeanOverPositions()) }}, nil
}

// MLP is an architecture whose layers are all dense: a multilayer perceptron. Layer q has the network's matrix q.
type MLP struct {
	Inputs int
	Layers []Dense
	Bias   bool
}

// MLP returns the dense view of the architecture, or NotDense.
func (a Arch) MLP() (MLP, error) {
	m := MLP{a.Inputs(), make([]Dense, len(a.Layers)), a.Bias}
	for q, layer := range a.Layers {
		dense, ok := layer.(Dense)
		if !ok {
			return MLP{}, NotDense(layer.String())
		}
		m.Layers[q] = dense
	}
	return m, nil
}

// NotDense is the error of whatever is defined for multilayer perceptrons alone. It names another layer.
func NotDense(layer string) error {
	return fmt.Errorf("this is defined only for networks whose layers are all Dense, and this one has %s", layer)
}

// Arch undoes Arch.MLP.
func (m MLP) Arch() Arch {
	a := Arch{Input: Vector(m.Inputs), Bias: m.Bias}
	for _, layer := range m.Layers {
		a.Layers = append(a.Layers, layer)
	}
	return a
}

// FanIn returns the number of units that feed layer q, not counting the bias.
func (m MLP) FanIn(q int) int {
	if q == 0 {
		return m.Inputs
	}
	return m.Layers[q-1].Width
}
