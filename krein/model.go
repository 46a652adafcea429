package krein

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// Model is anything fitted. The models of this package also have a Name method, which gives a short title.
type Model interface {
	Predict(ctx context.Context, data *Data) (*Prediction, error)
}

// Learner is a recipe that fits a model of type M.
type Learner[M Model] interface {
	Fit(ctx context.Context, data *Data) (M, error)
}

// modelName returns a model's short title.
func modelName(model Model) string {
	if named, ok := model.(interface{ Name() string }); ok {
		return named.Name()
	}
	return fmt.Sprintf("%T", model)
}

// usable reports whether a fit that returned err also returned a model.
func usable(model Model, err error) bool {
	return !isNil(model) && (err == nil || errors.Is(err, ErrNotConverged))
}

// Prediction is a model's answer for each row of some data. It holds no NaN and no infinity.
type Prediction struct {
	values        []float64
	scores        linalg.Matrix
	probabilities linalg.Matrix // empty unless the model gives them
	classes       classSet
}

// NewPrediction is for implementing [Model]. With nil classes, scores is one column of predicted values.
// Otherwise classes is ascending, and scores has one column, positive for the second of two classes, or one
// for each of three or more. It is an error if the shapes disagree or a score is not finite.
func NewPrediction(scores mat.Matrix, classes []float64) (*Prediction, error) {
	m, err := copyMatrix(scores, "the scores")
	if err != nil {
		return nil, err
	}
	set := classSet{Values: slices.Clone(classes)}
	if err := set.check(); err != nil {
		return nil, err
	}
	if m.Cols != set.scoreColumns() {
		return nil, fmt.Errorf("the scores have %d columns: give %d for %s", m.Cols, set.scoreColumns(), words.Plural(len(classes), "class"))
	}
	return newPrediction(m, set, &Data{})
}

// newPrediction takes over the scores of data's rows. Without classes the values are the first column.
// With them, a lone column decides by its sign, and several by the largest, the first of equals.
func newPrediction(scores linalg.Matrix, classes classSet, data *Data) (*Prediction, error) {
	if i, j, found := scores.NonFinite(); found {
		return nil, fmt.Errorf("the score of row %d is %v: the row is too large for this model; scale it as the training data was", i, scores.At(i, j))
	}
	p := &Prediction{values: make([]float64, scores.Rows), scores: scores, classes: classes.codedAs(data)}
	for i := range p.values {
		switch row := scores.Row(i); {
		case classes.Values == nil:
			p.values[i] = row[0]
		case len(row) > 1:
			p.values[i] = p.classes.Values[slices.Index(row, slices.Max(row))]
		case row[0] > 0:
			p.values[i] = p.classes.Values[1]
		default:
			p.values[i] = p.classes.Values[0]
		}
	}
	return p, nil
}

// Values returns the predicted label of each row, comparable with the Y of the data that was predicted.
// Text labels are matched by name, and numbered as in training if that data has none.
func (p *Prediction) Values() []float64 { return slices.Clone(p.values) }

// Labels returns the predicted label of each row as text.
func (p *Prediction) Labels() []string {
	labels := make([]string, len(p.values))
	for i, value := range p.values {
		if labels[i] = labelText(nil, value); p.classes.Names != nil {
			labels[i] = p.classes.Names[slices.Index(p.classes.Values, value)]
		}
	}
	return labels
}

// Scores returns a row for each sample. There is one column in regression, one for two classes, positive
// for the second, and otherwise one a class.
func (p *Prediction) Scores() mat.Matrix { return readOnly(p.scores) }

// Probabilities returns a row for each sample and a column for each class, or nil if the model gives none.
func (p *Prediction) Probabilities() mat.Matrix {
	if p.probabilities.Rows == 0 {
		return nil
	}
	return readOnly(p.probabilities)
}

// Classes returns the model's classes in the order of the scores, numbered as in [Prediction.Values].
// It is nil in regression.
func (p *Prediction) Classes() []float64 { return slices.Clone(p.classes.Values) }

// ClassNames returns the text of each of [Prediction.Classes].
func (p *Prediction) ClassNames() []string { return p.classes.texts() }

func (p *Prediction) String() string {
	labels := p.Labels()
	for i := 0; p.classes.Values == nil && i < len(labels); i++ {
		labels[i] = fmt.Sprintf("%.6g", p.values[i])
	}
	return "predictions: " + excerpt(labels)
}
