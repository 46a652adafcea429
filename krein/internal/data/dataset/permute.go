package dataset

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
)

// Columnar is samples that have features, any one of which can be shuffled.
type Columnar interface {
	Samples
	// Permute returns the samples with the given column of row i taken from row order[i].
	Permute(column int, order []int) Samples
}

// Permute implements Columnar.
func (v *Vectors) Permute(column int, order []int) Samples {
	if v.Rows.Sparse == nil {
		m := v.Rows.Dense.Clone()
		for i, from := range order {
			m.Set(i, column, v.Rows.At(from, column))
		}
		return Dense(m)
	}
	s := rows.NewSparse(v.Width())
	for i, from := range order {
		index, values := v.Rows.Sparse.Row(i)
		before, _ := slices.BinarySearch(index, int32(column))
		after, _ := slices.BinarySearch(index, int32(column)+1)
		s.AddAll(index[:before], values[:before])
		if value := v.Rows.At(from, column); value != 0 {
			s.Add(int32(column), value)
		}
		s.AddAll(index[after:], values[after:])
		s.EndRow()
	}
	return NewVectors(rows.Set{Sparse: s})
}
