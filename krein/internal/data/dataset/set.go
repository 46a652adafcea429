// Package dataset holds samples with their labels, names and weights, and matches them to what a model was fitted on.
package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Set is one or more samples. Its slices are shared and never changed: a setter is for a copy of the struct.
type Set struct {
	Samples   Samples
	OpenWidth bool      // trailing columns of zeros go unwritten, as in LIBSVM files
	Numbering Numbering // of the columns, in the LIBSVM file that they came from
	Names     []string
	OneHot    []string   // the text columns for which Names has a feature "column=value" for every value
	Image     ImageShape // if the rows were read from image files
	Y         []float64
	Text      []string // distinct text labels, which Y then indexes; some may have no rows
	Weights   []float64
	// With several targets a row, Y is nil and TargetValues has a column for each of Outputs.
	Outputs      Outputs
	TargetValues linalg.Matrix
	RowTags
	// MissingMarks is set if a raw table was read with marks of its own.
	MissingMarks []string
	// FoldClasses is set in a fold of a cross-validation, to the distinct labels of the data that was divided.
	FoldClasses []float64
	Notes       []string `digest:"-"` // lines for String: where the data came from and how it was read
	cache       *cache   `digest:"-"`
}

// Numbering says which index a LIBSVM file gives the first column. It is empty for data from anywhere else.
type Numbering string

// The numberings.
const (
	OneBased  Numbering = "one-based"
	ZeroBased Numbering = "zero-based"
)

// Len returns the number of samples.
func (d *Set) Len() int {
	if d.Samples == nil {
		return 0
	}
	return d.Samples.Len()
}

// Width returns the number of features, or of a Gram matrix's columns.
func (d *Set) Width() int {
	if d.Samples == nil {
		return 0
	}
	return d.Samples.Width()
}

// WithFeatures returns the same samples, described by other features.
func (d *Set) WithFeatures(x linalg.Matrix, names []string) *Set {
	return &Set{
		Samples: Dense(x), Names: names, Y: d.Y, Text: d.Text, Weights: d.Weights, FoldClasses: d.FoldClasses,
		RowTags: d.RowTags, Outputs: d.Outputs, TargetValues: d.TargetValues,
	}
}

// SetLabels copies numeric labels, which may be nil.
func (d *Set) SetLabels(y []float64) error {
	if y != nil && len(y) != d.Len() {
		return fmt.Errorf("there are %d labels for %d rows: give one for each row", len(y), d.Len())
	}
	i := check.FirstNonFinite(y)
	if i >= 0 {
		return fmt.Errorf("the label of row %d (counted from 0) is %v: remove the row or give it a label", i, y[i])
	}
	d.Y, d.Text, d.FoldClasses = slices.Clone(y), nil, nil
	d.Outputs, d.TargetValues = Outputs{}, linalg.Matrix{}
	return nil
}

// SetTextLabels numbers text labels in sorted order.
func (d *Set) SetTextLabels(labels []string) error { return d.SetTextLabelsLike(nil, labels) }

// SetTextLabelsLike numbers text labels by their place in known, and any others after those, in sorted order.
func (d *Set) SetTextLabelsLike(known, labels []string) error {
	text, number := slices.Clip(known), places(known)
	for _, label := range lists.SortedSet(labels) {
		if _, found := number[label]; !found {
			number[label] = len(text)
			text = append(text, label)
		}
	}
	err := d.SetLabels(lists.Make(len(labels), func(i int) float64 { return float64(number[labels[i]]) }))
	d.Text = text
	return err
}

// repeated is the place of a value that occurs more than once.
const repeated = -1

// places maps each value to its index, or to repeated.
func places[T comparable](values []T) map[T]int {
	place := make(map[T]int, len(values))
	for at, value := range values {
		if _, seen := place[value]; seen {
			at = repeated
		}
		place[value] = at
	}
	return place
}

// hasAll reports whether each of the values has a place.
func hasAll[T comparable](place map[T]int, values []T) bool {
	return !slices.ContainsFunc(values, func(value T) bool { _, found := place[value]; return !found })
}

// SetNames copies the features' names.
func (d *Set) SetNames(names []string) error {
	if len(names) != d.Width() {
		return fmt.Errorf("WithNames: there are %d names for %d columns: give one for each", len(names), d.Width())
	}
	d.Names, d.OneHot = slices.Clone(names), nil
	if t := d.Table(); t != nil {
		d.Samples = t.renamed(names)
	}
	return nil
}

// SetWeights copies sample weights, which may be nil.
func (d *Set) SetWeights(weights []float64) error {
	if weights != nil && len(weights) != d.Len() {
		return fmt.Errorf("WithWeights: there are %d weights for %d rows: give one for each row", len(weights), d.Len())
	}
	i := slices.IndexFunc(weights, func(w float64) bool { return w < 0 || !check.Finite(w) })
	if i >= 0 {
		return fmt.Errorf("WithWeights: row %d has weight %v: give finite weights of 0 or more", i, weights[i])
	}
	d.Weights = slices.Clone(weights)
	return nil
}

// Labels returns each sample's label as text, or nil.
func (d *Set) Labels() []string { return labelTexts(d.Text, d.Y) }

// Weight returns the weight of row i.
func (d *Set) Weight(i int) float64 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[i]
}

// CheckLabelled returns an error unless the data has labels and a row of positive weight.
func (d *Set) CheckLabelled() error {
	if d.Outputs.Count > 0 {
		return d.refuseSeveralTargets()
	}
	if d.Y == nil {
		return errors.New("the data has no labels: give y to NewData, or name the label's column when reading")
	}
	return d.CheckWeighted()
}

// Targets returns the labels for regression. The caller must not change them.
func (d *Set) Targets() ([]float64, error) {
	if err := d.CheckLabelled(); err != nil {
		return nil, err
	}
	if d.Text != nil {
		return nil, fmt.Errorf("regression needs numeric labels, but these are text (%s): "+
			"use a classifier, or WithLabels", words.Excerpt(d.Text))
	}
	return d.Y, nil
}

// CountedRows returns the numbers of the rows of positive weight. A fit never sees the others.
func (d *Set) CountedRows() []int {
	return lists.Where(d.Len(), func(i int) bool { return d.Weight(i) > 0 })
}

// Counted returns the CountedRows, as data and as numbers in d.
func (d *Set) Counted() (*Set, []int) {
	members := d.CountedRows()
	if len(members) == d.Len() {
		return d, members
	}
	counted := d.Rows(members)
	counted.InheritCache(d, "rows of positive weight")
	return counted, members
}

// EachWeight returns every row's weight, in a new slice.
func (d *Set) EachWeight() []float64 { return lists.Make(d.Len(), d.Weight) }

// Shares returns the sample weights scaled to sum to 1.
func (d *Set) Shares() []float64 {
	weights := d.EachWeight()
	total := lists.Sum(weights)
	return lists.Map(weights, func(weight float64) float64 { return weight / total })
}

// CheckWeighted returns an error if every weight is 0.
func (d *Set) CheckWeighted() error {
	if d.Weights != nil && slices.Max(d.Weights) == 0 {
		return errors.New("every sample has weight 0: give some a weight above 0")
	}
	return nil
}

// AllRows returns 0, 1, …, Len−1.
func (d *Set) AllRows() []int { return lists.Span(0, d.Len()) }
