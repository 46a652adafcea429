package datafile

import (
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

func (r Request) readPHYLIP(lines *input.Lines, c *contents) error {
	d, err := seqtext.ReadPHYLIP(lines)
	if err != nil && !r.Distances && lines.CanRewind() && lines.Rewind() == nil {
		// A table with row names, under a title such as 2024, starts in the same way.
		if r.readTable(lines, c) == nil {
			return nil
		}
	}
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(d.Matrix.Data, func(v float64) bool { return v < 0 }); at >= 0 {
		return input.Errorf("the distance between %s and %s is %g, as is written for sequences too far apart to "+
			"measure: remove one of them, or put a large distance there",
			input.Quote(d.Names[at/len(d.Names)]), input.Quote(d.Names[at%len(d.Names)]), d.Matrix.Data[at])
	}
	c.format += ", " + d.Shape
	c.X, c.RowNames = rows.Set{Dense: d.Matrix}, d.Names
	c.areDistances = true
	return nil
}

func (r Request) asDistances(c *contents) (dataset.Samples, error) {
	c.namedRows = true
	if r.Like != nil && !c.areDistances {
		return r.asDistanceBlock(c)
	}
	if err := r.arrangeSquare(c, "distances", "samples"); err != nil {
		return nil, err
	}
	return dataset.NewDistances(c.X.Dense)
}

func (r Request) asDistanceBlock(c *contents) (dataset.Samples, error) {
	switch width := c.X.Dense.Cols; {
	case width != r.Like.Len():
		return nil, input.Errorf("the file has %s but the data given to Like has %s: give a column for each",
			words.Plural(width, "column"), words.Plural(r.Like.Len(), "sample"))
	case r.For != nil && areNames(c.Names):
		return nil, input.Errorf("a model keeps no names to match the columns %s to: read the file with Like(train), "+
			"or if they are in the training order leave the header out with IgnoreLines", input.List(c.Names))
	}
	if err := c.alignColumns(tabular.AlignBlock, r.Like.IDs, "samples"); err != nil {
		return nil, err
	}
	return dataset.NewDistanceBlock(c.X.Dense)
}
