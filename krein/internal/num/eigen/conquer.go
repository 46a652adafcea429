package eigen

import (
	"context"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

const (
	leafOrder   = 16  // matrices up to this order are solved by QL steps
	serialOrder = 512 // beyond this order, a merge has work enough for every core
	mergeRows   = 96  // eigenvectors formed by one task
)

// conquer overwrites d with the eigenvalues of the tridiagonal matrix (d, e), unordered, and the zero matrix z
// with their eigenvectors. It may skip the vectors that are not wanted.
//
// This is Cuppen's method: the matrix is two halves plus one of rank one, ρuuᵀ with u = (…, 0, 1, ±1, 0, …).
func conquer(ctx context.Context, d, e []float64, z linalg.Matrix, wanted choice) error {
	n := len(d)
	if n <= leafOrder {
		for i := range n {
			z.Set(i, i, 1)
		}
		return iterateQL(ctx, d, e, z)
	}
	half := n / 2
	link := e[half-1]
	d[half-1] -= math.Abs(link)
	d[half] -= math.Abs(link)
	edges, workers := [3]int{0, half, n}, 1
	if n > serialOrder/4 && n <= 4*serialOrder {
		workers = parallel.Workers(2)
	}
	err := parallel.ForWorker(ctx, 2, workers, func(_, i int) error {
		from, to := edges[i], edges[i+1]
		return conquer(ctx, d[from:to], e[from:to], z.Slice(from, to, from, to), everything)
	})
	if err != nil {
		return err
	}
	return newMerge(d, z, half, link).run(ctx, wanted)
}

// A merge solves diag(d) + ρuuᵀ, the matrix in the basis of the halves' eigenvectors.
type merge struct {
	d, u  []float64
	rho   float64
	z     linalg.Matrix
	half  int
	reach [][2]bool // whether a row of z has entries in the left and in the right half
}

func newMerge(d []float64, z linalg.Matrix, half int, link float64) *merge {
	m := &merge{
		d: d, u: make([]float64, len(d)), rho: 2 * math.Abs(link), z: z, half: half, reach: make([][2]bool, len(d)),
	}
	for i := range d {
		if i < half {
			m.u[i], m.reach[i][0] = z.At(i, half-1)/math.Sqrt2, true
		} else {
			m.u[i], m.reach[i][1] = z.At(i, half)/math.Copysign(math.Sqrt2, link), true
		}
	}
	return m
}

// deflate returns, in order of d, the rows that the update changes. A row is already an eigenvector if its
// entry of u is negligible, and of two rows with nearly equal d, a rotation makes one so.
func (m *merge) deflate() (active []int) {
	norm := m.rho
	for _, v := range m.d {
		norm = max(norm, math.Abs(v))
	}
	small := max(2*epsilon*norm, negligible)
	for _, j := range ascending(m.d) {
		if m.rho*math.Abs(m.u[j]) <= small {
			continue
		}
		if last := len(active) - 1; last >= 0 {
			i := active[last]
			c, s, r := rotation(m.u[j], m.u[i])
			if gap := m.d[j] - m.d[i]; math.Abs(gap*c*s) <= small {
				rotate(m.z.Row(j), m.z.Row(i), c, s)
				m.u[j], m.d[i], m.d[j] = r, m.d[i]+s*s*gap, m.d[j]-s*s*gap
				m.reach[j] = [2]bool{m.reach[i][0] || m.reach[j][0], m.reach[i][1] || m.reach[j][1]}
				active = active[:last]
			}
		}
		active = append(active, j)
	}
	return active
}

func (m *merge) run(ctx context.Context, wanted choice) error {
	active := m.deflate()
	if len(active) == 0 {
		return nil
	}
	equation := newSecular(m.d, m.u, m.rho, active)
	if err := equation.solve(ctx); err != nil {
		return err
	}
	for i, row := range active {
		m.d[row] = equation.root(i)
	}
	values := slices.Sorted(slices.Values(m.d))
	from, to := wanted(values)
	var roots []int
	for i, row := range active {
		if from < to && values[from] <= m.d[row] && m.d[row] <= values[to-1] {
			roots = append(roots, i)
		}
	}
	if len(roots) == 0 {
		return nil
	}
	return m.combine(ctx, equation, active, roots)
}

// combine overwrites the active rows of z at the given roots with the new eigenvectors. Each half of a new vector
// is a combination of the old rows that reach into that half, which halves the work.
func (m *merge) combine(ctx context.Context, equation *secular, active, roots []int) error {
	n, k := m.z.Cols, len(active)
	edges := [3]int{0, m.half, n}
	var (
		terms [2][]int
		old   [2]*linalg.Packed
	)
	err := parallel.ForWorker(ctx, 2, parallel.Workers(min(2, n/serialOrder)), func(_, side int) error {
		rows := make([]int, 0, k)
		terms[side] = make([]int, 0, k)
		for j, row := range active {
			if m.reach[row][side] {
				terms[side], rows = append(terms[side], j), append(rows, row)
			}
		}
		old[side] = linalg.PackRows(m.z.Slice(0, n, edges[side], edges[side+1]), rows)
		return nil
	})
	if err != nil {
		return err
	}
	tasks, height := parallel.Pieces(len(roots), mergeRows), min(len(roots), mergeRows)
	scratch := make([]linalg.Matrix, parallel.Workers(tasks))
	return parallel.ForWorker(ctx, tasks, len(scratch), func(worker, task int) error {
		left, right := len(terms[0]), len(terms[1])
		if scratch[worker].Rows == 0 {
			scratch[worker] = linalg.New(height, paddedWidth(n+left+right))
		}
		first := task * mergeRows
		work := scratch[worker].RowRange(0, min(mergeRows, len(roots)-first))
		weights := [2]linalg.Matrix{work.Slice(0, work.Rows, n, n+left), work.Slice(0, work.Rows, n+left, n+left+right)}
		for i := range work.Rows {
			vector := work.Row(i)[:k]
			equation.vector(vector, roots[first+i])
			simd.Scale(vector, 1/math.Sqrt(simd.Dot(vector, vector)), vector)
			for side, w := range weights {
				linalg.Gather(w.Row(i), vector, terms[side])
			}
		}
		for side, w := range weights {
			linalg.MulPacked(work.Slice(0, work.Rows, edges[side], edges[side+1]), 1, w, linalg.NoTrans, old[side], 0)
		}
		for i := range work.Rows {
			copy(m.z.Row(active[roots[first+i]]), work.Row(i))
		}
		return nil
	})
}
