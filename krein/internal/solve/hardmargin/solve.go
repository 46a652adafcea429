package hardmargin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

const (
	rounding     = 16 * 0x1p-52 // what a product may lose, relative to the lengths of its factors
	slack        = 1e-11        // a constraint is met at 1 − slack
	thinnest     = 1e-12        // rows that cancel to this fraction of their lengths cancel altogether
	acceptable   = 1e-6         // the largest residual of a converged solution
	shortlist    = 64           // violated constraints tried between two scans of all the rows
	longestRow   = 1e100
	shortestRow  = 1e-100
	pivotsPerDim = 1000 // far above what is ever seen; it only stops a cycle caused by rounding
)

// Solution is the minimiser of ‖w‖² subject to z_c·w ≥ 1. It equals Σ Alpha[j]·z_{Active[j]}.
type Solution struct {
	W         []float64
	Active    []int // independent constraints met with equality, ascending
	Alpha     []float64
	Residuals Residuals
}

// Expansion returns the rows that the active constraints belong to, and the coefficient of each in each block of W.
func (s *Solution) Expansion(p Problem) (support []int, coefficients linalg.Matrix) {
	coefficients = linalg.New(len(s.Active), p.Outputs())
	for j, c := range s.Active {
		row, rival := p.Split(c)
		support = slices.Compact(append(support, row))
		of := coefficients.Row(len(support) - 1)
		if p.Classes == 2 {
			of[0] = p.sign(row) * s.Alpha[j]
			continue
		}
		of[p.Class[row]] += s.Alpha[j]
		of[rival] -= s.Alpha[j]
	}
	return support, coefficients.RowRange(0, len(support))
}

// Residuals measure how far a solution is from the Karush–Kuhn–Tucker conditions. None depends on the rows' scale.
type Residuals struct {
	Feasibility     float64 // max(0, 1 − min z_c·w)
	Stationarity    float64 // ‖w − Σ α_c z_c‖ / Σ α_c‖z_c‖
	Complementarity float64 // Σ α_c |z_c·w − 1| / Σ α_c
}

// Overlap proves that no separator exists: Σ Weights[j]·z_{Constraints[j]} = 0 with positive weights that sum
// to 1, so no w has a positive product with all of them. It matches fault.ErrNotSeparable.
type Overlap struct {
	Constraints []int // heaviest first
	Weights     []float64
}

func (o *Overlap) Error() string {
	return fmt.Sprintf("%d of the constraints contradict each other", len(o.Constraints))
}

func (o *Overlap) Unwrap() error { return fault.ErrNotSeparable }

// Solve finds the hard-margin separator by the dual active-set method of Goldfarb and Idnani (1983). From
// w = 0 it takes in one violated constraint at a time, and stays optimal for those it holds. So it ends in finitely
// many steps, either at the solution or at an *Overlap. With fault.ErrNotConverged the solution is still usable.
func Solve(ctx context.Context, p Problem) (*Solution, error) {
	solution, err := solve(ctx, p)
	var overlap *Overlap
	if !errors.As(err, &overlap) || overlap.holdsInEveryColumn(p) {
		return solution, err
	}
	// Badly scaled columns can make the matrix look rank-deficient. Separability does not depend on their scale, so
	// solve again with the columns equilibrated.
	_, err = solve(ctx, equilibrate(p))
	if err != nil && !errors.Is(err, fault.ErrNotConverged) {
		return nil, err
	}
	return nil, fault.New(fault.ErrSingular,
		"the classes can be separated, but by a margin that rounding hides beside the largest features: "+
			"standardise the features")
}

// holdsInEveryColumn reports whether the rows cancel in each column, measured against that column's own size.
func (o *Overlap) holdsInEveryColumn(p Problem) bool {
	sum, size := make([]float64, p.Dim()), make([]float64, p.X.Cols)
	for j, c := range o.Constraints {
		p.add(sum, o.Weights[j], c)
		row, _ := p.Split(c)
		for k, v := range p.X.Row(row) {
			size[k] = max(size[k], math.Abs(v))
		}
	}
	for k, v := range sum {
		if math.Abs(v) > thinnest*size[k%p.X.Cols] {
			return false
		}
	}
	return true
}

