package krein_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// gaussianClasses draws x from N(2k, 1) for class k, which has the given share. So the posterior is known.
func gaussianClasses(n int, seed uint64, shares ...float64) *krein.Data {
	random, x, y := rand.New(rand.NewPCG(seed, 0)), make([]float64, n), make([]float64, n)
	for i := range y {
		for u := (float64(i) + 0.5) / float64(n); u > shares[int(y[i])]; y[i]++ {
			u -= shares[int(y[i])]
		}
		x[i] = 2*y[i] + random.NormFloat64()
	}
	return onALine(x, y)
}

// firstFeature is a user's classifier, whose score is the first feature.
type firstFeature struct{}

func (firstFeature) Fit(context.Context, *krein.Data) (firstFeature, error) {
	return firstFeature{}, nil
}

func (firstFeature) Predict(_ context.Context, data *krein.Data) (*krein.Prediction, error) {
	return krein.NewPrediction(mat.NewDense(data.Len(), 1, mat.Col(nil, 0, data.X())), []float64{0, 1})
}

func TestCalibrationFindsThePosterior(t *testing.T) {
	model := krein.Must(krein.Calibrate(firstFeature{}).Fit(t.Context(), gaussianClasses(20_000, 1, 0.9, 0.1)))
	x := []float64{0, 1, 2, 3}
	p := krein.Must(model.Predict(t.Context(), onALine(x, nil))).Probabilities()
	for i := range x {
		expectNear(t, fmt.Sprint("the probability at ", x[i]), p.At(i, 1), 1/(1+9*math.Exp(2-2*x[i])), 0.025)
	}
}

func TestCalibrationOfThreeClassesNearsTheLeastLogLoss(t *testing.T) {
	shares := []float64{0.5, 0.3, 0.2}
	train, test := gaussianClasses(300, 1, shares...), gaussianClasses(2000, 2, shares...)
	least := 0.0
	for i, y := range test.Y() {
		var densities [3]float64
		for k, share := range shares {
			densities[k] = share * math.Exp(-math.Pow(test.X().At(i, 0)-2*float64(k), 2)/2)
		}
		least -= math.Log(densities[int(y)]/(densities[0]+densities[1]+densities[2])) / 2000
	}
	model := krein.Must(krein.Calibrate(krein.Ridge(krein.RBF(0.2)).Bias().Classify()).Fit(t.Context(), train))
	expectNear(t, "the log loss", krein.Must(krein.LogLoss().Of(t.Context(), model, test)), least, 0.05)

	expectError(t, errorOf(krein.Calibrate(krein.Ridge(krein.Linear())).Fit(t.Context(), train)), "classifier")
	expectError(t, errorOf(krein.Calibrate(krein.SVC(krein.Linear())).Fit(t.Context(), loneClass())), "only one row")
}

func TestAThresholdDecidesWhereItIsSet(t *testing.T) {
	data := gaussianClasses(200, 1, 0.8, 0.2)
	calibrated := krein.Calibrate(firstFeature{})
	for class, label := range []string{"0", "1"} {
		model := krein.Must(krein.Threshold(calibrated).Probability(label, 0.2).Fit(t.Context(), data))
		p := krein.Must(model.Predict(t.Context(), data))
		for i, predicted := range p.Labels() {
			if (predicted == label) != (p.Probabilities().At(i, class) > 0.2) {
				t.Fatalf("%v predicts %s at the probability %v", model, predicted, p.Probabilities().At(i, class))
			}
		}
	}
	plain := krein.Threshold(krein.SVC(krein.Linear()))
	expectError(t, errorOf(plain.Fit(t.Context(), data)), "Score, Probability or Tune")
	expectError(t, errorOf(plain.Probability("1", 0.2).Fit(t.Context(), data)), "Calibrate")
	expectError(t, errorOf(plain.Tune(krein.AUC()).Fit(t.Context(), data)), "no threshold changes")
	expectError(t, errorOf(plain.Score(1).Fit(t.Context(), krein.Iris())), "3 classes")
}

func TestATunedThresholdIsTheBestOfAll(t *testing.T) {
	for _, n := range []int{100, 1500} {
		data := gaussianClasses(n, 1, 0.9, 0.1)
		for _, metric := range []krein.Metric{krein.F1(), krein.F1().Positive("0"), krein.MatthewsCorrelation()} {
			best := 0.0
			for _, cut := range mat.Col(nil, 0, data.X()) {
				fixed := krein.Must(krein.Threshold(firstFeature{}).Score(cut).Fit(t.Context(), data))
				best = max(best, krein.Must(metric.Of(t.Context(), fixed, data)))
			}
			tuned := krein.Must(krein.Threshold(firstFeature{}).Tune(metric).Fit(t.Context(), data))
			// Past 500 rows the search is not exhaustive, and may miss by a row of the rare class.
			slack := map[int]float64{100: 1e-12, 1500: 1.0 / 150}[n]
			expectNear(t, metric.String(), krein.Must(metric.Of(t.Context(), tuned, data)), best, slack)
		}
	}
}

// meanLabel is a user's regression, which predicts the mean label.
type meanLabel float64

