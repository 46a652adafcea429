package slurm

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
	"github.com/kreinlab/kreinlab/krein/internal/store/wire"
)

const (
	// mostTasks bounds the tasks that are chosen here, since sites limit a user's jobs in the queue.
	mostTasks = 500
	// taskTime is the work that is worth a task of its own.
	taskTime = time.Minute
	// The trial runs on a machine that others use, so it may take only this much.
	trialTime   = 2 * time.Second
	trialMemory = 1 << 30
)

// pack divides jobs into tasks.
func (o Options) pack(ctx context.Context, ledger *jobs.Ledger, some []jobs.Job) [][]jobs.Job {
	groups := sharingGroups(ctx, ledger, some)
	count := o.Tasks
	if count == 0 {
		count = min(len(groups), mostTasks)
	}
	if o.Tasks == 0 && count > 1 {
		if each, isSmall := trial(ctx, ledger.Work, some); isSmall {
			count = min(count, o.tasksFor(each, len(some)))
		}
	}
	if count > len(groups) { // more tasks were asked for than sharing allows
		groups = slices.Collect(slices.Chunk(slices.Concat(groups...), 1))
	}
	return divide(groups, count)
}

// sharingGroups gathers the jobs of a batch whose items hold the same kernels, since in one process they share Gram
// matrices and eigenvectors. A job without a kernel is a group by itself.
func sharingGroups(ctx context.Context, ledger *jobs.Ledger, some []jobs.Job) (groups [][]jobs.Job) {
	type sharing struct {
		batch   int
		kernels string
	}
	kernelsOf, groupOf := map[int]string{}, map[sharing]int{}
	for _, job := range some {
		kernels, known := kernelsOf[job.Item]
		if !known {
			if found := wire.Find[gram.Kernel](ctx, ledger.Codec, ledger.Item(job)); found != nil {
				kernels, _ = ledger.Codec.Key(ctx, found...) // the whole item had a key
			}
			kernelsOf[job.Item] = kernels
		}
		group, found := groupOf[sharing{job.Batch, kernels}]
		if !found || kernels == "" {
			group, groups = len(groups), append(groups, nil)
			groupOf[sharing{job.Batch, kernels}] = group
		}
		groups[group] = append(groups[group], job)
	}
	return groups
}

// trial times the first, the middle and the last job in this process, and returns the longest if all are small. Their
// results are dropped, since the nodes may have another kind of processor.
func trial(ctx context.Context, work jobs.Work, some []jobs.Job) (longest time.Duration, isSmall bool) {
	ctx, cancel := context.WithTimeout(jobs.With(progress.Mute(ctx), nil), trialTime)
	defer cancel()
	ctx = limit.With(ctx, min(trialMemory, limit.Memory(ctx)))
	refuseLarge := func(_ jobs.Job, _ any, err error) error {
		if errors.Is(err, fault.ErrTooLarge) {
			return err
		}
		return nil
	}
	for _, at := range slices.Compact([]int{0, len(some) / 2, len(some) - 1}) {
		start := time.Now()
		if jobs.RunHere(ctx, "", work, some[at:at+1], refuseLarge) != nil {
			return 0, false
		}
		longest = max(longest, time.Since(start))
	}
	return longest, true
}

// tasksFor returns how many tasks are worth their start, for jobs that each take the given time on this machine.
func (o Options) tasksFor(each time.Duration, count int) int {
	target := taskTime
	if o.Time > 0 {
		target = min(target, o.Time/4)
	}
	slowdown := max(1, float64(runtime.GOMAXPROCS(0))/float64(o.Cores))
	return max(1, int(math.Ceil(float64(count)*each.Seconds()*slowdown/target.Seconds())))
}

// divide joins neighbouring groups into count tasks of about equal length, or into one task each if they are fewer.
func divide(groups [][]jobs.Job, count int) (tasks [][]jobs.Job) {
	left := 0
	for _, group := range groups {
		left += len(group)
	}
	for count = min(count, len(groups)); count > 0; count-- {
		taken, length := 1, len(groups[0])
		// Take the next group if its middle lies within this task's share, and the other tasks can spare it.
		for taken <= len(groups)-count && (2*length+len(groups[taken]))*count <= 2*left {
			taken, length = taken+1, length+len(groups[taken])
		}
		tasks = append(tasks, slices.Concat(groups[:taken]...))
		groups, left = groups[taken:], left-length
	}
	return tasks
}
