package neural

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// ResidualKind names Residual in a Spec, whose two branches are Branch and Skip.
const ResidualKind = "residual"

// Residual is σ(Branch(x) + Skip(x)). An empty Skip passes x on. The weights of Branch come first.
type Residual struct {
	Branch, Skip []Layer
	Activation   activation.Func
}

func newResidual(s Spec) (Layer, error) {
	if len(s.Sizes) > 0 || len(s.Branches) != 2 {
		return nil, errors.New("a residual block has two branches and nothing else")
	}
	r := Residual{Branch: s.Branches[0], Activation: s.Activation}
	if len(s.Branches[1]) > 0 {
		r.Skip = s.Branches[1]
	}
	return r, nil
}

// Spec implements Layer.
func (r Residual) Spec() Spec {
	return Spec{Kind: ResidualKind, Activation: r.Activation, Branches: [][]Layer{r.Branch, r.Skip}}
}

func (r Residual) String() string {
	chain := func(layers []Layer) string { return strings.Join(lists.Map(layers, Layer.String), " → ") }
	if len(r.Skip) == 0 {
		return fmt.Sprintf("residual(%s) %v", chain(r.Branch), r.Activation)
	}
	return fmt.Sprintf("residual(%s; skip %s) %v", chain(r.Branch), chain(r.Skip), r.Activation)
}

// Output implements Layer.
func (r Residual) Output(in Shape) (Shape, error) {
	out, branchErr := Arch{Input: in, Layers: r.Branch}.output()
	if len(r.Branch) == 0 {
		branchErr = errors.New("there are no layers: add one")
	}
	skipped, skipErr := Arch{Input: in, Layers: r.Skip}.output()
	if err := withinBlock(branchErr, skipErr); err != nil {
		return Shape{}, err
	}
	if out != skipped {
		return Shape{}, fmt.Errorf("%v: its branch gives %v, but its skip gives %v: "+
			"Pad the branch's convolutions to keep the size, and add ProjectSkip if channels or strides change it",
			r, out, skipped)
	}
	return out, nil
}

// Layouts implements Layer.
func (r Residual) Layouts(at Site) []Layout {
	return append(at.Branch(r.Branch).Layouts(), at.Branch(r.Skip).Layouts()...)
}

func (r Residual) work(at Site) float64 { return at.Branch(r.Branch).Work() + at.Branch(r.Skip).Work() }

// Unfold implements Unfolder.
func (r Residual) Unfold(g *Graph, at Site, in []int, w []Weights) ([]int, error) {
	split := len(at.Branch(r.Branch).Layouts())
	branch, branchErr := at.Branch(r.Branch).Unfold(g, in, w[:split])
	skipped, skipErr := at.Branch(r.Skip).Unfold(g, in, w[split:])
	if err := withinBlock(branchErr, skipErr); err != nil {
		return nil, err
	}
	out := make([]int, len(branch))
	for i := range out {
		out[i] = g.AddFixed([]int{skipped[i], branch[i]}, []float64{1, 1}, r.Activation)
	}
	return out, nil
}

// NewPass implements Layer.
func (r Residual) NewPass(at Site, rows int) Pass { return newResidualPass[float64](r, at, rows) }

// NewPass32 implements Layer.
func (r Residual) NewPass32(at Site, rows int) PassOf[float32] {
	return newResidualPass[float32](r, at, rows)
}

func newResidualPass[T linalg.Float](r Residual, at Site, rows int) PassOf[T] {
	s := residualPass[T]{branch: NewTileOf[T](at.Branch(r.Branch), rows), split: len(at.Branch(r.Branch).Layouts())}
	if len(r.Skip) > 0 {
		s.skip, s.slopes = NewTileOf[T](at.Branch(r.Skip), rows), linalg.NewOf[T](rows, at.In.Len())
	}
	return s
}

type residualPass[T linalg.Float] struct {
	branch, skip *TileOf[T] // skip is nil without a projection
	split        int        // how many of the weight matrices are the branch's
	slopes       linalg.MatrixOf[T]
}

func (s residualPass[T]) Forward(sums, in linalg.MatrixOf[T], w []WeightsOf[T]) {
	through := func(t *TileOf[T], w []WeightsOf[T]) linalg.MatrixOf[T] {
		t.Start(in.Rows).CopyFrom(in)
		return t.Forward(w, len(t.steps))
	}
	sums.CopyFrom(through(s.branch, w[:s.split]))
	skipped := in
	if s.skip != nil {
		skipped = through(s.skip, w[s.split:])
	}
	for i := range sums.Rows {
		simd.Axpy(1, skipped.Row(i)[:sums.Cols], sums.Row(i))
	}
}

func (s residualPass[T]) Backward(below, delta, _ linalg.MatrixOf[T], w, gradient []WeightsOf[T]) {
	var branchGradient, skipGradient []WeightsOf[T]
	if gradient != nil {
		branchGradient, skipGradient = gradient[:s.split], gradient[s.split:]
	}
	s.branch.OutputSlopes().CopyFrom(delta)
	s.branch.Backward(below, w[:s.split], branchGradient)
	skipped := delta
	if s.skip != nil {
		skipped = s.slopes.RowRange(0, below.Rows)
		s.skip.OutputSlopes().CopyFrom(delta)
		s.skip.Backward(skipped, w[s.split:], skipGradient)
	}
	for i := range below.Rows {
		simd.Axpy(1, skipped.Row(i), below.Row(i))
	}
}

// Projection returns the linear layer that a skip around the chain needs: a 1 × 1 convolution with the chain's total
// stride, or a dense layer if the chain drops the positions.
func (a Arch) Projection() Layer {
	identity := activation.Func{Kind: activation.Identity}
	conv := Conv{Filters: a.Shape(len(a.Layers)).Channels, Groups: 1, Window: Pointwise(), Activation: identity}
	for _, stage := range a.Stages() {
		layer := stage.Layer
		if block, ok := layer.(Residual); ok {
			layer = stage.Site.Branch(block.Branch).Projection()
		}
		var w Window
		switch layer := layer.(type) {
		case Conv:
			w = layer.Window
		case Pool:
			w = layer.Window
		}
		if w == (Window{}) {
			return Dense{a.Outputs(), identity}
		}
		conv.Window.Rows.Stride *= w.Rows.Stride
		conv.Window.Cols.Stride *= w.Cols.Stride
	}
	return conv
}
