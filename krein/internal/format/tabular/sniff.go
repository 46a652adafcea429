package tabular

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// The sample is this many lines, or fewer if they are long.
const (
	sampleLines    = 1000
	sampleBytes    = 256 << 10
	minSampleLines = 8
)

// separators are the candidates, the one that wins a tie first.
const separators = "\t;|, "

var separatorNames = map[rune]string{'\t': "tabs", ';': "semicolons", '|': "bars", ',': "commas", ' ': "spaces"}

var errNoRows = input.Errorf("the file has no rows")

func isFullSample(lines, bytes int) bool {
	return lines >= sampleLines || bytes >= sampleBytes && lines >= minSampleLines
}

// sampleText reads the first lines, finds their separator and splits them.
func (r *reader) sampleText() error {
	if err := r.readSample(); err != nil {
		return err
	}
	if len(r.sampled) == 0 {
		return errNoRows
	}
	if r.Separator == 0 {
		if err := r.findSeparator(); err != nil {
			return err
		}
	}
	r.body, r.malformed = r.splitSample(r.Separator)
	escaped := slices.IndexFunc(r.sampled, hasEscape)
	if escaped >= 0 && r.malformed != nil {
		r.malformed = blameEscape(r.malformed, r.sampled[escaped].number)
	}
	// A quote may only seem open because the sample ends inside it.
	if len(r.body) == 0 || r.malformed != nil && !errors.Is(r.malformed, errOpenQuote) {
		return cmp.Or(r.malformed, errNoRows)
	}
	s := r.newSplitter(r.Separator)
	s.more = true
	r.source = s
	if len(r.sampled) == 1 {
		r.transposeLabels()
	}
	if r.transposed {
		s.replay = nil
	}
	return nil
}

// wantsBareLabels reports whether the file holds labels, and no option says in which column.
func (r *reader) wantsBareLabels() bool {
	return r.Purpose == Labels && r.Label == "" && r.LabelAt == nil
}

// transposeLabels turns a file's only row into a column, if it holds labels.
func (r *reader) transposeLabels() {
	if !r.wantsBareLabels() {
		return
	}
	only := r.body[0]
	r.body = nil
	for _, cell := range only.cells {
		if len(cell) > 0 {
			r.body = append(r.body, Row{line: only.line, cells: [][]byte{cell}})
		}
	}
	r.pending, r.transposed = r.body, true
	r.Separator, r.Header = 0, new(false)
}

func (r *reader) readSample() error {
	for size := 0; !isFullSample(len(r.sampled), size); {
		l, err := readLine(r.lines)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		hint, isHint := bytes.CutPrefix(bytes.Trim(l.text, `" `), []byte("sep=")) // Excel's way to name the separator
		switch {
		case len(r.sampled) == 0 && isHint && utf8.RuneCount(hint) == 1:
			if r.Separator == 0 && !utf8.Valid(hint) {
				r.hint = bytes.Clone(hint)
			}
			r.Separator = cmp.Or(r.Separator, bytes.Runes(input.ToUTF8(hint))[0])
		case len(trim(l.text)) > 0:
			l.text = bytes.Clone(l.text)
			r.sampled = append(r.sampled, l)
			size += len(l.text)
		}
	}
	return nil
}

// splitSample returns the sample's well-formed rows, and the first error.
func (r *reader) splitSample(separator rune) (rows []Row, first error) {
	s := r.newSplitter(separator)
	for {
		row, err := s.Next()
		switch {
		case errors.Is(err, io.EOF):
			return rows, first
		case errors.Is(err, fault.ErrTooLarge):
			return nil, err
		case err != nil:
			first = cmp.Or(first, err)
		case !row.isBlank():
			rows = append(rows, row)
			s.cells = nil // the row keeps them
		}
	}
}

// findWidth sets the number of columns, from the sampled rows of the commonest length.
func (r *reader) findWidth() {
	usual, _ := usualLength(r.body, 1)
	wide, count := usualLength(r.body, 2)
	if count > 0 && 2*countSplit(r.body) >= len(r.body) {
		usual = wide // titles may outnumber the rows of a small table
	}
	for _, row := range r.body {
		if len(row.cells) == usual {
			_, end := row.filled()
			r.width = max(r.width, end)
		}
	}
}

// findSeparator prefers the candidate that cuts most lines alike and leaves most cells as numbers.
func (r *reader) findSeparator() error {
	r.Separator = '\t' // for a single column
	best := 0.0
	for _, candidate := range separators {
		if candidate == rune(r.Decimal) {
			continue
		}
		records, err := r.splitSample(candidate)
		if errors.Is(err, fault.ErrTooLarge) {
			return err
		}
		records = withoutComments(records)
		if len(records) == 0 || 2*countSplit(records) < len(records) || r.hasLoneTextHeader(records) {
			continue
		}
		_, alike := usualLength(records, 2)
		score := float64(alike)/float64(len(records)) + numericShare(records)
		if err != nil {
			score -= 0.5
		}
		if candidate == ' ' {
			if r.wantsBareLabels() && numericShare(records) < 1 && !distinct(columnOf(records, 0)) {
				continue // labels such as "class 1", with no names before them
			}
			score -= 0.3 // spaces also occur inside cells
		}
		if score > best {
			r.Separator, best = candidate, score
		}
	}
	return nil
}

// withoutComments drops the records that start with #, unless all do.
func withoutComments(records []Row) []Row {
	kept := slices.DeleteFunc(slices.Clone(records), func(rec Row) bool { return rec.hash })
	if len(kept) > 0 {
		return kept
	}
	return records
}

func countSplit(records []Row) (count int) {
	for _, rec := range records {
		if len(rec.cells) > 1 {
			count++
		}
	}
	return count
}

// usualLength returns the commonest number of cells that is at least the given one, and how many records
// have it. The earlier of two rows of numbers wins a tie, and a row of numbers beats a title.
func usualLength(records []Row, least int) (length, count int) {
	counts, settled := map[int]int{}, false
	for _, rec := range withoutComments(records) {
		n := len(rec.cells)
		if n < least {
			continue
		}
		counts[n]++
		if counts[n] > count || counts[n] == count && !settled {
			length, count, settled = n, counts[n], hasNumber(rec)
		}
	}
	return length, count
}

func numericShare(records []Row) float64 {
	numbers, cells := 0, 0
	for _, rec := range records[:min(len(records), 100)] {
		for _, cell := range rec.cells[:min(len(rec.cells), 100)] {
			if len(cell) > 0 {
				cells++
			}
			if isNumber(cell) {
				numbers++
			}
		}
	}
	return float64(numbers) / float64(max(cells, 1))
}

// separatorPhrase returns the prefix and the separator's name for a message, or nothing if the source has no separator.
func (r *reader) separatorPhrase(prefix string) string {
	if r.Separator == 0 {
		return ""
	}
	return prefix + cmp.Or(separatorNames[r.Separator], input.Quote(string(r.Separator)))
}
