package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// previewBytes is how much of a text is looked at to tell what it holds.
const previewBytes = 256 << 10

// Lines reads a text file a line at a time, whatever its line ends. It gives UTF-8, unless the file is Windows-1252,
// which [ToUTF8] decodes.
type Lines struct {
	*File
	// Encoding names the encoding, unless it is UTF-8 or Windows-1252.
	Encoding string
	// Preview is the start of the text, with LF for every line end.
	Preview []byte
	// Number is that of the line last returned, from 1.
	Number int

	givenEncoding string
	ignored       []int // ascending
	scanner       *bufio.Scanner
	searched      int // how many bytes of the next line are known to hold no line end
	terminated    bool
}

// Lines starts reading the file as text. An empty name lets the encoding be detected. The ignored lines, numbered
// from 1, are skipped.
func (f *File) Lines(encodingName string, ignored []int) (*Lines, error) {
	l := &Lines{File: f, givenEncoding: encodingName, ignored: slices.Sorted(slices.Values(ignored))}
	return l, l.start()
}

// Rewind goes back to the first line of a file that CanRewind. The caller drops what it has stored.
func (l *Lines) Rewind() error {
	if err := l.rewind(); err != nil {
		return err
	}
	return l.start()
}

func (l *Lines) start() error {
	decoded, name, err := l.decoded(l.givenEncoding)
	if err != nil {
		return err
	}
	size := int(min(previewBytes/4, l.MaxBytes())) * 4 // decoding makes a text at most 4 times as long
	text := bufio.NewReaderSize(decoded, size)
	head, err := text.Peek(size)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	unmarked := bytes.TrimLeft(head, byteOrderMark)
	_, _ = text.Discard(len(head) - len(unmarked)) // they are buffered
	l.Preview = bytes.ReplaceAll(unmarked, []byte("\r\n"), []byte("\n"))
	l.Preview = bytes.ReplaceAll(l.Preview, []byte("\r"), []byte("\n"))
	if looksBinary(l.Preview) {
		return Errorf("this is a binary file of a kind that is not supported: save it as CSV, LIBSVM text, .npy " +
			"or a version 7 .mat file (an ONNX network is read by krein.ReadNetwork)")
	}
	l.Encoding, l.Number, l.searched = name, 0, 0
	l.scanner = bufio.NewScanner(text)
	l.scanner.Buffer(make([]byte, size), math.MaxInt) // scanLine applies the limits
	l.scanner.Split(l.scanLine)
	return nil
}

// Next returns the next line without its end, or io.EOF. The line is valid until the next call.
func (l *Lines) Next() ([]byte, error) {
	for l.scanner.Scan() && l.scanner.Err() == nil { // a failed read leaves a last line that is cut short
		l.Number++
		if _, ignored := slices.BinarySearch(l.ignored, l.Number); ignored {
			continue
		}
		line := l.scanner.Bytes()
		return line, l.CheckLine(len(line))
	}
	return nil, cmp.Or(l.scanner.Err(), io.EOF)
}

// Each visits the lines that are left, until there is an error.
func (l *Lines) Each(visit func(line []byte) error) error {
	for {
		line, err := l.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(line)
		}
		if err != nil {
			return err
		}
	}
}

// Locate adds the number of the latest line to an error, unless it is nil.
func (l *Lines) Locate(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", l.Number, err)
}

// Terminated reports whether the line that Next last returned had its line end. Only a file's last line can lack
// one, and then the file may have been cut short.
func (l *Lines) Terminated() bool { return l.terminated }

// CheckLine refuses a line, or a quoted cell of several lines, that is longer than the limit.
func (l *Lines) CheckLine(length int) error {
	return checkBytes("a line has at least", float64(length), l.limits.LineBytes, "LineBytes")
}

// scanLine is bufio.ScanLines with the limits, and with a lone CR as a line end, as Excel for Mac writes it.
func (l *Lines) scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := l.searched + lineLength(data[l.searched:])
	ending := string(data[end:min(end+2, len(data))])
	if !atEOF && (ending == "" || ending == "\r") { // the LF of a CRLF may be yet to come
		l.searched = end
		return 0, nil, cmp.Or(l.CheckLine(end), l.Afford(float64(end)))
	}
	l.searched, l.terminated = 0, ending != ""
	switch {
	case len(data) == 0:
		return 0, nil, nil
	case ending == "\r\n":
		return end + 2, data[:end], nil
	}
	return min(end+1, len(data)), data[:end], nil
}

// lineLength returns the number of bytes before the first CR or LF. IndexByte is many times as fast as IndexAny, and
// the chunks keep it from searching far past the other line end.
func lineLength(text []byte) (length int) {
	for chunk := range slices.Chunk(text, 4096) {
		line, _, hasLF := bytes.Cut(chunk, []byte("\n"))
		line, _, hasCR := bytes.Cut(line, []byte("\r"))
		length += len(line)
		if hasLF || hasCR {
			break
		}
	}
	return length
}
