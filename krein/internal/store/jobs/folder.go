package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/store/wire"
)

// Folder is the Runner that keeps each result in a file, and runs only the jobs that have none. It needs no lock: files
// appear by renaming, and two processes that write the same name write the same result.
//
//	BUILD/                    only its owner may enter
//	BUILD/INPUT/JOB.result    each name is a key of contents
type Folder struct {
	Path  string // absolute
	Build Build
	Codec *wire.Codec
	// Executor runs the jobs in other processes. If it is nil they run in this one.
	Executor Executor
	// Err is a bad setting, which Run returns.
	Err error
}

// Executor has jobs run by other processes, which call Serve.
type Executor interface {
	// Execute returns once the ledger lacks no result, or with an error.
	Execute(ctx context.Context, ledger *Ledger) error
	// MemoryLimit returns the bytes that one job may take.
	MemoryLimit(ctx context.Context) int64
}

// Types lists what this package itself puts in files. A Folder's Codec must know them.
func Types() []wire.Type {
	return []wire.Type{{Zero: result{}}, {Zero: [][]Job{}}, {Zero: order{}}, {Zero: ""}, {Zero: 0}, {Zero: int64(0)}}
}

// Root returns the folder of this build's files.
func (f Folder) Root() string { return filepath.Join(f.Path, f.Build.key()) }

// MemoryLimit implements Runner.
func (f Folder) MemoryLimit(ctx context.Context) int64 {
	switch {
	case f.Err != nil: // so that it is the bad setting that is reported
		return math.MaxInt64
	case f.Executor != nil:
		return f.Executor.MemoryLimit(ctx)
	}
	return limit.Memory(ctx)
}

// Run implements Runner.
func (f Folder) Run(ctx context.Context, task string, work Work, done Done) error {
	if f.Err != nil {
		return f.Err
	}
	ledger, err := f.newLedger(ctx, work, f.MemoryLimit(ctx))
	if err != nil {
		return withRemedy(err)
	}
	if err := f.create(ledger.Dir); err != nil {
		return fmt.Errorf("the job folder cannot be used: %w: give a folder that you can write to", err)
	}
	counter := progress.Count(ctx, task, len(ledger.jobs))
	defer counter.End()
	ledger.done = func(job Job, value any, err error) error {
		if err := done(job, value, err); err != nil {
			return err
		}
		counter.Add(1)
		return nil
	}
	if err := ledger.collect(ctx, isFinal); err != nil {
		return err
	}
	missing := ledger.Missing(ledger.jobs)
	switch {
	case missing == nil:
		return nil
	case f.Executor != nil:
		return f.Executor.Execute(ctx, ledger)
	}
	return ledger.runHere(progress.Mute(ctx), missing)
}

// Accepts implements Runner.
func (f Folder) Accepts(ctx context.Context, part any) error {
	_, err := f.Codec.Key(ctx, part)
	return cmp.Or(f.Err, withRemedy(err))
}

func withRemedy(err error) error {
	if code, isCode := errors.AsType[*wire.CodeError](err); isCode {
		return fmt.Errorf("the work holds %w, and a job's files cannot hold code: "+
			"use a built-in one, or a context without WithJobFolder and WithSlurm", code)
	}
	return err
}

// create makes a folder within the root.
func (f Folder) create(dir string) error {
	if err := os.MkdirAll(f.Root(), 0o700); err != nil {
		return err
	}
	// This fails if another user made the root, and so could have planted files in it.
	if err := os.Chmod(f.Root(), 0o700); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o700)
}
