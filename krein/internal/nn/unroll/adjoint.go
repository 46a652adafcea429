package unroll

import (
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// An adjoint holds one layer's part of u for each of a few queries. Its methods take that layer on the tape of the
// queries, after a secant, or on the tape of some rows of the batch, after a tangent.
type adjoint interface {
	// absorb sets u ← D ⊙ G + m·u, and takes ⟨u, r⟩ from each offset.
	absorb(queries *bilinear, step neural.Step, offsets []float64, s *scratch)
	// pair sets products(q, i) = ⟨u_q, g_i⟩.
	pair(products linalg.Matrix, batch *bilinear, step neural.Step, s *scratch)
	// pairOne returns ⟨u_q, g_i⟩.
	pairOne(q, i int, batch *bilinear, step neural.Step, s *scratch) float64
}

// scratch is memory that one goroutine reuses.
type scratch struct{ data []float64 }

// matrix returns a matrix of any contents, valid until the next call.
func (s *scratch) matrix(rows, cols int) linalg.Matrix {
	return linalg.Wrap(rows, cols, lists.Resize(&s.data, rows*cols))
}

// factors reports whether u stays an outer product in this layer. G is δ ⊗ x̄ in a dense layer, and a sum of those is
// one too if it has one term, or if x̄ never changes. Adam's D spoils it.
func factors(layer *bilinear, s neural.Schedule) bool {
	return layer.dense && !s.Adam && (s.Momentum == 0 || !layer.in.learnt)
}

// adjointFloats returns how many numbers the adjoints of a tape hold for each query.
func adjointFloats(t *tape, s neural.Schedule) int {
	total := 0
	for _, layer := range t.layers {
		if factors(layer, s) {
			total += layer.in.width + layer.out.width + 1
		} else {
			total += layer.size
		}
	}
	return total
}

// newAdjoints returns zeros for each layer that has weights.
func newAdjoints(t *tape, s neural.Schedule, queries int) []adjoint {
	var all []adjoint
	for _, layer := range t.layers {
		if factors(layer, s) {
			all = append(all,
				&factored{s, linalg.New(queries, layer.out.width), linalg.New(queries, layer.in.ends[0].Cols)})
			continue
		}
		a := &full{Schedule: s, u: linalg.New(queries, layer.size)}
		for q := range queries {
			a.weights = append(a.weights, layer.wrap(a.u.Row(q)))
		}
		all = append(all, a)
	}
	return all
}

// factored is u = left ⊗ right, so that ⟨u, δ ⊗ x⟩ = ⟨left, δ⟩·⟨right, x⟩.
type factored struct {
	neural.Schedule
	left, right linalg.Matrix
}

func (a *factored) absorb(queries *bilinear, step neural.Step, offsets []float64, _ *scratch) {
	n := queries.mean.Rows
	a.right.RowRange(0, n).CopyFrom(queries.mean)
	left := a.left.Data[:n*a.left.Cols]
	simd.Scale(left, a.Momentum, left)
	simd.Axpy(a.Rate, queries.out.deltas(n), left)
	if step.Penalty == nil || offsets == nil {
		return
	}
	queries.push(queries.own(step.Penalty.Weights))
	for q := range n {
		offsets[q] -= simd.Dot(a.left.Row(q), queries.sums.Row(q))
	}
}

func (a *factored) pair(products linalg.Matrix, batch *bilinear, _ neural.Step, s *scratch) {
	inputs := s.matrix(products.Rows, products.Cols)
	multiplyRows(products, a.left, batch.out.delta)
	multiplyRows(inputs, a.right, batch.mean)
	simd.Multiply(products.Data, inputs.Data, 1)
}

func (a *factored) pairOne(q, i int, batch *bilinear, _ neural.Step, _ *scratch) float64 {
	return simd.Dot(a.left.Row(q), batch.out.delta.Row(i)) * simd.Dot(a.right.Row(q), batch.mean.Row(i))
}

// multiplyRows sets c(q, i) to the product of row q of a and row i of b.
func multiplyRows(c, a, b linalg.Matrix) {
	linalg.MulSerial(c, 1, a.RowRange(0, c.Rows), linalg.NoTrans, b.RowRange(0, c.Cols), linalg.Trans, 0)
}

// full has a row of u for each query.
type full struct {
	neural.Schedule
	u       linalg.Matrix
	weights [][]neural.Weights // views of each row
}

func (a *full) absorb(queries *bilinear, step neural.Step, offsets []float64, s *scratch) {
	g := s.matrix(1, queries.size).Data
	for q := range queries.mean.Rows {
		u := a.u.Row(q)
		queries.gradient(g, q, step.Mean.Weights)
		if step.Scales == nil {
			simd.Scale(u, a.Momentum, u)
			simd.Axpy(a.Rate, g, u)
		} else {
			accumulate(u, a.Momentum, queries.ownParams(step.Scales), g)
		}
		if step.Penalty != nil && offsets != nil {
			offsets[q] -= simd.Dot(u, queries.ownParams(step.Penalty.Params))
		}
	}
}

// accumulate sets u ← d ⊙ g + m·u.
func accumulate(u []float64, m float64, d, g []float64) {
	d, g = d[:len(u)], g[:len(u)]
	for k := range u {
		u[k] = d[k]*g[k] + m*u[k]
	}
}

// In a dense layer with more parameters than this, a forward pass along u is quicker than forming each g.
const fewParameters = 1024

func (a *full) pair(products linalg.Matrix, batch *bilinear, step neural.Step, s *scratch) {
	if batch.dense && batch.size > fewParameters {
		for q := range products.Rows {
			batch.push(a.weights[q])
			for i := range products.Cols {
				products.Set(q, i, batch.along(i))
			}
		}
		return
	}
	const floats = 1 << 18 // of gradients at a time
	height := max(1, floats/batch.size)
	for from := 0; from < products.Cols; from += height {
		gradients := s.matrix(min(height, products.Cols-from), batch.size)
		for i := range gradients.Rows {
			batch.gradient(gradients.Row(i), from+i, step.Before.Weights)
		}
		multiplyRows(products.Slice(0, products.Rows, from, from+gradients.Rows), a.u, gradients)
	}
}

func (a *full) pairOne(q, i int, batch *bilinear, step neural.Step, s *scratch) float64 {
	g := s.matrix(1, batch.size).Data
	batch.gradient(g, i, step.Before.Weights)
	return simd.Dot(a.u.Row(q), g)
}
