package krein_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/internal/store/modelfile"
)

var addGolden = flag.Bool("golden", false, "add the golden files that the current format lacks")

// goldenRows are what every golden model is asked to score. They never change.
func goldenRows(name string) *krein.Data {
	if strings.HasSuffix(name, "precomputed") {
		return krein.Must(goldenGram().Block(mat.NewDense(2, 3, []float64{0.5, -0.25, 1, 0, 0.75, -0.5}), nil))
	}
	if strings.HasSuffix(name, "table") {
		cells := [][]string{{"blue", "3", "7"}, {"", "lost", ""}}
		return krein.Must(krein.FromTable([]string{"colour", "size", "spare"}, cells))
	}
	for _, kind := range []string{"strings", "series", "point-sets", "distances"} {
		if strings.HasSuffix(name, kind) {
			return goldenSamples(kind).Rows(2, 0)
		}
	}
	return dataOf(nil, []float64{0.25, -0.125}, []float64{-0.25, 0.125}, []float64{0, 0.25})
}

func goldenSamples(kind string) *krein.Data {
	y := []float64{0, 0, 1}
	matrices := []mat.Matrix{
		mat.NewVecDense(2, []float64{0, 1}), mat.NewVecDense(3, []float64{0, 2, 1}),
		mat.NewVecDense(2, []float64{3, 0}),
	}
	return map[string]*krein.Data{
		"strings":    krein.Must(krein.FromStrings([]string{"HEAG", "PAWHE", "WW"}, y)),
		"series":     krein.Must(krein.FromSeries(matrices, y)),
		"point-sets": krein.Must(krein.FromPointSets(matrices, y)),
		"distances":  krein.Must(krein.FromDistances(mat.NewSymDense(3, []float64{0, 1, 4, 1, 0, 2, 4, 2, 0}), y)),
	}[kind]
}

func goldenGram() *krein.Data {
	return krein.Must(krein.FromGram(mat.NewSymDense(3, []float64{1, 2, 0, 2, 1, -1, 0, -1, 1}), []float64{0, 0, 1}))
}

