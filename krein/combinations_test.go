package krein_test

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// A use is a column of the table of combinations: a learner, with everything that takes one.
type use struct {
	conformer
	cached, chained, searched func(context.Context, *krein.Data) (krein.Model, error)
	validate, validateCached  func(context.Context, *krein.Data) (*krein.Validation, error)
	refusal                   string // a pattern for the error that the fit must give, if any
	refusalOfSeveral          string // the same, for three classes or two targets
	onLandmarks               bool
}

// using returns the learner's column for one kind of sample.
func using[M krein.Model](s sampleKind, name string, learner krein.Learner[M], refusal string, traits ...trait) use {
	if s.steps != nil {
		return newUse(name, krein.Chain(s.steps, learner), refusal, traits)
	}
	return newUse(name, learner, refusal, traits)
}

func newUse[M krein.Model](name string, learner krein.Learner[M], refusal string, traits []trait) use {
	alone := krein.Search(krein.Axis("nothing", 0), func(int) krein.Learner[M] { return learner }).Folds(2)
	return use{
		conformer: conform(name, learner, traits...), refusal: refusal,
		chained: conform(name, krein.Chain(nil, learner)).fit, searched: conform(name, alone).fit,
		cached: func(ctx context.Context, data *krein.Data) (krein.Model, error) {
			return krein.Cached(ctx, learner, data)
		},
		validate: func(ctx context.Context, data *krein.Data) (*krein.Validation, error) {
			return krein.CrossValidate(learner).Assign(halves(data.Len())).Run(ctx, data)
		},
		validateCached: func(ctx context.Context, data *krein.Data) (*krein.Validation, error) {
			return krein.CachedRun(ctx, krein.CrossValidate(learner).Assign(halves(data.Len())), data)
		},
	}
}

// halves puts each pair of rows into one of two folds.
func halves(n int) []int { return slices.Repeat([]int{0, 0, 1, 1}, n/4+1)[:n] }

func (u use) withLandmarks() use {
	u.onLandmarks = true
	return u
}

func (u use) refusingSeveral(pattern string) use {
	u.refusalOfSeveral = pattern
	return u
}

