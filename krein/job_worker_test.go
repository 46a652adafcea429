package krein_test

import (
	"context"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
	"github.com/kreinlab/kreinlab/krein/internal/store/slurm"
)

// directWorker hands all the jobs to the real worker, as a cluster's node would, but without the wait in a queue.
type directWorker struct {
	path  string
	build jobs.Build // that the worker is told of
}

func (directWorker) MemoryLimit(ctx context.Context) int64 { return limit.Memory(ctx) }

func (w directWorker) Execute(ctx context.Context, ledger *jobs.Ledger) error {
	if err := ledger.WriteOrder(ctx); err != nil {
		return err
	}
	dir, err := ledger.WriteArray(ctx, [][]jobs.Job{ledger.Jobs()})
	if err != nil {
		return err
	}
	worker := exec.CommandContext(ctx, w.path, w.build.String(), ledger.Path, dir)
	worker.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=0", "SLURM_CPUS_PER_TASK=1")
	if log, err := worker.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, log)
	}
	if err := ledger.Collect(ctx); err != nil || ledger.Missing(ledger.Jobs()) != nil {
		return fmt.Errorf("the worker left out results: %w", err)
	}
	return nil
}

// throughWorker builds the worker, and returns a context whose jobs go to it.
func throughWorker(t *testing.T) (context.Context, jobs.Folder) {
	ctx := krein.WithJobFolder(t.Context(), t.TempDir())
	folder := jobs.RunnerOf(ctx).(jobs.Folder)
	if err := os.Mkdir(folder.Root(), 0o700); err != nil {
		t.Fatal(err)
	}
	folder.Executor = directWorker{krein.Must(slurm.InstallWorker(ctx, folder, "")), folder.Build}
	return jobs.With(ctx, folder), folder
}

// expectSameValidation compares all that two cross-validations give, bit for bit.
func expectSameValidation(t *testing.T, got *krein.Validation, err error, want *krein.Validation, wantErr error) {
	t.Helper()
	if fmt.Sprint(err) != fmt.Sprint(wantErr) || (got == nil) != (want == nil) {
		t.Fatalf("got the error %v, want %v", err, wantErr)
	}
	if want == nil {
		return
	}
	p, q := got.Prediction(), want.Prediction()
	same := slices.Equal(got.Scores(), want.Scores()) && got.Pooled() == want.Pooled() && got.String() == want.String()
	same = same && mat.Equal(p.Scores(), q.Scores()) && slices.Equal(p.Labels(), q.Labels())
	if !same || q.Probabilities() != nil && !mat.Equal(p.Probabilities(), q.Probabilities()) {
		t.Errorf("got %v with the scores %v, want %v with %v", got, got.Scores(), want, want.Scores())
	}
}

func compareRuns[M krein.Model](t *testing.T, ctx context.Context, c krein.CrossValidation[M], data *krein.Data) {
	t.Helper()
	got, err := c.Run(ctx, data)
	want, wantErr := c.Run(t.Context(), data)
	if wantErr != nil {
		t.Errorf("%v: %v", c, wantErr)
	}
	expectSameValidation(t, got, err, want, wantErr)
}

func TestTheWorker(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("it builds a worker for Linux, which -short leaves out")
	}
	ctx, folder := throughWorker(t)
	t.Run("is static", func(t *testing.T) {
		file := krein.Must(elf.Open(folder.Executor.(directWorker).path))
		defer func() { _ = file.Close() }()
		if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Error("the worker needs a dynamic linker")
		}
	})
	t.Run("of another build is refused", func(t *testing.T) { checkMismatch(t, ctx, folder) })
	t.Run("serves every sample and learner", func(t *testing.T) { checkCombinations(t, ctx) })
	t.Run("serves every metric", func(t *testing.T) { checkMetrics(t, ctx) })
	t.Run("serves networks", func(t *testing.T) { checkNetworks(t, ctx) })
	t.Run("serves searches and curves", func(t *testing.T) { checkSearches(t, ctx) })
	for name, c := range matrixCases(t, 193) {
		t.Run("computes blocks/"+name, func(t *testing.T) { c.expectSameMatrices(t, ctx) })
	}
	expectPrivate(t, folder.Path)
}

func checkMismatch(t *testing.T, ctx context.Context, folder jobs.Folder) {
	worker, other := folder.Executor.(directWorker), folder
	other.Build = jobs.ThisBuild("other source")
	_, err := slurm.InstallWorker(ctx, other, worker.path)
	expectError(t, err, "does not match")

	folder.Executor = directWorker{worker.path, other.Build}
	_, err = searchOverC(1).Fit(jobs.With(ctx, folder), krein.Moons(20, 0.1, 1))
	expectError(t, err, "does not match")
}

func checkCombinations(t *testing.T, ctx context.Context) {
	for _, kind := range sampleKinds(t) {
		for _, u := range kind.uses() {
			t.Run(kind.name+"/"+u.name, func(t *testing.T) {
				data := kind.tagged(u.labelled)
				validate := func(ctx context.Context) (*krein.Validation, error) {
					t.Setenv("KREINLAB_CACHE", t.TempDir()) // so that neither reads the other's result
					return u.validate(ctx, data)
				}
				got, err := validate(ctx)
				if kind.own {
					expectError(t, err, "your own")
					return
				}
				want, wantErr := validate(t.Context())
				expectSameValidation(t, got, err, want, wantErr)
				if wantErr == nil {
					expectSameFile(t, krein.Must(u.searched(ctx, data)), krein.Must(u.searched(t.Context(), data)))
				}
			})
		}
	}
}

