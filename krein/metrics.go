package krein

import (
	"context"
	"errors"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/check"
	"github.com/kreinlab/kreinlab/krein/internal/predict"
)

// Metric measures how well predictions match the labels. Every metric honours sample weights.
type Metric struct {
	name          string
	lowerIsBetter bool
	measure       func(*Prediction, *Data) (float64, error) `digest:"-"` // fixed by the name
}

// Accuracy is the fraction of samples whose class is predicted.
func Accuracy() Metric {
	return Metric{name: "accuracy", measure: fromConfusion((*predict.Confusion).Accuracy)}
}

// BalancedAccuracy is the mean, over the classes in the data, of the fraction of each that is predicted.
func BalancedAccuracy() Metric {
	return Metric{name: "balanced accuracy", measure: fromConfusion((*predict.Confusion).BalancedAccuracy)}
}

func fromConfusion(f func(*predict.Confusion) float64) func(*Prediction, *Data) (float64, error) {
	return func(p *Prediction, data *Data) (float64, error) {
		c, err := p.Confusion(data)
		if err != nil {
			return 0, err
		}
		return f(&c.c), nil
	}
}

// AUC is the area under the ROC curve. With more than two classes it is the mean over the classes in the
// data, each against the rest. It is an error if the data has one class.
func AUC() Metric {
	return Metric{name: "AUC", measure: func(p *Prediction, data *Data) (float64, error) {
		curves, err := p.ROC(data)
		mean := 0.0
		for _, curve := range curves {
			mean += curve.Area / float64(len(curves))
		}
		return mean, err
	}}
}

// RMSE is the root of the mean squared error.
func RMSE() Metric {
	return Metric{name: "RMSE", lowerIsBetter: true, measure: func(p *Prediction, data *Data) (float64, error) {
		residual, _, err := p.p.SquaredErrors(&data.s)
		return math.Sqrt(residual), err
	}}
}

// R2 is 1 − (mean squared error)/(variance of the labels). It is an error if the labels are all equal.
func R2() Metric {
	return Metric{name: "R²", measure: func(p *Prediction, data *Data) (float64, error) {
		residual, variance, err := p.p.SquaredErrors(&data.s)
		if err != nil {
			return 0, err
		}
		if variance == 0 || len(data.Classes()) == 1 {
			return 0, errors.New("the labels are all equal, so R² is undefined: use RMSE, or more rows")
		}
		return 1 - residual/variance, nil
	}}
}

// Of predicts data with model and measures the result against data's labels.
func (m Metric) Of(ctx context.Context, model Model, data *Data) (float64, error) {
	if check.IsNil(model) {
		return 0, errors.New("the model is nil: check the error of the call that made it")
	}
	p, err := model.Predict(ctx, data)
	if err != nil {
		return 0, err
	}
	return m.OfPrediction(p, data)
}

// OfPrediction measures a prediction already made for data.
func (m Metric) OfPrediction(p *Prediction, data *Data) (float64, error) {
	if m.measure == nil {
		return 0, errors.New("the metric is the zero value: make one with a constructor such as krein.Accuracy()")
	}
	if err := p.checkAgainst(data); err != nil {
		return 0, err
	}
	return m.measure(p, data)
}

// metricNamed returns the metric that a file names.
func metricNamed(name string) Metric {
	for _, m := range []Metric{Accuracy(), BalancedAccuracy(), AUC(), RMSE(), R2()} {
		if m.name == name {
			return m
		}
	}
	return Metric{name: name}
}

// String returns the metric's name, such as "accuracy".
func (m Metric) String() string { return m.name }
