package neural

import (
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Layout declares a weight matrix: Units weighted sums of FanIn values each. A convolution's units are its filters.
type Layout struct {
	Units, FanIn int
	Bias         bool
	Gain         float64 // training starts from normal weights of standard deviation Gain/√FanIn
}

// Gain returns the usual Layout.Gain before an activation: √2 for a rectifier (He et al. 2015), and otherwise 1.
func Gain(f activation.Func) float64 {
	switch f.Kind {
	case activation.ReLU, activation.LeakyReLU, activation.SmoothReLU:
		return math.Sqrt2
	}
	return 1
}

// slots counts a unit's parameters. Its bias is slot FanIn, the weight of an input that is always 1.
func (l Layout) slots() int {
	if l.Bias {
		return l.FanIn + 1
	}
	return l.FanIn
}

// bySlot reports whether the matrix is stored as slots × units, and not as units × slots. The longer side runs along
// memory, which is what vector instructions need when the other side is 2 or 3.
func (l Layout) bySlot() bool { return l.slots() < l.Units }

// Weights is WeightsOf in double precision, in which networks are kept.
type Weights = WeightsOf[float64]

// WeightsOf is a view of one weight matrix, with its biases, within a vector of parameters.
type WeightsOf[T linalg.Float] struct {
	Layout
	stored linalg.MatrixOf[T]
}

// views cuts a vector of parameters into an architecture's weight matrices.
func views[T linalg.Float](a Arch, params []T) (all []WeightsOf[T]) {
	for _, l := range a.Layouts() {
		stored := linalg.Wrap(min(l.slots(), l.Units), max(l.slots(), l.Units), params)
		all = append(all, WeightsOf[T]{l, stored})
		params = params[len(stored.Data):]
	}
	return all
}

// At returns the address of the weight from a slot to a unit.
func (w *WeightsOf[T]) At(unit, slot int) *T {
	if w.bySlot() {
		unit, slot = slot, unit
	}
	return &w.stored.Data[unit*w.stored.Stride+slot]
}

// Params returns a view of the weights and biases, in the order in which they are stored.
func (w *WeightsOf[T]) Params() []T { return w.stored.Data }

// unbiased returns a view without the biases, the way round that it is stored.
func (w *WeightsOf[T]) unbiased() linalg.MatrixOf[T] {
	if w.bySlot() {
		return w.stored.RowRange(0, w.FanIn)
	}
	return w.stored.Slice(0, w.Units, 0, w.FanIn)
}

// Matrix returns a copy of the weights, units × fan-in.
func (w *WeightsOf[T]) Matrix() linalg.MatrixOf[T] {
	if w.bySlot() {
		return w.unbiased().Transpose()
	}
	return w.unbiased().Clone()
}

// Biases returns a copy of the biases, or nil if there are none.
func (w *WeightsOf[T]) Biases() []T {
	if !w.Bias {
		return nil
	}
	return lists.Make(w.Units, func(unit int) T { return *w.At(unit, w.FanIn) })
}

// Fill sets every parameter, a unit at a time, from one function for the weights and one for the biases.
func (w *WeightsOf[T]) Fill(weight func(unit, slot int) T, bias func(unit int) T) {
	for unit := range w.Units {
		for slot := range w.FanIn {
			*w.At(unit, slot) = weight(unit, slot)
		}
		if w.Bias {
			*w.At(unit, w.FanIn) = bias(unit)
		}
	}
}

func transposeIf(condition bool) linalg.Op { return linalg.Op(condition) }

// Outer sets params, which is stored as Params is, to the gradient delta ⊗ in of one row.
func (l Layout) Outer(params, delta, in []float64) {
	if l.bySlot() {
		delta, in = in, delta
	}
	for i, v := range delta {
		simd.Scale(params[i*len(in):(i+1)*len(in)], v, in)
	}
}
