package widgets

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// A sampleKind is a row of the table of combinations: a problem with two classes, posed in one kind of sample.
type sampleKind struct {
	name   string
	data   *krein.Data
	kernel krein.Kernel
	steps  []krein.Step // which every model is chained behind
	plain  *sampleKind  // the same problem in another kind of sample, which must give the same figure
}

func sampleKinds(t *testing.T) []sampleKind {
	const n = 24
	random, x, y := rand.New(rand.NewPCG(1, 2)), mat.NewDense(n, 4, nil), make([]float64, n)
	var texts []string
	var curves []mat.Matrix
	var cells [][]string
	for i := range n {
		y[i] = float64(i % 2)
		x.Set(i, 0, y[i]+random.NormFloat64()/2)
		x.Set(i, 3-i%3, random.Float64())
		letters := []byte(strings.Repeat([]string{"HEAG", "WYCP"}[i%2], 3))
		for range 8 {
			letters[random.IntN(len(letters))] = "ACDEGHPWY"[random.IntN(9)]
		}
		curve := mat.NewDense(3+i%3, 2, nil)
		curve.Apply(func(int, int, float64) float64 { return y[i] + random.NormFloat64() }, curve)
		texts, curves = append(texts, string(letters)), append(curves, curve)
		cells = append(cells, strings.Fields(strings.Trim(fmt.Sprint(x.RawRowView(i)), "[]")))
	}
	names, rbf := []string{"a", "b", "c", "d"}, krein.RBF(1)
	dense := sampleKind{name: "dense", data: krein.Must(krein.NewData(x, y)).WithNames(names...), kernel: rbf}
	path := filepath.Join(t.TempDir(), "sparse")
	if err := dense.data.WriteLIBSVM(path); err != nil {
		t.Fatal(err)
	}
	viaGram := func(name string, data *krein.Data, k krein.Kernel) sampleKind {
		gram := krein.Must(krein.FromGram(krein.Must(k.Gram(t.Context(), data)), y))
		return sampleKind{name, data, k, nil, &sampleKind{data: gram, kernel: krein.Precomputed()}}
	}
	raw := krein.Must(krein.FromTable(names, cells)).WithLabels(y)
	apart := krein.Must(krein.Euclidean().Matrix(t.Context(), dense.data, dense.data))
	alignment := krein.LocalAlignment(krein.BLOSUM62(), 5, 2).Normalise()
	ntk := krein.Image(1, 2, 2).Conv(2, 2, krein.ReLU()).Pad(1).AvgPool(2).Dense(1, krein.Identity()).Bias().NTK(2, 0.1)
	return []sampleKind{
		viaGram("dense", dense.data, rbf),
		{"sparse", krein.Must(krein.Read(path).Load()), rbf, nil, &dense},
		viaGram("images", dense.data, ntk),
		{"raw table", raw, rbf, krein.Steps(krein.Impute(), krein.OneHot()), &dense},
		{"Gram matrix", viaGram("", dense.data, rbf).plain.data, krein.Precomputed(), nil, &dense},
		{"distances", krein.Must(krein.FromDistances(apart, y)), krein.PrecomputedDistance().Gaussian(1), nil, &dense},
		viaGram("strings", krein.Must(krein.FromStrings(texts, y)), alignment),
		viaGram("series", krein.Must(krein.FromSeries(curves, y)), krein.DTW(0.5).Gaussian(0.1)),
		viaGram("point sets", krein.Must(krein.FromPointSets(curves, y)), krein.ModifiedHausdorff().Gaussian(1)),
	}
}

// A drawing is a column of the table: a figure, and a pattern for the error that it must give, if any.
type drawing struct {
	name    string
	figure  Figure
	refusal string
}

