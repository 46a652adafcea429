package gram

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/pairwise"
)

// Kernel is a tree of plain values. What each means is up to the Node of its Kind.
type Kernel struct {
	Kind   Kind
	Params []float64
	Parts  []Kernel
	Arch   *neural.Arch
	Net    *neural.Net
	// Name is what a Custom kernel is called, or replaces the description of any other.
	Name string
	F    func(x, z []float64) float64
	Func *Function

	Substitution *pairwise.Substitution
	Centre       *Centre

	// These change how entries are found, and never their values.
	Disk Disk `digest:"-"`
	lazy bool `digest:"-"`
}

// Wrap returns the kernel of the given kind that transforms k.
func (k Kernel) Wrap(kind Kind, params ...float64) Kernel {
	return Kernel{Kind: kind, Params: params, Parts: []Kernel{k}}
}

// Check returns an error if the tree cannot be evaluated.
func (k Kernel) Check() error {
	if k.Kind == "" {
		return errors.New("the kernel is the zero value: make one with a constructor such as krein.RBF(gamma)")
	}
	node, known := Nodes[k.Kind]
	if known {
		params, parts := node.Arity(k)
		known = len(k.Params) == params && len(k.Parts) == parts
	}
	if !known {
		return fmt.Errorf("there is no kernel %q of %d parameters and %d parts", k.Kind, len(k.Params), len(k.Parts))
	}
	for _, part := range k.Parts {
		if part.Kind == Precomputed {
			return errors.New("krein.Precomputed() cannot be part of another kernel: " +
				"transform the matrix before FromGram")
		}
		if err := part.Check(); err != nil {
			return err
		}
	}
	if err := k.Require(check.AllFinite(k.Params), "finite parameters"); err != nil {
		return err
	}
	return node.Validate(k)
}

func (k Kernel) String() string {
	node, known := Nodes[k.Kind]
	if k.Name != "" || !known {
		return cmp.Or(k.Name, string(k.Kind))
	}
	return node.Describe(k)
}

// Phrase names k within a sentence: "the kernel RBF(γ = 1)", but "the network kernel(…)".
func (k Kernel) Phrase() string {
	name := k.String()
	head, _, _ := strings.Cut(name, "(")
	if strings.Contains(head, "kernel") {
		return "the " + name
	}
	return "the kernel " + name
}

// LinearFactor returns f if k is f·⟨x, z⟩ plus a constant, with f > 0, and otherwise 0. Distances in the feature
// space of such a kernel are Euclidean.
func (k Kernel) LinearFactor() float64 {
	if node, ok := Nodes[k.Kind].(linearInFeatures); ok {
		return node.linearFactor(k)
	}
	return 0
}

// Over returns k computed in the feature space of inner: each ⟨x, z⟩ becomes inner(x, z).
func (k Kernel) Over(inner Kernel) (Kernel, error) {
	if k.Kind == Linear {
		return inner, nil
	}
	if len(k.Parts) == 0 {
		return k, fmt.Errorf("%s is not a function of inner products, so it can only be the innermost layer",
			k.Phrase())
	}
	parts, err := lists.TryMap(k.Parts, func(part Kernel) (Kernel, error) { return part.Over(inner) })
	k.Parts, k.Name = parts, ""
	return k, err
}

// Closure returns the name of a user's function that the kernel is built on, if there is one.
func (k Kernel) Closure() (name string, found bool) {
	if k.F != nil || k.Func != nil {
		return k.Name, true
	}
	if a := k.arch(); a != nil {
		for _, f := range a.Activations() {
			if f.Kind == activation.Custom {
				return f.Name, true
			}
		}
	}
	for i := 0; !found && i < len(k.Parts); i++ {
		name, found = k.Parts[i].Closure()
	}
	return name, found
}
