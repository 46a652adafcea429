package datafile

import (
	"errors"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/seqtext"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// keepingGaps returns the request with missing values read as NaN, if the samples are series. Only asSeries can tell a
// gap from the padding at the end of a short series.
func (r Request) keepingGaps() Request {
	if r.Series {
		r.Table.Missing, r.Table.Fill = tabular.FillValue, math.NaN()
	}
	return r
}

// implySeries makes the rows series, since the training samples are.
func (r *Request) implySeries(training *dataset.Series) {
	if !r.Series {
		r.Series, r.trainingSeries = true, training
	}
}

// checkForLabel refuses rows that may hold a label. Series can have any length, so it would pass for a time step. There
// is no doubt if an option names the labels or the columns, or if all the series, new and old, are equally long.
func (r Request) checkForLabel(c *contents) error {
	isLabelled := c.Y != nil || c.Text != nil || r.Table.Targets != nil
	if r.trainingSeries == nil || c.isTS || isLabelled || r.Table.Columns != nil {
		return nil
	}
	lengths := func(all []linalg.Matrix) (each []int) {
		for _, series := range all {
			each = append(each, series.Rows)
		}
		return lists.SortedSet(each)
	}
	given, known := lengths(c.series), lengths(r.trainingSeries.Items)
	if len(known) == 0 || len(known) == 1 && slices.Equal(given, known) {
		return nil
	}
	return input.Errorf("the rows have up to %s and the training series up to %d, and not all have one length, "+
		"so a column may be a label: name it with LabelAt (0 in a UCR file), "+
		"or add Series() if every column is a time step",
		words.Plural(slices.Max(given), "value"), slices.Max(known))
}

func (r Request) readTS(lines *input.Lines, c *contents) error {
	c.isTS = true
	s, err := seqtext.ReadTS(lines)
	if err != nil {
		return err
	}
	c.series = s.Items
	return r.setLabels(c, s.Labels)
}

func (r Request) isRagged(preview []byte) bool { return r.Series && seqtext.RecogniseRagged(preview) }

func (r Request) readRagged(lines *input.Lines, c *contents) error {
	labelled := r.Table.LabelAt != nil
	if labelled && *r.Table.LabelAt != 0 {
		return errors.New("the rows differ in length, so only the first column can be the label: use LabelAt(0)")
	}
	s, err := seqtext.ReadRagged(lines, labelled)
	if err != nil {
		return err
	}
	c.series = s.Items
	return r.setLabels(c, s.Labels)
}

// asSeries cuts the padding off each series, and applies the option for missing values to the gaps inside.
func (r Request) asSeries(c *contents) (dataset.Samples, error) {
	if c.series == nil {
		if bytes := limit.Floats(c.X.Len(), c.X.Width()); bytes > float64(limit.Default()) {
			return nil, input.Errorf("as series the rows would take %s: read them as features", limit.Size(bytes))
		}
		x := c.X.Matrix()
		for i := range x.Rows {
			c.series = append(c.series, linalg.Wrap(x.Cols, 1, x.Row(i)))
		}
	}
	var kept []int
	gappy := 0
	for i := range c.series {
		series := withoutPadding(c.series[i])
		c.series[i] = series
		step, channel, hasGap := series.NonFinite()
		switch {
		case !hasGap && series.Rows > 0:
		case r.Table.Missing == tabular.Drop:
			gappy++
			continue
		case series.Rows == 0:
			return nil, input.Errorf("series %d (counted from 0) has no values: remove it, or add DropMissing()", i)
		case r.Table.Missing == tabular.FillValue:
			gappy++
			fillGaps(series.Data, r.Table.Fill)
		default:
			return nil, input.Errorf("series %d has a gap at time step %d, channel %d (all counted from 0): "+
				"interpolate it in the file, or add FillMissing(value) or DropMissing()", i, step, channel)
		}
		kept = append(kept, i)
	}
	switch {
	case kept == nil:
		return nil, input.Errorf("every series has a gap: interpolate them in the file, or add FillMissing(value)")
	case len(kept) < len(c.series):
		c.Notes = append(c.Notes, "dropped "+words.Count(gappy)+" of "+words.Count(len(c.series))+" series for gaps")
		c.TakeLabels(kept)
		if r.Table.Targets != nil {
			c.Targets = c.Targets.Take(kept, nil)
		}
	case gappy > 0:
		c.Notes = append(c.Notes, "filled the gaps in "+words.Count(gappy)+" series")
	}
	if err := r.checkForLabel(c); err != nil {
		return nil, err
	}
	return dataset.NewSeries(lists.Pick(c.series, kept))
}

// withoutPadding drops the time steps at the end that have no value in any channel.
func withoutPadding(series linalg.Matrix) linalg.Matrix {
	length := series.Rows
	for length > 0 && !slices.ContainsFunc(series.Row(length-1), func(v float64) bool { return !math.IsNaN(v) }) {
		length--
	}
	return linalg.Wrap(length, series.Cols, series.Data[:length*series.Cols])
}

func fillGaps(values []float64, fill float64) {
	for i, v := range values {
		if math.IsNaN(v) {
			values[i] = fill
		}
	}
}
