package neural

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// tileRows returns how many rows go through the network together: as many as keep their activations in
// the second-level cache, unless the weights do not fit there anyway, when long tiles reuse them better.
func (n *Net) tileRows() int {
	const cacheFloats, inputFloats, longTile = 24 << 10, 1 << 21, 240
	perRow := n.Inputs()
	for _, stage := range n.Stages() {
		perRow += 2 * stage.Out.Len()
	}
	const wellReused = 16 // uses of a weight by one row, as in a convolution
	if len(n.Params) > cacheFloats && n.Work() < wellReused*n.Size() {
		return max(1, min(longTile, inputFloats/perRow))
	}
	return max(4, min(longTile, cacheFloats/perRow)/4*4)
}

// Tile is TileOf in double precision.
type Tile = TileOf[float64]

// TileOf holds a few rows on their way through a chain of layers. A layer that nests chains has a Tile for each.
type TileOf[T linalg.Float] struct {
	rows    int
	steps   []step[T]
	scratch []float64
}

// step is one layer's part of a Tile.
type step[T linalg.Float] struct {
	Stage
	pass  PassOf[T]
	sigma activation.Func
	in    linalg.MatrixOf[T] // ends in the biases' column of ones
	sums  linalg.MatrixOf[T] // the pre-activations; a view of out where the slope does not need them
	out   linalg.MatrixOf[T] // a view of the next step's in
	delta linalg.MatrixOf[T] // ∂loss/∂sums
}

// NewTile returns a tile for up to capacity rows.
func NewTile(a Arch, capacity int) *Tile { return NewTileOf[float64](a, capacity) }

// NewTileOf is NewTile in either precision.
func NewTileOf[T linalg.Float](a Arch, capacity int) *TileOf[T] {
	t, in := &TileOf[T]{steps: make([]step[T], len(a.Layers))}, NewInputs[T](capacity, a.Inputs(), a.Bias)
	for q, stage := range a.Stages() {
		width := stage.Out.Len()
		next := NewInputs[T](capacity, width, a.Bias)
		s := step[T]{Stage: stage, pass: newPass[T](stage, capacity), sigma: Activation(stage), in: in}
		s.out, s.delta = next.Slice(0, capacity, 0, width), linalg.NewOf[T](capacity, width)
		s.sums = s.out
		if s.sigma.NeedsInput() {
			s.sums = linalg.NewOf[T](capacity, width)
		}
		t.steps[q], in = s, next
	}
	return t
}

// NewInputs returns a matrix as a Pass reads it: with biases, it has a further column of ones.
func NewInputs[T linalg.Float](rows, width int, bias bool) linalg.MatrixOf[T] {
	if !bias {
		return linalg.NewOf[T](rows, width)
	}
	m := linalg.NewOf[T](rows, width+1)
	for i := range rows {
		m.Set(i, width, 1)
	}
	return m
}

func (t *TileOf[T]) used(m linalg.MatrixOf[T]) linalg.MatrixOf[T] { return m.RowRange(0, t.rows) }

// Start begins a pass of count rows, and returns the matrix in which to put them.
func (t *TileOf[T]) Start(count int) linalg.MatrixOf[T] {
	t.rows = count
	return t.units(0)
}

// load starts the tile on count rows of x, of which row gives the numbers.
func (t *TileOf[T]) load(x rows.Set, count int, row func(i int) int) {
	inputs := t.Start(count)
	if double, ok := any(inputs).(linalg.Matrix); ok {
		for i := range count {
			x.CopyRow(double.Row(i), row(i))
		}
		return
	}
	sample := lists.Resize(&t.scratch, inputs.Cols)
	for i := range count {
		x.CopyRow(sample, row(i))
		simd.Convert(inputs.Row(i), sample)
	}
}

// units returns the outputs of the first depth layers; depth 0 gives the inputs.
func (t *TileOf[T]) units(depth int) linalg.MatrixOf[T] {
	if depth == 0 {
		return t.steps[0].in.Slice(0, t.rows, 0, t.steps[0].In.Len())
	}
	return t.used(t.steps[depth-1].out)
}

// Forward runs the first depth layers with the chain's weights w, and returns their outputs.
func (t *TileOf[T]) Forward(w []WeightsOf[T], depth int) linalg.MatrixOf[T] {
	for q := range depth {
		s := &t.steps[q]
		s.pass.Forward(t.used(s.sums), t.used(s.in), share(&s.Stage, w))
		for i := range t.rows {
			activation.Apply(s.sigma, s.out.Row(i), s.sums.Row(i))
		}
	}
	return t.units(depth)
}

// OutputSlopes is where the caller puts ∂loss/∂outputs before Backward.
func (t *TileOf[T]) OutputSlopes() linalg.MatrixOf[T] { return t.used(t.steps[len(t.steps)-1].delta) }

// Backward is Pass.Backward for the whole chain.
func (t *TileOf[T]) Backward(below linalg.MatrixOf[T], w, gradient []WeightsOf[T]) {
	for q := len(t.steps) - 1; q >= 0; q-- {
		s, next := &t.steps[q], below
		if q > 0 {
			next = t.used(t.steps[q-1].delta)
		}
		for i := range t.rows {
			activation.Chain(s.sigma, s.delta.Row(i), s.sums.Row(i), s.out.Row(i))
		}
		s.pass.Backward(next, t.used(s.delta), t.used(s.in), share(&s.Stage, w), share(&s.Stage, gradient))
	}
}

// eachTile loads the rows of x into tiles of up to size rows, on every core. It calls f with each tile and the number
// of its first row.
func eachTile(ctx context.Context, n *Net, x rows.Set, size int, f func(t *Tile, from int)) error {
	size = max(1, min(size, x.Len()))
	newTile := func() *Tile { return NewTile(n.Arch, size) }
	return parallel.RangesWith(ctx, x.Len(), size, newTile, func(t *Tile, from, to int) error {
		t.load(x, to-from, func(i int) int { return from + i })
		f(t, from)
		return nil
	})
}

// Units returns the outputs of the first depth layers, a row for each row of x.
func (n *Net) Units(ctx context.Context, x rows.Set, depth int) (linalg.Matrix, error) {
	units := linalg.New(x.Len(), n.Shape(depth).Len())
	return units, eachTile(ctx, n, x, n.tileRows(), func(t *Tile, from int) {
		units.RowRange(from, from+t.rows).CopyFrom(t.Forward(n.Weights, depth))
	})
}