// A metric reaches the worker inside a nested search, where it picks the winner.
func checkMetrics(t *testing.T, ctx context.Context) {
	moons, values := krein.Moons(60, 0.4, 1), krein.Axis("value", 0.01, 0.3, 10, 300)
	classifiers := krein.Search(values, krein.SVC(krein.RBF(2)).Probabilities(1).C).Folds(2)
	for _, metric := range []krein.Metric{
		krein.Accuracy(), krein.BalancedAccuracy(), krein.AUC(), krein.Precision(), krein.Recall().Positive("-1"),
		krein.F1(), krein.MatthewsCorrelation(), krein.AveragePrecision(), krein.LogLoss(),
	} {
		compareRuns(t, ctx, krein.CrossValidate(classifiers.Metric(metric)).Folds(2).Metric(metric), moons)
	}
	regressors, two := krein.Search(values, krein.Ridge(krein.RBF(2)).Regularise).Folds(2), moons.WithTargets(moons.X())
	for _, metric := range []krein.Metric{krein.RMSE(), krein.MAE(), krein.R2(), krein.RMSE().Target("y2")} {
		compareRuns(t, ctx, krein.CrossValidate(regressors.Metric(metric)).Folds(2).Metric(metric), two)
	}
}

func checkNetworks(t *testing.T, ctx context.Context) {
	moons := krein.Moons(40, 0.2, 1)
	block := func(a krein.Arch) krein.Arch { return a.Dense(3, krein.ReLU()) }
	arch := krein.Inputs(2).Dense(3, krein.Tanh()).Residual(block, krein.Tanh()).Dense(1, krein.Identity()).Bias()
	trainer := arch.Trainer(krein.LogisticLoss()).Adam().Steps(30)
	net := krein.Must(trainer.Fit(t.Context(), moons))
	compareRuns(t, ctx, krein.CrossValidate(trainer.From(net)), moons)
	compareRuns(t, ctx, krein.CrossValidate(krein.SVC(net.TangentKernel())), moons)
	compareRuns(t, ctx, krein.CrossValidate(krein.Distil(net, krein.Ridge(net.HiddenKernel()))), moons)
	compareRuns(t, ctx, krein.CrossValidate(&trainer), moons)
	compareRuns(t, ctx, krein.CrossValidate(krein.MaxMargin().Bias()), separable())
}

func separable() *krein.Data {
	rows := [][]float64{{1, 0}, {2, 1}, {3, 0}, {4, 1}, {5, 0}, {-1, 1}, {-2, 0}, {-3, 1}, {-4, 0}, {-5, 1}}
	return krein.Must(krein.FromRows(rows, []float64{1, 1, 1, 1, 1, 0, 0, 0, 0, 0}))
}

func checkSearches(t *testing.T, ctx context.Context) {
	moons := krein.Moons(60, 0.3, 2)
	withFailure := searchOverC(-1, 1, 10).Repeats(2)
	got := krein.Must(withFailure.Fit(ctx, moons))
	expectSameFile(t, got, krein.Must(withFailure.Fit(t.Context(), moons)))
	if !strings.Contains(fmt.Sprint(got.Grid()), "C(-1)") {
		t.Errorf("the grid does not say why a recipe failed:\n%v", got.Grid())
	}
	curve := krein.LearningCurve(krein.SVC(krein.RBF(1))).Fractions(0.5, 1)
	points := krein.Must(curve.Run(ctx, moons)).Points()
	if want := krein.Must(curve.Run(t.Context(), moons)).Points(); !slices.Equal(points, want) {
		t.Errorf("the learning curve is %v, want %v", points, want)
	}
	// Rows taken from a Gram matrix hide columns, which a model fitted to them needs for the other rows.
	gram := krein.Must(krein.FromGram(krein.Must(krein.RBF(1).Gram(t.Context(), moons)), moons.Y()))
	train, test := gram.Split(0.3, 1)
	search := krein.Search(krein.Axis("C", 1.0, 10), krein.SVC(krein.Precomputed()).C)
	here, there := krein.Must(search.Fit(t.Context(), train)), krein.Must(search.Fit(ctx, train))
	if !mat.Equal(scoresOn(t, there, test), scoresOn(t, here, test)) {
		t.Error("the model of a precomputed kernel scores differently")
	}
}

func TestTheOptionsOfSlurmAreCheckedBeforeAnyWork(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "jobs")
	site, data := krein.Slurm(folder), krein.Moons(20, 0.1, 1)
	for want, options := range map[string]krein.SlurmOptions{
		"krein.Slurm(folder)": {}, `Slurm("")`: krein.Slurm(""), "Partition": site.Partition(""),
		"Account": site.Account(""), "time.Hour": site.Time(90), "in bytes": site.Memory(4000), "Cores": site.Cores(0),
		"Tasks": site.Tasks(0), "long form": site.Flags("--qos", "long"), "--array": site.Flags("--arr=1-5"),
		"--wrap": site.Flags("--wrap=true"), "Worker": site.Worker(""),
	} {
		_, err := searchOverC(1).Fit(krein.WithSlurm(t.Context(), options), data)
		expectError(t, err, want)
	}
	for name, err := range refusedWork(krein.WithSlurm(t.Context(), site)) {
		expectError(t, err, "your own "+name)
	}
	if _, err := os.Stat(folder); err == nil {
		t.Error("refused work made its folder")
	}
	t.Setenv("PATH", t.TempDir())
	_, err := searchOverC(1).Fit(krein.WithSlurm(t.Context(), site), data)
	expectError(t, err, "no sbatch")
}
