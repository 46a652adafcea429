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
func (e *element) skip() error {
	if _, err := io.CopyN(io.Discard, e, e.N); err != nil {
		return err
	}
	// some writers do not pad the last element
	if _, err := io.CopyN(io.Discard, e.R, e.padding); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

type matReader struct {
	file      *input.File
	order     binary.ByteOrder
	wanted    func(name string) bool
	variables []Array
}

// readMAT reads a MATLAB file of version 5, which is what save writes with -v6 or -v7. The fields of a
// struct are named "struct.field".
func readMAT(f *input.File, wanted func(name string) bool) ([]Array, error) {
	m := matReader{file: f, order: binary.LittleEndian, wanted: wanted}
	err := m.readAll()
	return m.variables, err
}

func (m *matReader) readAll() error {
	var header [128]byte
	if _, err := io.ReadFull(m.file, header[:]); err != nil {
		return err
	}
	if header[126] == 'M' {
		m.order = binary.BigEndian
	}
	whole := &element{LimitedReader: io.LimitedReader{R: m.file, N: m.file.MaxBytes()}}
	for {
		if _, err := m.file.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		e, err := m.next(whole)
		if err != nil {
			return err
		}
		if e.kind == matCompressed {
			err = m.readCompressed(e)
		} else {
			err = m.readVariable(e)
		}
		if err == nil {
			err = e.skip()
		}
		if err != nil {
			return err
		}
	}
}

// next opens the next element inside parent.
func (m *matReader) next(parent *element) (*element, error) {
	var word [4]byte
	if _, err := io.ReadFull(parent, word[:]); err != nil {
		return nil, err
	}
	e := &element{kind: m.order.Uint32(word[:]), LimitedReader: io.LimitedReader{R: parent}}
	if small := int64(e.kind >> 16); small != 0 { // up to four bytes share a word with their type and length
		e.kind, e.N, e.padding = e.kind&0xffff, small, 4-small
		if small > 4 {
			return nil, errors.New("an element has an impossible length")
		}
		return e, nil
	}
	if _, err := io.ReadFull(parent, word[:]); err != nil {
		return nil, err
	}
	e.N = int64(m.order.Uint32(word[:]))
	if e.N > parent.N {
		return nil, io.ErrUnexpectedEOF
	}
	if e.kind != matCompressed {
		e.padding = -e.N & 7
	}
	return e, nil
}

func (m *matReader) readCompressed(e *element) error {
	most := e.N * input.MaxInflation
	expanded, err := zlib.NewReader(e)
	if err != nil {
		return err
	}
	buffered := bufio.NewReader(expanded)
	inner, err := m.next(&element{LimitedReader: io.LimitedReader{R: buffered, N: most}})
	if err != nil {
		return err
	}
	if err := m.file.Expand(float64(inner.N)); err != nil {
		return err
	}
	if err := m.readVariable(inner); err != nil {
		return err
	}
	if err := inner.skip(); err != nil {
		return err
	}
	return expectEnd(buffered)
}

// numbers reads the next element of parent, and returns its type too. Unless count is negative, the element
// must hold that many numbers.
func (m *matReader) numbers(parent *element, count float64) ([]float64, uint32, error) {
	e, err := m.next(parent)
	if err != nil {
		return nil, 0, err
	}
	stored, ok := m.stored(e)
	if !ok || count >= 0 && count*float64(stored.Size) != float64(e.N) {
		return nil, 0, errors.New("an array does not hold the numbers that its header describes")
	}
	values, err := stored.Read(m.file, e, int(e.N)/stored.Size)
	if err != nil {
		return nil, 0, err
	}
	return values, e.kind, e.skip()
}

// stored says how an element's numbers are stored, if it holds numbers.
func (m *matReader) stored(e *element) (Element, bool) {
	stored, ok := matNumbers[e.kind]
	stored.BigEndian = m.order == binary.BigEndian
	return stored, ok
}
