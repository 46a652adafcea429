package linalg

import (
	"sync"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// PanelCols is the width of the panels of a Packed.
const PanelCols = simd.PanelCols

// Packed is the usual PackedOf.
type Packed = PackedOf[float64]

// PackedOf is a right-hand factor laid out for repeated use. It is safe for concurrent use.
//
// Its rows are cut into blocks of the product's depth, and each block into panels of simd.PanelColsOf columns. The
// entries of a panel are consecutive, row after row.
type PackedOf[T Float] struct {
	rows, cols int
	first      int // the column of data at which this view starts
	width      int // the columns in data, a whole number of panels
	data       []T
}

var released sync.Pool // of *PackedOf

func newPacked[T Float](rows, cols int) *PackedOf[T] {
	width := roundUp(cols, simd.PanelColsOf[T]())
	size := rows * width
	p := &PackedOf[T]{rows: rows, cols: cols, width: width}
	if old, ok := released.Get().(*PackedOf[T]); ok && size <= cap(old.data) && cap(old.data) <= 2*size {
		p.data = old.data[:size]
	} else {
		p.data = make([]T, size)
	}
	return p
}

// Pack copies op(b).
func Pack[T Float](b MatrixOf[T], tb Op) *PackedOf[T] {
	f := factorOf(b, tb)
	p := newPacked[T](f.dims())
	for k0 := 0; k0 < p.rows && p.cols > 0; k0 += Depth {
		packPanels(p.panels(k0, 0), f.slice(k0, min(p.rows, k0+Depth), 0, p.cols))
	}
	return p
}

// PackRows copies the given rows of b, in the order given.
func PackRows(b Matrix, rows []int) *Packed {
	p := newPacked[float64](len(rows), b.Cols)
	for k, i := range rows {
		k0 := k - k%Depth
		to, step := p.panels(k0, 0), min(Depth, p.rows-k0)
		for row, j := b.Row(i), 0; j < len(row); j += PanelCols {
			copy(to[j*step+(k-k0)*PanelCols:][:PanelCols], row[j:])
		}
	}
	return p
}

// Release offers the memory of p to a later Pack. Neither p nor any view of it may be used again.
func (p *PackedOf[T]) Release() { released.Put(p) }

// Slice returns a view of columns [c0, c1), where c0 starts a panel.
func (p *PackedOf[T]) Slice(c0, c1 int) *PackedOf[T] {
	if c0%simd.PanelColsOf[T]() != 0 || c0 < 0 || c1 < c0 || c1 > p.cols {
		panic("linalg: bad slice of a packed matrix")
	}
	view := *p
	view.first, view.cols = p.first+c0, c1-c0
	return &view
}

// panels returns the block that starts at row k0, from column c0 on.
func (p *PackedOf[T]) panels(k0, c0 int) []T {
	return p.data[k0*p.width+(p.first+c0)*min(Depth, p.rows-k0):]
}

// packPanels lays out one block. The spare columns of the last panel are left as they are, and never read.
func packPanels[T Float](dst []T, b factor[T]) {
	k, n := b.dims()
	panel := simd.PanelColsOf[T]()
	if b.op == Trans {
		for j := 0; j < n; j += panel {
			simd.Transpose(dst[j*k:], panel, b.Data[j*b.Stride:], b.Stride, min(panel, n-j), k)
		}
		return
	}
	const streams = 16 // rows read side by side, few enough for the prefetcher to follow
	whole := n &^ (panel - 1)
	for i := 0; i < k; i += streams {
		for j := 0; j < whole; j += panel {
			simd.CopyPanel(dst[j*k+i*panel:], b.Data[i*b.Stride+j:], b.Stride, min(streams, k-i))
		}
	}
	for i := 0; i < k && whole < n; i++ {
		copy(dst[whole*k+i*panel:], b.Row(i)[whole:])
	}
}
