package record

import (
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
)

// Kernel is a kernel as a tree. Params are in the order of its constructor's arguments.
type Kernel struct {
	Kind   string    `json:"kind"`
	Params []float64 `json:"params,omitempty"`
	Parts  []Kernel  `json:"parts,omitempty"`
	Arch   *Arch     `json:"arch,omitempty"`
	Net    *Net      `json:"net,omitempty"`
	Name   string    `json:"name,omitempty"`

	Substitution *Substitution `json:"substitution,omitempty"`
	Centre       *Centre       `json:"centre,omitempty"`
}

// formatOneKernels is the kinds that the first release reads. It never changes.
var formatOneKernels = strings.Fields(`linear precomputed hidden tangent rbf laplace polynomial sigmoid arc-cosine
	scaled normalised network fan-in nngp ntk associated sum product`)

// Kernel returns the record of k, and fails if it holds a user's function.
func (e *Encoder) Kernel(k gram.Kernel) Kernel {
	if k.F != nil || k.Func != nil {
		e.refuseFunction(k.Name)
	}
	if !slices.Contains(formatOneKernels, string(k.Kind)) {
		e.NeedVersion(2)
	}
	return Kernel{
		string(k.Kind), k.Params, lists.Map(k.Parts, e.Kernel), e.Arch(k.Arch), e.Net(k.Net), k.Name,
		e.substitution(k.Substitution), e.centre(k.Centre),
	}
}

// Kernel returns the tree in r, which is validated with its basis.
func (d *Decoder) Kernel(r Kernel) gram.Kernel {
	return gram.Kernel{
		Kind: gram.Kind(r.Kind), Params: r.Params, Parts: lists.Map(r.Parts, d.Kernel),
		Arch: d.Arch(r.Arch), Net: d.Net(r.Net), Name: r.Name,
		Substitution: d.substitution(r.Substitution), Centre: d.centre(r.Centre),
	}
}

// Saturation says that a share of the Gram matrix's entries off the diagonal are one value.
type Saturation struct {
	Share float64 `json:"share"`
	Value float64 `json:"value"`
}
