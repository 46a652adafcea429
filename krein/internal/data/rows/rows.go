// Package rows holds a set of samples, a row each, stored densely or sparsely.
package rows

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Sparse is a matrix in compressed rows: row i has Value[k] in column Index[k] for k in
// [Start[i], Start[i+1]), with columns ascending.
type Sparse struct {
	Cols  int
	Start []int
	Index []int32
	Value []float64
}

// Row returns the stored columns of row i and their values.
func (s *Sparse) Row(i int) ([]int32, []float64) {
	return s.Index[s.Start[i]:s.Start[i+1]], s.Value[s.Start[i]:s.Start[i+1]]
}

// NewSparse returns a matrix of no rows, to be built with Add and EndRow.
func NewSparse(cols int) *Sparse { return &Sparse{Cols: cols, Start: []int{0}} }

// Add appends an entry to the row being built, to the right of the others.
func (s *Sparse) Add(column int32, value float64) {
	s.Index, s.Value = append(s.Index, column), append(s.Value, value)
}

// AddAll is Add for several entries.
func (s *Sparse) AddAll(columns []int32, values []float64) {
	s.Index, s.Value = append(s.Index, columns...), append(s.Value, values...)
}

// EndRow finishes the row being built.
func (s *Sparse) EndRow() { s.Start = append(s.Start, len(s.Index)) }

// Len returns the number of rows.
func (s *Sparse) Len() int { return len(s.Start) - 1 }

// Take returns the given rows in the order given.
func (s *Sparse) Take(which []int) *Sparse {
	taken := NewSparse(s.Cols)
	for _, i := range which {
		taken.AddAll(s.Row(i))
		taken.EndRow()
	}
	return taken
}

// Set is sparse when Sparse is not nil, and otherwise Dense. It is never changed once built.
type Set struct {
	Dense  linalg.Matrix
	Sparse *Sparse
}

// Len returns the number of rows.
func (s Set) Len() int {
	if s.Sparse != nil {
		return s.Sparse.Len()
	}
	return s.Dense.Rows
}

// Width returns the number of columns.
func (s Set) Width() int {
	if s.Sparse != nil {
		return s.Sparse.Cols
	}
	return s.Dense.Cols
}

// At returns entry (i, j).
func (s Set) At(i, j int) float64 {
	if s.Sparse == nil {
		return s.Dense.At(i, j)
	}
	index, value := s.Sparse.Row(i)
	if k, found := slices.BinarySearch(index, int32(j)); found {
		return value[k]
	}
	return 0
}

// CopyRow writes row i to dst, which has Width entries.
func (s Set) CopyRow(dst []float64, i int) {
	if s.Sparse == nil {
		copy(dst, s.Dense.Row(i))
		return
	}
	clear(dst)
	index, value := s.Sparse.Row(i)
	for k, j := range index {
		dst[j] = value[k]
	}
}

// Matrix returns the rows densely: a view if they are stored so, and otherwise a new matrix.
func (s Set) Matrix() linalg.Matrix {
	if s.Sparse == nil {
		return s.Dense
	}
	m := linalg.New(s.Len(), s.Width())
	for i := range m.Rows {
		s.CopyRow(m.Row(i), i)
	}
	return m
}

// Take returns the given rows in the order given. Nil takes all.
func (s Set) Take(which []int) Set {
	if which == nil {
		return s
	}
	if s.Sparse == nil {
		return Set{Dense: s.Dense.Take(which, nil)}
	}
	return Set{Sparse: s.Sparse.Take(which)}
}

// Widen returns the rows with columns of zeros added up to the given width.
func (s Set) Widen(width int) Set {
	switch {
	case width <= s.Width():
		return s
	case s.Sparse != nil:
		view := *s.Sparse
		view.Cols = width
		return Set{Sparse: &view}
	}
	wide := linalg.New(s.Len(), width)
	wide.Slice(0, wide.Rows, 0, s.Width()).CopyFrom(s.Dense)
	return Set{Dense: wide}
}

// Compress returns the rows in sparse form.
func (s Set) Compress() *Sparse {
	if s.Sparse != nil {
		return s.Sparse
	}
	sparse := NewSparse(s.Width())
	for i := range s.Len() {
		for j, v := range s.Dense.Row(i) {
			if v != 0 {
				sparse.Add(int32(j), v)
			}
		}
		sparse.EndRow()
	}
	return sparse
}

// Stored returns the values kept for row i: all of a dense row, the listed ones of a sparse row.
func (s Set) Stored(i int) []float64 {
	if s.Sparse == nil {
		return s.Dense.Row(i)
	}
	_, value := s.Sparse.Row(i)
	return value
}

// Density returns the fraction of entries that are not zero.
func (s Set) Density() float64 {
	count := 0
	for i := range s.Len() {
		for _, v := range s.Stored(i) {
			if v != 0 {
				count++
			}
		}
	}
	return float64(count) / max(1, float64(s.Len())*float64(s.Width()))
}
