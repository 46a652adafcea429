// Package penalised fits kernel expansions f = Kα + b by minimising a mean loss plus a penalty on αᵀKα, with the
// whole Gram matrix in memory.
package penalised

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/num/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/loss"
)

// Problem is one fit for each row of Targets.
type Problem struct {
	K         linalg.Matrix
	Targets   linalg.Matrix // outputs × samples
	Weights   []float64     // positive; the mean loss is Σ w_i L_i / N with N = Σ w_i
	Lambda    float64
	Intercept bool    // whether there is an unpenalised b
	Tolerance float64 // of the iterative solvers
	MaxSteps  int
	// Spectrum, unless nil, stands in for Decompose, so that fits can share the work. It is called only if needed.
	Spectrum func(context.Context) (Spectrum, error)
}

// Solution holds α and b for each output. It is usable when it comes with fault.ErrNotConverged.
type Solution struct {
	Coefficients linalg.Matrix // outputs × samples
	Bias         []float64
}

func (p Problem) newSolution() *Solution {
	return &Solution{linalg.New(p.Targets.Rows, p.Targets.Cols), make([]float64, p.Targets.Rows)}
}

// Spectrum is the decomposition of SKS, where S = diag √w. In γ = S⁻¹α a weighted problem is an unweighted one
// on that matrix.
type Spectrum = spectral.Spectrum

// Decompose returns the spectrum of k under the given weights.
func Decompose(ctx context.Context, k linalg.Matrix, weights []float64) (Spectrum, error) {
	roots := spectral.NewWeighting(weights)
	values, vectors, err := eigen.All(ctx, roots.Apply(k))
	return Spectrum{Roots: roots, Values: values, Vectors: vectors}, err
}

func (p Problem) spectrum(ctx context.Context) (Spectrum, error) {
	if p.Spectrum != nil {
		return p.Spectrum(ctx)
	}
	return Decompose(ctx, p.K, p.Weights)
}

// filter replaces each row r of m by U·diag(gain(λ))·Uᵀr.
func filter(s Spectrum, m linalg.Matrix, gain func(eigenvalue float64) float64) {
	along := linalg.New(m.Rows, len(s.Values))
	linalg.Mul(along, 1, m, linalg.NoTrans, s.Vectors, linalg.Trans, 0)
	for j, value := range s.Values {
		for i := range along.Rows {
			along.Row(i)[j] *= gain(value)
		}
	}
	linalg.Mul(m, 1, along, linalg.NoTrans, s.Vectors, linalg.NoTrans, 0)
}

// meanLoss returns the weighted mean loss of the scores f, and sets slope to its gradient in f.
func meanLoss(l loss.Func, y, f, weights, slope []float64) float64 {
	total, mean := floats.Sum(weights), 0.0
	for i, w := range weights {
		value, derivative := l.At(y[i], f[i])
		mean += w / total * value
		slope[i] = w / total * derivative
	}
	return mean
}

// eachOutput fits the outputs in turn. A fit that returns a point with its error is kept, and so is the first
// such error.
func (p Problem) eachOutput(
	ctx context.Context, fit func(ctx context.Context, y []float64) (*point, error),
) (*Solution, error) {
	solution, counter := p.newSolution(), progress.Count(ctx, "kernel machine", p.Targets.Rows)
	defer counter.End()
	var missed error
	for o := range p.Targets.Rows {
		at, err := fit(progress.Mute(ctx), p.Targets.Row(o))
		if at == nil {
			return nil, err
		}
		missed = cmp.Or(missed, err)
		copy(solution.Coefficients.Row(o), at.alpha)
		solution.Bias[o] = at.bias
		counter.Add(1)
	}
	return solution, missed
}
