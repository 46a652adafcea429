package pairwise

import (
	"math"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

func TestKnownAnswers(t *testing.T) {
	ctx := t.Context()
	got := linalg.New(1, 1)
	expect := func(name string, err error, want float64) {
		t.Helper()
		if err != nil || got.At(0, 0) != want {
			t.Errorf("%s = %v, %v; want %v", name, got.At(0, 0), err, want)
		}
	}
	expect("kitten", Levenshtein(ctx, got, []string{"kitten"}, []string{"sitting"}), 3)
	expect("code points", Levenshtein(ctx, got, []string{"Kreĭn"}, []string{"Krein"}), 1)

	local := Aligner{Substitution: BLOSUM62(), Open: 5, Extend: 2}
	expect("local", local.Scores(ctx, got, []string{"HEAGAWGHEE"}, []string{"PAWHEAE"}), 23)
	global := Aligner{Substitution: MatchMismatch(2, -3), Open: 2.5, Extend: 0.5, Global: true}
	expect("global", global.Scores(ctx, got, []string{"ACGTTTA"}, []string{"ACGA"}), 4*2-3.5)

	x, z := [][]float64{{0, 1, 0, 0}}, [][]float64{{0, 0, 1, 0}}
	expect("DTW with no warping", DTW(ctx, got, x, z, 1, 0), math.Sqrt2)
	expect("DTW within one step", DTW(ctx, got, x, z, 1, 0.01), 0)
	expect("Hausdorff", Hausdorff(ctx, got, [][]float64{{0, 0}}, [][]float64{{0, 0, 3, 4}}, 2), 2.5)
}
