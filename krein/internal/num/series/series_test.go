package series

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
)

// complexErf integrates along the segment from 0 to z.
func complexErf(z complex128) complex128 {
	const nodes = 60
	s, weights := make([]float64, nodes), make([]float64, nodes)
	quad.Legendre{}.FixedLocations(s, weights, 0, 1)
	var sum complex128
	for i := range s {
		sum += complex(weights[i], 0) * cmplx.Exp(-z*z*complex(s[i]*s[i], 0))
	}
	return 2 / math.SqrtPi * z * sum
}

// analytic pairs each activation that has a series with its continuation to complex arguments.
var analytic = []struct {
	f activation.Func
	z func(complex128) complex128
}{
	{activation.Func{Kind: activation.Identity}, func(z complex128) complex128 { return z }},
	{activation.Func{Kind: activation.Tanh}, cmplx.Tanh},
	{activation.Func{Kind: activation.Erf}, complexErf},
	{activation.Func{Kind: activation.Logistic}, func(z complex128) complex128 { return 1 / (1 + cmplx.Exp(-z)) }},
	{activation.Func{Kind: activation.Sine}, cmplx.Sin},
	{activation.Func{Kind: activation.Exp}, cmplx.Exp},
	{
		activation.Func{Kind: activation.SmoothReLU, Params: []float64{0.7}}, func(z complex128) complex128 {
			return z / 2 * (1 + complexErf(z/0.7))
		},
	},
	{
		activation.Func{Kind: activation.Polynomial, Params: []float64{1, -2, 0, 0.5}}, func(z complex128) complex128 {
			return 1 - 2*z + z*z*z/2
		},
	},
	{activation.Func{Kind: activation.Gaussians, Params: []float64{2, 0.5, 1, -1, -1, 0.8}},
		func(z complex128) complex128 {
			return 2*cmplx.Exp(-(z-0.5)*(z-0.5)) - cmplx.Exp(-(z+1)*(z+1)/0.64)
		}},
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestTaylorMatchesReference(t *testing.T) { // from mpmath
	for kind, want := range map[activation.Kind][]float64{
		activation.Erf: {
			0, 1.1283791670955126, 0, -0.37612638903183754, 0, 0.11283791670955126, 0, -0.026866170645131252, 0,
			0.005223977625442188,
		},
		activation.Tanh: {
			0, 1, 0, -0.3333333333333333, 0, 0.13333333333333333, 0, -0.05396825396825397, 0, 0.021869488536155203,
		},
		activation.Logistic: {
			0.5, 0.25, 0, -0.020833333333333332, 0, 0.0020833333333333333, 0, -0.00021081349206349207, 0,
			2.1356922398589065e-05,
		},
	} {
		got := must(Taylor(activation.Func{Kind: kind}, 0, 9))
		if !floats.EqualFunc(got, want, func(a, b float64) bool { return scalar.EqualWithinULP(a, b, 8) }) {
			t.Errorf("%s: got %v, want %v", kind, got, want)
		}
	}
}

func TestTaylorMatchesCauchyIntegral(t *testing.T) {
	const order, nodes = 20, 128
	for _, c := range analytic {
		for _, centre := range []float64{0, 0.4, -1.3} {
			want := make([]float64, order+1)
			for k := range nodes {
				z := cmplx.Rect(1, 2*math.Pi*float64(k)/nodes)
				term := c.z(complex(centre, 0)+z) / nodes
				for n := range want {
					want[n] += real(term)
					term /= z
				}
			}
			if got := must(Taylor(c.f, centre, order)); !floats.EqualApprox(got, want, 1e-13) {
				t.Errorf("%v about %g: got %v, want %v", c.f, centre, got, want)
			}
		}
	}
}

func TestHighOrdersKeepTheirDigits(t *testing.T) {
	const n = 301
	logFactorial, _ := math.Lgamma(n/2 + 1)
	for kind, want := range map[activation.Kind]float64{
		activation.Erf:  2 / math.SqrtPi / n * math.Exp(-logFactorial),
		activation.Tanh: 2 * math.Pow(2/math.Pi, n+1), // the poles at ±iπ/2 outweigh the rest by 3³⁰²
	} {
		if got := must(Taylor(activation.Func{Kind: kind}, 0, n))[n]; math.Abs(got/want-1) > 1e-12 {
			t.Errorf("%s: a_%d = %g, want %g", kind, n, got, want)
		}
	}
	got, want := must(Taylor(activation.Func{Kind: activation.Tanh}, 30, 1))[1], 4*math.Exp(-60)
	if math.Abs(got/want-1) > 1e-14 {
		t.Errorf("the slope of tanh at 30 is %g, want %g", got, want)
	}
}

func TestRadiusMatchesRootTest(t *testing.T) {
	for _, kind := range []activation.Kind{activation.Tanh, activation.Logistic} {
		for _, centre := range []float64{0, 1.5} {
			f := activation.Func{Kind: kind}
			estimate := math.Inf(1)
			for n, a := range must(Taylor(f, centre, 400))[390:] {
				estimate = min(estimate, math.Pow(math.Abs(a), -1/float64(390+n)))
			}
			if got := Radius(f, centre); math.Abs(got/estimate-1) > 0.005 {
				t.Errorf("%s about %g: radius %g, root test %g", kind, centre, got, estimate)
			}
		}
	}
}

func TestAssociatedSumsTheAbsoluteSeries(t *testing.T) {
	for _, c := range analytic {
		bar := must(Associated(c.f))
		for _, at := range []float64{0, 0.3, -0.9, 1.4, 2.8, 6.4, 6.6, 12} {
			if at >= Radius(c.f, 0) {
				if !math.IsInf(bar(at), 1) || !math.IsInf(bar(-at), 1) {
					t.Errorf("%v: σ̄(±%g) = %g, %g beyond the radius", c.f, at, bar(at), bar(-at))
				}
				continue
			}
			scale := max(math.Abs(at), 1)
			want := horner(lists.Map(scaledTaylor(c.f, 0, scale, 1200), math.Abs), at/scale)
			if !scalar.EqualWithinAbsOrRel(bar(at), want, 1e-12, 1e-12) {
				t.Errorf("%v: σ̄(%g) = %g, want %g", c.f, at, bar(at), want)
			}
		}
		if got := bar(math.Inf(1)); !math.IsInf(got, 1) {
			t.Errorf("%v: σ̄(+∞) = %g", c.f, got)
		}
	}
}

// valueAt sums a polynomial of the ring by walking its monomials in the documented order.
func valueAt(r *Ring, p, x []float64) float64 {
	sum := 0.0
	var walk func(from, left int, product float64)
	walk = func(from, left int, product float64) {
		if left == 0 {
			sum, p = sum+p[0]*product, p[1:]
			return
		}
		for j := from; j < len(x); j++ {
			walk(j, left-1, product*x[j])
		}
	}
	for n := range r.degree + 1 {
		walk(0, n, 1)
	}
	return sum
}

func TestComposeAgreesWithTheActivationNearZero(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for vars := 1; vars <= 4; vars++ {
		ring := NewRing(vars, 13)
		for _, c := range analytic {
			for _, degree := range []int{1, 3} {
				u, x := make([]float64, ring.Len()), make([]float64, vars)
				for i := range ring.below[vars][degree+1] {
					u[i] = 2*random.Float64() - 1
				}
				for j := range x {
					x[j] = 0.1 * (2*random.Float64() - 1) / math.Sqrt(float64(vars))
				}
				want := c.f.At(valueAt(ring, u, x))
				if err := ring.Compose(t.Context(), c.f, u); err != nil || math.Abs(valueAt(ring, u, x)-want) > 1e-12 {
					t.Errorf("%v of degree %d in %d variables: got %g, want %g (%v)",
						c.f, degree, vars, valueAt(ring, u, x), want, err)
				}
			}
		}
	}
}

func TestComposeStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	ring := NewRing(3, 100)
	err := ring.Compose(ctx, activation.Func{Kind: activation.Tanh}, slices.Repeat([]float64{0.1}, ring.Len()))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSurrogatesApproachTheirActivation(t *testing.T) {
	for kind, goal := range map[activation.Kind]float64{activation.Tanh: 1e-6, activation.ReLU: 0.03} {
		f, previous := activation.Func{Kind: kind}, math.Inf(1)
		for _, count := range []int{2, 8, 16, 32, 64} {
			fit, worst := must(FitGaussians(f, 3, count)), 0.0
			for _, at := range floats.Span(make([]float64, 1001), -3, 3) {
				worst = max(worst, math.Abs(fit.At(at)-f.At(at)))
			}
			if !(worst < previous) || fit.Check() != nil {
				t.Errorf("%v: error %g after %g", fit, worst, previous)
			}
			previous = worst
		}
		if previous > goal {
			t.Errorf("%s: 64 Gaussians err by %g", kind, previous)
		}
	}
}

func TestRefusals(t *testing.T) {
	second := func(_ any, err error) error { return err }
	relu, exp := activation.Func{Kind: activation.ReLU}, activation.Func{Kind: activation.Exp}
	for want, err := range map[string]error{
		"SmoothReLU":      second(Taylor(relu, 1, 3)),
		"Surrogate":       second(Associated(activation.Func{Kind: activation.Custom, F: math.Cbrt, DF: math.Cbrt})),
		"not -1":          second(Taylor(exp, 0, -1)),
		"finite centre":   second(Taylor(exp, math.NaN(), 3)),
		"zero value":      second(Taylor(activation.Func{}, 0, 3)),
		"positive number": second(FitGaussians(relu, math.NaN(), 8)),
		"not 1":           second(FitGaussians(relu, 1, 1)),
		"it is finite":    second(FitGaussians(exp, 1000, 8)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want mention of %q", err, want)
		}
	}
	if _, err := Taylor(exp, 1000, 3); !errors.Is(err, fault.ErrDiverged) {
		t.Errorf("exp about 1000: got %v", err)
	}
}
