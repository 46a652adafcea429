package gram

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
)

// The Kreĭn kernels of an architecture, Arch. They transform the one kernel in Parts.
const (
	Network Kind = "network" // Shilton's Theorem 4
	FanIn   Kind = "fan-in"  // the same under the metric 1/fan-in
)

type fanInNode struct{ onePart }

func (fanInNode) Describe(k Kernel) string { return k.DescribeOver("%s kernel(%v)", k.Kind, k.Arch) }

func (fanInNode) Validate(k Kernel) error {
	if err := k.validateArch(); err != nil {
		return err
	}
	if _, err := k.Arch.MLP(); err == nil {
		return nil
	}
	if _, err := k.Arch.Graph(); err != nil {
		return err
	}
	return k.validateInnermost()
}

// Bind takes the fast path for a dense network, whose kernel is a function of ⟨x, z⟩ at any width.
func (fanInNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	if mlp, err := k.Arch.MLP(); err == nil {
		return k.Transform(ctx, x, z, denseRecursion(mlp, k.Kind))
	}
	graph, err := k.Arch.Graph()
	if err != nil {
		return nil, err
	}
	return k.bindUnfolded(ctx, graph.Kernel(k.Kind == FanIn), x, z)
}

type networkNode struct{ fanInNode }

func (networkNode) saturationRemedy() string {
	return "use the architecture's FanInKernel, or scale the features down"
}

// denseRecursion returns the Network or FanIn kernel of a dense network as a function of ⟨x, z⟩.
func denseRecursion(mlp neural.MLP, kind Kind) transform {
	steps := make([]step, len(mlp.Layers))
	for q, layer := range mlp.Layers {
		steps[q] = step{1, indicator(mlp.Bias), layer.Activation.Apply}
		if kind == FanIn && q == 0 {
			steps[q].scale = 1 / float64(mlp.Inputs)
		} else if kind == Network && q > 0 {
			steps[q].scale = float64(mlp.FanIn(q))
		}
	}
	return chain(steps)
}
