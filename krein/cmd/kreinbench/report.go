package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
)

// A report is a Markdown table, written a row at a time.
type report struct {
	out      io.Writer
	quick    bool
	versions []string
	earlier  map[string]result // our runs, by contest
}

func newReport(out io.Writer, quick bool) *report {
	fmt.Fprintf(out, "%s, %d cores, %s/%s, %s.\n\n",
		processor(), runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
	r := &report{out: out, quick: quick, earlier: map[string]result{}}
	r.row("work", "by", "time", "their time / ours", "target", "peak memory", "answers differ by", "notes")
	r.row("---", "---", "---:", "---:", "---", "---:", "---:", "---")
	return r
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if name := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); name != nil {
		return string(name[1])
	}
	return "Unknown processor"
}

func (r *report) row(cells ...string) { fmt.Fprintf(r.out, "| %s |\n", strings.Join(cells, " | ")) }

func (r *report) ours(name string, ours result) {
	r.earlier[name] = ours
	r.row(name, us, duration(ours.Seconds), "", "", memory(ours), "", ours.Note)
}

func (r *report) theirs(rival rival, ours, theirs result, apart float64, agree bool) {
	ratio, target, answers := theirs.Seconds/ours.Seconds, "", fmt.Sprintf("%.2g", apart)
	if math.IsNaN(apart) {
		answers = ""
	}
	switch {
	case !agree:
		answers = "**" + answers + ", too much**"
	case rival.target == 0 || r.quick:
	case ratio >= rival.target:
		target = fmt.Sprintf("%.2g, met", rival.target)
	default:
		target = fmt.Sprintf("%.2g, **missed**", rival.target)
	}
	r.row("", rival.peer, duration(theirs.Seconds), fmt.Sprintf("%.2f", ratio), target, memory(theirs), answers,
		theirs.Note)
	if theirs.Version != "" && !slices.Contains(r.versions, theirs.Version) {
		r.versions = append(r.versions, theirs.Version)
	}
}

// absent reports a run that failed or could not be made.
func (r *report) absent(name, peer string, attempt result, err error) {
	why := "skipped: " + attempt.Missing
	if err != nil {
		why = "**failed**"
	}
	r.row(name, peer, "", "", "", "", "", why)
}

func (r *report) finish() {
	fmt.Fprint(r.out, "\nA time is the best of three or more runs, "+
		"or of those that began within ten seconds. A ratio above 1 means that Kreinlab is faster.\n",
		"Peak memory is the whole process's, with its data and any interpreter.\n",
		"Answers differ by the largest difference over the largest value, or by the share of predicted classes.\n")
	if len(r.versions) > 0 {
		fmt.Fprintf(r.out, "\nPeers: %s.\n", strings.Join(r.versions, "; "))
	}
	if r.quick {
		fmt.Fprintln(r.out, "\nThis was a quick run: its times mean nothing.")
	}
}

func duration(seconds float64) string {
	switch {
	case seconds >= 0.9995:
		return fmt.Sprintf("%.3g s", seconds)
	case seconds >= 0.9995e-3:
		return fmt.Sprintf("%.3g ms", 1e3*seconds)
	}
	return fmt.Sprintf("%.3g µs", 1e6*seconds)
}

func memory(r result) string {
	if r.peakBytes == 0 {
		return ""
	}
	return limit.Size(float64(r.peakBytes))
}
