package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/predict"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Model is anything fitted. The models of this package also have a Name method, which gives a short title.
type Model interface {
	Predict(ctx context.Context, data *Data) (*Prediction, error)
}

// Learner is a recipe that fits a model of type M.
type Learner[M Model] interface {
	Fit(ctx context.Context, data *Data) (M, error)
}

// usable reports whether a fit that returned err also returned a model.
func usable(model Model, err error) bool {
	return !check.IsNil(model) && (err == nil || errors.Is(err, ErrNotConverged))
}

// Prediction is a model's answer for each row of some data. It holds no NaN and no infinity.
type Prediction struct{ p predict.Prediction }

// NewPrediction is for implementing [Model]. With nil classes, scores is one column of predicted values.
// Otherwise classes is ascending, and scores has one column, positive for the second of two classes, or one
// for each of three or more. It is an error if the shapes disagree or a score is not finite.
func NewPrediction(scores mat.Matrix, classes []float64) (*Prediction, error) {
	m, err := copyMatrix(scores, "the scores")
	if err != nil {
		return nil, err
	}
	set := dataset.Classes{Values: append([]float64(nil), classes...)} // an empty list is no classes
	if err := set.Validate(); err != nil {
		return nil, err
	}
	if m.Cols != 1 && len(classes) == 0 {
		return nil, fmt.Errorf("the scores have %d columns but there are no classes: "+
			"give one column of predicted values, or the classes that the scores are for", m.Cols)
	}
	if m.Cols != set.ScoreColumns() {
		return nil, fmt.Errorf("the scores have %s: give %d for %s",
			words.Plural(m.Cols, "column"), set.ScoreColumns(), words.Plural(len(classes), "class"))
	}
	return newPrediction(m, set, &Data{})
}

func newPrediction(scores linalg.Matrix, classes dataset.Classes, data *Data) (*Prediction, error) {
	return asPrediction(predict.New(scores, classes, &data.s))
}

func asPrediction(p *predict.Prediction, err error) (*Prediction, error) {
	if err != nil {
		return nil, err
	}
	return &Prediction{*p}, nil
}

// predictWith asks a model that may be a user's, and so may return neither a prediction nor an error.
func predictWith(ctx context.Context, model Model, data *Data) (*Prediction, error) {
	p, err := model.Predict(ctx, data)
	return p, cmp.Or(err, p.checkAgainst(data))
}

// checkAgainst reports a prediction or data that is not there to be compared.
func (p *Prediction) checkAgainst(data *Data) error {
	if p == nil {
		return errors.New("the prediction is nil: check the error of Predict")
	}
	return data.Err()
}

// Values returns the predicted label of each row, comparable with the Y of the data that was predicted.
// Text labels are matched by name, and numbered as in training if that data has none. Of several targets it gives
// the first; [Prediction.Scores] has them all.
func (p *Prediction) Values() []float64 { return slices.Clone(p.p.Values) }

// Labels returns the predicted label of each row as text.
func (p *Prediction) Labels() []string { return p.p.Labels() }

// Scores returns a row for each sample. There is one column for each target in regression, one for two classes,
// positive for the second, and otherwise one a class.
func (p *Prediction) Scores() mat.Matrix { return readOnly(p.p.Scores) }

// Probabilities returns a row for each sample and a column for each class, or nil if the model gives none.
func (p *Prediction) Probabilities() mat.Matrix { return optional(p.p.Probabilities) }

// Classes returns the model's classes in the order of the scores, numbered as in [Prediction.Values].
// It is nil in regression.
func (p *Prediction) Classes() []float64 { return slices.Clone(p.p.Classes.Values) }

// ClassNames returns the text of each of [Prediction.Classes].
func (p *Prediction) ClassNames() []string { return p.p.Classes.Texts() }

// String lists the first and last predicted labels.
func (p *Prediction) String() string {
	labels := p.Labels()
	for i := 0; p.p.Classes.Values == nil && i < len(labels); i++ {
		labels[i] = fmt.Sprintf("%.6g", p.p.Values[i])
		if p.p.Outputs.Count > 0 {
			labels[i] = fmt.Sprintf("%.6g", p.p.Scores.Row(i))
		}
	}
	if p.p.Outputs.Count > 0 {
		return fmt.Sprintf("predictions of %s: %s", words.Excerpt(p.TargetNames()), words.Excerpt(labels))
	}
	if p.p.Meaning == predict.Outliers {
		outliers := floats.Count(func(value float64) bool { return value < 0 }, p.p.Values)
		return fmt.Sprintf("predictions, with %s as -1: %s", words.Plural(outliers, "outlier"), words.Excerpt(labels))
	}
	return "predictions: " + words.Excerpt(labels)
}
