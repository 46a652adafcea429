package widgets

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

func wantClose(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func ofKind(p scene.Panel, kind scene.Kind) scene.Layer {
	return p.Layers[slices.IndexFunc(p.Layers, func(l scene.Layer) bool { return l.Kind == kind })]
}

// waves returns a sine and a cosine of one feature, with an irregular error.
func waves(n int) *krein.Data {
	x, y := mat.NewVecDense(n, nil), mat.NewDense(n, 2, nil)
	for i := range n {
		at := 3 * math.Sin(1.3*float64(i))
		x.SetVec(i, at)
		y.SetRow(i, []float64{math.Sin(at) + 0.2*math.Sin(float64(17*i*i)), 3*math.Cos(at) + math.Cos(float64(5*i*i))})
	}
	return krein.Must(krein.NewData(x, nil)).WithNames("time").WithTargets(y, "sine", "cosine")
}

func TestAreaUnderPrecisionRecallIsTheAveragePrecision(t *testing.T) {
	data := krein.Moons(80, 0.4, 1)
	validation := krein.Must(krein.CrossValidate(krein.SVC(krein.Linear())).Run(t.Context(), data))
	for _, class := range data.ClassNames() {
		p := arranged(t, PrecisionRecall(data, class, Predicted("folds", validation.Prediction()))).Panels[0]
		at := slices.IndexFunc(p.Layers, func(l scene.Layer) bool { return strings.HasPrefix(l.Name, "folds (AP") })
		curve, area := p.Layers[at], 0.0
		for i := 1; i < len(curve.X); i++ {
			area += (curve.X[i] - curve.X[i-1]) * (curve.Y[i] + curve.Y[i-1]) / 2
		}
		want := krein.Must(krein.AveragePrecision().Positive(class).OfPrediction(validation.Prediction(), data))
		wantClose(t, "the area", area, want, 1e-12)
		wantText(t, "the subtitle", p.Subtitle, class)
	}
}

func TestCalibrationDrawsEachClassWithWilsonIntervals(t *testing.T) {
	data := krein.Iris()
	model := krein.Must(krein.Calibrate(krein.SVC(krein.Linear())).Fit(t.Context(), data))
	p := arranged(t, Calibration(data, "", model)).Panels[0]
	for _, class := range data.ClassNames() {
		want := krein.Must(krein.Must(model.Predict(t.Context(), data)).Calibration(data, class, 10))
		if got := named(t, p, class); !slices.Equal(got.X, want.Predicted) || !slices.Equal(got.Y, want.Observed) {
			t.Errorf("%s is drawn at %v, %v, want\n%v", class, got.X, got.Y, want)
		}
	}
	// The ends of the interval are where the score statistic is z.
	low, high := wilsonInterval(0.2, 15)
	for _, end := range []float64{low, high} {
		wantClose(t, "the score statistic", math.Abs(0.2-end)/math.Sqrt(end*(1-end)/15), z95, 1e-12)
	}
}

func TestRegressionFiguresFollowTheTargets(t *testing.T) {
	data := waves(30)
	recipe := krein.Pipeline(krein.Standardise(), krein.GaussianProcess(krein.RBF(1)).TuneAmplitude())
	model := krein.Must(recipe.Fit(t.Context(), data))
	prediction := krein.Must(model.Predict(t.Context(), data))
	var swapped mat.Dense
	swapped.Mul(data.Targets(), mat.NewDense(2, 2, []float64{0, 1, 1, 0}))
	for k, p := range arranged(t, PredictedVsObserved(data.WithTargets(&swapped, "cosine", "sine"), model)).Panels {
		points := ofKind(p, scene.Points)
		if !slices.Equal(points.X, data.Target(p.Title).Y()) || points.Y[3] != prediction.Scores().At(3, k) {
			t.Errorf("the panel %q shows another target", p.Title)
		}
		wantText(t, "the subtitle", p.Subtitle, "RMSE", "R²", "of 30 in the 95% interval")
	}

	one := krein.Must(recipe.Fit(t.Context(), data.Target("sine")))
	band := named(t, arranged(t, Uncertainty(data.Target("sine"), one, 0, 5)).Panels[0], "95% of new labels")
	// The first row lies at 0.
	wantClose(t, "the band's centre", (band.Y[0]+band.Y2[0])/2, prediction.Values()[0], 1e-9)
	wantClose(t, "the band's radius", (band.Y[0]-band.Y2[0])/2, 1.96*prediction.Deviations().At(0, 0), 1e-4)
	named(t, arranged(t, Uncertainty(data, model, 0, 5)).Panels[0], "cosine")
}

func TestLearningCurveAndImportanceShowTheirNumbers(t *testing.T) {
	ctx, data, recipe := t.Context(), krein.Iris(), krein.SVC(krein.Linear())
	curve := krein.Must(krein.LearningCurve(recipe).Fractions(0.2, 1).Run(ctx, data))
	held := named(t, arranged(t, LearningCurve(curve)).Panels[0], "held out")
	wantClose(t, "the last size", held.X[1], 120, 0)
	wantClose(t, "the last score", held.Y[1], curve.Points()[1].Test.Mean, 0)

	importances := krein.Must(krein.PermutationImportance(krein.Must(recipe.Fit(ctx, data))).Run(ctx, data))
	p := arranged(t, Importances(importances)).Panels[0]
	for i, feature := range importances.Features() {
		wantClose(t, feature.Name, ofKind(p, scene.Bars).X[i], feature.Mean, 0)
		wantText(t, "the tick", strings.ReplaceAll(p.Y.Ticks[i].Label, "\n", " "), feature.Name)
	}
}

func TestRandomSearchHasAPanelForEachSetting(t *testing.T) {
	search := krein.RandomSearch(24, 1, func(d *krein.Draw) krein.SVMRecipe {
		kernel := krein.Linear()
		if krein.Choose(d, "kernel", "linear", "RBF") == "RBF" {
			kernel = krein.RBF(d.LogUniform("γ", 0.001, 10))
		}
		return krein.SVC(kernel).C(d.Uniform("C", 0.1, 10))
	})
	grid := krein.Must(search.Folds(2).Fit(t.Context(), krein.Moons(40, 0.2, 1))).Grid()
	panels := arranged(t, Search(grid)).Panels
	for a, axis := range grid.Axes() {
		drawn := len(slices.DeleteFunc(axis.Values, func(value string) bool { return value == "" }))
		x, points := panels[a].X, ofKind(panels[a], scene.Points)
		if len(points.X) != drawn || x.Log != (axis.Name == "γ") || x.Named != (axis.Name == "kernel") {
			t.Errorf("%s has %d points of %d, on the axis %+v", axis.Name, len(points.X), drawn, x)
		}
	}
}

func TestEvaluationFiguresSayWhatTheyNeed(t *testing.T) {
	moons, wave := krein.Moons(20, 0.1, 1), waves(20)
	svm := krein.Must(krein.SVC(krein.Linear()).Fit(t.Context(), moons))
	ridge := krein.Must(krein.Ridge(krein.RBF(1)).Fit(t.Context(), wave))
	for _, c := range []struct {
		figure Figure
		want   string
	}{
		{Calibration(moons, "", svm), "Calibrate"},
		{PrecisionRecall(moons, "spam", svm), "no such class"},
		{PrecisionRecall(wave, "", ridge), "not classes"},
		{PrecisionRecall(moons, ""), "no models"},
		{PrecisionRecall(moons, "", Predicted("folds", nil)), "nil"},
		{PredictedVsObserved(moons, svm), "Confusion"},
		{PredictedVsObserved(wave.WithLabels(nil), ridge), "several targets"},
		{Uncertainty(wave, ridge, 0, 1), "no deviations"},
		{Uncertainty(moons, svm, 0, 1), "one feature"},
		{Uncertainty(wave, ridge, 1, 0), "rising"},
		{Boundary(wave, ridge), "several targets"},
		{LearningCurve(nil), "nil"},
		{Importances(nil), "nil"},
	} {
		if _, err := c.figure.describe(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error about %q", err, c.want)
		}
	}
}
