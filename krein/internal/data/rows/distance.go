package rows

import (
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// SquaredDistance returns ‖x − z‖² by direct subtraction, for row i of s and row j of other, which is as wide.
// It sums in the order of the columns, so the result does not depend on how either set is stored.
func (s Set) SquaredDistance(i int, other Set, j int) float64 {
	switch {
	case s.Sparse != nil && other.Sparse != nil:
		return sparseDistance(s.Sparse, i, other.Sparse, j)
	case s.Sparse != nil:
		return mixedDistance(s.Sparse, i, other.Dense.Row(j))
	case other.Sparse != nil:
		return mixedDistance(other.Sparse, j, s.Dense.Row(i))
	}
	return SquaredDistance(s.Dense.Row(i), other.Dense.Row(j))
}

// SquaredDistance returns ‖x − z‖², summed in order.
func SquaredDistance(x, z []float64) (sum float64) {
	for column, v := range x {
		difference := v - z[column]
		sum += difference * difference
	}
	return sum
}

func mixedDistance(s *Sparse, i int, z []float64) (sum float64) {
	index, values := s.Row(i)
	for column, difference := range z {
		if len(index) > 0 && int(index[0]) == column {
			difference -= values[0]
			index, values = index[1:], values[1:]
		}
		sum += difference * difference
	}
	return sum
}

func sparseDistance(s *Sparse, i int, other *Sparse, j int) (sum float64) {
	xIndex, x := s.Row(i)
	zIndex, z := other.Row(j)
	for p, q := 0, 0; p < len(x) || q < len(z); {
		inX := q == len(z) || p < len(x) && xIndex[p] <= zIndex[q]
		inZ := p == len(x) || q < len(z) && zIndex[q] <= xIndex[p]
		difference := 0.0
		if inX {
			difference = x[p]
			p++
		}
		if inZ {
			difference -= z[q]
			q++
		}
		sum += difference * difference
	}
	return sum
}

// DistantMean returns the mean row if its squared length is over ratio times the rows' variance, and otherwise nil.
func (s Set) DistantMean(ratio float64) []float64 {
	mean, meanSquare, share := make([]float64, s.Width()), 0.0, 1/float64(s.Len())
	for i := range s.Len() {
		values := s.Stored(i)
		meanSquare += share * simd.Dot(values, values)
		if s.Sparse == nil {
			simd.Axpy(share, values, mean)
			continue
		}
		index, _ := s.Sparse.Row(i)
		for k, j := range index {
			mean[j] += share * values[k]
		}
	}
	offset := simd.Dot(mean, mean)
	if offset <= ratio*(meanSquare-offset) {
		return nil
	}
	return mean
}

// Minus returns the rows less origin, densely.
func (s Set) Minus(origin []float64) Set {
	moved := linalg.New(s.Len(), s.Width())
	for i := range moved.Rows {
		s.CopyRow(moved.Row(i), i)
		simd.Axpy(-1, origin, moved.Row(i))
	}
	return Set{Dense: moved}
}
