package krein_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// resultsIn lists the result files under a folder. One that is written again is another file to os.SameFile.
func resultsIn(folder string) map[string]fs.FileInfo {
	results := map[string]fs.FileInfo{}
	_ = filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error { // files may come and go
		if err == nil && strings.HasSuffix(path, ".result") {
			results[path] = info
		}
		return nil
	})
	return results
}

// expectKept checks that none of the earlier results was computed again, and that there are now count of them.
func expectKept(t *testing.T, folder string, earlier map[string]fs.FileInfo, count int) {
	t.Helper()
	now := resultsIn(folder)
	for path, info := range earlier {
		if !os.SameFile(info, now[path]) || !info.ModTime().Equal(now[path].ModTime()) {
			t.Errorf("%s was computed again", filepath.Base(path))
		}
	}
	if len(now) != count {
		t.Errorf("the folder holds %d results, want %d", len(now), count)
	}
}

// expectPrivate checks that nothing inside a folder is open to anyone but its owner.
func expectPrivate(t *testing.T, folder string) {
	t.Helper()
	err := filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != folder && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

// expectSameFile compares two models by all that a file keeps of them, which for a search includes every score.
func expectSameFile(t *testing.T, got, want krein.Model) {
	t.Helper()
	var files []string
	for _, model := range []krein.Model{got, want} {
		path := filepath.Join(t.TempDir(), "model")
		if err := krein.Save(path, model); err != nil {
			t.Fatal(err)
		}
		files = append(files, string(krein.Must(os.ReadFile(path))))
	}
	if files[0] != files[1] || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got the model\n%v\nwant\n%v", got, want)
	}
}

func searchOverC(values ...float64) krein.SearchRecipe[*krein.SVM] {
	return krein.Search(krein.Axis("C", values...), krein.KreinSVC(krein.Sigmoid(1, -1)).C).Folds(3).Metric(krein.AUC())
}

func TestAnInterruptedSearchResumesAndRepeatsNoFit(t *testing.T) {
	data, folder := krein.Moons(60, 0.3, 1), filepath.Join(t.TempDir(), "new", "jobs")
	search := searchOverC(0.1, 1, 10, 100)
	ctx, interrupt := context.WithCancel(krein.WithJobFolder(t.Context(), folder))
	defer interrupt()
	_, err := search.Fit(krein.WithProgress(ctx, func(p krein.Progress) {
		if p.Done == 5 {
			interrupt()
		}
	}), data)
	finished := resultsIn(folder)
	if !errors.Is(err, context.Canceled) || len(finished) < 5 || len(finished) >= 12 {
		t.Fatalf("the interrupted search kept %d results, and gave %v", len(finished), err)
	}

	var last krein.Progress
	ctx = krein.WithProgress(krein.WithJobFolder(t.Context(), folder), func(p krein.Progress) {
		if p.Task == "Search" {
			last = p
		}
	})
	want := krein.Must(search.Fit(t.Context(), data))
	for range 2 { // the second time, even the final fit is read
		expectSameFile(t, krein.Must(search.Fit(ctx, data)), want)
		expectKept(t, folder, finished, 12+1)
		finished = resultsIn(folder)
	}
	if last.Done != 12 || last.Total != 12 {
		t.Errorf("the last report was %+v", last)
	}
	expectPrivate(t, folder)

	// Another grid, another metric and a cross-validation all find the fits that they have in common with it.
	krein.Must(krein.CrossValidate(krein.KreinSVC(krein.Sigmoid(1, -1)).C(10)).Folds(3).Run(ctx, data))
	expectKept(t, folder, finished, 13)
	krein.Must(searchOverC(1e-9, 0.1, 1, 10, 100).Fit(ctx, data))
	expectKept(t, folder, finished, 13+3)
}

