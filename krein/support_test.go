package krein_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// dataOf makes Data from rows written out.
func dataOf(y []float64, rows ...[]float64) *krein.Data {
	x := mat.NewDense(len(rows), len(rows[0]), nil)
	for i, row := range rows {
		x.SetRow(i, row)
	}
	return krein.Must(krein.NewData(x, y))
}

// normalData has standard normal features, of which about the given fraction are kept and the rest are 0.
func normalData(n, width int, density float64, seed uint64) *krein.Data {
	random := rand.New(rand.NewPCG(seed, 0))
	x := mat.NewDense(n, width, nil)
	x.Apply(func(int, int, float64) float64 {
		if random.Float64() > density {
			return 0
		}
		return random.NormFloat64()
	}, x)
	return krein.Must(krein.NewData(x, nil))
}

func expectNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s = %.15g, want %.15g within %g", what, got, want, tolerance)
	}
}

func expectError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func scoresOn(t *testing.T, model krein.Model, data *krein.Data) mat.Matrix {
	t.Helper()
	p, err := model.Predict(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	return p.Scores()
}

// smallArch is a tanh network for two features.
func smallArch(outputs int) krein.Arch {
	return krein.Inputs(2).Dense(8, krein.Tanh()).Dense(outputs, krein.Identity()).Bias()
}
