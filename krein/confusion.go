package krein

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/linalg"
)

// Confusion counts the samples of each true class that were predicted as each class.
type Confusion struct {
	names  []string
	counts linalg.Matrix
}

// Confusion compares the prediction with the labels of the data that it was made for. Classes are matched
// by name. It is an error if the model is not a classifier or shares no class with the data.
func (p *Prediction) Confusion(data *Data) (*Confusion, error) {
	truth, predicted, err := p.classLabels(data)
	if err != nil {
		return nil, err
	}
	c, position := &Confusion{}, map[string]int{}
	for _, name := range append(p.ClassNames(), data.ClassNames()...) {
		if _, seen := position[name]; !seen {
			position[name], c.names = len(c.names), append(c.names, name)
		}
	}
	const mostClasses = 1 << 13
	if len(c.names) > mostClasses {
		return nil, fmt.Errorf("the labels take %d values, so they look like measurements: use RMSE or R2", len(c.names))
	}
	c.counts = linalg.New(len(c.names), len(c.names))
	for i := range truth {
		c.counts.Row(position[truth[i]])[position[predicted[i]]] += data.weight(i)
	}
	return c, nil
}

// ClassNames returns the model's classes, followed by any that only the data has.
func (c *Confusion) ClassNames() []string { return slices.Clone(c.names) }

// Counts has a row for each true class and a column for each predicted one. Samples count by their weight.
func (c *Confusion) Counts() mat.Matrix { return readOnly(c.counts) }

func (c *Confusion) classTotal(k int) float64 { return floats.Sum(c.counts.Row(k)) }

func (c *Confusion) String() string {
	table := [][]string{append([]string{"true \\ predicted"}, c.names...)}
	for k, name := range c.names {
		row := []string{name}
		for _, count := range c.counts.Row(k) {
			row = append(row, fmt.Sprintf("%.8g", count))
		}
		table = append(table, row)
	}
	return alignColumns(table)
}

// ROC is the curve of one class against the rest, from (0, 0) to (1, 1) as the threshold on its score falls.
type ROC struct {
	Class                       string
	FalsePositive, TruePositive []float64 // rates
	Area                        float64
}

func (r ROC) String() string { return fmt.Sprintf("ROC curve of %s: area %.4f", r.Class, r.Area) }

// ROC returns the curve of the second of two classes, or otherwise one for each class that the data has.
// It is an error if the model is not a classifier or the data has one class.
func (p *Prediction) ROC(data *Data) ([]ROC, error) {
	truth, _, err := p.classLabels(data)
	if err != nil {
		return nil, err
	}
	var curves []ROC
	names := p.ClassNames()
	for column, name := range names[len(names)-p.scores.Cols:] {
		order := data.allRows()
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p.scores.At(j, column), p.scores.At(i, column)) })
		curve := ROC{Class: name, FalsePositive: []float64{0}, TruePositive: []float64{0}}
		var hits, misses float64
		for at, i := range order {
			if truth[i] == name {
				hits += data.weight(i)
			} else {
				misses += data.weight(i)
			}
			if at+1 == len(order) || p.scores.At(order[at+1], column) != p.scores.At(i, column) {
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
