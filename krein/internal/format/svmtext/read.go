// Package svmtext reads and writes the text format of LIBSVM and SVMlight: a line a sample, each
// "label index:value index:value …", with an optional comment after #.
package svmtext

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// Samples is the contents of a file.
type Samples struct {
	X *rows.Sparse
	// Y is nil if no line has a label.
	Y []float64
	// Serials holds each row's value at index 0, NaN where that is "?", if indices count from 1 and every row
	// has one. That is the precomputed-kernel form.
	Serials []float64
	// HasQueries reports that qid entries were passed over.
	HasQueries bool
	// ZeroBased reports that column 0 is the file's index 0, as the caller or the file's first line said.
	ZeroBased bool
}

// A line shows the format by one whole entry after a numeric label, or by two entries after anything.
var typicalLine = regexp.MustCompile(`^\s*([-+\d.,eE]+\s+(\d+|qid):[-+\d.eE?]+\s*$|` +
	`(\S+\s+)?(\d+|qid):[^\s:]+\s+\d+:[^\s:]+(\s|$))`)

// Recognise reports whether text begins as a LIBSVM file does.
func Recognise(head []byte) bool {
	others := 0
	for line := range bytes.Lines(head) {
		line, _, _ = bytes.Cut(line[:min(len(line), 400)], []byte("#"))
		if typicalLine.Match(line) {
			return true
		}
		_, bare := input.Number(bytes.TrimSpace(line), '.')
		if !bare && len(bytes.TrimSpace(line)) > 0 {
			others++
			if others == 3 {
				break
			}
		}
	}
	return false
}

type parser struct {
	Samples
	lines *input.Lines
	first int // the index of the first column
}

// Read parses a file whose indices count from 1, or from 0 if zeroBased.
func Read(lines *input.Lines, zeroBased bool) (*Samples, error) {
	p := parser{Samples: Samples{X: &rows.Sparse{Start: []int{0}}}, lines: lines, first: 1}
	if zeroBased {
		p.first = 0
	}
	if err := lines.Each(func(line []byte) error { return lines.Locate(p.parseLine(line)) }); err != nil {
		return nil, err
	}
	if len(p.X.Start) == 1 {
		return nil, input.Errorf("the file has no rows")
	}
	p.X.Index, p.X.Value = input.Trim(p.X.Index), input.Trim(p.X.Value)
	p.ZeroBased = p.first == 0
	return &p.Samples, nil
}

// isSpace includes control characters, such as the Ctrl-Z that ends a DOS file.
func isSpace(r rune) bool { return r <= ' ' }

func (p *parser) parseLine(line []byte) error {
	if comment := bytes.IndexByte(line, '#'); comment >= 0 {
		if len(p.X.Start) == 1 && string(bytes.TrimSpace(line[comment:])) == zeroBasedMark {
			p.first = 0
		}
		line = line[:comment]
	}
	line = bytes.TrimLeftFunc(line, isSpace)
	if len(line) == 0 {
		return nil
	}
	label, rest := line, []byte(nil)
	if end := bytes.IndexFunc(line, isSpace); end >= 0 {
		label, rest = line[:end], line[end:]
	}
	if bytes.IndexByte(label, ':') >= 0 {
		label, rest = nil, line
	}
	if err := p.parseLabel(label); err != nil {
		return err
	}
	x := p.X
	start := len(x.Index)
	if err := p.parseEntries(rest); err != nil {
		return err
	}
	if err := sortRow(x.Index[start:], x.Value[start:], p.first); err != nil {
		return err
	}
	n := len(p.Serials)
	if n > 0 && n != len(x.Start) {
		return errIndexZero
	}
	return input.Append(p.lines.File, &x.Start, len(x.Index))
}

