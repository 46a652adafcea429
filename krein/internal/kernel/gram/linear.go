package gram

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Linear is ⟨x, z⟩.
const Linear Kind = "linear"

type linearNode struct{ leaf }

func (linearNode) linearFactor(Kernel) float64 { return 1 }

func (linearNode) Bind(_ context.Context, k Kernel, x, z Samples) (Term, error) {
	left, right, err := k.vectors(x, z)
	if err != nil {
		return nil, err
	}
	return newDot(left, right), nil
}

// newDot returns the inner products of x and z by the quickest method for their density.
func newDot(x, z rows.Set) Term {
	const sparseBelow, narrow = 0.2, 16
	if x.Width() > narrow && z.Density() < sparseBelow && (x.Sparse != nil || x.Density() < sparseBelow) {
		return newSparseDot(x.Compress(), z.Compress())
	}
	dense := z.Matrix()
	return dot{x, dense, linalg.Pack(dense, linalg.Trans), diagonals{squaredNorms(x), squaredNorms(z)}}
}

func denseDot(x, z linalg.Matrix) Term { return newDot(rows.Set{Dense: x}, rows.Set{Dense: z}) }

// dot computes inner products as one matrix product.
type dot struct {
	x      rows.Set
	z      linalg.Matrix
	packed *linalg.Packed // zᵀ
	diagonals
}

func (d dot) fill(_ context.Context, dst linalg.Matrix, rows []int, c0 int) {
	right := d.packed.Slice(c0, c0+dst.Cols)
	if i := rows[0]; len(rows) == 1 && d.x.Sparse == nil {
		linalg.MulPacked(dst, 1, d.x.Dense.RowRange(i, i+1), linalg.NoTrans, right, 0)
		return
	}
	left, release := borrow(len(rows), d.x.Width())
	defer release()
	for i, row := range rows {
		d.x.CopyRow(left.Row(i), row)
	}
	linalg.MulPacked(dst, 1, left, linalg.NoTrans, right, 0)
}

func (d dot) columns(cols []int) Term {
	d.z, d.right = d.z.Take(cols, nil), take(d.right, cols)
	d.packed = linalg.Pack(d.z, linalg.Trans)
	return d
}

func squaredNorms(x rows.Set) []float64 {
	return lists.Make(x.Len(), func(i int) float64 { return simd.Dot(x.Stored(i), x.Stored(i)) })
}
