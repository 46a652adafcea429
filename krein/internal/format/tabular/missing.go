package tabular

import (
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// fillColumn replaces the NaNs in column j, which is feature inReference of the reference if there is one.
// It reports false if it needs the column's mean and there is none.
func (o *Options) fillColumn(x linalg.Matrix, j, inReference int) bool {
	fill := o.Fill
	switch {
	case o.Missing != FillMean:
	case o.Like != nil && inReference < len(o.Like.Means):
		fill = o.Like.Means[inReference]
	default:
		sum, count := 0.0, 0.0
		for i := range x.Rows {
			if v := x.At(i, j); !math.IsNaN(v) {
				sum, count = sum+v, count+1
			}
		}
		fill = sum / count
		if !check.Finite(fill) {
			return false
		}
	}
	for i := range x.Rows {
		if math.IsNaN(x.At(i, j)) {
			x.Set(i, j, fill)
		}
	}
	return true
}

// ResolveMissing applies the options for missing values to a table from a binary file, where NaN marks them.
func (t *Table) ResolveMissing(o Options) error {
	var kept []int
	gaps := 0
	for i := range t.X.Len() {
		found, err := t.checkRow(i, o)
		if err != nil {
			return err
		}
		gaps += found
		if found == 0 && o.Missing == Drop {
			kept = append(kept, i)
		}
	}
	switch {
	case gaps == 0:
	case o.Missing == Drop && kept == nil:
		return input.Errorf("every row has a missing value: fill the gaps instead")
	case o.Missing == Drop:
		t.Notes = append(t.Notes, "dropped "+words.Plural(t.X.Len()-len(kept), "row")+" for missing values")
		t.X = t.X.Take(kept)
		t.TakeLabels(kept)
	case !o.Raw && !math.IsNaN(o.Fill):
		t.Notes = append(t.Notes, "filled "+words.Plural(gaps, "missing value"))
		for j := range t.X.Width() {
			if !o.fillColumn(t.X.Dense, j, j) {
				return input.Errorf("column %d (counted from 1) has no values to take the mean of: "+
					"use FillMissing(value)", j+1)
			}
		}
	}
	return nil
}

// checkRow counts the missing values in a row, and refuses those that the options do not provide for.
func (t *Table) checkRow(i int, o Options) (gaps int, err error) {
	if t.Y != nil && math.IsNaN(t.Y[i]) || t.Weights != nil && math.IsNaN(t.Weights[i]) ||
		t.Text != nil && t.Text[i] == "" {
		gaps++
		if o.Missing != Drop {
			return 0, input.Errorf("row %d (counted from 1): the label or weight is missing: add DropMissing()", i+1)
		}
	}
	for j, v := range t.X.Stored(i) {
		if check.Finite(v) {
			continue
		}
		remedy := "add DropMissing(), FillMissing(value) or FillMean()"
		sparse := t.X.Sparse != nil
		switch {
		case math.IsInf(v, 0):
			remedy = "replace it"
		case o.Missing == Drop, (o.Raw || o.Missing != Refuse) && !sparse:
			gaps++
			continue
		case o.Purpose != Samples:
			remedy = "complete the matrix, or add FillMissing(value)"
		case sparse:
			remedy = "add DropMissing(), since a sparse matrix cannot be filled"
		}
		if sparse {
			index, _ := t.X.Sparse.Row(i)
			j = int(index[j])
		}
		return 0, input.Errorf("row %d, column %d (counted from 1) is %v: %s", i+1, j+1, v, remedy)
	}
	return gaps, nil
}

// TakeLabels keeps the labels, weights, ids and groups of the given rows, in that order.
func (t *Table) TakeLabels(which []int) {
	t.Y, t.Text, t.Weights = lists.Pick(t.Y, which), lists.Pick(t.Text, which), lists.Pick(t.Weights, which)
	t.IDs, t.Groups = lists.Pick(t.IDs, which), lists.Pick(t.Groups, which)
}
