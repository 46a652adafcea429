package penalised

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// SquaredHinge minimises the mean of max(0, 1 − y·f)² plus λ·αᵀKα, for a positive semi-definite K and targets ±1.
// It is Newton's method: each step is a ridge regression on the rows inside the margin, and it ends when those
// rows stay the same (Keerthi and DeCoste, 2005).
func SquaredHinge(ctx context.Context, p Problem) (*Solution, error) {
	return p.eachOutput(ctx, p.squaredHinge)
}

// point is one output's α, b and scores Kα + b.
type point struct {
	alpha, scores []float64
	bias          float64
}

func newPoint(n int) *point { return &point{alpha: make([]float64, n), scores: make([]float64, n)} }

func (p Problem) squaredHinge(ctx context.Context, y []float64) (*point, error) {
	at := newPoint(len(y))
	for range p.MaxSteps {
		inside := lists.Where(len(y), func(i int) bool { return y[i]*at.scores[i] < 1 }) // the margin
		next, err := p.ridgeOn(ctx, inside, y)
		if err != nil {
			return nil, err
		}
		if settled(y, next.scores, inside, p.Tolerance) {
			return next, nil
		}
		t := p.lineSearch(y, at, next)
		if t == 0 {
			break
		}
		blend(at.alpha, next.alpha, t)
		blend(at.scores, next.scores, t)
		at.bias += t * (next.bias - at.bias)
	}
	return at, fault.New(fault.ErrNotConverged, "the rows inside the margin did not settle: "+
		"scale the features, or raise λ, Tolerance or MaxSteps")
}

// settled reports whether, to within tolerance, the listed rows are the ones inside the margin.
func settled(y, scores []float64, inside []int, tolerance float64) bool {
	for i, f := range scores {
		_, listed := slices.BinarySearch(inside, i)
		if listed && y[i]*f > 1+tolerance || !listed && y[i]*f < 1-tolerance {
			return false
		}
	}
	return true
}

// ridgeOn minimises the objective with the squared loss on the given rows, and no loss on the others.
func (p Problem) ridgeOn(ctx context.Context, rows []int, y []float64) (*point, error) {
	next := newPoint(len(y))
	if len(rows) == 0 {
		return next, nil
	}
	part := Problem{
		K: p.K.Take(rows, rows), Targets: linalg.Wrap(1, len(rows), lists.Pick(y, rows)),
		Weights: lists.Pick(p.Weights, rows), Intercept: p.Intercept,
	}
	part.Lambda = p.Lambda * floats.Sum(p.Weights) / floats.Sum(part.Weights)
	solution, err := Ridge(ctx, part)
	if err != nil {
		return nil, err
	}
	next.bias = solution.Bias[0]
	floats.AddConst(next.bias, next.scores)
	for k, i := range rows {
		next.alpha[i] = solution.Coefficients.At(0, k)
		simd.Axpy(next.alpha[i], p.K.Row(i), next.scores)
	}
	return next, nil
}

// lineSearch returns the t in [0, 1] at which the objective is least on the segment from a to b.
func (p Problem) lineSearch(y []float64, a, b *point) float64 {
	ridge := p.Lambda * floats.Sum(p.Weights)
	falling := func(t float64) bool {
		slope, bias := 0.0, a.bias+t*(b.bias-a.bias)
		for i, w := range p.Weights {
			df := b.scores[i] - a.scores[i]
			f := a.scores[i] + t*df
			slope += ridge*(b.alpha[i]-a.alpha[i])*(f-bias) - w*y[i]*df*max(0, 1-y[i]*f)
		}
		return slope < 0
	}
	return bisect(0, 1, falling)
}

// bisect returns the greatest point it finds in [low, high) at which below holds, or low.
func bisect(low, high float64, below func(float64) bool) float64 {
	for range 52 {
		middle := (low + high) / 2
		if below(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// blend moves x the fraction t of the way to target.
func blend(x, target []float64, t float64) {
	for i := range x {
		x[i] += t * (target[i] - x[i])
	}
}
