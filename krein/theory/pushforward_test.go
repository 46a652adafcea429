package theory_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/theory"
)

func shortVectors(random *rand.Rand, count, dim int) [][]float64 {
	vectors := make([][]float64, count)
	for k := range vectors {
		for range dim {
			vectors[k] = append(vectors[k], random.Float64()-0.5)
		}
	}
	return vectors
}

var pushable = []struct {
	activation krein.Activation
	sigma      func(float64) float64
}{
	{krein.Erf(), math.Erf},
	{krein.Tanh(), math.Tanh},
	{krein.Logistic(), func(t float64) float64 { return 1 / (1 + math.Exp(-t)) }},
}

func TestPushForwardOfAProduct(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 90 {
		c, dim, m := pushable[trial%len(pushable)], 1+random.IntN(3), 1+random.IntN(4)
		mu, vectors := shortVectors(random, 1, dim)[0], shortVectors(random, m, dim)
		want := c.sigma(krein.Must(theory.InnerProduct(mu, vectors...)))
		got := krein.Must(krein.Must(theory.PushForward(c.activation, dim, 41)).Product(mu, vectors...))
		if !(math.Abs(got-want) <= 1e-13) {
			t.Errorf("%v of %d vectors in %d dimensions: got %g, want %g", c.activation, m, dim, got, want)
		}
	}
}

func TestPushForwardOfAWeightedSum(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 30 {
		c, units, dim := pushable[trial%len(pushable)], 1+random.IntN(2), 1+random.IntN(2)
		weights, mu := shortVectors(random, 1, units)[0], shortVectors(random, 1, dim)[0]
		u, shared := shortVectors(random, units, dim), shortVectors(random, random.IntN(3), dim)
		sum := 0.0
		for j, weight := range weights {
			sum += weight * krein.Must(theory.InnerProduct(mu, append([][]float64{u[j]}, shared...)...))
		}
		metric, vectors, err := theory.Stack(weights, u, mu, shared...)
		if err != nil {
			t.Fatal(err)
		}
		got := krein.Must(krein.Must(theory.PushForward(c.activation, units*dim, 25)).Product(metric, vectors...))
		if !(math.Abs(got-c.sigma(sum)) <= 1e-13) {
			t.Errorf("%v of %d units: got %g, want %g", c.activation, units, got, c.sigma(sum))
		}
	}
}

func TestPushForwardRefusals(t *testing.T) {
	second := func(_ any, err error) error { return err }
	e, one := krein.Must(theory.PushForward(krein.Tanh(), 1, 5)), []float64{1}
	_, _, stackErr := theory.Stack(one, nil, one)
	for want, err := range map[string]error{
		"at least one vector":   second(theory.InnerProduct(one)),
		"2 entries where 1":     second(theory.InnerProduct(one, []float64{1, 2})),
		"is NaN":                second(e.Features([]float64{math.NaN()})),
		"overflow":              second(e.Metric([]float64{1e200})),
		"beyond its radius":     second(e.Product(one, []float64{2})),
		"no term 3":             second(e.Index(3)),
		"SmoothReLU":            second(theory.PushForward(krein.ReLU(), 2, 3)),
		"entries, not 0":        second(theory.PushForward(krein.Erf(), 0, 3)),
		"a weight for each vec": stackErr,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want mention of %q", err, want)
		}
	}
	if _, err := theory.PushForward(krein.Erf(), 1000, 9); !errors.Is(err, krein.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func ExamplePushForward() {
	tanh := krein.Must(theory.PushForward(krein.Tanh(), 2, 3))
	for i, gamma := range krein.Must(tanh.Metric([]float64{1, 1})) {
		fmt.Printf("%v %.3f\n", krein.Must(tanh.Index(i)), gamma)
	}
	// Output:
	// [1 0] 1.000
	// [0 1] 1.000
	// [3 0] -0.333
	// [2 1] -1.000
	// [1 2] -1.000
	// [0 3] -0.333
}

func ExampleInnerProduct() {
	metric, neutral := []float64{1, -1}, []float64{3, 3}
	fmt.Println(theory.InnerProduct(metric, neutral, neutral))
	fmt.Println(theory.InnerProduct(metric, neutral, []float64{2, 1}, []float64{1, 4}))
	// Output:
	// 0 <nil>
	// -6 <nil>
}
