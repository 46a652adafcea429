package krein

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/input"
	"github.com/kreinlab/kreinlab/krein/internal/limit"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
	"github.com/kreinlab/kreinlab/krein/internal/svmtext"
	"github.com/kreinlab/kreinlab/krein/internal/tabular"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// contents is what a file holds, in the terms that every kind of file shares.
type contents struct {
	tabular.Table
	format string
	// openWidth says that trailing columns of zeros go unwritten.
	openWidth bool
	// isGram says that the file declares itself to hold similarities.
	isGram bool
}

// Load reads the file. A file that is malformed or ambiguous is [ErrFormat], and one past the [FileLimits]
// is [ErrTooLarge]. An option that means nothing for the kind of file is an error too.
func (r Reader) Load() (*Data, error) {
	d, err := r.load()
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", r.path, err)
	}
	return d, nil
}

func (r Reader) load() (*Data, error) {
	switch r.table.Like = r.reference(); {
	case r.like != nil && r.like.IsGram():
		r.table.Purpose = tabular.Block
	case r.similarities && r.like != nil:
		return nil, errors.New("the file is to be read as Similarities, but Like was given features: give it the training Gram matrix")
	case r.similarities:
		r.table.Purpose = tabular.Square
	}
	if r.table.Missing == tabular.Drop && (r.labels != nil || r.table.Purpose == tabular.Square) {
		return nil, errors.New("DropMissing would put the rows out of step with the other file's labels or the matrix's columns: fill the gaps instead")
	}
	r.table.KeepRowNames = r.labels != nil
	c, err := r.contents()
	if err != nil {
		return nil, err
	}
	if r.labels != nil {
		if err := r.labels.addLabelsTo(c, r.table.Like); err != nil {
			return nil, fmt.Errorf("the labels in %s: %w", r.labels.path, err)
		}
	}
	var d *Data
	if c.isGram || r.table.Purpose != tabular.Samples {
		d, err = r.asSimilarities(c)
	} else {
		d, err = r.asFeatures(c)
	}
	if err != nil {
		return nil, err
	}
	d.notes = slices.Concat([]string{fmt.Sprintf("read from %s: %s", filepath.Base(r.path), c.format)}, c.Notes)
	if c.Text != nil {
		return d.WithTextLabels(c.Text).WithWeights(c.Weights).result()
	}
	return d.WithLabels(c.Y).WithWeights(c.Weights).result()
}

func (r Reader) reference() *tabular.Reference {
	if r.like == nil {
		return nil
	}
	reference := &tabular.Reference{Width: r.like.Width(), Names: r.like.names, Classes: r.like.labels}
	if r.table.Missing == tabular.FillMean {
		reference.Means = make([]float64, r.like.Width())
		row := make([]float64, r.like.Width())
		for i := range r.like.Len() {
			r.like.x.CopyRow(row, i)
			for j, v := range row {
				reference.Means[j] += v / float64(r.like.Len())
			}
		}
	}
	return reference
}

// contents parses the file, whatever its kind.
func (r Reader) contents() (*contents, error) {
	f, format, err := r.limits.open(r.path, r.err)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var c *contents
	if format == input.Unknown {
		c, err = r.readText(f)
	} else {
		c, err = r.readArrays(f, format)
	}
	if err != nil {
		return nil, err
	}
	if f.Compression != "" {
		c.format += ", " + f.Compression
	}
	if c.X.Sparse != nil && (r.table.Purpose == tabular.Square || r.table.Purpose == tabular.Block) {
		if r.like != nil && c.openWidth {
			c.X = c.X.Widen(r.like.Width())
		}
		if err := f.Afford(limit.Floats(c.X.Len(), c.X.Width())); err != nil {
			return nil, err
		}
		c.X = rows.Set{Dense: c.X.Matrix()}
	}
	return c, nil
}

// checkOptions refuses an option that the file would leave without effect.
func (r Reader) checkOptions(kind fileKinds, format string) error {
	for _, option := range r.given {
		if option.kinds&kind == 0 {
			return fmt.Errorf("the file is %s, for which %s means nothing: leave the option out", format, option.name)
		}
	}
	return nil
}

func (r Reader) readText(f *input.File) (*contents, error) {
	lines, err := f.Lines(r.encoding, r.ignoredLines)
	if err != nil {
		return nil, err
	}
	var c *contents
	if r.table.Separator == 0 && svmtext.Recognise(lines.Ahead()) {
		c, err = r.readLIBSVM(lines)
	} else {
		c, err = r.readTable(lines)
	}
	if err == nil && lines.Encoding != "" {
		c.format += ", " + lines.Encoding
	}
	return c, err
}

