package series

import (
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
)

// Associated returns σ̄(t) = Σ|aₙ|tⁿ, where σ(t) = Σ aₙtⁿ. At and beyond the radius of convergence σ̄ is +∞.
// The function is safe for concurrent use.
func Associated(f activation.Func) (func(t float64) float64, error) {
	if err := Check(f); err != nil {
		return nil, err
	}
	switch f.Kind {
	case activation.Erf:
		return erfi, nil
	case activation.Tanh:
		return tanBranch, nil
	case activation.Logistic:
		return func(t float64) float64 { return (1 + tanBranch(t/2)) / 2 }, nil
	case activation.SmoothReLU:
		return func(t float64) float64 { return t / 2 * (1 + erfi(t/f.Params[0])) }, nil
	case activation.Sine:
		return math.Sinh, nil
	case activation.Polynomial:
		a := lists.Map(f.Params, math.Abs)
		return func(t float64) float64 { return horner(a, max(-math.MaxFloat64, min(t, math.MaxFloat64))) }, nil
	case activation.Gaussians:
		return associatedGaussians(f), nil
	}
	return f.At, nil // the identity and the exponential have no negative coefficient
}

// tanBranch is the sum of the series of tan, which does not repeat as tan does.
func tanBranch(t float64) float64 {
	if math.Abs(t) >= math.Pi/2 {
		return math.Inf(1)
	}
	return math.Tan(t)
}

// erfi returns (2/√π)∫₀ᵗ exp(s²) ds.
func erfi(t float64) float64 {
	const (
		negligible = 0x1p-56
		asymptotic = 6.5 // from here on the asymptotic series has a term below negligible
		overflow   = 27
	)
	square, sum, term := t*t, 1.0, 1.0
	switch size := math.Abs(t); {
	case size > overflow:
		return math.Copysign(math.Inf(1), t)
	case size > asymptotic: // exp(t²)/(t√π) · Σ (2k−1)/(2t²)ᵏ
		for k := 0.5; term > negligible; k++ {
			term *= k / square
			sum += term
		}
		root := math.Exp(square / 2)
		return root * sum / (t * math.SqrtPi) * root
	}
	for k := 1.0; term > negligible*sum; k++ { // (2t/√π) · Σ t²ᵏ/(k!(2k+1))
		term *= square / k
		sum += term / (2*k + 1)
	}
	return 2 / math.SqrtPi * t * sum
}

// associatedGaussians sums the series itself, as the signs of its coefficients follow no pattern. With r = t/s
// for the least width s, the terms peak near n = 2r² and the sum overflows soon after r = 26.
func associatedGaussians(f activation.Func) func(float64) float64 {
	const (
		order    = 2400
		stretch  = 16 // aₙ(16s)ⁿ stays in range up to that order
		overflow = 28
	)
	width := math.Inf(1)
	for p := range slices.Chunk(f.Params, 3) {
		width = min(width, p[2])
	}
	a := lists.Map(scaledTaylor(f, 0, stretch*width, order), math.Abs)
	return func(t float64) float64 {
		r := math.Abs(t) / width
		if !(r < overflow) {
			return math.Inf(1)
		}
		return horner(a[:min(order, int(80+20*r+3*r*r))], t/(stretch*width))
	}
}
