package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
)

// Beside the logs, an array's folder holds its batch script and the id that Slurm gave it.
const (
	scriptFile = "script"
	idFile     = "id"
)

const (
	// The queue is looked at less often as the wait grows, which spares the controller.
	shortestPause, longestPause = 250 * time.Millisecond, 15 * time.Second
	// fileDelay is how long a network file system may hide a new file: NFS caches a folder for up to a minute.
	fileDelay = 70 * time.Second
	// outage is how long the controller may fail to answer, as it does when it restarts.
	outage = 10 * time.Minute
	// cancelTime is within the five seconds that GoNB leaves an interrupted cell.
	cancelTime = 4 * time.Second
)

// submission is the tasks that serve one piece of work. They all have one name in Slurm.
type submission struct {
	Options
	ledger *jobs.Ledger
	name   string
	tasks  []*task // that are awaited
	queued bool    // whether Slurm may hold any

	// These are set when the first array is submitted.
	worker       string
	largestArray int
}

type task struct {
	id, log string
	jobs    []jobs.Job
	retry   bool      // whether an earlier task failed at these jobs
	ended   time.Time // when it was first seen to have ended
}

func newTasks(arrayID, dir string, lists [][]jobs.Job, retry bool) (tasks []*task) {
	for i, list := range lists {
		tasks = append(tasks, &task{id: fmt.Sprint(arrayID, "_", i), log: logPath(dir, i), jobs: list, retry: retry})
	}
	return tasks
}

func logPath(dir string, task int) string { return filepath.Join(dir, strconv.Itoa(task)+".log") }

func (s *submission) run(ctx context.Context) error {
	if err := s.adopt(ctx); err != nil {
		return err
	}
	if err := s.ledger.Collect(ctx); err != nil { // a task may have ended since the last look
		return err
	}
	awaited := map[jobs.Job]bool{}
	for _, t := range s.tasks {
		for _, job := range t.jobs {
			awaited[job] = true
		}
	}
	left := slices.DeleteFunc(s.ledger.Missing(s.ledger.Jobs()), func(job jobs.Job) bool { return awaited[job] })
	if err := s.submit(ctx, s.pack(ctx, s.ledger, left), false); err != nil {
		return err
	}
	return s.wait(ctx)
}

// adopt takes over the tasks that an earlier program left waiting or running.
func (s *submission) adopt(ctx context.Context) error {
	arrays, _ := os.ReadDir(s.ledger.ArraysDir()) // if it cannot be read, submitting will say so
	if len(arrays) == 0 {
		return nil
	}
	s.queued = true
	state, err := states(ctx, s.name)
	for _, array := range arrays {
		dir := filepath.Join(s.ledger.ArraysDir(), array.Name())
		id, idErr := os.ReadFile(filepath.Join(dir, idFile))
		lists, listErr := s.ledger.ReadArray(dir)
		if idErr == nil && listErr == nil {
			s.tasks = append(s.tasks, newTasks(string(id), dir, lists, false)...)
		}
	}
	s.tasks = slices.DeleteFunc(s.tasks, func(t *task) bool { return hasEnded(state[t.id]) })
	return err
}

// prepare puts in the folder what every array needs.
func (s *submission) prepare(ctx context.Context) error {
	config, err := ask(ctx, "scontrol", "show", "config")
	if err != nil {
		return err
	}
	s.largestArray, err = largestArray(config)
	if err != nil {
		return err
	}
	s.worker, err = InstallWorker(ctx, s.ledger.Folder, s.Worker)
	if err != nil {
		return err
	}
	return s.ledger.WriteOrder(ctx)
}

// submit makes a task of each list of jobs, in as few arrays as the site allows.
func (s *submission) submit(ctx context.Context, lists [][]jobs.Job, retry bool) error {
	if len(lists) == 0 {
		return nil
	}
	if s.worker == "" {
		if err := s.prepare(ctx); err != nil {
			return err
		}
	}
	for array := range slices.Chunk(lists, s.largestArray) {
		if err := s.submitArray(ctx, array, retry); err != nil {
			return err
		}
	}
	return nil
}

