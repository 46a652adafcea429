package krein_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// The properties in this file belong to the conformance suite. Each is tried on several seeded data sets.
const seeds = 3

// kernelLearners lists every learner that takes a kernel. The regressions have their C and ε in the given unit
// of the labels. Tolerances are left at their defaults, which is where scale has most often gone wrong.
func kernelLearners(k krein.Kernel, unit float64) []conformer {
	svr := func(r krein.SVMRecipe) krein.SVMRecipe { return r.C(unit).Epsilon(unit / 10) }
	ridges := krein.Search(krein.Axis("λ", 10, 0.01, 1), krein.Ridge(k).Regularise).Folds(2)
	return []conformer{
		conform("SVC", krein.SVC(k)),
		conform("SVC, probabilities", krein.SVC(k).Probabilities(1), drawsRows),
		conform("SVC, squared", krein.SVC(k).Square()),
		conform("KreinSVC", krein.KreinSVC(k)),
		conform("KreinSVC, low rank", krein.KreinSVC(k).Rank(3)),
		conform("NuSVC", krein.NuSVC(k)),
		conform("SVR", svr(krein.SVR(k)), regresses),
		conform("KreinSVR", svr(krein.KreinSVR(k)), regresses),
		conform("NuSVR", krein.NuSVR(k).C(unit), regresses),
		conform("OneClassSVM", krein.OneClassSVM(k), ignoresLabels),
		conform("Ridge", krein.Ridge(k).Bias(), regresses),
		conform("least-squares SVM", krein.Ridge(k).Bias().Classify()),
		conform("KreinRidge", krein.KreinRidge(k), regresses),
		conform("KreinSquaredHinge", krein.KreinSquaredHinge(k).Bias()),
		conform("StabilisedRisk", krein.StabilisedRisk(k, krein.SquaredLoss()).Regularise(0.1).Tolerance(1e-6),
			regresses),
		conform("Interpolant", krein.Interpolant(k), regresses),
		conform("GaussianProcess", krein.GaussianProcess(k).Centre().TuneAmplitude(), regresses),
		conform("KernelPCA", krein.KernelPCA(k), ignoresLabels),
		conform("Nystrom", krein.Nystrom(k, 10), ignoresLabels, drawsRows),
		conform("Nystrom, PCA", krein.Nystrom(k, 10).PCA(), ignoresLabels, drawsRows),
		conform("Nystrom, ridge", krein.Nystrom(k, 10).Ridge().Bias(), regresses, drawsRows),
		conform("Nystrom, squared hinge", krein.Nystrom(k, 10).KMeans().SquaredHinge(), drawsRows),
		conform("Pipeline", krein.Pipeline(krein.Standardise(), svr(krein.SVR(k))), regresses),
		conform("Search", ridges, regresses, drawsRows),
	}
}

func (c conformer) scores(t *testing.T, train, test *krein.Data) mat.Matrix {
	t.Helper()
	model, err := c.fit(t.Context(), train)
	if err != nil {
		t.Fatalf("%s: %v", c.name, err)
	}
	return scoresOn(t, model, test)
}

// solverSlack is how far two fits may differ when each stops within the default tolerance of 0.001.
const solverSlack = 0.01

func TestScalingTheLabelsScalesThePredictions(t *testing.T) {
	k := krein.Laplace(1)
	for _, unit := range []float64{1e-8, 1e8} {
		for i, c := range kernelLearners(k, 1) {
			for seed := uint64(0); seed < seeds && c.has(regresses); seed++ {
				train, test := c.data(30, seed), c.data(20, seed+seeds)
				y := mat.NewVecDense(train.Len(), train.Y())
				y.ScaleVec(unit, y)
				var got mat.Dense
				got.Scale(1/unit, kernelLearners(k, unit)[i].scores(t, train.WithLabels(y.RawVector().Data), test))
				if !mat.EqualApprox(&got, c.scores(t, train, test), solverSlack) {
					t.Errorf("%s, seed %d: labels × %g do not scale the predictions", c.name, seed, unit)
				}
			}
		}
	}
}

// shifted adds offset to the first feature, after rounding that to where the sum is exact.
func shifted(data *krein.Data, offset float64) *krein.Data {
	x := mat.DenseCopyOf(data.X())
	for i := range data.Len() {
		x.Set(i, 0, math.Round(x.At(i, 0)*1024)/1024+offset)
	}
	return krein.Must(krein.NewData(x, data.Y()))
}

func TestShiftingAFeatureChangesNothingForAKernelOfDistances(t *testing.T) {
	for _, k := range []krein.Kernel{krein.RBF(2), krein.Laplace(1)} {
		for _, c := range kernelLearners(k, 1) {
			for seed := range uint64(seeds) {
				train, test := c.data(30, seed), c.data(20, seed+seeds)
				want := c.scores(t, shifted(train, 0), shifted(test, 0))
				if !mat.EqualApprox(c.scores(t, shifted(train, 1e9), shifted(test, 1e9)), want, solverSlack) {
					t.Errorf("%s on %v, seed %d: the scores moved", c.name, k, seed)
				}
			}
		}
	}
}

