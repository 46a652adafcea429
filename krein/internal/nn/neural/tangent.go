package neural

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Jacobian is the gradient of the outputs in one weight matrix. Each of its matrices has a row for each sample, in
// which the gradients of several outputs stand side by side.
//
// The gradient in the biases is Biases. In a dense layer that in the weights is Biases ⊗ Inputs, and is not formed.
// In any other layer it is Weights.
type Jacobian struct {
	Layout
	Factored                bool
	Biases, Inputs, Weights linalg.Matrix
}

// jacobians allocates the Jacobians of count rows.
func (n *Net) jacobians(count int) []Jacobian {
	var all []Jacobian
	outputs := n.Outputs()
	for _, stage := range n.Stages() {
		_, dense := stage.Layer.(Dense)
		for _, w := range share(&stage, n.Weights) {
			j := Jacobian{Layout: w.Layout, Factored: dense, Biases: linalg.New(count, outputs*w.Units)}
			if dense {
				j.Inputs = linalg.New(count, w.FanIn)
			} else {
				j.Weights = linalg.New(count, outputs*w.Units*w.FanIn)
			}
			all = append(all, j)
		}
	}
	return all
}

// JacobianWidth returns how many numbers Jacobians holds for each row.
func (n *Net) JacobianWidth() int {
	width := 0
	for _, j := range n.jacobians(0) {
		width += j.Biases.Cols + j.Inputs.Cols + j.Weights.Cols
	}
	return width
}

// Jacobians returns the Jacobian of each weight matrix on the rows of x.
func (n *Net) Jacobians(ctx context.Context, x rows.Set) ([]Jacobian, error) {
	all, size := n.jacobians(x.Len()), n.tileRows()
	for _, j := range all {
		if !j.Factored {
			size = 1 // a pass sums its gradient over the tile
		}
	}
	return all, eachTile(ctx, n, x, size, func(t *Tile, from int) {
		t.Forward(n.Weights, len(n.Layers))
		seed := t.OutputSlopes()
		for output := range seed.Cols {
			for i := range t.rows {
				clear(seed.Row(i))
				seed.Set(i, output, 1)
			}
			t.Backward(linalg.Matrix{}, n.Weights, nil)
			for _, s := range t.steps {
				recordStep(t, s, n.Weights[s.from:s.to], all[s.from:s.to], from, output)
			}
		}
	})
}

// recordStep copies one layer's gradient of one output into its Jacobians, from the given row on.
func recordStep(t *Tile, s step[float64], w []Weights, jacobians []Jacobian, from, output int) {
	if len(w) == 0 {
		return
	}
	to := from + t.rows
	part := func(m linalg.Matrix, width int) linalg.Matrix {
		return m.Slice(from, to, output*width, (output+1)*width)
	}
	if j := jacobians[0]; j.Factored {
		j.Inputs.RowRange(from, to).CopyFrom(s.in)
		part(j.Biases, j.Units).CopyFrom(s.delta)
		return
	}
	gradient := lists.Map(w, func(m Weights) Weights {
		return Weights{m.Layout, linalg.New(m.stored.Rows, m.stored.Cols)}
	})
	s.pass.Backward(linalg.Matrix{}, t.used(s.delta), t.used(s.in), w, gradient)
	for k, j := range jacobians {
		copy(part(j.Weights, j.Units*j.FanIn).Data, gradient[k].Matrix().Data)
		copy(part(j.Biases, j.Units).Data, gradient[k].Biases())
	}
}
