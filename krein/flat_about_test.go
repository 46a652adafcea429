package krein_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// wave is the function of that name in testdata/derivatives/make.py, times a scale.
func wave(count, start int, scale float64) []float64 {
	values := make([]float64, count)
	for k := range values {
		values[k] = scale * math.Sin(float64((start+k)*(start+k)))
	}
	return values
}

// wavyNetworks are the networks of that script.
func wavyNetworks() map[string]*krein.Network {
	image, tanh, linear := krein.Image(2, 4, 4), krein.Tanh(), krein.Identity()
	residual := func(f krein.Activation) krein.Arch {
		return image.Residual(func(b krein.Arch) krein.Arch { return b.Conv(2, 3, f).Pad(1).Groups(2) }, f).
			Residual(func(b krein.Arch) krein.Arch { return b.Conv(3, 3, f).Pad(1).Stride(2) }, f).ProjectSkip().
			GlobalAvgPool().Dense(2, linear)
	}
	nets := map[string]*krein.Network{}
	for name, arch := range map[string]krein.Arch{
		"dense":                krein.Inputs(32).Dense(5, tanh).Dense(4, krein.Logistic()).Dense(2, tanh),
		"conv":                 image.Conv(3, 3, tanh).Pad(1).AvgPool(2).Dense(2, linear),
		"conv, ReLU and max":   image.Conv(3, 3, krein.ReLU()).Pad(1).MaxPool(2).Dense(2, linear),
		"conv, tanh and max":   image.Conv(3, 3, tanh).Pad(1).MaxPool(2).Dense(2, linear),
		"max first":            image.MaxPool(2).Dense(4, krein.ReLU()).Dense(2, tanh),
		"residual":             residual(tanh),
		"residual, leaky ReLU": residual(krein.LeakyReLU(0.1)),
	} {
		weights := krein.Must(arch.Bias().Sample(1, 1, 1)).Weights()
		var biases [][]float64
		for q, w := range weights {
			rows, cols := w.Dims()
			weights[q] = mat.NewDense(rows, cols, wave(rows*cols, 200*q+1, 2/math.Sqrt(float64(cols))))
			biases = append(biases, wave(rows, 200*q+101, 0.3))
		}
		nets[name] = krein.Must(arch.Bias().WithWeights(weights, biases))
	}
	return nets
}

func coefficients(f *krein.Flat) (all []float64) {
	for i := range f.Len() {
		all = append(all, krein.Must(f.Term(i)).Coefficient)
	}
	return all
}

// expectSeries compares coefficients, of which the missing ones count as 0.
func expectSeries(t *testing.T, what string, got, want []float64) {
	t.Helper()
	got = append(slices.Clone(got), make([]float64, len(want)-len(got))...)
	if apart := floats.Distance(got, want, math.Inf(1)); !(apart <= 1e-12*max(1, floats.Norm(want, math.Inf(1)))) {
		t.Errorf("%s is off by %g", what, apart)
	}
}

