package main

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// scripts has peers.py, and the scripts that import it.
//
//go:embed *.py
var scripts embed.FS

// A bench runs contests, one process at a time.
type bench struct {
	folder, data string
	quick        bool
	environments []string
	status       io.Writer
}

// hold runs a contest and reports it. It is an error if a run fails or an answer disagrees with ours.
func (b bench) hold(ctx context.Context, c contest, r *report) error {
	j := c.job
	j.Contest, j.Folder, j.Data, j.Quick = c.name, b.folder, b.data, b.quick
	ours, err := b.runAs(ctx, preparing, j)
	if err == nil && ours.Missing == "" {
		ours, err = b.runAs(ctx, us, ours.Job)
	}
	if err != nil || ours.Missing != "" {
		r.absent(c.name, us, ours, err)
		return err
	}
	r.ours(c.name, ours)
	var failures []error
	for _, rival := range c.rivals {
		theirs, err := b.runRival(ctx, rival.peer, ours.Job, r)
		if err != nil || theirs.Missing != "" {
			r.absent("", rival.peer, theirs, err)
			failures = append(failures, err)
			continue
		}
		apart := difference(ours, theirs)
		agree := apart <= c.tolerance
		if math.IsInf(c.tolerance, 1) {
			apart = math.NaN()
		}
		if r.theirs(rival, ours, theirs, apart, agree); !agree {
			failures = append(failures, fmt.Errorf("%s: the answer of %s differs from ours by %.2g, more than %g",
				c.name, rival.peer, apart, c.tolerance))
		}
	}
	return errors.Join(failures...)
}

// runRival runs a peer, or looks up the earlier contest that stands in for one.
func (b bench) runRival(ctx context.Context, peer string, j job, r *report) (result, error) {
	if peer != exactFit {
		return b.runAs(ctx, peer, j)
	}
	if earlier, held := r.earlier[peer]; held {
		return earlier, nil
	}
	return result{Missing: "it was not run"}, nil
}

// difference returns the share of classes that differ, or the largest difference over our largest number.
func difference(ours, theirs result) float64 {
	if len(ours.Answer) != len(theirs.Answer) || len(ours.Answer) == 0 {
		return math.Inf(1)
	}
	unequal, most := 0.0, 0.0
	for i, v := range ours.Answer {
		if v != theirs.Answer[i] {
			unequal, most = unequal+1, max(most, math.Abs(v-theirs.Answer[i]))
		}
	}
	if ours.Labels || unequal == 0 {
		return unequal / float64(len(ours.Answer))
	}
	return most / largest(ours.Answer)
}

func (b bench) runAs(ctx context.Context, peer string, j job) (result, error) {
	j.Peer = peer
	fmt.Fprintf(b.status, "%s: %s\n", j.Contest, peer)
	if peer == us || peer == preparing || peer == gonum {
		self, err := os.Executable()
		if err != nil {
			return result{}, err
		}
		return runProcess(exec.CommandContext(ctx, self), j)
	}
	folder, err := os.MkdirTemp(b.folder, "scripts")
	if err != nil {
		return result{}, err
	}
	if err := os.CopyFS(folder, scripts); err != nil {
		return result{}, err
	}
	r, script := result{Missing: "no Python environment was given"}, filepath.Join(folder, cmp.Or(j.Script, "peers.py"))
	for _, environment := range b.environments {
		r, err = runProcess(exec.CommandContext(ctx, python(environment), "-E", "-s", script), j)
		if r.Missing == "" {
			break
		}
	}
	return r, err
}

func runProcess(cmd *exec.Cmd, j job) (r result, err error) {
	description, err := json.Marshal(j)
	if err != nil {
		return r, err
	}
	// Settings that would hold a peer's BLAS back are dropped, and every run gets the same cores.
	cmd.Env = slices.DeleteFunc(os.Environ(),
		func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") || strings.HasPrefix(v, "MKL_") })
	cmd.Env = append(cmd.Env, jobVariable+"="+string(description),
		fmt.Sprint("OMP_NUM_THREADS=", runtime.GOMAXPROCS(0)))
	var complaint strings.Builder
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err == nil {
		lines := strings.Split(strings.TrimSpace(string(output)), "\n") // a library may print before the result
		err = json.Unmarshal([]byte(lines[len(lines)-1]), &r)
	}
	if err != nil {
		return r, fmt.Errorf("%s: %s: %w\n%s", j.Contest, j.Peer, err, cmp.Or(complaint.String(), string(output)))
	}
	r.peakBytes = peakMemory(cmd.ProcessState)
	return r, nil
}
