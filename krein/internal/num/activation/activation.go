// Package activation evaluates activation functions and their derivatives on slices.
package activation

import (
	"fmt"
	"math"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
)

// Kind names a family of activations. The names are part of the model file format.
type Kind string

// The kinds, with the meaning of Func.Params.
const (
	Identity   Kind = "identity"
	ReLU       Kind = "relu"
	LeakyReLU  Kind = "leaky-relu"  // max(t, 0) + p₀·min(t, 0)
	SmoothReLU Kind = "smooth-relu" // ½t(1 + erf(t/p₀))
	Tanh       Kind = "tanh"
	Erf        Kind = "erf"
	Logistic   Kind = "logistic"
	Sine       Kind = "sine"
	Exp        Kind = "exp"
	Polynomial Kind = "polynomial" // Σ pₙtⁿ
	Gaussians  Kind = "gaussians"  // Σ β·exp(−((t − c)/s)²) over consecutive triples (β, c, s)
	Custom     Kind = "custom"     // F, with derivative DF
)

// Func is one activation.
type Func struct {
	Kind   Kind
	Params []float64
	// Name is what a Custom function or a sum of Gaussians is called.
	Name  string
	F, DF func(float64) float64
}

// Check returns an error if f cannot be evaluated.
func (f Func) Check() error {
	if !check.AllFinite(f.Params) {
		return fmt.Errorf("%v: the parameters must be finite", f)
	}
	n, need := len(f.Params), ""
	switch f.Kind {
	case Identity, ReLU, Tanh, Erf, Logistic, Sine, Exp:
	case LeakyReLU:
		if n != 1 {
			need = "one slope"
		}
	case SmoothReLU:
		if n != 1 || f.Params[0] <= 0 {
			need = "a width above 0"
		}
	case Polynomial:
		if n == 0 {
			need = "at least one coefficient"
		}
	case Gaussians:
		for i := 0; i < max(n, 1); i += 3 {
			if i+2 >= n || f.Params[i+2] <= 0 {
				need = "a weight, a centre and a width above 0 for each term"
			}
		}
	case Custom:
		if f.F == nil || f.DF == nil {
			need = "a function and its derivative"
		}
	case "":
		return fmt.Errorf("the activation is the zero value: make one with a constructor such as krein.Tanh()")
	default:
		return fmt.Errorf("unknown activation %q", f.Kind)
	}
	if need != "" {
		return fmt.Errorf("the activation %v needs %s", f, need)
	}
	return nil
}

func (f Func) String() string {
	if f.Name != "" {
		return f.Name
	}
	name := strings.NewReplacer("-", " ", "relu", "ReLU").Replace(string(f.Kind))
	if len(f.Params) == 0 || f.Kind == Gaussians {
		return name
	}
	return name + "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(f.Params), "[]"), " ", ", ") + ")"
}

// NeverNegative reports whether σ ≥ 0 everywhere, for the kinds where no parameter decides that.
func (f Func) NeverNegative() bool { return f.Kind == ReLU || f.Kind == Logistic || f.Kind == Exp }

// At returns σ(t).
func (f Func) At(t float64) float64 {
	switch f.Kind {
	case ReLU:
		return max(t, 0)
	case LeakyReLU:
		return max(t, 0) + f.Params[0]*min(t, 0)
	case SmoothReLU:
		return t / 2 * math.Erfc(-t/f.Params[0])
	case Tanh:
		return math.Tanh(t)
	case Erf:
		return math.Erf(t)
	case Logistic:
		return 1 / (1 + math.Exp(-t))
	case Sine:
		return math.Sin(t)
	case Exp:
		return math.Exp(t)
	case Polynomial:
		sum := 0.0
		for n := len(f.Params) - 1; n >= 0; n-- {
			sum = sum*t + f.Params[n]
		}
		return sum
	case Gaussians:
		sum := 0.0
		for p := f.Params; len(p) > 0; p = p[3:] {
			u := (t - p[1]) / p[2]
			sum += p[0] * math.Exp(-u*u)
		}
		return sum
	case Custom:
		return f.F(t)
	}
	return t
}

// Slope returns σ′(t). At a kink it returns the slope on the left.
func (f Func) Slope(t float64) float64 {
	switch f.Kind {
	case ReLU:
		if t <= 0 {
			return 0
		}
	case LeakyReLU:
		if t <= 0 {
			return f.Params[0]
		}
	case SmoothReLU:
		u := t / f.Params[0]
		return math.Erfc(-u)/2 + u*math.Exp(-u*u)/math.SqrtPi
	case Tanh:
		h := math.Tanh(t)
		return 1 - h*h
	case Erf:
		return 2 / math.SqrtPi * math.Exp(-t*t)
	case Logistic:
		h := f.At(t)
		return h * (1 - h)
	case Sine:
		return math.Cos(t)
	case Exp:
		return math.Exp(t)
	case Polynomial:
		sum := 0.0
		for n := len(f.Params) - 1; n >= 1; n-- {
			sum = sum*t + float64(n)*f.Params[n]
		}
		return sum
	case Gaussians:
		sum := 0.0
		for p := f.Params; len(p) > 0; p = p[3:] {
			u := (t - p[1]) / p[2]
			sum -= 2 * u / p[2] * p[0] * math.Exp(-u*u)
		}
		return sum
	case Custom:
		return f.DF(t)
	}
	return 1
}
