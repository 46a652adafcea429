package gram

import (
	"cmp"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
)

// arch returns the architecture that the kernel comes from, or nil.
func (k Kernel) arch() *neural.Arch {
	if k.Net != nil {
		return &k.Net.Arch
	}
	return k.Arch
}

// Inputs returns the number of features that the kernel's networks take, or 0 if any number will do.
func (k Kernel) Inputs() int {
	if a := k.arch(); a != nil && (len(k.Parts) == 0 || k.Parts[0].Kind == Linear) {
		return a.Inputs()
	}
	for _, part := range k.Parts {
		if inputs := part.Inputs(); inputs > 0 {
			return inputs
		}
	}
	return 0
}

// validateArch returns an error unless k has a valid architecture.
func (k Kernel) validateArch() error {
	if k.Arch == nil {
		return fmt.Errorf("the %s kernel has no architecture", k.Kind)
	}
	return k.Arch.Validate()
}

// validateVariances checks Params that are (σw², σb²).
func (k Kernel) validateVariances() error {
	weight, bias := k.Params[0], k.Params[1]
	return cmp.Or(
		k.Require(weight > 0 && bias >= 0, "a weight variance above 0 and a bias variance of 0 or more"),
		k.Require(bias == 0 || k.arch().Bias, "a bias variance of 0, or Bias() on the architecture"),
	)
}

// validateInnermost returns an error unless k lies directly on the features.
func (k Kernel) validateInnermost() error {
	return k.Require(k.Parts[0].Kind == Linear, "the features themselves, so it can only be the innermost layer")
}
