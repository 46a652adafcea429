package datafile

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/format/arff"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/seqtext"
	"github.com/kreinlab/kreinlab/krein/internal/format/svmtext"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

// textFormat is a kind of text file, recognised by its start.
type textFormat struct {
	kinds     Kinds
	name      string
	recognise func(r Request, preview []byte) bool
	read      func(Request, *input.Lines, *contents) error // the contents start with the name as their format
}

// textFormats are tried in order. Text that none recognises, or that is given a Separator, is a table. As a
// variable, the list would link every reader into every cell.
func textFormats() []textFormat {
	return []textFormat{
		{Table | ARFF, "Weka's ARFF", byContents(arff.Recognise), Request.readARFF},
		{TS, "time series in the .ts format", byContents(seqtext.RecogniseTS), Request.readTS},
		{LIBSVM, "LIBSVM text", byContents(svmtext.Recognise), Request.readLIBSVM},
		{FASTA, "FASTA", Request.isFASTA, Request.readFASTA},
		{Ragged, "series in rows of unequal length", Request.isRagged, Request.readRagged},
		{PHYLIP, "a PHYLIP distance matrix", Request.isPHYLIP, Request.readPHYLIP},
	}
}

func byContents(recognise func(preview []byte) bool) func(Request, []byte) bool {
	return func(_ Request, preview []byte) bool { return recognise(preview) }
}

func (r Request) readText(f *input.File, c *contents) error {
	lines, err := f.Lines(r.Encoding, r.IgnoredLines)
	if err != nil {
		return err
	}
	chosen := textFormat{kinds: Table | Delimited, name: "a table", read: Request.readTable}
	formats := textFormats()
	found := slices.IndexFunc(formats, func(format textFormat) bool { return format.recognise(r, lines.Preview) })
	if found >= 0 && r.Table.Separator == 0 {
		chosen = formats[found]
	}
	if err := r.checkOptions(chosen.kinds, chosen.name); err != nil {
		return err
	}
	c.format = chosen.name
	err = chosen.read(r, lines, c)
	if lines.Encoding != "" {
		c.format += ", " + lines.Encoding
	}
	return err
}

func (r Request) readTable(lines *input.Lines, c *contents) error {
	t, err := tabular.Read(lines, r.Table)
	if err == nil {
		r.takeTable(c, t)
	}
	return err
}

func (r Request) readARFF(lines *input.Lines, c *contents) error {
	source, err := arff.Open(lines)
	if err != nil {
		return err
	}
	return r.readCells(lines.File, &Cells{Source: source, Fields: source.Fields(), Name: c.format}, c)
}

// takeTable makes the contents what tabular.Read or tabular.ReadRows found.
func (r Request) takeTable(c *contents, t *tabular.Table) {
	c.Table, c.format = *t, t.Layout
	isLabelled := t.Y != nil || t.Text != nil || r.Labels != nil || r.Table.Targets != nil || r.Class != ""
	if r.Table.Purpose == tabular.Samples && !isLabelled && r.For == nil {
		c.Notes = append(c.Notes, "no column is the label: "+
			"name one with Label or LabelAt, or read a matrix with Similarities")
	}
}