func TestAboutMatchesPyTorch(t *testing.T) {
	var answers map[string]struct{ Gradient, Hessian, Series []float64 }
	if err := json.Unmarshal(krein.Must(os.ReadFile("testdata/derivatives/answers.json")), &answers); err != nil {
		t.Fatal(err)
	}
	ctx := t.Context()
	for name, net := range wavyNetworks() {
		want := answers[name]
		about := krein.Flatten(net).Output(1).Against(0).About(wave(32, 5000, 1))
		hessian, polynomial := mat.NewSymDense(32, nil), slices.Concat(want.Series[:1], want.Gradient)
		for i := range 32 {
			for j := i; j < 32; j++ {
				hessian.SetSym(i, j, want.Hessian[len(polynomial)-33])
				polynomial = append(polynomial, hessian.At(i, j))
			}
			polynomial[len(polynomial)-32+i] /= 2
		}
		for _, degree := range []int{2, 3} { // the two are computed in different ways
			f := krein.Must(about.Degree(degree).Build(ctx))
			what := fmt.Sprintf("%s, degree %d: ", name, degree)
			expectSeries(t, what+"the polynomial", coefficients(f)[:min(f.Len(), len(polynomial))], polynomial)
			expectSeries(t, what+"the gradient", f.Gradient(), want.Gradient)
			if got := f.Hessian(); got != nil && !mat.EqualApprox(got, hessian, 1e-12) {
				t.Errorf("%sthe Hessian differs", what)
			}
			far, exact := wave(32, 1, 1), 0.0
			for k, sign := range []float64{-1, 1} {
				exact += sign * scoresOn(t, net, dataOf(nil, far)).At(0, k)
			}
			value := floats.Dot(coefficients(f), krein.Must(f.Features(far)))
			report := krein.Must(f.Compare(ctx, dataOf(nil, far)))
			expectNear(t, what+"the reported error", report.MaxError(), math.Abs(value-exact), 1e-10)
			if count := krein.Must(about.Degree(degree).Count()); count != float64(f.Len()) {
				t.Errorf("%s%d terms, but Count gives %v", what, f.Len(), count)
			}
		}
		line := krein.Must(about.Along(mat.NewDense(1, 32, wave(32, 6000, 1))).Degree(5).Build(ctx))
		expectSeries(t, name+" along a direction", coefficients(line), want.Series)
		pair := krein.Must(about.AlongColumns(21, 6).Degree(2).Build(ctx))
		expectSeries(t, name+" along two columns", coefficients(pair), []float64{
			want.Series[0], want.Gradient[21], want.Gradient[6],
			hessian.At(21, 21) / 2, hessian.At(21, 6), hessian.At(6, 6) / 2,
		})
	}
}

// The metric and the weights are those of the same network with another first layer.
func TestAboutIsTheFormOfTheShiftedNetwork(t *testing.T) {
	ctx, x, v := t.Context(), []float64{0.3, -1, 2}, mat.NewDense(2, 3, []float64{1, 0, 2, -1, 1, 0})
	arch := func(inputs int) krein.Arch {
		return krein.Inputs(inputs).Dense(2, krein.Erf()).Dense(1, krein.Tanh()).Bias()
	}
	net := krein.Must(arch(3).Sample(1, 1, 1))
	weights, biases := net.Weights(), net.Biases()
	for unit := range biases[0] {
		biases[0][unit] += floats.Dot(mat.Row(nil, unit, weights[0]), x)
	}
	var first mat.Dense
	first.Mul(weights[0], v.T())
	shifted := krein.Must(arch(2).WithWeights([]mat.Matrix{&first, weights[1]}, biases))
	for _, cut := range []func(krein.Flattening) krein.Flattening{
		func(f krein.Flattening) krein.Flattening { return f.Degree(2) },
		func(f krein.Flattening) krein.Flattening { return f.Degree(6).FanIn() },
		func(f krein.Flattening) krein.Flattening { return f.Order(2) },
	} {
		got := krein.Must(cut(krein.Flatten(net).About(x).Along(v)).Build(ctx))
		want := krein.Must(cut(krein.Flatten(shifted)).Build(ctx))
		expectSeries(t, got.Name()+": g", got.Metric(), want.Metric())
		expectSeries(t, got.Name()+": w", got.Weights(), want.Weights())
		row := []float64{0.3 + 0.5 + 0.25, -1 - 0.25, 2 + 1} // u = (0.5, −0.25)
		features := krein.Must(want.Features([]float64{0.5, -0.25}))
		expectSeries(t, got.Name()+": φ", krein.Must(got.Features(row)), features)
	}
}

