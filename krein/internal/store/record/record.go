// Package record holds what model files contain: plain types whose JSON is the format, and their conversions from
// and to the working types. Renaming or reshaping a working type therefore cannot change a file.
//
// A released field keeps its name and meaning for good; docs/model-files.md lists them. A new field is omitted when
// it is empty. If a reader that ignored it would give wrong scores, its conversion calls [Encoder.NeedVersion].
package record

import (
	"cmp"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
)

// Encoder converts working values to records. Its zero value is ready to use.
type Encoder struct {
	version int
	needs   dataset.Needs
	failure
}

// NeedVersion says that readers of formats before the given one cannot use the record being written.
func (e *Encoder) NeedVersion(version int) { e.version = max(e.version, version) }

// Version returns the oldest format that holds every record so far.
func (e *Encoder) Version() int { return max(1, e.version) }

// Needs returns what the values so far say of the data that they take.
func (e *Encoder) Needs() dataset.Needs { return e.needs }

func (e *Encoder) refuseFunction(name string) {
	e.Fail(fmt.Errorf("the model is built on the function %q, and a file cannot hold code: "+
		"use a built-in kernel or activation, or fit it again in each program", name))
}

// Decoder converts records, in which nothing is trusted, to validated working values. Its zero value is ready to use.
type Decoder struct{ failure }

// failure keeps the first error of a conversion.
type failure struct{ err error }

// Fail notes why a value cannot be saved, or why a record is inconsistent. It ignores nil.
func (f *failure) Fail(err error) { f.err = cmp.Or(f.err, err) }

// Err returns the first failure. The results are not to be used if there is one.
func (f *failure) Err() error { return f.err }
