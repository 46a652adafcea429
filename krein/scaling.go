package krein

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/limit"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/modelfile"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// Scaling is a recipe for bringing features to a common scale. It is fitted on training rows only, and
// takes no account of sample weights. A feature that is constant there is moved to the middle of the target
// and not stretched.
type Scaling struct {
	firstError
	low, high float64 // both 0 to standardise
}

// Standardise gives each feature mean 0 and variance 1.
func Standardise() Scaling { return Scaling{} }

// ScaleTo maps each feature's smallest value to low and its largest to high.
func ScaleTo(low, high float64) Scaling {
	s := Scaling{low: low, high: high}
	s.require(low < high && finite(high-low), "ScaleTo", fmt.Sprint(low, ", ", high), "give finite ends, the lower first")
	return s
}

func (s Scaling) String() string {
	if s.low == s.high {
		return "standardised"
	}
	return fmt.Sprintf("scaled to [%g, %g]", s.low, s.high)
}

// Fit measures the features of train. It is an error if train is a Gram matrix.
func (s Scaling) Fit(train *Data) (*Scaler, error) {
	if s.keep(train.Err()); s.err != nil {
		return nil, s.err
	}
	in := inputsOf(train)
	x, err := in.features(train)
	if err == nil {
		err = checkScalable(x)
	}
	if err != nil {
		return nil, err
	}
	r := scalerRecord{Inputs: in, Name: s.String(), Target: s.low/2 + s.high/2}
	columns := x.Matrix().Transpose()
	for j := range columns.Rows {
		centre, spread := s.measure(columns.Row(j))
		if !finite(centre) || !finite(spread) {
			return nil, fmt.Errorf("feature %d is too large to scale: its spread overflows; divide it by a power of ten first", j)
		}
		if spread == 0 {
			spread = 1
		}
		r.Centres, r.Spreads = append(r.Centres, centre), append(r.Spreads, spread)
	}
	return &Scaler{r}, nil
}

// measure returns the value that goes to the middle of the target, and the distance that becomes 1.
func (s Scaling) measure(column []float64) (centre, spread float64) {
	least, most, n := column[0], column[0], float64(len(column))
	for _, v := range column {
		least, most, centre = min(least, v), max(most, v), centre+v/n
	}
	if s.low != s.high || least == most {
		return least + (most-least)/2, (most - least) / max(s.high-s.low, math.SmallestNonzeroFloat64)
	}
	for _, v := range column {
		relative := (v - centre) / (most - least)
		spread += relative * relative / n
	}
	return centre, math.Sqrt(spread) * (most - least)
}

// FitApply fits on train and returns both sets scaled, so that it can take the results of [Data.Split].
// An error is kept in the results; see [Data.Err].
func (s Scaling) FitApply(train, test *Data) (scaledTrain, scaledTest *Data) {
	scaler, err := s.Fit(train)
	if err != nil {
		return &Data{err: err}, &Data{err: err}
	}
	return scaler.Apply(train), scaler.Apply(test)
}

// Scaler is a fitted [Scaling].
type Scaler struct{ r scalerRecord }

// scalerRecord maps feature j to Target + (x − Centres[j])/Spreads[j].
type scalerRecord struct {
	Inputs  inputs           `json:"inputs"`
	Name    string           `json:"name"`
	Target  float64          `json:"target"`
	Centres modelfile.Floats `json:"centres"`
	Spreads modelfile.Floats `json:"spreads"`
}

// Apply returns data with its features scaled. Sparse rows become dense. An error is kept in the result.
func (s *Scaler) Apply(data *Data) *Data {
	return data.derive(func(d *Data) error {
		x, err := s.r.Inputs.features(d)
		if err == nil {
			err = checkScalable(x)
		}
		if err != nil {
			return err
		}
		scaled := linalg.New(x.Len(), x.Width())
		for i := range scaled.Rows {
			row := scaled.Row(i)
			x.CopyRow(row, i)
			for j, v := range row {
				row[j] = s.r.Target + (v-s.r.Centres[j])/s.r.Spreads[j]
			}
		}
		if i, j, found := scaled.NonFinite(); found {
			return fmt.Errorf("feature %d of row %d overflows when scaled: it is far outside the training range; check its unit", j, i)
		}
		if d.x, d.openWidth = (rows.Set{Dense: scaled}), false; s.r.Inputs.Names != nil {
			d.names = s.r.Inputs.Names
		}
		return nil
	})
}

func (s *Scaler) String() string {
	return fmt.Sprintf("%s, %s", words.Plural(s.r.Inputs.Width, "feature"), s.r.Name)
}

func checkScalable(x rows.Set) error {
	if x.Sparse == nil {
		return nil
	}
	if need := 2 * limit.Floats(x.Len(), x.Width()); limit.Check(context.Background(), need, "", "") != nil {
		return fmt.Errorf("%w: scaling makes sparse rows dense, which needs %s: leave them unscaled, or use a normalised kernel", ErrTooLarge, limit.Size(need))
	}
	return nil
}

func (r scalerRecord) check() error {
	if len(r.Centres) != r.Inputs.Width || len(r.Spreads) != r.Inputs.Width {
		return errors.New("the scaling does not cover the features")
	}
	return r.Inputs.check()
}