func TestNoResultServesOtherWork(t *testing.T) {
	data, ctx := krein.Moons(40, 0.4, 1), krein.WithJobFolder(t.Context(), t.TempDir())
	svc := krein.SVC(krein.RBF(1))
	flipped := data.Y()
	flipped[0] = flipped[slices.IndexFunc(flipped, func(y float64) bool { return y != flipped[0] })]
	for name, data := range map[string]*krein.Data{
		"the same": data, "features": krein.Moons(40, 0.41, 1), "labels": data.WithLabels(flipped),
		"weights": data.WithWeights(slices.Repeat([]float64{1, 3}, 20)),
		"groups":  data.WithGroups(strings.Split(strings.Repeat("abcdefghij", 4), "")),
	} {
		for _, c := range []krein.CrossValidation[*krein.SVM]{
			krein.CrossValidate(svc), krein.CrossValidate(svc).Seed(1), krein.CrossValidate(svc).Repeats(2),
			krein.CrossValidate(svc.C(2)), krein.CrossValidate(krein.SVC(krein.RBF(2))),
		} {
			got, want := krein.Must(c.Run(ctx, data)), krein.Must(c.Run(t.Context(), data))
			if !mat.Equal(got.Prediction().Scores(), want.Prediction().Scores()) || got.Mean() != want.Mean() {
				t.Errorf("%s, %v: got %v, want %v", name, c, got, want)
			}
		}
	}
}

func TestADamagedResultIsComputedAgain(t *testing.T) {
	data, folder := krein.Moons(40, 0.3, 1), t.TempDir()
	ctx, search := krein.WithJobFolder(t.Context(), folder), searchOverC(1, 10)
	want := krein.Must(search.Fit(ctx, data))
	sound := resultsIn(folder)
	for k, path := range slices.Sorted(maps.Keys(sound))[:3] {
		file := krein.Must(os.ReadFile(path))
		file[len(file)/2] ^= 1
		if err := os.WriteFile(path, [][]byte{file, file[:len(file)/3], nil}[k], 0o600); err != nil {
			t.Fatal(err)
		}
		delete(sound, path)
	}
	expectSameFile(t, krein.Must(search.Fit(ctx, data)), want)
	expectKept(t, folder, sound, 7)
}

func TestAFolderKeepsWarningsButNotALackOfMemory(t *testing.T) {
	data, folder := krein.Moons(60, 0.3, 1), t.TempDir()
	ctx := krein.WithJobFolder(t.Context(), folder)
	hurried := krein.CrossValidate(krein.SVC(krein.RBF(1)).C(100).MaxSteps(1))
	want, wantErr := hurried.Run(t.Context(), data)
	for range 2 {
		kept := resultsIn(folder)
		got, err := hurried.Run(ctx, data)
		if !errors.Is(err, krein.ErrNotConverged) || err.Error() != wantErr.Error() || got.Mean() != want.Mean() {
			t.Errorf("got %v and %v, want %v and %v", got, err, want, wantErr)
		}
		expectKept(t, folder, kept, 5)
	}
	exact := krein.CrossValidate(krein.KreinSVC(krein.RBF(1)))
	if _, err := exact.Run(krein.WithMemoryLimit(ctx, 1000), data); !errors.Is(err, krein.ErrTooLarge) {
		t.Errorf("in 1000 bytes: got %v", err)
	}
	if _, err := exact.Run(ctx, data); err != nil {
		t.Errorf("with the limit raised: %v", err)
	}
}

func TestAnInnerSearchIsKeptToo(t *testing.T) {
	folder := t.TempDir()
	nested := krein.CrossValidate(searchOverC(1, 10)).Folds(2)
	krein.Must(nested.Run(krein.WithJobFolder(t.Context(), folder), krein.Moons(40, 0.3, 1)))
	expectKept(t, folder, nil, 2+2*2*3)
}

type ownLearner struct{ krein.SVMRecipe }

func watchNothing(int, *krein.Network) error { return nil }

