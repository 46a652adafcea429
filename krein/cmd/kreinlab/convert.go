package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/kreinlab/kreinlab/krein/cmd/kreinlab/internal/notebook"
	"github.com/kreinlab/kreinlab/krein/cmd/kreinlab/internal/setup"
	"github.com/kreinlab/kreinlab/krein/cmd/kreinlab/internal/shell"
)

// job is a notebook to run or export.
type job struct {
	path     string // as the user gave it
	folder   string // absolute
	name     string // without the extension
	notebook notebook.Notebook
}

// convert is the run command or, without execute, the export command. One notebook's failure does not stop the rest.
func convert(flags *flag.FlagSet, execute bool) action {
	dir := flags.String("out", "executed", "")
	return func(ctx context.Context, in *setup.Installation, out io.Writer, paths []string) error {
		jobs, err := readJobs(paths)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(*dir, 0o755); err != nil {
			return fmt.Errorf("%w: choose another folder with -out", err)
		}
		if err := in.Prepare(ctx); err != nil {
			return err
		}
		var failures []error
		for _, j := range jobs {
			stem := filepath.Join(*dir, j.name)
			err := j.convert(ctx, in, stem, execute)
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case err != nil:
				fmt.Fprintf(out, "✗ %s\n", j.path)
				failures = append(failures, fmt.Errorf("%s: %w", j.path, err))
			default:
				fmt.Fprintf(out, "✓ %s → %s.html\n", j.path, stem)
			}
		}
		return errors.Join(failures...)
	}
}

// readJobs reads all the notebooks before any is run, so that a mistake in the last shows at once.
func readJobs(paths []string) (jobs []job, err error) {
	named := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		j := job{path: path, name: strings.TrimSuffix(filepath.Base(path), ".ipynb")}
		if j.notebook, err = notebook.Parse(content); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if j.folder, err = filepath.Abs(filepath.Dir(path)); err != nil {
			return nil, err
		}
		if other, taken := named[j.name]; taken {
			return nil, fmt.Errorf("%s and %s would be written to the same file: give each its own -out", other, path)
		}
		named[j.name] = path
		jobs = append(jobs, j)
	}
	return jobs, nil
}

// convert writes stem.html and, if it executes the notebook, stem.ipynb. It writes them even when a cell fails.
func (j job) convert(ctx context.Context, in *setup.Installation, stem string, execute bool) (err error) {
	n := j.notebook
	var failure error
	if execute {
		if n, err = in.Execute(ctx, n, j.folder); err != nil {
			return err
		}
		failure = n.Failure()
		content, err := n.Bytes()
		if err == nil {
			err = shell.WriteFile(stem+".ipynb", content)
		}
		if err != nil {
			return errors.Join(failure, err)
		}
	}
	page, err := in.Export(ctx, n, j.folder, j.name)
	if err == nil {
		err = shell.WriteFile(stem+".html", page)
	}
	return errors.Join(failure, err)
}
