package tabular

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// summaryWords mark a row that may sum up the others.
var summaryWords = []string{
	"total", "totals", "total:", "grand total", "sum", "summe", "gesamt", "mean", "average", "all",
}

// tally counts what the rows held.
type tally struct {
	rows, comments int
	// summaryLine is the line of the last row kept, if one of its cells is a summary word.
	summaryLine int
	marks       witnesses
}

// stream reads every row. If one contradicts the sample, it surveys the whole file and starts again.
func (r *reader) stream() error {
	failure := r.readRows()
	if !errors.As(failure, &contradiction{}) {
		return failure
	}
	r.forgetRows()
	changed, err := r.survey()
	if err != nil || !changed {
		return cmp.Or(err, failure)
	}
	r.placeNumbers()
	if err := r.rewind(); err != nil {
		return err
	}
	return r.readRows()
}

func (r *reader) readRows() error {
	// Between semicolons 1.234 reads as a number and yet is in doubt, until a clearer one comes.
	watchMarks := !r.numbers.settled && r.Separator == ';'
	var t tally
	for {
		rec, err := r.nextRow()
		switch {
		case errors.Is(err, io.EOF):
			return r.finishRows(t)
		case err != nil:
			return r.explain(err)
		case rec.isComment(r.width):
			t.comments++
			continue
		case !rec.fits(r.width):
			err := input.Errorf("line %d has %s but the table has %s%s: "+
				"mend it, leave it out with IgnoreLines(%[1]d), or set Separator",
				rec.line, words.Plural(len(rec.cells), "cell"), words.Plural(r.width, "column"),
				r.separatorPhrase(", split at "))
			return r.explain(err)
		}
		t.rows++
		if watchMarks && t.marks.point == nil {
			r.observeRow(&t.marks, rec)
		}
		if err := r.addRow(rec, &t); err != nil {
			return err
		}
	}
}

func (r *reader) addRow(rec Row, t *tally) (err error) {
	r.values, err = input.Grow(r.file, r.values, len(r.numeric))
	if err != nil {
		return err
	}
	row := r.values[len(r.values) : len(r.values)+len(r.numeric)]
	keep, summary := true, 0
	for j := range r.columns {
		c, cell := &r.columns[j], rec.cells[j]
		if c.role == numberFeature {
			value, ok := input.Number(cell, r.numbers.point)
			if ok && r.MissingMarks == nil && (!r.Raw || !mayBeCode(cell, r.numbers.point)) {
				row[c.slot] = value
				continue
			}
		}
		if (r.Raw || !c.holdsNumbers()) && isOneOf(cell, summaryWords) {
			summary = rec.line
		}
		present, err := r.addCell(c, cell, row, rec)
		if err == nil && !present {
			c.missing++
			keep, err = keep && !r.dropsRowFor(c), r.checkMissing(c, cell)
		}
		if err != nil && r.contradicts(c, cell) {
			return contradiction{r.locate(err, rec, t.rows, c)}
		}
		if err != nil {
			return r.locate(err, rec, t.rows, c)
		}
	}
	if keep {
		r.values, t.summaryLine = r.values[:len(r.values)+len(row)], summary
		r.kept++
	} else {
		r.takeBackRow()
	}
	return nil
}

// locate says where a cell's error is, and what its row may be instead of a sample.
func (r *reader) locate(err error, rec Row, row int, c *column) error {
	hasWords := slices.ContainsFunc(rec.cells, func(cell []byte) bool { return !isValue(cell) && !isMissingMark(cell) })
	switch {
	case len(r.numeric) > 1 && hasWords && !hasNumber(rec) && slices.ContainsFunc(r.body, hasNumber):
		return input.Errorf("line %d has no numbers: "+
			"if it holds units, a remark or a second header, leave it out with IgnoreLines(%[1]d)", rec.line)
	case slices.ContainsFunc(rec.cells, func(cell []byte) bool { return isOneOf(cell, summaryWords) }) && row > 1:
		err = fmt.Errorf("%w (if the line sums up the others, add IgnoreLines(%d))", err, rec.line)
	}
	return fmt.Errorf("row %d (line %d), column %s: %w", row, rec.line, input.Quote(c.name), err)
}

