package krein

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/store/slurm"
)

// WithSlurm is [WithJobFolder] with the jobs run on a cluster. The results are those of one machine, bit for bit if
// the processors are of one kind. A bad setting is reported by the first work in the context.
//
// An interrupt, or the end of the context, cancels the cluster's tasks and keeps what they have finished. If the
// program is killed the tasks run on, and the same call in a later program waits for them. A task that is killed or
// runs out of time is tried once more, and then is an error that quotes its log.
func WithSlurm(ctx context.Context, options SlurmOptions) context.Context {
	options.start(options.o.Cores > 0, "krein.Slurm(folder)")
	return withJobs(ctx, options.folder, options.o, options.err)
}

// SlurmOptions says where and how [WithSlurm] runs jobs. They are packed into tasks, and it applies to each task.
type SlurmOptions struct {
	firstError
	folder string
	o      slurm.Options
}

// Slurm starts the options for the cluster that this machine's sbatch submits to. Its nodes must see the folder under
// the same path. By default a task has one core, and the site's default partition, account, time and memory.
func Slurm(folder string) SlurmOptions {
	s := SlurmOptions{folder: folder, o: slurm.Options{Cores: 1}}
	s.require(folder != "", "Slurm", `""`, "give the name of a folder that the nodes share")
	return s
}

// Partition sets the partition, or several with commas between them.
func (s SlurmOptions) Partition(name string) SlurmOptions {
	s.require(name != "", "Partition", `""`, "give a name")
	s.o.Partition = name
	return s
}

// Account sets the account that is charged.
func (s SlurmOptions) Account(name string) SlurmOptions {
	s.require(name != "", "Account", `""`, "give a name")
	s.o.Account = name
	return s
}

// Time sets a task's time limit, which is rounded up to whole minutes.
func (s SlurmOptions) Time(d time.Duration) SlurmOptions {
	s.require(d >= time.Second, "Time", d, "give a duration such as 2*time.Hour")
	s.o.Time = d
	return s
}

// Memory sets a task's memory, as in Memory(8 << 30). Its jobs may take three quarters of that, unless
// [WithMemoryLimit] says otherwise.
func (s SlurmOptions) Memory(bytes int64) SlurmOptions {
	s.require(bytes >= 16<<20, "Memory", bytes, "give it in bytes, such as 8 << 30 for 8 GiB")
	s.o.Memory = bytes
	return s
}

// Cores sets the number of cores of a task, which are all on one node.
func (s SlurmOptions) Cores(count int) SlurmOptions {
	s.atLeast("Cores", count, 1)
	s.o.Cores = max(1, count)
	return s
}

// Tasks divides the jobs among the given number of tasks. By default there is a task for each fold and kernel, up to
// 500, and jobs that a two-second trial shows to be small are packed into tasks of about a minute.
func (s SlurmOptions) Tasks(count int) SlurmOptions {
	s.atLeast("Tasks", count, 1)
	s.o.Tasks = count
	return s
}

// Flags adds flags for sbatch, each in its long form and as one word, as in Flags("--qos=long", "--constraint=avx512").
// Those that place the logs, name the job or shape the array are refused.
func (s SlurmOptions) Flags(flags ...string) SlurmOptions {
	for _, flag := range flags {
		need := slurm.CheckFlag(flag)
		s.require(need == "", "Flags", flag, need)
	}
	s.o.Flags = slices.Concat(s.o.Flags, flags)
	return s
}

// Worker names a build of the command krein/cmd/kreinworker, for a program that runs without Go or the library's
// source at hand. It is refused unless its source and its version of Go are the program's.
func (s SlurmOptions) Worker(path string) SlurmOptions {
	s.require(path != "", "Worker", `""`, "give the path of a kreinworker")
	absolute, err := filepath.Abs(path)
	s.keep(err)
	s.o.Worker = absolute
	return s
}

// String gives the folder and the settings.
func (s SlurmOptions) String() string {
	parts := []string{"Slurm over the folder " + s.folder}
	add := func(isSet bool, label string, value any) {
		if isSet {
			parts = append(parts, fmt.Sprint(label, value))
		}
	}
	add(s.o.Partition != "", "partition ", s.o.Partition)
	add(s.o.Account != "", "account ", s.o.Account)
	add(s.o.Tasks > 0, "", words.Plural(s.o.Tasks, "task"))
	add(true, words.Plural(s.o.Cores, "core"), " a task")
	add(s.o.Memory > 0, "memory ", limit.Size(float64(s.o.Memory)))
	add(s.o.Time > 0, "time ", s.o.Time)
	add(len(s.o.Flags) > 0, "", strings.Join(s.o.Flags, " "))
	return strings.Join(parts, ", ")
}
