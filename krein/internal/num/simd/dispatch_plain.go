//go:build !(amd64 || arm64) || noasm

package simd

const vectorised = false

func apply(f function, dst, x []float64)             { applyGo(f, dst, x) }
func dot[T Float](x, y []T) T                        { return dotGo(x, y) }
func axpy[T Float](a T, x, y []T)                    { axpyGo(a, x, y) }
func scale[T Float](dst []T, a T, x []T)             { scaleGo(dst, a, x) }
func (p *Product[T]) run()                           { p.runGo() }
func copyPanel[T Float](dst, src []T, srcRow, k int) { copyPanelGo(dst, src, srcRow, k) }

func symmetricRows(a []float64, stride int, x, y []float64, weights, dots *[8]float64) {
	symmetricRowsGo(a, stride, x, y, weights, dots)
}

func transpose[T Float](dst []T, dstRow int, src []T, srcRow, rows, cols int) {
	transposeGo(dst, dstRow, src, srcRow, rows, cols)
}