// equilibrate scales each column so that its largest entry is 1 in size.
func equilibrate(p Problem) Problem {
	p.X = p.X.Clone()
	size := make([]float64, p.X.Cols)
	for i := range p.X.Rows {
		for k, v := range p.X.Row(i) {
			size[k] = max(size[k], math.Abs(v), math.SmallestNonzeroFloat64)
		}
	}
	for i := range p.X.Rows {
		floats.Div(p.X.Row(i), size)
	}
	return p
}

type solver struct {
	Problem
	length []float64 // ‖z_c‖
	w      []float64
	active []int
	alpha  []float64
	basis  basis // of the active z_c
}

func solve(ctx context.Context, p Problem) (*Solution, error) {
	rank := min(p.Len(), p.Dim())
	bytes := limit.Floats(rank, p.Dim()+rank/2) + limit.Floats(3, p.Len())
	if err := limit.Check(ctx, bytes, "the hard-margin solver", "use fewer features or rows"); err != nil {
		return nil, err
	}
	s := &solver{Problem: p, length: p.lengths(), w: make([]float64, p.Dim())}
	if c := slices.Index(s.length, 0); c >= 0 {
		return nil, &Overlap{Constraints: []int{c}, Weights: []float64{1}}
	}
	short, long := floats.Min(s.length), floats.Max(s.length)
	if short < shortestRow || long > longestRow {
		return nil, fmt.Errorf("the rows have lengths from %.3g to %.3g, whose squares leave the range of float64: "+
			"rescale the features", short, long)
	}

	margins := make([]float64, p.Len())
	for pivots := 0; pivots < pivotsPerDim*(rank+1); {
		s.refine()
		s.Margins(margins, s.w)
		candidates := s.worst(margins)
		if len(candidates) == 0 {
			break
		}
		for c := candidates[0]; c >= 0; c, candidates = s.worstOf(candidates) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if overlap := s.admit(c); overlap != nil {
				return nil, overlap
			}
			pivots++
		}
	}
	return s.finish(margins)
}

// violation returns the distance from w to the half-space of constraint c, or 0 if rounding could explain it.
func (s *solver) violation(c int, margin, norm float64) float64 {
	if 1-margin <= slack+rounding*s.length[c]*norm {
		return 0
	}
	return (1 - margin) / s.length[c]
}

// worst lists the most violated constraints, the worst first.
func (s *solver) worst(margins []float64) []int {
	norm := floats.Norm(s.w, 2)
	distance := make([]float64, len(margins))
	for c, margin := range margins {
		distance[c] = s.violation(c, margin, norm)
	}
	for _, c := range s.active {
		distance[c] = 0
	}
	violated := lists.Where(len(distance), func(c int) bool { return distance[c] > 0 })
	slices.SortFunc(violated, func(a, b int) int { return cmp.Or(cmp.Compare(distance[b], distance[a]), a-b) })
	return violated[:min(len(violated), shortlist)]
}

// worstOf returns the most violated candidate, or −1, and the others that are still violated.
func (s *solver) worstOf(candidates []int) (worst int, others []int) {
	norm := floats.Norm(s.w, 2)
	worst, furthest := -1, 0.0
	others = candidates[:0]
	for _, c := range candidates {
		d := s.violation(c, s.dot(c, s.w), norm)
		if d == 0 || slices.Contains(s.active, c) {
			continue
		}
		if d > furthest {
			worst, furthest, c = c, d, worst
		}
		if c >= 0 {
			others = append(others, c)
		}
	}
	return worst, others
}

