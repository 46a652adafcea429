package slurm

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
)

func TestDivideKeepsEveryJobAndSplitsNoGroup(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		groups, longest := make([][]jobs.Job, random.IntN(30)), 1+random.IntN(5)
		for g := range groups {
			for item := range 1 + random.IntN(longest) {
				groups[g] = append(groups[g], jobs.Job{Batch: g, Item: item})
			}
		}
		count, all := 1+random.IntN(35), slices.Concat(groups...)
		tasks := divide(groups, count)
		if len(tasks) != min(count, len(groups)) || !slices.Equal(slices.Concat(tasks...), all) {
			t.Fatalf("%v in %d tasks gave %v", groups, count, tasks)
		}
		for _, task := range tasks {
			if task[0].Item != 0 || len(task) > len(all)/len(tasks)+2*longest {
				t.Fatalf("%v in %d tasks gave the task %v", groups, count, task)
			}
		}
	}
}

func TestSmallJobsFillAMinuteOrAQuarterOfTheTimeLimit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for want, o := range map[int]Options{5: {Cores: 8}, 20: {Cores: 1}, 10: {Cores: 4, Time: 2 * time.Minute}} {
		if got := o.tasksFor(time.Second/2, 600); got != want {
			t.Errorf("five minutes of work on four cores take %d tasks of %+v, want %d", got, o, want)
		}
	}
}

func TestTheLargestArrayIsTheLesserOfTheSitesLimits(t *testing.T) {
	for config, want := range map[string]int{
		"MaxArraySize            = 1001\nMaxJobCount             = 10":                 1001,
		"MaxArraySize = 100001\nSchedulerParameters = bf_continue,max_array_tasks=300": 300,
		"MaxArraySize = 0": 0,
		"":                 0,
	} {
		if got, err := largestArray(config); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v", config, got, err)
		}
	}
}

func TestResultsHaveTimeToAppearUnlessTheTaskFailed(t *testing.T) {
	start := time.Now()
	for state, want := range map[string][2]bool{
		"PENDING": {}, "COMPLETING": {}, "REQUEUED": {}, completed: {false, true}, forgotten: {false, true},
		"TIMEOUT": {true, true}, "OUT_OF_MEMORY": {true, true},
	} {
		var one task
		if got := [2]bool{one.hasFailed(state, start), one.hasFailed(state, start.Add(2*fileDelay))}; got != want {
			t.Errorf("%q has failed at once, and later: %v, want %v", state, got, want)
		}
	}
}

func TestATaskWithoutALogPointsToTheFolder(t *testing.T) {
	err := (&task{id: "7_0", log: "absent"}).failure("FAILED")
	if !strings.Contains(err.Error(), "nodes see the folder") {
		t.Error(err)
	}
}

func TestAJobsMemoryLimitFollowsTheTasks(t *testing.T) {
	ctx, large := t.Context(), Options{Memory: 4 << 40}
	got := []int64{Options{}.MemoryLimit(ctx), large.MemoryLimit(ctx), large.MemoryLimit(limit.With(ctx, 100))}
	if want := []int64{limit.Default(), 3 << 40, 100}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
