package krein

import (
	"context"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/learn/search"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
)

// foldWork fits every item on every fold. The jobs of a fold are one batch, so that they can share its Gram matrices.
type foldWork struct {
	division
	items []foldItem
}

// foldItem is a learner, and the part of a fold's training rows that it is fitted to.
type foldItem struct {
	learner     Learner[Model]
	fraction    float64 // 0 for all of them, and no prediction for them
	seed        uint64
	memoryLimit int64 // set only in the name of a result that depends on it
}

// foldResult holds predictions for the rows held out and for those fitted. They are nil if the job failed.
type foldResult struct{ test, train *Prediction }

// sample returns the rows that an item with a fraction is fitted to.
func (item foldItem) sample(train *Data) *Data {
	return train.Sample(max(1, int(math.Round(item.fraction*float64(train.Len())))), item.seed)
}

func (item foldItem) run(ctx context.Context, train, test *Data) (foldResult, error) {
	if item.fraction == 0 {
		predictions, err := fitAndPredict(ctx, item.learner, train, test)
		return foldResult{test: predictions[0]}, err
	}
	sample := item.sample(train)
	predictions, err := fitAndPredict(ctx, item.learner, sample, sample, test)
	return foldResult{test: predictions[1], train: predictions[0]}, err
}

// forName returns the item as it names a result.
func (item foldItem) forName(memoryLimit int64) foldItem {
	if dependsOnLimit(item.learner) {
		item.memoryLimit = memoryLimit
	}
	return item
}

// run passes on the result of each job.
func (w foldWork) run(ctx context.Context, task string, done func(search.Job, foldResult, error) error) error {
	return jobs.Run(ctx, task, w, func(job jobs.Job, result any, err error) error {
		return done(search.Job{Recipe: job.Item, Fold: job.Batch}, result.(foldResult), err)
	})
}

func (w foldWork) Jobs() (all []jobs.Job) {
	for fold := range w.folds {
		for item := range w.items {
			all = append(all, jobs.Job{Batch: fold, Item: item})
		}
	}
	return all
}

func (w foldWork) Begin(ctx context.Context) (jobs.Opener, func()) {
	data, release := w.data.pooled(ctx)
	return func(ctx context.Context, batch []jobs.Job) func(context.Context, jobs.Job) (any, error) {
		trainRows, testRows := w.folds[batch[0].Batch].HoldOut()
		train, test := data.Rows(trainRows...), data.Rows(testRows...)
		if len(batch) > 1 {
			train.s.StartCache(float64(limit.Memory(ctx)) / 8)
		}
		return func(ctx context.Context, job jobs.Job) (any, error) {
			return w.items[job.Item].run(withinJob(ctx), train, test)
		}
	}, release
}

func (w foldWork) Parts(memoryLimit int64) (input any, batches, items []any) {
	for _, fold := range w.folds {
		_, test := fold.HoldOut()
		batches = append(batches, test)
	}
	for _, item := range w.items {
		items = append(items, item.forName(memoryLimit))
	}
	return w.data, batches, items
}
