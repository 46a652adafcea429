package krein

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/datafile"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// FileFormat is a kind of file that has a package of its own, so that only programs that read it pay to link it.
// Packages krein/xlsx and krein/parquet each give one.
type FileFormat datafile.Plugin

// String names the format.
func (f FileFormat) String() string { return datafile.Describe(datafile.Plugin(f)) }

// Using lets the reader, and that of [Reader.LabelsFrom], read files of the given formats too.
func (r Reader) Using(formats ...FileFormat) Reader {
	for _, format := range formats {
		plugin := datafile.Plugin(format)
		r.require(!datafile.IsZero(plugin), "Using", format, "give xlsx.Format() or parquet.Format()")
		r.request.Plugins = append(slices.Clip(r.request.Plugins), plugin)
	}
	return r
}

// Sheet names the sheet of a workbook to read. The default is the first that is visible and not empty.
func (r Reader) Sheet(name string) Reader {
	r.require(name != "", "Sheet", `""`, "give a name")
	r.request.Sheet = name
	return r.with("Sheet", datafile.Workbook)
}

// For reads the file as model takes it, with no training data at hand. A table is [Reader.Raw], with the column of ids
// and the marks of missing values that a [Chain] was trained with. It is series for a model of series, and new rows ×
// training rows for one of precomputed similarities or distances. LIBSVM text counts from 0 if the training file did.
//
// A label would pass for a time step, so rows of series need a label option or [Reader.Series], unless they all have
// the one length of the training series.
func (r Reader) For(model Model) Reader {
	r.require(!check.IsNil(model), "For", "nil", "give a fitted model")
	r.request.For = new(needsOf(model))
	return r
}

// needsOf returns what a model remembers of its training file.
func needsOf(model Model) dataset.Needs {
	var e record.Encoder
	_, _ = encodeModel(&e, model) // of a model that cannot be saved, the parts that can still tell their needs
	return e.Needs()
}
