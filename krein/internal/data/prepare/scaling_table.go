package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// TableScaler is a Scaler that also takes raw tables, whose text and gaps it leaves as they are.
type TableScaler struct {
	Scaler Scaler
	IsText []bool // for each input; nil if the training data was not raw
}

// FitTableScaler measures each column of numbers on the rows that have a value and a positive weight. A joint
// target needs a table of complete numbers.
func FitTableScaler(ctx context.Context, target Target, data *dataset.Set) (*TableScaler, error) {
	if t := data.Table(); target.Joint && t != nil && !t.IsNumeric() {
		return nil, errors.New("a joint scaling needs numbers with no gaps: put it after Impute() and OneHot()")
	}
	if data.Table() == nil || target.Joint {
		s, err := FitScaler(ctx, target, data.Settled())
		return &TableScaler{Scaler: s}, err
	}
	t, _, err := trainingTable(ctx, data, nil)
	if err != nil {
		return nil, err
	}
	s := target.newScaler(data)
	for j := range t.Columns {
		centre, spread, err := target.measureColumn(ctx, &t.Columns[j], data)
		if err != nil {
			return nil, err
		}
		s.Centres, s.Spreads = append(s.Centres, centre), append(s.Spreads, spread)
	}
	return &TableScaler{s, lists.Map(t.Columns, func(c dataset.Column) bool { return c.IsText })}, nil
}

func (t Target) measureColumn(
	ctx context.Context, c *dataset.Column, data *dataset.Set,
) (centre, spread float64, err error) {
	if c.IsText {
		return 0, 1, nil
	}
	numbers, err := c.AsNumbers(data.Len())
	if err != nil {
		return 0, 0, err
	}
	present := &dataset.Set{Samples: dataset.Dense(linalg.Wrap(len(numbers), 1, numbers)), Weights: data.EachWeight()}
	for i, v := range numbers {
		if math.IsNaN(v) {
			present.Weights[i] = 0
		}
	}
	if slices.Max(present.Weights) == 0 {
		return 0, 1, nil
	}
	s, err := FitScaler(ctx, t, present)
	if err != nil {
		return 0, 0, cmp.Or(ctx.Err(),
			fmt.Errorf("column %q is too large to scale: divide it by a power of ten first", c.Name))
	}
	return s.Centres[0], s.Spreads[0], nil
}

// Transform implements Step.
func (s *TableScaler) Transform(ctx context.Context, data *dataset.Set) (*dataset.Set, error) {
	in := s.Scaler.Inputs
	if data.Table() == nil && !slices.Contains(s.IsText, true) {
		scaled := *data
		if err := s.Scaler.Apply(ctx, &scaled); err != nil {
			return nil, err
		}
		result := data.WithSamples(scaled.Samples, in.Names)
		result.Image = data.Image
		return result, nil
	}
	t, err := tableFor(ctx, in, data)
	if err != nil {
		return nil, err
	}
	for j := range t.Columns {
		c := &t.Columns[j]
		c.IsText = s.IsText != nil && s.IsText[j]
		if c.IsText {
			continue
		}
		if err := cmp.Or(ctx.Err(), s.scale(c, j, t.Rows)); err != nil {
			return nil, err
		}
	}
	return data.WithSamples(t, in.Names), nil
}

// scale gives c, which is input j and has n rows, new cells.
func (s *TableScaler) scale(c *dataset.Column, j, n int) error {
	numbers, err := c.AsNumbers(n)
	if err != nil {
		return err
	}
	*c = dataset.Column{Name: c.Name, Numbers: make([]float64, n)}
	for i, v := range numbers {
		c.Numbers[i] = s.Scaler.Target + (v-s.Scaler.Centres[j])/s.Scaler.Spreads[j]
		if math.IsInf(c.Numbers[i], 0) {
			return fmt.Errorf("column %q of row %d overflows when scaled: "+
				"it is far outside the training range; check its unit", c.Name, i)
		}
	}
	return nil
}

// Validate implements Step.
func (s *TableScaler) Validate() error {
	if s.IsText != nil && len(s.IsText) != s.Scaler.Inputs.Width {
		return errors.New("the scaling does not cover the columns")
	}
	return nil
}

func (s *TableScaler) String() string { return "numbers " + s.Scaler.Name }
