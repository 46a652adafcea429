package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
)

// Statistic is what fills a gap among numbers.
type Statistic int

// The statistics.
const (
	Mean Statistic = iota
	Median
	MostFrequent
	Constant
)

// Imputation says how gaps are to be filled.
type Imputation struct {
	Columns   []string // nil for all
	Statistic Statistic
	Number    float64 // for Constant
	Text      string  // fills a gap among categories; if it is empty, the most frequent does
}

// Imputer fills the gaps in some columns.
type Imputer struct {
	Inputs dataset.Inputs
	Fills  []Fill
}

// Fill is what goes into the gaps of one column.
type Fill struct {
	Column int
	Number float64
	Text   string // empty in a column of numbers
	// Ignored marks a column that had no values in training. It becomes all 0, as no model has learnt what they mean.
	Ignored bool
}

// Fit finds each column's fill from the rows of positive weight.
func (p Imputation) Fit(ctx context.Context, data *dataset.Set) (*Imputer, error) {
	t, which, err := trainingTable(ctx, data, p.Columns)
	if err != nil {
		return nil, err
	}
	if p.Columns == nil {
		which = lists.Span(0, t.Width())
	}
	m := &Imputer{Inputs: dataset.InputsOf(data)}
	for _, j := range which {
		fill, err := p.fillFor(&t.Columns[j], data)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		fill.Column = j
		m.Fills = append(m.Fills, fill)
	}
	return m, nil
}

func (p Imputation) fillFor(c *dataset.Column, data *dataset.Set) (Fill, error) {
	if c.IsText && p.Text != "" {
		return Fill{Text: p.Text}, nil
	}
	if c.IsText {
		categories, weights := c.Categories(data)
		if categories == nil {
			return Fill{Ignored: true}, nil
		}
		return Fill{Text: categories[floats.MaxIdx(weights)]}, nil
	}
	numbers, err := c.AsNumbers(data.Len())
	if err != nil {
		return Fill{}, err
	}
	present := make([]Weighted, 0, len(numbers))
	total := 0.0
	for i, v := range numbers {
		if w := data.Weight(i); w > 0 && !math.IsNaN(v) {
			present, total = append(present, Weighted{v, w}), total+w
		}
	}
	switch {
	case len(present) == 0:
		return Fill{Ignored: true}, nil
	case p.Statistic == Constant:
		return Fill{Number: p.Number}, nil
	case p.Statistic == Mean:
		return Fill{Number: mean(present, total)}, nil
	case p.Statistic == Median:
		return Fill{Number: WeightedMedian(distinct(present), total/2, 1e-10*total)}, nil
	}
	byWeight := func(a, b Weighted) int { return cmp.Compare(a.Weight, b.Weight) }
	return Fill{Number: slices.MaxFunc(distinct(present), byWeight).Value}, nil // the least of equals
}

// Transform implements Step.
func (m *Imputer) Transform(ctx context.Context, data *dataset.Set) (*dataset.Set, error) {
	t, err := tableFor(ctx, m.Inputs, data)
	if err != nil {
		return nil, err
	}
	for _, fill := range m.Fills {
		if err := cmp.Or(ctx.Err(), fill.apply(&t.Columns[fill.Column], t.Rows)); err != nil {
			return nil, err
		}
	}
	return data.WithSamples(t, m.Inputs.Names), nil
}

// apply gives c, which has n rows, new cells.
func (f Fill) apply(c *dataset.Column, n int) error {
	switch {
	case f.Ignored:
		*c = dataset.Column{Name: c.Name, Numbers: make([]float64, n)}
		return nil
	case f.Text != "":
		codes := make([]int32, n)
		for i := range codes {
			codes[i] = c.Code(i)
			if c.IsBlank(i) {
				codes[i] = int32(len(c.Words))
			}
		}
		c.IsText, c.Codes, c.Words = true, codes, append(slices.Clip(c.Words), dataset.Word{Text: f.Text})
		return nil
	}
	numbers, err := c.AsNumbers(n)
	if err != nil {
		return err
	}
	c.IsText, c.Numbers, c.Codes = false, slices.Clone(numbers), slices.Clone(c.Codes)
	for i, v := range numbers {
		if math.IsNaN(v) {
			c.Numbers[i] = f.Number
			if c.Codes != nil {
				c.Codes[i] = dataset.NoWord
			}
		}
	}
	return nil
}

// Validate implements Step.
func (m *Imputer) Validate() error {
	if slices.ContainsFunc(m.Fills, func(f Fill) bool { return f.Column < 0 || f.Column >= m.Inputs.Width }) {
		return errors.New("an imputed column is not among the inputs")
	}
	return nil
}

func (m *Imputer) String() string {
	names := dataset.ColumnNames(m.Inputs.Names, m.Inputs.Width)
	return "fill any gap in " + words.Excerpt(lists.Map(m.Fills, func(f Fill) string {
		if f.Ignored {
			return names[f.Column] + " throughout with 0 (it had no values)"
		}
		return names[f.Column] + " with " + cmp.Or(f.Text, fmt.Sprintf("%.4g", f.Number))
	}))
}
