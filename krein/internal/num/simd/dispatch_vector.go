//go:build (amd64 || arm64) && !noasm

package simd

import (
	"math"
	"unsafe"
)

// The assembly takes whole groups of 32 bytes, which is four float64, and strides in bytes.
const (
	group      = 4
	entryBytes = 8
)

func groupOf[T Float]() int { return group * entryBytes / SizeOf[T]() }

// grouped returns how many of n float64 the assembly takes.
func grouped(n int) int { return groupedOf[float64](n) }

func groupedOf[T Float](n int) int {
	if !vectorised {
		return 0
	}
	return n &^ (groupOf[T]() - 1)
}

func apply(f function, dst, x []float64) {
	if !vectorised {
		applyGo(f, dst, x)
		return
	}
	n := grouped(len(x))
	if from := applyWide(f, dst, x); from < n {
		applyVector(f, &dst[from], &x[from], n-from)
	}
	if n < len(x) {
		var rest [group]float64
		copy(rest[:], x[n:])
		applyVector(f, &rest[0], &rest[0], group)
		copy(dst[n:], rest[:])
	}
}

func applyVector(f function, dst, x *float64, n int) {
	switch f {
	case expFunction:
		expVector(dst, x, n)
	case tanhFunction:
		tanhVector(dst, x, n)
	case erfFunction:
		erfVector(dst, x, n)
	case sqrtFunction:
		sqrtVector(dst, x, n)
	case arcCosine0Function:
		arcCosine0Vector(dst, x, n)
	case arcCosine1Function:
		arcCosine1Vector(dst, x, n)
	}
}

func dot[T Float](x, y []T) T {
	n := groupedOf[T](len(x))
	var sum T
	switch {
	case n == 0:
		return dotGo(x, y)
	case IsSingle[T]():
		sum = T(dotVectorSingle(&as[float32](x)[0], &as[float32](y)[0], n))
	default:
		sum = T(dotVector(&as[float64](x)[0], &as[float64](y)[0], n))
	}
	for i := n; i < len(x); i++ {
		sum += x[i] * y[i]
	}
	return sum
}

func axpy[T Float](a T, x, y []T) {
	n := groupedOf[T](len(x))
	switch {
	case !vectorised:
		axpyGo(a, x, y)
		return
	case n == 0:
	case IsSingle[T]():
		axpyVectorSingle(float32(a), &as[float32](x)[0], &as[float32](y)[0], n)
	default:
		axpyVector(float64(a), &as[float64](x)[0], &as[float64](y)[0], n)
	}
	for i := n; i < len(x); i++ {
		y[i] = T(math.FMA(float64(a), float64(x[i]), float64(y[i])))
	}
}

func scale[T Float](dst []T, a T, x []T) {
	n := groupedOf[T](len(x))
	switch {
	case n == 0:
	case IsSingle[T]():
		scaleVectorSingle(float32(a), &as[float32](x)[0], &as[float32](dst)[0], n)
	default:
		scaleVector(float64(a), &as[float64](x)[0], &as[float64](dst)[0], n)
	}
	scaleGo(dst[n:], a, x[n:])
}

func symmetricRows(a []float64, stride int, x, y []float64, weights, dots *[8]float64) {
	n := grouped(len(x))
	if n > 0 {
		symmetricRowsVector(&a[0], stride*entryBytes, &x[0], &y[0], n, weights, dots)
	}
	if n < len(x) {
		symmetricRowsGo(a[n:], stride, x[n:], y[n:], weights, dots)
	}
}

func copyPanel[T Float](dst, src []T, srcRow, k int) {
	if !vectorised {
		copyPanelGo(dst, src, srcRow, k)
		return
	}
	copyPanelVector((*byte)(unsafe.Pointer(&dst[0])), (*byte)(unsafe.Pointer(&src[0])), srcRow*SizeOf[T](), k)
}

func transpose[T Float](dst []T, dstRow int, src []T, srcRow, rows, cols int) {
	const strip = 8 // rows
	i, size := 0, SizeOf[T]()
	whole := cols &^ (groupOf[T]()/2 - 1)
	for ; vectorised && i+strip <= rows; i += strip {
		if IsSingle[T]() {
			transposeStripVectorSingle(&as[float32](dst)[i], &as[float32](src)[i*srcRow],
				dstRow*size, srcRow*size, whole)
		} else {
			transposeStripVector(&as[float64](dst)[i], &as[float64](src)[i*srcRow], dstRow*size, srcRow*size, whole)
		}
		if whole < cols {
			transposeGo(dst[whole*dstRow+i:], dstRow, src[i*srcRow+whole:], srcRow, strip, cols-whole)
		}
	}
	if i < rows {
		transposeGo(dst[i:], dstRow, src[i*srcRow:], srcRow, rows-i, cols)
	}
}

func (p *Product[T]) run() {
	if !vectorised {
		p.runGo()
		return
	}
	down := p.M / TileRows
	if down > 0 {
		p.band(0, TileRows, down)
	}
	if rest := p.M % TileRows; rest > 0 {
		p.band(down*TileRows, rest, 1)
	}
}

// tilesOf returns the routines for entries of type T.
func tilesOf[T Float]() *tileSet[T] {
	if IsSingle[T]() {
		return any(&singleTiles).(*tileSet[T])
	}
	return any(&doubleTiles).(*tileSet[T])
}