// goldenModels has a model of each kind, and each field of the format in some model.
func goldenModels(t *testing.T) map[string]krein.Model {
	ctx, moons := t.Context(), krein.Moons(12, 0.1, 1).WithNames("x", "y")
	three := krein.Iris().Columns(0, 2).Sample(15, 1)
	three, _ = krein.Standardise().FitApply(three, three)
	small := krein.Inputs(2).Dense(2, krein.Erf()).Dense(1, krein.Identity()).Bias()
	net := krein.Must(small.Trainer(krein.LogisticLoss()).Steps(3).Fit(ctx, moons))
	adam := small.Trainer(krein.LogisticLoss()).Adam().Batch(5).Regularise(0.01).Steps(7)
	unrolled := krein.Must(krein.Unroll(adam).Fit(ctx, moons))
	every := krein.Inputs(2)
	for _, f := range []krein.Activation{
		krein.LeakyReLU(0.1), krein.SmoothReLU(1), krein.Logistic(), krein.Sine(), krein.Exp(), krein.ReLU(),
		krein.Polynomial(0, 1, -0.1), krein.Tanh(),
	} {
		every = every.Dense(3, f)
	}
	kernels := krein.Laplace(1).Then(krein.ArcCosine(1)).Times(krein.PolynomialKernel(2, 1, 1).Normalise()).
		Plus(small.NNGP(1, 1)).Plus(small.NTK(1, 1).Scale(0.5)).Plus(small.FanInKernel()).
		Plus(net.HiddenKernel()).Plus(net.ScaledTangentKernel(1, 1))
	sparse := filepath.Join(t.TempDir(), "rows.txt")
	if err := os.WriteFile(sparse, []byte("1 1:1\n-1 2:1\n1 1:2 2:0.5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	flatImage := krein.Image(1, 2, 1).Dense(2, krein.Tanh()).Dense(1, krein.Identity())
	image := krein.Image(1, 2, 1).Conv(2, 2, krein.Erf()).Pad(1).AvgPool(2).Dense(1, krein.Identity()).Bias()
	indefinite, regression := krein.KreinSVC(krein.Sigmoid(1, 1)), smallArch(2).Trainer(krein.SquaredLoss())
	return map[string]krein.Model{
		// These three are new, but need nothing that the first release cannot read.
		"network-image-dense": krein.Must(flatImage.Trainer(krein.LogisticLoss()).Float32().Steps(3).Fit(ctx, moons)),
		"svm-rank":            krein.Must(indefinite.Rank(1).Fit(ctx, moons)),
		"tuned-f1": krein.Must(krein.Search(krein.Axis("C", 0.001, 0.01, 10), indefinite.C).Metric(krein.F1()).
			Folds(2).Fit(ctx, moons)),

		"chain-table": goldenTableChain(t),
		"machine-image": krein.Must(krein.KreinRidge(image.FanInKernel().Plus(image.NTK(1, 1))).
			Fit(ctx, twoTargets(0, 8))),
		"neighbours":   krein.Must(krein.NearestNeighbours(krein.Euclidean(), 2).Regress().Fit(ctx, moons)),
		"path-targets": krein.Must(krein.Unroll(regression.Momentum(0.5).Steps(3)).Fit(ctx, twoTargets(0, 8))),
		"svm-centred":  krein.Must(krein.SVC(krein.Euclidean().DoubleCentred()).Fit(ctx, moons)),
		"thresholded-probability": krein.Must(krein.Threshold(indefinite.Probabilities(1)).Probability("1", 0.7).
			Fit(ctx, moons)),
		"network":          net,
		"network-image":    krein.Must(goldenImage().Trainer(krein.LogisticLoss()).Steps(1).Fit(ctx, moons)),
		"network-deep":     krein.Must(every.Trainer(krein.CrossEntropyLoss()).Steps(1).Fit(ctx, three)),
		"path":             unrolled,
		"path-part":        unrolled.Part(1, 2, 7).WithOffset(),
		"svm-krein":        krein.Must(krein.KreinSVC(small.Kernel()).Fit(ctx, moons)),
		"svm-calibrated":   krein.Must(krein.SVC(krein.RBF(1)).Probabilities(1).Fit(ctx, three)),
		"svm-regression":   krein.Must(krein.NuSVR(krein.RBF(1)).Fit(ctx, moons)),
		"svm-sparse":       krein.Must(krein.SVC(krein.Linear()).Fit(ctx, krein.Must(krein.Read(sparse).Load()))),
		"svm-precomputed":  krein.Must(krein.KreinSVC(krein.Precomputed()).Fit(ctx, goldenGram())),
		"machine":          krein.Must(krein.KreinRidge(kernels).Bias().Fit(ctx, moons)),
		"gaussian-process": krein.Must(krein.GaussianProcess(krein.RBF(1)).Centre().Fit(ctx, twoTargets(0, 8))),
		"network-targets":  krein.Must(smallArch(2).Trainer(krein.SquaredLoss()).Steps(3).Fit(ctx, twoTargets(0, 8))),
		"flat-full":        krein.Must(krein.Flatten(net).Order(9).Build(ctx)),
		"flat-collapsed":   krein.Must(krein.Flatten(net).Degree(12).Build(ctx)),
		"distilled":        krein.Must(krein.Distil(net, krein.SVR(krein.RBF(1))).Fit(ctx, moons)),
		"flat-local": krein.Must(krein.Flatten(net).About([]float64{0.1, 0}).Along(mat.NewDense(2, 2,
			[]float64{1, 1, 0, 2})).Degree(12).Build(ctx)),
		"flat-columns": krein.Must(krein.Flatten(krein.Must(smallArch(3).Sample(1, 1, 1))).Output(2).Against(0).
			AlongColumns(1, 0).Degree(2).Tolerance(10).Build(ctx)),
		"max-margin":   krein.Must(krein.MaxMargin().Fit(ctx, krein.Cluster(8, 0.1, 1))),
		"projection":   krein.Must(krein.KernelPCA(krein.Sigmoid(1, 1)).Components(2).Fit(ctx, moons)),
		"nystrom":      krein.Must(krein.Nystrom(krein.Sigmoid(1, 1), 5).SquaredHinge().Bias().Fit(ctx, moons)),
		"scaled":       krein.Must(krein.Pipeline(krein.Standardise(), krein.SVC(krein.RBF(1))).Fit(ctx, moons)),
		"calibrated":   krein.Must(krein.Calibrate(krein.SVC(krein.RBF(1))).Fit(ctx, three)),
		"thresholded":  krein.Must(krein.Threshold(krein.SVC(krein.RBF(1))).Score(0.25).Fit(ctx, moons)),
		"tuned-random": krein.Must(krein.RandomSearch(3, 1, randomSVC).Folds(2).Fit(ctx, moons)),
		"machine-strings": krein.Must(krein.KreinRidge(krein.LocalAlignment(krein.BLOSUM62(), 5, 2).
			Plus(krein.GlobalAlignment(krein.MatchMismatch(1, -1), 2, 1)).Plus(krein.EditSimilarity()).
			Plus(krein.Levenshtein().Laplace(1))).Fit(ctx, goldenSamples("strings"))),
		"svm-series": krein.Must(krein.KreinSVC(krein.DTW(0.5).Differences().OverMedian().Gaussian(1)).
			Fit(ctx, goldenSamples("series"))),
		"chain-series": krein.Must(krein.Chain(krein.Steps(krein.ZNormalise()), krein.SVC(krein.DTW(1).Gaussian(1))).
			Fit(ctx, goldenSamples("series"))),
		"projection-distances": krein.Must(krein.KernelPCA(krein.PrecomputedDistance().DoubleCentred()).
			Fit(ctx, goldenSamples("distances"))),
		"neighbours-point-sets": krein.Must(krein.NearestNeighbours(krein.ModifiedHausdorff(), 2).ByDistance().
			Fit(ctx, goldenSamples("point-sets"))),
		"chain": krein.Must(krein.Chain(krein.Steps(krein.KeepColumns("y", "x"), krein.Impute().Median(),
			krein.OneHot("x"), krein.Standardise(), krein.LinearPCA(3), krein.KernelPCA(krein.RBF(1))),
			krein.SVC(krein.RBF(1))).Fit(ctx, moons)),
		"tuned": krein.Must(krein.Search(krein.Axis("C", 1.0, 10), krein.SVC(krein.RBF(1)).C).Folds(2).
			Fit(ctx, moons)),
	}
}

// goldenTableChain is fitted to a file with ids, text and gaps.
func goldenTableChain(t *testing.T) krein.Model {
	const table = "id,size,colour,spare,y\na,1,red,,no\nb,2,blue,,yes\nc,lost,red,,no\nd,4,,,yes\n"
	data := krein.Must(readingText(t, table).Label("y").ID("id").MissingMarks("lost", "").Raw().Load())
	steps := krein.Steps(krein.Standardise(), krein.Impute(), krein.OneHot().RefuseUnseen())
	return krein.Must(krein.Chain(steps, krein.SVC(krein.RBF(1))).Fit(t.Context(), data))
}

// goldenImage has every kind of layer that an Arch can be given.
func goldenImage() krein.Arch {
	halve := func(b krein.Arch) krein.Arch { return b.Conv(2, 2, krein.Identity()).Stride(2).Groups(2) }
	return krein.Image(1, 2, 1).Conv(2, 2, krein.Tanh()).Dilate(2).PadSides(1, 3, 2, 3).MaxPool(2).Stride(1).
		AvgPool(2).Stride(1).Residual(halve, krein.Erf()).ProjectSkip().
		GlobalAvgPool().Dense(1, krein.Identity()).Bias()
}

// goldenAnswer is what a golden model gave when its file was written.
type goldenAnswer struct {
	Scores []float64
	Labels []string `json:",omitempty"`
}

func answerOf(t *testing.T, model krein.Model, name string) goldenAnswer {
	p := krein.Must(model.Predict(t.Context(), goldenRows(name)))
	answer := goldenAnswer{Scores: mat.DenseCopyOf(p.Scores()).RawMatrix().Data}
	if p.Classes() != nil {
		answer.Labels = p.Labels()
	}
	return answer
}

// savedBytes returns the file that Save writes.
func savedBytes(t *testing.T, model krein.Model) []byte {
	path := filepath.Join(t.TempDir(), "model.krein")
	if err := krein.Save(path, model); err != nil {
		t.Fatal(err)
	}
	return krein.Must(os.ReadFile(path))
}

func TestGoldenModelsAreWrittenAgainByteForByte(t *testing.T) {
	for _, path := range goldenFiles() {
		got := savedBytes(t, krein.Must(krein.Load[krein.Model](path+".krein")))
		if want := krein.Must(os.ReadFile(path + ".krein")); !bytes.Equal(got, want) {
			t.Errorf("%s is written as\n%q, want\n%q", path, got, want)
		}
	}
}

func TestEachGoldenModelHasItsFile(t *testing.T) {
	for name, model := range goldenModels(t) {
		version := binary.LittleEndian.Uint32(savedBytes(t, model)[len("KREINLAB"):])
		path := filepath.Join("testdata", "models", fmt.Sprint("v", version), name)
		if _, err := os.Stat(path + ".krein"); errors.Is(err, fs.ErrNotExist) && *addGolden {
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), krein.Save(path+".krein", model),
				os.WriteFile(path+".json", append(krein.Must(json.Marshal(answerOf(t, model, name))), '\n'), 0o644))
			if err != nil {
				t.Fatal(err)
			}
		} else if err != nil {
			t.Errorf("%v: run go test ./krein -run Golden -golden", err)
		}
	}
}

