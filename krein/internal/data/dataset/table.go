package dataset

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// RawTable is the Samples that are rows of a raw table, which may hold text and missing values.
type RawTable struct {
	Rows    int
	Columns []Column
}

// ColumnNames returns the names, or x1, x2, … for so many columns that have none.
func ColumnNames(names []string, width int) []string {
	for j := len(names); j < width; j++ {
		names = append(names, "x"+strconv.Itoa(j+1))
	}
	return names
}

// TableOf copies features, in which NaN is a missing value. The names may be nil.
func TableOf(x rows.Set, names []string) *RawTable {
	t := &RawTable{Rows: x.Len()}
	transposed := x.Matrix().Transpose()
	for j, name := range ColumnNames(names, x.Width()) {
		t.Columns = append(t.Columns, Column{Name: name, Numbers: transposed.Row(j)})
	}
	return t
}

// Table returns the samples if they are a raw table, and otherwise nil.
func (d *Set) Table() *RawTable {
	t, _ := d.Samples.(*RawTable)
	return t
}

// WithSamples returns the same rows, with their labels, weights and tags, described by other samples.
func (d *Set) WithSamples(samples Samples, names []string) *Set {
	described := *d
	described.Samples, described.Names, described.Image = samples, names, ImageShape{}
	described.OneHot, described.Numbering, described.OpenWidth, described.Notes = nil, "", false, nil
	return &described
}

// Settled returns d with features in place of a raw table that holds only numbers, and otherwise d itself.
func (d *Set) Settled() *Set {
	t := d.Table()
	if t == nil || !t.IsNumeric() {
		return d
	}
	return d.WithSamples(Dense(t.Matrix()), d.Names)
}

// IsNumeric reports whether every column is one of numbers, and complete.
func (t *RawTable) IsNumeric() bool {
	return !slices.ContainsFunc(t.Columns, func(c Column) bool { return c.IsText || c.hasGap() })
}

// Matrix returns the cells, with NaN for those that are not numbers.
func (t *RawTable) Matrix() linalg.Matrix {
	m := linalg.New(t.Rows, len(t.Columns))
	for i := range t.Rows {
		row := m.Row(i)
		for j := range row {
			row[j] = t.Columns[j].Number(i)
		}
	}
	return m
}

// features returns the cells for a model that takes only numbers.
func (t *RawTable) features() (rows.Set, error) {
	for _, c := range t.Columns {
		if c.IsText && c.firstWord() >= 0 {
			_, advice := t.Kind()
			return rows.Set{}, fmt.Errorf("numbers are needed here, but %s", advice)
		}
		numbers, err := c.AsNumbers(t.Rows)
		if err != nil {
			return rows.Set{}, err
		}
		if i := slices.IndexFunc(numbers, math.IsNaN); i >= 0 {
			_, advice := t.Kind()
			return rows.Set{}, fmt.Errorf("row %d (counted from 0) has no number in column %q: %s", i, c.Name, advice)
		}
	}
	return rows.Set{Dense: t.Matrix()}, nil
}

// Len implements Samples.
func (t *RawTable) Len() int { return t.Rows }

// Width implements Samples.
func (t *RawTable) Width() int { return len(t.Columns) }

// Take implements Samples.
func (t *RawTable) Take(which []int) Samples {
	return &RawTable{len(which), lists.Map(t.Columns, func(c Column) Column { return c.take(which) })}
}

// Permute implements Columnar.
func (t *RawTable) Permute(column int, order []int) Samples {
	permuted := &RawTable{t.Rows, slices.Clone(t.Columns)}
	permuted.Columns[column] = t.Columns[column].take(order)
	return permuted
}

func (t *RawTable) renamed(names []string) *RawTable {
	renamed := &RawTable{t.Rows, slices.Clone(t.Columns)}
	for j, name := range names {
		renamed.Columns[j].Name = name
	}
	return renamed
}

// Match implements Samples.
func (*RawTable) Match(in Inputs, data *Set) (Samples, error) { return in.Table(data) }

// Append implements Samples. Named columns are matched by name.
func (t *RawTable) Append(own, more *Set) (Samples, error) {
	other, err := InputsOf(own).Table(more)
	if err != nil || more.Width() != own.Width() {
		return nil, fmt.Errorf("the new rows have other columns (%s) than the old (%s): give both the same columns",
			more.describeFeatures(), own.describeFeatures())
	}
	joined := &RawTable{Rows: t.Rows + other.Rows}
	for j := range t.Columns {
		joined.Columns = append(joined.Columns, joinColumns(&t.Columns[j], t.Rows, &other.Columns[j], other.Rows))
	}
	return joined, nil
}

// irregular lists the columns of text, and the other columns that lack a number.
func (t *RawTable) irregular() (text, gappy []string) {
	for _, c := range t.Columns {
		if c.IsText {
			text = append(text, c.Name)
		} else if c.hasGap() {
			gappy = append(gappy, c.Name)
		}
	}
	return text, gappy
}

// Kind implements Samples. The advice names the steps that these columns need.
func (t *RawTable) Kind() (noun, advice string) {
	const raw = "raw columns"
	if t == nil {
		return raw, ""
	}
	text, gappy := t.irregular()
	var causes, steps []string
	if gappy != nil {
		causes, steps = append(causes, "missing values in "+words.Excerpt(gappy)), append(steps, "krein.Impute()")
	}
	if text != nil {
		causes, steps = append(causes, "text in "+words.Excerpt(text)), append(steps, "krein.OneHot()")
	}
	if steps == nil {
		return raw, "they hold only numbers, so read the file without Raw, or fit through krein.Chain"
	}
	return raw, fmt.Sprintf("the table has %s, so it first needs %s, as in krein.Chain(krein.Steps(%s), learner)",
		strings.Join(causes, " and "), strings.Join(steps, " and "), strings.Join(steps, ", "))
}

func (t *RawTable) String() string {
	shape := fmt.Sprintf("%s × %s", words.Plural(t.Rows, "row"), words.Plural(len(t.Columns), "raw column"))
	var gaps []string
	for _, c := range t.Columns {
		count := 0
		for i := range t.Rows {
			if c.IsBlank(i) || !c.IsText && c.Code(i) != NoWord && c.Words[c.Code(i)].IsGap {
				count++
			}
		}
		if count > 0 {
			gaps = append(gaps, fmt.Sprintf("%s (%s)", c.Name, words.Count(count)))
		}
	}
	if text, _ := t.irregular(); text != nil {
		shape += "\n  text: " + words.Excerpt(text)
	}
	if gaps != nil {
		shape += "\n  missing: " + words.Excerpt(gaps)
	}
	return shape
}
