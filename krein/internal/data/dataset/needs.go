package dataset

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// Needs is what a model remembers of its training file, by which a new file is read the same way.
type Needs struct {
	Kept      Samples // the training samples that a kernel machine keeps, unless they are vectors or similarities
	IsGram    bool
	Inputs    Inputs // of the Gram matrix
	ZeroBased bool
	Image     ImageShape
	Reading
}

// Reading is the options of a training file that hold for new files too.
type Reading struct {
	IDColumn     string
	MissingMarks []string // nil for the usual ones
}

// Reading returns the options that d was read with.
func (d *Set) Reading() Reading { return Reading{d.IDName, d.MissingMarks} }

// WithMissingMarks returns raw data as it would be had it also been read with the marks, and any other data as it is.
func (d *Set) WithMissingMarks(marks []string) *Set {
	t := d.Table()
	if t == nil || len(marks) == 0 || slices.Equal(marks, d.MissingMarks) {
		return d
	}
	marked := lists.Map(t.Columns, func(c Column) Column { return c.without(marks, t.Rows) })
	return d.WithSamples(&RawTable{t.Rows, marked}, d.Names)
}
