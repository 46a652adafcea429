package krein_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// wavy has four features, and labels that a function of them is cut into.
func wavy(n int, seed uint64, label func(float64) float64) *krein.Data {
	data, y := normalData(n, 4, 1, seed), make([]float64, n)
	for i := range y {
		y[i] = label(math.Sin(data.X().At(i, 0)) + data.X().At(i, 1)*data.X().At(i, 2)/2)
	}
	return data.WithLabels(y)
}

func twoWays(v float64) float64 { return math.Copysign(1, v) }

// The reference forms the whole matrix from gonum's eigenvectors, and gives it to an ordinary SVM.
func TestRankFollowsItsDefinition(t *testing.T) {
	const rank = 12
	kernel := krein.Sigmoid(0.3, 0.5)
	// A small matrix is decomposed whole. The vectors of a larger one are good to a tenth of τ, and so are its scores.
	for n, tolerance := range map[int]float64{100: 1e-5, 640: 0.02} {
		train, test := wavy(n, 1, twoWays), wavy(50, 2, twoWays)
		k := krein.Must(kernel.Gram(t.Context(), train))
		var decomposition mat.EigenSym
		var vectors, scaled, repaired, along, back, want mat.Dense
		decomposition.Factorize(k, true)
		decomposition.VectorsTo(&vectors)
		values, u := decomposition.Values(nil), vectors.Slice(0, n, 0, rank)
		shift := -values[rank]
		scaled.Mul(u, mat.NewDiagDense(rank, values[:rank]))
		repaired.Mul(&scaled, u.T())
		repaired.Apply(func(i, j int, v float64) float64 { return k.At(i, j) - 2*v }, &repaired)
		for i := range n {
			repaired.Set(i, i, repaired.At(i, i)+shift)
		}
		ordinary := krein.SVC(krein.Precomputed()).C(0.1).Tolerance(1e-9)
		plain := krein.Must(ordinary.Fit(t.Context(), krein.Must(krein.FromGram(&repaired, train.Y()))))
		along.Mul(u.T(), plain.Coefficients())
		back.Mul(u, &along)
		back.Apply(func(i, _ int, v float64) float64 { return plain.Coefficients().At(i, 0) - 2*v }, &back)
		want.Mul(krein.Must(kernel.Cross(t.Context(), test, train)), &back)
		want.Apply(func(_, _ int, v float64) float64 { return v + plain.Biases()[0] }, &want)

		model := krein.Must(krein.KreinSVC(kernel).C(0.1).Tolerance(1e-9).Rank(rank).Fit(t.Context(), train))
		expectNear(t, "τ", model.RankShift(), shift, tolerance*shift)
		if got := scoresOn(t, model, test); model.Rank() != rank || !mat.EqualApprox(got, &want, tolerance) {
			t.Errorf("on %d rows %v scores\n%v, want\n%v", n, model, got, mat.Formatted(&want, mat.Excerpt(5)))
		}
	}
}

// A cubic in four features has 35 monomials, so a rank of 40 leaves nothing out.
func TestAHighEnoughRankIsTheExactMachine(t *testing.T) {
	kernel := krein.PolynomialKernel(3, 0.3, -0.5)
	weights := slices.Repeat([]float64{0, 1, 2.5, 1}, 220)
	for name, c := range map[string]struct {
		recipe krein.SVMRecipe
		data   *krein.Data
	}{
		"weighted": {krein.KreinSVC(kernel).C(0.1), wavy(880, 1, twoWays).WithWeights(weights)},
		"many classes": {
			krein.KreinSVC(kernel).C(0.1), wavy(650, 1, func(v float64) float64 { return math.Round(math.Tanh(v)) }),
		},
		"regression": {krein.KreinSVR(kernel).C(0.1), wavy(650, 1, math.Tanh)},
	} {
		recipe, test := c.recipe.Tolerance(1e-6), wavy(20, 2, twoWays)
		low, exact := krein.Must(recipe.Rank(40).Fit(t.Context(), c.data)), krein.Must(recipe.Fit(t.Context(), c.data))
		got, want := krein.Must(low.DecisionValues(t.Context(), test)),
			krein.Must(exact.DecisionValues(t.Context(), test))
		if low.RankShift() != 0 || !mat.EqualApprox(got, want, 1e-4) {
			t.Errorf("%s: %v gives\n%v, want\n%v", name, low, got, want)
		}
	}
}

func TestRankUpToTakesTheLeastRankWithinTheBound(t *testing.T) {
	kernel, data := krein.Sigmoid(0.3, 0.5), wavy(200, 1, twoWays)
	values := krein.Must(kernel.Spectrum(t.Context(), data)).Values()
	for _, c := range []float64{0.01, 1, 1000} {
		want, _ := slices.BinarySearch(values, -0.2/c)
		model := krein.Must(krein.KreinSVC(kernel).C(c).RankUpTo(150, 0.2).Fit(t.Context(), data))
		if model.Rank() != want || strings.Contains(model.String(), "higher rank") {
			t.Errorf("with C = %v want the rank %d and no advice, got %v", c, want, model)
		}
		expectNear(t, "τ", model.RankShift(), -values[want], 1e-10)
	}
	capped := krein.Must(krein.KreinSVC(kernel).C(10).RankUpTo(3, 0.2).Fit(t.Context(), data))
	if capped.Rank() != 3 || !strings.Contains(capped.String(), "a higher rank would help") {
		t.Errorf("got %v", capped)
	}
	expectError(t, errorOf(krein.SVC(kernel).Rank(3).Fit(t.Context(), data)), "KreinSVC")
	expectError(t, errorOf(krein.KreinSVC(kernel).Rank(0).Fit(t.Context(), data)), "Rank(0)")
}

func TestRankFitsWhereTheExactMachineIsRefused(t *testing.T) {
	var entries atomic.Int64
	kernel := krein.KernelFunc("cubic", func(x, z []float64) float64 {
		entries.Add(1)
		inner := 0.3*(x[0]*z[0]+x[1]*z[1]+x[2]*z[2]) - 0.5
		return inner * inner * inner
	})
	data := wavy(1200, 1, twoWays)
	ctx := krein.WithMemoryLimit(t.Context(), 8<<20) // the Gram matrix alone is 11 MiB
	_, err := krein.KreinSVC(kernel).Fit(ctx, data)
	if expectError(t, err, "Rank"); !errors.Is(err, krein.ErrTooLarge) || entries.Load() > 0 {
		t.Errorf("got %v after %d entries", err, entries.Load())
	}
	model := krein.Must(krein.KreinSVC(kernel).C(0.1).Rank(8).Fit(ctx, data)) // it has 7 negative eigenvalues
	accuracy := krein.Must(krein.Accuracy().Of(ctx, model, wavy(300, 2, twoWays)))
	if model.Rank() != 7 || accuracy < 0.8 {
		t.Errorf("%v has the accuracy %v", model, accuracy)
	}
}
