package krein_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// goSyntax matches a package's name before a Go name, a pointer, a struct dump and a formatting mistake.
var goSyntax = regexp.MustCompile(`\b[a-z_]+\.[A-Za-z]{2,}|0x[0-9a-f]{6}|&\{|%!|<nil>`)

// expectReadable checks a value's String and its Name.
func expectReadable(t *testing.T, value any) {
	t.Helper()
	text := fmt.Sprint(value)
	if named, ok := value.(interface{ Name() string }); ok {
		text += "\n" + named.Name()
	}
	if found := goSyntax.FindString(text); found != "" {
		t.Errorf("%T prints %q in: %s", value, found, text)
	}
}

func TestUsersLearnersPrintWell(t *testing.T) {
	data := krein.Moons(20, 0.1, 1)
	pipeline := krein.Pipeline(krein.Standardise(), &majority{})
	type settings struct {
		depth int
		rate  *float64
	}
	search := krein.Search2(krein.Axis("f", strings.ToUpper), krein.Axis("settings", &settings{2, new(0.5)}),
		func(func(string) string, *settings) *majority { return &majority{} })
	tuned := krein.Must(search.Fit(t.Context(), data))
	for _, value := range []any{
		pipeline, krein.Must(pipeline.Fit(t.Context(), data)), krein.CrossValidate(&majority{}), search, tuned,
		tuned.Grid(),
	} {
		expectReadable(t, value)
	}
	text := tuned.String()
	if !strings.Contains(text, "majority") || !strings.Contains(text, "f = #1, settings = {2 0.5}") {
		t.Errorf("the search's result prints as %s", text)
	}
}

func TestNewPredictionExplainsScoresWithoutClasses(t *testing.T) {
	expectError(t, errorOf(krein.NewPrediction(mat.NewDense(1, 2, nil), nil)), "there are no classes")
}

func TestAGridShowsTinyScores(t *testing.T) {
	data := onALine([]float64{0, 1, 2, 3}, []float64{1e-8, 2e-8, 3e-8, 5e-8})
	search := krein.Search(krein.Axis("λ", 0.1), krein.Ridge(krein.RBF(1)).Regularise).Folds(2)
	if text := krein.Must(search.Fit(t.Context(), data)).Grid().String(); !strings.Contains(text, "e-08") {
		t.Errorf("the grid prints as\n%s", text)
	}
}

func TestDecisionsPrintInTheTermsThatTheyWereAskedIn(t *testing.T) {
	ctx, moons := t.Context(), krein.Moons(40, 0.1, 1)
	moons = moons.WithTextLabels(moons.Labels())
	first, svc := moons.ClassNames()[0], krein.SVC(krein.RBF(1))
	wary := krein.Must(krein.Threshold(svc.Probabilities(1)).Probability(first, 0.9).Fit(ctx, moons))
	inside := krein.Must(krein.OneClassSVM(krein.RBF(1)).Fit(ctx, moons))
	importance := krein.PermutationImportance(wary)
	far := dataOf(nil, []float64{9, 9}, []float64{-9, 9})
	for want, result := range map[string]any{
		"predicting " + first + " above the probability 0.9": wary,
		"with 2 outliers":           krein.Must(inside.Predict(ctx, far)),
		"drop in accuracy (from 0.": krein.Must(importance.Run(ctx, moons)),
		"rise in log loss (from 0.": krein.Must(importance.Metric(krein.LogLoss()).Run(ctx, moons)),
	} {
		if got := fmt.Sprint(result); !strings.Contains(got, want) {
			t.Errorf("%q does not say %q", got, want)
		}
	}
}
