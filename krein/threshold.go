package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/learn/search"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// ThresholdRecipe moves the point at which a classifier of two classes changes its decision.
type ThresholdRecipe[M Model] struct {
	folding
	learner  Learner[M]
	rule     thresholdRule
	value    float64
	positive string
}

type thresholdRule int

const (
	noRule thresholdRule = iota
	atScore
	atProbability
	tunedInFolds
)

// Threshold returns the recipe that fits learner and decides at another threshold than 0. Go on with
// [ThresholdRecipe.Score], [ThresholdRecipe.Probability] or [ThresholdRecipe.Tune].
func Threshold[M Model](learner Learner[M]) ThresholdRecipe[M] {
	r := ThresholdRecipe[M]{folding: defaultFolding(), learner: learner}
	r.require(!check.IsNil(learner), "Threshold", "nil", "give a recipe")
	return r
}

// Score predicts the second class where the learner's score is above the given value.
func (r ThresholdRecipe[M]) Score(score float64) ThresholdRecipe[M] {
	r.require(check.Finite(score), "Score", score, "give a finite number")
	r.rule, r.value = atScore, score
	return r
}

// Probability predicts the class with the given label where its probability is above p. The learner must give
// probabilities; see [Calibrate].
func (r ThresholdRecipe[M]) Probability(label string, p float64) ThresholdRecipe[M] {
	r.require(p > 0 && p < 1, "Probability", p, "give a number between 0 and 1")
	r.rule, r.value, r.positive = atProbability, p, label
	return r
}

// Tune chooses the threshold at which the metric of the out-of-fold prediction is best, on 5 folds by default. Of
// equally good thresholds it takes the nearest to 0. Past 500 rows it tries 500 and looks closer round the best.
func (r ThresholdRecipe[M]) Tune(metric Metric) ThresholdRecipe[M] {
	r.setMetric(metric)
	r.require(!metric.ignoresThreshold, "Tune", metric, "no threshold changes this metric: use one such as F1")
	r.rule = tunedInFolds
	return r
}

// Folds sets the number of folds for Tune.
func (r ThresholdRecipe[M]) Folds(k int) ThresholdRecipe[M] {
	r.setCount(k)
	return r
}

// Seed fixes the random folds for Tune.
func (r ThresholdRecipe[M]) Seed(seed uint64) ThresholdRecipe[M] {
	r.folds.Seed = seed
	return r
}

// Fit implements [Learner]. It is an error unless the learner is a classifier of two classes.
func (r ThresholdRecipe[M]) Fit(ctx context.Context, data *Data) (*Thresholded[M], error) {
	r.start(!check.IsNil(r.learner), "krein.Threshold(recipe)")
	r.require(r.rule != noRule, "Threshold", "recipe", "go on with Score, Probability or Tune")
	if err := cmp.Or(r.err, data.Err()); err != nil {
		return nil, err
	}
	model, unconverged := r.learner.Fit(ctx, data)
	if !usable(model, unconverged) {
		return nil, cmp.Or(unconverged, errNoResult)
	}
	probe, err := (&Thresholded[M]{model: model, classes: []string{}}).Predict(ctx, data.Rows(0))
	if err != nil {
		return nil, err
	}
	cut := r.value
	switch r.rule {
	case atProbability:
		cut, err = r.logOdds(probe)
	case tunedInFolds:
		held, heldErr := r.heldOut(ctx, data)
		if held.prediction == nil {
			return nil, heldErr
		}
		unconverged = cmp.Or(unconverged, heldErr)
		cut, err = r.tune(ctx, held)
	}
	if err != nil {
		return nil, err
	}
	t := &Thresholded[M]{model: model, cut: cut, classes: probe.ClassNames()}
	if r.rule == atProbability {
		t.rule = r.describeProbability()
	}
	return t, unconverged
}

// logOdds returns the score at which the class has its probability. A model with probabilities scores in log-odds.
func (r ThresholdRecipe[M]) logOdds(probe *Prediction) (float64, error) {
	class := probe.p.Classes.Find(r.positive)
	if class < 0 {
		return 0, fmt.Errorf("Probability(%q): there is no such class: give one of %s",
			r.positive, words.Excerpt(probe.ClassNames()))
	}
	if probe.Probabilities() == nil {
		return 0, errors.New("the learner gives no probabilities to set a threshold on: " +
			"wrap it in Calibrate, or use Score")
	}
	return float64(2*class-1)*math.Log(r.value/(1-r.value)) - probe.p.Threshold, nil
}

func (r ThresholdRecipe[M]) heldOut(ctx context.Context, data *Data) (heldOut, error) {
	d, err := r.divide(data)
	if err != nil {
		return heldOut{}, err
	}
	p, err := outOfFold(ctx, "Threshold", d, r.learner)
	return heldOut{p, d.data}, err
}

