package predict

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/check"
	"github.com/kreinlab/kreinlab/krein/internal/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
)

// Confusion counts the samples of each true class that were predicted as each class.
type Confusion struct {
	Names  []string
	Counts linalg.Matrix
}

// Confusion matches the classes by name.
func (p *Prediction) Confusion(data *dataset.Set) (*Confusion, error) {
	truth, predicted, err := p.classLabels(data)
	if err != nil {
		return nil, err
	}
	c, position := &Confusion{}, map[string]int{}
	for _, name := range append(p.Classes.Texts(), data.Classes().Texts()...) {
		if _, seen := position[name]; !seen {
			position[name], c.Names = len(c.Names), append(c.Names, name)
		}
	}
	const mostClasses = 1 << 13
	if len(c.Names) > mostClasses {
		return nil, fmt.Errorf("the labels take %d values, so they look like measurements: use RMSE or R2", len(c.Names))
	}
	c.Counts = linalg.New(len(c.Names), len(c.Names))
	for i := range truth {
		c.Counts.Row(position[truth[i]])[position[predicted[i]]] += data.Weight(i)
	}
	return c, nil
}

// Accuracy is the fraction of the samples on the diagonal.
func (c *Confusion) Accuracy() float64 {
	right, all := 0.0, 0.0
	for k := range c.Names {
		right, all = right+c.Counts.At(k, k), all+c.total(k)
	}
	return right / all
}

// BalancedAccuracy is the mean of that fraction over the classes that have samples.
func (c *Confusion) BalancedAccuracy() float64 {
	sum, present := 0.0, 0.0
	for k := range c.Names {
		if total := c.total(k); total > 0 {
			sum, present = sum+c.Counts.At(k, k)/total, present+1
		}
	}
	return sum / present
}

func (c *Confusion) total(k int) float64 { return floats.Sum(c.Counts.Row(k)) }

// ROC is the curve of one class against the rest.
type ROC struct {
	Class                       string
	FalsePositive, TruePositive []float64
	Area                        float64
}

// ROC returns the curve of the second of two classes, or otherwise one for each class that the data has.
func (p *Prediction) ROC(data *dataset.Set) ([]ROC, error) {
	truth, _, err := p.classLabels(data)
	if err != nil {
		return nil, err
	}
	var curves []ROC
	names := p.Classes.Texts()
	for column, name := range names[len(names)-p.Scores.Cols:] {
		order := data.AllRows()
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p.Scores.At(j, column), p.Scores.At(i, column)) })
		curve := ROC{Class: name, FalsePositive: []float64{0}, TruePositive: []float64{0}}
		var hits, misses float64
		for at, i := range order {
			if truth[i] == name {
				hits += data.Weight(i)
			} else {
				misses += data.Weight(i)
			}
			if at+1 == len(order) || p.Scores.At(order[at+1], column) != p.Scores.At(i, column) {
				curve.FalsePositive, curve.TruePositive = append(curve.FalsePositive, misses), append(curve.TruePositive, hits)
			}
		}
		if hits > 0 && misses > 0 {
			curves = append(curves, curve.asRates(hits, misses))
		}
	}
	if curves == nil {
		return nil, errors.New("an ROC curve needs rows of at least two classes: use more rows, or fewer folds")
	}
	return curves, nil
}

func (r ROC) asRates(positives, negatives float64) ROC {
	for i := 1; i < len(r.TruePositive); i++ {
		r.TruePositive[i] /= positives
		r.FalsePositive[i] /= negatives
		r.Area += (r.FalsePositive[i] - r.FalsePositive[i-1]) * (r.TruePositive[i] + r.TruePositive[i-1]) / 2
	}
	return r
}

// SquaredErrors returns the mean squared error of the predictions, and of the labels' own mean.
func (p *Prediction) SquaredErrors(data *dataset.Set) (residual, variance float64, err error) {
	y, err := data.Targets()
	if err = cmp.Or(p.checkAgainst(data), err); err != nil {
		return 0, 0, err
	}
	shares, mean := data.Shares(), 0.0
	for i, share := range shares {
		mean += share * y[i]
	}
	for i, share := range shares {
		residual += share * (p.Values[i] - y[i]) * (p.Values[i] - y[i])
		variance += share * (mean - y[i]) * (mean - y[i])
	}
	if !check.Finite(residual + variance) {
		return 0, 0, errors.New("the squared errors overflow: scale the labels")
	}
	return residual, variance, nil
}
