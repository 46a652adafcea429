package rows

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Columns returns the given columns in the order given.
func (s Set) Columns(which []int) Set {
	if s.Sparse == nil {
		return Set{Dense: s.Dense.Take(nil, which)}
	}
	places := make(map[int32][]int32, len(which))
	for k, j := range which {
		places[int32(j)] = append(places[int32(j)], int32(k))
	}
	taken := NewSparse(len(which))
	for i := range s.Len() {
		columns, _ := s.Sparse.Row(i)
		for _, j := range columns {
			taken.Index = append(taken.Index, places[j]...)
		}
		row := taken.Index[taken.Start[i]:]
		slices.Sort(row)
		for _, k := range row {
			taken.Value = append(taken.Value, s.At(i, which[k]))
		}
		taken.EndRow()
	}
	return Set{Sparse: taken}
}

// Append returns the rows of s and then those of other, which is as wide, stored as those of s are.
func (s Set) Append(other Set) Set {
	if s.Sparse == nil {
		joined := linalg.New(s.Len()+other.Len(), s.Width())
		joined.RowRange(0, s.Len()).CopyFrom(s.Dense)
		for i := range other.Len() {
			other.CopyRow(joined.Row(s.Len()+i), i)
		}
		return Set{Dense: joined}
	}
	joined := NewSparse(s.Width())
	for _, part := range []*Sparse{s.Sparse, other.Compress()} {
		for i := range part.Len() {
			joined.AddAll(part.Row(i))
			joined.EndRow()
		}
	}
	return Set{Sparse: joined}
}