// goldenFiles returns the files of every version, without their extension.
func goldenFiles() (paths []string) {
	for _, path := range krein.Must(filepath.Glob("testdata/models/v*/*.krein")) {
		paths = append(paths, strings.TrimSuffix(path, ".krein"))
	}
	return paths
}

func TestGoldenFilesOfEveryVersionStillScoreTheSame(t *testing.T) {
	for _, path := range goldenFiles() {
		var want goldenAnswer
		if err := json.Unmarshal(krein.Must(os.ReadFile(path+".json")), &want); err != nil {
			t.Fatal(err)
		}
		got := answerOf(t, krein.Must(krein.Load[krein.Model](path+".krein")), path)
		if len(got.Scores) != len(want.Scores) || fmt.Sprint(got.Labels) != fmt.Sprint(want.Labels) {
			t.Fatalf("%s gives %v, want %v", path, got, want)
		}
		for i, score := range want.Scores {
			expectNear(t, path, got.Scores[i], score, 1e-10) // processors round differently
		}
	}
}

func TestTheManualNamesEveryFieldAndKindInTheGoldenFiles(t *testing.T) {
	manual := string(krein.Must(os.ReadFile("../docs/model-files.md")))
	names := regexp.MustCompile(`"kind":"([^"]+)"|"(\w+)":`)
	for _, path := range goldenFiles() {
		for _, match := range names.FindAllStringSubmatch(string(krein.Must(os.ReadFile(path+".krein"))), -1) {
			if name := "`" + match[1] + match[2] + "`"; !strings.Contains(manual, name) {
				t.Errorf("%s has %s, which the manual does not describe", path, name)
				manual += name
			}
		}
	}
}

