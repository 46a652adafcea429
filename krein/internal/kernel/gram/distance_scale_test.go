package gram

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/pairwise"
)

// scaledSamples returns the same 20 samples of 5 × 2 random numbers, times scale, as every kind that has a distance.
func scaledSamples(scale float64) (series *dataset.Series, sets, dense, sparse Samples) {
	random := rand.New(rand.NewPCG(1, 2))
	all := linalg.Wrap(20, 10, lists.Make(200, func(int) float64 { return scale * random.NormFloat64() }))
	items := lists.Make(all.Rows, func(i int) linalg.Matrix { return linalg.Wrap(5, 2, all.Row(i)) })
	sparse = dataset.NewVectors(rows.Set{Sparse: rows.Set{Dense: all}.Compress()})
	return &dataset.Series{Items: items}, &dataset.PointSets{Items: items}, dataset.Dense(all), sparse
}

func TestDistancesAreProportionalToTheirSamples(t *testing.T) {
	distances := func(scale float64) (all []float64) {
		series, sets, dense, sparse := scaledSamples(scale)
		kernels := []Kernel{
			{Kind: DTW, Params: []float64{0.4, 0}}, {Kind: DTW, Params: []float64{1, 1}}, {Kind: Hausdorff},
			{Kind: Euclidean}, {Kind: Euclidean}, {Kind: Euclidean},
		}
		for k, x := range []Samples{series, series, sets, series, dense, sparse} {
			m, err := Matrix(t.Context(), kernels[k], x, x)
			if err != nil {
				t.Fatalf("%v at the scale %g: %v", kernels[k], scale, err)
			}
			all = append(all, m.Data...)
		}
		_, along, err := pairwise.WarpingPath(t.Context(), series.Items[0].Data, series.Items[1].Data, 2, 0.4)
		if err != nil {
			t.Fatal(err)
		}
		return append(all, along)
	}
	want := distances(1)
	for _, scale := range []float64{1e-300, 1e-170, 1e-158, 1e-120, 1e154, 1e300} {
		for at, got := range distances(scale) {
			if !(math.Abs(got/scale-want[at]) <= 1e-13*want[at]) {
				t.Fatalf("at the scale %g, distance %d is %g, want %g", scale, at, got, scale*want[at])
			}
		}
	}
}

func TestDTWSeesATinyDifferenceAndRefusesAnInfiniteOne(t *testing.T) {
	between := func(x, z []float64) (linalg.Matrix, error) {
		series := &dataset.Series{Items: []linalg.Matrix{linalg.Wrap(2, 1, x), linalg.Wrap(2, 1, z)}}
		return Matrix(t.Context(), Kernel{Kind: DTW, Params: []float64{1, 0}}, series, series)
	}
	if m, err := between([]float64{1, 1e-200}, []float64{1, 0}); err != nil || m.At(0, 1) != 1e-200 {
		t.Errorf("got %v, want 1e-200: %v", m.Data, err)
	}
	x, z := []float64{1e308, 1e308}, []float64{-1e308, -1e308}
	if m, err := between(x, z); err == nil {
		t.Errorf("a distance beyond float64 is given as %v", m.Data)
	}
	if _, distance, err := pairwise.WarpingPath(t.Context(), x, z, 1, 1); err == nil {
		t.Errorf("a path's distance beyond float64 is given as %v", distance)
	}
}