// uses returns every column, each with the reason why it refuses this kind of sample, if it does.
func (s sampleKind) uses() []use {
	var notRaw, notVectors, notTable, notDefinite, notGram, notSeparable string
	switch {
	case s.data.IsRaw() && s.steps == nil:
		notRaw, notVectors = "krein.OneHot", "krein.OneHot"
	case !s.data.HasFeatures() && !s.data.IsRaw():
		notVectors = "the data (holds|is) .*(features|vectors)"
		notTable = notVectors
	}
	if s.indefinite {
		notDefinite = "indefinite.*KreinRidge"
	}
	if s.data.IsGram() {
		notGram = "Gram matrix|similarities"
	}
	if s.name != "images" { // their 16 noisy pixels separate any labels
		notSeparable = "separa"
	}
	const tight, oneTarget, twoClasses = 1e-10, "Target", "two classes|3 classes"
	k, hidden := s.kernel, s.hidden
	if hidden.Inputs() == 0 {
		hidden = krein.Inputs(max(1, s.data.Width()))
	}
	trainer := hidden.Dense(1, krein.Identity()).Bias().Trainer(krein.LogisticLoss()).Adam().Rate(0.3).Steps(60)
	teacher := krein.Must(hidden.Dense(2, krein.Tanh()).Bias().Sample(1, 1, 1))
	svc, linear := krein.KreinSVC(k).C(10).Tolerance(tight), krein.SVC(krein.Linear()).Tolerance(tight)
	random := krein.RandomSearch(2, 1, func(d *krein.Draw) krein.SVMRecipe { return svc.C(d.Uniform("C", 5, 20)) })
	table := krein.Steps(krein.Impute(), krein.OneHot(), krein.LinearPCA(1))
	nystrom, process := krein.Nystrom(k, 8), krein.GaussianProcess(k).Noise(0.01).Centre()
	embed := krein.Steps(krein.KernelPCA(k), krein.Standardise())
	return []use{
		using(s, "SVC", krein.SVC(k).C(10).Tolerance(tight).Clip().Probabilities(1), notRaw, drawsRows),
		using(s, "NuSVC", krein.NuSVC(k).Nu(0.3).Flip().Tolerance(tight), notRaw),
		using(s, "KreinSVC", svc, notRaw),
		using(s, "Rank", svc.Rank(4), notRaw),
		using(s, "KreinSVR", krein.KreinSVR(k).Tolerance(tight), notRaw, regresses).refusingSeveral(oneTarget),
		using(s, "RankUpTo", krein.KreinSVR(k).RankUpTo(20, 0.01).Tolerance(tight), notRaw, regresses).
			refusingSeveral(oneTarget),
		using(s, "OneClassSVM", krein.OneClassSVM(k).Shift().Tolerance(tight), notRaw, ignoresLabels),
		using(s, "Ridge", krein.Ridge(k).Bias().Classify(), notRaw),
		using(s, "KreinRidge", krein.KreinRidge(k).Bias(), notRaw, regresses),
		using(s, "KreinSquaredHinge", krein.KreinSquaredHinge(k), notRaw),
		using(s, "StabilisedRisk", krein.StabilisedRisk(k, krein.LogisticLoss()).Regularise(0.03), notRaw),
		using(s, "GaussianProcess", process, cmp.Or(notRaw, notDefinite), regresses),
		using(s, "Nystrom, squared hinge", nystrom.SquaredHinge(), notRaw, drawsRows).withLandmarks(),
		using(s, "Nystrom, k-means", nystrom.KMeans().Ridge().Bias(), notRaw, regresses, drawsRows).withLandmarks(),
		using(s, "KernelPCA", krein.KernelPCA(k), notRaw, ignoresLabels),
		using(s, "NearestNeighbours", krein.NearestNeighbours(s.distance, 3), cmp.Or(notRaw, notGram), drawsRows),
		using(s, "MaxMargin", krein.MaxMargin().Bias(), notVectors).refusingSeveral(notSeparable),
		using(s, "Trainer", trainer, notVectors).refusingSeveral(twoClasses),
		using(s, "Float32", trainer.Float32(), notVectors, drawsRows).refusingSeveral(twoClasses),
		using(s, "Unroll", krein.Unroll(trainer), notVectors).refusingSeveral(twoClasses),
		using(s, "Distil", krein.Distil(teacher, krein.KreinRidge(k)), notVectors, ignoresLabels, drawsRows),
		using(s, "Pipeline", krein.Pipeline(krein.ScaleTo(-1, 1), linear), notVectors),
		using(s, "Chain, table", krein.Chain(table, linear), notTable),
		using(s, "Chain, kernel PCA", krein.Chain(embed, linear), notRaw),
		using(s, "Chain, Nystrom", krein.Chain(krein.Steps(nystrom), linear), notRaw, drawsRows).withLandmarks(),
		using(s, "Search", krein.Search(krein.Axis("C", 1.0, 10), svc.Rank(4).C).Folds(2), notRaw, drawsRows),
		using(s, "Calibrate", krein.Calibrate(random.Folds(2)).Folds(2), notRaw, drawsRows),
		using(s, "Threshold", krein.Threshold(svc).Tune(krein.F1()).Folds(2), notRaw, drawsRows).
			refusingSeveral(twoClasses),
	}
}

// Every kind of sample, with ids, groups and weights, meets every learner. Each cell is refused for the reason that the
// table gives, or else passes every check. Under -short each learner meets two of the kinds.
func TestEveryKindOfSampleWithEveryLearner(t *testing.T) {
	t.Setenv("KREINLAB_CACHE", t.TempDir())
	kinds := sampleKinds(t)
	for row, kind := range kinds {
		for column, u := range kind.uses() {
			if testing.Short() && (row+column)%(len(kinds)/2) != 0 {
				continue
			}
			t.Run(kind.name+"/"+u.name, func(t *testing.T) {
				c := combination{use: u, kind: kind, column: column}
				if c.start(t, u.labelled, u.refusal) {
					c.checkAll(t)
				}
			})
		}
	}
}

