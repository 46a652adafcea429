package record

import (
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/basis"
)

// Basis is the functions K(zⱼ, ·) that a kernel machine keeps. Rows holds the zⱼ if they are vectors, and Samples if
// they are of another kind. A precomputed kernel has neither.
type Basis struct {
	Kernel  Kernel  `json:"kernel"`
	Inputs  Inputs  `json:"inputs"`
	Index   []int   `json:"index"`
	Rows    *Matrix `json:"rows,omitempty"`
	Origin  string  `json:"origin,omitempty"`
	IDs     []int   `json:"ids,omitempty"`
	Labels  Floats  `json:"labels,omitempty"`
	Serials []int   `json:"serials,omitempty"`

	Samples *Samples `json:"samples,omitempty"`
}

// Basis returns the record of b.
func (e *Encoder) Basis(b basis.Basis) Basis {
	if _, isVectors := b.Samples.(*dataset.Vectors); !isVectors {
		e.needs.Inputs, e.needs.Kept, e.needs.IsGram = b.Inputs, b.Samples, b.Samples == nil
	}
	r := Basis{
		Kernel: e.Kernel(b.Kernel), Inputs: e.Inputs(b.Inputs), Index: b.Index,
		Origin: b.Origin, IDs: b.IDs, Labels: b.Labels, Serials: b.Serials,
	}
	if x := b.Rows(); x != nil {
		r.Rows = new(e.Rows(*x))
	} else if b.Samples != nil {
		r.Samples = new(e.Samples(b.Samples))
	}
	return r
}

// Basis returns the basis in r.
func (d *Decoder) Basis(r Basis) basis.Basis {
	b := basis.Basis{
		Kernel: d.Kernel(r.Kernel), Index: r.Index,
		Origin: r.Origin, IDs: r.IDs, Labels: r.Labels, Serials: r.Serials,
	}
	if r.Samples != nil {
		b.Samples = d.Samples(*r.Samples)
	} else {
		b.Inputs = d.Inputs(r.Inputs)
	}
	if r.Rows != nil {
		b.Samples = dataset.NewVectors(d.Rows(*r.Rows))
	}
	d.Fail(b.Validate())
	return b
}

// Expansion is one or more functions Σⱼ βⱼ·K(zⱼ, ·) + b on one basis.
type Expansion struct {
	Basis        Basis  `json:"basis"`
	Bands        []Band `json:"bands"`
	Biases       Floats `json:"biases"`
	TrainingRows int    `json:"trainingRows"`
}

// Band is a run of the basis, with a row of coefficients for each of the functions listed in Outputs.
type Band struct {
	Outputs      []int  `json:"outputs"`
	Coefficients Matrix `json:"coefficients"`
}

// Expansion returns the record of x.
func (e *Encoder) Expansion(x basis.Expansion) Expansion {
	bands := lists.Map(x.Bands, func(b basis.Band) Band { return Band{b.Outputs, e.Matrix(b.Coefficients)} })
	return Expansion{e.Basis(x.Basis), bands, x.Biases, x.TrainingRows}
}

// Expansion returns the functions in r. Their model validates them, as it knows how many there must be.
func (d *Decoder) Expansion(r Expansion) basis.Expansion {
	bands := lists.Map(r.Bands, func(b Band) basis.Band {
		return basis.Band{Outputs: b.Outputs, Coefficients: d.Matrix(b.Coefficients)}
	})
	return basis.Expansion{Basis: d.Basis(r.Basis), Bands: bands, Biases: r.Biases, TrainingRows: r.TrainingRows}
}
