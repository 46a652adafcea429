package docs

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var writeOutputs = flag.Bool("outputs", false, "write what the examples print into their pages")

// example matches a block of Go that is followed by a block of text, which is its output. As with Go's own examples,
// one that shows no output is compiled but not run.
var example = regexp.MustCompile("(?m)^```go\n((?:(?:[^`\n].*)?\n)*)```\n\n```text\n((?:(?:[^`\n].*)?\n)*)```$")

// roundingNoise matches the parts of an output that a change of rounding can move: a solver's number of steps, and
// numbers below 1e-9.
var roundingNoise = regexp.MustCompile(`rows, after [\d,]+ steps|-?[\d.]+e-[1-9]\d+`)

// sameOutput reports whether two outputs agree apart from their roundingNoise.
func sameOutput(a, b string) bool {
	return roundingNoise.ReplaceAllString(a, "") == roundingNoise.ReplaceAllString(b, "")
}

// endOfExample is printed after each example, to tell their outputs apart.
const endOfExample = "\f"

// examplesPackage returns a package whose Run runs a page's examples as a notebook would. A block with a line of %%
// is a new cell, and any other block continues the cell before it.
func examplesPackage(page string) string {
	var declarations, statements string
	for _, match := range example.FindAllStringSubmatch(page, -1) {
		body := match[1]
		if top, rest, isCell := strings.Cut(body, "%%\n"); isCell {
			declarations += importLines.ReplaceAllString(top, "")
			body = "}\n{\n" + rest
		}
		statements += fmt.Sprintf("%sfmt.Print(%q)\n", body, endOfExample)
	}
	code := declarations + "func Run() {\n{\n" + statements + "}\n}\n"
	source := "package page\n"
	for _, imported := range slices.Concat(public, usual) {
		if regexp.MustCompile(`\b` + path.Base(imported) + `\.[A-Z]`).MatchString(code) {
			source += fmt.Sprintf("import %q\n", imported)
		}
	}
	return source + code
}

// buildExamples links one program that runs the examples of the page named by its argument.
func buildExamples(t *testing.T, texts map[string]string) (program string) {
	t.Helper()
	sources := map[string]string{}
	var imports, runs string
	for name, page := range texts {
		id := "page_" + regexp.MustCompile(`\W`).ReplaceAllString(name, "_")
		sources[id+"/page.go"] = examplesPackage(page)
		imports += fmt.Sprintf("import %s %q\n", id, module+"docs/examples/"+id)
		runs += fmt.Sprintf("%q: %s.Run,\n", name, id)
	}
	sources["main.go"] = "package main\nimport \"os\"\n" + imports +
		"func main() { map[string]func(){\n" + runs + "}[os.Args[1]]() }\n"

	// An overlay puts the sources in this module without writing to the checkout.
	folder := t.TempDir()
	write := func(name string, content []byte) string {
		file := filepath.Join(folder, strings.ReplaceAll(name, "/", "-"))
		if err := os.WriteFile(file, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return file
	}
	replace := map[string]string{}
	for name, source := range sources {
		replace["examples/"+name] = write(name, []byte(source))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		t.Fatal(err)
	}
	program = filepath.Join(folder, "examples")
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", write("overlay.json", overlay),
		"-o", program, "./examples")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

// runExamples returns what each example of a page prints, in an empty folder that has the course's data.
func runExamples(t *testing.T, program, name string) []string {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "data"), os.DirFS("../notebooks/data")); err != nil {
		t.Fatal(err)
	}
	var complaints strings.Builder
	run := exec.CommandContext(t.Context(), program, name)
	run.Dir, run.Stderr = folder, &complaints
	run.Env = append(os.Environ(), "TMPDIR="+folder, "KREINLAB_CACHE="+filepath.Join(folder, "cache"))
	out, err := run.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	// Outside a notebook, Show prints the figure's title and the path of a temporary page.
	shown := regexp.MustCompile(`Figure.*\n.*` + regexp.QuoteMeta(folder) + `.*\n`)
	return strings.Split(shown.ReplaceAllString(string(out), ""), endOfExample)
}

func TestExamplesPrintWhatThePagesShow(t *testing.T) {
	if testing.Short() {
		t.Skip("-short runs the numerical tests alone")
	}
	texts := pages(t)
	maps.DeleteFunc(texts, func(_, page string) bool { return !example.MatchString(page) })
	if len(texts) == 0 {
		t.Fatal("no example shows its output")
	}
	program := buildExamples(t, texts)
	for name, page := range texts {
		t.Run(strings.ReplaceAll(name, "/", "_"), func(t *testing.T) {
			outputs := runExamples(t, program, name)
			var current string
			var copied int
			for i, at := range example.FindAllStringSubmatchIndex(page, -1) {
				start, end := at[4], at[5]
				current += page[copied:start] + outputs[i]
				copied = end
				// The pages show the digits of x86-64. Elsewhere, long training can magnify other rounding.
				if !sameOutput(page[start:end], outputs[i]) && runtime.GOARCH == "amd64" && !*writeOutputs {
					t.Errorf("the page shows\n%sbut the example prints\n%srun go test ./docs -outputs if that is right",
						page[start:end], outputs[i])
				}
			}
			if *writeOutputs {
				if err := os.WriteFile(name, []byte(current+page[copied:]), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}
