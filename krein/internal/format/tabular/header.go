package tabular

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// findHeader passes over titles and comments, and leaves only rows of data in r.body.
func (r *reader) findHeader() error {
	if r.fields != nil {
		r.takeFields()
		return nil
	}
	r.findWidth()
	top := r.countPreamble()
	above, first := r.body[:top], r.body[top]
	r.body = slices.DeleteFunc(slices.Clone(r.body[top:]),
		func(rec Row) bool { return rec.line > first.line && rec.isComment(r.width) })
	var names [][]byte
	if top > 0 && (r.Header == nil || *r.Header) && hasNumber(first) {
		names = r.namesAbove(above[top-1])
		if names != nil {
			above = above[:top-1]
		}
	}
	if names == nil && first.fits(r.width) {
		isHeader, err := r.isHeader(first, r.body[1:])
		if err != nil {
			return err
		}
		if isHeader {
			names, r.body = first.cells, r.body[1:]
		}
	}
	// Without a header to mark where the table starts, a line above it may be a damaged row.
	stray := slices.IndexFunc(above, func(rec Row) bool { return !rec.hash })
	if names == nil && stray >= 0 {
		if r.malformed != nil && slices.ContainsFunc(r.sampled, hasEscape) {
			return r.malformed
		}
		filled, _ := above[stray].filled()
		return input.Errorf("line %d has %s but the rows below it have %d%s: "+
			"if it is a title add IgnoreLines(%[1]d), and otherwise mend it or set Separator or Decimal",
			above[stray].line, words.Plural(filled, "value"), r.width, r.separatorPhrase(", split at "))
	}
	if len(r.body) == 0 {
		return cmp.Or(r.malformed, input.Errorf("the file has a header but no rows: "+
			"if line %d is a row, add Header(false)", first.line))
	}
	r.describe(names != nil, len(above))
	return r.setHeader(names)
}

func (r *reader) describe(hasHeader bool, passed int) {
	layout := "one column"
	if r.width > 1 {
		layout = words.Plural(r.width, "column") + r.separatorPhrase(" separated by ")
	}
	if hasHeader {
		layout += ", with a header"
	} else {
		layout += ", with no header"
	}
	if len(r.body[0].cells) > r.width && r.Separator != 0 {
		layout += ", and nothing after the last separator"
	}
	if passed > 0 {
		layout += ", below " + words.Plural(passed, "line") + " of title or comment"
	}
	r.table.Layout = layout
}

func (r *reader) setHeader(names [][]byte) error {
	if names == nil {
		return nil
	}
	r.header = make([]string, r.width)
	for j := range r.header {
		var err error
		r.header[j], err = r.text(names[j])
		if err != nil {
			return err
		}
	}
	return nil
}

// text returns a cell that is kept as text. Only in such a cell does it matter that the encoding was a guess.
func (r *reader) text(cell []byte) (string, error) {
	const guess = "text read as Windows-1252 (Encoding names another)"
	if utf8.Valid(cell) {
		return input.Text(cell), nil
	}
	if !slices.Contains(r.table.Notes, guess) {
		r.note(guess)
	}
	return input.Text(cell), input.CheckWindows1252(cell)
}

// countPreamble returns how many records are titles, comments or the upper tier of a two-row header.
func (r *reader) countPreamble() int {
	for i, rec := range r.body[:len(r.body)-1] {
		filled, _ := rec.filled()
		hasGaps := filled < r.width && (len(rec.cells[0]) > 0 || filled < r.width-1)
		next := r.body[i+1]
		nextFilled, _ := next.filled()
		leading := slices.IndexFunc(rec.cells, notEmpty)
		switch {
		case rec.isComment(r.width), rec.hash && !hasNumber(rec):
		case !rec.fits(r.width):
		case isNumber(rec.cells[leading]), r.Header != nil && !*r.Header:
			return i
		case hasGaps && nextFilled > filled && !hasNumber(next), r.isAboveNamedHeader(i):
		case hasGaps && 2*filled <= r.width && !r.namedIn(rec):
		default:
			return i
		}
	}
	return len(r.body) - 1
}

// isAboveNamedHeader reports whether record i is one of a few lines, such as "Source,lab", above a header
// that has a name the caller asked for.
func (r *reader) isAboveNamedHeader(i int) bool {
	const most = 20
	lines := r.body[i:min(len(r.body), i+most)]
	at := slices.IndexFunc(lines, r.namedIn)
	if at < 1 || at == len(lines)-1 || hasNumber(lines[at]) {
		return false
	}
	return hasNumber(lines[at+1]) &&
		!slices.ContainsFunc(lines[:at], func(rec Row) bool { return isNumber(rec.cells[0]) })
}

// namesAbove recognises two headers that look like titles: NumPy's, which is a comment, and R's, which has
// no cell over the row names.
func (r *reader) namesAbove(rec Row) [][]byte {
	cells := slices.Clone(rec.cells)
	if rec.hash {
		cells[0] = trim(cells[0][1:])
		if len(cells[0]) == 0 && r.Separator == ' ' {
			cells = cells[1:]
		}
		if (Row{cells: cells}).fits(r.width) && !hasNumber(rec) && r.width > 1 {
			return cells
		}
		return nil
	}
	filled, _ := rec.filled()
	if filled != r.width-1 || len(cells) != filled || r.width < 3 {
		return nil
	}
	first := columnOf(r.body, 0)
	if len(first) >= 3 && distinct(first) && (kindOf(first) == textual || counts(first, 1)) {
		return append([][]byte{nil}, cells...)
	}
	return nil
}

