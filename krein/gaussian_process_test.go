package krein_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// The figures are those of GaussianProcessRegressor in scikit-learn 1.9.1. Its deviations include the noise of a
// WhiteKernel, which is how it fits one, and not that of its alpha, which is how it fixes one.
func TestGaussianProcessMatchesScikitLearn(t *testing.T) {
	recipe, small := krein.GaussianProcess(krein.RBF(0.5)), twoTargets(0, 40).Target("small")
	for _, c := range []struct {
		recipe                       krein.GaussianProcessRecipe
		data                         *krein.Data
		noise, amplitude, likelihood float64
		means, deviations            []float64
	}{
		{
			recipe.Noise(0.1), small, 0.1, 1, -21.819934917,
			[]float64{0.992735113177, 0.0619444506745, -0.812016445583},
			[]float64{0.579735332552, 0.255974613401, 0.277711013642},
		}, {
			recipe.Noise(0.1), small.WithWeights(cycle(40, 3, 1.0)), 0.1, 1, -19.8973209609,
			[]float64{1.03018214088, 0.00617470593941, -0.828900502386},
			[]float64{0.549061707663, 0.176653115001, 0.272904568542},
		}, {
			recipe.Noise(0.1).TuneAmplitude(), small, 0.1, 0.308782078978, -18.0058181569,
			[]float64{0.840713838958, 0.110362503269, -0.767737202334},
			[]float64{0.367041077634, 0.213853149944, 0.227656595177},
		}, {
			recipe, small, 0.0422321109406, 1, -18.738159627,
			[]float64{1.0781643611, 0.0218626299952, -0.827043803154},
			[]float64{0.564746160737, 0.276226210393, 0.289841152468},
		}, {
			recipe.Centre().TuneAmplitude(), twoTargets(0, 40).Target("large"),
			0.493269456698, 61.5950353034, -92.9865415152,
			[]float64{-3.3371720796, 8.67262426545, 17.1727837017},
			[]float64{3.49557779344, 1.02079916102, 1.10040192366},
		},
	} {
		t.Run(c.recipe.String(), func(t *testing.T) {
			model := krein.Must(c.recipe.Fit(t.Context(), c.data))
			expectNear(t, "noise", model.Noises()[0]/c.noise, 1, 1e-6)
			expectNear(t, "amplitude", model.Amplitudes()[0]/c.amplitude, 1, 1e-6)
			expectNear(t, "likelihood", model.LogMarginalLikelihood(), c.likelihood, 1e-9)
			p := krein.Must(model.Predict(t.Context(), twoTargets(40, 43)))
			expectEntries(t, "mean", p.Scores(), 1e-6, c.means...)
			deviations := p.Deviations()
			if c.noise == 0.1 {
				deviations = p.LatentDeviations()
			}
			expectEntries(t, "deviation", deviations, 1e-6, c.deviations...)
		})
	}
}

// The closed form is solved by LU, on the kernels of a wide network, and on the same entries precomputed.
func TestGaussianProcessOnNetworkKernels(t *testing.T) {
	const n, noise = 30, 0.05
	ctx, all := t.Context(), twoTargets(0, 35).Target("small")
	first, last := cycle(n, n, 0), cycle(5, 5, n)
	for _, activation := range []krein.Activation{krein.ReLU(), krein.Tanh()} {
		arch := krein.Inputs(2).Dense(9, activation).Dense(9, activation).Dense(1, krein.Identity()).Bias()
		for _, kernel := range []krein.Kernel{arch.NNGP(2, 0.5), arch.NTK(2, 0.5)} {
			gram := krein.Must(krein.FromGram(krein.Must(kernel.Gram(ctx, all)), all.Y()))
			k := mat.DenseCopyOf(gram.X())
			covariance := mat.DenseCopyOf(k.Slice(0, n, 0, n))
			for i := range n {
				covariance.Set(i, i, k.At(i, i)+noise)
			}
			var gain, mean, explained mat.Dense
			if err := gain.Solve(covariance, k.Slice(0, n, n, n+5)); err != nil {
				t.Fatal(err)
			}
			mean.Mul(gain.T(), all.Rows(first...).Targets())
			explained.Mul(gain.T(), k.Slice(0, n, n, n+5))
			for data, kernel := range map[*krein.Data]krein.Kernel{all: kernel, gram: krein.Precomputed()} {
				model := krein.Must(krein.GaussianProcess(kernel).Noise(noise).Fit(ctx, data.Rows(first...)))
				p := krein.Must(model.Predict(ctx, data.Rows(last...)))
				for i := range 5 {
					want := math.Sqrt(k.At(n+i, n+i) - explained.At(i, i) + noise)
					expectNear(t, "mean", p.Values()[i], mean.At(i, 0), 1e-8)
					expectNear(t, "deviation", p.Deviations().At(i, 0), want, 1e-8)
				}
			}
		}
	}
}

