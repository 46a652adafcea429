package unroll

import (
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// bilinear is a layer that is linear in its input and in its weights: a dense layer, a convolution or average pooling.
// Its secant is the product rule W′x′ − Wx = W̄·(x′ − x) + (W′ − W)·x̄, where a bar is the mean of the two ends.
type bilinear struct {
	stage        neural.Stage
	layouts      []neural.Layout
	dense        bool
	in, out      *value
	first, last  int // its weight matrices are those from first up to last
	offset, size int // of its parameters among the network's
	pass         neural.Pass
	rowPass      neural.Pass   // for one row at a time
	mean         linalg.Matrix // x̄: one end of the input, or else between
	between      linalg.Matrix
	below        linalg.Matrix
	sums         linalg.Matrix // scratch in the shape of the output
}

func (t *tape) newBilinear(stage neural.Stage, in *value, first int) *bilinear {
	o := &bilinear{stage: stage, layouts: stage.Layouts(stage.Site), in: in, first: first}
	_, o.dense = stage.Layer.(neural.Dense)
	o.last = first + len(o.layouts)
	for _, layer := range t.layers {
		o.offset += layer.size
	}
	o.size = int(stage.Branch([]neural.Layer{stage.Layer}).Size())
	o.out = t.newValue(stage.Out.Len(), in.learnt || o.size > 0)
	o.pass, o.rowPass = stage.NewPass(stage.Site, t.capacity), stage.NewPass(stage.Site, 1)
	o.sums = linalg.New(t.capacity, o.out.width)
	if in.learnt {
		o.between, o.below = in.ends[0].Clone(), linalg.New(t.capacity, in.width)
	}
	return o
}

// own returns the layer's share of a network's weights.
func (o *bilinear) own(w []neural.Weights) []neural.Weights { return w[o.first:o.last] }

// ownParams returns the layer's share of a vector like a network's Params.
func (o *bilinear) ownParams(all []float64) []float64 { return all[o.offset : o.offset+o.size] }

// wrap views a vector like ownParams as weights.
func (o *bilinear) wrap(params []float64) []neural.Weights {
	return neural.Wrap(o.stage.Branch([]neural.Layer{o.stage.Layer}), params).Weights
}

func (o *bilinear) forward(n, end int, w []neural.Weights) {
	o.pass.Forward(o.out.at(n, end), o.in.ends[end].RowRange(0, n), o.own(w))
}

func (o *bilinear) linearise(n, a, b int, w []neural.Weights) {
	o.mean = o.in.ends[b].RowRange(0, n)
	if a == b || !o.in.learnt {
		return
	}
	o.mean = o.between.RowRange(0, n)
	mean := o.between.Data[:n*o.between.Cols]
	simd.Scale(mean, 0.5, o.in.ends[a].Data[:len(mean)])
	simd.Axpy(0.5, o.in.ends[b].Data[:len(mean)], mean)
	if !o.dense { // a pass goes back over its last Forward
		o.pass.Forward(o.sums.RowRange(0, n), o.mean, o.own(w))
	}
}

func (o *bilinear) backward(n int, w []neural.Weights) {
	if !o.in.learnt {
		return
	}
	o.pass.Backward(o.below.RowRange(0, n), o.out.delta.RowRange(0, n), o.mean, o.own(w), nil)
	simd.Axpy(1, o.below.Data[:n*o.in.width], o.in.deltas(n))
}

// gradient sets params to the gradient of row i in the layer's parameters. It takes the network's weights.
func (o *bilinear) gradient(params []float64, i int, w []neural.Weights) {
	if o.dense {
		o.layouts[0].Outer(params, o.out.delta.Row(i), o.mean.Row(i))
		return
	}
	clear(params)
	in := o.mean.RowRange(i, i+1)
	o.rowPass.Forward(o.sums.RowRange(i, i+1), in, o.own(w))
	o.rowPass.Backward(linalg.Matrix{}, o.out.delta.RowRange(i, i+1), in, o.own(w), o.wrap(params))
}

// push finds how the output moves along a direction in the layer's weights.
func (o *bilinear) push(direction []neural.Weights) {
	o.pass.Forward(o.sums.RowRange(0, o.mean.Rows), o.mean, direction)
}

// along returns the product of row i's gradient with the direction of the last push.
func (o *bilinear) along(i int) float64 { return simd.Dot(o.out.delta.Row(i), o.sums.Row(i)) }
