package krein_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// conformers lists every learner. Each is fitted to two features, and classes that a line through 0 separates.
func conformers() []conformer {
	rbf, indefinite := krein.RBF(0.5), krein.Sigmoid(1, 1)
	arch := krein.Inputs(2).Dense(5, krein.Tanh()).Dense(1, krein.Identity()).Bias()
	svc := func(c float64) krein.SVMRecipe { return krein.SVC(rbf).C(c).Tolerance(1e-10) }
	return []conformer{
		conform("Trainer", arch.Trainer(krein.LogisticLoss()).Steps(100)),
		conform("Trainer, regression", arch.Trainer(krein.SquaredLoss()).Steps(100), regresses),
		conform("Trainer, batches", arch.Trainer(krein.LogisticLoss()).Adam().Batch(8).Steps(100), drawsRows),
		conform("Unroll", krein.Unroll(arch.Trainer(krein.LogisticLoss()).Steps(100))),
		conform("Pipeline", krein.Pipeline(krein.Standardise(), svc(1))),
		conform("Chain", krein.Chain(everydaySteps(), svc(1))),
		conform("Chain, PCA", krein.Chain(krein.Steps(krein.LinearPCA(2)), svc(1))),
		conform("Search", krein.Search(krein.Axis("C", 1.0, 10), svc), drawsRows),
		conform("RandomSearch", krein.RandomSearch(3, 1, randomSVC), drawsRows),
		conform("Calibrate", krein.Calibrate(svc(1)), drawsRows),
		conform("Threshold", krein.Threshold(svc(1)).Score(0.1)),
		conform("Threshold, tuned", krein.Threshold(svc(1)).Tune(krein.F1()), drawsRows),
		conform("SVC", svc(1)),
		conform("SVC, probabilities", svc(1).Probabilities(1), drawsRows),
		conform("SVC, clipped", krein.SVC(indefinite).Clip().Tolerance(1e-10)),
		conform("SVC, shifted", krein.SVC(indefinite).Shift().Tolerance(1e-10)),
		conform("SVC, squared", krein.SVC(indefinite).Square().Tolerance(1e-10)),
		conform("KreinSVC", krein.KreinSVC(arch.Kernel()).Tolerance(1e-10)),
		conform("KreinSVC, low rank", krein.KreinSVC(indefinite).Rank(3).Tolerance(1e-10)),
		conform("NuSVC", krein.NuSVC(rbf).Tolerance(1e-10)),
		conform("SVR", krein.SVR(rbf).Tolerance(1e-10), regresses),
		conform("KreinSVR", krein.KreinSVR(indefinite).Tolerance(1e-10), regresses),
		conform("NuSVR", krein.NuSVR(rbf).Tolerance(1e-10), regresses),
		conform("OneClassSVM", krein.OneClassSVM(rbf).Tolerance(1e-10), ignoresLabels),
		conform("Ridge", krein.Ridge(rbf), regresses),
		conform("Ridge, least-squares SVM", krein.Ridge(indefinite).Bias().Classify()),
		conform("KreinRidge", krein.KreinRidge(indefinite).RegulariseNegative(0.01), regresses),
		conform("KreinSquaredHinge", krein.KreinSquaredHinge(indefinite).Bias()),
		conform("StabilisedRisk", krein.StabilisedRisk(indefinite, krein.LogisticLoss())),
		conform("GaussianProcess", krein.GaussianProcess(rbf).Noise(0.01).Centre(), regresses),
		conform("GaussianProcess, fitted", krein.GaussianProcess(arch.NTK(1, 1)).TuneAmplitude(), regresses, fitsNoise),
		conform("KernelPCA", krein.KernelPCA(indefinite).Components(3), ignoresLabels),
		conform("Nystrom", krein.Nystrom(indefinite, 10), ignoresLabels, drawsRows),
		conform("Nystrom, PCA", krein.Nystrom(rbf, 100).PCA(), ignoresLabels),
		conform("Nystrom, ridge", krein.Nystrom(rbf, 100).Ridge(), regresses),
		conform("Nystrom, ridge with a bias", krein.Nystrom(rbf, 100).Ridge().Bias(), regresses),
		conform("Nystrom, squared hinge", krein.Nystrom(indefinite, 10).KMeans().SquaredHinge(), drawsRows),
		conform("Interpolant", krein.Interpolant(krein.Laplace(1)), regresses),
		conform("KreinSVC, on a distance", krein.KreinSVC(krein.Euclidean().OverMedian().Laplace(1)).Tolerance(1e-10)),
		conform("Ridge, double-centred", krein.Ridge(krein.Euclidean().DoubleCentred()).Bias().Classify()),
		conform("NearestNeighbours", krein.NearestNeighbours(krein.Euclidean(), 3)),
		conform("NearestNeighbours, regression", krein.NearestNeighbours(krein.Euclidean(), 2).ByDistance().Regress(),
			regresses),
		conform("Distil", krein.Distil(krein.Must(arch.Sample(1, 1, 1)), krein.Ridge(rbf)), ignoresLabels, drawsRows),
		conform("MaxMargin", krein.MaxMargin().Bias()),
	}
}

