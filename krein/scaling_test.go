package krein_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kreinlab/kreinlab/krein"
)

func TestAColumnConstantUpToRoundingIsNotStretched(t *testing.T) {
	for _, scaling := range []krein.Scaling{krein.Standardise(), krein.ScaleTo(-1, 1)} {
		for _, value := range []float64{0.3, -0.3, 3e-20, 1.7e9} {
			train := dataOf(nil, []float64{value}, []float64{math.Nextafter(value, 1)}, []float64{value})
			_, test := scaling.FitApply(train, dataOf(nil, []float64{value + 0.5}))
			expectNear(t, scaling.String(), test.X().At(0, 0), 0.5, 1e-6)
		}
		huge := dataOf(nil, []float64{3e20}, []float64{math.Nextafter(3e20, 1)})
		scaled, _ := scaling.FitApply(huge, huge)
		expectNear(t, "what is left of a huge constant's rounding", scaled.X().At(1, 0), scaled.X().At(0, 0), 2e-3)

		for _, ends := range [][2]float64{{1e-300, 2e-300}, {1e15, 1e15 + 4}} {
			varying := dataOf(nil, ends[:1], ends[1:])
			scaled, _ := scaling.FitApply(varying, varying)
			expectNear(t, "a column that does vary", scaled.X().At(1, 0), 1, 1e-12)
		}
	}
}

func TestStandardiseCentresManyTimestamps(t *testing.T) {
	data := tabulated(100_000, 1, func(i, _ int) float64 { return 1.7e12 + float64(i%2) })
	scaled, _ := krein.Standardise().FitApply(data, data)
	mean, variance := stat.PopMeanVariance(mat.Col(nil, 0, scaled.X()), nil)
	expectNear(t, "the mean", mean, 0, 1e-3) // the spacing of the numbers is 2.4e-4
	expectNear(t, "the variance", variance, 1, 1e-9)
}

// heedless is a learner and a model that ignores its context.
type heedless struct{}

func (heedless) Fit(context.Context, *krein.Data) (heedless, error) { return heedless{}, nil }

func (heedless) Predict(context.Context, *krein.Data) (*krein.Prediction, error) {
	return &krein.Prediction{}, nil
}

func TestAPipelineScalesUnderItsContext(t *testing.T) {
	recipe, data := krein.Pipeline(krein.Standardise(), heedless{}), storedSparsely(t, normalData(50, 40, 0.1, 1))
	model := krein.Must(recipe.Fit(t.Context(), data))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, ctx := range map[error]context.Context{
		context.Canceled: cancelled, krein.ErrTooLarge: krein.WithMemoryLimit(t.Context(), 1000),
	} {
		for _, err := range []error{errorOf(recipe.Fit(ctx, data)), errorOf(model.Predict(ctx, data))} {
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
	}
}

func TestAJointScalingTreatsAllValuesAsOneFeature(t *testing.T) {
	data := krein.Wine().Sample(20, 1)
	data = data.WithWeights(slices.Repeat([]float64{1, 0, 3, 0.5}, 5))
	var values, weights, counted []float64
	for i, weight := range data.Weights() {
		row := mat.Row(nil, i, data.X())
		values, weights = append(values, row...), append(weights, slices.Repeat([]float64{weight}, len(row))...)
		if weight > 0 {
			counted = append(counted, row...)
		}
	}
	mean, deviation := stat.PopMeanStdDev(values, weights)
	least, most := slices.Min(counted), slices.Max(counted)
	standard, _ := krein.Standardise().Jointly().FitApply(data, data)
	unit, _ := krein.ScaleTo(0, 1).Jointly().FitApply(data, data)
	for at, value := range values {
		i, j := at/data.Width(), at%data.Width()
		expectNear(t, "standardised", standard.X().At(i, j), (value-mean)/deviation, 1e-13)
		expectNear(t, "scaled", unit.X().At(i, j), (value-least)/(most-least), 1e-13)
	}
}

func TestAJointScalingTakesOnlyTablesOfCompleteNumbers(t *testing.T) {
	table := func(cell string) *krein.Data {
		return krein.Must(krein.FromTable([]string{"a", "b"}, [][]string{{"0", "2"}, {"8", cell}}))
	}
	scaling := krein.ScaleTo(0, 1).Jointly()
	scaled := krein.Must(krein.Must(scaling.FitStep(t.Context(), table("4"))).Transform(t.Context(), table("4")))
	if want := mat.NewDense(2, 2, []float64{0, 0.25, 1, 0.5}); !mat.Equal(scaled.X(), want) {
		t.Errorf("got %v", scaled.X())
	}
	expectError(t, errorOf(scaling.FitStep(t.Context(), table(""))), "Impute")
}
