// Package scaling brings features to a common scale.
package scaling

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/check"
	"github.com/kreinlab/kreinlab/krein/internal/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/fault"
	"github.com/kreinlab/kreinlab/krein/internal/limit"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/modelfile"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
)

// Target is the interval [Low, High] for each feature's range, or mean 0 and variance 1 if both are 0.
type Target struct{ Low, High float64 }

func (t Target) String() string {
	if t.Low == t.High {
		return "standardised"
	}
	return fmt.Sprintf("scaled to [%g, %g]", t.Low, t.High)
}

// Record maps feature j to Target + (x − Centres[j])/Spreads[j].
type Record struct {
	Inputs  dataset.Inputs   `json:"inputs"`
	Name    string           `json:"name"`
	Target  float64          `json:"target"`
	Centres modelfile.Floats `json:"centres"`
	Spreads modelfile.Floats `json:"spreads"`
}

// features returns the rows to scale, unless they are sparse and would not fit densely.
func (r Record) features(data *dataset.Set) (rows.Set, error) {
	x, err := r.Inputs.Features(data)
	if need := 2 * limit.Floats(x.Len(), x.Width()); x.Sparse != nil && need > float64(limit.Default()) {
		return x, fmt.Errorf("%w: scaling makes sparse rows dense, which needs %s: leave them unscaled, or use a normalised kernel", fault.ErrTooLarge, limit.Size(need))
	}
	return x, err
}

// Check reports a record, read from a file, that no fit gives.
func (r Record) Check() error {
	if len(r.Centres) != r.Inputs.Width || len(r.Spreads) != r.Inputs.Width {
		return errors.New("the scaling does not cover the features")
	}
	return r.Inputs.Check()
}

// Fit measures the rows of positive weight.
func Fit(t Target, data *dataset.Set) (Record, error) {
	r := Record{Inputs: dataset.InputsOf(data), Name: t.String(), Target: t.Low/2 + t.High/2}
	if err := data.CheckWeighted(); err != nil {
		return r, err
	}
	train, _ := data.Counted()
	x, err := r.features(train)
	if err != nil {
		return r, err
	}
	columns, shares := x.Matrix().Transpose(), train.Shares()
	for j := range columns.Rows {
		centre, spread := t.measure(columns.Row(j), shares)
		if !check.Finite(centre) || !check.Finite(spread) {
			return r, fmt.Errorf("feature %d is too large to scale: its spread overflows; divide it by a power of ten first", j)
		}
		r.Centres, r.Spreads = append(r.Centres, centre), append(r.Spreads, cmp.Or(spread, 1))
	}
	return r, nil
}

// measure returns the value that goes to the middle of the target, and the distance that becomes 1.
func (t Target) measure(column, shares []float64) (centre, spread float64) {
	least, most := slices.Min(column), slices.Max(column)
	if t.Low != t.High || least == most {
		return least + (most-least)/2, (most - least) / max(t.High-t.Low, math.SmallestNonzeroFloat64)
	}
	for i, v := range column {
		centre += shares[i] * v
	}
	for i, v := range column {
		relative := (v - centre) / (most - least)
		spread += shares[i] * relative * relative
	}
	return centre, math.Sqrt(spread) * (most - least)
}

// Apply replaces the features of d by dense, scaled ones.
func (r Record) Apply(d *dataset.Set) error {
	x, err := r.features(d)
	if err != nil {
		return err
	}
	scaled := linalg.New(x.Len(), x.Width())
	for i := range scaled.Rows {
		row := scaled.Row(i)
		x.CopyRow(row, i)
		for j, v := range row {
			row[j] = r.Target + (v-r.Centres[j])/r.Spreads[j]
		}
	}
	if i, j, found := scaled.NonFinite(); found {
		return fmt.Errorf("feature %d of row %d overflows when scaled: it is far outside the training range; check its unit", j, i)
	}
	if d.X, d.OpenWidth = (rows.Set{Dense: scaled}), false; r.Inputs.Names != nil {
		d.Names = r.Inputs.Names
	}
	return nil
}
