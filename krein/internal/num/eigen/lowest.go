package eigen

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Operator sets each row of dst to a symmetric matrix times that row of x.
type Operator func(dst, x linalg.Matrix) error

// Lowest is some of a matrix's most negative eigenpairs.
type Lowest struct {
	Values  []float64     // ascending
	Vectors linalg.Matrix // a row each
	Rest    float64       // the size of the most negative eigenvalue that is left out, or 0 if there is none
}

// First returns the first count pairs.
func (l Lowest) First(count int) Lowest {
	if count >= len(l.Values) {
		return l
	}
	return Lowest{l.Values[:count], l.Vectors.RowRange(0, count), -l.Values[count]}
}

// LowestTolerance bounds the residual ‖Av − λv‖ of each pair from MostNegative, relative to Rest. A caller who leaves
// out the eigenvalues up to Rest in size makes a larger error by that.
const LowestTolerance = 0.1

// LowestRows returns the most vectors of length n that MostNegative holds, for k pairs.
func LowestRows(k int) int {
	block, capacity := lowestSizes(k)
	return capacity + 2*block + k
}

func lowestSizes(k int) (block, capacity int) {
	block = min(max(32, parallel.Pieces(k, 16)*8), 128)
	return block, max(12, parallel.Pieces(5*k, block)) * block
}

// MostNegative finds up to k of the most negative eigenpairs of an operator of order n > LowestRows(k).
//
// It is block Lanczos with full orthogonalisation and thick restarts. Its work is bounded: if that does not settle all
// k pairs, it returns as many as meet LowestTolerance. It also stops at a wideGap. A Krylov method sees a spectrum from
// its ends, so negative eigenvalues that are tiny beside a dense band of positive ones may go unnoticed.
func MostNegative(ctx context.Context, n, k int, apply Operator) (Lowest, error) {
	block, capacity := lowestSizes(k)
	defer limit.Reclaim(limit.Floats(capacity, n))
	found, err := lanczos(ctx, n, k, block, capacity, apply)
	if err == nil && block <= k && longestRun(found.Values) >= block {
		// A block finds only as many copies of a repeated eigenvalue as it is wide.
		return lanczos(ctx, n, k, k+1, max(3, capacity/(k+1))*(k+1), apply)
	}
	return found, err
}

// longestRun returns the most ascending values in a row that are equal but for rounding.
func longestRun(values []float64) (longest int) {
	for from, to := 0, 0; to < len(values); to++ {
		for values[to]-values[from] > -1e-6*values[from] {
			from++
		}
		longest = max(longest, to-from+1)
	}
	return longest
}

func lanczos(ctx context.Context, n, k, block, capacity int, apply Operator) (Lowest, error) {
	const cycles = 4 // the most times that the basis is filled
	s := &krylov{
		basis: linalg.New(capacity, n), projected: linalg.New(capacity, capacity), next: linalg.New(block, n),
		scratch: linalg.New(block, n), random: rand.New(rand.NewPCG(1, uint64(n))),
	}
	mostSteps := (capacity + (cycles-1)*capacity/2) / block
	counter := progress.Count(ctx, "Finding eigenvalues", mostSteps)
	defer counter.End()
	ctx = progress.Mute(ctx)
	for step := 1; ; step++ {
		if err := s.extend(ctx, apply); err != nil {
			return Lowest{}, err
		}
		counter.Add(1)
		if s.size <= k {
			continue
		}
		values, weights, err := All(ctx, s.projected.Slice(0, s.size, 0, s.size))
		if err != nil {
			return Lowest{}, err
		}
		noise := float64(n) * epsilon * max(-values[0], values[s.size-1])
		negative, _ := slices.BinarySearch(values, -noise)
		wanted := min(k, negative)
		residuals := s.residuals(weights.RowRange(0, wanted+1))
		count, rest := settled(values[:negative], residuals[:wanted], noise)
		// With k or fewer in sight, more may yet appear: fill the basis before believing that there are none.
		complete := count == wanted && (negative > k || step*block >= capacity)
		if before, bound := wideGap(values, residuals, k, noise); !complete && before > 0 {
			count, rest, complete = before, bound, true
		}
		if complete || step == mostSteps {
			return Lowest{values[:count], oriented(combination(weights.RowRange(0, count), s.basis)), rest}, ctx.Err()
		}
		if s.size+block > capacity {
			s.restart(values, weights, min(negative, k+block/2), max(capacity/2/block*block, k+block/2))
		}
	}
}

// settled returns the most leading pairs whose residuals are all small beside the negative value that follows them.
func settled(negative, residuals []float64, noise float64) (count int, rest float64) {
	worst := 0.0
	for c := 0; c <= len(residuals); c++ {
		next := 0.0
		if c < len(negative) {
			next = -negative[c]
		}
		if worst <= max(LowestTolerance*next, noise) {
			count, rest = c, next
		}
		if c < len(residuals) {
			worst = max(worst, residuals[c])
		}
	}
	return count, rest
}

