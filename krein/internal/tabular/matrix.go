package tabular

import (
	"math"
	"slices"
	"strconv"

	"github.com/kreinlab/kreinlab/krein/internal/input"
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
	if r.Purpose == Square && r.header == nil && r.Header == nil && x.Rows == x.Cols+1 && t.RowNames == nil && r.label == nil && x.Cols > 1 {
		if t.Names = identifiers(x.Row(0)); t.Names != nil {
			t.X.Dense = x.RowRange(1, x.Rows)
			r.note("the first row holds column names, not values")
		}
	}
	if x.Cols == wanted+1 && t.RowNames == nil && wanted > 1 && r.header != nil {
		if t.RowNames = identifiers(x.Take(nil, []int{0}).Data); t.RowNames != nil {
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
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return nil
	}
	return names
}

// Align returns where each wanted name is among those given. The result is nil if the two are in the same
// order, or can only be matched by position: they have no name in common, or one is just 0, 1, 2 and so on.
// Other differences are an error.
func Align(wanted, given []string) ([]int, error) {
	if wanted == nil || given == nil || slices.Equal(wanted, given) || arePositions(wanted) || arePositions(given) {
		return nil, nil
	}
	index := newDirectory(given)
	order, taken := make([]int, len(wanted)), map[int]bool{}
	var absent []string
	for i, name := range wanted {
		switch found := index.matches(name); {
		case len(found) == 0:
			absent = append(absent, name)
		case len(found) > 1 || taken[found[0]]:
			return nil, input.Errorf("the name %s is used twice: make the names distinct", input.Quote(name))
		default:
			order[i], taken[found[0]] = found[0], true
		}
	}
	switch len(absent) {
	case 0:
		return order, nil
	case len(wanted):
		return nil, nil
	}
	return nil, input.Errorf("some names match and these do not: %s: use the same names for both", input.List(absent))
}

func arePositions(names []string) bool {
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return true
}
