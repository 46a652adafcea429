package krein_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/kreinlab/kreinlab/krein"
)

// ucrSets has the UCR archive's test errors of the nearest neighbour: Euclidean, under DTW with the window that the
// archive learned, and under full DTW.
var ucrSets = []struct {
	name   string
	window float64
	errors [3]float64
}{
	{"GunPoint", 0, [3]float64{0.0867, 0.0867, 0.0933}},
	{"ItalyPowerDemand", 0, [3]float64{0.0447, 0.0447, 0.0496}},
	{"ECG200", 0, [3]float64{0.1200, 0.1200, 0.2300}},
	{"FaceFour", 0.02, [3]float64{0.2159, 0.1136, 0.1705}},
	{"Lightning7", 0.05, [3]float64{0.4247, 0.2877, 0.2740}},
	{"SyntheticControl", 0.06, [3]float64{0.1200, 0.0167, 0.0067}},
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it takes seconds")
	}
}

func readUCR(t *testing.T, name string) (train, test *krein.Data) {
	read := func(part string) *krein.Data {
		return krein.Must(publicReader(t, "series/"+name+part).LabelAt(0).Series().Load())
	}
	return read("_TRAIN.tsv"), read("_TEST.tsv")
}

func testError[M krein.Model](t *testing.T, learner krein.Learner[M], train, test *krein.Data) float64 {
	model := krein.Must(learner.Fit(t.Context(), train))
	return 1 - krein.Must(krein.Accuracy().Of(t.Context(), model, test))
}

func TestPublishedNearestNeighbourErrors(t *testing.T) {
	skipIfShort(t)
	for _, set := range ucrSets {
		train, test := readUCR(t, set.name)
		for i, distance := range []krein.Distance{krein.Euclidean(), krein.DTW(set.window), krein.DTW(1)} {
			got := testError(t, krein.NearestNeighbours(distance, 1), train, test)
			if math.Abs(got-set.errors[i]) > 0.00005 {
				t.Errorf("%s under %v: the error is %.4f, want %.4f", set.name, distance, got, set.errors[i])
			}
		}
	}
	read := func(part string) *krein.Data {
		return krein.Must(publicReader(t, "series/BasicMotions"+part).Load())
	}
	got := testError(t, krein.NearestNeighbours(krein.DTW(1), 1), read("_TRAIN.ts"), read("_TEST.ts"))
	expectNear(t, "the error on BasicMotions", got, 0.025, 1e-12)
}

func TestPublishedNearestNeighbourIsBeatenByTheKreinSVM(t *testing.T) {
	skipIfShort(t)
	search := func(machine func(krein.Kernel) krein.SVMRecipe) krein.SearchRecipe[*krein.SVM] {
		windows, gammas := krein.Axis("window", 0, 0.03, 0.1), krein.Axis("γ", 0.1, 1, 10)
		return krein.Search3(windows, gammas, krein.Axis("C", 1.0, 10, 100),
			func(window, gamma, c float64) krein.SVMRecipe {
				return machine(krein.DTW(window).OverMedian().Gaussian(gamma)).C(c)
			})
	}
	var neighbour, plain, indefinite float64
	for _, set := range ucrSets {
		train, test := readUCR(t, set.name)
		ofSVC := testError(t, search(krein.SVC), train, test)
		ofKrein := testError(t, search(krein.KreinSVC), train, test)
		t.Logf("%s: SVC %.4f, KreinSVC %.4f", set.name, ofSVC, ofKrein)
		neighbour, plain, indefinite = neighbour+set.errors[1]/6, plain+ofSVC/6, indefinite+ofKrein/6
	}
	t.Logf("mean: nearest neighbour %.4f, SVC %.4f, KreinSVC %.4f", neighbour, plain, indefinite)
	if indefinite >= neighbour {
		t.Error("the Kreĭn SVM's mean error is not below the nearest neighbour's")
	}
}

func readPeptides(t *testing.T, part string) *krein.Data {
	read := func(class string) *krein.Data {
		return krein.Must(publicReader(t, fmt.Sprintf("peptides/%s.%s.fa", class, part)).LabelAll(class).Load())
	}
	return read("AMP").Append(read("DECOY"))
}

// The known values are from NumPy and scikit-learn.
func TestPublishedPeptideStudy(t *testing.T) {
	skipIfShort(t)
	ctx, train, test := t.Context(), readPeptides(t, "tr").Append(readPeptides(t, "eval")), readPeptides(t, "te")
	kernel := krein.LocalAlignment(krein.BLOSUM62(), 5, 2).Normalise()
	model := krein.Must(krein.KreinSVC(kernel).C(0.3).Fit(ctx, train))
	expectNear(t, "the test AUC", krein.Must(krein.AUC().Of(ctx, model, test)), 0.9650, 1e-4)
}

func TestPublishedPeptideStudyWithGapCostsChosenOnTheTrainingRows(t *testing.T) {
	skipIfShort(t)
	ctx, train, test := t.Context(), readPeptides(t, "tr").Append(readPeptides(t, "eval")), readPeptides(t, "te")
	gaps := krein.Axis("gap costs", [2]float64{3, 1}, [2]float64{5, 2}, [2]float64{12, 1})
	search := krein.Search2(gaps, krein.Axis("C", 0.1, 0.3, 1), func(gap [2]float64, c float64) krein.SVMRecipe {
		return krein.KreinSVC(krein.LocalAlignment(krein.BLOSUM62(), gap[0], gap[1]).Normalise()).C(c)
	})
	best := krein.Must(search.Folds(3).Metric(krein.AUC()).Fit(ctx, train))
	auc := krein.Must(krein.AUC().Of(ctx, best, test))
	t.Logf("%v\n%v\ntest AUC %.4f, against the published 0.967", best.Grid(), best, auc)
	if auc < 0.96 {
		t.Error("the test AUC is below 0.96")
	}
}
