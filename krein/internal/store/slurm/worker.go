package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
)

const workerPackage = "github.com/kreinlab/kreinlab/krein/cmd/kreinworker"

// InstallWorker returns the path of a worker in the folder that matches this program. If there is none it copies the
// given one, or builds one.
func InstallWorker(ctx context.Context, folder jobs.Folder, given string) (string, error) {
	path := filepath.Join(folder.Root(), "kreinworker")
	if given != "" {
		if err := checkWorker(ctx, given, folder.Build); err != nil {
			return "", fmt.Errorf("Worker(%q): %w\nBuild %s as this program was built", given, err, workerPackage)
		}
	}
	if checkWorker(ctx, path, folder.Build) == nil {
		return path, nil
	}
	if given == "" {
		scratch, err := os.MkdirTemp("", "kreinworker-")
		if err != nil {
			return "", err
		}
		defer func() { _ = os.RemoveAll(scratch) }() // the system's own cleaning will do otherwise
		given = filepath.Join(scratch, "kreinworker")
		if err := buildWorker(ctx, given, folder.Build); err != nil {
			return "", err
		}
	}
	source, err := os.Open(given)
	if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }() // it was only read
	return path, jobs.WritePrivately(path, 0o700, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

func checkWorker(ctx context.Context, path string, want jobs.Build) error {
	got, err := output(exec.CommandContext(ctx, path, "version"))
	return cmp.Or(err, jobs.Match(want.String(), got))
}

// buildWorker compiles the worker in the library's own folder or, where that is gone or the program has chosen other
// versions of the dependencies, in the program's module.
func buildWorker(ctx context.Context, path string, build jobs.Build) error {
	counter := progress.Count(ctx, "Building the worker", 1)
	defer counter.End()
	_, thisFile, _, _ := runtime.Caller(0)
	var failures []error
	for _, dir := range []string{filepath.Dir(thisFile), cmp.Or(os.Getenv("GONB_TMP_DIR"), ".")} {
		cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-buildmode=exe",
			"-tags="+strings.Join(build.Tags, ","), "-o", path, workerPackage)
		cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), build.Settings, []string{"CGO_ENABLED=0"})
		_, err := output(cmd)
		if err == nil {
			err = checkWorker(ctx, path, build)
		}
		if err == nil {
			counter.Add(1)
			return nil
		}
		failures = append(failures, fmt.Errorf("in %s: %w", dir, err))
	}
	return fmt.Errorf("no worker could be built for this program: build the program again if the library or Go has "+
		"changed, or build %s with it and name that in the option Worker\n%w", workerPackage, errors.Join(failures...))
}