func TestShufflingTheRowsChangesNothing(t *testing.T) {
	for _, c := range kernelLearners(krein.Laplace(1), 1) {
		for seed := uint64(0); seed < seeds && !c.has(drawsRows); seed++ {
			train, test := c.data(30, seed), c.data(20, seed+seeds)
			order := rand.New(rand.NewPCG(seed, 1)).Perm(train.Len())
			if !mat.EqualApprox(c.scores(t, train.Rows(order...), test), c.scores(t, train, test), solverSlack) {
				t.Errorf("%s, seed %d: the scores moved", c.name, seed)
			}
		}
	}
}

func TestCalibrationKeepsTheRanking(t *testing.T) {
	rbf := krein.RBF(1)
	for _, recipe := range []krein.SVMRecipe{
		krein.SVC(rbf).C(10), krein.SVC(rbf).C(1e-3), krein.SVC(rbf).Balanced(), krein.NuSVC(rbf),
		krein.KreinSVC(krein.Sigmoid(1, 1)),
	} {
		for seed := range uint64(10) {
			// The labels are noise, so the held-out scores point either way.
			train, test := normalData(31, 2, 1, seed), normalData(20, 2, 1, seed+10)
			y := make([]float64, train.Len())
			for i := range 12 {
				y[i] = 1
			}
			model := krein.Must(recipe.Probabilities(seed).Fit(t.Context(), train.WithLabels(y)))
			values := krein.Must(model.DecisionValues(t.Context(), test))
			p := krein.Must(model.Predict(t.Context(), test)).Probabilities()
			for i := 1; i < test.Len(); i++ {
				if (values.At(i, 0)-values.At(0, 0))*(p.At(i, 1)-p.At(0, 1)) < 0 {
					t.Fatalf("%v, seed %d: the probabilities reverse the decision values", recipe, seed)
				}
			}
		}
	}
}

// allocatedBy returns the bytes that f allocates in all, which bounds what it holds at once.
func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// underRaceDetector reports a build in which sync.Pool drops buffers on purpose, so that allocations mean nothing.
func underRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// manyClasses has three rows of each class, around its own point of a grid.
func manyClasses(classes int) *krein.Data {
	x, y := mat.NewDense(3*classes, 2, nil), make([]float64, 3*classes)
	for i := range y {
		class := i / 3
		x.SetRow(i, []float64{float64(class%15) + float64(i%3)/20, float64(class / 15)})
		y[i] = float64(class)
	}
	return krein.Must(krein.NewData(x, y))
}

func TestPredictionWithManyClassesStaysWithinTheMemoryLimit(t *testing.T) {
	const classes, limit = 200, 32 << 20
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	train, k := manyClasses(classes), krein.RBF(2)
	test := normalData(500, 2, 1, 1) // the values of all pairs of classes would take 76 MiB
	tooMany := normalData(30_000, 2, 1, 1)
	ctx := krein.WithMemoryLimit(t.Context(), limit)
	for _, c := range []conformer{
		conform("SVC", krein.SVC(k)),
		conform("least-squares SVM", krein.Ridge(k).Classify()),
		conform("Nystrom, ridge", krein.Nystrom(k, 50).Ridge().Classify()),
		conform("Trainer", smallArch(classes).Trainer(krein.CrossEntropyLoss()).Steps(1)),
	} {
		model := krein.Must(c.fit(t.Context(), train))
		bytes := allocatedBy(func() { krein.Must(model.Predict(ctx, test)) })
		if bytes > limit && !underRaceDetector() {
			t.Errorf("%s took %d bytes", c.name, bytes)
		}
		var err error
		bytes = allocatedBy(func() { _, err = model.Predict(ctx, tooMany) })
		if !errors.Is(err, krein.ErrTooLarge) || bytes > limit {
			t.Errorf("%s gave %v, after %d bytes, for scores larger than the limit", c.name, err, bytes)
		}
		if svm, ok := model.(*krein.SVM); ok {
			if _, err := svm.DecisionValues(ctx, test); !errors.Is(err, krein.ErrTooLarge) {
				t.Errorf("DecisionValues gave %v", err)
			}
			if bytes := allocatedBy(func() { svm.Coefficients() }); bytes > limit {
				t.Errorf("Coefficients took %d bytes", bytes)
			}
		}
	}
}

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestAPanicInAUsersFunctionReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var armed atomic.Bool
	trip := func() {
		if armed.Load() {
			runtime.Gosched() // lets the other workers reach it too
			panic("the user's")
		}
	}
	k := krein.KernelFunc("tripping", func(x, z []float64) float64 {
		trip()
		return math.Exp(-math.Abs(x[0]-z[0]) - math.Abs(x[1]-z[1]))
	})
	activation := krein.ActivationFunc("tripping",
		func(t float64) float64 { trip(); return t }, func(float64) float64 { return 1 })
	trainer := krein.Inputs(2).Dense(300, activation).Dense(1, krein.Identity()).Trainer(krein.LogisticLoss()).Steps(1)
	for _, c := range append(kernelLearners(k, 1), conform("Trainer", trainer)) {
		armed.Store(false)
		model, large := krein.Must(c.fit(t.Context(), c.data(30, 1))), c.data(700, 2)
		armed.Store(true)
		for verb, f := range map[string]func(){
			"Fit":     func() { _, _ = c.fit(t.Context(), large) },
			"Predict": func() { _, _ = model.Predict(t.Context(), large) },
		} {
			if value := recovered(f); value != "the user's" {
				t.Errorf("%s of %s panicked with %v", verb, c.name, value)
			}
		}
	}
}