// admit raises the multiplier of the violated constraint c until it is met, dropping each active constraint whose own
// multiplier falls to zero on the way.
func (s *solver) admit(c int) *Overlap {
	raised := 0.0
	for {
		// z_c = Σ trade[j]·z_{active[j]} + rest. Moving w along rest leaves the active margins alone.
		rest := make([]float64, len(s.w))
		s.add(rest, 1, c)
		along := s.basis.project(rest)
		trade := s.basis.coefficients(along)

		size := s.length[c]
		for j, t := range trade {
			size += math.Abs(t) * s.length[s.active[j]]
		}
		toMeet := math.Inf(1)
		free := floats.Norm(rest, 2)
		if free > rounding*size && len(s.active) < len(s.w) {
			toMeet = max(0, 1-s.dot(c, s.w)) / free / free
		} else {
			clear(rest)
		}
		leaving, toDrop := -1, math.Inf(1)
		for j, t := range trade {
			if t*s.length[s.active[j]] > rounding*size && s.alpha[j]/t < toDrop {
				leaving, toDrop = j, s.alpha[j]/t
			}
		}
		step := min(toMeet, toDrop)
		if math.IsInf(step, 1) {
			floats.Scale(-1, trade)
			return newOverlap(append(s.active, c), append(trade, 1))
		}

		simd.Axpy(step, rest, s.w)
		for j, t := range trade {
			s.alpha[j] = max(0, s.alpha[j]-step*t)
		}
		raised += step
		if toMeet <= toDrop {
			s.basis.push(along, rest)
			s.active, s.alpha = append(s.active, c), append(s.alpha, raised)
			if floats.Norm(s.w, 2) < thinnest*s.mass() {
				return newOverlap(s.active, s.alpha)
			}
			return nil
		}
		s.basis.remove(leaving)
		s.active, s.alpha = slices.Delete(s.active, leaving, leaving+1), slices.Delete(s.alpha, leaving, leaving+1)
	}
}

// mass returns Σ α_c‖z_c‖, the length that w would have if nothing in its sum cancelled.
func (s *solver) mass() float64 {
	sum := 0.0
	for j, c := range s.active {
		sum += s.alpha[j] * s.length[c]
	}
	return sum
}

// refine removes the rounding that has built up in the active margins.
func (s *solver) refine() {
	s.basis.addSolution(s.w, lists.Map(s.active, func(c int) float64 { return 1 - s.dot(c, s.w) }))
}

func (s *solver) finish(margins []float64) (*Solution, error) {
	s.alpha = s.basis.coefficients(s.basis.project(slices.Clone(s.w)))
	s.Margins(margins, s.w)
	out := &Solution{W: s.w}
	gap := slices.Clone(s.w)
	for _, j := range lists.Order(len(s.active), func(a, b int) int { return s.active[a] - s.active[b] }) {
		if c, alpha := s.active[j], s.alpha[j]; alpha > 0 {
			out.Active, out.Alpha = append(out.Active, c), append(out.Alpha, alpha)
			s.add(gap, -alpha, c)
			out.Residuals.Complementarity += alpha * math.Abs(margins[c]-1)
		}
	}
	r := &out.Residuals
	r.Feasibility = max(0, 1-floats.Min(margins))
	r.Stationarity = floats.Norm(gap, 2) / s.mass()
	r.Complementarity /= floats.Sum(out.Alpha)
	worst := max(r.Feasibility, r.Stationarity, r.Complementarity)
	if worst > acceptable {
		return out, fault.New(fault.ErrNotConverged,
			"the margin is so thin that the optimality conditions hold only to %.1e: standardise the features", worst)
	}
	return out, nil
}

// newOverlap keeps the constraints of positive weight, heaviest first, and scales the weights to sum to 1.
func newOverlap(constraints []int, weights []float64) *Overlap {
	o := &Overlap{}
	negligible := rounding * floats.Max(weights)
	for _, j := range lists.Order(len(weights), func(a, b int) int { return cmp.Compare(weights[b], weights[a]) }) {
		if weights[j] > negligible {
			o.Constraints, o.Weights = append(o.Constraints, constraints[j]), append(o.Weights, weights[j])
		}
	}
	floats.Scale(1/floats.Sum(o.Weights), o.Weights)
	return o
}
