package theory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/nn/capacity"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Class is a set of networks of one architecture, with ‖W_q‖_p ≤ B_q in each of the d layers. It lies inside the
// paper's class of penalty at most R_NN = (1/d)·Σ B_q².
//
// Its bounds are on the empirical complexity on the N rows given, whose labels play no part. They are errors for an
// architecture with biases or several outputs, or with an activation that the bound does not cover. A bound that
// diverges or overflows is +Inf.
type Class struct {
	err    error
	arch   krein.Arch
	radii  []float64
	norm   float64
	search capacity.Search
}

// Networks returns the class of arch's networks whose weight matrices have Frobenius norm at most 1.
func Networks(arch krein.Arch) Class {
	return Class{arch: arch, norm: 2, search: capacity.Search{Draws: 100, Starts: 2, Steps: 60}}.Radius(1)
}

// Radius sets the B_q > 0: one for all the layers, or one for each.
func (c Class) Radius(radii ...float64) Class {
	depth := len(c.arch.Layers())
	for _, radius := range radii {
		c.err = cmp.Or(c.err, check.Positive("Radius", radius))
	}
	c.radii = slices.Clone(radii)
	if len(radii) == 1 {
		c.radii = slices.Repeat(radii, depth)
	}
	remedy := fmt.Sprintf("give one radius, or one for each of the %d layers", depth)
	c.err = cmp.Or(c.err, check.That(len(c.radii) == depth, "Radius", radii, remedy))
	return c
}

// Norm sets the entrywise norm, 1 ≤ p ≤ +Inf. The default, 2, is Frobenius's.
func (c Class) Norm(p float64) Class {
	c.norm, c.err = p, cmp.Or(c.err, check.Norm("Norm", p))
	return c
}

// Draws sets how many sets of signs [Class.Estimate] draws, at least 2. The default is 100.
func (c Class) Draws(n int) Class {
	c.search.Draws, c.err = n, cmp.Or(c.err, check.AtLeast("Draws", n, 2))
	return c
}

// Effort sets how hard [Class.Estimate] tries to fit each draw and its negative: from how many random starts, and for
// how many steps from each. The defaults are 2 and 60.
func (c Class) Effort(starts, steps int) Class {
	c.search.Starts, c.search.Steps = starts, steps
	c.err = cmp.Or(c.err, check.AtLeast("Effort", starts, 1), check.AtLeast("Effort", steps, 1))
	return c
}

// Seed fixes the signs and the starts of [Class.Estimate]. Classes with the same seed are given the same signs.
func (c Class) Seed(seed uint64) Class {
	c.search.Seed = seed
	return c
}

// String gives the architecture, the norm and the radii.
func (c Class) String() string {
	return fmt.Sprintf("networks %v, with %g-norms at most %g", c.arch, c.norm, c.radii)
}

// on checks the class against data.
func (c Class) on(ctx context.Context, data *krein.Data) (capacity.Class, linalg.Matrix, error) {
	mlp, archErr := structureOf(c.arch)
	x, err := featuresOf(ctx, data)
	err = cmp.Or(archErr, c.err, err)
	if err == nil && x.Cols != c.arch.Inputs() {
		err = fmt.Errorf("the data has %d features but the architecture takes %d", x.Cols, c.arch.Inputs())
	}
	return capacity.Class{Arch: mlp, Radii: c.radii, Norm: c.norm}, x, err
}

// bound evaluates a formula of the class and each row's ‖x‖².
func (c Class) bound(
	ctx context.Context, data *krein.Data, formula func(capacity.Class, []float64) (float64, error),
) (float64, error) {
	class, x, err := c.on(ctx, data)
	if err != nil {
		return 0, err
	}
	return formula(class, lists.Make(x.Rows, func(i int) float64 { return floats.Dot(x.Row(i), x.Row(i)) }))
}

