package gram

import (
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// The kernels of a trained network, Net.
const (
	Hidden  Kind = "hidden"  // the inner product of its last hidden layer
	Tangent Kind = "tangent" // its empirical tangent kernel; Params are empty or (σw², σb²)
)

// trainedNode is what the two have in common.
type trainedNode struct{ leaf }

func (trainedNode) Describe(k Kernel) string { return fmt.Sprintf("%s kernel(%v)", k.Kind, k.arch()) }

func (trainedNode) Validate(k Kernel) error {
	if k.Net == nil {
		return fmt.Errorf("the %s kernel has no network", k.Kind)
	}
	if len(k.Params) == 0 {
		return nil
	}
	return k.validateVariances()
}

type hiddenNode struct{ trainedNode }

func (n hiddenNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	left, right, err := n.features(ctx, k, x, z)
	if err != nil {
		return nil, err
	}
	return newDot(left, right), nil
}

// features returns the outputs of the last hidden layer of k's network on both sets.
func (hiddenNode) features(ctx context.Context, k Kernel, xs, zs Samples) (left, right rows.Set, err error) {
	x, z, err := k.vectors(xs, zs)
	if err != nil {
		return left, right, err
	}
	depth := len(k.Net.Layers) - 1
	bytes := 2 * limit.Floats(x.Len()+z.Len(), k.Net.Shape(depth).Len())
	if err := limit.Check(ctx, bytes, "the hidden layer", "use fewer rows"); err != nil {
		return left, right, err
	}
	left.Dense, right.Dense, err = onFeatures(xs, zs, func(side rows.Set) (linalg.Matrix, error) {
		return k.Net.Units(ctx, side, depth)
	})
	return left, right, err
}

type tangentNode struct{ trainedNode }

func (tangentNode) Arity(k Kernel) (params, parts int) { return min(2, 2*len(k.Params)), 0 }

// Bind sums a·⟨∂o/∂W(x), ∂o/∂W(z)⟩ + b·⟨δ(x), δ(z)⟩ over the weight matrices, averaged over the outputs, where δ is the
// gradient in the biases. In a dense layer with inputs h, that is ⟨δ(x), δ(z)⟩·(a·⟨h(x), h(z)⟩ + b).
func (tangentNode) Bind(ctx context.Context, k Kernel, xs, zs Samples) (Term, error) {
	x, z, err := k.vectors(xs, zs)
	if err != nil {
		return nil, err
	}
	bytes := 2 * limit.Floats(x.Len()+z.Len(), k.Net.JacobianWidth())
	if err := limit.Check(ctx, bytes, "the tangent kernel", "use fewer rows"); err != nil {
		return nil, err
	}
	lefts, rights, err := onFeatures(xs, zs, func(side rows.Set) ([]neural.Jacobian, error) {
		return k.Net.Jacobians(ctx, side)
	})
	if err != nil {
		return nil, err
	}
	var terms []Term
	outputs := float64(k.Net.Outputs())
	for q, left := range lefts {
		right, weight, bias := rights[q], 1.0, indicator(left.Bias)
		if len(k.Params) > 0 {
			weight, bias = k.Params[0]/float64(left.FanIn), k.Params[1]
		}
		biases := denseDot(left.Biases, right.Biases)
		if left.Factored {
			inputs := transforming(denseDot(left.Inputs, right.Inputs), affine(weight/outputs, bias/outputs))
			terms = append(terms, combined{[]Term{biases, inputs}, true})
		} else {
			weights := transforming(denseDot(left.Weights, right.Weights), affine(weight/outputs, 0))
			terms = append(terms, weights, transforming(biases, affine(bias/outputs, 0)))
		}
	}
	if len(terms) == 0 {
		return nil, k.Require(false, "a network with weights")
	}
	return combined{terms, false}, nil
}
