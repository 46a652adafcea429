package datafile

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

// addLabelsTo reads r as the labels of another file.
func (r Request) addLabelsTo(ctx context.Context, c *contents, reference *tabular.Reference) error {
	r.Table.Purpose = tabular.Labels
	if reference != nil {
		r.Table.Like = &tabular.Reference{Classes: reference.Classes}
	}
	if r.Table.Missing != tabular.Refuse {
		return errors.New("labels in a file of their own can be neither dropped nor filled: complete the file")
	}
	r.Table.Raw = false
	labels, err := r.contents(ctx)
	if err != nil {
		return err
	}
	order, err := tabular.Align(c.RowNames, labels.RowNames)
	if err != nil {
		return err
	}
	if c.namedRows && order == nil && !slices.Equal(c.RowNames, labels.RowNames) && areNames(labels.RowNames) {
		return input.Errorf("its names (%s) are not those of the samples (%s): use the same names, or give a file of "+
			"labels alone to match them by position", input.List(labels.RowNames), input.List(c.RowNames))
	}
	if order != nil {
		labels.TakeLabels(order)
	}
	c.Y, c.Text = labels.Y, labels.Text
	if labels.Weights != nil {
		c.Weights = labels.Weights
	}
	if count := len(c.Y) + len(c.Text); count != c.count() {
		return input.Errorf("there are %s for %s (%s): "+
			"give one for each row, and add Header(true) or Header(false) if a first line was misjudged",
			words.Plural(count, "label"), words.Plural(c.count(), "row"), labels.format)
	}
	how := "by position"
	if order != nil || c.RowNames != nil && slices.Equal(c.RowNames, labels.RowNames) {
		how = "by name"
	}
	c.Notes = append(c.Notes, fmt.Sprintf("labels from %s, matched %s", filepath.Base(r.Path), how))
	for _, note := range labels.Notes {
		c.Notes = append(c.Notes, "  "+note)
	}
	return nil
}

// areNames reports whether a file's rows have names that do more than count them.
func areNames(names []string) bool {
	return names != nil && !dataset.CountsFrom(names, "", 0) && !dataset.CountsFrom(names, "", 1)
}
