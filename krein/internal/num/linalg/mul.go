// Package linalg holds dense matrices, their product and the Cholesky factorisation.
//
// An entry of a product depends on its row of the left factor and its column of the right one, and on
// nothing else: not the other rows and columns, the layout, or the number of cores. So XXᵀ is exactly
// symmetric, even when it is computed piece by piece. MulVec alone sums in another order.
package linalg

import (
	"context"
	"fmt"
	"runtime"

	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Op says whether a factor is used as it is stored or transposed.
type Op bool

// The two values of Op.
const (
	NoTrans Op = false
	Trans   Op = true
)

// A factor is op(MatrixOf).
type factor[T Float] struct {
	MatrixOf[T]
	op Op
}

func factorOf[T Float](m MatrixOf[T], op Op) factor[T] { return factor[T]{m, op} }

func (f factor[T]) dims() (rows, cols int) {
	if f.op == Trans {
		return f.Cols, f.Rows
	}
	return f.Rows, f.Cols
}

func (f factor[T]) slice(r0, r1, c0, c1 int) factor[T] {
	if f.op == Trans {
		return factor[T]{f.Slice(c0, c1, r0, r1), Trans}
	}
	return factor[T]{f.Slice(r0, r1, c0, c1), NoTrans}
}

// Mul sets c = alpha·op(a)·op(b) + beta·c, on every core if the product is large. With beta = 0, c is not
// read. c must not overlap a or b.
func Mul(c Matrix, alpha float64, a Matrix, ta Op, b Matrix, tb Op, beta float64) {
	_ = MulContext(context.Background(), c, alpha, a, ta, b, tb, beta) // only cancelling fails
}

// MulContext is Mul, but gives up soon after ctx is cancelled.
func MulContext(ctx context.Context, c Matrix, alpha float64, a Matrix, ta Op, b Matrix, tb Op, beta float64) error {
	left, right := factorOf(a, ta), factorOf(b, tb)
	k, n := right.dims()
	checkShapes(c, left, k, n)
	height, width := taskShape(c.Rows, n, k, runtime.GOMAXPROCS(0))
	if height >= c.Rows && width >= n {
		multiply(c, alpha, left, right, nil, beta)
		return ctx.Err()
	}
	across := parallel.Pieces(n, width)
	return parallel.For(ctx, parallel.Pieces(c.Rows, height)*across, func(task int) error {
		r0, c0 := task/across*height, task%across*width
		r1, c1 := min(c.Rows, r0+height), min(n, c0+width)
		multiply(c.Slice(r0, r1, c0, c1), alpha, left.slice(r0, r1, 0, k), right.slice(0, k, c0, c1), nil, beta)
		return nil
	})
}

// taskShape cuts an m × n product into equal blocks of whole tiles. Blocks are as large as balance and prompt
// cancelling allow, and tall, because each packs its own columns of the right factor.
func taskShape(m, n, k, cores int) (height, width int) {
	const (
		leastWork = 1 << 20 // multiply-adds that repay waking a core
		mostWork  = 1 << 28
	)
	work := float64(m) * float64(n) * float64(k+4) // writing an entry costs about four terms
	tasks := int(min(work/leastWork, float64(cores)))
	if tasks == cores {
		tasks *= 1 + int(work/mostWork)/cores
	}
	down, across := 1, 1
	for down*across < tasks {
		if m/down > 2*(n/across) {
			down *= 2
		} else {
			across *= 2
		}
	}
	return roundUp(parallel.Pieces(m, down), simd.TileRows), roundUp(parallel.Pieces(n, across), PanelCols)
}

func roundUp(n, multiple int) int { return parallel.Pieces(n, multiple) * multiple }

// MulSerial is Mul on one core. It does not allocate.
func MulSerial[T Float](c MatrixOf[T], alpha T, a MatrixOf[T], ta Op, b MatrixOf[T], tb Op, beta T) {
	left, right := factorOf(a, ta), factorOf(b, tb)
	k, n := right.dims()
	checkShapes(c, left, k, n)
	multiply(c, alpha, left, right, nil, beta)
}

// MulPacked sets c = alpha·op(a)·b + beta·c on one core. It does not allocate.
func MulPacked[T Float](c MatrixOf[T], alpha T, a MatrixOf[T], ta Op, b *PackedOf[T], beta T) {
	left := factorOf(a, ta)
	checkShapes(c, left, b.rows, b.cols)
	multiply(c, alpha, left, factor[T]{}, b, beta)
}

// MulLower is MulContext for a square c of which only the lower triangle is wanted, at half the cost.
// Entries above the diagonal may or may not be updated.
func MulLower(ctx context.Context, c Matrix, alpha float64, a Matrix, ta Op, b Matrix, tb Op, beta float64) error {
	const height = 48
	left, packed := factorOf(a, ta), Pack(b, tb)
	defer packed.Release()
	checkShapes(c, left, packed.rows, packed.cols)
	bands := parallel.Pieces(c.Rows, height)
	return parallel.For(ctx, bands, func(task int) error {
		r0 := (bands - 1 - task) * height // the longest first
		r1 := min(c.Rows, r0+height)
		multiply(c.Slice(r0, r1, 0, r1), alpha, left.slice(r0, r1, 0, packed.rows), factor[float64]{},
			packed.Slice(0, r1), beta)
		return nil
	})
}

// MirrorLower copies the lower triangle of a square matrix onto its upper one.
func MirrorLower(m Matrix) {
	const block = 32
	for r0 := 0; r0 < m.Rows; r0 += block {
		r1 := min(m.Rows, r0+block)
		simd.Transpose(m.Data[r0:], m.Stride, m.Data[r0*m.Stride:], m.Stride, r1-r0, r0)
		for i := r0; i < r1; i++ {
			for j := r0; j < i; j++ {
				m.Set(j, i, m.At(i, j))
			}
		}
	}
}

// MulVec sets y = op(a)·x on one core.
func MulVec[T Float](y []T, a MatrixOf[T], ta Op, x []T) {
	if ta == NoTrans {
		for i := range a.Rows {
			y[i] = simd.Dot(a.Row(i), x)
		}
		return
	}
	clear(y[:a.Cols])
	for i := range a.Rows {
		simd.Axpy(x[i], a.Row(i), y)
	}
}

// checkShapes panics on a mismatch, which is a bug in the caller and never the user's input.
func checkShapes[T Float](c MatrixOf[T], a factor[T], k, n int) {
	if m, inner := a.dims(); m != c.Rows || inner != k || n != c.Cols {
		panic(fmt.Sprintf("linalg: %d × %d times %d × %d into %d × %d", m, inner, k, n, c.Rows, c.Cols))
	}
}