// wideGap looks for at least k/2 settled pairs after which the negative eigenvalues fall a thousandfold. Those after it
// lie among far larger positive ones, and would take most of the work to tell apart, for a small gain. It returns the
// number of pairs, or 0, and a rough estimate of the next eigenvalue's size, from its Ritz value and residual.
func wideGap(values, residuals []float64, k int, noise float64) (count int, rest float64) {
	const fall = 1000
	worst := 0.0
	for c := 1; c < len(residuals); c++ {
		worst = max(worst, residuals[c-1])
		rest = 2*residuals[c] - values[c]
		if 2*c >= k && rest > noise && fall*rest <= -values[c-1] && worst <= LowestTolerance*rest {
			return c, rest
		}
	}
	return 0, 0
}

// krylov has orthonormal rows V, and the lower triangle of T = VAVᵀ. VA − TV is 0 but for its last block, next.
type krylov struct {
	basis, projected, next, scratch linalg.Matrix
	size                            int
	random                          *rand.Rand
}

// extend adds the directions of next to the basis.
func (s *krylov) extend(ctx context.Context, apply Operator) error {
	added := s.basis.RowRange(s.size, s.size+s.next.Rows)
	if err := s.orthonormalise(ctx, added); err != nil {
		return err
	}
	s.size += added.Rows
	if err := apply(s.next, added); err != nil {
		return err
	}
	if _, _, found := s.next.NonFinite(); found {
		return errors.New("a product with the matrix is not finite: scale the matrix down")
	}
	return s.project(ctx, s.next, s.projected.Slice(s.size-added.Rows, s.size, 0, s.size))
}

// project removes the basis from the rows of w, and leaves their coordinates in along.
func (s *krylov) project(ctx context.Context, w, along linalg.Matrix) error {
	if s.size == 0 {
		return nil
	}
	v := s.basis.RowRange(0, s.size)
	if err := linalg.MulContext(ctx, along, 1, w, linalg.NoTrans, v, linalg.Trans, 0); err != nil {
		return err
	}
	return linalg.MulContext(ctx, w, -1, along, linalg.NoTrans, v, linalg.NoTrans, 1)
}

// orthonormalise sets dst to orthonormal rows that are orthogonal to the basis and span next, which it overwrites.
// It whitens the rows by the eigenvectors of their Gram matrix, until that is well conditioned (Stathopoulos and Wu's
// SVQB). A row with nothing left in it starts again at random.
func (s *krylov) orthonormalise(ctx context.Context, dst linalg.Matrix) error {
	w, overlaps, along := s.next, linalg.New(dst.Rows, dst.Rows), linalg.New(dst.Rows, s.size)
	const mostRounds = 12
	for round := range mostRounds {
		for i := range w.Rows {
			s.toUnitLength(w.Row(i))
		}
		if round > 0 { // extend has done the first
			if err := s.project(ctx, w, along); err != nil {
				return err
			}
		}
		linalg.Mul(overlaps, 1, w, linalg.NoTrans, w, linalg.Trans, 0)
		values, vectors, err := All(ctx, overlaps)
		if err != nil {
			return err
		}
		for i, value := range values {
			simd.Scale(vectors.Row(i), 1/math.Sqrt(max(value, epsilon)), vectors.Row(i))
		}
		linalg.Mul(dst, 1, vectors, linalg.NoTrans, w, linalg.NoTrans, 0)
		if round > 0 && values[0] > 0.25 {
			return nil
		}
		w.CopyFrom(dst)
	}
	return errors.New("the eigenvectors could not be kept orthogonal: try another rank")
}

func (s *krylov) toUnitLength(v []float64) {
	length := floats.Norm(v, 2)
	if length > 0x1p-1000 {
		simd.Scale(v, 1/length, v)
		return
	}
	for j := range v {
		v[j] = s.random.NormFloat64() / math.Sqrt(float64(len(v)))
	}
}

// residuals returns ‖Av − λv‖ for the Ritz vectors with the given coordinates.
func (s *krylov) residuals(weights linalg.Matrix) []float64 {
	norms := make([]float64, weights.Rows)
	last := weights.Slice(0, weights.Rows, s.size-s.next.Rows, s.size)
	for from := 0; from < last.Rows; from += s.next.Rows {
		r := s.scratch.RowRange(0, min(last.Rows-from, s.next.Rows))
		linalg.Mul(r, 1, last.RowRange(from, from+r.Rows), linalg.NoTrans, s.next, linalg.NoTrans, 0)
		for i := range r.Rows {
			norms[from+i] = floats.Norm(r.Row(i), 2)
		}
	}
	return norms
}

// restart shrinks the basis to keep Ritz vectors: the lowest few, and the highest, which would otherwise grow back.
func (s *krylov) restart(values []float64, weights linalg.Matrix, lowest, keep int) {
	const strip = 2048 // columns at a time, so that the basis is not held twice
	kept := slices.Concat(lists.Span(0, lowest), lists.Span(s.size-(keep-lowest), s.size))
	weights = weights.Take(kept, nil)
	buffer := linalg.New(keep, strip)
	for from := 0; from < s.basis.Cols; from += strip {
		columns := s.basis.Slice(0, s.size, from, min(s.basis.Cols, from+strip))
		combined := buffer.Slice(0, keep, 0, columns.Cols)
		linalg.Mul(combined, 1, weights, linalg.NoTrans, columns, linalg.NoTrans, 0)
		columns.RowRange(0, keep).CopyFrom(combined)
	}
	s.size = keep
	clear(s.projected.Data)
	for i, from := range kept {
		s.projected.Set(i, i, values[from])
	}
}
