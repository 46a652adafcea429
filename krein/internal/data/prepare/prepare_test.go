package prepare

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

func TestScalersCountRowsByWeight(t *testing.T) {
	// The weighted mean is 1 and the variance 3. The last row does not count.
	train := dataset.Set{Samples: dataset.Dense(linalg.Wrap(3, 1, []float64{0, 4, 8})), Weights: []float64{3, 1, 0}}
	root := math.Sqrt(3)
	for target, want := range map[Target][]float64{
		{}: {-1 / root, 3 / root, 7 / root}, {Low: -1, High: 1}: {-1, 1, 3},
	} {
		scaled := train
		scaler, err := FitScaler(t.Context(), target, &train)
		if err == nil {
			err = scaler.Apply(t.Context(), &scaled)
		}
		if got := scaled.X().Dense.Data; err != nil || !floats.EqualApprox(got, want, 1e-14) {
			t.Errorf("%v: got %v and %v, want %v", target, got, err, want)
		}
	}
}

func TestDoubleCentringGivesInnerProductsAboutTheMean(t *testing.T) {
	m := linalg.Wrap(3, 3, []float64{0, 1, 5, 1, 0, 4, 5, 4, 0}) // between the points −2, −1 and 3
	if err := HalfSquare(m); err != nil {
		t.Fatal(err)
	}
	CentreRows(m, ColumnMeans(m))
	if want := []float64{4, 2, -6, 2, 1, -3, -6, -3, 9}; !floats.EqualApprox(m.Data, want, 1e-14) {
		t.Errorf("got %v, want %v", m.Data, want)
	}
}
