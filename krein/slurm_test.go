//go:build linux

package krein_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kreinlab/kreinlab/krein"
)

// A slurmFolder is the job folder of one test on the Slurm that .ci/slurm starts. That allows arrays of four tasks.
type slurmFolder struct {
	*testing.T
	path string
}

func onSlurm(t *testing.T, name string) slurmFolder {
	if os.Getenv("KREIN_TEST_SLURM") == "" {
		t.Skip("it needs a Slurm of its own, whose workers it may kill: run .ci/slurm, which starts one")
	}
	t.Parallel()
	return slurmFolder{t, filepath.Join(t.TempDir(), name)}
}

func (f slurmFolder) command(program string, args ...string) string {
	f.Helper()
	out, err := exec.CommandContext(f.Context(), program, args...).CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v: %s", program, err, out)
	}
	return string(out)
}

// files returns the text of each file in the folder whose name ends so.
func (f slurmFolder) files(suffix string) (texts []string) {
	_ = filepath.WalkDir(f.path, func(path string, _ os.DirEntry, _ error) error { // files may come and go
		if strings.HasSuffix(path, suffix) {
			text, _ := os.ReadFile(path)
			texts = append(texts, string(text))
		}
		return nil
	})
	return texts
}

// logged returns what the pattern's group matches, wherever it does in the tasks' logs.
func (f slurmFolder) logged(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(strings.Join(f.files(".log"), ""), -1) {
		found = append(found, match[1])
	}
	return found
}

// queue returns a line in the given format for each of the folder's tasks in the given states.
func (f slurmFolder) queue(states, format string) []string {
	f.Helper()
	arrays := slices.DeleteFunc(f.files("/id"), func(id string) bool { return id == "" })
	if len(arrays) == 0 {
		return nil
	}
	return strings.Fields(f.command("squeue", "--noheader", "--array", "--states="+states, "--format="+format,
		"--jobs="+strings.Join(arrays, ",")))
}

func (f slurmFolder) await(what string, holds func() bool) {
	f.Helper()
	for deadline := time.Now().Add(150 * time.Second); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("still waiting for %s; the logs:\n%s", what, strings.Join(f.files(".log"), ""))
		}
	}
}

// nextWorker waits for a worker of the folder that is not among the known ones, and returns its process id.
func (f slurmFolder) nextWorker(known ...int) (pid int) {
	f.Helper()
	f.await("a worker", func() bool {
		return slices.ContainsFunc(f.logged(`process (\d+)`), func(text string) bool {
			pid = krein.Must(strconv.Atoi(text))
			return !slices.Contains(known, pid)
		})
	})
	return pid
}

func (f slurmFolder) signal(pid int, signal syscall.Signal) {
	f.Helper()
	if err := syscall.Kill(pid, signal); err != nil {
		f.Fatalf("sending %v to the worker %d: %v", signal, pid, err)
	}
}

// submitter builds the program in testdata, and returns a function that starts it with its output in a file.
func (f slurmFolder) submitter() func(args ...string) (cmd *exec.Cmd, output func() string) {
	program := filepath.Join(f.TempDir(), "submitter")
	f.command("go", "build", "-buildvcs=false", "-o", program, "./testdata/submitter")
	return func(args ...string) (*exec.Cmd, func() string) {
		file := krein.Must(os.CreateTemp(f.TempDir(), ""))
		defer func() { _ = file.Close() }()
		cmd := exec.CommandContext(f.Context(), program, args...)
		cmd.Stdout, cmd.Stderr, cmd.Env = file, file, append(os.Environ(), "GONB_PIPE=as in a cell")
		if err := cmd.Start(); err != nil {
			f.Fatal(err)
		}
		return cmd, func() string { return string(krein.Must(os.ReadFile(file.Name()))) }
	}
}

// startEndless starts a cross-validation that only a cancellation ends, and returns the channel of its error.
func startEndless(ctx context.Context, options krein.SlurmOptions) <-chan error {
	trainer := krein.Inputs(2).Dense(1, krein.Tanh()).Trainer(krein.LogisticLoss()).Steps(50_000_000)
	ended := make(chan error, 1)
	go func() {
		_, err := krein.CrossValidate(trainer).Run(krein.WithSlurm(ctx, options), krein.Moons(2000, 0.3, 1))
		ended <- err
	}()
	return ended
}

