package datafile

import (
	"errors"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

// prepareForModel sets the options that follow from the model that is to predict the file.
func (r *Request) prepareForModel() error {
	needs := r.For
	if needs == nil {
		return nil
	}
	if r.Like != nil || r.Similarities {
		return errors.New("with For the model says how the file is read: leave out Like and Similarities")
	}
	if r.Table.ID == "" {
		r.Table.ID, r.Table.IDIsOptional = needs.IDColumn, true
	}
	if r.Table.MissingMarks == nil {
		r.Table.MissingMarks = needs.MissingMarks
	}
	r.ZeroBased = r.ZeroBased || needs.ZeroBased
	switch kept := needs.Kept.(type) {
	case *dataset.Series:
		r.implySeries(kept)
	case *dataset.Distances:
		r.Like = &dataset.Set{Samples: &dataset.Distances{IDs: lists.Span(0, kept.Trained)}}
	default:
		asksFeatures := r.Table.OneHot != nil || r.Table.OneHotAll || r.Table.Missing > tabular.Drop
		r.Table.Raw = !needs.IsGram && !asksFeatures
	}
	return nil
}

// readsBlockForModel reports whether the file holds new rows × the training rows of a model's Gram matrix.
func (r Request) readsBlockForModel() bool { return r.For != nil && r.For.IsGram }

func (r Request) asBlockForModel(c *contents) (*dataset.Set, error) {
	if c.serials != nil { // the model finds its columns by their serial numbers, which are also their names
		block := dataset.NewBlock(c.X.Dense)
		block.Serials = c.serials
		return &dataset.Set{Samples: block, Names: c.Names}, nil
	}
	if err := c.alignColumns(tabular.AlignBlock, r.For.Inputs.Names, "training samples"); err != nil {
		return nil, err
	}
	d := &dataset.Set{Samples: dataset.NewBlock(c.X.Dense)}
	d.IDs = c.RowNames
	return d, nil
}

// checkForModel refuses a table whose strings were not asked for.
func (r Request) checkForModel(c *contents) error {
	if r.For == nil || c.Raw == nil {
		return nil
	}
	if _, takesStrings := r.For.Kept.(*dataset.Strings); takesStrings {
		return errors.New("the model takes strings, and the file is a table: name their column with Strings")
	}
	return nil
}
