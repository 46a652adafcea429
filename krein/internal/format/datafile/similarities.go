package datafile

import (
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

func (r Request) asSimilarities(c *contents) (*dataset.Set, error) {
	if r.Like != nil {
		return r.asBlock(c)
	}
	if err := r.arrangeSquare(c, "similarities", "rows"); err != nil {
		return nil, err
	}
	d, err := dataset.NewGram(c.X.Dense, "the reader's option Symmetrise()")
	if err != nil {
		return nil, err
	}
	d.Gram().Serials, d.Names = c.serials, c.RowNames
	return d, nil
}

func (r Request) asBlock(c *contents) (*dataset.Set, error) {
	if r.Like.Gram() == nil {
		return nil, input.Errorf("the file holds similarities, but Like was given features: " +
			"give it the training Gram matrix")
	}
	serials := r.Like.Gram().ColumnSerials()
	if serials != nil && c.serials != nil {
		if last := slices.Max(serials); last >= c.X.Width() {
			return nil, input.Errorf("the lines end at index %d, but a training sample has the serial number %d: "+
				"give each line a kernel value for every training sample", c.X.Width(), last+1)
		}
		c.Notes = append(c.Notes, "the columns were matched to the training samples by serial number")
		return r.Like.Block(c.X.Dense.Take(nil, serials))
	}
	if err := c.alignColumns(tabular.AlignBlock, r.Like.Names, "training samples"); err != nil {
		return nil, err
	}
	return r.Like.Block(c.X.Dense)
}

// arrangeSquare puts the columns of a square matrix in the order of its rows, and symmetrises it if that was asked for.
// The nouns are for messages.
func (r Request) arrangeSquare(c *contents, entries, rowNoun string) error {
	if m := c.X.Dense; m.Rows != m.Cols {
		return input.Errorf("a matrix of %s is square, but this one is %d × %d: "+
			"name a column of labels with Label or LabelAt, "+
			"say whether there is a Header, or read new rows × training rows with Like(train)", entries, m.Rows, m.Cols)
	}
	if c.RowNames == nil {
		c.RowNames = c.Names
	}
	err := c.alignColumns(tabular.Align, c.RowNames, rowNoun)
	if r.Symmetrise {
		dataset.Symmetrise(c.X.Dense)
		c.Notes = append(c.Notes, "averaged with its transpose")
	}
	return err
}

// alignColumns puts the columns in the order of the names, which are those of what.
func (c *contents) alignColumns(align func(wanted, given []string) ([]int, error), names []string, what string) error {
	order, err := align(names, c.Names)
	if err != nil {
		return fmt.Errorf("the %s and the file's columns: %w", what, err)
	}
	if order != nil {
		c.X.Dense = c.X.Dense.Take(nil, order)
		c.Notes = append(c.Notes, "the columns were matched to the "+what+" by name")
	}
	return nil
}
