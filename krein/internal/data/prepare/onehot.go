package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Encoder replaces some columns by a feature "column=value" for each of their categories.
type Encoder struct {
	Inputs       dataset.Inputs
	Columns      []Encoding // one for each input
	RefuseUnseen bool
}

// Encoding is what becomes of one column.
type Encoding struct {
	Encoded    bool
	Categories []string
	IsText     bool // in training
}

// FitEncoder finds the categories that rows of positive weight have in the named columns, or in every column of text.
func FitEncoder(ctx context.Context, data *dataset.Set, names []string, refuseUnseen bool) (*Encoder, error) {
	t, which, err := trainingTable(ctx, data, names)
	if err != nil {
		return nil, err
	}
	e := &Encoder{Inputs: dataset.InputsOf(data), RefuseUnseen: refuseUnseen}
	for j, c := range t.Columns {
		encoding := Encoding{Encoded: slices.Contains(which, j) || names == nil && c.IsText, IsText: c.IsText}
		if encoding.Encoded && c.Doubt != "" {
			return nil, errors.New(c.Doubt)
		}
		if encoding.Encoded {
			encoding.Categories, _ = c.Categories(data)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e.Columns = append(e.Columns, encoding)
	}
	return e, e.Validate()
}

// names returns the names of the results, and the place of the first that each input gives.
func (e *Encoder) names() (names []string, starts []int) {
	for j, name := range dataset.ColumnNames(e.Inputs.Names, e.Inputs.Width) {
		starts = append(starts, len(names))
		if !e.Columns[j].Encoded {
			names = append(names, name)
		}
		for _, category := range e.Columns[j].Categories {
			names = append(names, name+"="+category)
		}
	}
	return names, starts
}

// Transform implements Step. The result is raw only if another column has text or gaps.
func (e *Encoder) Transform(ctx context.Context, data *dataset.Set) (*dataset.Set, error) {
	t, err := tableFor(ctx, e.Inputs, data)
	if err != nil {
		return nil, err
	}
	found, others := make([][]int32, t.Width()), &dataset.RawTable{Rows: t.Rows}
	for j, encoding := range e.Columns {
		c := &t.Columns[j]
		if !encoding.Encoded {
			c.IsText = encoding.IsText
			others.Columns = append(others.Columns, *c)
			continue
		}
		found[j] = c.Find(encoding.Categories, t.Rows)
		if err := cmp.Or(ctx.Err(), e.checkSeen(c, found[j], encoding.Categories)); err != nil {
			return nil, err
		}
	}
	names, starts := e.names()
	sparse := others.IsNumeric() && len(names) > max(256, 4*t.Width())
	bytes := limit.Floats(t.Rows, len(names))
	if sparse {
		bytes = 12 * float64(t.Rows) * float64(t.Width())
	}
	err = limit.Check(ctx, bytes, "the one-hot encoding in "+words.Plural(len(names), "feature"),
		"drop the columns that have most values, put Impute first")
	switch {
	case err != nil:
		return nil, err
	case sparse:
		return data.WithSamples(encodeSparse(t, found, starts, len(names)), names), nil
	case others.IsNumeric():
		return data.WithSamples(encodeDense(t, found, starts, len(names)), names), nil
	}
	encoded := &dataset.RawTable{Rows: t.Rows}
	for j, encoding := range e.Columns {
		columns := t.Columns[j : j+1]
		if encoding.Encoded {
			columns = dataset.Indicators(found[j], names[starts[j]:][:len(encoding.Categories)], 0)
		}
		encoded.Columns = append(encoded.Columns, columns...)
	}
	return data.WithSamples(encoded, names), nil
}

func (e *Encoder) checkSeen(c *dataset.Column, found []int32, categories []string) error {
	i := slices.Index(found, dataset.Unseen)
	if i < 0 || !e.RefuseUnseen {
		return nil
	}
	return fmt.Errorf("row %d (counted from 0) has %.40q in column %q, where training had only %s: "+
		"correct it, or fit without RefuseUnseen", i, c.Text(i), c.Name, words.Excerpt(categories))
}

// eachEntry visits the features of row i that may not be 0, in order. An input that is not encoded has nothing found.
func eachEntry(t *dataset.RawTable, found [][]int32, starts []int, i int, visit func(feature int, value float64)) {
	for j, start := range starts {
		if found[j] == nil {
			visit(start, t.Columns[j].Numbers[i])
		} else if category := found[j][i]; category >= 0 {
			visit(start+int(category), 1)
		}
	}
}

func encodeDense(t *dataset.RawTable, found [][]int32, starts []int, width int) dataset.Samples {
	x := linalg.New(t.Rows, width)
	for i := range t.Rows {
		row := x.Row(i)
		eachEntry(t, found, starts, i, func(feature int, value float64) { row[feature] = value })
	}
	return dataset.Dense(x)
}

func encodeSparse(t *dataset.RawTable, found [][]int32, starts []int, width int) dataset.Samples {
	x := rows.NewSparse(width)
	x.Index, x.Value = make([]int32, 0, t.Rows*t.Width()), make([]float64, 0, t.Rows*t.Width())
	for i := range t.Rows {
		eachEntry(t, found, starts, i, func(feature int, value float64) { x.Add(int32(feature), value) })
		x.EndRow()
	}
	return dataset.NewVectors(rows.Set{Sparse: x})
}

// Validate implements Step.
func (e *Encoder) Validate() error {
	stray := func(c Encoding) bool { return !c.Encoded && len(c.Categories) > 0 }
	if len(e.Columns) != e.Inputs.Width || slices.ContainsFunc(e.Columns, stray) {
		return errors.New("the encodings do not match the columns")
	}
	if names, _ := e.names(); names == nil {
		return errors.New("no column has a value: give rows that have some")
	}
	return nil
}

func (e *Encoder) String() string {
	var encoded []string
	for j, name := range dataset.ColumnNames(e.Inputs.Names, e.Inputs.Width) {
		if c := e.Columns[j]; c.Encoded {
			encoded = append(encoded, fmt.Sprintf("%s (%s)", name, words.Plural(len(c.Categories), "value")))
		}
	}
	return "one-hot encode " + cmp.Or(words.Excerpt(encoded), "nothing, as no column holds text")
}
