package krein

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/rows"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// Data is a set of samples: their features or their Gram matrix, and optionally labels, the features' names
// and sample weights. It never changes; its methods return new values.
//
// Like a recipe, Data keeps the first bad argument given to a generator or to a method that derives it.
// It is then empty, [Data.Err] returns the error, and so does whatever is asked to use it.
type Data struct {
	x         rows.Set    // features, or the visible entries of a Gram matrix
	openWidth bool        // trailing columns of zeros go unwritten, as in LIBSVM files
	gram      *similarity // nil for features
	names     []string
	y         []float64
	labels    []string // sorted text labels, which y then indexes
	weights   []float64
	notes     []string `digest:"-"` // lines for String: where the data came from and how it was read
	err       error
}

// NewData copies x, which has a row for each sample, and the labels y, which may be nil.
// It is an error if x is empty, if y has another length, or if a value is NaN or infinite.
func NewData(x mat.Matrix, y []float64) (*Data, error) {
	m, err := copyMatrix(x, "the data")
	if err != nil {
		return nil, err
	}
	return (&Data{x: rows.Set{Dense: m}}).WithLabels(y).result()
}

func failedData(format string, args ...any) *Data { return &Data{err: fmt.Errorf(format, args...)} }

// Err returns the first error made in deriving d, or nil.
func (d *Data) Err() error {
	switch {
	case d == nil:
		return errors.New("the data is nil: check the error of the call that made it")
	case d.err == nil && d.x.Len() == 0:
		return errors.New("the data has no rows: make it with NewData, Read or a generator")
	}
	return d.err
}

// result turns a kept error into a returned one.
func (d *Data) result() (*Data, error) {
	if err := d.Err(); err != nil {
		return nil, err
	}
	return d, nil
}

// derive returns a copy of d after change, or Data that keeps the error.
func (d *Data) derive(change func(*Data) error) *Data {
	if err := d.Err(); err != nil {
		return &Data{err: err}
	}
	derived := *d
	if err := change(&derived); err != nil {
		return &Data{err: err}
	}
	return &derived
}

// Len returns the number of samples.
func (d *Data) Len() int { return d.x.Len() }

// Width returns the number of features, or of a Gram matrix's columns.
func (d *Data) Width() int { return d.x.Width() }

// X returns the features, or the Gram matrix, as a read-only view with a row for each sample.
func (d *Data) X() mat.Matrix { return view{d.x} }

// Y returns the labels, or nil. A text label is given as its position among the sorted labels.
func (d *Data) Y() []float64 { return slices.Clone(d.y) }

// Labels returns each sample's label as text, or nil if there are none.
func (d *Data) Labels() []string {
	var labels []string
	for _, y := range d.y {
		labels = append(labels, labelText(d.labels, y))
	}
	return labels
}

// Names returns the features' names, or nil.
func (d *Data) Names() []string { return slices.Clone(d.names) }

// Weights returns the sample weights, or nil if every sample counts once.
func (d *Data) Weights() []float64 { return slices.Clone(d.weights) }

// WithLabels returns d with numeric labels, one a sample. Nil removes the labels.
func (d *Data) WithLabels(y []float64) *Data {
	return d.derive(func(d *Data) error {
		if y != nil && len(y) != d.Len() {
			return fmt.Errorf("there are %d labels for %d rows: give one for each row", len(y), d.Len())
		}
		if i := slices.IndexFunc(y, func(v float64) bool { return !finite(v) }); i >= 0 {
			return fmt.Errorf("the label of row %d (counted from 0) is %v: remove the row or give it a label", i, y[i])
		}
		d.y, d.labels = slices.Clone(y), nil
		return nil
	})
}

// WithTextLabels returns d with text labels, one a sample. Text labels are always classes.
func (d *Data) WithTextLabels(labels []string) *Data {
	sorted := sortedSet(labels)
	y := make([]float64, len(labels))
	for i, label := range labels {
		at, _ := slices.BinarySearch(sorted, label)
		y[i] = float64(at)
	}
	return d.WithLabels(y).derive(func(d *Data) error {
		d.labels = sorted
		return nil
	})
}

