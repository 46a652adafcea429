// Package predict turns scores into predicted labels, and measures those against the true ones.
package predict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/loss"
)

// Prediction is a model's answer for each row of some data. It holds no NaN and no infinity.
type Prediction struct {
	Values        []float64
	Scores        linalg.Matrix
	Probabilities linalg.Matrix // empty unless the model gives them
	Classes       dataset.Classes
	Meaning       Meaning
	Threshold     float64  // what decision thresholds have subtracted from a score that was a log-odds
	IDs           []string // of the rows, if they had any
	IDName        string
	Outputs       dataset.Outputs // the columns of Scores, if they are several targets
	// The standard deviations of a new label, and of the function without noise, are shaped as Scores or empty.
	Deviations, LatentDeviations linalg.Matrix
}

// Meaning says what a prediction's values stand for, and so which labels they can be compared with.
type Meaning int

// The meanings.
const (
	Labels        Meaning = iota // values of the training labels
	Outliers                     // −1 for an outlier and +1 for any other row
	LargestOutput                // the position of the largest of several outputs
)

// New takes over the scores of data's rows. Without classes the values are the first column.
// With them, a lone column decides by its sign, and several by the largest, the first of equals.
func New(scores linalg.Matrix, classes dataset.Classes, data *dataset.Set) (*Prediction, error) {
	if i, j, found := scores.NonFinite(); found {
		return nil, fmt.Errorf("the score of row %d is %v: "+
			"the row is too large for this model; scale it as the training data was", i, scores.At(i, j))
	}
	p := &Prediction{Values: make([]float64, scores.Rows), Scores: scores, Classes: classes.CodedAs(data)}
	p.IDs, p.IDName = data.IDs, data.IDName
	for i := range p.Values {
		row := scores.Row(i)
		switch {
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
	names := make(map[float64]string, len(p.Classes.Names))
	for k, name := range p.Classes.Names {
		names[p.Classes.Values[k]] = name
	}
	return lists.Map(p.Values, func(value float64) string {
		if name, named := names[value]; named {
			return name
		}
		return dataset.LabelText(nil, value)
	})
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
		return fmt.Errorf("there are %d predictions for %d rows: give the data that was predicted",
			len(p.Values), data.Len())
	}
	return nil
}

// checkClassifies reports a prediction that cannot be compared with data's classes.
func (p *Prediction) checkClassifies(data *dataset.Set) error {
	if err := p.checkAgainst(data); err != nil {
		return err
	}
	if p.Classes.Values == nil {
		return errors.New("the model predicts numbers, not classes: measure it with RMSE or R2, or fit a classifier")
	}
	return p.checkClasses(data)
}

// checkClasses reports data whose classes are coded otherwise than the model's. A class that training merely never
// met is no error: its rows count as wrong.
func (p *Prediction) checkClasses(data *dataset.Set) error {
	present := data.Classes()
	known, given := p.Classes.Texts(), present.Texts()
	sorted := lists.SortedSet(known)
	unknown := slices.DeleteFunc(slices.Clone(given), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
	const mostClasses = 1 << 13
	switch {
	case len(unknown) == 0:
		return nil
	case len(unknown) > mostClasses:
		return fmt.Errorf("the labels take %d values, so they look like measurements: use RMSE or R2", len(given))
	case p.Meaning == Outliers:
		return fmt.Errorf("the one-class model has no class %s: label outliers -1 and the other rows 1", unknown[0])
	case data.FoldClasses != nil && p.Meaning == Labels: // the model was fitted on labels from the same column
		return nil
	case len(given) > 1 && len(unknown) == len(given):
		return fmt.Errorf("the model's classes (%s) are none of the data's (%s): label both the same way",
			words.Excerpt(known), words.Excerpt(given))
	case recoded(p.Classes, present):
		return fmt.Errorf("the model has no class %s: "+
			"its classes are %s and the data's are %s, so label both the same way",
			unknown[0], words.Excerpt(known), words.Excerpt(given))
	}
	return nil
}

// recoded reports whether two different lists of numeric classes are the usual other codes for each other: both
// binary, as −1, 1 and 0, 1 are, or one a shift of the other, as 0, 1, 2 and 1, 2, 3 are.
func recoded(a, b dataset.Classes) bool {
	if a.Names != nil || b.Names != nil || len(a.Values) != len(b.Values) {
		return false
	}
	shift := b.Values[0] - a.Values[0]
	return len(a.Values) == 2 || slices.EqualFunc(a.Values, b.Values, func(x, y float64) bool { return x+shift == y })
}
