package gp

import (
	"cmp"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

const gamma = 0.7

var rbf = gram.Kernel{Kind: gram.Linear}.Wrap(gram.RBF, gamma)

// noisySine returns weighted samples on a line.
func noisySine(n int, seed uint64) *dataset.Set {
	random := rand.New(rand.NewPCG(seed, 0))
	x := lists.Make(n, func(int) float64 { return 6 * random.Float64() })
	return &dataset.Set{
		Samples: dataset.Dense(linalg.Wrap(n, 1, x)),
		Y:       lists.Map(x, func(v float64) float64 { return 3*math.Sin(v) + 0.3*random.NormFloat64() }),
		Weights: lists.Make(n, func(int) float64 { return 0.5 + random.Float64() }),
	}
}

// posterior follows the textbook's formulas, with a Cholesky factor of C = a·K + σ²·diag(1/w).
type posterior struct {
	Target
	train  *dataset.Set
	factor mat.Cholesky
}

func newPosterior(t *testing.T, train *dataset.Set, target Target) *posterior {
	t.Helper()
	p, c := &posterior{Target: target, train: train}, mat.NewSymDense(train.Len(), nil)
	for i, x := range train.X().Dense.Data {
		for j, v := range p.covariances(x) {
			c.SetSym(i, j, v)
		}
		c.SetSym(i, i, p.Amplitude+p.Noise/train.Weight(i))
	}
	if !p.factor.Factorize(c) {
		t.Fatal("the covariance is not definite")
	}
	return p
}

func (p *posterior) covariances(x float64) []float64 {
	covariance := func(z float64) float64 { return p.Amplitude * math.Exp(-gamma*(x-z)*(x-z)) }
	return lists.Map(p.train.X().Dense.Data, covariance)
}

// form returns uᵀC⁻¹v.
func (p *posterior) form(u, v []float64) float64 {
	var solved mat.VecDense
	if p.factor.SolveVecTo(&solved, mat.NewVecDense(len(v), v)) != nil {
		return math.NaN()
	}
	return mat.Dot(mat.NewVecDense(len(u), u), &solved)
}

func (p *posterior) logLikelihood() float64 {
	return -(p.form(p.train.Y, p.train.Y) + p.factor.LogDet() + float64(p.train.Len())*math.Log(2*math.Pi)) / 2
}

func TestPosteriorMatchesTheClosedForm(t *testing.T) {
	train, test := noisySine(30, 1), noisySine(10, 2)
	for trial := range 4 {
		o := Options{Kernel: rbf, Noise: 0.2, HasNoise: trial&1 != 0, FitAmplitude: trial&2 != 0}
		m, err := Fit(t.Context(), o, train)
		if err != nil {
			t.Fatal(err)
		}
		means, meanErr := m.Mean.Expansion.Evaluate(t.Context(), test)
		noisy, latent, err := m.Deviations(t.Context(), test)
		if err = cmp.Or(meanErr, err, m.Validate()); err != nil {
			t.Fatal(err)
		}
		expect := func(what string, got, want float64) {
			if !(math.Abs(got-want) <= 1e-9) {
				t.Errorf("trial %d: the %s is %v, want %v", trial, what, got, want)
			}
		}
		p := newPosterior(t, train, m.Targets[0])
		expect("log-likelihood", p.LogLikelihood, p.logLikelihood())
		for i, x := range test.X().Dense.Data {
			k := p.covariances(x)
			variance := p.Amplitude - p.form(k, k)
			expect("mean", means.At(i, 0), p.form(k, train.Y))
			expect("function's deviation", latent.At(i, 0), math.Sqrt(variance))
			expect("label's deviation", noisy.At(i, 0), math.Sqrt(variance+p.Noise))
		}
	}
}

func TestChosenNoiseAndAmplitudeAreTheLikeliest(t *testing.T) {
	train := noisySine(30, 3)
	m, err := Fit(t.Context(), Options{Kernel: rbf, FitAmplitude: true}, train)
	if err != nil {
		t.Fatal(err)
	}
	best, factors := m.Targets[0], []float64{0.01, 0.5, 0.99, 1, 1.01, 2, 100}
	for _, noise := range factors {
		for _, amplitude := range factors {
			other := newPosterior(t, train, Target{Noise: noise * best.Noise, Amplitude: amplitude * best.Amplitude})
			if other.logLikelihood() > best.LogLikelihood+1e-9 {
				t.Errorf("%+v is likelier than %+v", other.Target, best)
			}
		}
	}
}

func TestIndefiniteKernelIsRefused(t *testing.T) {
	sigmoid := gram.Kernel{Kind: gram.Linear}.Wrap(gram.Sigmoid, 1, -1)
	_, err := Fit(t.Context(), Options{Kernel: sigmoid}, noisySine(30, 4))
	if err == nil || !strings.Contains(err.Error(), "indefinite") {
		t.Errorf("got %v", err)
	}
}
