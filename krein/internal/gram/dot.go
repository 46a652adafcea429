package gram

import (
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
	"github.com/kreinlab/kreinlab/krein/internal/simd"
)

// newDot returns the inner products of x and z by the quickest method for their density.
func newDot(x, z rows.Set) term {
	const sparseBelow, narrow = 0.2, 16
	if x.Width() > narrow && z.Density() < sparseBelow && (x.Sparse != nil || x.Density() < sparseBelow) {
		return newSparseDot(x.Compress(), z.Compress())
	}
	return dot{x, z.Matrix(), linalg.Pack(z.Matrix(), linalg.Trans), diagonals{squaredNorms(x), squaredNorms(z)}}
}

func denseDot(x, z linalg.Matrix) term { return newDot(rows.Set{Dense: x}, rows.Set{Dense: z}) }

// dot computes inner products as one matrix product.
type dot struct {
	x      rows.Set
	z      linalg.Matrix
	packed *linalg.Packed // zᵀ
	diagonals
}

func (d dot) fill(dst linalg.Matrix, rows []int, c0 int) {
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

func (d dot) columns(cols []int) term {
	d.z, d.right = d.z.Take(cols, nil), take(d.right, cols)
	d.packed = linalg.Pack(d.z, linalg.Trans)
	return d
}

func squaredNorms(x rows.Set) []float64 {
	norms := make([]float64, x.Len())
	for i := range norms {
		norms[i] = simd.Dot(x.Stored(i), x.Stored(i))
	}
	return norms
}

// nearOrigin moves both sets so that z has mean 0, if z lies far from the origin for its spread. There
// ‖x‖² + ‖z‖² − 2⟨x, z⟩ would cancel to noise, as it does for timestamps.
func nearOrigin(x, z rows.Set) (rows.Set, rows.Set) {
	const widest, far = 1 << 12, 1e3
	if z.Len() == 0 || (z.Sparse != nil || x.Sparse != nil) && z.Width() > widest {
		return x, z
	}
	mean, meanSquare, share := make([]float64, z.Width()), 0.0, 1/float64(z.Len())
	for i := range z.Len() {
		values := z.Stored(i)
		meanSquare += share * simd.Dot(values, values)
		if z.Sparse == nil {
			simd.Axpy(share, values, mean)
			continue
		}
		index, _ := z.Sparse.Row(i)
		for k, j := range index {
			mean[j] += share * values[k]
		}
	}
	if offset := simd.Dot(mean, mean); offset <= far*(meanSquare-offset) {
		return x, z
	}
	move := func(s rows.Set) rows.Set {
		moved := linalg.New(s.Len(), s.Width())
		for i := range moved.Rows {
			s.CopyRow(moved.Row(i), i)
			simd.Axpy(-1, mean, moved.Row(i))
		}
		return rows.Set{Dense: moved}
	}
	return move(x), move(z)
}
