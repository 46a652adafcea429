package jobs

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
)

// Job applies an item, such as a recipe, to the input of a batch, such as a fold.
type Job struct{ Batch, Item int }

// Opener prepares the input of a batch, and returns the function that runs one of its jobs.
type Opener = func(ctx context.Context, batch []Job) func(context.Context, Job) (any, error)

// Work is jobs described by plain values, so that their results can be named and another process can run them.
type Work interface {
	// Jobs lists the jobs, batch by batch.
	Jobs() []Job
	// Begin prepares what all the batches share, until end is called.
	Begin(ctx context.Context) (open Opener, end func())
	// Parts returns what the results depend on: a job's is fixed by the input, its batch and its item.
	Parts(memoryLimit int64) (input any, batches, items []any)
}

// Done takes a job's result, on any goroutine. An error from it ends the work; a job's own error does not.
type Done = func(job Job, result any, err error) error

// Runner runs work otherwise than in memory. It travels in the context, so a program that makes none does not link one.
type Runner interface {
	// Run calls done once for each job. The task names the work in progress reports.
	Run(ctx context.Context, task string, work Work, done Done) error
	// Accepts returns the error that Run would give for any work that holds part.
	Accepts(ctx context.Context, part any) error
	// MemoryLimit returns the bytes that one job may take.
	MemoryLimit(ctx context.Context) int64
}

type runnerKey struct{}

// With returns a context whose work goes to runner, or if that is nil stays in memory.
func With(ctx context.Context, runner Runner) context.Context {
	return context.WithValue(ctx, runnerKey{}, runner)
}

// RunnerOf returns the context's runner, or nil.
func RunnerOf(ctx context.Context) Runner {
	runner, _ := ctx.Value(runnerKey{}).(Runner)
	return runner
}

// Run runs work where the context says.
func Run(ctx context.Context, task string, work Work, done Done) error {
	if runner := RunnerOf(ctx); runner != nil {
		return runner.Run(ctx, task, work, done)
	}
	return RunHere(ctx, task, work, work.Jobs(), done)
}

// MemoryLimit returns the bytes that one job may take where the context runs it.
func MemoryLimit(ctx context.Context) int64 {
	if runner := RunnerOf(ctx); runner != nil {
		return runner.MemoryLimit(ctx)
	}
	return limit.Memory(ctx)
}

// RunHere runs some of work's jobs in this process. Neighbours of one batch share its input.
func RunHere(ctx context.Context, task string, work Work, some []Job, done Done) error {
	var batches [][]Job
	for i, job := range some {
		if i == 0 || job.Batch != some[i-1].Batch {
			batches = append(batches, nil)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], job)
	}
	open, end := work.Begin(ctx)
	defer end()
	return List[Job, any]{task, batches, open, done}.RunLocally(ctx)
}