// evidence sums up how a first row compares with the rows below it.
type evidence struct {
	numbers   [][]byte // its numbers that stand over numbers
	words     int      // its words that stand over numbers
	recurring int      // its words that recur in their column
	unique    int      // its words that do not
	odd       bool     // one of those stands over a column in which everything else recurs
	fractions bool     // a whole number stands over a column that has none
}

func (r *reader) weigh(first Row, below []Row) (e evidence) {
	for j, cell := range first.cells[:r.width] {
		if isMissingMark(cell) {
			continue
		}
		column := columnOf(below, j)
		kind := kindOf(column)
		switch {
		case kind != textual && isValue(cell):
			e.numbers = append(e.numbers, cell)
			e.fractions = e.fractions ||
				len(column) >= 3 && kind == numeric && isWhole(cell) && !slices.ContainsFunc(column, isWhole)
		case kind == numeric:
			e.words++
		case slices.ContainsFunc(column, func(other []byte) bool { return bytes.EqualFold(other, cell) }):
			e.recurring++
		default:
			e.unique++
			e.odd = e.odd || len(column) >= 4 && allRecur(column)
		}
	}
	return e
}

func (r *reader) isHeader(first Row, below []Row) (bool, error) {
	if r.Header != nil {
		return *r.Header, nil
	}
	e := r.weigh(first, below)
	matrix := r.Purpose == Square || r.Purpose == Block
	openCorner := len(first.cells[0]) == 0 && r.width > 1
	numbered, allWhole := counts(e.numbers, 0), !slices.ContainsFunc(e.numbers, isFraction)
	series := len(e.numbers) >= 3 && monotonic(e.numbers)
	switch {
	case r.namedIn(first) && (e.words > 0 || monotonic(e.numbers)):
		return true, nil
	case len(e.numbers) == 0 && e.words > 0:
		return true, nil
	case len(e.numbers) == 0 && (e.recurring == 0 || e.unique == 0):
		return e.unique > 0, nil
	case len(e.numbers) == 0:
		// some words recur and some do not
	case matrix && (openCorner || e.words > 0), e.words > len(e.numbers):
		return true, nil
	case e.words > 0:
		if series && allWhole {
			return true, nil
		}
	case r.Purpose == Square: // the shape will tell
		return false, nil
	case openCorner && numbered && counts(columnOf(below, 0), 0): // pandas, with neither rows nor columns named
		return true, nil
	case numbered && len(e.numbers) >= 3:
		if e.fractions || e.odd {
			return true, nil
		}
	case e.odd && (allWhole || series), e.fractions && (numbered || series && allWhole),
		series && isScale(e.numbers, below):
		// the numbers could be names
	default:
		return false, nil
	}
	names := make([]string, r.width)
	for j := range names {
		names[j] = input.Text(first.cells[j])
	}
	return false, input.Errorf("line %d (%s) could be the names of the columns or the first row: "+
		"add Header(true) or Header(false)", first.line, input.List(names))
}

// namedIn reports whether the record holds a name that the caller asked for.
func (r *reader) namedIn(rec Row) bool {
	asked := slices.Concat([]string{r.Label, r.Text, r.Weight, r.ID, r.Group},
		r.Targets, r.Columns, r.Ignore, r.OneHot, r.TextColumns)
	if r.Like != nil && r.Purpose != Square {
		// One name in common could be chance when the names are numbers.
		if names := r.Like.Names; len(names) > 0 && !isNumber([]byte(names[0])) {
			asked = append(asked, names[0])
		} else if len(names) > 2 &&
			slices.EqualFunc(names, rec.cells, func(a string, b []byte) bool { return a == string(b) }) {
			return true
		}
	}
	keys := map[string]bool{}
	for _, name := range asked {
		keys[dataset.NameKey(name)] = name != ""
	}
	return slices.ContainsFunc(rec.cells, func(cell []byte) bool { return keys[dataset.NameKey(input.Text(cell))] })
}

func columnOf(records []Row, j int) (cells [][]byte) {
	for _, rec := range records {
		if j < len(rec.cells) {
			cells = append(cells, rec.cells[j])
		}
	}
	return cells
}

// occurrences counts how often each cell occurs.
func occurrences(cells [][]byte) map[string]int {
	seen := map[string]int{}
	for _, cell := range cells {
		seen[string(cell)]++
	}
	return seen
}

func distinct(cells [][]byte) bool { return len(occurrences(cells)) == len(cells) }

func allRecur(cells [][]byte) bool {
	return !slices.Contains(slices.Collect(maps.Values(occurrences(cells))), 1)
}

// counts reports whether the cells are from, from+1, from+2 and so on.
func counts(cells [][]byte, from int) bool {
	for i, cell := range cells {
		if string(cell) != strconv.Itoa(from+i) {
			return false
		}
	}
	return len(cells) > 0
}

// isScale reports whether monotonic numbers are too regular for chance, as the row below them is not.
func isScale(cells [][]byte, below []Row) bool {
	from, _ := strconv.Atoi(string(cells[0]))
	regular := len(cells) >= 8 || counts(cells, from) && (len(cells) >= 5 || from >= 1000)
	if !regular || len(below) == 0 {
		return false
	}
	numbersBelow := slices.DeleteFunc(slices.Clone(below[0].cells), func(cell []byte) bool { return !isNumber(cell) })
	return !monotonic(numbersBelow)
}

// monotonic reports whether the cells are numbers that only rise or only fall, as years or wavelengths do.
func monotonic(cells [][]byte) bool {
	rises, falls := true, true
	for i := 1; i < len(cells); i++ {
		a, _ := input.Number(cells[i-1], '.')
		b, _ := input.Number(cells[i], '.')
		rises, falls = rises && a < b, falls && a > b
	}
	return rises || falls
}