func (r *reader) takeBackRow() {
	t := &r.table
	truncate(r.kept, &t.Y, &t.Weights)
	truncate(r.kept, &t.Strings, &t.IDs, &t.Groups, &t.RowNames)
	for j := range r.columns {
		truncate(r.kept, &r.columns[j].targetValues)
		truncate(r.kept, &r.columns[j].levels.codes)
	}
}

func truncate[T any](length int, lists ...*[]T) {
	for _, list := range lists {
		*list = (*list)[:min(len(*list), length)]
	}
}

// addCell stores a cell and reports whether it had a value.
func (r *reader) addCell(c *column, cell []byte, row []float64, rec Row) (present bool, err error) {
	switch c.role {
	case ignored:
		return true, nil
	case empty:
		if len(cell) > 0 {
			err = input.Errorf("%s stands in a column that has no name: name the column, or add Ignore(%s)",
				quoteCell(cell), input.Quote(c.name))
		}
		return true, err
	case rowNames:
		if c.wholeOnly && bytes.ContainsAny(cell, ".,") && isNumber(cell) {
			return true, input.Errorf("%s is a fraction, but the whole numbers above it were taken for row names: "+
				"list the features with Columns, or add Ignore(%s)", quoteCell(cell), input.Quote(c.name))
		}
		if r.Purpose == Samples && !r.KeepRowNames {
			return true, nil
		}
		return true, r.keepText(&r.table.RowNames, input.Text(cell))
	case stringSample:
		return r.addString(cell)
	case textFeature, textLabel:
		return r.addLevel(&c.levels, cell)
	case tag:
		return r.addTag(c, cell)
	}
	if r.Raw && c.role == numberFeature {
		return r.addRawCell(c, cell, row, rec)
	}
	value := math.NaN()
	present = !r.isMissing(cell, true)
	if present {
		var ok bool
		value, ok = r.numbers.parse(cell)
		if !ok && c.role == numberFeature {
			value, ok = truth(cell)
		}
		if !ok {
			return true, r.notNumber(c, cell, rec.line)
		}
	}
	switch c.role {
	case numberLabel:
		err = input.Append(r.file, &r.table.Y, value)
	case target:
		err = input.Append(r.file, &c.targetValues, value)
	case weight:
		err = input.Append(r.file, &r.table.Weights, value)
	default:
		row[c.slot] = value
	}
	return present, err
}

// keepText appends to a list, and accounts for the text too.
func (r *reader) keepText(list *[]string, text string) error {
	return cmp.Or(r.file.Spend(float64(len(text))), input.Append(r.file, list, text))
}

// dropsRowFor reports whether a gap in the column leaves its row out.
func (r *reader) dropsRowFor(c *column) bool {
	return r.Missing == Drop || r.DropUnlabelled && (c == r.label || c.role == target)
}

func (r *reader) checkMissing(c *column, cell []byte) error {
	what := "the value is missing"
	if len(cell) > 0 {
		what = fmt.Sprintf("%s marks a missing value (MissingMarks sets the marks)", quoteCell(cell))
	}
	isFeature := c.role == numberFeature || c.role == textFeature
	switch {
	case r.dropsRowFor(c), (r.Raw || r.Missing != Refuse) && isFeature:
		return nil
	case c == r.group:
		return input.Errorf("the group is missing: give the row one, or add DropMissing()")
	case c == r.label && r.Raw:
		return input.Errorf("%s, and a label cannot be filled in: add DropUnlabelled(), or IgnoreLines for a "+
			"line of units or totals, or leave Label out of a file that is only to be predicted", what)
	case !isFeature:
		return input.Errorf("%s, and a label or weight cannot be filled in: add DropMissing()", what)
	case r.Purpose != Samples:
		return input.Errorf("%s: complete the matrix, or add FillMissing(value)", what)
	}
	return input.Errorf("%s: add DropMissing(), FillMissing(value) or FillMean()", what)
}

