package jobs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
)

// Ledger is one piece of work in a folder: the name of each job's result, and which of them have been passed on.
type Ledger struct {
	Folder
	Work Work
	// Dir holds the results of all work on the same input.
	Dir string
	// Key names the whole list of results.
	Key string

	jobs        []Job
	items       []any
	names       map[Job]string
	collected   map[Job]bool
	memoryLimit int64
	done        Done
}

// result is what a job returned.
type result struct {
	value any
	err   error
}

// isFinal reports whether running the job again would give the same. A lack of memory or of disk space might pass.
func isFinal(r result) bool {
	numerical := []error{fault.ErrNotConverged, fault.ErrDiverged, fault.ErrNotSeparable, fault.ErrSingular}
	matches := func(sentinel error) bool { return errors.Is(r.err, sentinel) }
	return r.err == nil || slices.ContainsFunc(numerical, matches)
}

// newLedger names the results. It touches no file.
func (f Folder) newLedger(ctx context.Context, work Work, memoryLimit int64) (l *Ledger, err error) {
	key := func(values ...any) (key string) {
		if err == nil {
			key, err = f.Codec.Key(ctx, values...)
		}
		return key
	}
	keys := func(values []any) (all []any) {
		for _, value := range values {
			all = append(all, key(value))
		}
		return all
	}
	input, batches, items := work.Parts(memoryLimit)
	l = &Ledger{Folder: f, Work: work, jobs: work.Jobs(), items: items, memoryLimit: memoryLimit}
	l.names, l.collected = map[Job]string{}, map[Job]bool{}
	itemKeys, batchKeys, inputKey := keys(items), keys(batches), key(input)
	all := []any{f.Path, inputKey}
	for _, job := range l.jobs {
		l.names[job] = key(batchKeys[job.Batch], itemKeys[job.Item]) + ".result"
		all = append(all, l.names[job])
	}
	l.Dir, l.Key = filepath.Join(f.Root(), inputKey), key(all...)
	return l, err
}

// Jobs returns all the jobs, batch by batch.
func (l *Ledger) Jobs() []Job { return l.jobs }

// Item returns what a job applies, as Work.Parts gave it.
func (l *Ledger) Item(job Job) any { return l.items[job.Item] }

// Missing returns those of the jobs whose results have not been passed on, or nil.
func (l *Ledger) Missing(jobs []Job) (missing []Job) {
	for _, job := range jobs {
		if !l.collected[job] {
			missing = append(missing, job)
		}
	}
	return missing
}

// Collect passes on the results that have appeared since the last call.
func (l *Ledger) Collect(ctx context.Context) error {
	return l.collect(ctx, func(result) bool { return true })
}

// collect deletes the results that are damaged or not wanted, so that their jobs run again.
func (l *Ledger) collect(ctx context.Context, wanted func(result) bool) error {
	present, err := l.present()
	if err != nil {
		return err
	}
	for _, job := range l.Missing(l.jobs) {
		if !present[l.names[job]] || ctx.Err() != nil {
			continue
		}
		r, err := readFile[result](l.Codec, l.path(job))
		switch {
		case errors.Is(err, fs.ErrNotExist): // another process did not want it
			err = nil
		case errors.Is(err, errDamaged), err == nil && !wanted(r):
			err = os.RemoveAll(l.path(job))
		case err == nil:
			l.collected[job] = true
			err = l.done(job, r.value, r.err)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// present lists the folder once, which a network file system serves faster than a question about each file.
func (l *Ledger) present() (map[string]bool, error) {
	entries, err := os.ReadDir(l.Dir)
	names := map[string]bool{}
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	return names, err
}

func (l *Ledger) path(job Job) string { return filepath.Join(l.Dir, l.names[job]) }

// runHere runs jobs in this process, and keeps each result before it passes it on. Work that they start themselves,
// such as an inner search, is kept in the folder too.
func (l *Ledger) runHere(ctx context.Context, jobs []Job) error {
	inner := l.Folder
	inner.Executor = nil
	ctx = limit.With(With(ctx, inner), l.memoryLimit)
	return RunHere(ctx, "", l.Work, jobs, func(job Job, value any, jobErr error) error {
		if err := writeFile(context.WithoutCancel(ctx), l.Codec, l.path(job), result{value, jobErr}); err != nil {
			return fmt.Errorf("a result cannot be kept in the job folder: %w", err)
		}
		return l.done(job, value, jobErr)
	})
}
