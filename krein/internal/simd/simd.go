// Package simd holds the inner loops.
package simd

import "math"

// Exp sets dst[i] = exp(x[i]). dst may be x.
func Exp(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Exp(v)
	}
}

// Tanh sets dst[i] = tanh(x[i]). dst may be x.
func Tanh(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Tanh(v)
	}
}

// Erf sets dst[i] = erf(x[i]). dst may be x.
func Erf(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Erf(v)
	}
}

// Sqrt sets dst[i] = √x[i]. dst may be x.
func Sqrt(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Sqrt(v)
	}
}

// Dot returns Σ x[i]·y[i] over the length of x.
func Dot(x, y []float64) float64 {
	sum := 0.0
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// Axpy adds a·x to y, over the length of x.
func Axpy(a float64, x, y []float64) {
	for i, v := range x {
		y[i] += a * v
	}
}

// Scale sets dst[i] = a·x[i]. dst may be x.
func Scale(dst []float64, a float64, x []float64) {
	for i, v := range x {
		dst[i] = a * v
	}
}
