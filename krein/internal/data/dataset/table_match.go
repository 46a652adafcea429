package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
)

// NameKey is a column's name without its case, spaces, hyphens and underscores.
func NameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(norm.NFKC.String(name)))
}

// Directory finds columns by name: as spelled if possible, and otherwise by NameKey.
type Directory struct {
	names        []string
	exact, loose map[string]int
}

// NewDirectory indexes the names.
func NewDirectory(names []string) Directory {
	return Directory{names, places(names), places(lists.Map(names, NameKey))}
}

// Directory indexes the columns, which are x1, x2, … if they have no names.
func (d *Set) Directory() Directory { return NewDirectory(ColumnNames(d.Names, d.Width())) }

// Has reports whether any column has the name.
func (d Directory) Has(name string) bool {
	_, found := d.loose[NameKey(name)]
	return found
}

// Find returns the place of the one column that has the name.
func (d Directory) Find(name string) (int, error) {
	j, found := d.exact[name]
	if !found {
		j, found = d.loose[NameKey(name)]
	}
	switch {
	case !found:
		return 0, fmt.Errorf("there is no column %q: the columns are %s", name, words.Excerpt(d.names))
	case j == repeated:
		return 0, fmt.Errorf("several columns are called %q: rename all but one", name)
	}
	return j, nil
}

// Table returns the columns of data, raw or not, in the training order and under their training names. The caller may
// replace the columns of the result, but not change their cells.
func (in Inputs) Table(data *Set) (*RawTable, error) {
	t := data.Table()
	switch {
	case t == nil:
		x, err := in.Features(data)
		if err != nil {
			return nil, err
		}
		return TableOf(x, in.Names), nil
	case in.Names != nil && data.Names != nil && !slices.Equal(in.Names, data.Names):
		return in.columnsByName(t, NewDirectory(data.Names))
	case t.Width() != in.Width:
		return nil, fmt.Errorf("the data has %s but the model takes %s, and without names on both sides they go by "+
			"position: leave out any label and id",
			words.Plural(t.Width(), "column"), words.Plural(in.Width, "feature"))
	}
	return t.renamed(ColumnNames(in.Names, in.Width)), nil
}

func (in Inputs) columnsByName(t *RawTable, given Directory) (*RawTable, error) {
	matched, wanted := &RawTable{Rows: t.Rows}, NewDirectory(in.Names)
	taken := map[int]string{}
	for len(matched.Columns) < in.Width {
		rest := in.Names[len(matched.Columns):]
		j, err := given.Find(rest[0])
		if other, twice := taken[j]; err == nil && twice {
			err = fmt.Errorf("its column %q cannot be both %q and %q: spell the names as in training",
				given.names[j], other, rest[0])
		}
		columns := []Column{t.Columns[j]}
		if err == nil {
			taken[j] = rest[0]
		} else if !given.Has(rest[0]) {
			columns, err = t.indicators(rest, given, wanted, err)
		}
		if err != nil {
			return nil, fmt.Errorf("the data lacks a feature that the model needs: %w", err)
		}
		matched.Columns = append(matched.Columns, columns...)
	}
	return matched.renamed(in.Names), nil
}

// indicators makes the leading features "column=value" of a model whose training file was one-hot encoded as it was
// read. It returns absent unless the table has that column, and the model takes it in no other form.
func (t *RawTable) indicators(features []string, given, wanted Directory, absent error) ([]Column, error) {
	name, _, _ := strings.Cut(features[0], "=")
	j, err := given.Find(name)
	var values []string
	for len(values) < len(features) && isValueOf(name, features[len(values)]) {
		values = append(values, features[len(values)][len(name)+1:])
	}
	if err != nil || wanted.Has(name) || len(values) == 1 && !t.Columns[j].IsText {
		return nil, absent
	}
	return Indicators(t.Columns[j].Find(values, t.Rows), features[:len(values)], math.NaN()), nil
}

// Indicators returns a column of 0 and 1 for each of the names, given what Column.Find found. Every column has the
// value blank in a row that is Blank.
func Indicators(found []int32, names []string, blank float64) []Column {
	columns := make([]Column, len(names))
	for k, name := range names {
		columns[k] = Column{Name: name, Numbers: make([]float64, len(found))}
		for i, category := range found {
			switch category {
			case int32(k):
				columns[k].Numbers[i] = 1
			case Blank:
				columns[k].Numbers[i] = blank
			}
		}
	}
	return columns
}
