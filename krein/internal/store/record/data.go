package record

import (
	"cmp"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
)

// Inputs is the features that a model was fitted on.
type Inputs struct {
	Width     int       `json:"width"`
	Names     []string  `json:"names,omitempty"`
	Numbering string    `json:"numbering,omitempty"`
	NameBytes ExactText `json:"nameBytes,omitempty"`
	Image     [3]int    `json:"image,omitzero"`
}

// Inputs returns the record of in.
func (e *Encoder) Inputs(in dataset.Inputs) Inputs {
	e.needs.ZeroBased = e.needs.ZeroBased || in.Numbering == dataset.ZeroBased
	e.needs.Image = cmp.Or(e.needs.Image, in.Image) // a chain's first step comes first
	return Inputs{in.Width, in.Names, string(in.Numbering), exactText(in.Names...), in.Image}
}

// Inputs returns the inputs in r.
func (d *Decoder) Inputs(r Inputs) dataset.Inputs {
	in := dataset.Inputs{
		Width: r.Width, Names: r.NameBytes.or(r.Names...), Numbering: dataset.Numbering(r.Numbering), Image: r.Image,
	}
	d.Fail(in.Validate())
	return in
}

// Classes is the classes that a model knows. It is empty in regression.
type Classes struct {
	Values    []float64 `json:"values,omitempty"`
	Names     []string  `json:"names,omitempty"`
	NameBytes ExactText `json:"nameBytes,omitempty"`
}

// Classes returns the record of c.
func (*Encoder) Classes(c dataset.Classes) Classes {
	return Classes{c.Values, c.Names, exactText(c.Names...)}
}

// Classes returns the classes in r.
func (d *Decoder) Classes(r Classes) dataset.Classes {
	c := dataset.Classes{Values: r.Values, Names: r.NameBytes.or(r.Names...)}
	d.Fail(c.Validate())
	return c
}
