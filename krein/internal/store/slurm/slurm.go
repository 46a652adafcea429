// Package slurm runs jobs as Slurm job arrays over a shared folder. All that it says to Slurm is sbatch, squeue,
// scancel and "scontrol show config", and all that it says to the workers is files.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"time"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
)

// Options is a jobs.Executor. A field that is zero leaves the choice to the site, or to this package.
type Options struct {
	Partition, Account string
	Time               time.Duration // for each task
	Memory             int64         // bytes for each task
	Cores              int           // for each task; at least 1
	Tasks              int
	Flags              []string // that have passed CheckFlag
	Worker             string   // the absolute path of a worker that is already built
}

// MemoryLimit implements jobs.Executor. Unless the context sets a limit, a job has the share of the task's memory that
// it would have of a machine's.
func (o Options) MemoryLimit(ctx context.Context) int64 {
	if allowed := limit.Memory(ctx); o.Memory == 0 || allowed != limit.Default() {
		return allowed
	}
	return o.Memory / 4 * 3
}

// Execute implements jobs.Executor. If it fails, or the program is interrupted, it cancels its tasks. If the program
// is killed they run on, and the next call for the same work waits for them.
func (o Options) Execute(ctx context.Context, ledger *jobs.Ledger) error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("there is no sbatch on the PATH: run this on a machine from which you can submit to Slurm, " +
			"or use WithJobFolder in place of WithSlurm")
	}
	// Slurm drops backslashes from the name of a log, and has no way to escape one beside a pattern.
	if strings.Contains(ledger.Path, `\`) {
		return fmt.Errorf("no log of Slurm's can lie under %s: give a path with no backslash", ledger.Path)
	}
	if !signal.Ignored(os.Interrupt) { // a program with no handler of its own would end, and leave its tasks behind
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt)
		defer stop()
	}
	s := &submission{Options: o, ledger: ledger, name: "kreinlab-" + ledger.Key[:12]}
	err := s.run(ctx)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if cancelErr := s.cancel(ctx); cancelErr != nil {
		// A notebook shows a cancelled context as a mere interruption, so the sentinel is not passed on.
		return fault.New(cancelErr, "%v; tasks may be left: run \"scancel --name=%s\" (%v)", err, s.name, cancelErr)
	}
	return err
}
