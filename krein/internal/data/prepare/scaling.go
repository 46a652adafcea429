// Package prepare holds the steps that are fitted to training data and applied before a learner: imputation,
// one-hot encoding, the choice of columns, scaling, z-normalisation, linear PCA, and the centring of similarities and
// distances.
package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Target is the interval [Low, High] for each feature's range, or mean 0 and variance 1 if both are 0.
type Target struct {
	Low, High float64
	Joint     bool // whether it is for all the features' values together
}

func (t Target) String() string {
	text := "standardised"
	if t.Low != t.High {
		text = fmt.Sprintf("scaled to [%g, %g]", t.Low, t.High)
	}
	if t.Joint {
		return "jointly " + text
	}
	return text
}

// Scaler maps feature j to Target + (x − Centres[j])/Spreads[j].
type Scaler struct {
	Inputs  dataset.Inputs
	Name    string
	Target  float64
	Centres []float64
	Spreads []float64
}

// newScaler returns a scaler that has measured no feature yet.
func (t Target) newScaler(data *dataset.Set) Scaler {
	return Scaler{Inputs: dataset.InputsOf(data), Name: t.String(), Target: t.Low/2 + t.High/2}
}

// features returns the rows to scale, unless they are sparse and would not fit densely.
func (s Scaler) features(ctx context.Context, data *dataset.Set) (rows.Set, error) {
	x, err := s.Inputs.Features(data)
	if err != nil || x.Sparse == nil {
		return x, err
	}
	return x, limit.Check(ctx, limit.Floats(x.Len(), x.Width()), "scaling makes sparse rows dense, which",
		"leave them unscaled, use a normalised kernel")
}

// Validate returns an error if a loaded scaler is inconsistent.
func (s Scaler) Validate() error {
	if len(s.Centres) != s.Inputs.Width || len(s.Spreads) != s.Inputs.Width {
		return errors.New("the scaling does not cover the features")
	}
	return s.Inputs.Validate()
}

// FitScaler measures the rows of positive weight.
func FitScaler(ctx context.Context, t Target, data *dataset.Set) (Scaler, error) {
	s := t.newScaler(data)
	if err := data.CheckWeighted(); err != nil {
		return s, err
	}
	x, err := s.features(ctx, data)
	if err != nil {
		return s, err
	}
	width := x.Width()
	if t.Joint {
		width = 1
	}
	columns, err := summarise(ctx, x, data.Shares(), width, t.Low == t.High)
	if err != nil {
		return s, err
	}
	for j := range x.Width() {
		centre, spread := t.measure(columns[min(j, width-1)])
		if !check.Finite(centre) || !check.Finite(spread) {
			return s, fmt.Errorf("feature %d is too large to scale: "+
				"its spread overflows; divide it by a power of ten first", j)
		}
		s.Centres, s.Spreads = append(s.Centres, centre), append(s.Spreads, cmp.Or(spread, 1))
	}
	return s, nil
}

// measure returns the value that goes to the middle of the target, and the distance that becomes 1.
func (t Target) measure(c column) (centre, spread float64) {
	const residue = 1e-3 // the most that is left of a constant's rounding errors, however large it is
	middle := c.least + c.span()/2
	switch {
	case c.constant():
		return middle, max(1, c.span()/residue)
	case t.Low != t.High:
		return middle, c.span() / (t.High - t.Low)
	}
	return c.moments()
}

// Apply replaces the features of d by dense, scaled ones.
func (s Scaler) Apply(ctx context.Context, d *dataset.Set) error {
	x, err := s.features(ctx, d)
	if err != nil {
		return err
	}
	scaled := linalg.New(x.Len(), x.Width())
	err = parallel.Ranges(ctx, x.Len(), blockRows(x), func(from, to int) error {
		for i := from; i < to; i++ {
			row := scaled.Row(i)
			x.CopyRow(row, i)
			for j, v := range row {
				row[j] = s.Target + (v-s.Centres[j])/s.Spreads[j]
			}
		}
		if i, j, found := scaled.RowRange(from, to).NonFinite(); found {
			return fmt.Errorf("feature %d of row %d overflows when scaled: "+
				"it is far outside the training range; check its unit", j, from+i)
		}
		return nil
	})
	if err != nil {
		return err
	}
	d.Samples, d.OpenWidth = dataset.Dense(scaled), false
	if s.Inputs.Names != nil {
		d.Names = s.Inputs.Names
	}
	return nil
}
