package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/learn/gp"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// GaussianProcessRecipe is the recipe for Gaussian-process regression. Start one with [GaussianProcess].
type GaussianProcessRecipe struct {
	firstError
	o gp.Options
}

// GaussianProcess returns the recipe that takes each label for m + f(x) + noise, where f is a Gaussian process of
// covariance a·K and the noise has the variance σ². By default the prior mean m is 0, the amplitude a is 1, and σ²
// is chosen to maximise the marginal likelihood. For labels in units of their own, add [GaussianProcessRecipe.Centre]
// and [GaussianProcessRecipe.TuneAmplitude]. Each of several targets has its own m, a and σ².
//
// The kernel must be definite, as [RBF], [Arch.NNGP] and [Arch.NTK] are. A row of weight w counts as the mean of w
// measurements, so its noise is σ²/w. A fit takes time n³ and memory n², and the model keeps n² numbers.
func GaussianProcess(kernel Kernel) GaussianProcessRecipe {
	return GaussianProcessRecipe{firstError{kernel.Err()}, gp.Options{Kernel: kernel.k}}
}

// Noise fixes the variance σ² ≥ 0 of the noise, in the squared units of the labels.
func (r GaussianProcessRecipe) Noise(variance float64) GaussianProcessRecipe {
	r.nonNegative("Noise", variance)
	r.o.Noise, r.o.HasNoise = variance, true
	return r
}

// TuneAmplitude also chooses the factor a on the kernel, to maximise the marginal likelihood.
func (r GaussianProcessRecipe) TuneAmplitude() GaussianProcessRecipe {
	r.o.FitAmplitude = true
	return r
}

// Centre takes the weighted mean of the training labels for the prior mean m.
func (r GaussianProcessRecipe) Centre() GaussianProcessRecipe {
	r.o.Centre = true
	return r
}

// Fit implements [Learner]. It is an error if the labels are text, or if the Gram matrix has an eigenvalue below
// −10⁻⁷ times its largest. It gives [ErrSingular] if a fixed noise or a feature is lost in rounding, and
// [ErrTooLarge] if the matrices would not fit in memory.
func (r GaussianProcessRecipe) Fit(ctx context.Context, data *Data) (*Posterior, error) {
	r.start(r.o.Kernel.Kind != "", "krein.GaussianProcess(kernel)")
	if err := r.fitKernel(ctx, &r.o.Kernel, data, 0); err != nil {
		return nil, err
	}
	model, err := gp.Fit(ctx, r.o, &data.s)
	if err != nil {
		return nil, err
	}
	return &Posterior{*model}, nil
}

func (GaussianProcessRecipe) checkMemory(ctx context.Context, size problemSize) error {
	return gp.CheckMemory(ctx, size.counted)
}

// String names the kernel, and says what is fixed and what is chosen.
func (r GaussianProcessRecipe) String() string {
	text := fmt.Sprintf("Gaussian process on %v, ", Kernel{k: r.o.Kernel})
	if r.o.HasNoise {
		text += fmt.Sprintf("σ² = %g", r.o.Noise)
	} else {
		text += "the likeliest noise"
	}
	if r.o.FitAmplitude {
		text += ", the likeliest amplitude"
	}
	if r.o.Centre {
		text += ", centred"
	}
	return text
}

// Posterior is a Gaussian process conditioned on its training data.
type Posterior struct{ r gp.Model }

func (g *Posterior) check() error {
	if g == nil || g.r.Targets == nil {
		return errors.New("the Gaussian process has not been fitted: check the error of the call that made it")
	}
	return nil
}

// Predict implements [Model] with the posterior mean, and gives [Prediction.Deviations] at a cost of n² a row. A
// [Data.Block] of a precomputed kernel gets none, as it lacks K(x, x). It is an error if the kernel proves
// indefinite on a new row.
func (g *Posterior) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	if err := cmp.Or(g.check(), data.Err()); err != nil {
		return nil, err
	}
	p, err := g.Mean().Predict(ctx, data)
	if err != nil {
		return nil, err
	}
	p.p.Deviations, p.p.LatentDeviations, err = g.r.Deviations(ctx, &data.s)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Mean returns the posterior mean alone, which is a kernel ridge with Nλ = σ²/a. It is far smaller and quicker.
func (g *Posterior) Mean() *Machine { return &Machine{g.r.Mean} }

// Kernel returns K, without the amplitude.
func (g *Posterior) Kernel() Kernel { return g.Mean().Kernel() }

// Noises returns the variance σ² of the noise for each target.
func (g *Posterior) Noises() (variances []float64) {
	for _, target := range g.r.Targets {
		variances = append(variances, target.Noise)
	}
	return variances
}

// Amplitudes returns the factor a on the kernel for each target.
func (g *Posterior) Amplitudes() (amplitudes []float64) {
	for _, target := range g.r.Targets {
		amplitudes = append(amplitudes, target.Amplitude)
	}
	return amplitudes
}

// LogMarginalLikelihood returns log p(y | X) of the training labels, summed over the targets. Of several kernels on
// the same data, the one with the highest explains it best.
func (g *Posterior) LogMarginalLikelihood() (sum float64) {
	for _, target := range g.r.Targets {
		sum += target.LogLikelihood
	}
	return sum
}

// Name returns "Gaussian process".
func (g *Posterior) Name() string { return "Gaussian process" }

// String names the kernel, and gives the noise, the amplitude and the marginal likelihood.
func (g *Posterior) String() string {
	if err := g.check(); err != nil {
		return err.Error()
	}
	var noises, amplitudes []string
	for _, target := range g.r.Targets {
		noises = append(noises, fmt.Sprintf("%.4g", target.Noise))
		amplitudes = append(amplitudes, fmt.Sprintf("%.4g", target.Amplitude))
	}
	text := fmt.Sprintf("%s on %v: %s", g.Name(), g.Kernel(), words.Plural(g.r.Mean.Expansion.TrainingRows, "row"))
	if g.r.Mean.Outputs.Count > 0 {
		text += "\n  targets: " + words.Excerpt(g.r.Mean.Outputs.Texts())
	}
	text += fmt.Sprintf("\n  noise variance %s; amplitude %s; log marginal likelihood %.6g",
		words.Excerpt(noises), words.Excerpt(amplitudes), g.LogMarginalLikelihood())
	return text + g.r.Mean.Saturation.Note(g.Kernel().k)
}

func (g *Posterior) encode(e *record.Encoder) (string, any, error) {
	return "gaussian-process", e.Process(g.r), g.check()
}

func decodePosterior(d *record.Decoder, r record.Process) *Posterior { return &Posterior{d.Process(r)} }

// Deviations returns the standard deviation of a new label about each of [Prediction.Scores], noise included. It is
// nil unless the model is a [GaussianProcess], or is built around one.
func (p *Prediction) Deviations() mat.Matrix { return optional(p.p.Deviations) }

// LatentDeviations is [Prediction.Deviations] without the noise: how uncertain the function itself is.
func (p *Prediction) LatentDeviations() mat.Matrix { return optional(p.p.LatentDeviations) }
