package widgets_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A cell's compilation takes about a millisecond for each function that it instantiates from the library.
func TestACellCompilesLittleOfTheLibraryAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	archive, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", "./testdata/cell").Output()
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := exec.Command("go", "tool", "nm", strings.TrimSpace(string(archive))).Output()
	if err != nil {
		t.Fatal(err)
	}
	functions := regexp.MustCompile(` T (\S+)`).FindAllString(string(symbols), -1)
	if len(functions) == 0 || len(functions) > 200 {
		t.Errorf("the cell compiles %d functions: turn a generic type's large methods into functions\n%s",
			len(functions), strings.Join(functions, "\n"))
	}
}

func TestACellLinksNoReaderThatItDoesNotUse(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the linker")
	}
	program := filepath.Join(t.TempDir(), "cell")
	if out, err := exec.Command("go", "build", "-o", program, "./testdata/cell").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	symbols, err := exec.Command("go", "tool", "nm", program).Output()
	if err != nil {
		t.Fatal(err)
	}
	functions := regexp.MustCompile(` T \S+/internal/format/\S+`).FindAllString(string(symbols), -1)
	if len(functions) == 0 || len(functions) > 40 { // the packages' initialisers remain
		t.Errorf("the cell links %d functions of readers: turn a variable that lists functions into a function\n%s",
			len(functions), strings.Join(functions, "\n"))
	}
}