func (r ThresholdRecipe[M]) tune(ctx context.Context, held heldOut) (float64, error) {
	measure := func(cut float64) (float64, error) {
		p, err := decideAt(cut, held.prediction, held.rows)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return 0, err
		}
		return r.metric.OfPrediction(p, held.rows)
	}
	return search.BestCut(held.prediction.p.ClassScores(1), measure, r.metric.beats)
}

// String names the learner and the rule.
func (r ThresholdRecipe[M]) String() string {
	return words.Describe(r.learner) + map[thresholdRule]string{
		atScore:       fmt.Sprintf(", deciding at the score %g", r.value),
		atProbability: ", " + r.describeProbability(),
		tunedInFolds:  fmt.Sprintf(", with a threshold tuned for %v", r.metric),
	}[r.rule]
}

func (r ThresholdRecipe[M]) describeProbability() string {
	return fmt.Sprintf("predicting %s above the probability %g", r.positive, r.value)
}

func (r ThresholdRecipe[M]) checkMemory(ctx context.Context, size problemSize) error {
	return checkMemory(ctx, r.learner, size)
}

func (r ThresholdRecipe[M]) dependsOnLimit() bool { return dependsOnLimit(r.learner) }

// Thresholded is a classifier of two classes with a decision threshold, fitted by [Threshold].
type Thresholded[M Model] struct {
	model   M
	cut     float64
	classes []string // the two names
	rule    string   // in words, if it was given as a probability
}

// Model returns the classifier inside.
func (t *Thresholded[M]) Model() M { return t.model }

// Threshold returns the inner model's score above which the second class is predicted.
func (t *Thresholded[M]) Threshold() float64 { return t.cut }

// Predict implements [Model]. The score is the inner model's less the threshold, so its sign still decides. Any
// probabilities are the inner model's.
func (t *Thresholded[M]) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	if t == nil || t.classes == nil {
		return nil, errUnfitted
	}
	inner, err := predictWith(ctx, t.model, data)
	if err != nil {
		return nil, err
	}
	return decideAt(t.cut, inner, data)
}

func decideAt(cut float64, inner *Prediction, data *Data) (*Prediction, error) {
	if inner.p.Classes.Values == nil {
		return nil, errors.New("a threshold needs a classifier, but the learner predicts numbers: give it Classify")
	}
	if count := len(inner.p.Classes.Values); count != 2 || inner.p.Scores.Cols != 1 {
		return nil, fmt.Errorf("a threshold needs one score for two classes, but the model has %s: "+
			"use class weights to favour one of several", words.Plural(count, "class"))
	}
	scores := inner.p.Scores.Clone()
	floats.AddConst(-cut, scores.Data)
	p, err := newPrediction(scores, inner.p.Classes, data)
	if err != nil {
		return nil, err
	}
	p.p.Probabilities, p.p.Meaning = inner.p.Probabilities, inner.p.Meaning
	p.p.Threshold = inner.p.Threshold + cut
	return p, nil
}

// Unwrap implements [Wrapper].
func (t *Thresholded[M]) Unwrap() Model { return t.model }

// Prepare implements [Wrapper]: it leaves the data as it is.
func (t *Thresholded[M]) Prepare(_ context.Context, data *Data) (*Data, error) {
	return data, data.Err()
}

// Name returns the inner model's name.
func (t *Thresholded[M]) Name() string { return words.Title(t.model) }

// String describes the inner model and gives the threshold.
func (t *Thresholded[M]) String() string {
	if len(t.classes) != 2 {
		return "empty threshold"
	}
	byScore := fmt.Sprintf("predicting %s above the score %.4g, and otherwise %s", t.classes[1], t.cut, t.classes[0])
	return words.Describe(t.model) + "\n  " + cmp.Or(t.rule, byScore)
}

func (t *Thresholded[M]) encode(e *record.Encoder) (string, any, error) {
	inner, err := encodeModel(e, t.model)
	return "thresholded", e.Thresholded(t.cut, t.classes, t.rule, inner), err
}

func decodeThresholded(d *record.Decoder, r record.Thresholded) *Thresholded[Model] {
	return &Thresholded[Model]{decodeModel(d, r.Inner), r.Cut, r.Classes, r.Rule}
}

func (*Thresholded[M]) retype(decoded Model) (Model, bool) {
	t, ok := decoded.(*Thresholded[Model])
	if !ok {
		return nil, false
	}
	model, ok := modelAs[M](t.model)
	return &Thresholded[M]{model, t.cut, t.classes, t.rule}, ok
}
