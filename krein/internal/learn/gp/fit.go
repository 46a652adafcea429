// Package gp fits Gaussian-process regression. Each target is modelled as
//
//	yᵢ = m + f(xᵢ) + εᵢ,  f ~ GP(0, a·K),  εᵢ ~ N(0, σ²/wᵢ)
//
// With S = diag √w and SKS = UΛUᵀ, the mean, the variance and the marginal likelihood are sums over the eigenvalues.
// So one decomposition tests that K is definite, and serves every target and every value of a and σ².
package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/basis"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/learn/ridge"
	"github.com/kreinlab/kreinlab/krein/internal/num/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/solve/penalised"
)

const (
	// definite is the most that an eigenvalue may be below 0, as a share of the largest. It lets pass a matrix that
	// was stored in single precision, or integrated numerically.
	definite = 1e-7
	// clearance is the least ratio of noise to amplitude that is tried, in units of the eigenvalues' error.
	clearance = 100
)

// Options are the settings of krein.GaussianProcessRecipe, whose setters describe them.
type Options struct {
	Kernel                         gram.Kernel
	Noise                          float64
	HasNoise, FitAmplitude, Centre bool
}

// fixesRatio reports whether σ²/a is known before the fit. It then equals Noise.
func (o Options) fixesRatio() bool { return o.HasNoise && (!o.FitAmplitude || o.Noise == 0) }

// CheckMemory refuses a fit to so many rows of positive weight that it would pass the memory limit.
func CheckMemory(ctx context.Context, rows int) error {
	return spectral.CheckMemory(ctx, "A Gaussian process", rows)
}

// Fit conditions the process on data that suits the kernel.
func Fit(ctx context.Context, o Options, data *dataset.Set) (*Model, error) {
	targets, err := data.TargetMatrix()
	if err != nil {
		return nil, err
	}
	train, members := data.Counted()
	if err := CheckMemory(ctx, train.Len()); err != nil {
		return nil, err
	}
	m, spectrum, err := decompose(ctx, o.Kernel, train)
	if err != nil {
		return nil, err
	}
	y := targets.Take(members, nil).Transpose()
	coefficients, means := linalg.New(y.Rows, y.Cols), make([]float64, y.Rows)
	lambda := 0.0 // a noise that is chosen would grow to cover a feature lost in rounding, so it excuses none
	if o.fixesRatio() {
		lambda = o.Noise / floats.Dot(spectrum.Roots, spectrum.Roots)
	}
	for c := range y.Rows {
		if o.Centre {
			means[c] = centre(y.Row(c), train.Shares())
		}
		if err := m.addTarget(ctx, o, spectrum.Roots, y.Row(c), coefficients.Row(c)); err != nil {
			return nil, inTarget(data.Outputs, c, err)
		}
		if err := spectrum.Check(ctx, o.Kernel, train.Samples, y.RowRange(c, c+1), lambda); err != nil {
			return nil, err
		}
	}
	m.Mean.Method, m.Mean.Outputs = ridge.Ridge, data.Outputs
	m.Mean.Expansion = basis.New(o.Kernel, data, members).Expansion(coefficients, means, data.Len())
	m.Mean.Saturation, err = gram.TrainingSaturation(ctx, o.Kernel, data)
	if err != nil {
		return nil, err
	}
	return m, nil
}

func inTarget(outputs dataset.Outputs, c int, err error) error {
	if outputs.Count == 0 {
		return err
	}
	return fmt.Errorf("target %s: %w", outputs.Texts()[c], err)
}

// centre subtracts the weighted mean from y and returns it. Equal values become exactly 0.
func centre(y, shares []float64) float64 {
	first := y[0]
	floats.AddConst(-first, y)
	mean := floats.Dot(y, shares)
	floats.AddConst(-mean, y)
	return first + mean
}

// decompose returns a model that has no targets yet, or an error if the kernel is not a covariance.
func decompose(ctx context.Context, kernel gram.Kernel, train *dataset.Set) (*Model, spectral.Spectrum, error) {
	s, err := gram.RememberWeighted("weighted spectrum", kernel, train, func() (penalised.Spectrum, error) {
		k, err := gram.TrainingMatrix(ctx, kernel, train)
		if err != nil {
			return penalised.Spectrum{}, err
		}
		return penalised.Decompose(ctx, k, train.EachWeight())
	})
	if err != nil {
		return nil, s, err
	}
	least, largest := s.Values[0], s.Values[len(s.Values)-1]
	if least < -definite*largest {
		return nil, s, indefinite(kernel, fmt.Sprintf(
			"its Gram matrix has eigenvalues from %.3g to %.3g", least, largest))
	}
	if largest == 0 {
		return nil, s, fmt.Errorf("%s is 0 on every pair of rows: choose another", kernel.Phrase())
	}
	axes := spectral.Weighting(s.Roots).Columns(s.Vectors.Clone())
	m := &Model{Axes: axes, Resolution: max(eigen.Noise(s.Values), -least)}
	for _, value := range s.Values {
		m.Eigenvalues = append(m.Eigenvalues, max(0, value))
	}
	return m, s, nil
}

func indefinite(kernel gram.Kernel, evidence string) error {
	return fmt.Errorf("%s is indefinite: %s. A Gaussian process takes its kernel for a covariance, "+
		"and no variance can be negative: use a definite kernel, such as RBF or an architecture's NNGP or NTK, "+
		"or KreinRidge for predictions without deviations", kernel.Phrase(), evidence)
}

// addTarget chooses the noise and amplitude for y, and sets alpha to (K + (σ²/a)·diag(1/w))⁻¹y.
func (m *Model) addTarget(ctx context.Context, o Options, roots, y, alpha []float64) error {
	l := likelihood{o, m.Eigenvalues, make([]float64, len(y))}
	linalg.MulVec(l.along, m.Axes, linalg.NoTrans, y)
	if !check.Finite(floats.Dot(l.along, l.along)) {
		return errOverflow
	}
	if o.FitAmplitude && !slices.ContainsFunc(y, func(v float64) bool { return v != 0 }) {
		return errors.New("the labels are all equal, so the likeliest amplitude is 0: leave out TuneAmplitude")
	}
	ratio := l.bestRatio(clearance * m.Resolution)
	if m.Eigenvalues[0]+ratio <= 2*m.Resolution {
		return fault.New(fault.ErrSingular, "K is singular and the noise %.3g is lost in its rounding error of %.3g: "+
			"raise Noise or leave it out, or scale the features", ratio, m.Resolution)
	}
	target := Target{Amplitude: l.amplitude(ratio), LogLikelihood: l.log(ratio), Noise: o.Noise}
	if !o.HasNoise {
		target.Noise = ratio * target.Amplitude
	}
	for _, root := range roots { // the Jacobian of y ↦ Sy
		target.LogLikelihood += math.Log(root)
	}
	squaredNorm := 0.0
	for j, value := range m.Eigenvalues {
		l.along[j] /= value + ratio
		squaredNorm += value * l.along[j] * l.along[j]
	}
	if !check.AllFinite([]float64{squaredNorm, target.LogLikelihood, target.Noise}) {
		return errOverflow
	}
	linalg.MulVec(alpha, m.Axes, linalg.Trans, l.along)
	m.Targets, m.Mean.SquaredNorms = append(m.Targets, target), append(m.Mean.SquaredNorms, squaredNorm)
	return ctx.Err()
}

var errOverflow = errors.New("the likelihood is out of the range of numbers: scale the features and the labels")
