package datafile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// contents is what a file holds, in the terms that every kind of file shares.
type contents struct {
	tabular.Table
	format string
	// openWidth says that trailing columns of zeros go unwritten.
	openWidth bool
	// isGram says that the file declares itself to hold similarities.
	isGram bool
	// numbering is set for LIBSVM text, and serials, a column each, for its precomputed-kernel form.
	numbering dataset.Numbering
	serials   []int
	// series and areDistances are set by the formats that hold nothing else.
	series       []linalg.Matrix
	areDistances bool
	// isTS says that the file itself tells its labels from its series.
	isTS bool
	// namedRows says that RowNames are the samples' ids.
	namedRows bool
}

// Read reads the file, and the file of its labels if there is one.
func (r Request) Read(ctx context.Context) (*dataset.Set, error) {
	if err := cmp.Or(r.prepareForModel(), r.prepareRaw()); err != nil {
		return nil, err
	}
	r.Table.Like = r.reference()
	if err := r.prepareObjects(); err != nil {
		return nil, err
	}
	switch {
	case r.Distances:
	case r.readsBlockForModel():
		r.Table.Purpose = tabular.Block
		r.Table.Like = &tabular.Reference{Width: r.For.Inputs.Width, Names: r.For.Inputs.Names}
	case r.Like != nil && r.Like.Gram() != nil:
		r.Table.Purpose = tabular.Block
	case r.Similarities && r.Like != nil:
		return nil, errors.New("the file is to be read as Similarities, but Like was given features: " +
			"give it the training Gram matrix")
	case r.Similarities:
		r.Table.Purpose = tabular.Square
	}
	if r.Table.Missing == tabular.Drop && (r.Labels != nil || r.Table.Purpose == tabular.Square) {
		return nil, errors.New("DropMissing would put the rows out of step with the other file's labels or the " +
			"matrix's columns: fill the gaps instead")
	}
	if r.Table.Targets != nil && (r.Table.Label != "" || r.Table.LabelAt != nil || r.Labels != nil) {
		return nil, errors.New("both Targets and a label were named: leave one out")
	}
	r.Table.KeepRowNames = r.Labels != nil
	c, err := r.keepingGaps().contents(ctx)
	if err != nil {
		return nil, err
	}
	if r.Labels != nil {
		labels := *r.Labels
		labels.Plugins = slices.Concat(labels.Plugins, r.Plugins)
		if err := labels.addLabelsTo(ctx, c, r.Table.Like); err != nil {
			return nil, fmt.Errorf("the labels in %s: %w", r.Labels.Path, err)
		}
	}
	if r.Class != "" {
		c.Y, c.Text = nil, slices.Repeat([]string{r.Class}, c.count())
	}
	var d *dataset.Set
	switch {
	case r.holdsObjects(c):
		d, err = r.asObjects(c)
	case r.readsBlockForModel():
		d, err = r.asBlockForModel(c)
	case c.isGram || r.Table.Purpose != tabular.Samples:
		d, err = r.asSimilarities(c)
	default:
		d, err = r.asFeatures(c)
	}
	if err != nil {
		return nil, err
	}
	if c.IDs != nil {
		d.IDs, d.IDName = c.IDs, c.IDName
	}
	d.Groups = c.Groups
	d.Notes = slices.Concat([]string{fmt.Sprintf("read from %s: %s", filepath.Base(r.Path), c.format)}, c.Notes)
	switch {
	case r.Table.Targets != nil:
		err = d.SetTargets(c.Targets, r.Table.Targets)
	case c.Text == nil:
		err = d.SetLabels(c.Y)
	case r.Like != nil:
		err = d.SetTextLabelsLike(r.Like.Text, c.Text)
	default:
		err = d.SetTextLabelsLike(nil, c.Text)
	}
	return d, cmp.Or(err, d.SetWeights(c.Weights))
}

func (r Request) reference() *tabular.Reference {
	if r.Like == nil {
		return nil
	}
	reference := &tabular.Reference{Width: r.Like.Width(), Names: r.Like.Names, Classes: r.Like.Text}
	reference.AreIndicators = r.Like.AreIndicators
	if r.Table.Missing == tabular.FillMean && r.Like.Width() > 0 {
		reference.Means = make([]float64, r.Like.Width())
		row := make([]float64, r.Like.Width())
		for i := range r.Like.Len() {
			r.Like.X().CopyRow(row, i)
			for j, v := range row {
				reference.Means[j] += v / float64(r.Like.Len())
			}
		}
	}
	return reference
}

// contents parses the file, whatever its kind.
func (r Request) contents(ctx context.Context) (*contents, error) {
	f, format, err := input.OpenKnown(ctx, r.Path, r.Limits)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	c := &contents{}
	switch _, needsPlugin := optional[format]; {
	case needsPlugin:
		err = r.readWithPlugin(f, format, c)
	case format == input.Unknown:
		err = r.readText(f, c)
	default:
		err = r.readArrays(f, format, c)
	}
	if err != nil {
		return nil, err
	}
	if f.Compression != "" {
		c.format += ", " + f.Compression
	}
	if c.X.Sparse != nil && (r.Table.Purpose == tabular.Square || r.Table.Purpose == tabular.Block) {
		if r.Table.Like != nil && c.openWidth {
			c.X = c.X.Widen(r.Table.Like.Width)
		}
		if err := f.Afford(limit.Floats(c.X.Len(), c.X.Width())); err != nil {
			return nil, err
		}
		c.X = rows.Set{Dense: c.X.Matrix()}
	}
	return c, nil
}

// checkOptions refuses an option that the file would leave without effect.
func (r Request) checkOptions(kind Kinds, format string) error {
	for _, option := range r.Given {
		if option.Kinds&kind == 0 {
			return fmt.Errorf("the file is %s, for which %s means nothing: leave the option out", format, option.Name)
		}
	}
	return nil
}

func (r Request) asFeatures(c *contents) (*dataset.Set, error) {
	d := &dataset.Set{
		Samples: dataset.NewVectors(c.X), Names: c.Names, OneHot: c.OneHot, OpenWidth: c.openWidth,
		Numbering: c.numbering,
	}
	if c.Raw != nil {
		d.Samples, d.MissingMarks = c.Raw, r.Table.MissingMarks
	}
	if err := r.checkForModel(c); err != nil {
		return nil, err
	}
	switch {
	case d.Width() == 0:
		return nil, input.Errorf("the file has no features")
	case r.Like == nil:
	case d.OpenWidth:
		d.Samples = dataset.Widen(d.Samples, r.Like.Width())
	case d.Width() != r.Like.Width():
		return nil, input.Errorf("the file has %s but the data given to Like has %d: "+
			"name the label, or choose the same Columns", words.Plural(d.Width(), "feature"), r.Like.Width())
	}
	return d, nil
}
