package krein_test

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kreinlab/kreinlab/krein"
)

// noisySeries returns series of several lengths, whose two first channels are shifted and then stretched. The third is
// constant.
func noisySeries(count int, shift, factor float64) *krein.Data {
	random := rand.New(rand.NewPCG(1, 2))
	series, labels := make([]mat.Matrix, count), make([]float64, count)
	for i := range series {
		labels[i] = float64(i % 2)
		m := mat.NewDense(5+i%7, 3, nil)
		m.Apply(func(step, channel int, _ float64) float64 {
			if channel == 2 {
				return factor * shift
			}
			return factor * (shift + random.NormFloat64() + float64(step)*(2*labels[i]-1))
		}, m)
		series[i] = m
	}
	return krein.Must(krein.FromSeries(series, labels))
}

func TestZNormaliseIgnoresLevelAndAmplitude(t *testing.T) {
	plain := noisySeries(8, 0, 1)
	step := krein.Must(krein.ZNormalise().FitStep(t.Context(), plain))
	for _, factor := range []float64{1, 1e-250, 1e250} {
		for i, got := range krein.Must(step.Transform(t.Context(), noisySeries(8, 100, factor))).Series() {
			for channel := range 2 {
				values := mat.Col(nil, channel, plain.Series()[i])
				mean, deviation := stat.PopMeanStdDev(values, nil)
				for at, value := range values {
					expectNear(t, "a value", got.At(at, channel), (value-mean)/deviation, 1e-12)
					expectNear(t, "a constant", got.At(at, 2), 0, 0)
				}
			}
		}
	}
	expectError(t, errorOf(krein.ZNormalise().FitStep(t.Context(), krein.Iris())), "AsSeries")
	expectError(t, errorOf(step.Transform(t.Context(), goldenSamples("strings"))), "holds strings")
	vast := krein.Must(krein.FromSeries([]mat.Matrix{mat.NewVecDense(2, []float64{-1.7e308, 1.7e308})}, nil))
	expectError(t, errorOf(step.Transform(t.Context(), vast)), "series 0", "too large")
}

func TestASavedChainZNormalisesNewSeries(t *testing.T) {
	svc := krein.KreinSVC(krein.DTW(0.5).OverMedian().Gaussian(1))
	chain := krein.Chain(krein.Steps(krein.ZNormalise()), svc)
	train, path := noisySeries(20, 0, 1), filepath.Join(t.TempDir(), "model")
	model := krein.Must(chain.Fit(t.Context(), train))
	if err := krein.Save(path, model); err != nil {
		t.Fatal(err)
	}
	got := scoresOn(t, krein.Must(krein.Load[krein.Model](path)), noisySeries(20, -40, 1000))
	if want := scoresOn(t, model, train); !mat.EqualApprox(got, want, 1e-10) {
		t.Errorf("shifted and stretched series score\n%v, want\n%v", got, want)
	}

	// A search pools the distances of the series that it is given, which are not those that the learner sees.
	inFolds := krein.Must(krein.CrossValidate(chain).Run(t.Context(), train)).Prediction().Scores()
	prepared := krein.Must(model.Prepare(t.Context(), train))
	want := krein.Must(krein.CrossValidate(svc).Run(t.Context(), prepared)).Prediction().Scores()
	if !mat.EqualApprox(inFolds, want, 1e-10) {
		t.Errorf("normalised in the folds, the series score\n%v, want\n%v", inFolds, want)
	}
}
