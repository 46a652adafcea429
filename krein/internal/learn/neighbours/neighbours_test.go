package neighbours

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

var euclidean = gram.Kernel{Kind: gram.Euclidean}

// randomData has three classes, and whole weights from 0 to 3.
func randomData(random *rand.Rand, n int) *dataset.Set {
	x := linalg.Wrap(n, 2, lists.Make(2*n, func(int) float64 { return random.NormFloat64() }))
	return &dataset.Set{
		Samples: dataset.Dense(x),
		Y:       lists.Make(n, func(i int) float64 { return float64(i % 3) }),
		Weights: lists.Make(n, func(int) float64 { return float64(random.IntN(4)) }),
	}
}

// sortedVotes returns each class's share of the votes, from a sort of all the rows, each repeated by its weight.
func sortedVotes(train *dataset.Set, point []float64, o Options) []float64 {
	distance := func(i int) float64 { return floats.Distance(train.X().Stored(i), point, 2) }
	var copies []int
	for i, weight := range train.Weights {
		copies = append(copies, slices.Repeat([]int{i}, int(weight))...)
	}
	slices.SortFunc(copies, func(i, j int) int { return cmp.Compare(distance(i), distance(j)) })
	votes := make([]float64, 3)
	for _, i := range copies[:o.K] {
		vote := 1.0
		if o.ByDistance {
			vote /= distance(i)
		}
		votes[int(train.Y[i])] += vote
	}
	floats.Scale(1/floats.Sum(votes), votes)
	return votes
}

func TestPredictionsMatchASortOfRepeatedRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	train, test := randomData(random, 60), randomData(random, 120)
	for trial := range 16 {
		o := Options{Distance: euclidean, K: 1 + trial/4*3, ByDistance: trial&1 != 0, Regress: trial&2 != 0}
		m, err := Fit(t.Context(), o, train)
		if err != nil {
			t.Fatal(err)
		}
		p, err := m.Predict(t.Context(), test)
		if err = cmp.Or(err, m.Validate()); err != nil {
			t.Fatal(err)
		}
		for i := range test.Len() {
			got, want := p.Scores.Row(i), sortedVotes(train, test.X().Stored(i), o)
			if o.Regress {
				want = []float64{want[1] + 2*want[2]}
			}
			if !floats.EqualApprox(got, want, 1e-12) {
				t.Fatalf("trial %d: row %d has the scores %v, want %v", trial, i, got, want)
			}
		}
	}
}

func TestTiesAndExactMatches(t *testing.T) {
	line := func(x ...float64) dataset.Samples { return dataset.Dense(linalg.Wrap(len(x), 1, x)) }
	train := &dataset.Set{Samples: line(0, 2, 5), Y: []float64{10, 20, 40}}
	for _, c := range []struct {
		k        int
		at, want float64
	}{
		{1, 1, 10}, // of equally distant samples, the earlier
		{3, 2, 20}, // a sample at distance 0 outvotes the others
		{2, 3, (20 + 40.0/2) / 1.5},
	} {
		m, err := Fit(t.Context(), Options{Distance: euclidean, K: c.k, ByDistance: true, Regress: true}, train)
		if err != nil {
			t.Fatal(err)
		}
		p, err := m.Predict(t.Context(), &dataset.Set{Samples: line(c.at)})
		if err != nil || math.Abs(p.Values[0]-c.want) > 1e-12 {
			t.Errorf("%+v: got %v: %v", c, p, err)
		}
	}
	if _, err := Fit(t.Context(), Options{Distance: euclidean, K: 4, Regress: true}, train); err == nil {
		t.Error("4 neighbours were taken from 3 rows")
	}
}
