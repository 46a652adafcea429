package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/predict"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/basis"
	"github.com/kreinlab/kreinlab/krein/internal/solve/calibrate"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// CalibrateRecipe gives any classifier probabilities.
type CalibrateRecipe[M Model] struct {
	folding
	learner Learner[M]
}

// Calibrate returns the recipe that fits learner to all the rows, and maps its scores to probabilities by Platt's
// method: a sigmoid fitted to out-of-fold scores, on 5 folds by default. With more than two classes each has its own
// sigmoid, against the rest, and the probabilities are divided by their sum.
//
// A higher score always gives a higher probability. Sample weights count and groups stay whole. The learner's class
// weights do not count, so the probabilities are those of the data.
func Calibrate[M Model](learner Learner[M]) CalibrateRecipe[M] {
	r := CalibrateRecipe[M]{defaultFolding(), learner}
	r.require(!check.IsNil(learner), "Calibrate", "nil", "give a recipe")
	return r
}

// Folds is as [CrossValidation.Folds].
func (r CalibrateRecipe[M]) Folds(k int) CalibrateRecipe[M] {
	r.setCount(k)
	return r
}

// Seed fixes the random folds.
func (r CalibrateRecipe[M]) Seed(seed uint64) CalibrateRecipe[M] {
	r.folds.Seed = seed
	return r
}

// Fit implements [Learner]. It is an error if the learner is no classifier, or if a class has only one row or group.
func (r CalibrateRecipe[M]) Fit(ctx context.Context, data *Data) (*Calibrated[M], error) {
	r.start(!check.IsNil(r.learner), "krein.Calibrate(recipe)")
	d, err := r.divide(data)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkMemory(ctx, r.learner, sizeOf(data)), checkNoLoneClass(data)); err != nil {
		return nil, err
	}
	held, heldErr := outOfFold(ctx, "Calibration", d, r.learner)
	if held == nil {
		return nil, heldErr
	}
	if held.p.Classes.Values == nil {
		return nil, errors.New("Calibrate needs a classifier, but the learner predicts numbers: give it Classify")
	}
	if _, err := held.p.Tallies(&d.data.s); err != nil { // the labels are not the model's classes
		return nil, err
	}
	model, err := r.learner.Fit(ctx, data)
	if !usable(model, err) {
		return nil, cmp.Or(err, errNoResult)
	}
	return &Calibrated[M]{model, fitSigmoids(&held.p, &data.s)}, cmp.Or(err, heldErr)
}

// checkNoLoneClass reports a class that could not be both fitted and held out.
func checkNoLoneClass(data *Data) error {
	classes, index, err := data.s.Classify()
	unit, groups := "row", data.s.Groups
	if groups != nil {
		unit = "group"
	}
	counts, first := make([]int, len(classes.Values)), make([]int, len(classes.Values))
	for i, class := range index {
		switch {
		case class < 0 || data.s.Weight(i) == 0:
		case counts[class] == 0:
			counts[class], first[class] = 1, i
		case groups == nil || groups[i] != groups[first[class]]:
			counts[class]++
		}
	}
	if lone := slices.Index(counts, 1); lone >= 0 && err == nil {
		return fmt.Errorf("class %s has only one %s, so it cannot be held out: add %[2]ss, or leave the class out",
			classes.Texts()[lone], unit)
	}
	return err
}

// fitSigmoids returns a sigmoid for each column of scores.
func fitSigmoids(held *predict.Prediction, data *dataset.Set) (sigmoids []calibrate.Sigmoid) {
	names, labels, weights := held.Classes.Texts(), data.Labels(), data.EachWeight()
	// Platt's prior counts as two rows, which would swamp weights that were scaled to sum to 1.
	counted := floats.Count(func(w float64) bool { return w > 0 }, weights)
	floats.Scale(max(1, float64(counted)/floats.Sum(weights)), weights)
	for class := len(names) - held.Scores.Cols; class < len(names); class++ {
		y := slices.Repeat([]float64{-1}, len(labels))
		for i, label := range labels {
			if label == names[class] {
				y[i] = 1
			}
		}
		sigmoids = append(sigmoids, calibrate.Fit(held.ClassScores(class), y, weights))
	}
	return sigmoids
}

// String names the learner.
func (r CalibrateRecipe[M]) String() string { return words.Describe(r.learner) + ", calibrated" }

func (r CalibrateRecipe[M]) checkMemory(ctx context.Context, size problemSize) error {
	return checkMemory(ctx, r.learner, size)
}

func (r CalibrateRecipe[M]) dependsOnLimit() bool { return dependsOnLimit(r.learner) }

// Calibrated is a classifier with probabilities, fitted by [Calibrate].
type Calibrated[M Model] struct {
	model    M
	sigmoids []calibrate.Sigmoid
}

// Model returns the classifier inside.
func (c *Calibrated[M]) Model() M { return c.model }

// Predict implements [Model]. It predicts the likeliest class. The scores are log-odds for two classes, and
// logarithms of the probabilities for more.
func (c *Calibrated[M]) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	if c == nil || c.sigmoids == nil {
		return nil, errUnfitted
	}
	inner, err := predictWith(ctx, c.model, data)
	if err != nil {
		return nil, err
	}
	if inner.p.Classes.Values == nil || inner.p.Scores.Cols != len(c.sigmoids) {
		return nil, errors.New("the model does not have the classes that it was calibrated on: fit it again")
	}
	if err := basis.CheckScores(ctx, data.Len(), 3*len(inner.p.Classes.Values)); err != nil {
		return nil, err
	}
	scores := inner.p.Scores.Clone()
	for i := range scores.Rows {
		calibrate.Logits(c.sigmoids, scores.Row(i))
	}
	p, err := newPrediction(scores, inner.p.Classes, data)
	if err != nil {
		return nil, err
	}
	p.p.TakeScoresAsLogits()
	return p, nil
}

// Unwrap implements [Wrapper].
func (c *Calibrated[M]) Unwrap() Model { return c.model }

// Prepare implements [Wrapper]: it leaves the data as it is.
func (c *Calibrated[M]) Prepare(_ context.Context, data *Data) (*Data, error) {
	return data, data.Err()
}

// Name returns the inner model's name.
func (c *Calibrated[M]) Name() string { return words.Title(c.model) }

// String describes the inner model.
func (c *Calibrated[M]) String() string {
	return words.Describe(c.model) + "\n  with calibrated probabilities"
}

func (c *Calibrated[M]) encode(e *record.Encoder) (string, any, error) {
	inner, err := encodeModel(e, c.model)
	return "calibrated", e.Calibrated(c.sigmoids, inner), err
}

func decodeCalibrated(d *record.Decoder, r record.Calibrated) *Calibrated[Model] {
	return &Calibrated[Model]{decodeModel(d, r.Inner), d.Calibrated(r)}
}

func (*Calibrated[M]) retype(decoded Model) (Model, bool) {
	c, ok := decoded.(*Calibrated[Model])
	if !ok {
		return nil, false
	}
	model, ok := modelAs[M](c.model)
	return &Calibrated[M]{model, c.sigmoids}, ok
}