func TestALinearFormIsExactUpToTheNearestKink(t *testing.T) {
	ctx, x, nets := t.Context(), wave(32, 5000, 1), wavyNetworks()
	for _, name := range []string{"conv, ReLU and max", "residual, leaky ReLU"} {
		about := krein.Flatten(nets[name]).Output(1).About(x).Degree(4)
		f := krein.Must(about.Build(ctx))
		if f.Len() != 33 || f.Hessian() != nil || f.Lost() > 0 || !strings.Contains(f.String(), "exact up to") {
			t.Errorf("%s: %v", name, f)
		}
		nearest := math.Inf(1)
		for j := range x {
			axis := krein.Must(about.AlongColumns(j).Build(ctx))
			var rows [][]float64
			for _, step := range []float64{-0.999, 0.999, -1.001, 1.001} {
				rows = append(rows, slices.Clone(x))
				rows[len(rows)-1][j] += step * axis.KinkDistance()
			}
			report := krein.Must(f.Compare(ctx, dataOf(nil, rows...)))
			if outside := report.Outside(); len(outside) == 0 || outside[0] < 2 || max(report.Errors()[0],
				report.Errors()[1]) > 1e-13 {
				t.Errorf("%s, column %d: the rows %v are outside, and the errors %v", name, j, outside, report.Errors())
			}
			nearest = min(nearest, axis.KinkDistance())
		}
		if d := f.KinkDistance(); d > nearest || d < nearest/math.Sqrt(32) {
			t.Errorf("%s: the nearest kink is at %v, but at %v along an axis", name, d, nearest)
		}
	}

	// relu(3a + 4b) + relu(a − 10), whose kinks are 2.2 and 9 away from (1, 2).
	net := krein.Must(krein.Inputs(2).Dense(2, krein.ReLU()).Dense(1, krein.Identity()).Bias().WithWeights(
		[]mat.Matrix{mat.NewDense(2, 2, []float64{3, 4, 1, 0}), mat.NewDense(1, 2, []float64{1, 1})},
		[][]float64{{0, -10}, {0}}))
	f := krein.Must(krein.Flatten(net).About([]float64{1, 2}).Degree(1).Build(ctx))
	expectNear(t, "the distance", f.KinkDistance(), 2.2, 1e-15)
	expectNear(t, "the score", scoresOn(t, f, dataOf(nil, []float64{9, 100})).At(0, 0), 427, 1e-15)
	expectError(t, errorOf(f.Predict(ctx, dataOf(nil, []float64{12, 0}))), "switches")
	if on := krein.Must(krein.Flatten(net).About([]float64{10, 0}).Degree(1).Build(ctx)); on.KinkDistance() != 0 ||
		!slices.Equal(on.Gradient(), []float64{3, 4}) || !strings.Contains(on.String(), "on a kink") {
		t.Errorf("%v has the gradient %v", on, on.Gradient())
	}
}

func TestAHighDegreeAlongAFewColumns(t *testing.T) {
	ctx, x := t.Context(), wave(300, 1, 1)
	net := krein.Must(krein.Inputs(300).Dense(8, krein.Erf()).Dense(1, krein.Identity()).Sample(4, 0, 1))
	f := krein.Must(krein.Flatten(net).About(x).AlongColumns(7, 250).Degree(40).Build(ctx))
	moved, aside := slices.Clone(x), wave(300, 2, 1)
	moved[7], moved[250] = 6, -5
	report := krein.Must(f.Compare(ctx, dataOf(nil, moved, aside)))
	if report.Errors()[0] > 1e-12 || !slices.Equal(report.Outside(), []int{1}) {
		t.Errorf("the errors are %v, and the rows %v outside", report.Errors(), report.Outside())
	}
	expectError(t, errorOf(f.Predict(ctx, dataOf(nil, aside))), "does not vary")
	if term := krein.Must(f.Term(4)); term.Name != "Δx₇·Δx₂₅₀" || !slices.Equal(term.Powers, []int{1, 1}) {
		t.Errorf("term 4 is %#v", term)
	}

	path := filepath.Join(t.TempDir(), "flat.krein")
	if err := krein.Save(path, f); err != nil {
		t.Fatal(err)
	}
	loaded := krein.Must(krein.Load[*krein.Flat](path))
	if !slices.Equal(krein.Must(loaded.Compare(ctx, dataOf(nil, moved, aside))).Errors(), report.Errors()) ||
		savedBytes(t, f)[len("KREINLAB")] != 2 {
		t.Error("the loaded form differs, or its file is not of format 2")
	}
}