// Labels are drawn from the model itself, so the noise is known, and so is the spread of the standardised errors.
func TestGaussianProcessIsCalibratedOutOfFold(t *testing.T) {
	const n = 300
	random, x, y := rand.New(rand.NewPCG(1, 2)), mat.NewDense(n, 1, nil), make([]float64, n)
	for i := range y {
		x.Set(i, 0, 1000+100*random.NormFloat64())
	}
	const features = 400 // random Fourier features of the RBF kernel
	for range features {
		frequency, phase, weight := random.NormFloat64()/100, 2*math.Pi*random.Float64(), random.NormFloat64()
		for i := range y {
			y[i] += 50 * weight * math.Sqrt(2.0/features) * math.Cos(frequency*x.At(i, 0)+phase)
		}
	}
	for i := range y {
		y[i] += 500 + 3*random.NormFloat64()
	}
	data := krein.Must(krein.NewData(x, y))
	recipe := krein.Pipeline(krein.Standardise(), krein.GaussianProcess(krein.RBF(0.5)).Centre().TuneAmplitude())
	p := krein.Must(krein.CrossValidate(recipe).Folds(3).Run(t.Context(), data)).Prediction()
	squares := 0.0
	for i, value := range p.Values() {
		squares += math.Pow((y[i]-value)/p.Deviations().At(i, 0), 2) / n
	}
	spread := 3 * math.Sqrt(2.0/n) // three standard errors of a variance
	expectNear(t, "variance of the standardised errors", squares, 1, spread)
	expectNear(t, "noise", krein.Must(recipe.Fit(t.Context(), data)).Model().Noises()[0]/9, 1, spread)
}

func TestGaussianProcessFitsEachTargetAsIfAloneAndInAnyUnits(t *testing.T) {
	ctx, train, test := t.Context(), twoTargets(0, 40), twoTargets(40, 240)
	recipe := krein.GaussianProcess(krein.RBF(0.5)).Centre().TuneAmplitude()
	both := krein.Must(krein.Must(recipe.Fit(ctx, train)).Predict(ctx, test))
	for k, name := range train.TargetNames() {
		for _, unit := range []float64{1e-100, 1, 1e100} {
			var y mat.Dense
			y.Scale(unit, train.Target(name).Targets())
			alone := krein.Must(krein.Must(recipe.Fit(ctx, train.WithTargets(&y))).Predict(ctx, test))
			for i, value := range alone.Values() {
				expectNear(t, "mean", value/unit, both.Scores().At(i, k), 1e-4)
				expectNear(t, "deviation", alone.Deviations().At(i, 0)/unit, both.Deviations().At(i, k), 1e-4)
			}
		}
	}
}

func TestGaussianProcessWithoutNoiseInterpolates(t *testing.T) {
	data := twoTargets(0, 40)
	p := krein.Must(krein.Must(krein.GaussianProcess(krein.Laplace(1)).Noise(0).Fit(t.Context(), data)).
		Predict(t.Context(), data))
	if !mat.EqualApprox(p.Scores(), data.Targets(), 1e-9) || mat.Max(p.Deviations()) > 1e-5 {
		t.Errorf("got %v, with deviations up to %v", p, mat.Max(p.Deviations()))
	}
	// Labels of a smooth function drive the likeliest noise to its floor, where the variances must still make sense.
	smooth := data.WithLabels(mat.Col(nil, 0, data.X()))
	for _, kernel := range []krein.Kernel{krein.RBF(0.01), krein.Linear()} {
		model := krein.Must(krein.GaussianProcess(kernel).TuneAmplitude().Fit(t.Context(), smooth))
		test := twoTargets(40, 140)
		p = krein.Must(model.Predict(t.Context(), test))
		expectEntries(t, "mean", p.Scores(), 1e-3, mat.Col(nil, 0, test.X())...)
		expectNear(t, "largest deviation", mat.Max(p.Deviations()), 0, 1e-3)
	}
}