// labelled gives a classifier's data text labels, whose sorted order is not that of the numbers.
func (u use) labelled(data *krein.Data) *krein.Data {
	if !u.classifies() {
		return data
	}
	return data.WithTextLabels(slices.Repeat([]string{"low", "high"}, data.Len()/2))
}

// labelledSeveral gives the data three classes, or two targets.
func (u use) labelledSeveral(data *krein.Data) *krein.Data {
	n := data.Len()
	if u.classifies() {
		return data.WithTextLabels(slices.Repeat([]string{"low", "high", "low", "top"}, n/4))
	}
	return data.WithTargets(mat.NewDense(n, 2, slices.Repeat([]float64{0, 5, 1, 3}, n/2)), "class", "other")
}

// A combination is a cell of the table, with the model that it fitted and that model's scores on the test rows.
type combination struct {
	use
	kind              sampleKind
	column            int
	label             func(*krein.Data) *krein.Data
	data, train, test *krein.Data
	model             krein.Model
	want              mat.Matrix
}

// start fits the model, and reports whether there is one.
func (c *combination) start(t *testing.T, label func(*krein.Data) *krein.Data, refusal string) bool {
	c.label, c.data = label, c.kind.tagged(label)
	c.train, c.test = c.data.Split(0.25, 1)
	model, err := c.fit(t.Context(), c.train)
	if refusal != "" {
		if err == nil || !regexp.MustCompile(refusal).MatchString(err.Error()) {
			t.Errorf("got the error %v, want a refusal that matches %q", err, refusal)
		}
		return false
	}
	if err != nil {
		t.Fatal(err)
	}
	c.model, c.want = model, scoresOn(t, model, c.test)
	return true
}

func (c combination) checkAll(t *testing.T) {
	expectReadable(t, c.model)
	c.checkAgainstPlainSamples(t)
	c.checkOrderOfRows(t)
	c.checkFile(t, "the model", c.model)
	for range 2 {
		c.expectSame(t, "from the cache", c.refit(t, c.cached, c.train), 0)
	}
	chained := c.refit(t, c.chained, c.train)
	c.expectSame(t, "in a chain", chained, 0)
	c.checkFile(t, "the chain", chained)
	if c.has(ignoresLabels) {
		return
	}
	searched := c.refit(t, c.searched, c.train)
	c.expectSame(t, "from a search", searched, 1e-7)
	c.checkFile(t, "the search", searched)
	c.checkCrossValidation(t)
	c.checkJobFolder(t)
	if c.start(t, c.labelledSeveral, c.refusalOfSeveral) {
		c.checkAgainstPlainSamples(t)
		c.checkFile(t, "the model of several classes or targets", c.model)
	}
}