// drawings draws every figure that takes data, with models inside each kind of wrapper. Networks are fitted to vectors.
func (s sampleKind) drawings(t *testing.T, vectors *krein.Data) []drawing {
	ctx, data := t.Context(), s.data
	svc := krein.KreinSVC(s.kernel).Rank(3).Tolerance(1e-10)
	search := krein.Search(krein.Axis("C", 0.1, 1), svc.C).Folds(2)
	chain := krein.Chain(s.steps, search)
	recipe := krein.Threshold(krein.Calibrate(chain).Folds(2)).Probability("1", 0.4)
	model := krein.Must(recipe.Fit(ctx, data))
	heldOut := krein.Must(krein.CrossValidate(recipe).Folds(2).Run(ctx, data)).Prediction()
	ridge := krein.Must(krein.Chain(s.steps, krein.KreinRidge(s.kernel).Regularise(0.01)).Fit(ctx, data))
	curve := krein.Must(krein.LearningCurve(chain).Folds(2).Fractions(0.5, 1).Run(ctx, data))

	arch := krein.Inputs(4).Dense(3, krein.Tanh()).Dense(1, krein.Identity()).Bias()
	flat := krein.Must(krein.Flatten(krein.Must(arch.Sample(0.1, 0.1, 1))).Degree(2).Build(ctx))
	machine := krein.Must(krein.Unroll(arch.Trainer(krein.LogisticLoss()).Steps(5)).Fit(ctx, vectors))

	importances, err := krein.PermutationImportance(ridge).Run(ctx, data)
	importance := Importances(importances)
	importance.err = cmp.Or(err, importance.err) // the reason comes before there is anything to draw
	band := Uncertainty(data, ridge, 0, 1)
	if data.HasFeatures() || data.IsRaw() {
		process := krein.Chain(s.steps, krein.GaussianProcess(krein.RBF(1)).Noise(0.1))
		band = Uncertainty(data.Columns(0), krein.Must(process.Fit(ctx, data.Columns(0))), 0, 1)
	}

	unless := func(fits bool, pattern string) string {
		if fits {
			return ""
		}
		return pattern
	}
	notRaw := unless(!data.IsRaw(), "raw")
	noPlane := unless(data.HasFeatures() || data.IsRaw(), "no plane to draw")
	notVectors := unless(noPlane == "", "features are needed")
	notSeries, notStrings := unless(data.Series() != nil, "not series"), unless(data.Strings() != nil, "not strings")
	return []drawing{
		{"Boundary", Boundary(data, model, ridge).Test(data.Rows(0, 1)).Resolution(8), noPlane},
		{"Coefficients", Coefficients(data, machine).Resolution(8), noPlane},
		{"Gram", Gram(s.kernel, data), notRaw},
		{"Embedding", Embedding(s.kernel, data), notRaw},
		{"ROC", ROC(data, model, Predicted("out of fold", heldOut)), ""},
		{"Confusion", Confusion(data, model), ""},
		{"PrecisionRecall", PrecisionRecall(data, "0", model, Predicted("out of fold", heldOut)), ""},
		{"Calibration", Calibration(data, "", model), ""},
		{"PredictedVsObserved", PredictedVsObserved(data, ridge), ""},
		{"Uncertainty", band, unless(noPlane == "", "one feature, and the data has 0")},
		{"Importances", importance, unless(noPlane == "", "no features to shuffle")},
		{"Search", Search(model.Model().Model().Model().Grid()), ""},
		{"LearningCurve", LearningCurve(curve), ""},
		{"StrongestTerms", StrongestTerms(flat, data, 3), notVectors},
		{"FlatError", FlatError(data, krein.Flatten(flat.Network()).Degree, 1, 2), notVectors},
		{"Images", Images(data, 1, 2, 2), unless(data.HasFeatures(), "not vectors of pixels|raw table")},
		{"Series", Series(data), notSeries},
		{"Warping", Warping(krein.DTW(0.5), data, 0, 1), notSeries},
		{"Alignment", Alignment(s.kernel, data, 0, 1), notStrings},
	}
}

// Every kind of sample meets every figure that takes data. Each cell is refused for the reason that the table gives,
// or else can be saved, and has the marks that it has on other samples, wherever those can be drawn.
func TestEveryKindOfSampleWithEveryFigure(t *testing.T) {
	kinds := sampleKinds(t)
	for _, kind := range kinds {
		plain := kind.plain.drawings(t, kinds[0].data)
		for column, d := range kind.drawings(t, kinds[0].data) {
			t.Run(kind.name+"/"+d.name, func(t *testing.T) {
				got, err := describe(t.Context(), d.figure)
				if d.refusal != "" {
					if err == nil || !regexp.MustCompile(d.refusal).MatchString(err.Error()) {
						t.Errorf("got the error %v, want a refusal that matches %q", err, d.refusal)
					}
					return
				}
				if err == nil {
					err = d.figure.Save(filepath.Join(t.TempDir(), "figure.svg"))
				}
				if err != nil {
					t.Fatal(err)
				}
				if other := plain[column]; other.refusal == "" {
					wantSameMarks(t, got, krein.Must(describe(t.Context(), other.figure)))
				}
			})
		}
	}
}

func wantSameMarks(t *testing.T, got, want scene.Figure) {
	t.Helper()
	a, b := marksOf(got), marksOf(want)
	if len(a) == 0 || !floats.EqualApprox(a, b, 1e-5) {
		t.Errorf("the figure has %d coordinates and colours, which differ from the %d on other samples", len(a), len(b))
	}
}

// marksOf returns every coordinate in a figure, and every colour of its fields.
func marksOf(f scene.Figure) (marks []float64) {
	for _, panel := range f.Panels {
		for _, l := range panel.Layers {
			marks = slices.Concat(marks, l.X, l.Y, l.X2, l.Y2)
			for i := 0; l.Field != nil && i < len(l.Field.Levels); i++ {
				marks = append(marks, float64(l.Field.Levels[i]))
			}
		}
	}
	return slices.DeleteFunc(marks, math.IsNaN) // the breaks in lines
}
