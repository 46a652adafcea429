// Package capacity bounds and measures the Rademacher complexity of networks whose weights are held in norm balls.
//
// The networks are dense. Equation numbers are those of Shilton, "From deep to shallow". The complexity of a class on
// rows x₁ … x_N is E sup |Σ sᵢ·o(xᵢ)| / N, over independent random signs sᵢ.
package capacity

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
)

// Equivalence returns the best constants in low·‖W‖_p ≤ ‖W‖_F ≤ high·‖W‖_p for a matrix of the given number of entries.
func Equivalence(entries int, p float64) (low, high float64) {
	even := math.Pow(float64(entries), 0.5-1/p) // the ratio when all entries are equal; one entry alone gives 1
	return min(1, even), max(1, even)
}

// Homogeneous reports whether σ(at) = aσ(t) for every a > 0.
func Homogeneous(f activation.Func) bool {
	return f.Kind == activation.Identity || f.Kind == activation.ReLU || f.Kind == activation.LeakyReLU
}

// lipschitz returns the Lipschitz constant of an activation that meets the hypotheses of Theorem 6, and otherwise 0.
func lipschitz(f activation.Func) float64 {
	switch {
	case f.Kind == activation.Identity, f.Kind == activation.ReLU, f.Kind == activation.Tanh:
		return 1
	case f.Kind == activation.LeakyReLU && f.Params[0] >= 0:
		return max(1, f.Params[0])
	case f.Kind == activation.Erf:
		return 2 / math.SqrtPi
	}
	return 0
}

// checkShape returns an error for a structure other than the paper's, which has no biases and one output.
func checkShape(a neural.MLP) error {
	outputs := a.FanIn(len(a.Layers))
	switch {
	case a.Bias:
		return errors.New("the bounds are for networks without biases: " +
			"leave out Bias(), and add a constant feature in its place")
	case outputs != 1:
		return fmt.Errorf("the bounds are for networks with one output, and this one has %d", outputs)
	}
	return nil
}

// Constants returns L and M of Theorem 6: the geometric means of the Lipschitz constants and of the squared upper
// constants of Equivalence. It is an error if the structure breaks the theorem's hypotheses.
func Constants(a neural.MLP, p float64) (l, m float64, err error) {
	if err := checkShape(a); err != nil {
		return 0, 0, err
	}
	l, m = 1, 1
	root := 1 / float64(len(a.Layers))
	for q, layer := range a.Layers {
		constant := lipschitz(layer.Activation)
		if constant == 0 {
			return 0, 0, fmt.Errorf("layer %d has the activation %v, but Theorem 6 needs one that is non-decreasing, "+
				"concave for t > 0 and 0 at 0: use the identity, ReLU, tanh or erf", q, layer.Activation)
		}
		_, high := Equivalence(a.FanIn(q)*layer.Width, p)
		l, m = l*math.Pow(constant, root), m*math.Pow(high*high, root)
	}
	return l, m, nil
}

// LayerNorms returns the entrywise p-norm of each layer's weights, biases left out.
func LayerNorms(net *neural.Net, p float64) []float64 {
	return lists.Map(net.Weights, func(w neural.Weights) float64 { return norm(w.Matrix().Data, p) })
}

// norm is floats.Norm, kept from overflowing at large p.
func norm(v []float64, p float64) float64 {
	top := floats.Norm(v, math.Inf(1))
	if p == 1 || p == 2 || math.IsInf(p, 1) || top == 0 {
		return floats.Norm(v, p)
	}
	return top * floats.Norm(floats.ScaleTo(make([]float64, len(v)), 1/top, v), p)
}

// Means returns the arithmetic and geometric means of the squared norms, which are the two sides of (20).
func Means(norms []float64) (arithmetic, geometric float64) {
	d := float64(len(norms))
	geometric = 1
	for _, v := range norms {
		arithmetic, geometric = arithmetic+v*v/d, geometric*math.Pow(v, 2/d)
	}
	return arithmetic, geometric
}

// PrintedNorms returns the formula for (w,w)_g and the lower bound on it that Theorem 6 prints. The formula multiplies
// each unit's squared weights by the sum of all the units below, where the truth pairs each weight with its own unit.
func PrintedNorms(net *neural.Net, p float64) (formula, lower float64) {
	formula, lower = 1, 1
	for q, layer := range net.Layers {
		w, sigma, below := net.Weights[q].Matrix(), neural.Activation(layer), formula
		formula = 0
		for unit := range w.Rows {
			formula += sigma.At(floats.Dot(w.Row(unit), w.Row(unit)) * below)
		}
		low, _ := Equivalence(len(w.Data), p)
		lower = sigma.At(math.Pow(low*norm(w.Data, p), 2) * lower)
	}
	return formula, lower
}

// Rescale returns the network with layer q's weights multiplied by factors[q]. Each bias is multiplied by the product
// of the factors up to its layer, which keeps it in step with the sum that it joins.
func Rescale(net *neural.Net, factors []float64) *neural.Net {
	out := neural.New(net.Arch)
	soFar := 1.0
	for q, factor := range factors {
		soFar *= factor
		w := net.Weights[q]
		out.Weights[q].Fill(
			func(unit, slot int) float64 { return factor * *w.At(unit, slot) },
			func(unit int) float64 { return soFar * *w.At(unit, w.FanIn) })
	}
	return out
}

// BalancingFactors returns the factors, of product 1, that give every layer the same p-norm. It is an error if
// they would change the function.
func BalancingFactors(net *neural.Net, p float64) ([]float64, error) {
	// The factors have cancelled by the time they reach the last activation, so that one may be anything.
	for q, layer := range net.Layers[:len(net.Layers)-1] {
		if !Homogeneous(neural.Activation(layer)) {
			return nil, fmt.Errorf("rescaling would change the function, as layer %d has the activation %v: "+
				"hidden layers must be ReLU, leaky ReLU or the identity", q, neural.Activation(layer))
		}
	}
	factors := LayerNorms(net, p)
	_, geometric := Means(factors)
	for q, length := range factors {
		if length == 0 {
			return nil, fmt.Errorf("layer %d has only zero weights, which no factor brings level with the others", q)
		}
		factors[q] = math.Sqrt(geometric) / length
	}
	return factors, nil
}
