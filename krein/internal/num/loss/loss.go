// Package loss evaluates loss functions and their derivatives.
package loss

import (
	"math"
	"slices"
	"strconv"
)

// Kind names a loss. The names are part of the model file format.
type Kind string

// The kinds, for an output o and a target y, which is ±1 in classification.
const (
	Squared      Kind = "squared"       // (o − y)²
	Logistic     Kind = "logistic"      // log(1 + e^(−yo))
	Exponential  Kind = "exponential"   // e^(−yo)
	Hinge        Kind = "hinge"         // max(0, 1 − yo)
	SquaredHinge Kind = "squared hinge" // max(0, 1 − yo)²
	Sigmoidal    Kind = "sigmoidal"     // 1/(1 + e^(yo))
	CrossEntropy Kind = "cross-entropy" // −log softmax(o)_y; the logistic loss for one output
	Custom       Kind = "custom"        // F, with ∂F/∂o = DF
)

// Func is one loss.
type Func struct {
	Kind  Kind
	Name  string // of a Custom loss
	F, DF func(y, o float64) float64
}

func (f Func) String() string {
	if f.Kind == Custom {
		return strconv.Quote(f.Name) // never the name of a built-in one
	}
	return string(f.Kind)
}

// At returns L(y, o) and ∂L/∂o for one output.
func (f Func) At(y, o float64) (value, slope float64) {
	margin := y * o
	switch f.Kind {
	case Logistic, CrossEntropy:
		e := math.Exp(-math.Abs(margin))
		if margin < 0 {
			return math.Log1p(e) - margin, -y / (1 + e)
		}
		return math.Log1p(e), -y * e / (1 + e)
	case Exponential:
		e := math.Exp(-margin)
		return e, -y * e
	case Sigmoidal:
		value = 1 / (1 + math.Exp(margin))
		return value, -y * value / (1 + math.Exp(-margin))
	case Hinge:
		if margin >= 1 {
			return 0, 0
		}
		return 1 - margin, -y
	case SquaredHinge:
		gap := max(0, 1-margin)
		return gap * gap, -2 * y * gap
	case Custom:
		return f.F(y, o), f.DF(y, o)
	}
	return (o - y) * (o - y), 2 * (o - y)
}

// Row returns the loss of one sample and sets slope to its gradient in the outputs o. With one output y is
// the target. With more, y is the number of the class, and every loss but cross-entropy is summed over
// the outputs with target +1 for that class and −1 for the others.
func (f Func) Row(slope, o []float64, y float64) (value float64) {
	if len(o) == 1 {
		value, slope[0] = f.At(y, o[0])
		return value
	}
	class := int(y)
	if f.Kind == CrossEntropy {
		value = Softmax(slope, o) - o[class]
		slope[class]--
		return value
	}
	for k := range o {
		target := -1.0
		if k == class {
			target = 1
		}
		v, s := f.At(target, o[k])
		value, slope[k] = value+v, s
	}
	return value
}

// Softmax sets p = e^o / Σe^o and returns log Σe^o. p may be o.
func Softmax(p, o []float64) float64 {
	top, sum := slices.Max(o), 0.0
	for k, v := range o {
		p[k] = math.Exp(v - top)
		sum += p[k]
	}
	for k := range o {
		p[k] /= sum
	}
	return top + math.Log(sum)
}