func (meanLabel) Fit(_ context.Context, data *krein.Data) (meanLabel, error) {
	return meanLabel(mat.Sum(mat.NewVecDense(data.Len(), data.Y())) / float64(data.Len())), nil
}

func (m meanLabel) Predict(_ context.Context, data *krein.Data) (*krein.Prediction, error) {
	return krein.NewPrediction(mat.NewDense(data.Len(), 1, slices.Repeat([]float64{float64(m)}, data.Len())), nil)
}

func TestALearningCurveEndsAtTheCrossValidatedScore(t *testing.T) {
	data, svc := krein.Moons(100, 0.3, 1), krein.SVC(krein.RBF(50)).C(100)
	curve := krein.Must(krein.LearningCurve(svc).Fractions(1, 0.1).Seed(3).Run(t.Context(), data))
	small, whole := curve.Points()[0], curve.Points()[1]
	validation := krein.Must(krein.CrossValidate(svc).Seed(3).Run(t.Context(), data))
	if whole.Test != (krein.Estimate{Mean: validation.Mean(), StdDev: validation.StdDev()}) {
		t.Errorf("the curve ends at %v, but cross-validation gives %v", whole.Test, validation)
	}
	if small.Rows != 8 || whole.Rows != 80 || small.Train.Mean != 1 || small.Test.Mean >= whole.Test.Mean {
		t.Errorf("a machine that memorises has the curve\n%v", curve)
	}
	// A mean fitted to one row misses it by 0.
	single := krein.Must(krein.LearningCurve(meanLabel(0)).Fractions(1e-9).Run(t.Context(), data)).Points()[0]
	expectNear(t, "the training RMSE", single.Train.Mean, 0, 0)
	expectError(t, errorOf(krein.LearningCurve(svc).Fractions(0.01).Run(t.Context(), data)), "fraction 0.01",
		"one class")
}

// Shuffling a feature of unit variance and weight w in an exact linear model gives the RMSE √2·|w|.
func TestPermutationImportanceOfALinearModel(t *testing.T) {
	weights := []float64{1, 0, -3}
	linear := krein.Inputs(3).Dense(1, krein.Identity())
	model := krein.Must(linear.WithWeights([]mat.Matrix{mat.NewDense(1, 3, weights)}, nil))
	data := normalData(4000, 3, 1, 1)
	data = data.WithLabels(krein.Must(model.Predict(t.Context(), data)).Values())
	dense := krein.Must(krein.PermutationImportance(model).Run(t.Context(), data.WithNames("a", "b", "c")))
	for rank, feature := range dense.Features() {
		if feature.Name != []string{"c", "a", "b"}[rank] {
			t.Fatalf("the features are in another order:\n%v", dense)
		}
		want := math.Sqrt2 * math.Abs(weights[feature.Column])
		expectNear(t, feature.Name, feature.Mean, want, 0.05*want)
	}
	path := t.TempDir() + "/sparse"
	if err := data.WriteLIBSVM(path); err != nil {
		t.Fatal(err)
	}
	sparse := krein.Must(krein.PermutationImportance(model).Run(t.Context(), krein.Must(krein.Read(path).Load())))
	expectNear(t, "on sparse rows", sparse.Features()[0].Mean, dense.Features()[0].Mean, 1e-12)
	expectError(t, errorOf(krein.PermutationImportance(model).Run(t.Context(), goldenGram())), "no features")
}

func TestCachedRunsAreKeptAndNeverStale(t *testing.T) {
	t.Setenv("KREINLAB_CACHE", t.TempDir())
	reports := 0
	ctx := krein.WithProgress(t.Context(), func(krein.Progress) { reports++ })
	data := krein.Iris().Sample(60, 1)
	for _, c := range []float64{1, 0.01} {
		svc := krein.SVC(krein.RBF(1)).C(c).Probabilities(1)
		validation := krein.CrossValidate(svc).Metric(krein.F1().Positive(data.ClassNames()[1]))
		curve := krein.LearningCurve(krein.SVC(krein.RBF(1)).C(c)).Fractions(0.5)
		importance := krein.PermutationImportance(krein.Must(svc.Fit(t.Context(), data)))
		describe := func(v *krein.Validation) string {
			return fmt.Sprint(v, v.Pooled(), v.Prediction(), v.Prediction().Probabilities(),
				krein.Must(v.Metric().OfPrediction(v.Prediction(), data)))
		}
		want := fmt.Sprint(describe(krein.Must(validation.Run(ctx, data))), krein.Must(curve.Run(ctx, data)),
			krein.Must(importance.Run(ctx, data)))
		for _, computes := range []bool{true, false} {
			reports = 0
			got := fmt.Sprint(describe(krein.Must(krein.CachedRun(ctx, validation, data))),
				krein.Must(krein.CachedRun(ctx, curve, data)), krein.Must(krein.CachedRun(ctx, importance, data)))
			if got != want || (reports > 0) != computes {
				t.Errorf("with C = %v and after %d reports got\n%s\nwant\n%s", c, reports, got, want)
			}
		}
	}
}
