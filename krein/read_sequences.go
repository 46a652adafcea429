package krein

import (
	"fmt"
	"regexp"

	"github.com/kreinlab/kreinlab/krein/internal/format/datafile"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// LabelAll gives every sample of the file the same text label, for data that has a file for each class. Join the files
// with [Data.Append].
func (r Reader) LabelAll(name string) Reader {
	r.require(name != "", "LabelAll", `""`, "give a name")
	r.request.Class = name
	return r
}

// LabelPattern takes the labels from a FASTA file's headers, without their >. The label is what the regular expression
// matches, or what its group does if it has one, as in `family=(\w+)`.
func (r Reader) LabelPattern(pattern string) Reader {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		r.keep(fmt.Errorf("LabelPattern(%s): %w", input.Quote(pattern), err))
		return r
	}
	r.require(compiled.NumSubexp() <= 1, "LabelPattern", input.Quote(pattern),
		"put only the label in a group, and write other groups as (?:…)")
	r.request.LabelPattern, r.request.Table.LabelAt, r.request.Labels = compiled, nil, nil
	return r.with("LabelPattern", datafile.FASTA)
}

// Strings takes the samples from one column of a table, as written but for spaces at their ends. Only an empty
// cell is missing, since NA is a peptide too. Columns other than the label and the weights are left out.
func (r Reader) Strings(column string) Reader {
	r.require(column != "", "Strings", `""`, "give a name")
	r.request.Table.Text = column
	return r.with("Strings", datafile.Table)
}

// Series reads each row of a table or a matrix as a time series of one channel. A file of the UCR archive is read by
// LabelAt(0).Series(). A short series is padded with NaN or empty cells, or its line is shorter. A gap inside a series
// is an error, unless [Reader.FillMissing] or [Reader.DropMissing] is given.
func (r Reader) Series() Reader {
	r.request.Series = true
	return r.with("Series", datafile.Table|datafile.Array|datafile.LIBSVM|datafile.TS|datafile.Ragged)
}

// Distances reads a square matrix of distances between samples, and checks it as [FromDistances] does. Its row names
// become the ids. With [Reader.Like] it reads new samples × training samples, as [FromDistanceBlock] takes them.
// A PHYLIP file is recognised without this option, unless its names are numbers.
func (r Reader) Distances() Reader {
	r.request.Distances = true
	return r.with("Distances", datafile.Table|datafile.Array|datafile.PHYLIP)
}
