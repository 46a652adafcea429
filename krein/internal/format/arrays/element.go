// Package arrays reads numeric arrays from NumPy's .npy and .npz, MATLAB's version 5 .mat, safetensors and IDX.
//
// Every size that a header claims is checked against the file's length and the limits before memory is
// allocated for it. The parsers give their errors to input.AbortOn, and Read returns them.
package arrays

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Array is one named variable.
type Array struct {
	Name  string
	Shape []int
	// X has a row for each index of the first dimension.
	X rows.Set
	// Text is set in place of X for a list of strings.
	Text []string
	// Unsupported says what the variable is, if it is of a kind that cannot be read.
	Unsupported string
}

func (a Array) String() string {
	return fmt.Sprintf("%s (%s)", a.title(), cmp.Or(a.Unsupported, FormatShape(a.Shape)))
}

// FormatShape writes a shape as in "3 × 4".
func FormatShape(shape []int) string {
	if len(shape) == 0 {
		return "a scalar"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", " × ")
}

// Count returns the number of entries in a shape. It is a float so that it cannot overflow.
func Count(shape []int) float64 {
	if slices.Contains(shape, 0) {
		return 0
	}
	count := 1.0
	for _, d := range shape {
		count *= float64(d)
	}
	return count
}

// Element is how one number is stored.
type Element struct {
	Kind      byte // 'f' float, 'i' signed, 'u' unsigned or boolean, 'B' bfloat16
	Size      int
	BigEndian bool
}

// The little-endian types of number that the formats share.
var (
	Float64  = Element{Kind: 'f', Size: 8}
	Float32  = Element{Kind: 'f', Size: 4}
	Float16  = Element{Kind: 'f', Size: 2}
	BFloat16 = Element{Kind: 'B', Size: 2}
	Int64    = Element{Kind: 'i', Size: 8}
	Int32    = Element{Kind: 'i', Size: 4}
	Int16    = Element{Kind: 'i', Size: 2}
	Int8     = Element{Kind: 'i', Size: 1}
	Uint64   = Element{Kind: 'u', Size: 8}
	Uint32   = Element{Kind: 'u', Size: 4}
	Uint16   = Element{Kind: 'u', Size: 2}
	Uint8    = Element{Kind: 'u', Size: 1}
)

// Decode converts len(dst) stored numbers.
func (e Element) Decode(dst []float64, raw []byte) {
	if e == Float64 {
		for i := range dst {
			dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:]))
		}
		return
	}
	for i := range dst {
		var word [8]byte
		copy(word[:], raw[i*e.Size:(i+1)*e.Size])
		if e.BigEndian {
			slices.Reverse(word[:e.Size])
		}
		dst[i] = e.FromBits(binary.LittleEndian.Uint64(word[:]))
	}
}

// FromBits returns the number whose bits are the low ones of the word.
func (e Element) FromBits(bits uint64) float64 {
	unused := 64 - 8*e.Size
	switch {
	case e.Kind == 'u':
		return float64(bits)
	case e.Kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	case e.Kind == 'B':
		return float64(math.Float32frombits(uint32(bits) << 16))
	case e.Size == 2:
		return half(uint16(bits))
	case e.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// half decodes IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// Read reads count numbers from r, charging their memory to f. It gives any error to input.AbortOn.
func (e Element) Read(f *input.File, r io.Reader, count int) []float64 {
	input.AbortOn(f.Spend(8 * float64(count)))
	const step = 8 << 10
	values, raw := make([]float64, count), make([]byte, min(count, step)*e.Size)
	for piece := range slices.Chunk(values, step) {
		_, err := io.ReadFull(r, raw[:len(piece)*e.Size])
		input.AbortOn(err)
		e.Decode(piece, raw)
	}
	return values
}

// checkLength refuses an array that would not fit in the size bytes that its file has.
func (e Element) checkLength(shape []int, size float64) {
	if claimed := Count(shape) * float64(e.Size); claimed > size {
		input.AbortOn(input.Errorf("the header promises an array of %s, which takes %s, "+
			"but the file is too short for that: copy or save it again", FormatShape(shape), limit.Size(claimed)))
	}
}

// convert converts each value, as To(v) does.
func convert[To byte | int32 | int, From uint32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(int(v))
	}
	return converted
}

// dense arranges values as a row for each index of the first dimension.
func dense(f *input.File, values []float64, shape []int, columnMajor bool) rows.Set {
	if len(values) == 0 {
		return rows.Set{}
	}
	n := 1
	if len(shape) > 0 {
		n = shape[0]
	}
	width := len(values) / n
	if !columnMajor || n == 1 || width == 1 {
		return rows.Set{Dense: linalg.Wrap(n, width, values)}
	}
	input.AbortOn(f.Afford(8 * float64(len(values))))
	return rows.Set{Dense: linalg.Wrap(width, n, values).Transpose()}
}
