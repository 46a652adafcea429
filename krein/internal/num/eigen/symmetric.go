package eigen

import (
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// symmetricProduct multiplies vectors by a matrix given by its lower triangle. This is half the arithmetic
// of a reduction and is bound by memory, so it reads each entry once and shares the rows among the cores.
type symmetricProduct struct {
	team     *parallel.Team
	partial  linalg.Matrix // a row for each band of the matrix
	backward bool
}

// bandCount depends on the order alone, so that the sums do not depend on the cores.
func bandCount(n int) int {
	const leastEntries, mostBands = 1 << 14, 16
	return min(max(1, n*n/2/leastEntries&^1), mostBands)
}

func newSymmetricProduct(n int) *symmetricProduct {
	bands := bandCount(n)
	return &symmetricProduct{
		team: parallel.NewTeam(parallel.Workers(bands)), partial: linalg.New(bands, paddedWidth(n)),
	}
}

// apply runs prepare, which sets y, and adds to y the product of x with the leading part of a.
func (s *symmetricProduct) apply(y []float64, a linalg.Matrix, x []float64, prepare func()) {
	n := len(x)
	bands := bandCount(n)
	edge := func(band int) int { // bands have equal areas
		if band == bands {
			return n
		}
		return int(float64(n)*math.Sqrt(float64(band)/float64(bands))) &^ 7
	}
	// Changing direction each time starts with the rows that are still in cache.
	s.backward = !s.backward
	s.team.Run(bands+1, func(task int) {
		if task == 0 {
			prepare()
			return
		}
		band := task - 1
		if s.backward {
			band = bands - task
		}
		bandProduct(s.partial.Row(band)[:edge(band+1)], a, x, edge(band))
	})
	for band := range bands {
		simd.Axpy(1, s.partial.Row(band)[:edge(band+1)], y)
	}
}

// bandProduct sets y to the product of x with the rows of a from first to len(y), and their mirror image.
func bandProduct(y []float64, a linalg.Matrix, x []float64, first int) {
	clear(y)
	corner := func(from, i int) {
		row, sum := a.Row(i), 0.0
		for j := from; j < i; j++ {
			sum += row[j] * x[j]
			y[j] += row[j] * x[i]
		}
		y[i] += sum + row[i]*x[i]
	}
	i := first
	for ; i+8 <= len(y); i += 8 {
		for r, dot := range simd.SymmetricRows(a.Data[i*a.Stride:], a.Stride, x[:i], y, [8]float64(x[i:])) {
			y[i+r] = dot
			corner(i, i+r)
		}
	}
	for ; i < len(y); i++ {
		y[i] = simd.Dot(x[:i], a.Row(i))
		simd.Axpy(x[i], a.Row(i)[:i], y)
		corner(i, i)
	}
}