func (p *parser) parseLabel(label []byte) error {
	rowsRead := len(p.X.Start) - 1
	if rowsRead > 0 && (label == nil) != (p.Y == nil) {
		return input.Errorf("some lines start with a label and some do not: give every line exactly one, " +
			"since multi-label files are not read")
	}
	if label == nil {
		return nil
	}
	y, ok := input.Number(bytes.TrimPrefix(label, []byte("\ufeff")), '.')
	switch {
	case ok:
		return input.Append(p.lines.File, &p.Y, y)
	case bytes.IndexByte(label, ',') >= 0:
		return input.Errorf("the label %s has a comma, and multi-label files are not read: give each line "+
			"one label, with a decimal point if it has a fraction", input.Quote(string(label)))
	}
	return input.Errorf("the label %s is not a finite number: correct it, or leave the line out with IgnoreLines(%d)",
		input.Quote(string(label)), p.lines.Number)
}

var errIndexZero = input.Errorf("index 0 is used, but LIBSVM's indices count from 1: " +
	"if these count from 0, as scikit-learn writes them, add ZeroBased() for this file and its companions")

func (p *parser) parseEntries(rest []byte) (err error) {
	x, most := p.X, bytes.Count(rest, []byte(":"))
	x.Index, err = input.Grow(p.lines.File, x.Index, most)
	if err != nil {
		return err
	}
	x.Value, err = input.Grow(p.lines.File, x.Value, most)
	if err != nil {
		return err
	}
	for entry := range bytes.FieldsFuncSeq(rest, isSpace) {
		indexText, valueText, hasColon := bytes.Cut(entry, []byte(":"))
		index, err := strconv.ParseUint(string(indexText), 10, strconv.IntSize-2) // index + 1 fits an int
		if err != nil || !hasColon {
			if !bytes.HasPrefix(entry, []byte("qid:")) {
				return input.Errorf("%s is not an entry such as 3:0.5: "+
					"correct it, or leave the line out with IgnoreLines(%d)",
					input.Quote(string(entry)), p.lines.Number)
			}
			p.HasQueries = true
			continue
		}
		value, ok := input.Number(valueText, '.')
		column := int(index) - p.first
		switch {
		case column < 0:
			err = p.addSerial(value, ok)
		case !ok:
			err = input.Errorf("the value in %s is not a finite number with a decimal point: "+
				"correct it, or leave the line out with IgnoreLines(%d)", input.Quote(string(entry)), p.lines.Number)
		case column >= x.Cols:
			x.Cols, err = column+1, p.lines.CheckColumns(column+1)
		}
		if err != nil {
			return err
		}
		if column >= 0 {
			x.Index, x.Value = append(x.Index, int32(column)), append(x.Value, value)
		}
	}
	return nil
}

func (p *parser) addSerial(value float64, isNumber bool) error {
	if len(p.Serials) != len(p.X.Start)-1 {
		return errIndexZero
	}
	if !isNumber {
		value = math.NaN()
	}
	return input.Append(p.lines.File, &p.Serials, value)
}

// sortRow puts a row's entries in order of column, and refuses a column given twice.
func sortRow(index []int32, value []float64, first int) error {
	if !slices.IsSorted(index) {
		type entry struct {
			index int32
			value float64
		}
		entries := make([]entry, len(index))
		for k := range entries {
			entries[k] = entry{index[k], value[k]}
		}
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.index, b.index) })
		for k, e := range entries {
			index[k], value[k] = e.index, e.value
		}
	}
	for k := 1; k < len(index); k++ {
		if index[k] == index[k-1] {
			return input.Errorf("index %d appears twice: keep one of the entries", int(index[k])+first)
		}
	}
	return nil
}

// TrainingColumns returns, for the precomputed-kernel form, the column that belongs to each row: row i is
// sample Serials[i], and its kernel value with sample s is at index s. It reports false unless the serial
// numbers are columns of the file.
func (s *Samples) TrainingColumns() ([]int, bool) {
	columns := make([]int, len(s.Serials))
	for i, serial := range s.Serials {
		if serial != math.Trunc(serial) || serial < 1 || serial > float64(s.X.Cols) {
			return nil, false
		}
		columns[i] = int(serial) - 1
	}
	return columns, len(columns) > 0
}