func (c combination) refit(
	t *testing.T, fit func(context.Context, *krein.Data) (krein.Model, error), data *krein.Data,
) krein.Model {
	t.Helper()
	model, err := fit(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func (c combination) expectSame(t *testing.T, what string, model krein.Model, tolerance float64) {
	t.Helper()
	expectSameScores(t, what, scoresOn(t, model, c.test), c.want, tolerance)
	if ids := krein.Must(model.Predict(t.Context(), c.test)).IDs(); !slices.Equal(ids, c.test.IDs()) {
		t.Errorf("%s, the prediction has the ids %q", what, ids)
	}
}

func expectSameScores(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	if !mat.EqualApprox(got, want, tolerance) {
		t.Errorf("%s, the scores are\n%.8g, want\n%.8g", what, mat.Formatted(got.T()), mat.Formatted(want.T()))
	}
}

func (c combination) checkAgainstPlainSamples(t *testing.T) {
	if c.kind.plain == nil {
		return
	}
	if c.kind.fitted && c.onLandmarks {
		return // Nyström's method takes its median or centre from a few samples, but from all of a precomputed matrix
	}
	if plain := c.kind.plain.uses()[c.column]; plain.refusal == "" {
		train, test := c.kind.plain.tagged(c.label).Split(0.25, 1)
		expectSameScores(t, "on other samples", scoresOn(t, c.refit(t, plain.fit, train), test), c.want, 1e-6)
	}
}

func (c combination) checkOrderOfRows(t *testing.T) {
	for _, rows := range [][]int{{3}, {5, 0, 2, 0}} {
		got := scoresOn(t, c.model, c.test.Rows(rows...))
		expectSameScores(t, fmt.Sprint("on the rows ", rows), got, rowsOf(c.want, rows), 1e-9)
	}
	if !c.has(drawsRows) {
		order := lists.Span(0, c.train.Len())
		slices.Reverse(order)
		c.expectSame(t, "fitted to the rows in reverse", c.refit(t, c.fit, c.train.Rows(order...)), 1e-6)
	}
}

func rowsOf(m mat.Matrix, rows []int) mat.Matrix {
	_, columns := m.Dims()
	taken := mat.NewDense(len(rows), columns, nil)
	for i, row := range rows {
		taken.SetRow(i, mat.Row(nil, row, m))
	}
	return taken
}

func (c combination) checkFile(t *testing.T, what string, model krein.Model) {
	path := filepath.Join(t.TempDir(), "model")
	err := krein.Save(path, model)
	if c.kind.own {
		expectError(t, err, `function "gap"`)
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	loaded := krein.Must(krein.Load[krein.Model](path))
	expectSameScores(t, what+" loaded", scoresOn(t, loaded, c.test), scoresOn(t, model, c.test), 0)
	if got, want := fmt.Sprint(loaded), fmt.Sprint(model); got != want {
		t.Errorf("%s prints %q once loaded, want %q", what, got, want)
	}
}

// checkCrossValidation compares a fold, which shares matrices with the others, with a fit on its own.
func (c combination) checkCrossValidation(t *testing.T) {
	var held []int
	for row, fold := range halves(c.data.Len()) {
		if fold == 1 {
			held = append(held, row)
		}
	}
	want := scoresOn(t, c.refit(t, c.fit, c.data.Without(held...)), c.data.Rows(held...))
	metric := krein.Accuracy()
	if c.has(regresses) {
		metric = krein.R2()
	}
	for _, when := range []string{"out of fold", "out of fold and cached"} {
		validation, err := c.validateCached(t.Context(), c.data)
		if err != nil {
			t.Fatal(err)
		}
		expectSameScores(t, when, rowsOf(validation.Prediction().Scores(), held), want, 1e-6)
		if score := krein.Must(metric.OfPrediction(validation.Prediction(), c.data)); score < 0.8 {
			t.Errorf("%s, %v is %v on an easy problem", when, metric, score)
		}
	}
}

// checkJobFolder cross-validates twice in one folder, so that the second time reads what the first wrote.
func (c combination) checkJobFolder(t *testing.T) {
	want := krein.Must(c.validateCached(t.Context(), c.data)).Prediction()
	ctx := krein.WithJobFolder(t.Context(), t.TempDir())
	for _, when := range []string{"with a job folder", "resumed from a job folder"} {
		validation, err := c.validate(ctx, c.data)
		if c.kind.own {
			expectError(t, err, "your own")
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		got := validation.Prediction()
		expectSameScores(t, when, got.Scores(), want.Scores(), 0)
		if !slices.Equal(got.Labels(), want.Labels()) || !slices.Equal(got.IDs(), c.data.IDs()) {
			t.Errorf("%s, the rows %q get %v, want %v", when, got.IDs(), got, want)
		}
	}
}
