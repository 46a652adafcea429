package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Outputs describes the targets of a regression with several outputs. It is zero if a row has one label, or none.
type Outputs struct {
	Count int
	Names []string // nil if they have none
}

// Texts returns the targets' names, which are y1, y2, … if they have none.
func (o Outputs) Texts() []string {
	texts := slices.Clone(o.Names)
	for k := len(texts); k < o.Count; k++ {
		texts = append(texts, fmt.Sprint("y", k+1))
	}
	return texts
}

// Find returns the number of the target that Texts calls name.
func (o Outputs) Find(name string) (int, error) {
	if o.Count == 0 {
		return 0, fmt.Errorf("Target(%q): there are not several targets to choose from: leave it out", name)
	}
	k := slices.Index(o.Texts(), name)
	if k < 0 {
		return 0, fmt.Errorf("Target(%q): there is no such target: give one of %s", name, words.Excerpt(o.Texts()))
	}
	return k, nil
}

// In returns where each of o's targets is among other's: by name if both have names, and otherwise by position.
func (o Outputs) In(other Outputs) ([]int, error) {
	places := lists.Span(0, o.Count)
	found := o.Count == other.Count
	if o.Names != nil && other.Names != nil {
		for k, name := range o.Names {
			places[k] = slices.Index(other.Names, name)
		}
		found = !slices.Contains(places, -1)
	}
	if !found {
		return nil, fmt.Errorf("the targets %s do not match the targets %s: give both the same ones",
			words.Excerpt(o.Texts()), words.Excerpt(other.Texts()))
	}
	return places, nil
}

// Validate returns an error unless there are no targets, or two or more with distinct names or none.
func (o Outputs) Validate() error {
	distinct := len(o.Names) == o.Count && len(lists.SortedSet(o.Names)) == o.Count && !slices.Contains(o.Names, "")
	if o.Count < 0 || o.Count == 1 || o.Names != nil && !distinct {
		return fmt.Errorf("there are %s for %s: give each a name of its own, or give none",
			words.Plural(len(lists.SortedSet(o.Names)), "distinct name"), words.Plural(o.Count, "target"))
	}
	return nil
}

// SetTargets takes over finite targets, with a row for each sample, in place of any labels. One column is labels.
func (d *Set) SetTargets(y linalg.Matrix, names []string) error {
	if y.Rows != d.Len() {
		return fmt.Errorf("the targets have %s for %s: give a row for each sample and a column for each target",
			words.Plural(y.Rows, "row"), words.Plural(d.Len(), "sample"))
	}
	if y.Cols == 1 && len(names) <= 1 {
		return d.SetLabels(y.Transpose().Data)
	}
	err := d.SetLabels(nil)
	d.Outputs, d.TargetValues = Outputs{y.Cols, append([]string(nil), names...)}, y
	return errors.Join(err, d.Outputs.Validate())
}

// Target returns the data with the target of the given number as its label.
func (d *Set) Target(k int) *Set {
	one := *d
	one.Y = d.TargetValues.Take(nil, []int{k}).Data
	one.Outputs, one.TargetValues = Outputs{}, linalg.Matrix{}
	return &one
}

// CheckSupervised is CheckLabelled for a method that also takes several targets.
func (d *Set) CheckSupervised() error {
	if d.Outputs.Count > 0 {
		return d.CheckWeighted()
	}
	return d.CheckLabelled()
}

// TargetMatrix returns the numeric label or the targets of each row. The caller must not change them.
func (d *Set) TargetMatrix() (linalg.Matrix, error) {
	if d.Outputs.Count > 0 {
		return d.TargetValues, d.CheckWeighted()
	}
	y, err := d.Targets()
	if err != nil {
		return linalg.Matrix{}, err
	}
	return linalg.Wrap(len(y), 1, y), nil
}

// ErrSeveralTargets marks the refusal of several targets by a method that takes one label.
var ErrSeveralTargets = errors.New("several targets")

func (d *Set) refuseSeveralTargets() error {
	return fault.New(ErrSeveralTargets,
		"the data has %d targets a row, and this method takes one label: choose one with Target(%q), "+
			"or regress them all with a network, a ridge or a Gaussian process", d.Outputs.Count, d.Outputs.Texts()[0])
}

// appendTargets returns the targets of d and then those of other, in the order of d's columns.
func (d *Set) appendTargets(other *Set) (linalg.Matrix, error) {
	if d.Outputs.Count == 0 && other.Outputs.Count == 0 {
		return linalg.Matrix{}, nil
	}
	if d.Outputs.Count == 0 || other.Outputs.Count == 0 {
		return linalg.Matrix{}, errors.New("only one of the two has several targets: give them to both, or neither")
	}
	places, err := d.Outputs.In(other.Outputs)
	if err != nil {
		return linalg.Matrix{}, err
	}
	return rows.Set{Dense: d.TargetValues}.Append(rows.Set{Dense: other.TargetValues.Take(nil, places)}).Dense, nil
}
