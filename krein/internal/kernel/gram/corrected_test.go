package gram

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

func TestCorrectedAndRescaledSourcesMatchTheirFormula(t *testing.T) {
	const n, shift = 40, 0.7
	random := rand.New(rand.NewPCG(1, 2))
	x, u := randomRows(random, n, 3, 1, 1).Matrix(), randomRows(random, 2, n, 1, 1).Matrix()
	factors := randomRows(random, 1, n, 1, 1).Stored(0)
	k, err := Bind(t.Context(), Kernel{Kind: Linear}, dataset.Dense(x), dataset.Dense(x))
	if err != nil {
		t.Fatal(err)
	}
	source := Rescale(Correct(Times(k, -2), u, []float64{3, -0.5}, shift), factors)
	expect := func(what string, got float64, i, j int) {
		want := -2*floats.Dot(x.Row(i), x.Row(j)) + 3*u.At(0, i)*u.At(0, j) - 0.5*u.At(1, i)*u.At(1, j)
		want = (want + shift*indicator(i == j)) * factors[i] * factors[j]
		if math.Abs(got-want) > 1e-12 {
			t.Fatalf("%s: entry (%d, %d) is %v, want %v", what, i, j, got, want)
		}
	}

	left, right, again, asked := random.Perm(n), random.Perm(n), []int{5, 9, 5, 0, 31}, random.Perm(n)
	block := linalg.New(n, len(again))
	if err := source.Select(left, right).Select(nil, again).Fill(t.Context(), block, asked); err != nil {
		t.Fatal(err)
	}
	for at, got := range block.Data {
		expect("Fill", got, left[asked[at/block.Cols]], right[again[at%block.Cols]])
	}

	square := source.Select(again, again)
	whole, err := Whole(t.Context(), square)
	if err != nil {
		t.Fatal(err)
	}
	for at, got := range whole.Data {
		expect("FillSymmetric", got, again[at/whole.Cols], again[at%whole.Cols])
	}
	for i, got := range square.Diagonal() {
		expect("Diagonal", got, again[i], again[i])
	}
}

func TestASeparatedCorrectionAddsUpToTheWhole(t *testing.T) {
	const n = 30
	random := rand.New(rand.NewPCG(3, 4))
	k, u := randomRows(random, n, n, 1, 1).Matrix(), randomRows(random, 2, n, 1, 1).Matrix()
	linalg.MirrorLower(k)
	some := random.Perm(n)[:20]
	source := Correct(FromMatrix(k), u, []float64{3, -0.5}, 0.7).Select(some, some)
	at, values := []int{4, 17, 4}, []float64{2, -1, 0.25}
	product := func(s Source) []float64 {
		rows, y := linalg.New(len(at), len(some)), make([]float64, len(some))
		if err := s.Fill(t.Context(), rows, at); err != nil {
			t.Fatal(err)
		}
		linalg.MulVec(y, rows, linalg.Trans, values)
		return y
	}
	base, addCorrection := Separate(source)
	got := product(base)
	addCorrection(got, at, values)
	if want := product(source); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}