func TestSlurmGivesTheLocalResults(t *testing.T) {
	f := onSlurm(t, "it's \"$(false)\" `false`; %j %% *\n#SBATCH --hold")
	options := krein.Slurm(f.path).Partition("other").Account("lab").Time(150 * time.Second).Memory(1 << 30).Cores(2)
	var reports []int
	ctx := krein.WithSlurm(t.Context(), options.Tasks(9).Flags("--comment=$(false);'"))
	ctx = krein.WithProgress(ctx, func(p krein.Progress) {
		if p.Task == "Search" {
			reports = append(reports, p.Done)
		}
	})
	data := krein.Moons(60, 0.3, 1).WithTextLabels(slices.Repeat([]string{"$(false)", "'; exit 1 #"}, 30))
	search := searchOverC(0.1, 1, 10)
	expectSameFile(t, krein.Must(search.Fit(ctx, data)), krein.Must(search.Fit(t.Context(), data)))
	if !slices.Equal(reports, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
		t.Errorf("the progress was %v", reports)
	}
	if arrays, workers := f.files("/id"), f.logged(`cores: (2)\n`); len(arrays) != 3+1 || len(workers) != 9+1 {
		t.Errorf("nine tasks and a final fit took %d arrays, and %d workers of two cores", len(arrays), len(workers))
	}
	settings := slices.Compact(f.queue("all", "%P|%a|%l|%m|%c|%k"))
	if want := "other|lab|3:00|1G|2|$(false);'"; !slices.Equal(settings, []string{want}) {
		t.Errorf("Slurm was asked for %q, want %q", settings, want)
	}
	expectPrivate(t, f.path)
}

func TestSlurmPacksSmallJobs(t *testing.T) {
	f := onSlurm(t, "jobs")
	ctx, data := krein.WithSlurm(t.Context(), krein.Slurm(f.path)), krein.Moons(40, 0.3, 1)
	search := krein.RandomSearch(4, 1, func(d *krein.Draw) krein.SVMRecipe {
		return krein.SVC(krein.RBF(d.LogUniform("γ", 0.1, 10)))
	})
	expectSameFile(t, krein.Must(search.Fit(ctx, data)), krein.Must(search.Fit(t.Context(), data)))
	if tasks := f.logged(`jobs to run: (\d+)`); len(tasks) != 2 || !slices.Contains(tasks, "20") {
		t.Errorf("the tasks had %v jobs, want all 20 in one, and the final fit", tasks)
	}
}

func TestSlurmKeepsTogetherTheFitsThatShareAMatrix(t *testing.T) {
	f := onSlurm(t, "jobs")
	recipe := func(c, gamma float64) krein.SVMRecipe { return krein.KreinSVC(krein.RBF(gamma)).C(c) }
	search := krein.Search2(krein.Axis("C", 0.1, 1, 10), krein.Axis("γ", 1.0, 2), recipe)
	krein.Must(search.Folds(2).Fit(krein.WithSlurm(t.Context(), krein.Slurm(f.path).Tasks(4)), krein.Moons(40, 0.3, 1)))
	var tasks []string
	for _, log := range f.files(".log") {
		tasks = append(tasks, fmt.Sprint(regexp.MustCompile(`job \d`).FindAllString(log, -1)))
	}
	slices.Sort(tasks)
	const first, second, final = "[job 0 job 2 job 4]", "[job 1 job 3 job 5]", "[job 0]"
	if want := []string{first, first, final, second, second}; !slices.Equal(tasks, want) {
		t.Errorf("the tasks were %v, want %v", tasks, want)
	}
}

func TestSlurmComputesAMatrixInBlocks(t *testing.T) {
	f := onSlurm(t, "jobs")
	worker := filepath.Join(t.TempDir(), "worker") // this test brings its own
	f.command("go", "build", "-buildvcs=false", "-o", worker, "./cmd/kreinworker")
	ctx := krein.WithSlurm(t.Context(), krein.Slurm(f.path).Tasks(2).Worker(worker))
	matrixCases(t, 193)["alignments"].expectSameMatrices(t, ctx)
	if blocks := f.logged(`(finished) job`); len(blocks) != 6+2*3 {
		t.Errorf("the workers computed %d blocks", len(blocks))
	}
}

