// Package parallel spreads numbered tasks over the cores.
//
// Callers cut their work by its size, never by the number of cores, and combine partial results in task
// order. That is what makes a result the same on every machine.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// Workers returns how many goroutines serve n tasks.
func Workers(n int) int { return max(1, min(n, runtime.GOMAXPROCS(0))) }

// For runs task(0) to task(n−1) and waits for them. After an error or a cancellation it starts no further
// task, and returns the error of the lowest task that failed. A task's panic is raised again in the caller.
func For(ctx context.Context, n int, task func(i int) error) error {
	return ForWorker(ctx, n, Workers(n), func(_, i int) error { return task(i) })
}

// ForWorker is For on the given number of goroutines. It tells each task which of them runs it, so that
// tasks can share scratch space.
func ForWorker(ctx context.Context, n, workers int, task func(worker, i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failure  error
		failedAt = n
		group    sync.WaitGroup
		panics   relay
	)
	work := func(worker int) {
		defer panics.catch()
		for i := int(next.Add(1)) - 1; i < n && !panics.caught(); i = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = task(worker, i)
			}
			if err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failedAt {
					failure, failedAt = err, i
				}
				mu.Unlock()
				return
			}
		}
	}
	for worker := 1; worker < min(workers, n); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	panics.rethrow()
	return failure
}

// Ranges cuts [0, n) into pieces of the given size and runs task on each, as For does.
func Ranges(ctx context.Context, n, size int, task func(from, to int) error) error {
	return For(ctx, Pieces(n, size), func(i int) error { return task(i*size, min(n, (i+1)*size)) })
}

// RangesWith is Ranges for tasks that need scratch space. Each goroutine prepares its own, when it first needs it.
func RangesWith[S any](ctx context.Context, n, size int, prepare func() S, task func(s S, from, to int) error) error {
	count := Pieces(n, size)
	scratch := lists.Make(Workers(count), func(int) func() S { return sync.OnceValue(prepare) })
	return ForWorker(ctx, count, len(scratch), func(worker, i int) error {
		return task(scratch[worker](), i*size, min(n, (i+1)*size))
	})
}

// Pieces returns ⌈n / size⌉.
func Pieces(n, size int) int { return (n + size - 1) / size }