// WithNames returns d with a name for each feature. A model fitted on named features finds them by name
// in other named data.
func (d *Data) WithNames(names ...string) *Data {
	return d.derive(func(d *Data) error {
		if len(names) != d.Width() {
			return fmt.Errorf("WithNames: there are %d names for %d columns: give one for each", len(names), d.Width())
		}
		d.names = slices.Clone(names)
		return nil
	})
}

// WithWeights returns d with a weight of 0 or more for each sample: a weight of 2 counts a sample twice.
// Nil removes the weights.
func (d *Data) WithWeights(weights []float64) *Data {
	return d.derive(func(d *Data) error {
		if weights != nil && len(weights) != d.Len() {
			return fmt.Errorf("WithWeights: there are %d weights for %d rows: give one for each row", len(weights), d.Len())
		}
		if i := slices.IndexFunc(weights, func(w float64) bool { return w < 0 || !finite(w) }); i >= 0 {
			return fmt.Errorf("WithWeights: row %d has weight %v: give finite weights of 0 or more", i, weights[i])
		}
		d.weights = slices.Clone(weights)
		return nil
	})
}

// weight returns the weight of row i.
func (d *Data) weight(i int) float64 {
	if d.weights == nil {
		return 1
	}
	return d.weights[i]
}

// checkLabelled reports data that a model cannot be fitted to or scored on.
func (d *Data) checkLabelled() error {
	switch err := d.Err(); {
	case err != nil:
		return err
	case d.y == nil:
		return errors.New("the data has no labels: give y to NewData, or name the label's column when reading")
	case d.weights != nil && slices.Max(d.weights) == 0:
		return errors.New("every sample has weight 0: give some a weight above 0")
	}
	return nil
}

// targets returns the labels for regression. The caller must not change them.
func (d *Data) targets() ([]float64, error) {
	if err := d.checkLabelled(); err != nil {
		return nil, err
	}
	if d.labels != nil {
		return nil, fmt.Errorf("regression needs numeric labels, but these are text (%s): use a classifier, or WithLabels", excerpt(d.labels))
	}
	return d.y, nil
}

// String summarises the shape, the names, the labels and how the data was read.
func (d *Data) String() string {
	if err := d.Err(); err != nil {
		return "invalid data: " + err.Error()
	}
	shape := fmt.Sprintf("%s × %s", words.Plural(d.Len(), "row"), words.Plural(d.Width(), "feature"))
	switch {
	case d.gram != nil && d.gram.square:
		shape = fmt.Sprintf("Gram matrix of %s", words.Plural(d.Len(), "sample"))
	case d.gram != nil:
		shape = fmt.Sprintf("Gram block of %s × %s", words.Plural(d.Len(), "new sample"), words.Plural(d.Width(), "training sample"))
	case d.x.Sparse != nil:
		shape += fmt.Sprintf(", sparse (%.3g%% not zero)", 100*d.x.Density())
	}
	if d.weights != nil {
		shape += ", weighted"
	}
	lines := []string{shape}
	if d.names != nil {
		lines = append(lines, "columns: "+excerpt(d.names))
	}
	return strings.Join(slices.Concat(lines, []string{d.describeLabels()}, d.notes), "\n  ")
}

func (d *Data) describeLabels() string {
	const mostClasses = 30
	if d.y == nil {
		return "no labels"
	}
	values := d.Classes()
	if d.labels == nil && (len(values) > mostClasses || slices.ContainsFunc(values, fractional)) {
		return fmt.Sprintf("labels: numbers from %.6g to %.6g", values[0], values[len(values)-1])
	}
	counts := map[float64]int{}
	for _, y := range d.y {
		counts[y]++
	}
	classes := d.ClassNames()
	for k, value := range values {
		classes[k] += fmt.Sprintf(" (%d)", counts[value])
	}
	return "classes: " + excerpt(classes)
}