func TestSlurmResumesAfterAWorkerAndTheSubmitterAreKilled(t *testing.T) {
	f := onSlurm(t, "jobs")
	start, local, resumed := f.submitter(), filepath.Join(t.TempDir(), "local"), filepath.Join(t.TempDir(), "resumed")
	first, _ := start(resumed, f.path)
	// Workers are stopped where they must outlast the submitter, so that the test does not depend on their speed.
	stopped := f.nextWorker()
	f.signal(stopped, syscall.SIGSTOP)
	killed := f.nextWorker(stopped)
	f.await("a result", func() bool { return len(f.logged(`(finished) job`)) > 0 })
	f.signal(killed, syscall.SIGKILL)
	retry := f.nextWorker(stopped, killed)
	f.signal(retry, syscall.SIGSTOP)
	f.await("the retry's id", func() bool { return len(f.queue("running", "%i")) == 2 })
	if err := errors.Join(first.Process.Kill(), first.Wait()); !strings.Contains(fmt.Sprint(err), "killed") {
		t.Fatalf("the submitter ended by itself: %v", err)
	}
	finished := resultsIn(f.path)
	if len(finished) == 0 || len(finished) >= 12 {
		t.Fatalf("%d of 12 fits are finished in mid-search", len(finished))
	}

	second, output := start(resumed, f.path)
	report := fmt.Sprintln("Search", len(finished))
	f.await("the resumed search", func() bool { return strings.Contains(output(), report) })
	f.signal(stopped, syscall.SIGCONT)
	f.signal(retry, syscall.SIGCONT)
	alone, _ := start(local)
	if err := errors.Join(second.Wait(), alone.Wait()); err != nil {
		t.Fatalf("%v: %s", err, output())
	}
	expectSameFile(t, krein.Must(krein.Load[krein.Model](resumed)), krein.Must(krein.Load[krein.Model](local)))
	expectKept(t, f.path, finished, 12+1)
	if workers := f.logged(`process (\d+)`); len(workers) != 4 {
		t.Errorf("%d workers ran, want the two tasks, one retry and the final fit", len(workers))
	}
	if f.logged(`(top-level code)`) != nil || !strings.Contains(output(), "top-level code") {
		t.Error("the program's own code must run in it, and not on the nodes")
	}
}

func TestSlurmRetriesATaskOnceAndThenQuotesItsLog(t *testing.T) {
	f := onSlurm(t, "jobs")
	ended := startEndless(t.Context(), krein.Slurm(f.path).Tasks(1).Time(time.Minute))
	first := f.nextWorker()
	f.signal(first, syscall.SIGKILL)
	second := f.nextWorker(first)
	f.signal(second, syscall.SIGSTOP) // which spares the processor
	f.await("the retry's id", func() bool { return len(f.files("/id")) == 2 && len(f.queue("running", "%i")) == 1 })
	f.command("scontrol", "update", "JobId="+f.queue("running", "%i")[0], "EndTime=now+2")
	expectError(t, <-ended, "failed twice", "TIMEOUT", "more Time", fmt.Sprint("process ", second), "TIME LIMIT")
	if tasks := f.queue("all", "%i"); len(tasks) != 2 {
		t.Errorf("the tasks were %v", tasks)
	}
}

func TestSlurmTasksAreCancelledByAnInterrupt(t *testing.T) {
	f := onSlurm(t, "jobs")
	cell, output := f.submitter()(filepath.Join(t.TempDir(), "model"), f.path)
	first := f.nextWorker()
	f.signal(first, syscall.SIGSTOP)
	if err := cell.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cell.Wait(); err == nil || !strings.Contains(output(), "interrupted") {
		t.Errorf("the cell ended with %v: %s", err, output())
	}
	f.await("the tasks' end", func() bool { return len(f.queue("pending,running,completing", "%i")) == 0 })
	if len(f.queue("cancelled", "%i")) == 0 {
		t.Errorf("the tasks are %v", f.queue("all", "%T"))
	}
}

func TestSlurmTasksAreCancelledWithTheContext(t *testing.T) {
	f := onSlurm(t, "jobs")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := startEndless(ctx, krein.Slurm(f.path).Partition("closed"))
	f.await("a task for each fold, as they are not small", func() bool { return len(f.queue("pending", "%i")) == 5 })
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) || len(f.queue("pending", "%i")) > 0 {
		t.Errorf("got %v, and the tasks are %v", err, f.queue("all", "%T"))
	}
}

func TestSlurmsRefusalsAreQuoted(t *testing.T) {
	f := onSlurm(t, "jobs")
	expectError(t, <-startEndless(t.Context(), krein.Slurm(f.path).Tasks(1).Partition("absent")), "Invalid partition")
	expectError(t, <-startEndless(t.Context(), krein.Slurm(f.path+`\`)), "no backslash")
}
