package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/seqtext"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

// holdsObjects reports whether the samples are strings, series or distances, and not the rows of a matrix.
func (r Request) holdsObjects(c *contents) bool {
	return c.Strings != nil || c.series != nil || c.areDistances || r.Series || r.Distances
}

// count returns the number of samples.
func (c *contents) count() int {
	if c.Raw != nil {
		return c.Raw.Rows
	}
	return max(c.X.Len(), len(c.Strings), len(c.series))
}

// prepareObjects settles what a table is to be read as, if Series, Distances or Like asks for such samples.
func (r *Request) prepareObjects() error {
	if r.Like != nil {
		if series, ok := r.Like.Samples.(*dataset.Series); ok {
			r.implySeries(series)
		}
		_, likeDistances := r.Like.Samples.(*dataset.Distances)
		r.Distances = r.Distances || likeDistances
	}
	asText := r.Table.Text != ""
	switch {
	case r.Series && (asText || r.Distances || r.Similarities), asText && (r.Distances || r.Similarities),
		r.Distances && r.Like != nil && r.Like.Width() > 0:
		return errors.New("the options ask for different kinds of sample: " +
			"keep one of Strings, Series, Distances, Similarities and Like")
	case r.Series && r.Table.Missing == tabular.FillMean:
		return errors.New("FillMean is for the columns of a table: for series use FillMissing(value) or DropMissing()")
	case r.Class != "" && (r.Labels != nil || r.LabelPattern != nil || r.Table.LabelAt != nil || r.Table.Label != ""):
		return errors.New("both LabelAll and another option give the labels: keep one")
	case asText && (r.Table.Columns != nil || r.Table.OneHot != nil || r.Table.OneHotAll):
		return errors.New("the samples that Strings reads have no features: leave out Columns and OneHot")
	case r.Distances && r.Like != nil:
		r.Table.Purpose = tabular.Block
		r.Table.Like.Width, r.Table.Like.Names = r.Like.Len(), r.Like.IDs
	case r.Distances:
		r.Table.Purpose = tabular.Square
	}
	return nil
}

func (r Request) asObjects(c *contents) (*dataset.Set, error) {
	var d dataset.Set
	var err error
	switch {
	case c.Strings != nil && r.Similarities, c.series != nil && r.Similarities:
		return nil, fmt.Errorf("the file is %s, not a matrix: leave out Similarities", c.format)
	case c.Strings != nil:
		d.Samples, err = dataset.NewStrings(c.Strings)
	case c.series != nil || r.Series:
		d.Samples, err = r.asSeries(c)
	default:
		d.Samples, err = r.asDistances(c)
	}
	if err == nil && r.Like != nil {
		_, err = r.Like.Samples.Match(dataset.Inputs{}, &d)
	}
	if c.namedRows {
		d.IDs = c.RowNames
	}
	return &d, err
}

// isFASTA leaves a table of words alone if it is asked for as labels, or if it is to be one-hot and only its header has
// a >, as in ">50K".
func (r Request) isFASTA(preview []byte) bool {
	isTable := (r.Table.OneHotAll || r.Table.OneHot != nil) && bytes.Count(preview, []byte(">")) == 1
	return !isTable && r.Table.Purpose != tabular.Labels && seqtext.RecogniseFASTA(preview)
}

func (r Request) readFASTA(lines *input.Lines, c *contents) error {
	c.namedRows = true
	records, err := seqtext.ReadFASTA(lines)
	if err != nil {
		return err
	}
	var labels []string
	gapped := 0
	for _, record := range records {
		c.Strings, c.RowNames = append(c.Strings, record.Sequence), append(c.RowNames, record.ID())
		if strings.ContainsAny(record.Sequence, "-.") {
			gapped++
		}
		if r.LabelPattern == nil && r.Table.LabelAt == nil {
			continue
		}
		label, err := r.labelIn(record.Header)
		if err != nil {
			return fmt.Errorf("line %d: %w", record.Line, err)
		}
		labels = append(labels, label)
	}
	if gapped > 0 {
		c.Notes = append(c.Notes, "gaps (- or .) are kept as letters, in "+words.Plural(gapped, "sequence"))
	}
	return r.setLabels(c, labels)
}

// labelIn finds the label in a FASTA header.
func (r Request) labelIn(header string) (string, error) {
	if r.LabelPattern != nil {
		match := r.LabelPattern.FindStringSubmatch(header)
		if match == nil || strings.TrimSpace(match[len(match)-1]) == "" {
			return "", input.Errorf("LabelPattern(%s) finds no label in the header %s: mend one or the other",
				input.Quote(r.LabelPattern.String()), input.Quote(header))
		}
		return strings.TrimSpace(match[len(match)-1]), nil
	}
	fields := strings.FieldsFunc(header, func(c rune) bool { return c == '|' || unicode.IsSpace(c) })
	at := *r.Table.LabelAt
	if at < -len(fields) || at >= len(fields) || len(fields) == 1 {
		return "", input.Errorf("LabelAt(%d): the header %s has %s between spaces and bars: "+
			"add its label, or use LabelPattern", at, input.Quote(header), words.Plural(len(fields), "field"))
	}
	return fields[(at+len(fields))%len(fields)], nil
}

// setLabels keeps labels as numbers if all are numbers, as a table does, and otherwise as text.
func (r Request) setLabels(c *contents, labels []string) error {
	if labels == nil {
		return nil
	}
	var numbers []float64
	word := ""
	for _, label := range labels {
		if number, ok := input.Number([]byte(label), '.'); ok {
			numbers = append(numbers, number)
		} else {
			word = label
		}
	}
	switch {
	case r.Table.TextLabels, r.Table.Like != nil && r.Table.Like.Classes != nil, 2*len(numbers) <= len(labels):
		c.Text = labels
	case len(numbers) < len(labels):
		return input.Errorf("the label %s of sample %d (counted from 0) is not a number, unlike most: "+
			"correct it, or add TextLabels()", input.Quote(word), slices.Index(labels, word))
	default:
		c.Y = numbers
	}
	return nil
}