func (s *submission) submitArray(ctx context.Context, lists [][]jobs.Job, retry bool) error {
	dir, err := s.ledger.WriteArray(ctx, lists)
	if err != nil {
		return err
	}
	err = os.WriteFile(filepath.Join(dir, scriptFile), []byte(script), 0o600)
	for i := range lists { // Slurm would make the logs readable by all
		err = cmp.Or(err, os.WriteFile(logPath(dir, i), nil, 0o600))
	}
	if err != nil {
		return err
	}
	s.queued = true
	worker := []string{s.worker, s.ledger.Build.String(), s.ledger.Path, dir}
	answer, err := ask(ctx, "sbatch", s.sbatchArguments(s.name, dir, len(lists), worker)...)
	if err != nil {
		return fmt.Errorf("%w\nIt refused an array of %d tasks: check the options against the site's limits",
			err, len(lists))
	}
	id, _, _ := strings.Cut(answer[strings.LastIndex(answer, "\n")+1:], ";") // a site's wrapper may print more
	if _, err := strconv.Atoi(id); err != nil {
		return fmt.Errorf("sbatch printed %q where a job's id was expected", answer)
	}
	s.tasks = append(s.tasks, newTasks(id, dir, lists, retry)...)
	return os.WriteFile(filepath.Join(dir, idFile), []byte(id), 0o600)
}

// wait collects results until none is missing.
func (s *submission) wait(ctx context.Context) error {
	start, answered := time.Now(), time.Now()
	for s.ledger.Missing(s.ledger.Jobs()) != nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(time.Since(start)/20, shortestPause), longestPause)):
		}
		// The queue comes first, so that a task that has ended is judged by all that it wrote.
		state, queueErr := states(ctx, s.name)
		err := s.ledger.Collect(ctx)
		switch {
		case err != nil:
		case queueErr == nil:
			answered = time.Now()
			err = s.retryFailures(ctx, state)
		case time.Since(answered) > outage:
			err = queueErr
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// retryFailures submits again, once, what each task that has ended left undone.
func (s *submission) retryFailures(ctx context.Context, state map[string]string) error {
	var awaited []*task
	var again [][]jobs.Job
	for _, t := range s.tasks {
		missing := s.ledger.Missing(t.jobs)
		switch {
		case missing == nil:
		case !t.hasFailed(state[t.id], time.Now()):
			awaited = append(awaited, t)
		case t.retry:
			return t.failure(state[t.id])
		default:
			again = append(again, missing)
		}
	}
	s.tasks = awaited
	return s.submit(ctx, again, true)
}

// hasFailed judges a task whose results are missing. If it may have succeeded, they are given time to appear.
func (t *task) hasFailed(state string, now time.Time) bool {
	if !hasEnded(state) {
		t.ended = time.Time{} // Slurm may requeue a task
		return false
	}
	if t.ended.IsZero() {
		t.ended = now
	}
	return state != completed && state != forgotten || now.Sub(t.ended) > fileDelay
}

// failure reports a task that failed on its second try, with the end of its log.
func (t *task) failure(state string) error {
	const shownLines = 20
	remedy := map[string]string{
		"TIMEOUT":       "ask for more Time, or more Tasks",
		"OUT_OF_MEMORY": "ask for more Memory",
	}[state]
	text, _ := os.ReadFile(t.log) // a log that cannot be read counts as empty
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	if len(text) == 0 {
		remedy = cmp.Or(remedy, "the log is empty, so check that the nodes see the folder under the same path")
	}
	return fmt.Errorf("a Slurm task failed twice, the second time as job %s, in the state %s: %s. "+
		"The finished results are kept. The log %s ends:\n%s", t.id, cmp.Or(state, "unknown"),
		cmp.Or(remedy, "remove the cause, and run the work again"), t.log,
		strings.Join(lines[max(0, len(lines)-shownLines):], "\n"))
}

// cancel goes by the name, and so finds an array even if sbatch was interrupted before it gave the id.
func (s *submission) cancel(ctx context.Context) error {
	if !s.queued {
		return nil
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTime)
	defer stop()
	_, err := ask(ctx, "scancel", ownedBy(s.name)...)
	return err
}