func TestASearchThatIsTooLargeIsRefusedBeforeAnyWork(t *testing.T) {
	var calls atomic.Int64
	k := krein.KernelFunc("counting", func(x, z []float64) float64 { calls.Add(1); return x[0] * z[0] })
	data := krein.Moons(500, 0.1, 1)
	refused := func(c conformer, limit int64) {
		calls.Store(0)
		_, err := c.fit(krein.WithMemoryLimit(t.Context(), limit), data)
		if !errors.Is(err, krein.ErrTooLarge) || calls.Load() > 0 {
			t.Errorf("%s under %d bytes gave %v, after %d entries of the kernel", c.name, limit, err, calls.Load())
		}
	}
	svms := krein.Search(krein.Axis("C", 1.0, 10), krein.KreinSVC(k).C)
	for _, c := range []conformer{
		conform("SVMs", svms),
		conform("ridges", krein.Search(krein.Axis("λ", 1.0, 10), krein.KreinRidge(k).Regularise)),
		conform("Nyström", krein.Search(krein.Axis("λ", 1.0, 10), krein.Nystrom(k, 500).Ridge().Regularise)),
		conform("pipelines",
			krein.Search(krein.Axis("", 1), func(int) krein.Learner[*krein.Scaled[*krein.Tuned[*krein.SVM]]] {
				return krein.Pipeline(krein.Standardise(), svms)
			})),
	} {
		refused(c, 1<<20)
		refused(c, 8<<20) // the folds would fit, but not all the rows
	}
}

func TestACachedSearchGivesWhatFitGivesUnderEachLimit(t *testing.T) {
	t.Setenv("KREINLAB_CACHE", t.TempDir())
	data := krein.Moons(500, 0.1, 1)
	search := krein.Search(krein.Axis("landmarks", 2, 400), func(m int) krein.MachineRecipe {
		return krein.Nystrom(krein.RBF(2), m).Ridge().Classify()
	}).Folds(2)
	pipeline := krein.Pipeline(krein.Standardise(), search)
	for winner, ctx := range []context.Context{krein.WithMemoryLimit(t.Context(), 4<<20), t.Context()} {
		for _, tuned := range []*krein.Tuned[*krein.Machine]{
			krein.Must(krein.Cached(ctx, search, data)), krein.Must(krein.Cached(ctx, pipeline, data)).Model(),
		} {
			if tuned.Grid().Best() != winner {
				t.Errorf("want cell %d to win:\n%v", winner, tuned.Grid())
			}
		}
	}
}

// countingContext is a context that ends after being asked a given number of times, and counts the questions.
type countingContext struct {
	context.Context
	asked atomic.Int64
	after int64
}

func (c *countingContext) Err() error {
	if c.asked.Add(1) > c.after {
		return context.Canceled
	}
	return nil
}

// Work that looks at its context this often cannot go on for long after it is cancelled.
func TestLongLoopsLookAtTheContext(t *testing.T) {
	t.Setenv("KREINLAB_CACHE", t.TempDir())
	calibrated := krein.Must(krein.SVC(krein.RBF(2)).Probabilities(1).
		Fit(t.Context(), manyClasses(4).Append(manyClasses(4))))
	large := normalData(2000, 1000, 1, 1)
	const megabytes = 16
	coupling := &countingContext{Context: t.Context(), after: 400}
	if _, err := calibrated.Predict(coupling, normalData(500, 2, 1, 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("the probabilities of 500 rows looked %d times, and gave %v", coupling.asked.Load(), err)
	}
	// The data has no labels, so only the hashing takes any time.
	hashing := &countingContext{Context: t.Context(), after: math.MaxInt64}
	_, _ = krein.Cached(hashing, krein.MaxMargin(), large)
	if asked := hashing.asked.Load(); asked < megabytes {
		t.Errorf("hashing %d MB looked %d times", megabytes, asked)
	}
}