// AssociatedBound returns the bound that holds in place of (26), for any activations that have a power series:
//
//	√(R·Σ K̄(xᵢ,xᵢ)) / N,  R = σ̄_{d−1}(B²_{d−1} … σ̄_0(B²_0))
//
// Here B_q is the largest Frobenius norm in the class. The bound is often +Inf.
func (c Class) AssociatedBound(ctx context.Context, data *krein.Data) (float64, error) {
	return c.bound(ctx, data, func(class capacity.Class, squares []float64) (float64, error) {
		var bars []func(float64) float64
		for q, layer := range c.arch.Layers() {
			if _, err := layer.Activation.Associated(0); err != nil {
				return 0, fmt.Errorf("layer %d has no σ̄: %w", q, err)
			}
			bars = append(bars, func(t float64) float64 {
				if v, err := layer.Activation.Associated(t); err == nil {
					return v
				}
				return math.Inf(1) // σ̄ exists, so t has overflowed
			})
		}
		return class.Associated(bars, squares)
	})
}

// FrobeniusBound returns the bound of Golowich, Rakhlin and Shamir (2018), which holds for ReLU networks of any width:
//
//	(√(2·d·log 2) + 1) · Π B_q · √(Σ ‖xᵢ‖²) / N
//
// Here B_q is the largest Frobenius norm in the class. Layers may also be linear, or leaky with a slope in [0, 1].
func (c Class) FrobeniusBound(ctx context.Context, data *krein.Data) (float64, error) {
	return c.bound(ctx, data, capacity.Class.FrobeniusProduct)
}

// Bound26AsPrinted returns (L·M·R_NN)^d · √(Σ K(xᵢ,xᵢ)) / N, with L and M as in [NormBounds]. It guarantees nothing.
func (c Class) Bound26AsPrinted(ctx context.Context, data *krein.Data) (float64, error) {
	return c.bound(ctx, data, capacity.Class.Printed26)
}

// Bound27AsPrinted returns (L·M·R_NN)^d / √N, for networks of tanh and erf alone. It guarantees nothing.
func (c Class) Bound27AsPrinted(ctx context.Context, data *krein.Data) (float64, error) {
	return c.bound(ctx, data, capacity.Class.Printed27)
}

// Bound28AsPrinted returns (M·√H·R_NN)^d · √(Σ ‖xᵢ‖²) / N for a ReLU network, where H is the geometric mean of the
// widths. Layers may also be linear. It guarantees nothing.
func (c Class) Bound28AsPrinted(ctx context.Context, data *krein.Data) (float64, error) {
	return c.bound(ctx, data, capacity.Class.Printed28)
}

// LowerEstimate is a lower estimate of a Rademacher complexity. Every fit is reached by a member of the class, but the
// search may miss a better one. So it can refute an upper bound, and never confirm one.
type LowerEstimate struct {
	Mean   float64 // of the best |Σ sᵢ·o(xᵢ)| / N found for each draw
	StdErr float64 // of Mean, from the draws alone: it says nothing of what the search missed
	Draws  int
}

// String gives the mean with its standard error.
func (e LowerEstimate) String() string {
	return fmt.Sprintf("at least %.4g ± %.2g (standard error, %d draws)", e.Mean, e.StdErr, e.Draws)
}

// Estimate draws random signs and fits each draw as well as it can within the class, by conditional-gradient ascent.
// Any activations will do, and a layer's biases count among its weights. It needs one output.
func (c Class) Estimate(ctx context.Context, data *krein.Data) (LowerEstimate, error) {
	class, x, err := c.on(ctx, data)
	if err != nil {
		return LowerEstimate{}, err
	}
	if outputs := class.Arch.Arch().Outputs(); outputs != 1 {
		return LowerEstimate{}, fmt.Errorf("the complexity is of networks with one output, "+
			"and this architecture has %d", outputs)
	}
	err = limit.Check(ctx, class.Bytes(x.Rows, c.search), "the estimate", "use narrower layers or fewer Draws")
	if err != nil {
		return LowerEstimate{}, err
	}
	fits, err := class.Fits(ctx, rows.Set{Dense: x}, c.search)
	if err != nil {
		return LowerEstimate{}, err
	}
	mean, variance := stat.MeanVariance(fits, nil)
	return LowerEstimate{mean, math.Sqrt(max(0, variance) / float64(len(fits))), len(fits)}, nil
}
