package tabular

import (
	"math"
	"strconv"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// separateNames finds the row or column names of a matrix that are numbers, which only its shape gives away.
func (r *reader) separateNames() error {
	t := &r.table
	x := t.X.Dense
	wanted := x.Rows
	switch {
	case r.Purpose == Block && r.Like != nil:
		wanted = r.Like.Width
	case r.Purpose != Square:
		return nil
	}
	onlyValues := r.header == nil && r.Header == nil && t.RowNames == nil && r.label == nil
	if r.Purpose == Square && onlyValues && x.Rows == x.Cols+1 && x.Cols > 1 {
		t.Names = identifiers(x.Row(0))
		if t.Names != nil {
			t.X.Dense = x.RowRange(1, x.Rows)
			r.note("the first row holds column names, not values")
		}
	}
	if x.Cols == wanted+1 && t.RowNames == nil && wanted > 1 && r.header != nil {
		t.RowNames = identifiers(x.Take(nil, []int{0}).Data)
		if t.RowNames != nil {
			t.X.Dense, t.Names = x.Slice(0, x.Rows, 1, x.Cols).Clone(), t.Names[1:]
			r.note("the first column holds row names, not values")
		}
	}
	return nil
}

// identifiers returns the values as names if they are distinct whole numbers.
func identifiers(values []float64) []string {
	names := make([]string, len(values))
	for i, value := range values {
		if value != math.Trunc(value) {
			return nil
		}
		names[i] = strconv.FormatFloat(value, 'f', -1, 64)
	}
	if len(lists.SortedSet(names)) < len(names) {
		return nil
	}
	return names
}
