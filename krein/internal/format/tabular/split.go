package tabular

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

var (
	errOpenQuote = input.Errorf("a quote is opened and never closed")
	quote        = []byte{'"'}
)

type line struct {
	number int
	text   []byte
}

// splitter is the Source for delimited text.
type splitter struct {
	lines     *input.Lines
	replay    []line // sampled lines, which come before the rest of the file
	more      bool   // whether to go on to the rest of the file
	first     int    // the number of the table's first line
	separator []byte // a space stands for any run of spaces and tabs
	hint      []byte // the separator as the file has it, if that is not UTF-8
	cells     [][]byte

	csv     *csv.Reader
	buffer  bytes.Buffer // what csv reads
	escaped int          // the line of the latest row if it has \" in it, and otherwise 0
}

// newSplitter returns a splitter of the sampled lines.
func (r *reader) newSplitter(separator rune) *splitter {
	s := &splitter{lines: r.lines, replay: r.sampled, first: r.sampled[0].number, separator: []byte(string(separator))}
	s.hint = r.hint
	s.csv = csv.NewReader(&s.buffer)
	s.csv.Comma = separator
	s.csv.FieldsPerRecord = -1 // titles and comments have any width
	s.csv.ReuseRecord = true
	return s
}

func (s *splitter) Rewind() error {
	s.replay = nil
	return s.lines.Rewind()
}

func (s *splitter) Next() (Row, error) {
	s.cells, s.escaped = s.cells[:0], 0
	l, err := s.nextLine()
	if err != nil {
		return Row{}, err
	}
	hash := bytes.HasPrefix(l.text, []byte("#")) && !errorValue.Match(l.text)
	if bytes.Contains(l.text, quote) && !bytes.HasPrefix(l.text, []byte("# ")) {
		err = s.splitQuoted(l)
	} else {
		s.splitPlain(l.text)
	}
	if err != nil {
		return Row{}, err
	}
	return Row{l.number, s.cells, hash && len(s.cells[0]) > 0}, nil
}

// nextLine returns the next line, once it has applied the limits to the number of its cells.
func (s *splitter) nextLine() (l line, err error) {
	for err == nil && l.number < s.first {
		switch {
		case len(s.replay) > 0:
			l, s.replay = s.replay[0], s.replay[1:]
		case s.more:
			l, err = readLine(s.lines)
		default:
			err = io.EOF
		}
	}
	if s.hint != nil { // encoding/csv splits only at UTF-8
		l.text = bytes.ReplaceAll(l.text, s.hint, s.separator)
	}
	switch {
	case err != nil:
		return l, err
	case s.separator[0] != ' ':
		return l, checkWidth(s.lines.File, bytes.Count(l.text, s.separator)+1)
	case checkWidth(s.lines.File, len(l.text)/2+1) == nil: // the most that there can be
		return l, nil
	}
	cells := 0
	for range bytes.FieldsSeq(l.text) {
		cells++
	}
	return l, checkWidth(s.lines.File, cells)
}

func readLine(lines *input.Lines) (line, error) {
	text, err := lines.Next()
	return line{lines.Number, text}, err
}

// splitPlain splits a line that has no quotes. Unlike encoding/csv it copies nothing, so that a table of numbers is
// read in the memory of the result.
func (s *splitter) splitPlain(text []byte) {
	if len(s.separator) == 1 && s.separator[0] != ' ' { // the usual case, without a call of cut for each cell
		cells, separator := s.cells, s.separator[0]
		for end := bytes.IndexByte(text, separator); end >= 0; end = bytes.IndexByte(text, separator) {
			cells, text = append(cells, trim(text[:end])), text[end+1:]
		}
		s.cells = append(cells, trim(text))
		return
	}
	var cell []byte
	for text, more := s.skipPadding(text), true; more; {
		cell, text, more = s.cut(text)
		s.cells = append(s.cells, trim(cell))
	}
}

// splitQuoted splits the row that starts at the given line.
func (s *splitter) splitQuoted(first line) error {
	if hasEscape(first) {
		s.escaped = first.number
	}
	if s.splitEnclosed(first.text) {
		return nil
	}
	cells, err := s.readStrict(first.text)
	if err != nil {
		if err := s.unpad(first); err != nil {
			return err
		}
		s.csv.LazyQuotes = true // as in 5" nail
		cells, err = s.csv.Read()
	}
	if err != nil {
		return input.Errorf("line %d: %v: set Separator", first.number, err)
	}
	s.cells = appendCells(s.cells[:0], cells)
	return nil
}

