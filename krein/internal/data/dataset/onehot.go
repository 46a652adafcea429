package dataset

import (
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// absentValues recognises the one-hot features "column=value" that data lacks because none of its rows has the value.
type absentValues struct {
	data *Set
	// complete says, of each column looked at so far, whether data's features account for every row's value.
	complete map[string]bool
}

// has reports whether a feature that the data lacks is known to be 0 in every row.
//
// The reader says which columns it encoded. For features that were encoded elsewhere the name is not enough: each row
// must show that it has another value.
func (a absentValues) has(feature string) bool {
	if a.data.isEncoded(feature) {
		return true
	}
	column, value, found := strings.Cut(feature, "=")
	isComparison := strings.TrimRight(column, "<>!~") != column || strings.HasPrefix(value, "=")
	if !found || isComparison {
		return false
	}
	if _, done := a.complete[column]; !done {
		a.complete[column] = a.data.hasOneValueInEachRow(column)
	}
	return a.complete[column]
}

// isEncoded reports whether a feature stands for a value of a column that the reader encoded.
func (d *Set) isEncoded(feature string) bool {
	return slices.ContainsFunc(d.OneHot, func(column string) bool { return isValueOf(column, feature) })
}

func isValueOf(column, feature string) bool { return strings.HasPrefix(feature, column+"=") }

// valuesOf lists the features named "column=value".
func (d *Set) valuesOf(column string) []int {
	return lists.Where(len(d.Names), func(j int) bool { return isValueOf(column, d.Names[j]) })
}

// hasOneValueInEachRow reports whether, in every row, one feature "column=value" is 1 and the others are 0.
func (d *Set) hasOneValueInEachRow(column string) bool {
	features := d.valuesOf(column)
	if len(features) == 0 {
		return false
	}
	x := d.X().Columns(features)
	for i := range x.Len() {
		if slices.ContainsFunc(x.Stored(i), isNotBinary) || lists.Sum(x.Stored(i)) != 1 {
			return false
		}
	}
	return true
}

// oneHotAmong returns the one-hot columns that have all their values among the given features.
func (d *Set) oneHotAmong(which []int) []string {
	kept := places(which)
	isCut := func(column string) bool { return !hasAll(kept, d.valuesOf(column)) }
	return slices.DeleteFunc(slices.Clone(d.OneHot), isCut)
}

// AreIndicators reports whether the features from, …, to−1 can stand for values of a text column: the reader made
// them so, or they hold only 0 and 1.
func (d *Set) AreIndicators(from, to int) bool {
	if len(d.OneHot) > 0 && d.isEncoded(d.Names[from]) {
		return true
	}
	x := d.X().Columns(lists.Span(from, to))
	for i := range x.Len() {
		if slices.ContainsFunc(x.Stored(i), isNotBinary) {
			return false
		}
	}
	return true
}

func isNotBinary(v float64) bool { return v != 0 && v != 1 }
