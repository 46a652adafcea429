package jobs

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Jobs are handed to other processes in tasks, and tasks in arrays:
//
//	BUILD/INPUT/KEY/order           the work
//	BUILD/INPUT/KEY/array-*/tasks   the jobs of each task, beside whatever the Executor keeps

// order is all that a worker needs to know of the work.
type order struct {
	work        Work
	memoryLimit int64
}

// ArraysDir returns the folder that holds the order, and a folder for each array.
func (l *Ledger) ArraysDir() string { return filepath.Join(l.Dir, l.Key) }

// WriteOrder writes the work for the workers to read.
func (l *Ledger) WriteOrder(ctx context.Context) error {
	if err := os.MkdirAll(l.ArraysDir(), 0o700); err != nil {
		return err
	}
	return writeFile(ctx, l.Codec, filepath.Join(l.ArraysDir(), "order"), order{l.Work, l.memoryLimit})
}

// WriteArray writes a list of tasks, and returns its new folder.
func (l *Ledger) WriteArray(ctx context.Context, tasks [][]Job) (dir string, err error) {
	dir, err = os.MkdirTemp(l.ArraysDir(), "array-")
	if err != nil {
		return "", err
	}
	return dir, writeFile(ctx, l.Codec, filepath.Join(dir, "tasks"), tasks)
}

// ReadArray returns the tasks that WriteArray wrote.
func (f Folder) ReadArray(dir string) ([][]Job, error) {
	return readFile[[][]Job](f.Codec, filepath.Join(dir, "tasks"))
}

// Serve runs one task of an array, apart from the jobs that have a result. It refuses work of another build.
func (f Folder) Serve(ctx context.Context, build, arrayDir string, task int, log io.Writer) error {
	if err := Match(build, f.Build.String()); err != nil {
		return err
	}
	if build != f.Build.String() { // the program lists no modules, and its folder is named accordingly
		f.Build.modules = nil
	}
	tasks, err := f.ReadArray(arrayDir)
	if err != nil {
		return err
	}
	if task < 0 || task >= len(tasks) {
		return fmt.Errorf("there is no task %d among the %d in %s", task, len(tasks), arrayDir)
	}
	o, err := readFile[order](f.Codec, filepath.Join(filepath.Dir(arrayDir), "order"))
	if err != nil {
		return err
	}
	ledger, err := f.newLedger(ctx, o.work, o.memoryLimit)
	if err != nil {
		return err
	}
	present, err := ledger.present()
	if err != nil {
		return err
	}
	left := slices.DeleteFunc(tasks[task], func(job Job) bool { return present[ledger.names[job]] })
	fmt.Fprintln(log, "jobs to run:", len(left))
	start := time.Now()
	ledger.done = func(job Job, _ any, err error) error {
		fmt.Fprintf(log, "finished job %d of batch %d after %.1f s\n", job.Item, job.Batch, time.Since(start).Seconds())
		if err != nil {
			fmt.Fprintln(log, "  with the error:", err)
		}
		return nil
	}
	return ledger.runHere(ctx, left)
}
