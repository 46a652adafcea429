package krein

import (
	"context"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
)

// inBlocks makes jobs of the kernel's matrices on the given data, if the context has a folder. It returns the context
// to compute them in. Of a kernel on distances or alignments the jobs compute those, as [Kernel.Cached] keeps those.
func inBlocks(ctx context.Context, k *gram.Kernel, rows, cols *Data) (_ context.Context, err error) {
	d := delegateOf(ctx)
	if d == nil || rows.Err() != nil || cols.Err() != nil || k.Kind == gram.Precomputed {
		return ctx, nil //nolint:nilerr // the caller reports bad data
	}
	ctx, *k, err = d.inBlocks(ctx, *k, rows.Len(), cols.Len())
	return ctx, err
}

func (folderDelegate) inBlocks(
	ctx context.Context, k gram.Kernel, rows, cols int,
) (context.Context, gram.Kernel, error) {
	if err := jobs.RunnerOf(ctx).Accepts(ctx, k); err != nil {
		return ctx, k, err
	}
	// The blocks are gathered in a matrix of their own, which a kernel keeps only if it takes a quarter of the limit.
	err := limit.Check(ctx, 2*limit.Floats(rows, cols), "a matrix in blocks", "take fewer rows at a time")
	allowed := limit.Memory(ctx)
	return limit.With(ctx, 2*min(allowed, math.MaxInt64/2)), k.CachedOn(blockStore{allowed}), err
}

// blockStore is the gram.Disk that puts a matrix together from the results of jobs.
type blockStore struct{ memoryLimit int64 }

func (s blockStore) Matrix(
	ctx context.Context, key []any, rows, cols int, compute func() (linalg.Matrix, error),
) (linalg.Matrix, error) {
	work := blockWork{gram.InBlocks(key)}
	if len(work.Jobs()) == 1 {
		return compute()
	}
	whole := linalg.New(rows, cols)
	place := func(job jobs.Job, block any, err error) error {
		if err == nil {
			work.blocks.Place(whole, block.(linalg.Matrix), job.Batch, job.Item)
		}
		return err
	}
	return whole, jobs.Run(limit.With(ctx, s.memoryLimit), "Matrix in blocks", work, place)
}

// blockWork has a batch for each row of blocks, and an item for each column.
type blockWork struct{ blocks gram.Blocks }

func (w blockWork) Jobs() (all []jobs.Job) {
	rows, cols := w.blocks.Dims()
	for down := range rows {
		for across := range cols {
			if w.blocks.Needs(down, across) {
				all = append(all, jobs.Job{Batch: down, Item: across})
			}
		}
	}
	return all
}

func (w blockWork) Begin(ctx context.Context) (jobs.Opener, func()) {
	compute, err := w.blocks.Bind(ctx)
	run := func(ctx context.Context, job jobs.Job) (any, error) {
		if err != nil {
			return nil, err
		}
		return compute(ctx, job.Batch, job.Item)
	}
	return func(context.Context, []jobs.Job) func(context.Context, jobs.Job) (any, error) { return run }, func() {}
}

func (w blockWork) Parts(int64) (input any, batches, items []any) {
	rows, cols := w.blocks.Dims()
	numbers := make([]any, max(rows, cols))
	for i := range numbers {
		numbers[i] = i
	}
	return w, numbers[:rows], numbers[:cols]
}
