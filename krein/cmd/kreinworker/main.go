// Command kreinworker runs one task of a job array that a context of krein.WithSlurm has submitted. The library builds
// and starts it. Build it yourself only for SlurmOptions.Worker, where there is no Go on the machine that submits.
//
//	kreinworker version                 prints what a program must match to use this worker
//	kreinworker BUILD FOLDER ARRAY      runs the task SLURM_ARRAY_TASK_ID
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "kreinworker:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 1 && args[0] == "version" {
		fmt.Println(folderAt(".").Build)
		return nil
	}
	task, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if len(args) != 3 || err != nil {
		return errors.New(`it takes "version", or is started by Slurm for krein.WithSlurm`)
	}
	// Not every site confines a task to its cores.
	if cores, err := strconv.Atoi(os.Getenv("SLURM_CPUS_PER_TASK")); err == nil {
		runtime.GOMAXPROCS(cores)
	}
	host, _ := os.Hostname() // only for the log
	fmt.Printf("kreinworker: process %d on %s, cores: %d\n", os.Getpid(), host, runtime.GOMAXPROCS(0))
	build, folder, array := args[0], args[1], args[2]
	return folderAt(folder).Serve(context.Background(), build, array, task, os.Stdout)
}

// folderAt returns the job folder as package krein sets it up, with that package's types and build.
func folderAt(path string) jobs.Folder {
	return jobs.RunnerOf(krein.WithJobFolder(context.Background(), path)).(jobs.Folder)
}
