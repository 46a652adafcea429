package krein

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// FromStrings copies samples that are strings, such as proteins or names, and the labels y, which may be nil.
// A letter is a Unicode code point, and case matters. It is an error if a string is not UTF-8, and [ErrTooLarge] if one
// has more than 100,000 letters.
func FromStrings(s []string, y []float64) (*Data, error) {
	samples, err := dataset.NewStrings(slices.Clone(s))
	return fromSamples(samples, y, err)
}

// FromSeries copies time series, each a matrix of time × channels, and the labels y, which may be nil.
// Their lengths may differ. It is an error if their channels do, or if a value is NaN or infinite, and [ErrTooLarge] if
// one has more than 100,000 time steps.
func FromSeries(s []mat.Matrix, y []float64) (*Data, error) {
	samples, err := dataset.NewSeries(copyMatrices(s))
	return fromSamples(samples, y, err)
}

// FromPointSets copies shapes, each a matrix of points × coordinates in any order of the points, and the labels y,
// which may be nil. Errors are as for [FromSeries].
func FromPointSets(s []mat.Matrix, y []float64) (*Data, error) {
	samples, err := dataset.NewPointSets(copyMatrices(s))
	return fromSamples(samples, y, err)
}

// FromValues makes samples of your own Go values, to be compared by a function of your own. The labels y may be nil.
// The slice is copied, but not what its values point to, which must not change afterwards.
func FromValues[T any](values []T, y []float64) (*Data, error) {
	items := make([]any, len(values))
	for i, value := range values {
		items[i] = value
	}
	return fromSamples(&dataset.Values{Items: items}, y, nil)
}

// FromDistances copies a square matrix of distances between samples. The labels y may be nil. It is an error unless
// the matrix is symmetric and not negative, with zeros on its diagonal; rounding is allowed for as in [FromGram].
//
// A model fitted on some of its rows can predict any others, and new samples through [FromDistanceBlock].
func FromDistances(d mat.Matrix, y []float64) (*Data, error) {
	m, err := copyMatrix(d, "the distance matrix")
	if err != nil {
		return nil, err
	}
	samples, err := dataset.NewDistances(m)
	return fromSamples(samples, y, err)
}

// FromDistanceBlock copies the distances from new samples, a row each, to the samples that a model was fitted on, a
// column each and in their order. The labels y may be nil.
func FromDistanceBlock(d mat.Matrix, y []float64) (*Data, error) {
	m, err := copyMatrix(d, "the block")
	if err != nil {
		return nil, err
	}
	samples, err := dataset.NewDistanceBlock(m)
	return fromSamples(samples, y, err)
}

// FromGramBlock copies the similarities of new samples, a row each, to the samples that a model was fitted on, a
// column each. Unlike [Data.Block] it needs no training matrix, so it suits a loaded model. The columns are in the
// order of the training rows, unless both were named by [Data.WithNames]. The labels y may be nil.
func FromGramBlock(k mat.Matrix, y []float64) (*Data, error) {
	m, err := copyMatrix(k, "the block")
	if err != nil {
		return nil, err
	}
	return fromSamples(dataset.NewBlock(m), y, nil)
}

func fromSamples(samples dataset.Samples, y []float64, err error) (*Data, error) {
	if err != nil {
		return nil, err
	}
	if samples.Len() == 0 {
		return nil, errors.New("the data is empty: give at least one sample")
	}
	return (&Data{s: dataset.Set{Samples: samples}}).WithLabels(y).result()
}

// copyMatrices copies users' matrices. One that is nil becomes empty.
func copyMatrices(matrices []mat.Matrix) []linalg.Matrix {
	copies := make([]linalg.Matrix, len(matrices))
	for i, m := range matrices {
		if check.IsNil(m) {
			continue
		}
		copies[i] = linalg.New(m.Dims())
		if c := copies[i]; len(c.Data) > 0 {
			mat.NewDense(c.Rows, c.Cols, c.Data).Copy(m)
		}
	}
	return copies
}

// HasFeatures reports whether the samples are vectors, as networks, scaling and kernels such as [RBF] need.
func (d *Data) HasFeatures() bool {
	_, ok := d.set().Samples.(*dataset.Vectors)
	return ok
}

// Strings returns the samples if they are strings, and otherwise nil.
func (d *Data) Strings() []string {
	if s, ok := d.set().Samples.(*dataset.Strings); ok {
		return slices.Clone(s.Items)
	}
	return nil
}

// Series returns the samples if they are series, as read-only views of time × channels, and otherwise nil.
func (d *Data) Series() []mat.Matrix {
	if s, ok := d.set().Samples.(*dataset.Series); ok {
		return readOnlyViews(s.Items)
	}
	return nil
}

// PointSets returns the samples if they are point sets, as read-only views of points × coordinates, and otherwise nil.
func (d *Data) PointSets() []mat.Matrix {
	if s, ok := d.set().Samples.(*dataset.PointSets); ok {
		return readOnlyViews(s.Items)
	}
	return nil
}

// Values returns the samples if they were given to [FromValues], and otherwise nil.
func (d *Data) Values() []any {
	if s, ok := d.set().Samples.(*dataset.Values); ok {
		return slices.Clone(s.Items)
	}
	return nil
}

func readOnlyViews(matrices []linalg.Matrix) []mat.Matrix {
	views := make([]mat.Matrix, len(matrices))
	for i, m := range matrices {
		views[i] = readOnly(m)
	}
	return views
}

// AsSeries returns d with each row of features as a series of one channel, in the order of the columns.
func (d *Data) AsSeries() *Data {
	return d.derive(func(s *dataset.Set) error {
		x, err := dataset.Features(s.Samples)
		if err != nil {
			return fmt.Errorf("AsSeries: %w", err)
		}
		m, items := x.Matrix(), make([]linalg.Matrix, x.Len())
		for i := range items {
			items[i] = linalg.Wrap(m.Cols, 1, m.Row(i))
		}
		s.Names, s.OneHot, s.Numbering, s.OpenWidth = nil, nil, "", false
		s.Samples, err = dataset.NewSeries(items)
		return err
	})
}

// AsFeatures returns d with each series as a row of features: its first channel, then its second, and so on.
// It is an error if their lengths differ.
func (d *Data) AsFeatures() *Data {
	return d.derive(func(s *dataset.Set) error {
		series, err := dataset.As[*dataset.Series](s.Samples)
		if err != nil {
			return fmt.Errorf("AsFeatures: %w", err)
		}
		first := series.Items[0]
		x := linalg.New(s.Len(), first.Rows*first.Cols)
		for i, m := range series.Items {
			if m.Rows != first.Rows {
				return fmt.Errorf("AsFeatures: series %d has %d time steps but series 0 has %d: "+
					"resample them to one length, or compare them by krein.DTW", i, m.Rows, first.Rows)
			}
			copy(x.Row(i), m.Transpose().Data)
		}
		s.Samples = dataset.Dense(x)
		return nil
	})
}