// A trait says how a learner departs from a classifier whose result is fixed by the set of its training rows.
type trait int

const (
	regresses     trait = iota // its labels are measurements
	ignoresLabels              // it needs none
	drawsRows                  // its seed picks rows by position, so their order and number matter
	fitsNoise                  // a repeated row tells it that there is no noise, and a row of weight 2 does not
)

type conformer struct {
	name   string
	recipe any
	fit    func(context.Context, *krein.Data) (krein.Model, error)
	traits []trait
}

func conform[M krein.Model](name string, learner krein.Learner[M], traits ...trait) conformer {
	return conformer{
		name, learner, func(ctx context.Context, data *krein.Data) (krein.Model,
			error) {
			return learner.Fit(ctx, data)
		}, traits,
	}
}

func (c conformer) has(t trait) bool { return slices.Contains(c.traits, t) }
func (c conformer) classifies() bool { return !c.has(regresses) && !c.has(ignoresLabels) }

// data returns n rows whose first is of the greater class.
func (c conformer) data(n int, seed uint64) *krein.Data {
	random, x, y := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(n, 2, nil), make([]float64, n)
	for i := range y {
		side := float64(1 - 2*(i%2))
		x.SetRow(i, []float64{side * (0.3 + random.Float64()), random.NormFloat64()})
		if y[i] = 5 + 2*side; c.has(regresses) {
			y[i] = x.At(i, 0) + math.Sin(x.At(i, 1))/2
		}
	}
	return krein.Must(krein.NewData(x, y))
}

// trial is a learner with a model that it fitted, and that model's prediction for the test rows.
type trial struct {
	conformer
	train, test *krein.Data
	model       krein.Model
	prediction  *krein.Prediction
}

func TestConformance(t *testing.T) {
	for _, c := range conformers() {
		t.Run(c.name, func(t *testing.T) {
			r := trial{conformer: c, train: c.data(30, 1), test: c.data(100, 2)}
			r.model = krein.Must(c.fit(t.Context(), r.train))
			r.prediction = krein.Must(r.model.Predict(t.Context(), r.test))
			t.Run("learns", r.learns)
			t.Run("prints", r.prints)
			t.Run("NaN and Inf", r.nonFinite)
			t.Run("no rows", r.noRows)
			t.Run("no labels", r.noLabels)
			t.Run("one class", r.oneClass)
			t.Run("text labels", r.textLabels)
			t.Run("wrong width", r.wrongWidth)
			t.Run("duplicate rows", r.duplicateRows)
			t.Run("row order", r.rowOrder)
			t.Run("column order", r.columnOrder)
			t.Run("repeat fits", r.repeatFits)
			t.Run("cancelling", r.cancelling)
			t.Run("concurrent prediction", r.concurrentPrediction)
			t.Run("save and load", r.saveAndLoad)
		})
	}
}