// refusedWork runs, by the name that its refusal must give, work that holds a user's code.
func refusedWork(ctx context.Context) map[string]error {
	data := krein.Moons(30, 0.3, 1)
	failure := func(_ any, err error) error { return err }
	gap := krein.DistanceFunc("gap", func(a, b float64) float64 { return math.Abs(a - b) })
	values := krein.Must(krein.FromValues(data.Y(), data.Y()))
	own := krein.KernelFunc("first", func(x, z []float64) float64 { return x[0] * z[0] })
	kernels := krein.Axis("kernel", krein.RBF(1), own.Normalise())
	sine := krein.Inputs(2).Dense(1, krein.ActivationFunc("sine", math.Sin, math.Cos)).Trainer(krein.SquaredLoss())
	step := krein.StepFunc("as is", func(d *krein.Data) (*krein.Data, error) { return d, nil })
	metric := krein.MetricFunc("luck", func(*krein.Prediction, *krein.Data) (float64, error) { return 1, nil })
	svc := krein.SVC(krein.Linear())
	chain := krein.Chain(krein.Steps(step), svc)
	watched := krein.Inputs(2).Dense(1, krein.Tanh()).Trainer(krein.SquaredLoss()).Watch(1, watchNothing)
	return map[string]error{
		`function "first"`: failure(krein.Search(kernels, krein.SVC).Fit(ctx, data)),
		`function "gap"`:   failure(gap.Matrix(ctx, values, values)),
		`function "sine"`:  failure(krein.CrossValidate(sine).Run(ctx, data)),
		`function "as is"`: failure(krein.LearningCurve(chain).Run(ctx, data)),
		`function "luck"`:  failure(krein.CrossValidate(searchOverC(1).Metric(metric)).Run(ctx, data)),

		`function "krein_test.watchNothing"`: failure(krein.CrossValidate(watched).Run(ctx, data)),
		`type "krein_test.ownLearner"`:       failure(krein.CrossValidate(ownLearner{svc}).Run(ctx, data)),
	}
}

func TestAFolderRefusesTheUsersCodeByName(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "jobs")
	for name, err := range refusedWork(krein.WithJobFolder(t.Context(), folder)) {
		expectError(t, err, "your own "+name)
	}
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("refused work made its folder: %v", err)
	}
}

func TestTheOutermostMetricMayBeTheUsers(t *testing.T) {
	data := krein.Moons(30, 0.3, 1)
	own := krein.MetricFunc("own AUC", krein.AUC().OfPrediction)
	search := searchOverC(1, 10).Metric(own)
	got := krein.Must(search.Fit(krein.WithJobFolder(t.Context(), t.TempDir()), data))
	expectSameFile(t, got, krein.Must(search.Fit(t.Context(), data)))
}

func TestABadJobFolderIsReported(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for folder, want := range map[string]string{"": "give the name of a folder", file: "job folder cannot be used"} {
		_, err := searchOverC(1).Fit(krein.WithJobFolder(t.Context(), folder), krein.Moons(30, 0.3, 1))
		expectError(t, err, want)
	}
}

// A matrixCase is a kernel on samples enough for several blocks.
type matrixCase struct {
	kernel krein.Kernel
	data   *krein.Data
}

