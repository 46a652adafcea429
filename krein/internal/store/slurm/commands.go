package slurm

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// script is the batch script of every task. Its arguments are the worker's command line, which no shell parses.
const script = "#!/bin/sh\nexec \"$@\"\n"

// reservedFlags are those that this package sets, or that would change what sbatch prints or which queue it uses.
var reservedFlags = []string{
	"--array", "--chdir", "--clusters", "--error", "--job-name", "--nodes", "--ntasks", "--open-mode", "--output",
	"--parsable", "--quiet", "--test-only", "--wait", "--wrap",
}

var longFlag = regexp.MustCompile(`(?s)^(--[a-z][a-z-]*)(=.*)?$`)

// CheckFlag says what is wrong with a flag for sbatch, or returns "".
func CheckFlag(flag string) (need string) {
	match := longFlag.FindStringSubmatch(flag)
	if match == nil {
		return "write each flag in its long form and as one word, such as --qos=long"
	}
	for _, reserved := range reservedFlags {
		if strings.HasPrefix(reserved, match[1]) { // sbatch takes abbreviations
			return "Kreinlab decides " + reserved + " itself: leave it out"
		}
	}
	return ""
}

// sbatchArguments returns the arguments that submit an array. Of two flags of one name, sbatch takes the later.
func (o Options) sbatchArguments(name, dir string, tasks int, worker []string) []string {
	args := []string{"--cpus-per-task=" + strconv.Itoa(o.Cores)}
	if o.Partition != "" {
		args = append(args, "--partition="+o.Partition)
	}
	if o.Account != "" {
		args = append(args, "--account="+o.Account)
	}
	if o.Time > 0 {
		args = append(args, fmt.Sprintf("--time=%d", (o.Time-1)/time.Minute+1))
	}
	if o.Memory > 0 {
		args = append(args, fmt.Sprintf("--mem=%dM", (o.Memory-1)>>20+1))
	}
	logs := filepath.Join(strings.ReplaceAll(dir, "%", "%%"), "%a.log")
	own := []string{
		"--nodes=1", "--ntasks=1", "--chdir=/", "--job-name=" + name, fmt.Sprintf("--array=0-%d", tasks-1),
		"--output=" + logs, "--error=" + logs, "--open-mode=append", "--parsable", filepath.Join(dir, scriptFile),
	}
	return slices.Concat(args, o.Flags, own, worker)
}

// output runs a program without a shell. Its error quotes what the program said.
func output(cmd *exec.Cmd) (string, error) {
	var complaint bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &complaint, time.Second
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", filepath.Base(cmd.Path), err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.TrimSpace(string(text)), nil
}

// ask runs one of Slurm's commands, without the variables that would filter its answer or make it wait, and without
// those that would make a worker take itself for a notebook's cell.
func ask(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	unwanted := regexp.MustCompile(`^(SQUEUE_|SCANCEL_|SBATCH_WAIT=|GONB_)`)
	cmd.Env = slices.DeleteFunc(os.Environ(), unwanted.MatchString)
	return output(cmd)
}

// ownedBy selects this user's jobs of the given name.
func ownedBy(name string) []string {
	return []string{"--name=" + name, "--user=" + strconv.Itoa(os.Getuid())}
}

// states returns the state of each task that Slurm remembers under a name, by its id, as in "41_0".
func states(ctx context.Context, name string) (map[string]string, error) {
	args := append(ownedBy(name), "--all", "--array", "--states=all", "--noheader", "--format=%i %T")
	text, err := ask(ctx, "squeue", args...)
	byID := map[string]string{}
	for line := range strings.Lines(text) {
		id, state, _ := strings.Cut(strings.TrimSpace(line), " ")
		byID[id] = state
	}
	return byID, err
}

const (
	completed = "COMPLETED"
	forgotten = "" // Slurm drops a task from its queue some minutes after its end
)

// hasEnded reports whether a task in the given state will run no more.
func hasEnded(state string) bool {
	return slices.Contains([]string{
		completed, forgotten, "BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED",
		"TIMEOUT",
	}, state)
}

// largestArray reads from the output of "scontrol show config" how many tasks one array may have.
func largestArray(config string) (int, error) {
	limits := regexp.MustCompile(`(?im)(?:^MaxArraySize\s*=\s*|\bmax_array_tasks=)(\d+)`)
	var sizes []int
	for _, match := range limits.FindAllStringSubmatch(config, -1) {
		size, _ := strconv.Atoi(match[1]) // digits
		sizes = append(sizes, size)
	}
	if sizes == nil || slices.Min(sizes) == 0 {
		return 0, fmt.Errorf("this Slurm allows no job arrays: ask its administrator to set MaxArraySize")
	}
	return slices.Min(sizes), nil
}
