package prepare

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
)

// Step is a fitted step of a chain. What it makes of a row does not depend on the other rows.
type Step interface {
	// Transform returns the same rows with other columns.
	Transform(ctx context.Context, data *dataset.Set) (*dataset.Set, error)
	// Validate returns an error if a loaded step is inconsistent.
	Validate() error
	String() string
}

// tableFor returns data as a table of the training columns.
func tableFor(ctx context.Context, in dataset.Inputs, data *dataset.Set) (*dataset.RawTable, error) {
	err := limit.Check(ctx, 2*limit.Floats(data.Len(), in.Width), "a dense copy of the columns",
		"use fewer rows or columns")
	if err != nil {
		return nil, err
	}
	return in.Table(data)
}

// trainingTable returns training data as a table, and the places of the named columns.
func trainingTable(ctx context.Context, data *dataset.Set, names []string) (*dataset.RawTable, []int, error) {
	if err := data.CheckWeighted(); err != nil {
		return nil, nil, err
	}
	t, err := tableFor(ctx, dataset.InputsOf(data), data)
	if err != nil {
		return nil, nil, err
	}
	which, err := lists.TryMap(names, data.Directory().Find)
	return t, lists.SortedSet(which), err
}
