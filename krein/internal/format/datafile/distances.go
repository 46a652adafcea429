package datafile

import (
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/seqtext"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

// isPHYLIP leaves a table with a number for its title alone, if the options are those of a table.
func (r Request) isPHYLIP(preview []byte) bool {
	if r.Distances {
		return r.Like == nil && seqtext.StartsWithCount(preview) || seqtext.RecognisePHYLIP(preview)
	}
	isUntouched := r.Table.Purpose == tabular.Samples && !r.Series && r.Like == nil && r.IgnoredLines == nil
	return isUntouched && r.checkOptions(PHYLIP, "") == nil && seqtext.RecognisePHYLIP(preview)
}

func (r Request) readPHYLIP(lines *input.Lines) (*contents, error) {
	c := &contents{format: "a PHYLIP distance matrix", areDistances: true, namedRows: true}
	if err := r.checkOptions(PHYLIP, c.format); err != nil {
		return nil, err
	}
	d, err := seqtext.ReadPHYLIP(lines)
	if err != nil && !r.Distances && lines.CanRewind() && lines.Rewind() == nil {
		// A table with row names, under a title such as 2024, starts in the same way.
		if table, errTable := r.readTable(lines); errTable == nil {
			return table, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(d.Matrix.Data, func(v float64) bool { return v < 0 }); at >= 0 {
		return nil, input.Errorf("the distance between %s and %s is %g, as is written for sequences too far apart to "+
			"measure: remove one of them, or put a large distance there",
			input.Quote(d.Names[at/len(d.Names)]), input.Quote(d.Names[at%len(d.Names)]), d.Matrix.Data[at])
	}
	c.format += ", " + d.Shape
	c.X, c.RowNames = rows.Set{Dense: d.Matrix}, d.Names
	return c, nil
}

func (r Request) asDistances(c *contents) (dataset.Samples, error) {
	m, isBlock := c.X.Dense, r.Like != nil && !c.areDistances
	if c.RowNames == nil && !isBlock {
		c.RowNames = c.Names
	}
	c.namedRows = true
	if isBlock && m.Cols != r.Like.Len() {
		return nil, input.Errorf("the file has %s but the data given to Like has %s: give a column for each",
			words.Plural(m.Cols, "column"), words.Plural(r.Like.Len(), "sample"))
	}
	if !isBlock && m.Rows != m.Cols {
		return nil, input.Errorf("a matrix of distances is square, but this one is %d × %d: "+
			"name a column of labels with Label or LabelAt, "+
			"say whether there is a Header, or read new rows × training rows with Like(train)", m.Rows, m.Cols)
	}
	if isBlock && r.For != nil && areNames(c.Names) {
		return nil, input.Errorf("a model keeps no names to match the columns %s to: read the file with Like(train), "+
			"or if they are in the training order leave the header out with IgnoreLines", input.List(c.Names))
	}
	order, err := tabular.Align(c.RowNames, c.Names)
	if isBlock {
		order, err = tabular.AlignBlock(r.Like.IDs, c.Names)
	}
	if err != nil {
		return nil, fmt.Errorf("the samples and the file's columns: %w", err)
	}
	if order != nil {
		m, c.Notes = m.Take(nil, order), append(c.Notes, "the columns were matched to the samples by name")
	}
	if isBlock {
		return dataset.NewDistanceBlock(m)
	}
	if r.Symmetrise {
		dataset.Symmetrise(m)
		c.Notes = append(c.Notes, "averaged with its transpose")
	}
	return dataset.NewDistances(m)
}
