package arrays

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

var idxElements = map[byte]Element{0x08: Uint8, 0x09: Int8, 0x0b: Int16, 0x0c: Int32, 0x0d: Float32, 0x0e: Float64}

// readIDX reads MNIST's format: two zero bytes, a byte for the type and one for the number of dimensions, each size in
// four bytes, and the entries with the last index fastest. All numbers are big-endian.
func readIDX(f *input.File) (a Array, err error) {
	var magic [4]byte
	if _, err := io.ReadFull(f, magic[:]); err != nil {
		return a, err
	}
	e, known := idxElements[magic[2]]
	if !known {
		return a, errors.New("its type of number is unknown")
	}
	sizes := make([]uint32, magic[3])
	if err := binary.Read(f, binary.BigEndian, sizes); err != nil {
		return a, err
	}
	a.Shape, e.BigEndian = convert[int](sizes), true
	if err := e.checkLength(a.Shape, float64(f.MaxBytes())); err != nil {
		return a, err
	}
	if a.X, err = e.readDense(f, f, a.Shape, false); err != nil {
		return a, err
	}
	return a, expectEnd(f)
}