// refit returns the prediction for the test rows after a fit to other data.
func (r trial) refit(t *testing.T, train *krein.Data) *krein.Prediction {
	t.Helper()
	model, err := r.fit(t.Context(), train)
	if err != nil {
		t.Fatal(err)
	}
	return krein.Must(model.Predict(t.Context(), r.test))
}

// refuses checks that data can be neither fitted nor predicted.
func (r trial) refuses(t *testing.T, what string, data *krein.Data) {
	t.Helper()
	if _, err := r.fit(t.Context(), data); err == nil {
		t.Errorf("Fit accepted %s", what)
	}
	if _, err := r.model.Predict(t.Context(), data); err == nil {
		t.Errorf("Predict accepted %s", what)
	}
}

func (r trial) learns(t *testing.T) {
	metric := krein.Accuracy()
	switch {
	case r.has(ignoresLabels):
		if values := r.prediction.Values(); slices.Min(values) == slices.Max(values) {
			t.Error("every row gets the same answer")
		}
		return
	case r.has(regresses):
		metric = krein.R2()
	}
	if score := krein.Must(metric.OfPrediction(r.prediction, r.test)); score < 0.8 {
		t.Errorf("%v is %v on an easy problem", metric, score)
	}
}

func (r trial) prints(t *testing.T) {
	for _, value := range []any{r.recipe, r.model} {
		if s, ok := value.(fmt.Stringer); !ok || s.String() == "" || strings.Contains(s.String(), "%!") {
			t.Errorf("%T prints as %v", value, value)
		}
		expectReadable(t, value)
	}
	if named, ok := r.model.(interface{ Name() string }); !ok || named.Name() == "" {
		t.Errorf("%T has no name", r.model)
	}
}

// Data cannot hold NaN or Inf, so a learner meets them as Data that keeps an error, or as overflow.
func (r trial) nonFinite(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		x, y := mat.DenseCopyOf(r.train.X()), r.train.Y()
		x.Set(3, 1, bad)
		y[3] = bad
		data, _ := krein.NewData(x, r.train.Y())
		r.refuses(t, fmt.Sprint("the feature ", bad), data)
		r.refuses(t, fmt.Sprint("the label ", bad), r.train.WithLabels(y))
	}
	var x mat.Dense
	x.Scale(1e300, r.train.X())
	huge, models := krein.Must(krein.NewData(&x, r.train.Y())), []krein.Model{r.model}
	if model, err := r.fit(t.Context(), huge); err == nil {
		models = append(models, model)
	}
	for _, model := range models {
		if p, err := model.Predict(t.Context(), huge); err == nil && math.IsNaN(mat.Sum(p.Scores())) {
			t.Error("overflow gave a silent NaN")
		}
	}
}

func (r trial) noRows(t *testing.T) {
	r.refuses(t, "nil", nil)
	r.refuses(t, "the zero Data", &krein.Data{})
	r.refuses(t, "no rows", r.train.Rows())
	if _, err := r.fit(t.Context(), r.train.WithWeights(make([]float64, r.train.Len()))); err == nil {
		t.Error("Fit accepted rows that all have weight 0")
	}
}

func (r trial) noLabels(t *testing.T) {
	if _, err := r.fit(t.Context(), r.train.WithLabels(nil)); (err == nil) != r.has(ignoresLabels) {
		t.Errorf("Fit gave %v", err)
	}
	p := krein.Must(r.model.Predict(t.Context(), r.test.WithLabels(nil)))
	if !slices.Equal(p.Values(), r.prediction.Values()) {
		t.Error("the predictions depend on the test labels")
	}
}

func (r trial) oneClass(t *testing.T) {
	constant := r.train.WithLabels(slices.Repeat([]float64{1}, r.train.Len()))
	if !r.classifies() {
		r.refit(t, constant)
	} else if _, err := r.fit(t.Context(), constant); err == nil || !strings.Contains(err.Error(), "one class") {
		t.Errorf("Fit gave %v", err)
	}
}