func TestGaussianProcessKeepsItsDeviationsInFilesAndTheCache(t *testing.T) {
	t.Setenv("KREINLAB_CACHE", t.TempDir())
	ctx, data, recipe := t.Context(), twoTargets(0, 20), krein.GaussianProcess(krein.RBF(0.5))
	model := krein.Must(krein.Cached(ctx, recipe, data))
	path := filepath.Join(t.TempDir(), "model")
	if err := krein.Save(path, model); err != nil {
		t.Fatal(err)
	}
	want := krein.Must(model.Predict(ctx, data)).Deviations()
	for _, again := range []*krein.Posterior{
		krein.Must(krein.Load[*krein.Posterior](path)), krein.Must(krein.Cached(ctx, recipe, data)),
	} {
		if !mat.Equal(krein.Must(again.Predict(ctx, data)).Deviations(), want) || again.String() != model.String() {
			t.Errorf("got %v, want %v", again, model)
		}
	}
	if other := krein.Must(krein.Cached(ctx, recipe.Noise(3), data)); !slices.Equal(other.Noises(), []float64{3, 3}) {
		t.Errorf("the cache gave %v", other)
	}
}

func TestGaussianProcessRefusals(t *testing.T) {
	ctx, data := t.Context(), twoTargets(0, 40).Target("small")
	fit := func(r krein.GaussianProcessRecipe, data *krein.Data) error { return errorOf(r.Fit(ctx, data)) }
	rbf := krein.GaussianProcess(krein.RBF(0.5))
	expectError(t, fit(krein.GaussianProcess(krein.Sigmoid(1, 1)).Noise(100), data), "indefinite", "KreinRidge")
	expectError(t, fit(rbf.Noise(-1), data), "Noise")
	expectError(t, fit(rbf, krein.Iris()), "numeric labels")
	expectError(t, fit(rbf.Centre().TuneAmplitude(), data.WithLabels(slices.Repeat([]float64{0.1}, 40))), "all equal")
	if err := fit(rbf.Noise(0), data.Append(data)); !errors.Is(err, krein.ErrSingular) {
		t.Errorf("repeated rows without noise gave %v", err)
	}
	if _, err := rbf.Fit(krein.WithMemoryLimit(ctx, 1000), data); !errors.Is(err, krein.ErrTooLarge) {
		t.Errorf("a small memory limit gave %v", err)
	}
	stamped := mat.DenseCopyOf(data.X())
	for i := range data.Len() {
		stamped.Set(i, 1, 1.7e9+1e3*float64(i))
	}
	expectError(t, fit(krein.GaussianProcess(krein.Linear()), krein.Must(krein.NewData(stamped, data.Y()))), "scale")

	// This matrix is definite on its first two rows, and not with the third.
	gram := krein.Must(krein.FromGram(mat.NewSymDense(3, []float64{1, 0, 2, 0, 1, 0, 2, 0, 1}), []float64{1, 2, 3}))
	model := krein.Must(krein.GaussianProcess(krein.Precomputed()).Noise(0.1).Fit(ctx, gram.Rows(0, 1)))
	expectError(t, errorOf(model.Predict(ctx, gram.Rows(2))), "indefinite", "variance")
	block := krein.Must(gram.Rows(0, 1).Block(mat.NewDense(1, 2, []float64{0.5, 0}), nil))
	if p := krein.Must(model.Predict(ctx, block)); p.Deviations() != nil || math.Abs(p.Values()[0]-0.5/1.1) > 1e-12 {
		t.Errorf("a block gave %v with deviations %v", p, p.Deviations())
	}
}

// Over its median the distance has no units, so neither the means nor the deviations depend on those of the features.
func TestGaussianProcessFitsItsKernelToTheTrainingRows(t *testing.T) {
	recipe := krein.GaussianProcess(krein.Euclidean().OverMedian().Gaussian(1)).Noise(0.1)
	predict := func(unit float64) *krein.Prediction {
		data := twoTargets(0, 25)
		var x mat.Dense
		x.Scale(unit, data.X())
		data = krein.Must(krein.NewData(&x, nil)).WithTargets(data.Targets())
		model := krein.Must(recipe.Fit(t.Context(), data.Rows(cycle(20, 20, 0)...)))
		return krein.Must(model.Predict(t.Context(), data.Rows(cycle(5, 5, 20)...)))
	}
	a, b := predict(1), predict(1000)
	if !mat.EqualApprox(a.Scores(), b.Scores(), 1e-9) || !mat.EqualApprox(a.Deviations(), b.Deviations(), 1e-9) {
		t.Errorf("got %v and %v", a, b)
	}
}
