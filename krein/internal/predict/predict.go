// Package predict turns scores into predicted labels, and measures those against the true ones.
package predict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/loss"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// Prediction is a model's answer for each row of some data. It holds no NaN and no infinity.
type Prediction struct {
	Values        []float64
	Scores        linalg.Matrix
	Probabilities linalg.Matrix // empty unless the model gives them
	Classes       dataset.Classes
}

// New takes over the scores of data's rows. Without classes the values are the first column.
// With them, a lone column decides by its sign, and several by the largest, the first of equals.
func New(scores linalg.Matrix, classes dataset.Classes, data *dataset.Set) (*Prediction, error) {
	if i, j, found := scores.NonFinite(); found {
		return nil, fmt.Errorf("the score of row %d is %v: the row is too large for this model; scale it as the training data was", i, scores.At(i, j))
	}
	p := &Prediction{Values: make([]float64, scores.Rows), Scores: scores, Classes: classes.CodedAs(data)}
	for i := range p.Values {
		switch row := scores.Row(i); {
		case classes.Values == nil:
			p.Values[i] = row[0]
		case len(row) > 1:
			p.Values[i] = p.Classes.Values[slices.Index(row, slices.Max(row))]
		case row[0] > 0:
			p.Values[i] = p.Classes.Values[1]
		default:
			p.Values[i] = p.Classes.Values[0]
		}
	}
	return p, nil
}

// Labels returns the predicted label of each row as text.
func (p *Prediction) Labels() []string {
	labels := make([]string, len(p.Values))
	for i, value := range p.Values {
		if labels[i] = dataset.LabelText(nil, value); p.Classes.Names != nil {
			labels[i] = p.Classes.Names[slices.Index(p.Classes.Values, value)]
		}
	}
	return labels
}

// TakeScoresAsLogits gives a classifier's prediction the probabilities of a softmax. A lone score is a log-odds.
func (p *Prediction) TakeScoresAsLogits() {
	if p.Classes.Values == nil {
		return
	}
	p.Probabilities = linalg.New(p.Scores.Rows, len(p.Classes.Values))
	for i := range p.Scores.Rows {
		row := p.Probabilities.Row(i)
		copy(row[len(row)-p.Scores.Cols:], p.Scores.Row(i))
		loss.Softmax(row, row)
	}
}

func (p *Prediction) checkAgainst(data *dataset.Set) error {
	if err := data.CheckLabelled(); err != nil {
		return err
	}
	if len(p.Values) != data.Len() {
		return fmt.Errorf("there are %d predictions for %d rows: give the data that was predicted", len(p.Values), data.Len())
	}
	return nil
}

// classLabels returns the true and the predicted class of each row, as text.
func (p *Prediction) classLabels(data *dataset.Set) (truth, predicted []string, err error) {
	if err := p.checkAgainst(data); err != nil {
		return nil, nil, err
	}
	if p.Classes.Values == nil {
		return nil, nil, errors.New("the model predicts numbers, not classes: measure it with RMSE or R2, or fit a classifier")
	}
	known, given := p.Classes.Texts(), data.Classes().Texts()
	if len(given) > 1 && !slices.ContainsFunc(given, func(name string) bool { return slices.Contains(known, name) }) {
		return nil, nil, fmt.Errorf("the model's classes (%s) are none of the data's (%s): label both the same way", words.Excerpt(known), words.Excerpt(given))
	}
	return data.Labels(), p.Labels(), nil
}
