package gram

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/series"
)

// Associated is K̄ of the Network or FanIn kernel in Parts.
const Associated Kind = "associated"

type associatedNode struct{ onePart }

func (associatedNode) Describe(k Kernel) string { return fmt.Sprint("associated ", k.Parts[0]) }

func (associatedNode) Validate(k Kernel) error {
	return k.Require(k.Parts[0].Kind == Network || k.Parts[0].Kind == FanIn, "the kernel of an architecture")
}

// Bind evaluates the same kernel with σ̄ for σ.
func (associatedNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	k = k.Parts[0]
	var noSeries error
	arch := k.Arch.MapActivations(func(f activation.Func) activation.Func {
		if f.Kind == activation.Identity {
			return f
		}
		bar, err := series.Associated(f)
		noSeries = cmp.Or(noSeries, err)
		return activation.Func{Kind: activation.Custom, F: bar}
	})
	if noSeries != nil {
		return nil, fmt.Errorf("the %v has no associated kernel: %w", k, noSeries)
	}
	k.Arch = &arch
	return k.Wrap(Associated).Transform(ctx, x, z, requireFiniteLengths)
}

func (associatedNode) divergenceRemedy() string {
	return "the series of σ̄ diverges there; shrink the features, drop the biases, " +
		"or use an entire activation such as erf"
}

// requireFiniteLengths makes +∞ of every entry of a sample whose K̄(x, x) is infinite, as it has no feature vector.
func requireFiniteLengths(row []float64, a float64, b []float64) {
	for j := range row {
		if !check.Finite(a) || !check.Finite(b[j]) {
			row[j] = math.Inf(1)
		}
	}
}