func TestStrongestRanksNamedTermsWhateverTheUnits(t *testing.T) {
	ctx := t.Context()
	for _, unit := range []float64{1, 1e-9} {
		// (a + 2b)² = 9 + 6Δa + 12Δb + Δa² + 4ΔaΔb + 4Δb² about (1, 1).
		data := dataOf([]float64{0, 1, 2}, []float64{4, unit}, []float64{-2, 2 * unit}, []float64{1e6, 0}).
			WithNames("age", "dose").WithWeights([]float64{1, 1, 0})
		square := krein.Inputs(2).Dense(1, krein.Polynomial(0, 0, 1))
		start := krein.Must(square.WithWeights([]mat.Matrix{mat.NewDense(1, 2, []float64{1, 2 / unit})}, nil))
		net := krein.Must(square.Trainer(krein.SquaredLoss()).From(start).Steps(0).Fit(ctx, data))
		f := krein.Must(krein.Flatten(net).About([]float64{1, unit}).Degree(2).Build(ctx))
		sizes := map[string]float64{
			"1": 9, "Δage": 18, "Δdose": 12 / math.Sqrt2, "Δage²": 9, "Δage·Δdose": 12 / math.Sqrt2,
			"Δdose²": 4 / math.Sqrt2,
		}
		ranked := krein.Must(f.Strongest(ctx, data.Columns(1, 0), 100))
		for place, term := range ranked {
			expectNear(t, term.Name, term.Size, sizes[term.Name], 1e-12)
			if place > 0 && term.Size > ranked[place-1].Size {
				t.Errorf("out of order:\n%v", ranked)
			}
			if term.Index == 4 {
				expectNear(t, "the mean of "+term.Name, term.Mean, -6, 1e-12)
			}
		}
		if len(ranked) != 6 {
			t.Errorf("the terms are\n%v", ranked)
		}
	}
}

func TestAboutRefusesBadArguments(t *testing.T) {
	ctx, x := t.Context(), wave(32, 1, 1)
	f := krein.Flatten(wavyNetworks()["conv, ReLU and max"]).Output(0)
	twice := mat.NewDense(2, 32, slices.Concat(x, wave(32, 1, 1e6)))
	for want, recipe := range map[string]krein.Flattening{
		"point of About has 3 features": f.About(x[:3]).Degree(1),
		"point of About has 0 features": f.About(nil).Degree(1),
		"NaN":                           f.About(append(x[:31:31], math.NaN())).Degree(1),
		"from 0 to 31":                  f.AlongColumns(-1).Degree(1),
		"at most once":                  f.AlongColumns(1, 1).Degree(1),
		"at least one column":           f.AlongColumns().Degree(1),
		"not both":                      f.AlongColumns(1).Along(twice).Degree(1),
		"a row for each direction":      f.Along(twice.T()).Degree(1),
		"not linearly independent":      f.Along(twice).Degree(1),
		"is zero":                       f.Along(mat.NewDense(1, 32, nil)).Degree(1),
		"other than 0":                  f.About(x).Against(0).Degree(1),
		"AvgPool":                       f.About(x).Order(1),
		"overflows at the point":        f.About(wave(32, 1, math.MaxFloat64)).Degree(1),
	} {
		expectError(t, errorOf(recipe.Build(ctx)), want)
	}
	for bytes, want := range map[int64]string{5000: "shared weights", 16_000: "gradient of every unit"} {
		err := errorOf(f.About(x).Degree(1).Build(krein.WithMemoryLimit(ctx, bytes)))
		if expectError(t, err, want); !errors.Is(err, krein.ErrTooLarge) {
			t.Errorf("%v is not ErrTooLarge", err)
		}
	}
}
