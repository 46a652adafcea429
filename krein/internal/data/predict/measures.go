package predict

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Confusion counts the samples of each true class that were predicted as each class.
type Confusion struct {
	Names  []string
	Counts linalg.Matrix
}

// Confusion matches the classes by name.
func (p *Prediction) Confusion(data *dataset.Set) (*Confusion, error) {
	if err := p.checkClassifies(data); err != nil {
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
		return nil, fault.New(fault.ErrTooLarge, "a confusion matrix takes at most %d classes, not %d: use Accuracy",
			mostClasses, len(c.Names))
	}
	c.Counts = linalg.New(len(c.Names), len(c.Names))
	predicted := p.Labels()
	for i, actual := range data.Labels() {
		c.Counts.Row(position[actual])[position[predicted[i]]] += data.Weight(i)
	}
	return c, nil
}

// Accuracy is the fraction of the samples whose class is predicted.
func (p *Prediction) Accuracy(data *dataset.Set) (float64, error) {
	if err := p.checkClassifies(data); err != nil {
		return 0, err
	}
	predicted, right, all := p.Labels(), 0.0, 0.0
	for i, actual := range data.Labels() {
		all += data.Weight(i)
		if actual == predicted[i] {
			right += data.Weight(i)
		}
	}
	return right / all, nil
}

// Errors returns the root mean square of the predictions' errors, and of the labels' deviations from their mean.
func (p *Prediction) Errors(data *dataset.Set) (residual, deviation float64, err error) {
	y, err := data.Targets()
	if err = cmp.Or(p.checkAgainst(data), err); err != nil {
		return 0, 0, err
	}
	if p.Meaning == Outliers {
		return 0, 0, errors.New("a one-class model marks outliers and predicts no number: " +
			"measure it with Accuracy or AUC")
	}
	if p.Meaning == LargestOutput || p.Classes.Values == nil && p.Scores.Cols > 1 {
		return 0, 0, errors.New("the model has several outputs, and the data one label a row: " +
			"compare the prediction's Scores yourself, or for a classifier use Accuracy")
	}
	// The mean is taken about the first label, and Norm scales as it sums, so no size of label loses digits.
	shares, offset := data.Shares(), 0.0
	for i, share := range shares {
		offset += share * (y[i] - y[0])
	}
	residuals, deviations := make([]float64, len(y)), make([]float64, len(y))
	for i, share := range shares {
		residuals[i] = math.Sqrt(share) * (p.Values[i] - y[i])
		deviations[i] = math.Sqrt(share) * (y[i] - y[0] - offset)
	}
	residual, deviation = floats.Norm(residuals, 2), floats.Norm(deviations, 2)
	if !check.Finite(residual*residual + deviation*deviation) {
		return 0, 0, errors.New("the squared errors overflow: scale the labels")
	}
	return residual, deviation, nil
}
