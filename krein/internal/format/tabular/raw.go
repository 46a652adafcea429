package tabular

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// mayBeCode reports whether a number could be a category that its value does not give back, such as 007, 1.10 or
// twenty digits. A raw table keeps the spelling of those alone, since measurements are too many.
func mayBeCode(cell []byte, point byte) bool {
	const longestFraction, exactDigits = 6, 15
	if bytes.IndexByte(cell, point) >= 0 {
		return len(cell) <= longestFraction && cell[len(cell)-1] == '0'
	}
	return len(cell) > 1 && cell[0] == '0' || cell[0] == '+' || len(cell) > exactDigits || bytes.ContainsAny(cell, "eE")
}

// addRawCell stores a cell of a raw column that the sample showed to hold numbers. A word there is no error yet, since
// a model may know the column as one of categories.
func (r *reader) addRawCell(c *column, cell []byte, row []float64, rec Row) (present bool, err error) {
	value, isValue := r.numberIn(cell)
	row[c.slot] = value
	present = isValue || !r.isMissing(cell, true)
	_, isPlain := input.Number(cell, r.numbers.point)
	switch {
	case r.isMissing(cell, false), isPlain && !mayBeCode(cell, r.numbers.point):
		return present, nil
	case !isValue && !r.numbers.settled && isNumber(cell) && r.file.CanRewind():
		return true, r.notNumber(c, cell, rec.line) // the decimal mark is chosen again
	}
	if err := r.padCodes(&c.levels); err != nil {
		return true, err
	}
	_, err = r.addLevel(&c.levels, cell)
	return present, err
}

// numberIn returns the value of a feature's cell, or NaN.
func (r *reader) numberIn(cell []byte) (float64, bool) {
	value, ok := r.numbers.parse(cell)
	if !ok {
		value, ok = truth(cell)
	}
	if !ok || r.isMissing(cell, true) {
		return math.NaN(), false
	}
	return value, true
}

// padCodes gives a code to each row kept so far.
func (r *reader) padCodes(l *levels) (err error) {
	l.codes, err = input.Grow(r.file, l.codes, r.kept-len(l.codes))
	for err == nil && len(l.codes) < r.kept {
		l.codes = append(l.codes, noLevel)
	}
	return err
}

func (r *reader) assembleRaw() error {
	if err := r.file.Spend(limit.Floats(r.kept, len(r.numeric))); err != nil {
		return err
	}
	t := &dataset.RawTable{Rows: r.kept}
	for _, c := range r.features {
		raw, err := r.rawColumn(c)
		if err != nil {
			return err
		}
		t.Columns = append(t.Columns, raw)
		if r.header != nil {
			r.table.Names = append(r.table.Names, c.name)
		}
	}
	r.table.Raw = t
	return nil
}

func (r *reader) rawColumn(c *column) (dataset.Column, error) {
	raw := dataset.Column{Name: c.name, IsText: c.isDeclaredText}
	if err := r.file.Stopped(); err != nil {
		return raw, err
	}
	if c.role == numberFeature {
		raw.Numbers = linalg.Wrap(r.kept, len(r.numeric), r.values).Take(nil, []int{c.slot}).Data
	}
	if len(c.levels.names) == 0 {
		return raw, nil
	}
	if err := r.padCodes(&c.levels); err != nil {
		return raw, err
	}
	c.levels.unifyNumbers(r.numbers)
	switch err := r.settle(c, nil); {
	case errors.Is(err, fault.ErrFormat):
		raw.Doubt = err.Error() + ", when you read the file"
	case err != nil:
		return raw, err
	}
	raw.Codes = input.Trim(c.levels.codes)
	values := make([]float64, len(c.levels.names))
	for code, name := range c.levels.names {
		values[code], _ = r.numberIn([]byte(name))
		raw.Words = append(raw.Words, dataset.Word{Text: name, IsGap: r.isMissing([]byte(name), true)})
	}
	if raw.Numbers == nil && slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) }) {
		raw.Numbers = slices.Repeat([]float64{math.NaN()}, r.kept)
		for i, code := range raw.Codes {
			if code != noLevel {
				raw.Numbers[i] = values[code]
			}
		}
	}
	r.chooseKind(&raw)
	return raw, nil
}

// chooseKind makes a column one of text if most of its cells are words, and notes what looks like a mistake.
func (r *reader) chooseKind(c *dataset.Column) {
	var n census
	stray := ""
	for i, code := range c.Codes {
		if !math.IsNaN(c.Number(i)) {
			n.values++
		} else if code != noLevel && !c.Words[code].IsGap {
			n.words, stray = n.words+1, c.Words[code].Text
		}
	}
	if !c.IsText && n.kind() == textual {
		c.IsText, c.Doubt = true, cmp.Or(c.Doubt, doubtOfAmounts(c))
	}
	switch {
	case !c.IsText && n.words > 0:
		r.note("column %s holds mostly numbers, but also %s", input.Quote(c.Name), input.Quote(stray))
	case c.IsText && r.kept >= 20 && len(c.Words) >= r.kept:
		r.note("column %s has another value in every row: ID(%[1]s) or Ignore(%[1]s) leaves it out",
			input.Quote(c.Name))
	}
}

// doubtOfAmounts returns a warning if most of a column's words are numbers with a sign of currency or per cent, or
// with an accountant's minus, and so hardly categories.
func doubtOfAmounts(c *dataset.Column) string {
	amounts, example := 0, ""
	for _, word := range c.Words {
		if bare := bytes.Trim([]byte(word.Text), "%$£€()- "); len(bare) < len(word.Text) && isNumber(bare) {
			amounts, example = amounts+1, word.Text
		}
	}
	if 2*amounts <= len(c.Words) {
		return ""
	}
	return fmt.Sprintf("column %s holds amounts such as %s: save it in the general number format, "+
		"or if they are categories read the file with TextColumns(%[1]s)", input.Quote(c.Name), input.Quote(example))
}
