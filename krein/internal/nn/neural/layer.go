// Package neural describes, evaluates and trains feed-forward networks.
//
// A network is a chain of layers, and all that is done with one is a fold over the Layer interface. Rows go through
// it a tile at a time, forward and then backward, so that a tile's activations stay in cache and memory does not grow
// with the data.
package neural

import (
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Layer is an immutable description of x ↦ σ(a(x; W)). It computes the pre-activations a, and the network applies σ.
//
// That is enough for training, prediction, saving, and the hidden and tangent kernels. A layer may also be an Unfolder
// (flat forms, norms and Kreĭn kernels) or a Widener (NNGP and NTK). Package unroll needs a case for any layer that
// is not bilinear in its input and its weights.
type Layer interface {
	// String describes the layer within a chain, as in "32 tanh".
	fmt.Stringer
	// Spec returns the plain data from which the layer's entry in Kinds rebuilds it.
	Spec() Spec
	// Output returns the shape of the output, or an error if the layer is invalid or cannot take this input.
	Output(in Shape) (Shape, error)
	// Layouts declares the layer's weight matrices, if it has any.
	Layouts(at Site) []Layout
	// NewPass returns the layer's computation on tiles of up to the given number of rows, for one goroutine.
	NewPass(at Site, rows int) Pass
	// NewPass32 is NewPass in single precision. The two passes are instances of one generic type.
	NewPass32(at Site, rows int) PassOf[float32]
}

// newPass returns a stage's pass in either precision.
func newPass[T linalg.Float](s Stage, rows int) PassOf[T] {
	if simd.IsSingle[T]() {
		return any(s.NewPass32(s.Site, rows)).(PassOf[T])
	}
	return any(s.NewPass(s.Site, rows)).(PassOf[T])
}

// Pass is PassOf in double precision.
type Pass = PassOf[float64]

// PassOf computes a layer on a tile, and may keep scratch space between Forward and Backward.
//
// Each matrix has a row for each sample. With biases, in has a last column of ones. The weights are arguments, one for
// each of the layer's Layouts, so that a pass can be run at any point or along any direction in parameter space.
type PassOf[T linalg.Float] interface {
	// Forward sets the pre-activations.
	Forward(sums, in linalg.MatrixOf[T], w []WeightsOf[T])
	// Backward takes delta = ∂loss/∂sums for the last Forward, and leaves it as it is. It sets below to ∂loss/∂in
	// unless below has no rows, and adds ∂loss/∂w to gradient unless that is nil. It may be called more than once.
	Backward(below, delta, in linalg.MatrixOf[T], w, gradient []WeightsOf[T])
}

// Spec is a layer as plain data. Model files hold it, so a kind's name and the order of its sizes never change.
type Spec struct {
	Kind       string
	Sizes      []int
	Activation activation.Func // σ; the identity for a layer that has none
	Branches   [][]Layer       // the chains that the layer nests
}

// Kinds has the constructor of each kind of layer. It checks the number of sizes; Output checks their values.
var Kinds = map[string]func(Spec) (Layer, error){
	DenseKind:         newDense,
	ConvKind:          newConv,
	AvgPoolKind:       newPool,
	MaxPoolKind:       newPool,
	GlobalAvgPoolKind: newPool,
	GlobalMaxPoolKind: newPool,
	ResidualKind:      newResidual,
}

// Layer returns the layer that s describes.
func (s Spec) Layer() (Layer, error) {
	build, known := Kinds[s.Kind]
	if !known {
		return nil, fmt.Errorf("unknown kind of layer %q", s.Kind)
	}
	return build(s)
}

// Activation returns a layer's σ.
func Activation(l Layer) activation.Func { return l.Spec().Activation }

// edit returns l with other activations or branches, which its constructor has no reason to refuse.
func edit(l Layer, change func(*Spec)) Layer {
	spec := l.Spec()
	change(&spec)
	edited, err := spec.Layer()
	if err != nil {
		panic(fmt.Sprintf("the layer %v cannot be rebuilt from its Spec: %v", l, err))
	}
	return edited
}

// Shape is the shape of one sample's values. A row holds channels, then rows, then columns.
type Shape struct{ Channels, Height, Width int }

// Vector returns the shape of n values that have no positions.
func Vector(n int) Shape { return Shape{n, 1, 1} }

// Positions returns the number of values in a channel.
func (s Shape) Positions() int { return s.Height * s.Width }

// Len returns the number of values.
func (s Shape) Len() int { return s.Channels * s.Positions() }

// String gives "3 × 28 × 28", or the length alone for a vector.
func (s Shape) String() string {
	if s.Positions() <= 1 {
		return fmt.Sprint(s.Len())
	}
	return s.full()
}

// Site is what a layer needs to know of its place in a network.
type Site struct {
	In, Out Shape
	Bias    bool
}

// Branch returns a nested chain as an architecture of its own, on which every fold can be run.
func (s Site) Branch(layers []Layer) Arch { return Arch{s.In, layers, s.Bias} }
