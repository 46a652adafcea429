package arrays

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// MATLAB's classes of array. Those from double to uint64 are numeric.
const (
	classCell   = 1
	classStruct = 2
	classObject = 3
	classChar   = 4
	classSparse = 5
	classDouble = 6
	classUint64 = 15
	classOpaque = 17

	complexFlag = 0x800
)

const badLayout = "a variable's header makes no sense"

type matHeader struct {
	Array
	class     int
	isComplex bool
}

func (m *matReader) readHeader(e *element) (h matHeader) {
	require(e.kind == matMatrix, badLayout)
	if e.N == 0 { // an empty cell or field
		h.Shape = []int{0, 0}
		return h
	}
	flags := int(m.numbers(e, 2)[0])
	h.class, h.isComplex = flags&0xff, flags&complexFlag != 0
	if h.class != classOpaque {
		shape := m.numbers(e, -1)
		require(len(shape) >= 2 && allIndices(shape, math.MaxInt32), badLayout)
		h.Shape = convert[int](shape)
	}
	h.Name = input.Text(convert[byte](m.numbers(e, -1)))
	return h
}

// allIndices reports whether the values are whole numbers from 0 to most.
func allIndices(values []float64, most int) bool {
	return !slices.ContainsFunc(values,
		func(v float64) bool { return v != math.Trunc(v) || v < 0 || v > float64(most) })
}

func (m *matReader) readVariable(e *element) {
	if h := m.readHeader(e); h.Name != "" { // MATLAB keeps the insides of objects in a variable with no name
		m.readBody(e, h, 1)
	}
}

func (m *matReader) readBody(e *element, h matHeader, depth int) {
	const entryCost = 256
	input.AbortOn(m.file.Spend(float64(entryCost + len(h.Name))))
	count := Count(h.Shape)
	switch {
	case h.class == classStruct && count == 1:
		m.readFields(e, h.Name, depth)
		return
	case h.isComplex:
		h.Unsupported = "complex numbers: save their real parts or their moduli"
	case h.class == classStruct:
		h.Unsupported = "an array of structs: save the matrix as a variable of its own"
	case h.class == classObject || h.class > classUint64:
		h.Unsupported = "an object such as a table, string or categorical: " +
			"convert it with table2array, cellstr or double"
	case len(h.Shape) > 2:
		h.Unsupported = "more than two dimensions: reshape it to a row a sample"
	case count == 0 || !m.wanted(h.Name):
	case h.class == classCell:
		m.readCells(e, &h.Array)
	case h.class == classChar:
		h.Text = m.readChars(e, h.Shape)
	case h.class == classSparse:
		h.X.Sparse = m.readSparse(e, h.Shape[0], h.Shape[1])
	default:
		require(h.class >= classDouble, badLayout)
		h.X = dense(m.file, m.numbers(e, count), h.Shape, true)
	}
	m.variables = append(m.variables, h.Array)
}

func (m *matReader) readFields(e *element, parent string, depth int) {
	input.AbortOn(m.file.CheckNesting(depth))
	length := m.numbers(e, 1)
	names := m.numbers(e, -1)
	if len(names) == 0 {
		return
	}
	require(length[0] >= 1 && allIndices(length, len(names)), badLayout)
	for name := range slices.Chunk(convert[byte](names), int(length[0])) {
		field := m.next(e)
		h := m.readHeader(field)
		name, _, _ = bytes.Cut(name, []byte{0})
		h.Name = parent + "." + input.Text(name)
		m.readBody(field, h, depth+1)
		field.skip()
	}
}

// readCells reads a cell array of strings, which is how MATLAB keeps text labels.
func (m *matReader) readCells(e *element, a *Array) {
	var text []string
	for range a.Shape[0] * a.Shape[1] {
		cell := m.next(e)
		h := m.readHeader(cell)
		if h.class != classChar || len(h.Shape) > 2 || h.Shape[0] != 1 || slices.Min(a.Shape) > 1 {
			a.Unsupported = "a cell array that is not a list of strings: convert it with cell2mat"
			return
		}
		text = append(text, m.readChars(cell, h.Shape)...)
		cell.skip()
	}
	a.Text = text
}

// readChars reads a matrix of characters as a string a row.
func (m *matReader) readChars(parent *element, shape []int) []string {
	e := m.next(parent)
	values := m.numbersIn(e, -1)
	chars := convert[rune](values)
	if e.kind == matUTF8 {
		chars = []rune(string(convert[byte](values)))
	}
	n := shape[0]
	require(n <= 1 || len(chars) == n*shape[1], badLayout)
	input.AbortOn(m.file.Spend(16 * float64(n)))
	text := make([]string, n)
	for i := range text {
		var line strings.Builder
		for at := i; at < len(chars); at += n {
			c := chars[at]
			if utf16.IsSurrogate(c) && at+n < len(chars) {
				at += n
				c = utf16.DecodeRune(c, chars[at])
			}
			line.WriteRune(c)
		}
		text[i] = input.Text([]byte(line.String()))
	}
	return text
}

// readSparse reads compressed columns and returns compressed rows.
func (m *matReader) readSparse(e *element, n, width int) *rows.Sparse {
	input.AbortOn(m.file.CheckColumns(width))
	rowOf := m.numbers(e, -1)
	starts := m.numbers(e, float64(width+1))
	require(allIndices(starts, len(rowOf)) && slices.IsSorted(starts) && starts[0] == 0, badLayout)
	rowOf = rowOf[:int(starts[width])]
	values := m.sparseValues(m.next(e), len(rowOf))
	input.AbortOn(m.file.Spend(16 * float64(n+width+len(values))))
	require(allIndices(rowOf, n-1), badLayout)
	columns := &rows.Sparse{Cols: n, Start: convert[int](starts), Index: convert[int32](rowOf), Value: values}
	x := rows.Set{Sparse: columns}.Transpose().Sparse
	for i := range n {
		index, _ := x.Row(i)
		require(len(slices.Compact(index)) == len(index), "a sparse matrix lists an entry twice")
	}
	return x
}

func (m *matReader) sparseValues(e *element, count int) []float64 {
	stored, ok := m.stored(e)
	if e.N == int64(count) { // MATLAB gives a logical matrix a byte an entry, yet calls them doubles
		stored.Size = 1
		if stored.Kind == 'f' {
			stored.Kind = 'u'
		}
	}
	require(ok && e.N >= int64(count*stored.Size), badLayout)
	return stored.Read(m.file, e, count)
}
