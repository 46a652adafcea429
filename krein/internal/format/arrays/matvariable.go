package arrays

import (
	"bytes"
	"errors"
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

var errMatLayout = errors.New("a variable's header makes no sense")

type matHeader struct {
	Array
	class     int
	isComplex bool
}

func (m *matReader) readHeader(e *element) (h matHeader, err error) {
	if e.kind != matMatrix {
		return h, errMatLayout
	}
	if e.N == 0 { // an empty cell or field
		return matHeader{Array: Array{Shape: []int{0, 0}}}, nil
	}
	flags, _, err := m.numbers(e, 2)
	if err != nil {
		return h, err
	}
	h.class, h.isComplex = int(flags[0])&0xff, int(flags[0])&complexFlag != 0
	if h.class != classOpaque {
		shape, _, err := m.numbers(e, -1)
		if err != nil {
			return h, err
		}
		if len(shape) < 2 || !allIndices(shape, math.MaxInt32) {
			return h, errMatLayout
		}
		h.Shape = convert[int](shape)
	}
	name, _, err := m.numbers(e, -1)
	h.Name = input.Text(convert[byte](name))
	return h, err
}

// allIndices reports whether the values are whole numbers from 0 to most.
func allIndices(values []float64, most int) bool {
	return !slices.ContainsFunc(values,
		func(v float64) bool { return v != math.Trunc(v) || v < 0 || v > float64(most) })
}

func (m *matReader) readVariable(e *element) error {
	h, err := m.readHeader(e)
	if err != nil || h.Name == "" { // MATLAB keeps the insides of objects in a variable with no name
		return err
	}
	return m.readBody(e, h, 1)
}

func (m *matReader) readBody(e *element, h matHeader, depth int) (err error) {
	const entryCost = 256
	if err := m.file.Spend(float64(entryCost + len(h.Name))); err != nil {
		return err
	}
	count := Count(h.Shape)
	switch {
	case h.class == classStruct && count == 1:
		return m.readFields(e, h.Name, depth)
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
		err = m.readCells(e, &h.Array)
	case h.class == classChar:
		h.Text, err = m.readChars(e, h.Shape)
	case h.class == classSparse:
		h.X.Sparse, err = m.readSparse(e, h.Shape[0], h.Shape[1])
	case h.class >= classDouble:
		var values []float64
		values, _, err = m.numbers(e, count)
		if err == nil {
			h.X, err = dense(m.file, values, h.Shape, true)
		}
	default:
		err = errMatLayout
	}
	m.variables = append(m.variables, h.Array)
	return err
}

func (m *matReader) readFields(e *element, parent string, depth int) error {
	if err := m.file.CheckNesting(depth); err != nil {
		return err
	}
	length, _, err := m.numbers(e, 1)
	if err != nil {
		return err
	}
	names, _, err := m.numbers(e, -1)
	if err != nil || len(names) == 0 {
		return err
	}
	if length[0] < 1 || !allIndices(length, len(names)) {
		return errMatLayout
	}
	for name := range slices.Chunk(convert[byte](names), int(length[0])) {
		field, h, err := m.nextMatrix(e)
		if err != nil {
			return err
		}
		name, _, _ = bytes.Cut(name, []byte{0})
		h.Name = parent + "." + input.Text(name)
		if err := m.readBody(field, h, depth+1); err != nil {
			return err
		}
		if err := field.skip(); err != nil {
			return err
		}
	}
	return nil
}

func (m *matReader) nextMatrix(parent *element) (*element, matHeader, error) {
	e, err := m.next(parent)
	if err != nil {
		return nil, matHeader{}, err
	}
	h, err := m.readHeader(e)
	return e, h, err
}

// readCells reads a cell array of strings, which is how MATLAB keeps text labels.
func (m *matReader) readCells(e *element, a *Array) error {
	var text []string
	for range a.Shape[0] * a.Shape[1] {
		cell, h, err := m.nextMatrix(e)
		if err != nil {
			return err
		}
		if h.class != classChar || len(h.Shape) > 2 || h.Shape[0] != 1 || min(a.Shape[0], a.Shape[1]) > 1 {
			a.Unsupported = "a cell array that is not a list of strings: convert it with cell2mat"
			return nil
		}
		line, err := m.readChars(cell, h.Shape)
		if err != nil {
			return err
		}
		if err := cell.skip(); err != nil {
			return err
		}
		text = append(text, line...)
	}
	a.Text = text
	return nil
}

// readChars reads a matrix of characters as a string a row.
func (m *matReader) readChars(e *element, shape []int) ([]string, error) {
	values, kind, err := m.numbers(e, -1)
	if err != nil {
		return nil, err
	}
	chars := convert[rune](values)
	if kind == matUTF8 {
		chars = []rune(string(convert[byte](values)))
	}
	n := shape[0]
	if n > 1 && len(chars) != n*shape[1] {
		return nil, errMatLayout
	}
	if err := m.file.Spend(16 * float64(n)); err != nil {
		return nil, err
	}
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
	return text, nil
}

// readSparse reads compressed columns and returns compressed rows.
func (m *matReader) readSparse(e *element, n, width int) (*rows.Sparse, error) {
	if err := m.file.CheckColumns(width); err != nil {
		return nil, err
	}
	rowOf, _, err := m.numbers(e, -1)
	if err != nil {
		return nil, err
	}
	starts, _, err := m.numbers(e, float64(width+1))
	if err != nil {
		return nil, err
	}
	if !allIndices(starts, len(rowOf)) || !slices.IsSorted(starts) || starts[0] != 0 {
		return nil, errMatLayout
	}
	stored := int(starts[width])
	values, err := m.sparseValues(e, stored)
	if err != nil {
		return nil, err
	}
	if err := m.file.Spend(16*float64(n+width) + 16*float64(stored)); err != nil {
		return nil, err
	}
	if !allIndices(rowOf[:stored], n-1) {
		return nil, errMatLayout
	}
	columns := &rows.Sparse{Cols: n, Start: convert[int](starts), Index: convert[int32](rowOf[:stored]), Value: values}
	x := rows.Set{Sparse: columns}.Transpose().Sparse
	for i := range n {
		if index, _ := x.Row(i); len(slices.Compact(index)) < len(index) {
			return nil, errors.New("a sparse matrix lists an entry twice")
		}
	}
	return x, nil
}

func (m *matReader) sparseValues(parent *element, count int) ([]float64, error) {
	e, err := m.next(parent)
	if err != nil {
		return nil, err
	}
	stored, ok := m.stored(e)
	if e.N == int64(count) { // MATLAB gives a logical matrix a byte an entry, yet calls them doubles
		stored.Size = 1
		if stored.Kind == 'f' {
			stored.Kind = 'u'
		}
	}
	if !ok || e.N < int64(count*stored.Size) {
		return nil, errMatLayout
	}
	return stored.Read(m.file, e, count)
}
