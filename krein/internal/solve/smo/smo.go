// Package smo solves the dual problems of support vector machines by sequential minimal optimisation.
//
// Every problem is put in one form, in signed coefficients β:
//
//	minimise ½ βᵀKβ + pᵀβ  with  low ≤ β ≤ high,  keeping the sum of each of one or two groups of β.
//
// A step moves weight between two variables of a group, chosen by second-order gain (Fan, Chen and Lin, 2005).
// A small problem takes such steps on its whole matrix (block.go). A large one takes them on a working set of
// hundreds of variables, then corrects the other gradients by one matrix product (large.go). Shrinking is
// recursion: the active variables are solved as a problem of their own.
//
// If K is indefinite the result is a stationary point, which need not be the minimum.
package smo

import (
	"context"
	"errors"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
)

// Options control the solver.
type Options struct {
	// Tolerance is the largest violation of the optimality conditions that is accepted. With 0 it follows the scale
	// of the problem; see tolerance.go.
	Tolerance   float64
	MaxSteps    int   // 0 for the larger of ten million and 100 for each variable
	CacheBytes  int64 // memory for kernel rows that will be needed again
	NoShrinking bool
}

// Solution is the function f(x) = Σ Coefficients[i]·K(x_i, x) + Bias, with an account of its fit.
// It is usable when it comes with fault.ErrNotConverged.
type Solution struct {
	Coefficients []float64
	Bias         float64
	Objective    float64 // ½ βᵀKβ + pᵀβ
	Gap          float64 // the largest violation of the optimality conditions
	Steps        int
}

// errStalled ends a solve that has used up its steps, or whose steps are lost in rounding.
var errStalled = errors.New("stalled")

const task, progressUnits = "SVM", 1000

// solver holds what all levels of one solve share.
type solver struct {
	Options
	steps    int
	firstGap float64
	floor    float64 // of a pair's curvature
	reported int
	storage  *[]float64 // for one block at a time, however deeply the problem is shrunk
}

// minimise solves the problem whose linear term p is in v.gradient, from the feasible point in v.value.
// Besides the solution it returns each group's multiplier: the gradient that its free variables share.
func minimise(ctx context.Context, k gram.Source, v *variables, options Options) (*Solution, []float64, error) {
	s := &solver{Options: options, storage: blockStorage.Get().(*[]float64)}
	defer blockStorage.Put(s.storage)
	if s.MaxSteps == 0 {
		s.MaxSteps = max(10_000_000, 100*v.len())
	}
	linear := append([]float64(nil), v.gradient...)
	matrix := newKernelRows(k, options.CacheBytes)
	progress.Report(ctx, progress.Event{Task: task, Total: progressUnits})
	defer progress.End(ctx, task)
	if maxAbs(v.value) > 0 {
		if err := matrix.addProduct(ctx, v, lists.Span(0, v.len()), v.value); err != nil {
			return nil, nil, err
		}
	}
	s.firstGap, s.floor = v.gap(), curvatureFloor(matrix.diagonal)
	if s.Tolerance == 0 {
		s.Tolerance = gapTolerance(s.firstGap, v.gradient)
	}
	err := s.solveLarge(ctx, matrix, v, s.Tolerance)
	if err != nil && !errors.Is(err, errStalled) {
		return nil, nil, err
	}
	progress.Report(ctx, progress.Event{Task: task, Done: progressUnits, Total: progressUnits})

	v.snapToBounds()
	solution := &Solution{Coefficients: make([]float64, matrix.len()), Gap: v.gap(), Steps: s.steps}
	for i, beta := range v.value {
		solution.Coefficients[v.sample[i]] += beta
		solution.Objective += beta * (v.gradient[i] + linear[i]) / 2
	}
	multipliers := v.multipliers()
	for _, m := range multipliers {
		solution.Bias -= m / float64(len(multipliers))
	}
	if !check.Finite(solution.Objective + solution.Bias) {
		return nil, nil, fault.New(fault.ErrDiverged, "the SVM's objective overflowed: %s", scalingAdvice)
	}
	return solution, multipliers, s.convergence(solution, matrix.diagonal, linear)
}

const scalingAdvice = "scale the features (to unit variance, say) or lower C"

// convergence returns fault.ErrNotConverged if the solution misses the tolerance, or if rounding hides that.
func (s *solver) convergence(solution *Solution, diagonal, linear []float64) error {
	const epsilon = 0x1p-52
	rounding, scale := 0.0, maxAbs(linear)
	for i, beta := range solution.Coefficients {
		rounding += epsilon * math.Abs(beta*diagonal[i])
	}
	switch {
	case solution.Gap > s.Tolerance:
		return fault.New(fault.ErrNotConverged, "the SVM stalled after %d steps, "+
			"%.3g from optimal with a tolerance of %g: %s, or raise Tolerance or MaxSteps",
			s.steps, solution.Gap, s.Tolerance, scalingAdvice)
	case scale > 0 && rounding > max(s.Tolerance, scale/100):
		return fault.New(fault.ErrNotConverged, "the SVM stalled: "+
			"the kernel's values are so large that rounding moves the scores by about %.2g: %s",
			rounding, scalingAdvice)
	}
	return nil
}

// report tells how far the gap has fallen towards the tolerance, on a logarithmic scale.
func (s *solver) report(ctx context.Context, gap float64) {
	fraction := math.Log(s.firstGap/max(gap, s.Tolerance)) / math.Log(s.firstGap/s.Tolerance)
	if !(fraction > 0) {
		return
	}
	if done := int(min(fraction, 0.99) * progressUnits); done > s.reported {
		s.reported = done
		progress.Report(ctx, progress.Event{Task: task, Done: done, Total: progressUnits})
	}
}

// shrink returns the active variables, or nil unless they are few enough to be solved apart.
func (s *solver) shrink(v *variables) []int {
	if s.NoShrinking {
		return nil
	}
	if active := v.activeSet(); len(active) <= v.len()/2 {
		return active
	}
	return nil
}

// shrunkTarget is the gap to which a shrunk problem is solved before the variables left out are looked at again.
func shrunkTarget(gap, target float64) float64 {
	if gap < 100*target {
		return target
	}
	return gap / 30
}
