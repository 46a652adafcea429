package record

import (
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/prepare"
	"github.com/kreinlab/kreinlab/krein/internal/store/modelfile"
)

// Chain is a model behind some fitted steps.
type Chain struct {
	IDColumn     string         `json:"idColumn,omitempty"`
	MissingMarks []string       `json:"missingMarks,omitzero"`
	Steps        []Step         `json:"steps"`
	Inner        modelfile.Body `json:"inner"`
}

// Chain returns the record of a chain.
func (e *Encoder) Chain(reading dataset.Reading, steps []Step, inner modelfile.Body) Chain {
	e.NeedVersion(2)
	e.needs.Reading = reading
	return Chain{reading.IDColumn, reading.MissingMarks, steps, inner}
}

// Step has exactly one of its fields.
type Step struct {
	Select     *Selection      `json:"select,omitempty"`
	Impute     *Imputer        `json:"impute,omitempty"`
	OneHot     *OneHot         `json:"oneHot,omitempty"`
	Scale      *TableScaler    `json:"scale,omitempty"`
	PCA        *PCA            `json:"pca,omitempty"`
	ZNormalise bool            `json:"zNormalise,omitempty"`
	Model      *modelfile.Body `json:"model,omitempty"` // one that transforms data, such as a projection
}

// Selection keeps some of the inputs.
type Selection struct {
	Inputs Inputs `json:"inputs"`
	Kept   []int  `json:"kept"`
}

// Imputer fills the gaps in some of the inputs.
type Imputer struct {
	Inputs Inputs `json:"inputs"`
	Fills  []Fill `json:"fills"`
}

// Fill is what goes into the gaps of one input: its text if it has one, and otherwise its number.
type Fill struct {
	Column    int       `json:"column"`
	Number    float64   `json:"number"`
	Text      string    `json:"text,omitempty"`
	TextBytes ExactText `json:"textBytes,omitempty"`
	Ignored   bool      `json:"ignored,omitempty"`
}

// OneHot has an encoding for each of the inputs.
type OneHot struct {
	Inputs       Inputs     `json:"inputs"`
	Columns      []Encoding `json:"columns"`
	RefuseUnseen bool       `json:"refuseUnseen,omitempty"`
}

// Encoding is what becomes of one input.
type Encoding struct {
	Encoded    bool      `json:"encoded,omitempty"`
	IsText     bool      `json:"isText,omitempty"`
	Values     []string  `json:"values,omitempty"`
	ValueBytes ExactText `json:"valueBytes,omitempty"`
}

// TableScaler is a scaling that passes over the inputs that are text.
type TableScaler struct {
	Scaler Scaler `json:"scaler"`
	IsText []bool `json:"isText,omitempty"`
}

// PCA maps x to Axes·(x − Mean).
type PCA struct {
	Inputs Inputs `json:"inputs"`
	Mean   Floats `json:"mean"`
	Axes   Matrix `json:"axes"`
	Shares Floats `json:"shares"`
}

// Step returns the record of a step.
func (e *Encoder) Step(step prepare.Step) (r Step) {
	switch s := step.(type) {
	case *prepare.Selection:
		r.Select = &Selection{e.Inputs(s.Inputs), s.Kept}
	case *prepare.Imputer:
		r.Impute = &Imputer{e.Inputs(s.Inputs), lists.Map(s.Fills, func(f prepare.Fill) Fill {
			return Fill{f.Column, f.Number, f.Text, exactText(f.Text), f.Ignored}
		})}
	case *prepare.Encoder:
		r.OneHot = &OneHot{e.Inputs(s.Inputs), lists.Map(s.Columns, func(c prepare.Encoding) Encoding {
			return Encoding{c.Encoded, c.IsText, c.Categories, exactText(c.Categories...)}
		}), s.RefuseUnseen}
	case *prepare.TableScaler:
		r.Scale = &TableScaler{e.Scaler(s.Scaler), s.IsText}
	case *prepare.PCA:
		r.PCA = &PCA{e.Inputs(s.Inputs), s.Mean, e.Matrix(s.Axes), s.Shares}
	case prepare.ZNormaliser:
		r.ZNormalise = true
	default:
		e.Fail(fmt.Errorf("the step %v has no file format", step))
	}
	return r
}

// Step returns the step in r, which is not a model.
func (d *Decoder) Step(r Step) (step prepare.Step) {
	switch {
	case r.Select != nil:
		step = &prepare.Selection{Inputs: d.Inputs(r.Select.Inputs), Kept: r.Select.Kept}
	case r.Impute != nil:
		step = &prepare.Imputer{Inputs: d.Inputs(r.Impute.Inputs), Fills: lists.Map(r.Impute.Fills, Fill.decode)}
	case r.OneHot != nil:
		step = &prepare.Encoder{
			Inputs: d.Inputs(r.OneHot.Inputs), Columns: lists.Map(r.OneHot.Columns, Encoding.decode),
			RefuseUnseen: r.OneHot.RefuseUnseen,
		}
	case r.Scale != nil:
		step = &prepare.TableScaler{Scaler: d.Scaler(r.Scale.Scaler), IsText: r.Scale.IsText}
	case r.PCA != nil:
		step = &prepare.PCA{
			Inputs: d.Inputs(r.PCA.Inputs), Mean: r.PCA.Mean, Axes: d.Matrix(r.PCA.Axes), Shares: r.PCA.Shares,
		}
	case r.ZNormalise:
		step = prepare.ZNormaliser{}
	default:
		d.Fail(fault.New(fault.ErrFormat, "the chain has a step that is newer than this Kreinlab: upgrade Kreinlab"))
	}
	if d.Err() == nil {
		d.Fail(step.Validate())
	}
	return step
}

func (f Fill) decode() prepare.Fill {
	return prepare.Fill{Column: f.Column, Number: f.Number, Text: f.TextBytes.or(f.Text)[0], Ignored: f.Ignored}
}

func (c Encoding) decode() prepare.Encoding {
	return prepare.Encoding{Encoded: c.Encoded, IsText: c.IsText, Categories: c.ValueBytes.or(c.Values...)}
}
