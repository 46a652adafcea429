package spectral

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

func dense(m linalg.Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Clone().Data) }

// The matrix is built from its spectrum, so each repair is known in closed form.
func TestRepairsActOnTheEigenvalues(t *testing.T) {
	for _, negative := range []int{0, 30, 55, 56, 90, 110} {
		t.Run(fmt.Sprint(negative, " negative"), func(t *testing.T) { checkRepairs(t, negative) })
	}
}

func checkRepairs(t *testing.T, negative int) {
	const n = 110
	random, noise := rand.New(rand.NewPCG(1, 2)), linalg.New(n, n)
	for i := range noise.Data {
		noise.Data[i] = random.NormFloat64()
	}
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(dense(noise))
	qr.QTo(&q)
	build := func(f func(float64) float64) linalg.Matrix {
		d, m := mat.NewDiagDense(n, nil), linalg.New(n, n)
		for i := range n {
			d.SetDiag(i, f(float64(i-negative)/25))
		}
		mat.NewDense(n, n, m.Data).Product(&q, d, q.T())
		return m
	}
	k := build(func(d float64) float64 { return d })
	split, err := NewSplit(t.Context(), k)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := split.Vectors.Rows, min(negative, n-negative); got != want {
		t.Errorf("%d eigenvectors were found, but the smaller side has %d", got, want)
	}
	must := func(r Repaired, err error) Repaired {
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	for name, c := range map[string]struct {
		got  Repaired
		want func(float64) float64
	}{
		"flip":   {split.Reflect(1, 0), math.Abs},
		"ratio":  {split.Reflect(3, 0), func(d float64) float64 { return max(d, -3*d) }},
		"clip":   {split.Reflect(0, 0), func(d float64) float64 { return max(d, 0) }},
		"square": {must(Square(t.Context(), k)), func(d float64) float64 { return d * d }},
		"shift":  {split.Shift(), func(d float64) float64 { return d + float64(negative)/25 }},
	} {
		got, err := gram.Whole(t.Context(), c.got.Source)
		if err != nil {
			t.Fatal(err)
		}
		if !mat.EqualApprox(dense(got), dense(build(c.want)), 1e-10) {
			t.Errorf("%s gives the wrong matrix", name)
		}
		if name == "shift" {
			continue
		}
		coefficients := noise.RowRange(0, 3).Clone()
		var repaired, original mat.Dense
		repaired.Mul(dense(coefficients), dense(got))
		c.got.Restore(coefficients)
		if original.Mul(dense(coefficients), dense(k)); !mat.EqualApprox(&original, &repaired, 1e-9) {
			t.Errorf("%s: restored coefficients give other scores", name)
		}
	}
}