func matrixCases(t *testing.T, n int) map[string]matrixCase {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	normal := func(rows, cols int) *mat.Dense {
		m := mat.NewDense(rows, cols, nil)
		m.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, m)
		return m
	}
	var texts []string
	var curves []mat.Matrix
	for range n {
		letters := []byte("ARNDCQEGHW")
		random.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
		texts, curves = append(texts, string(letters[random.IntN(5):])), append(curves, normal(3+random.IntN(4), 2))
	}
	vectors := krein.Must(krein.NewData(normal(n, 16), make([]float64, n)))
	path := filepath.Join(t.TempDir(), "sparse")
	if err := vectors.WriteLIBSVM(path); err != nil {
		t.Fatal(err)
	}
	words := krein.Must(krein.FromStrings(texts, nil))
	convolution := krein.Image(4, 2, 2).Conv(2, 2, krein.ReLU()).Dense(1, krein.Identity()).Bias()
	return map[string]matrixCase{
		"dense":      {krein.RBF(0.1), vectors},
		"sparse":     {krein.RBF(0.1), krein.Must(krein.Read(path).Load())},
		"network":    {krein.Inputs(16).Dense(3, krein.Tanh()).Dense(1, krein.Tanh()).Kernel().Normalise(), vectors},
		"images":     {convolution.NTK(2, 0.1), vectors},
		"Euclidean":  {krein.Euclidean().DoubleCentred(), vectors},
		"strings":    {krein.Levenshtein().OverMedian().Gaussian(1), words},
		"alignments": {krein.LocalAlignment(krein.BLOSUM62(), 5, 2).Normalise(), words},
		"series":     {krein.DTW(0.5).OverMedian().DoubleCentred(), krein.Must(krein.FromSeries(curves, nil))},
		"point sets": {krein.ModifiedHausdorff().Laplace(1), krein.Must(krein.FromPointSets(curves, nil))},
	}
}

// expectSameMatrices compares the Gram matrix and a cross matrix in ctx with those of one process, bit for bit.
func (c matrixCase) expectSameMatrices(t *testing.T, ctx context.Context) {
	t.Helper()
	if !mat.Equal(krein.Must(c.kernel.Gram(ctx, c.data)), krein.Must(c.kernel.Gram(t.Context(), c.data))) {
		t.Error("the Gram matrix differs in blocks")
	}
	some := c.data.Sample(101, 1)
	want := krein.Must(c.kernel.Cross(t.Context(), some, c.data))
	if !mat.Equal(krein.Must(c.kernel.Cross(ctx, some, c.data)), want) {
		t.Error("the cross matrix differs in blocks")
	}
}

func TestAMatrixInBlocksIsTheSameMatrix(t *testing.T) {
	sizes := []int{193, 450, 1601} // low bands; full ones; blocks of two bands
	if testing.Short() {
		sizes = sizes[:1]
	}
	for _, n := range sizes {
		for name, c := range matrixCases(t, n) {
			if n > 1000 && name != "dense" && name != "alignments" { // one of each way to compute a block
				continue
			}
			t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
				folder := t.TempDir()
				ctx := krein.WithJobFolder(t.Context(), folder)
				c.expectSameMatrices(t, ctx)
				kept := resultsIn(folder)
				if len(kept) < 6+2*3 {
					t.Fatalf("there are only %d blocks", len(kept))
				}
				krein.Must(c.kernel.Gram(ctx, c.data))
				expectKept(t, folder, kept, len(kept))
			})
		}
	}
}

func TestKernelsOnOneDistanceShareItsBlocks(t *testing.T) {
	folder, words, edits := t.TempDir(), matrixCases(t, 200)["strings"].data, krein.Levenshtein()
	ctx := krein.WithJobFolder(t.Context(), folder)
	if !mat.Equal(krein.Must(edits.Matrix(ctx, words, words)), krein.Must(edits.Matrix(t.Context(), words, words))) {
		t.Error("the distances differ in blocks")
	}
	kept := resultsIn(folder)
	krein.Must(edits.OverMedian().Gaussian(3).Gram(ctx, words))
	expectKept(t, folder, kept, 6)

	// A matrix goes in blocks up to half the memory limit, and past that is refused.
	const bytes = 200 * 200 * 8
	krein.Must(krein.RBF(1).Gram(krein.WithMemoryLimit(ctx, 2*bytes), krein.Moons(200, 0.1, 1)))
	expectKept(t, folder, kept, 12)
	if _, err := edits.Matrix(krein.WithMemoryLimit(ctx, 2*bytes-1), words, words); !errors.Is(err, krein.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
