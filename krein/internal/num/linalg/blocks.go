package linalg

import (
	"sync"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// The product keeps a block of the right factor in the second-level cache, and runs a few rows of the left
// factor at a time across it from the first-level cache.
const (
	Depth      = 256         // terms summed in registers; changing it changes the rounding of results
	rightBlock = Depth * 128 // entries: 256 KiB of float64
	leftRows   = 384         // rows of a transposed left factor that are copied at once
	leftStride = Depth + 16  // not a power of two, so that rows fall in different cache sets
	bandRows   = 96          // rows for one call of the assembly, which cannot be pre-empted
	nearby     = 4096        // entries that fit in the first-level cache
)

// A bufferPool lends buffers of one length, in either precision.
type bufferPool struct {
	length         int
	single, double sync.Pool
}

var rightBuffers, leftBuffers = &bufferPool{length: rightBlock}, &bufferPool{length: leftRows * leftStride}

// borrow returns a buffer, and the pool in which to put it back.
func borrow[T Float](from *bufferPool) (*[]T, *sync.Pool) {
	pool := &from.double
	if simd.IsSingle[T]() {
		pool = &from.single
	}
	buffer, ok := pool.Get().(*[]T)
	if !ok {
		buffer = new(make([]T, from.length))
	}
	return buffer, pool
}

// multiply is the product on one core. The right factor is packed if that is not nil, and otherwise b.
func multiply[T Float](c MatrixOf[T], alpha T, a, b factor[T], packed *PackedOf[T], beta T) {
	m, k := a.dims()
	if m == 0 || c.Cols == 0 {
		return
	}
	if k == 0 {
		c.scale(beta)
		return
	}
	// Copying a factor pays only if each entry is used often and its rows lie far apart.
	var left, right []T
	height, panel := m, simd.PanelColsOf[T]()
	if a.op == Trans && c.Cols > 2*panel && k*a.Stride > nearby {
		buffer, pool := borrow[T](leftBuffers)
		defer pool.Put(buffer)
		left, height = *buffer, leftRows
	}
	if packed == nil && (b.op == Trans || m > 2*simd.TileRows && b.Stride > panel && k*b.Stride > nearby) {
		buffer, pool := borrow[T](rightBuffers)
		defer pool.Put(buffer)
		right = *buffer
	}
	p := simd.Product[T]{Alpha: alpha, Beta: beta, CRow: c.Stride}
	for k0 := 0; k0 < k; k0 += Depth {
		p.K = min(Depth, k-k0)
		width := rightBlock / p.K &^ (4*panel - 1)
		for r0 := 0; r0 < m; r0 += height {
			r1 := min(m, r0+height)
			setLeft(&p, a.slice(r0, r1, k0, k0+p.K), left)
			for c0 := 0; c0 < c.Cols; c0 += width {
				p.N = min(width, c.Cols-c0)
				if packed != nil {
					p.B, p.BStep, p.BPanel = packed.panels(k0, c0), panel, p.K*panel
				} else {
					setRight(&p, b.slice(k0, k0+p.K, c0, c0+p.N), right)
				}
				runBands(&p, c.Data[r0*c.Stride+c0:], r1-r0)
			}
		}
		p.Beta = 1
	}
}

// setLeft points p at a, or at a copy in buffer if there is one.
func setLeft[T Float](p *simd.Product[T], a factor[T], buffer []T) {
	panel := simd.PanelColsOf[T]()
	switch {
	case buffer != nil:
		p.A, p.ARow, p.AStep = buffer, roundUp(a.Rows, panel)|panel, 1
		simd.Transpose(buffer, p.ARow, a.Data, a.Stride, a.Rows, a.Cols)
	case a.op == Trans:
		p.A, p.ARow, p.AStep = a.Data, 1, a.Stride
	default:
		p.A, p.ARow, p.AStep = a.Data, a.Stride, 1
	}
}

// setRight points p at b, or at a copy in buffer if there is one.
func setRight[T Float](p *simd.Product[T], b factor[T], buffer []T) {
	panel := simd.PanelColsOf[T]()
	if buffer == nil {
		p.B, p.BStep, p.BPanel = b.Data, b.Stride, panel
		return
	}
	packPanels(buffer, b)
	p.B, p.BStep, p.BPanel = buffer, panel, p.K*panel
}

func runBands[T Float](p *simd.Product[T], c []T, rows int) {
	a := p.A
	for i := 0; i < rows; i += bandRows {
		p.M, p.A, p.C = min(bandRows, rows-i), a[i*p.ARow:], c[i*p.CRow:]
		p.Run()
	}
	p.A = a
}

// scale multiplies m by beta, and clears it if beta is zero.
func (m MatrixOf[T]) scale(beta T) {
	for i := range m.Rows {
		if row := m.Row(i); beta == 0 {
			clear(row)
		} else {
			simd.Scale(row, beta, row)
		}
	}
}
