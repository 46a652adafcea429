package arrays

import (
	"encoding/binary"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

var idxElements = map[byte]Element{0x08: Uint8, 0x09: Int8, 0x0b: Int16, 0x0c: Int32, 0x0d: Float32, 0x0e: Float64}

// readIDX reads MNIST's format: two zero bytes, a byte for the type and one for the number of dimensions, each size in
// four bytes, and the entries with the last index fastest. All numbers are big-endian.
func readIDX(f *input.File) (a Array) {
	magic := readBytes(f, 4)
	e, known := idxElements[magic[2]]
	require(known, "its type of number is unknown")
	sizes := make([]uint32, magic[3])
	input.AbortOn(binary.Read(f, binary.BigEndian, sizes))
	a.Shape, e.BigEndian = convert[int](sizes), true
	e.checkLength(a.Shape, float64(f.MaxBytes()))
	a.X = dense(f, e.Read(f, f, int(Count(a.Shape))), a.Shape, false)
	expectEnd(f)
	return a
}
