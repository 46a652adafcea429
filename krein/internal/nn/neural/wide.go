package neural

import (
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Widener is a layer that has a limit as the number of channels grows, and so an NNGP and a neural tangent kernel.
type Widener interface {
	// Widen returns the layer's rule, without σ, or says why the layer has no limit here.
	Widen(at Site) (WideRule, error)
}

// WideRule maps the moments of a layer's input to those of its pre-activations.
type WideRule struct {
	// Apply may overwrite or release its argument. It is called from several goroutines.
	Apply func(Limit, Moments) Moments
	// Pairs says that the rule needs the moments between different positions, as average pooling does.
	Pairs bool
	// law gives the law of the pre-activations from that of the input. If it is nil they are sums with learnt weights.
	law func(in law) (law, error)
}

// law is what is known of the distribution of some values in the limit.
type law struct {
	wide    bool // there are infinitely many channels, which is not so of the input
	normal  bool // each is Gaussian with mean 0, so the moments determine what an activation makes of it
	centred bool // each has mean 0 given the input of the innermost branch
}

// Limit is what a WideRule is applied under.
type Limit struct {
	WeightVariance, BiasVariance float64
	// Activate sets K ← E[σ(u)σ(v)] and Θ ← Θ·E[σ′(u)σ′(v)], for normal u and v of covariance K. A rule must make the
	// same calls in the same order on all samples.
	Activate func(sigma activation.Func, m Moments)
}

// Weigh applies learnt weights to moments that are already averaged over the fan-in. In place, it sets
// K ← σw²·K + σb², and then Θ ← K + σw²·Θ.
func (l Limit) Weigh(m Moments) Moments {
	simd.Affine(m.K.Data, l.WeightVariance, l.BiasVariance)
	if len(m.Theta.Data) > 0 {
		simd.Scale(m.Theta.Data, l.WeightVariance, m.Theta.Data)
		simd.Axpy(1, m.K.Data, m.Theta.Data)
	}
	return m
}

// Widen returns the rule of the whole network, activations included.
func (a Arch) Widen() (WideRule, error) {
	chain, err := a.widenChain()
	if err == nil {
		_, err = chain.law(law{})
	}
	return chain, err
}

func (a Arch) widenChain() (WideRule, error) {
	chain := WideRule{
		Apply: func(_ Limit, m Moments) Moments { return m },
		law:   func(in law) (law, error) { return in, nil },
	}
	for q, stage := range a.Stages() {
		widener, ok := stage.Layer.(Widener)
		if !ok {
			return chain, fmt.Errorf("layer %d (%v) has no rule for the NNGP and neural tangent kernels",
				q, stage.Layer)
		}
		rule, err := widener.Widen(stage.Site)
		if err != nil {
			return chain, fmt.Errorf("layer %d: %w", q, err)
		}
		before, sigma := chain, Activation(stage)
		chain.Pairs = chain.Pairs || rule.Pairs
		chain.Apply = func(l Limit, m Moments) Moments {
			m = rule.Apply(l, before.Apply(l, m))
			l.Activate(sigma, m)
			return m
		}
		chain.law = func(in law) (law, error) {
			in, err := before.law(in)
			if err != nil {
				return in, err
			}
			out, err := rule.lawAfter(in, sigma)
			if err != nil {
				return out, fmt.Errorf("layer %d: %w", q, err)
			}
			return out, nil
		}
	}
	return chain, nil
}

// lawAfter returns the law of the layer's output, or an error if the moments do not determine it.
func (r WideRule) lawAfter(in law, sigma activation.Func) (out law, err error) {
	out = law{wide: true, normal: true, centred: true}
	if r.law != nil {
		out, err = r.law(in)
	}
	if err != nil || sigma.Kind == activation.Identity {
		return out, err
	}
	if !out.normal {
		return out, fmt.Errorf("%v is applied to values that are not Gaussian, so the NNGP and neural tangent kernels "+
			"have no closed form: give this layer Identity(), or add ProjectSkip to a residual block", sigma)
	}
	return law{wide: true}, nil
}
