package simd

//go:generate go run -C gen ./vector

// Dot returns Σ x[i]·y[i] over the length of x.
func Dot[T Float](x, y []T) T { return dot(x, y[:len(x)]) }

// Axpy adds a·x to y, over the length of x.
func Axpy[T Float](a T, x, y []T) { axpy(a, x, y[:len(x)]) }

// Scale sets dst[i] = a·x[i]. dst may be x.
func Scale[T Float](dst []T, a T, x []T) { scale(dst[:len(x)], a, x) }

// SymmetricRows is the core of a product with a symmetric matrix of which one triangle is stored. It reads
// len(x) entries from each of eight rows, stride apart in a, only once. It returns their products with x and
// adds Σ weights[r]·(row r) to y.
func SymmetricRows(a []float64, stride int, x, y []float64, weights [8]float64) (dots [8]float64) {
	symmetricRows(a[:7*stride+len(x)], stride, x, y[:len(x)], &weights, &dots)
	return dots
}

func dotGo[T Float](x, y []T) T {
	var s0, s1, s2, s3 T
	for len(x) >= 4 && len(y) >= 4 {
		s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
		x, y = x[4:], y[4:]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func axpyGo[T Float](a T, x, y []T) {
	for i, v := range x {
		y[i] += a * v
	}
}

func scaleGo[T Float](dst []T, a T, x []T) {
	for i, v := range x {
		dst[i] = a * v
	}
}

// symmetricRowsGo adds to dots.
func symmetricRowsGo(a []float64, stride int, x, y []float64, weights, dots *[8]float64) {
	for r, weight := range weights {
		row := a[r*stride:][:len(x)]
		dots[r] += dotGo(x, row)
		axpyGo(weight, row, y)
	}
}
