package arrays

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// A version 5 file is a 128-byte header and then elements, each a type, a length and that many bytes.
// These are the types that are not plain numbers.
const (
	matMatrix     = 14
	matCompressed = 15
	matUTF8       = 16
)

var matNumbers = map[uint32]Element{
	1: Int8, 2: Uint8, 3: Int16, 4: Uint16,
	5: Int32, 6: Uint32, 7: Float32, 9: Float64,
	12: Int64, 13: Uint64,
	matUTF8: Uint8, 17: Uint16, 18: Uint32,
}

// element is the unread part of one element.
type element struct {
	io.LimitedReader
	kind    uint32
	padding int64
}

// skip passes over what is left of the element.
func (e *element) skip() {
	_, err := io.CopyN(io.Discard, e, e.N)
	input.AbortOn(err)
	// some writers do not pad the last element
	if _, err := io.CopyN(io.Discard, e.R, e.padding); !errors.Is(err, io.EOF) {
		input.AbortOn(err)
	}
}

type matReader struct {
	file      *input.File
	order     binary.ByteOrder
	wanted    func(name string) bool
	variables []Array
}

// readMAT reads a MATLAB file of version 5, which is what save writes with -v6 or -v7. The fields of a
// struct are named "struct.field".
func readMAT(f *input.File, wanted func(name string) bool) []Array {
	m := matReader{file: f, order: binary.LittleEndian, wanted: wanted}
	if header := readBytes(f, 128); header[126] == 'M' {
		m.order = binary.BigEndian
	}
	whole := &element{LimitedReader: io.LimitedReader{R: f, N: f.MaxBytes()}}
	for {
		if _, err := f.Peek(1); errors.Is(err, io.EOF) {
			return m.variables
		}
		e := m.next(whole)
		if e.kind == matCompressed {
			m.readCompressed(e)
		} else {
			m.readVariable(e)
		}
		e.skip()
	}
}

// next opens the next element inside parent.
func (m *matReader) next(parent *element) *element {
	e := &element{kind: m.order.Uint32(readBytes(parent, 4)), LimitedReader: io.LimitedReader{R: parent}}
	if small := int64(e.kind >> 16); small != 0 { // up to four bytes share a word with their type and length
		e.kind, e.N, e.padding = e.kind&0xffff, small, 4-small
		require(small <= 4, "an element has an impossible length")
		return e
	}
	e.N = int64(m.order.Uint32(readBytes(parent, 4)))
	if e.N > parent.N {
		input.AbortOn(io.ErrUnexpectedEOF)
	}
	if e.kind != matCompressed {
		e.padding = -e.N & 7
	}
	return e
}

func (m *matReader) readCompressed(e *element) {
	most := e.N * input.MaxInflation
	expanded, err := zlib.NewReader(e)
	input.AbortOn(err)
	buffered := bufio.NewReader(expanded)
	inner := m.next(&element{LimitedReader: io.LimitedReader{R: buffered, N: most}})
	input.AbortOn(m.file.Expand(float64(inner.N)))
	m.readVariable(inner)
	inner.skip()
	expectEnd(buffered)
}

// numbers reads the next element of parent. Unless count is negative, it must hold that many numbers.
func (m *matReader) numbers(parent *element, count float64) []float64 {
	return m.numbersIn(m.next(parent), count)
}

func (m *matReader) numbersIn(e *element, count float64) []float64 {
	stored, ok := m.stored(e)
	require(ok && (count < 0 || count*float64(stored.Size) == float64(e.N)),
		"an array does not hold the numbers that its header describes")
	values := stored.Read(m.file, e, int(e.N)/stored.Size)
	e.skip()
	return values
}

// stored says how an element's numbers are stored, if it holds numbers.
func (m *matReader) stored(e *element) (Element, bool) {
	stored, ok := matNumbers[e.kind]
	stored.BigEndian = m.order == binary.BigEndian
	return stored, ok
}