func (r Reader) readTable(lines *input.Lines) (*contents, error) {
	if err := r.checkOptions(tableFile, "a table"); err != nil {
		return nil, err
	}
	t, err := tabular.Read(lines, r.table)
	if err != nil {
		return nil, err
	}
	c := &contents{Table: *t, format: t.Layout}
	if r.table.Purpose == tabular.Samples && t.Y == nil && t.Text == nil && r.labels == nil {
		c.Notes = append(c.Notes, "no column is the label: name one with Label or LabelAt, or read a matrix with Similarities")
	}
	return c, nil
}

func (r Reader) asFeatures(c *contents) (*Data, error) {
	d := &Data{x: c.X, names: c.Names, openWidth: c.openWidth}
	switch {
	case d.Width() == 0:
		return nil, input.Errorf("the file has no features")
	case r.like == nil:
	case d.openWidth:
		d.x = d.x.Widen(r.like.Width())
	case d.Width() != r.like.Width():
		return nil, input.Errorf("the file has %s but the data given to Like has %d: name the label, or choose the same Columns", words.Plural(d.Width(), "feature"), r.like.Width())
	}
	return d, nil
}

func (r Reader) asSimilarities(c *contents) (*Data, error) {
	if r.like != nil {
		return r.asBlock(c)
	}
	m := c.X.Dense
	if m.Rows != m.Cols {
		return nil, input.Errorf("a matrix of similarities is square, but this one is %d × %d: name a column of labels with Label or LabelAt, "+
			"say whether there is a Header, or read new rows × training rows with Like(train)", m.Rows, m.Cols)
	}
	order, err := tabular.Align(c.RowNames, c.Names)
	if err != nil {
		return nil, fmt.Errorf("the rows and the columns: %w", err)
	}
	if order != nil {
		m, c.Notes = m.Take(nil, order), append(c.Notes, "the columns were matched to the rows by name")
	}
	if r.symmetrise {
		symmetrise(m)
		c.Notes = append(c.Notes, "averaged with its transpose")
	}
	d := newGram(m, "the reader's option Symmetrise()")
	if d.names = c.RowNames; d.names == nil {
		d.names = c.Names
	}
	return d.result()
}

func (r Reader) asBlock(c *contents) (*Data, error) {
	if !r.like.IsGram() {
		return nil, input.Errorf("the file holds similarities, but Like was given features: give it the training Gram matrix")
	}
	order, err := tabular.Align(r.like.names, c.Names)
	if err != nil {
		return nil, fmt.Errorf("the training samples and the file's columns: %w", err)
	}
	if order != nil {
		c.X.Dense, c.Notes = c.X.Dense.Take(nil, order), append(c.Notes, "the columns were matched to the training samples by name")
	}
	return r.like.Block(readOnly(c.X.Dense), nil)
}

// addLabelsTo reads r as the labels of another file.
func (r Reader) addLabelsTo(c *contents, reference *tabular.Reference) error {
	if r.table.Purpose = tabular.Labels; reference != nil {
		r.table.Like = &tabular.Reference{Classes: reference.Classes}
	}
	if r.table.Missing != tabular.Refuse {
		return errors.New("labels in a file of their own can be neither dropped nor filled: complete the file")
	}
	labels, err := r.contents()
	if err != nil {
		return err
	}
	order, err := tabular.Align(c.RowNames, labels.RowNames)
	if err != nil {
		return err
	}
	c.Y, c.Text = tabular.Pick(labels.Y, order), tabular.Pick(labels.Text, order)
	if labels.Weights != nil {
		c.Weights = tabular.Pick(labels.Weights, order)
	}
	if count := len(c.Y) + len(c.Text); count != c.X.Len() {
		return input.Errorf("there are %s for %s (%s): give one for each row, and add Header(true) or Header(false) if a first line was misjudged",
			words.Plural(count, "label"), words.Plural(c.X.Len(), "row"), labels.format)
	}
	how := "by position"
	if order != nil || c.RowNames != nil && slices.Equal(c.RowNames, labels.RowNames) {
		how = "by name"
	}
	c.Notes = append(c.Notes, fmt.Sprintf("labels from %s, matched %s", filepath.Base(r.path), how))
	for _, note := range labels.Notes {
		c.Notes = append(c.Notes, "  "+note)
	}
	return nil
}
