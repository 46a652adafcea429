package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/predict"
	"github.com/kreinlab/kreinlab/krein/internal/learn/search"
)

// folding is the options that cross-validation and search share.
type folding struct {
	firstError
	folds  search.Folds
	metric Metric
}

func defaultFolding() folding { return folding{folds: search.Folds{Count: 5}} }

func (f *folding) setCount(k int) {
	f.atLeast("Folds", k, 2)
	f.folds.Count, f.folds.Assigned = k, nil
}

func (f *folding) assign(folds []int) {
	numbers := lists.SortedSet(folds)
	f.require(len(numbers) >= 2 && slices.Equal(numbers, lists.Span(0, len(numbers))), "Assign",
		words.Plural(len(numbers), "distinct fold"), "number at least two folds 0, 1, 2, … and leave none empty")
	f.folds.Count, f.folds.Assigned = len(numbers), slices.Clone(folds)
}

func (f *folding) setRepeats(count int) {
	f.atLeast("Repeats", count, 1)
	f.folds.Repeats = count
}

func (f *folding) setMetric(m Metric) {
	f.require(m.err != nil || !m.isZero(), "Metric", "zero value", "give one such as krein.Accuracy()")
	f.keep(m.err)
	f.metric = m
}

// describe gives the number of folds, as in "5-fold" or "3 × 5-fold".
func (f folding) describe() string {
	if f.folds.Repeats > 1 {
		return fmt.Sprintf("%d × %d-fold", f.folds.Repeats, f.folds.Count)
	}
	return fmt.Sprintf("%d-fold", f.folds.Count)
}

// division is data with its folds.
type division struct {
	data  *Data
	folds []search.Fold
}

// divide checks the options against data, and returns its folds.
func (f folding) divide(data *Data) (division, error) {
	if err := cmp.Or(f.err, data.checkSupervised()); err != nil {
		return division{}, err
	}
	folds, err := f.folds.Divide(&data.s)
	return division{&Data{s: *data.s.ForFolds()}, folds}, err
}

// pooled returns the same data, whose parts share the distances between its samples until release is called.
func (d *Data) pooled(ctx context.Context) (pooled *Data, release func()) {
	if d.Err() != nil {
		return d, func() {}
	}
	set, release := d.s.Pooled(float64(limit.Memory(ctx)) / 4)
	return &Data{s: *set}, release
}

// heldOut is a prediction for some rows that the model was not fitted on.
type heldOut struct {
	prediction *Prediction // nil if the job failed
	rows       *Data
}

// predictFolds fits each learner to the rows outside each fold, and passes on its prediction for the rows in it.
func predictFolds[M Model](
	ctx context.Context, task string, d division, learners []Learner[M], done func(search.Job, heldOut, error) error,
) error {
	work := foldWork{division: d}
	for _, learner := range learners {
		work.items = append(work.items, foldItem{learner: erase(learner)})
	}
	return work.run(ctx, task, func(job search.Job, result foldResult, err error) error {
		_, test := d.folds[job.Fold].HoldOut()
		return done(job, heldOut{result.test, d.data.Rows(test...)}, err)
	})
}

// fitAndPredict returns a prediction for each of tests. They are nil if the error is not ErrNotConverged.
func fitAndPredict[M Model](
	ctx context.Context, learner Learner[M], train *Data, tests ...*Data,
) ([]*Prediction, error) {
	predictions := make([]*Prediction, len(tests))
	model, unconverged := learner.Fit(ctx, train)
	if !usable(model, unconverged) || errors.Is(unconverged, ErrDiverged) {
		return predictions, cmp.Or(unconverged, errNoResult)
	}
	for k, test := range tests {
		p, err := predictWith(ctx, model, test)
		if err != nil {
			clear(predictions)
			return predictions, err
		}
		predictions[k] = p
	}
	return predictions, unconverged
}

// outOfFold returns a prediction for every row, each by a model that was fitted without it. The folds are not repeated.
func outOfFold[M Model](ctx context.Context, task string, d division, learner Learner[M]) (*Prediction, error) {
	parts, failures := make([]*Prediction, len(d.folds)), make([]error, len(d.folds))
	err := predictFolds(ctx, task, d, []Learner[M]{learner}, func(job search.Job, result heldOut, err error) error {
		if err != nil {
			failures[job.Fold] = fmt.Errorf("fold %d: %w", job.Fold, err)
		}
		if parts[job.Fold] = result.prediction; result.prediction == nil {
			return failures[job.Fold]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return d.merge(parts)[0], cmp.Or(failures...)
}

// merge joins the folds' predictions into one for each repeat.
func (d division) merge(parts []*Prediction) (repeats []*Prediction) {
	var pending []*predict.Prediction
	var rows [][]int
	for k, fold := range d.folds {
		_, test := fold.HoldOut()
		pending, rows = append(pending, &parts[k].p), append(rows, test)
		if k+1 == len(d.folds) || d.folds[k+1].Number == 0 {
			repeats = append(repeats, &Prediction{*predict.Merge(pending, rows)})
			pending, rows = nil, nil
		}
	}
	return repeats
}