// splitEnclosed splits a line whose quotes all enclose whole cells, and reports whether it is one. encoding/csv copies
// each cell twice, and with it alone a table of quoted numbers takes longer than NumPy's loadtxt.
func (s *splitter) splitEnclosed(text []byte) bool {
	if s.separator[0] == ' ' {
		return false
	}
	quotes := bytes.Count(text, quote)
	for cell := range bytes.SplitSeq(text, s.separator) {
		if last := len(cell) - 1; last > 0 && cell[0] == '"' && cell[last] == '"' {
			cell, quotes = cell[1:last], quotes-2
		}
		s.cells = append(s.cells, trim(cell))
	}
	return quotes == 0
}

// readStrict splits a line that is a whole row by RFC 4180.
func (s *splitter) readStrict(text []byte) ([]string, error) {
	if s.separator[0] == ' ' {
		return nil, errors.ErrUnsupported
	}
	s.buffer.Reset()
	s.buffer.Write(text)
	s.csv.LazyQuotes = false
	return s.csv.Read()
}

// unpad copies a row's lines to s.buffer, without the spaces around cells. encoding/csv cannot read "a" , "b" or
// cells aligned by spaces and tabs, and with LazyQuotes it would let a stray quote swallow the rows below it.
func (s *splitter) unpad(first line) error {
	out := &s.buffer
	out.Reset()
	for text, more := first.text, true; more; {
		text = s.skipPadding(text)
		quoted := bytes.HasPrefix(text, quote)
		for bytes.HasPrefix(text, quote) { // a doubled quote closes the cell and opens it again
			var err error
			text, err = s.copyQuoted(text, first)
			if err != nil {
				return err
			}
		}
		var cell []byte
		cell, text, more = s.cut(text)
		switch {
		case !quoted:
			out.Write(cell)
		case len(trim(cell)) > 0:
			return input.Errorf("line %d: %s follows a closing quote: double the quotes inside a quoted cell, "+
				"or leave the line out with IgnoreLines(%[1]d)", first.number, quoteCell(cell))
		}
		if more {
			out.Write(s.separator)
		}
	}
	return out.WriteByte('\n')
}

// copyQuoted copies from the quote that text starts with to the next, on whichever line, and returns what follows.
func (s *splitter) copyQuoted(text []byte, first line) ([]byte, error) {
	for from := 1; ; from = 0 {
		if at := bytes.Index(text[from:], quote); at >= 0 {
			s.buffer.Write(text[:from+at+1])
			return text[from+at+1:], nil
		}
		s.buffer.Write(text)
		s.buffer.WriteByte('\n')
		l, err := s.nextLine()
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("line %d: %w: close it, or leave the line out with IgnoreLines(%[1]d)",
				first.number, errOpenQuote)
		}
		if err == nil {
			err = s.lines.CheckLine(s.buffer.Len())
		}
		if err != nil {
			return nil, err
		}
		text = l.text
	}
}

// cut returns the text before the first separator and the text after it.
func (s *splitter) cut(text []byte) (cell, rest []byte, found bool) {
	if s.separator[0] != ' ' {
		return bytes.Cut(text, s.separator)
	}
	end := slices.IndexFunc(text, func(b byte) bool { return b == ' ' || b == '\t' })
	if end < 0 {
		return text, nil, false
	}
	rest = s.skipPadding(text[end:])
	return text[:end], rest, len(rest) > 0
}

func (s *splitter) skipPadding(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t' && s.separator[0] != '\t') {
		text = text[1:]
	}
	return text
}

// trim drops spaces and control characters, such as the Ctrl-Z that ends a DOS file, from both ends of a cell.
func trim(cell []byte) []byte {
	for len(cell) > 0 && cell[0] <= ' ' {
		cell = cell[1:]
	}
	for len(cell) > 0 && cell[len(cell)-1] <= ' ' {
		cell = cell[:len(cell)-1]
	}
	return cell
}

func hasEscape(l line) bool { return bytes.Contains(l.text, []byte(`\"`)) }

// blameEscape adds the likely cause to an error in splitting, if it is given a line that has \". A backslash is
// never read as an escape, because "C:\data\" is a well-formed cell.
func blameEscape(err error, line int) error {
	if line == 0 || !errors.Is(err, fault.ErrFormat) {
		return err
	}
	return fmt.Errorf(`%w. Line %d has a backslash before a quote, which is not read as an escape: `+
		`in R, save the table with write.csv, or give write.table qmethod = "double"`, err, line)
}

// explain is blameEscape for an error about the latest row.
func (r *reader) explain(err error) error {
	if s, isText := r.source.(*splitter); isText {
		return blameEscape(err, s.escaped)
	}
	return err
}
