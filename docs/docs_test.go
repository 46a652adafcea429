package docs

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/kreinlab/kreinlab/"

var public = []string{
	module + "krein", module + "krein/parquet", module + "krein/theory", module + "krein/xlsx", module + "widgets",
}

// usual are the other imports that the manual's code may leave out.
var usual = []string{"context", "errors", "fmt", "log", "math", "os", "slices", "time", "gonum.org/v1/gonum/mat"}

// compiledPackages builds the library and returns an importer of what the compiler exported.
func compiledPackages(t *testing.T, files *token.FileSet) types.Importer {
	t.Helper()
	if testing.Short() {
		t.Skip("-short runs the numerical tests alone")
	}
	args := slices.Concat([]string{"list", "-deps", "-export", "-f", "{{.ImportPath}}\t{{.Export}}"}, public, usual)
	list := exec.CommandContext(t.Context(), "go", args...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "\t")
		exports[path] = file
	}
	return importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
}

// pages returns the text of the README, the manual and the notebooks' index, by path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	return readAll(t, "*.md", "../*.md", "../notebooks/*.md")
}

// readAll returns the text of each file that matches a pattern, by path.
func readAll(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = string(text)
		}
	}
	return texts
}

var (
	goBlock     = regexp.MustCompile("(?ms)^```go\n(.*?)^```")
	declaration = regexp.MustCompile(`(?m)^(func|import|type) `)
	importLines = regexp.MustCompile(`(?ms)^import (\(.*?^\)|"[^"]*")$`)
	commandLine = regexp.MustCompile(`(?m)^(%[a-z]|!).*$`)
	link        = regexp.MustCompile(`\]\(([^)#\s]*)(#[^)]*)?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// programs turns a page's code into Go files. A block that starts with "package" is one by itself. The
// others make one together, where each runs on from those before it, as the cells of a notebook do.
func programs(page string) (sources []string) {
	var declarations, statements, ends string
	for _, match := range goBlock.FindAllStringSubmatch(page, -1) {
		if strings.HasPrefix(match[1], "package ") {
			sources = append(sources, match[1])
			continue
		}
		block := commandLine.ReplaceAllString(match[1], "")
		top, body, isCell := strings.Cut(block, "%%\n")
		if !isCell && !declaration.MatchString(block) {
			top, body = "", block
		}
		declarations += importLines.ReplaceAllString(top, "")
		statements, ends = statements+"{\n"+body, ends+"}\n"
	}
	source := "package main\n"
	for _, path := range append(public, usual...) {
		source += fmt.Sprintf("import %q\n", path)
	}
	if !strings.Contains(declarations, "var ctx ") {
		source += "var ctx context.Context\n"
	}
	return append(sources, source+declarations+"func main() {\n"+statements+ends+"}\n")
}

func TestCodeInTheDocsCompiles(t *testing.T) {
	files := token.NewFileSet()
	packages := compiledPackages(t, files)
	check := func(source string) (faults []string) {
		file, err := parser.ParseFile(files, "", source, 0)
		if err != nil {
			return []string{err.Error()}
		}
		config := types.Config{Importer: packages, Error: func(err error) {
			// An example may end with a value that it leaves to the reader.
			fault := err.(types.Error) //nolint:errorlint // documented type
			if !strings.Contains(fault.Msg, "and not used") {
				faults = append(faults, fault.Msg+"\n\t"+strings.Split(source, "\n")[files.Position(fault.Pos).Line-1])
			}
		}}
		_, _ = config.Check("main", files, []*ast.File{file}, nil) // Error has seen every fault
		return faults
	}
	if len(check(programs("```go\nkrein.RBF()\n```")[0])) == 0 {
		t.Fatal("a wrong call went unnoticed")
	}
	for path, page := range pages(t) {
		for _, source := range programs(page) {
			for _, fault := range check(source) {
				t.Errorf("%s: %s", path, fault)
			}
		}
	}
}

// anchors returns the fragment that GitHub gives to each heading of a page.
func anchors(page string) (fragments []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		fragments = append(fragments, "#"+strings.ReplaceAll(words, " ", "-"))
	}
	return fragments
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, page := range readAll(t, "*.md", "../*.md", "../notebooks/*.md", "../notebooks/*.ipynb") {
		for _, match := range link.FindAllStringSubmatch(goBlock.ReplaceAllString(page, ""), -1) {
			target, fragment := match[1], match[2]
			if target == "" && fragment != "" {
				target = filepath.Base(path)
			}
			// Code such as Load[*SVM](path) only looks like a link.
			if strings.Contains(target, "://") || !strings.ContainsAny(target, "./") || strings.Contains(target, `"`) {
				continue
			}
			target = filepath.Join(filepath.Dir(path), target)
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			if fragment == "" || filepath.Ext(target) != ".md" {
				continue
			}
			if !slices.Contains(anchors(readAll(t, target)[target]), fragment) {
				t.Errorf("%s: %s has no heading %s", path, target, fragment)
			}
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	manual := readAll(t, "*.md")
	for name := range manual {
		if name != "README.md" && !strings.Contains(manual["README.md"], "]("+name+")") {
			t.Errorf("README.md does not link to %s", name)
		}
	}
}

func TestThePapersPageNamesRealTests(t *testing.T) {
	var sources strings.Builder
	err := filepath.WalkDir("../krein", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := os.ReadFile(path)
		sources.Write(text)
		return err
	})
	names := regexp.MustCompile(`\b(Test|Example)[A-Z]\w*`).FindAllString(pages(t)["papers.md"], -1)
	if err != nil || len(names) == 0 {
		t.Fatalf("found %d names; %v", len(names), err)
	}
	for _, name := range names {
		if !strings.Contains(sources.String(), "func "+name+"(") {
			t.Errorf("there is no %s", name)
		}
	}
}

// A reader changes the paths in an example to their own, so an example that tidies up would delete their files.
func TestNoExampleDeletesAnything(t *testing.T) {
	deletes := regexp.MustCompile(`os\.Remove|(^|[\s"!])rm -`)
	patterns := []string{"*.md", "../*.md", "../notebooks/*.ipynb", "../*/*example*_test.go"}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if found := deletes.Find(text); found != nil {
				t.Errorf("%s deletes files with %q", path, found)
			}
		}
	}
}