// notNumber gives the likeliest remedy for a cell that should be a number.
func (r *reader) notNumber(c *column, cell []byte, line int) error {
	value, name := quoteCell(cell), input.Quote(c.name)
	switch {
	case isOneOf(cell, []string{"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"}):
		return input.Errorf("%s is not finite: correct it, or treat it as missing with MissingMarks(%[1]s)", value)
	case isNumber(cell):
		return input.Errorf("%s is not a number with the decimal mark %q: "+
			"write every number the same way, or name the mark with Decimal", value, r.numbers.point)
	case c.role == numberFeature && r.sampledKind(c) != numeric && r.Purpose == Samples:
		asLabel := ""
		if r.label == nil {
			asLabel = fmt.Sprintf("make it the label with Label(%s), ", name)
		}
		if isNumber(bytes.Trim(cell, "%$£€() ")) {
			return input.Errorf("%s is not a plain number: "+
				"save the column in the general number format, or leave it out with Ignore(%s)", value, name)
		}
		return input.Errorf("%s is text: %sencode it with OneHot(%s) or leave it out with Ignore(%[3]s)",
			value, asLabel, name)
	case c.role == target && r.sampledKind(c) == textual:
		return input.Errorf("%s is text, and Targets takes numbers: for classes use Label(%s)", value, name)
	case c.role == numberLabel:
		return input.Errorf("%s is not a number, unlike most labels: "+
			"correct it, leave the line out with IgnoreLines(%d), or add TextLabels()", value, line)
	}
	return input.Errorf("%s is not a number: "+
		"correct it, leave the line out with IgnoreLines(%d), or treat it as missing with MissingMarks(%[1]s)",
		value, line)
}

func (r *reader) finishRows(t tally) error {
	var gappy []string
	worst := &r.columns[0]
	for j := range r.columns {
		if c := &r.columns[j]; c.missing > 0 {
			if r.kept == t.rows || r.dropsRowFor(c) {
				gappy = append(gappy, c.name)
			}
			if c.missing > worst.missing {
				worst = c
			}
		}
	}
	switch {
	case t.rows == 0:
		return errNoRows
	case t.marks.point == nil && t.marks.doubt != nil:
		return r.settleDecimal(t.marks)
	case r.kept == 0:
		return input.Errorf("every row has a missing value, and column %s has %s: Ignore it, or fill the gaps",
			input.Quote(worst.name), words.Count(worst.missing))
	case t.summaryLine > 0 && r.lastRowSumsUp():
		return input.Errorf("line %d sums up the rows above it: leave it out with IgnoreLines(%[1]d)", t.summaryLine)
	case r.kept < t.rows:
		r.note("dropped %d of %s for missing values in %s",
			t.rows-r.kept, words.Plural(t.rows, "row"), input.List(gappy))
	case gappy != nil && !r.Raw && !math.IsNaN(r.Fill):
		r.note("filled the missing values in %s", input.List(gappy))
	}
	if t.comments > 0 {
		r.note("passed over %s among the rows", words.Plural(t.comments, "comment"))
	}
	return nil
}

// lastRowSumsUp reports whether most of the last row is the sum or the mean of the others, to a display's precision.
func (r *reader) lastRowSumsUp() bool {
	width, others := len(r.numeric), r.kept-1
	matches := 0
	for slot := range width {
		sum := 0.0
		for i := range others {
			if value := r.values[i*width+slot]; !math.IsNaN(value) {
				sum += value
			}
		}
		last := r.values[others*width+slot]
		near := 0.005 * math.Abs(last)
		if math.Abs(last-sum) <= near || math.Abs(last-sum/float64(others)) <= near {
			matches++
		}
	}
	return others > 1 && matches > 0 && 2*matches >= width
}
