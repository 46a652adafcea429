// Package jobs runs lists of independent jobs: in memory, or with their results kept in a folder. It knows nothing of
// what they compute, or of how results are scored.
package jobs

import (
	"context"
	"errors"
	"sync"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
)

// List is work to be done: jobs of type J, each with a result of type R.
type List[J, R any] struct {
	// Task names the work in progress reports.
	Task string
	// Batches hold the jobs. Those of one batch share their input, so they run in order, one at a time.
	Batches [][]J
	// Open prepares a batch's input, and returns the function that runs one of its jobs.
	Open func(ctx context.Context, batch []J) func(context.Context, J) (R, error)
	// Done takes a job's result, on any goroutine. An error from it ends the work; a job's own error does not.
	Done func(job J, result R, err error) error
}

// RunLocally runs the batches in parallel, each with its share of the memory limit. A job that needs more is run
// again with all of it, while the others wait.
func (l List[J, R]) RunLocally(ctx context.Context) error {
	total := 0
	for _, batch := range l.Batches {
		total += len(batch)
	}
	counter := progress.Count(ctx, l.Task, total)
	defer counter.End()
	workers := parallel.Workers(len(l.Batches))
	whole := progress.Mute(ctx)
	share := limit.With(whole, limit.Memory(ctx)/int64(workers))
	var memory sync.RWMutex // held for writing by a job that has all the memory
	return parallel.For(ctx, len(l.Batches), func(b int) error {
		run := l.Open(share, l.Batches[b])
		runLocked := func(ctx context.Context, lock sync.Locker, job J) (R, error) {
			lock.Lock()
			defer lock.Unlock()
			return run(ctx, job)
		}
		for _, job := range l.Batches[b] {
			result, err := runLocked(share, memory.RLocker(), job)
			if workers > 1 && errors.Is(err, fault.ErrTooLarge) {
				result, err = runLocked(whole, &memory, job)
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err := l.Done(job, result, err); err != nil {
				return err
			}
			counter.Add(1)
		}
		return nil
	})
}
