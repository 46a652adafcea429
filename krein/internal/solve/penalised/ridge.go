package penalised

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/num/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// resonance is how close an eigenvalue may come to −Nλ, as a fraction of Nλ. Closer, its part of the targets
// would be magnified more than a thousandfold.
const resonance = 1e-3

// Ridge solves (K + Nλ·diag(1/w))α + b = y, with Σα = 0 if there is an intercept. For a definite K this minimises
// the mean squared error plus λ·αᵀKα. For an indefinite K it is that objective's stationary point, and the error
// is fault.ErrSingular if an eigenvalue is close to −Nλ.
func Ridge(ctx context.Context, p Problem) (*Solution, error) {
	outputs, n := p.Targets.Rows, p.Targets.Cols
	s, ridge := spectral.NewWeighting(p.Weights), p.Lambda*floats.Sum(p.Weights)
	// The last right-hand side is the constant, whose solution gives the intercept.
	sides := linalg.New(outputs+1, n)
	sides.RowRange(0, outputs).CopyFrom(p.Targets)
	s.Columns(sides)
	copy(sides.Row(outputs), s)

	solved, err := solveDefinite(ctx, s.Apply(p.K), ridge, sides)
	if errors.Is(err, fault.ErrSingular) {
		solved, err = sides, p.solveIndefinite(ctx, ridge, sides)
	}
	if err != nil {
		return nil, err
	}
	s.Columns(solved)
	solution := &Solution{solved.RowRange(0, outputs), make([]float64, outputs)}
	if !p.Intercept {
		return solution, nil
	}
	constant := solved.Row(outputs)
	pivot := floats.Sum(constant)
	if math.Abs(pivot) <= 1e-13*floats.Norm(constant, 1) {
		return nil, fault.New(fault.ErrSingular, "the bias cannot be determined with this kernel at λ = %g: "+
			"change λ, leave out Bias, or use KreinRidge", p.Lambda)
	}
	for o := range outputs {
		solution.Bias[o] = floats.Sum(solved.Row(o)) / pivot
		simd.Axpy(-solution.Bias[o], constant, solved.Row(o))
	}
	return solution, nil
}

// solveDefinite returns (a + ridge·I)⁻¹ times each row of sides, and overwrites a. The error is
// fault.ErrSingular if it meets evidence that a is not positive semi-definite, or that rounding hides the ridge.
func solveDefinite(ctx context.Context, a linalg.Matrix, ridge float64, sides linalg.Matrix) (linalg.Matrix, error) {
	largest := 0.0
	for i := range a.Rows {
		largest = max(largest, a.At(i, i))
		a.Set(i, i, a.At(i, i)+ridge)
	}
	if ridge <= float64(a.Rows)*0x1p-52*largest {
		return linalg.Matrix{}, fault.ErrSingular
	}
	if err := linalg.Cholesky(ctx, a); err != nil {
		return linalg.Matrix{}, err
	}
	// With a ⪰ 0 no pivot is below the ridge, and no solution is longer than its side over the ridge.
	for i := range a.Rows {
		if a.At(i, i)*a.At(i, i) < ridge/2 {
			return linalg.Matrix{}, fault.ErrSingular
		}
	}
	columns := sides.Transpose()
	linalg.SolveCholesky(a, columns)
	solved := columns.Transpose()
	for i := range solved.Rows {
		if !(ridge*floats.Norm(solved.Row(i), 2) <= 2*floats.Norm(sides.Row(i), 2)) {
			return linalg.Matrix{}, fault.ErrSingular
		}
	}
	return solved, nil
}

// solveIndefinite solves the ridge's system in place, through the spectrum.
func (p Problem) solveIndefinite(ctx context.Context, ridge float64, sides linalg.Matrix) error {
	spectrum, err := p.spectrum(ctx)
	if err != nil {
		return err
	}
	noise := eigen.Noise(spectrum.Values)
	for _, value := range spectrum.Values {
		switch {
		case math.Abs(value+ridge) > max(noise, resonance*ridge):
		case ridge <= 2*noise:
			return fault.New(fault.ErrSingular, "K is singular and Nλ = %.3g is lost in its rounding error of %.3g: "+
				"raise λ, scale the features, or use Interpolant", ridge, noise)
		default:
			return fault.New(fault.ErrSingular, "K + NλI is singular, or nearly: "+
				"K has the eigenvalue %.6g and Nλ is %.6g: change λ, or use KreinRidge, which has no such poles",
				value, ridge)
		}
	}
	filter(spectrum, sides, func(value float64) float64 { return 1 / (value + ridge) })
	return nil
}

// Interpolate returns α = K⁺y, taking for zero the eigenvalues that rounding could have made. If some target is
// then missed by more than Tolerance times the largest, the error is fault.ErrNotConverged, and the solution is
// the least-squares fit of least norm.
func Interpolate(ctx context.Context, p Problem) (*Solution, error) {
	spectrum, err := p.spectrum(ctx)
	if err != nil {
		return nil, err
	}
	solution, s, noise := p.newSolution(), spectral.NewWeighting(p.Weights), eigen.Noise(spectrum.Values)
	solution.Coefficients.CopyFrom(p.Targets)
	filter(spectrum, s.Columns(solution.Coefficients), func(value float64) float64 {
		if math.Abs(value) <= noise {
			return 0
		}
		return 1 / value
	})
	s.Columns(solution.Coefficients)

	misses := p.Targets.Clone()
	linalg.Mul(misses, -1, solution.Coefficients, linalg.NoTrans, p.K, linalg.NoTrans, 1)
	if worst := linalg.MaxAbs(misses); worst > p.Tolerance*linalg.MaxAbs(p.Targets) {
		return solution, fault.New(fault.ErrNotConverged, "the kernel cannot interpolate these labels, "+
			"and the least-squares fit misses one by %.3g: "+
			"equal rows have different labels, the kernel is too smooth or the features are badly scaled; "+
			"use Ridge, a narrower kernel or Standardise", worst)
	}
	return solution, nil
}
