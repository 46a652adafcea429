// Package gram computes kernel matrices, whole or a block of rows at a time.
package gram

import (
	"context"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Source gives the entries of one kernel matrix on demand. It is safe for concurrent use.
type Source interface {
	Dims() (rows, cols int)
	// Fill sets row i of dst to the matrix's row rows[i], using every core if the block is large.
	// An entry that is not finite is an error.
	Fill(ctx context.Context, dst linalg.Matrix, rows []int) error
	// Select returns the matrix of the given rows and columns, which may repeat. Nil keeps all.
	// It costs about as much as copying the samples of the columns.
	Select(rows, cols []int) Source
	// FillSymmetric sets dst to the whole of a matrix whose rows and columns are the same samples.
	FillSymmetric(ctx context.Context, dst linalg.Matrix) error
	// Diagonal returns the entries (i, i) of a matrix whose rows and columns are the same samples.
	Diagonal() []float64
}

// Stored is a Source whose entries are already in memory.
type Stored struct {
	m          linalg.Matrix
	rows, cols []int // nil for all
}

// FromMatrix returns m as a Source, without copying it.
func FromMatrix(m linalg.Matrix) Stored { return Stored{m: m} }

// Whole returns every entry of a symmetric Source. The caller must not change them: a stored matrix is not copied.
func Whole(ctx context.Context, source Source) (linalg.Matrix, error) {
	if s, ok := source.(Stored); ok && s.rows == nil && s.cols == nil {
		return s.m, nil
	}
	m := linalg.New(source.Dims())
	return m, source.FillSymmetric(ctx, m)
}

// Dims implements Source.
func (s Stored) Dims() (rows, cols int) { return count(s.rows, s.m.Rows), count(s.cols, s.m.Cols) }

// Fill implements Source.
func (s Stored) Fill(ctx context.Context, dst linalg.Matrix, rows []int) error {
	return parallel.Ranges(ctx, len(rows), 1+(1<<16)/max(1, dst.Cols), func(from, to int) error {
		for i := from; i < to; i++ {
			linalg.Gather(dst.Row(i), s.m.Row(pick(s.rows, rows[i])), s.cols)
		}
		return nil
	})
}

// FillSymmetric implements Source.
func (s Stored) FillSymmetric(ctx context.Context, dst linalg.Matrix) error {
	return s.Fill(ctx, dst, lists.Span(0, dst.Rows))
}

// Select implements Source.
func (s Stored) Select(rows, cols []int) Source {
	return Stored{s.m, compose(s.rows, rows), compose(s.cols, cols)}
}

// Diagonal implements Source.
func (s Stored) Diagonal() []float64 {
	diagonal := make([]float64, count(s.rows, s.m.Rows))
	for i := range diagonal {
		diagonal[i] = s.m.At(pick(s.rows, i), pick(s.cols, i))
	}
	return diagonal
}

// A selection lists indices, or is nil for all of them.

func count(selection []int, all int) int {
	if selection == nil {
		return all
	}
	return len(selection)
}

func pick(selection []int, i int) int {
	if selection == nil {
		return i
	}
	return selection[i]
}

// compose returns the selection that inner makes from outer.
func compose(outer, inner []int) []int {
	if inner == nil {
		return outer
	}
	if outer == nil {
		return slices.Clone(inner)
	}
	return lists.Pick(outer, inner)
}
