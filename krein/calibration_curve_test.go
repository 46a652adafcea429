package krein_test

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// logOddsModel returns a classifier of data whose log-odds are its one feature.
func logOddsModel(ctx context.Context, data *krein.Data) *krein.Network {
	arch := krein.Inputs(1).Dense(1, krein.Identity())
	start := krein.Must(arch.WithWeights([]mat.Matrix{mat.NewDense(1, 1, []float64{1})}, nil))
	return krein.Must(arch.Trainer(krein.LogisticLoss()).From(start).Steps(0).Fit(ctx, data))
}

// The figures are those of calibration_curve in scikit-learn 1.9.1.
func TestTheCalibrationCurveMatchesScikitLearn(t *testing.T) {
	x, y := mat.NewVecDense(60, nil), make([]float64, 60)
	for row := range y {
		i := float64(row)
		x.SetVec(row, 3*math.Sin(1.3*i))
		if x.AtVec(row)+2*math.Cos(5*i*i) > 0 {
			y[row] = 1
		}
	}
	data := krein.Must(krein.NewData(x, y))
	model := logOddsModel(t.Context(), data)
	p := krein.Must(model.Predict(t.Context(), data))
	curve := krein.Must(p.Calibration(data, "1", 4))
	expectEntries(t, "observed", mat.NewVecDense(4, curve.Observed), 1e-11,
		0.0454545454545, 0.571428571429, 0.75, 0.913043478261)
	expectEntries(t, "predicted", mat.NewVecDense(4, curve.Predicted), 1e-11,
		0.0993001733359, 0.368712286563, 0.614844854683, 0.90277277495)

	weights := make([]float64, 60)
	weights[1], weights[2], weights[3] = 2, 1, 1
	repeated := data.Rows(1, 1, 2, 3)
	want := krein.Must(krein.Must(model.Predict(t.Context(), repeated)).Calibration(repeated, "0", 4))
	if got := krein.Must(p.Calibration(data.WithWeights(weights), "0", 4)); got.String() != want.String() {
		t.Errorf("weights give\n%v\nand repeated rows\n%v", got, want)
	}
	expectError(t, errorOf(p.Calibration(data, "2", 4)), "no such class")
	expectError(t, errorOf(p.Calibration(data, "1", 0)), "bins")
	plain := krein.Must(krein.Must(krein.SVC(krein.Linear()).Fit(t.Context(), data)).Predict(t.Context(), data))
	expectError(t, errorOf(plain.Calibration(data, "1", 4)), "Calibrate")
}