// exercise loads a body under a valid checksum and uses the model. Any error will do, but no panic.
func exercise(t *testing.T, dir string, body modelfile.Body) (loaded bool) {
	file, err := modelfile.Encode(body, modelfile.Version)
	if err != nil {
		return false
	}
	path := filepath.Join(dir, "model.krein")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("%v\nfrom %s %s", r, body.Kind, body.Model)
		}
	}()
	model, err := krein.Load[krein.Model](path)
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(krein.WithMemoryLimit(t.Context(), 1<<28), time.Second)
	defer cancel()
	text := fmt.Sprint(model)
	for _, name := range []string{"strings", "series", "point-sets", "distances", "", "precomputed", "table"} {
		if p, err := model.Predict(ctx, goldenRows(name)); err == nil {
			text += fmt.Sprint(p, p.Scores())
		}
	}
	if strings.Contains(text, "PANIC") {
		t.Errorf("%s\nfrom %s %s", text, body.Kind, body.Model)
	}
	return true
}

// eachAlteration calls f once for each way of replacing one part of a JSON value, which it then restores.
func eachAlteration(value any, set func(any), f func()) {
	others := []any{nil}
	switch v := value.(type) {
	case map[string]any:
		for key, part := range v {
			eachAlteration(part, func(other any) { v[key] = other }, f)
		}
	case []any:
		for i, part := range v[:min(2, len(v))] {
			eachAlteration(part, func(other any) { v[i] = other }, f)
		}
		others = append(others, v[len(v)/2:], append(v[:len(v):len(v)], v...))
	case float64:
		others = append(others, -1, v+1, 1<<31)
	case string:
		others = append(others, "AAAAAAAA8D8=") // the array [1]
	case bool:
		others = append(others, !v)
	}
	for _, other := range others {
		set(other)
		f()
	}
	set(value)
}

func TestAlteredModelsNeverPanic(t *testing.T) {
	dir := t.TempDir()
	for _, path := range goldenFiles() {
		body, refused := krein.Must(modelfile.Read(path+".krein")), 0
		var model any
		if err := json.Unmarshal(body.Model, &model); err != nil {
			t.Fatal(err)
		}
		eachAlteration(model, func(other any) { model = other }, func() {
			if body.Model = krein.Must(json.Marshal(model)); !exercise(t, dir, body) {
				refused++
			}
		})
		if refused == 0 {
			t.Errorf("no alteration of %s was refused", path)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, path := range goldenFiles() {
		body := krein.Must(modelfile.Read(path + ".krein"))
		f.Add(body.Kind, []byte(body.Model))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, kind string, model []byte) {
		_, _ = modelfile.Decode(model)
		exercise(t, dir, modelfile.Body{Kind: kind, Model: model})
	})
}

// A file knows its Gram matrix by a digest, so a change to how that is computed would be a change of format.
func TestGoldenModelsRecogniseTheirGramMatrix(t *testing.T) {
	for _, path := range krein.Must(filepath.Glob("testdata/models/v*/svm-precomputed.krein")) {
		_, err := krein.Must(krein.Load[*krein.SVM](path)).Predict(t.Context(), goldenGram().Rows(2, 0))
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