func (r trial) textLabels(t *testing.T) {
	if !r.classifies() {
		t.Skip("not a classifier")
	}
	if p := r.refit(t, r.train.WithTextLabels(r.train.Labels())); !slices.Equal(p.Labels(), r.prediction.Labels()) {
		t.Errorf("with text labels got %v, want %v", p, r.prediction)
	}
}

func (r trial) wrongWidth(t *testing.T) {
	for _, wrong := range []*krein.Data{r.test.Columns(0), r.test.Columns(0, 1, 1)} {
		if _, err := r.model.Predict(t.Context(), wrong); err == nil || !strings.Contains(err.Error(), "feature") {
			t.Errorf("%d features gave %v", wrong.Width(), err)
		}
	}
}

// A row given twice is a row of weight 2, and a row of weight 0 is no row.
func (r trial) duplicateRows(t *testing.T) {
	var rows []int
	weights := make([]float64, r.train.Len())
	for i := range weights {
		weights[i] = float64(i % 3)
		rows = append(rows, slices.Repeat([]int{i}, i%3)...)
	}
	repeated, weighted := r.refit(t, r.train.Rows(rows...)), r.refit(t, r.train.WithWeights(weights))
	if !r.has(drawsRows) && !r.has(fitsNoise) && !mat.EqualApprox(repeated.Scores(), weighted.Scores(), 1e-5) {
		t.Errorf("repeated rows give\n%v\nand weighted rows\n%v", repeated.Scores(), weighted.Scores())
	}
}

func (r trial) rowOrder(t *testing.T) {
	reversed := make([]int, r.train.Len())
	for i := range reversed {
		reversed[i] = len(reversed) - 1 - i
	}
	p := r.refit(t, r.train.Rows(reversed...))
	if !slices.Equal(p.Classes(), r.prediction.Classes()) {
		t.Errorf("the classes changed from %v to %v", r.prediction.Classes(), p.Classes())
	}
	if r.has(drawsRows) {
		r.prediction = p
		r.learns(t)
	} else if !mat.EqualApprox(p.Scores(), r.prediction.Scores(), 1e-5) {
		t.Errorf("the scores changed from\n%v\nto\n%v", r.prediction.Scores(), p.Scores())
	}
}

// Named columns are found by name, whatever their order, and beside columns that the model never saw.
func (r trial) columnOrder(t *testing.T) {
	model := krein.Must(r.fit(t.Context(), r.train.WithNames("a", "b")))
	shuffled := r.test.Columns(1, 1, 0).WithNames("b", "other", "a")
	if !mat.Equal(scoresOn(t, model, shuffled), r.prediction.Scores()) {
		t.Error("the scores depend on the order of named columns")
	}
	expectError(t, errorOf(model.Predict(t.Context(), r.test.WithNames("a", "c"))), `"b"`)
}

func (r trial) repeatFits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 5} {
		if runtime.GOMAXPROCS(cores); !mat.Equal(r.refit(t, r.train).Scores(), r.prediction.Scores()) {
			t.Errorf("the scores differ on %d cores", cores)
		}
	}
}

func (r trial) cancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.fit(ctx, r.train); !errors.Is(err, context.Canceled) {
		t.Errorf("Fit gave %v", err)
	}
	if _, err := r.model.Predict(ctx, r.test); !errors.Is(err, context.Canceled) {
		t.Errorf("Predict gave %v", err)
	}
}

func (r trial) concurrentPrediction(t *testing.T) {
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			p, err := r.model.Predict(t.Context(), r.test)
			if err != nil || !mat.Equal(p.Scores(), r.prediction.Scores()) {
				t.Errorf("got %v, %v", p, err)
			}
		})
	}
	group.Wait()
}

func (r trial) saveAndLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	if err := krein.Save(path, r.model); err != nil {
		t.Fatal(err)
	}
	p := krein.Must(krein.Must(krein.Load[krein.Model](path)).Predict(t.Context(), r.test))
	if !mat.Equal(p.Scores(), r.prediction.Scores()) || !slices.Equal(p.Values(), r.prediction.Values()) {
		t.Error("the loaded model predicts differently")
	}
}
