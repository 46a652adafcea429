package krein

import (
	"context"
	"errors"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/prepare"
)

// Scaling is a recipe for bringing features to a common scale. It is fitted on training rows only, each
// counted by its sample weight. A feature that is constant there, up to rounding, is moved to the middle of the target
// and not stretched.
type Scaling struct {
	firstError
	target prepare.Target
}

// Standardise gives each feature mean 0 and variance 1.
func Standardise() Scaling { return Scaling{} }

// ScaleTo maps each feature's smallest value to low and its largest to high.
func ScaleTo(low, high float64) Scaling {
	s := Scaling{target: prepare.Target{Low: low, High: high}}
	valid := low < high && check.Finite(high-low)
	s.require(valid, "ScaleTo", fmt.Sprint(low, ", ", high), "give finite ends, the lower first")
	return s
}

// Jointly measures all the features' values together, and so gives every feature the same shift and factor. Use it
// for features in one unit, such as an image's pixels. As a [Step] it needs numbers with no gaps.
func (s Scaling) Jointly() Scaling {
	s.target.Joint = true
	return s
}

// String says what the features become, as in "standardised".
func (s Scaling) String() string { return s.target.String() }

// Fit measures the features of train. It is an error if train is a Gram matrix.
func (s Scaling) Fit(train *Data) (*Scaler, error) { return s.fit(context.Background(), train) }

func (s Scaling) fit(ctx context.Context, train *Data) (*Scaler, error) {
	s.keep(train.Err())
	if s.err != nil {
		return nil, s.err
	}
	record, err := prepare.FitScaler(ctx, s.target, &train.s)
	if err != nil {
		return nil, err
	}
	return &Scaler{record}, nil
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
type Scaler struct{ r prepare.Scaler }

// Apply returns data with its features scaled. Sparse rows become dense. An error is kept in the result.
func (s *Scaler) Apply(data *Data) *Data { return s.apply(context.Background(), data) }

func (s *Scaler) apply(ctx context.Context, data *Data) *Data {
	if err := s.check(); err != nil {
		return &Data{err: err}
	}
	return data.derive(func(d *dataset.Set) error { return s.r.Apply(ctx, d) })
}

func (s *Scaler) check() error {
	if s == nil || s.r.Inputs.Width == 0 {
		return errors.New("the Scaler is nil or empty: get one from a Scaling's Fit, and check its error")
	}
	return nil
}

// String gives the number of features and what they become.
func (s *Scaler) String() string {
	if err := s.check(); err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s, %s", words.Plural(s.r.Inputs.Width, "feature"), s.r.Name)
}
