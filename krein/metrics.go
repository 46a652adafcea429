package krein

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Metric measures how well predictions match the labels. Every metric honours sample weights.
type Metric struct {
	name          string
	lowerIsBetter bool
	measure       func(*Prediction, *Data) (float64, error) `digest:"-"` // fixed by the name
}

// Accuracy is the fraction of samples whose class is predicted.
func Accuracy() Metric {
	return Metric{name: "accuracy", measure: fromConfusion(func(c *Confusion) float64 {
		right, all := 0.0, 0.0
		for k := range c.names {
			right, all = right+c.counts.At(k, k), all+c.classTotal(k)
		}
		return right / all
	})}
}

// BalancedAccuracy is the mean, over the classes in the data, of the fraction of each that is predicted.
func BalancedAccuracy() Metric {
	return Metric{name: "balanced accuracy", measure: fromConfusion(func(c *Confusion) float64 {
		sum, present := 0.0, 0.0
		for k := range c.names {
			if total := c.classTotal(k); total > 0 {
				sum, present = sum+c.counts.At(k, k)/total, present+1
			}
		}
		return sum / present
	})}
}

func fromConfusion(f func(*Confusion) float64) func(*Prediction, *Data) (float64, error) {
	return func(p *Prediction, data *Data) (float64, error) {
		c, err := p.Confusion(data)
		if err != nil {
			return 0, err
		}
		return f(c), nil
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
		residual, _, err := squaredErrors(p, data)
		return math.Sqrt(residual), err
	}}
}

// R2 is 1 − (mean squared error)/(variance of the labels). It is an error if the labels are all equal.
func R2() Metric {
	return Metric{name: "R²", measure: func(p *Prediction, data *Data) (float64, error) {
		residual, variance, err := squaredErrors(p, data)
		if err != nil {
			return 0, err
		}
		if variance == 0 || len(data.Classes()) == 1 {
			return 0, errors.New("the labels are all equal, so R² is undefined: use RMSE, or more rows")
		}
		return 1 - residual/variance, nil
	}}
}

// squaredErrors returns the mean squared error of the predictions, and of the labels' own mean.
func squaredErrors(p *Prediction, data *Data) (residual, variance float64, err error) {
	y, err := data.targets()
	if err != nil {
		return 0, 0, err
	}
	shares, mean := data.shares(), 0.0
	for i, share := range shares {
		mean += share * y[i]
	}
	for i, share := range shares {
		residual += share * (p.values[i] - y[i]) * (p.values[i] - y[i])
		variance += share * (mean - y[i]) * (mean - y[i])
	}
	if !finite(residual + variance) {
		return 0, 0, errors.New("the squared errors overflow: scale the labels")
	}
	return residual, variance, nil
}

// Of predicts data with model and measures the result against data's labels.
func (m Metric) Of(ctx context.Context, model Model, data *Data) (float64, error) {
	if isNil(model) {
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

func (m Metric) String() string { return m.name }

func (p *Prediction) checkAgainst(data *Data) error {
	if p == nil {
		return errors.New("the prediction is nil: check the error of Predict")
	}
	if err := data.checkLabelled(); err != nil {
		return err
	}
	if len(p.values) != data.Len() {
		return fmt.Errorf("there are %d predictions for %d rows: give the data that was predicted", len(p.values), data.Len())
	}
	return nil
}

// classLabels returns the true and the predicted class of each row, as text.
func (p *Prediction) classLabels(data *Data) (truth, predicted []string, err error) {
	if err := p.checkAgainst(data); err != nil {
		return nil, nil, err
	}
	if p.classes.Values == nil {
		return nil, nil, errors.New("the model predicts numbers, not classes: measure it with RMSE or R2, or fit a classifier")
	}
	known, given := p.ClassNames(), data.ClassNames()
	if len(given) > 1 && !slices.ContainsFunc(given, func(name string) bool { return slices.Contains(known, name) }) {
		return nil, nil, fmt.Errorf("the model's classes (%s) are none of the data's (%s): label both the same way", excerpt(known), excerpt(given))
	}
	return data.Labels(), p.Labels(), nil
}
