package toolchain

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kreinlab/kreinlab/krein/cmd/kreinlab/internal/shell"
)

func TestMissingOrOldGoSaysWhatToInstall(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for _, script := range []string{"", `echo '{"GOVERSION": "go1.20.4"}'`, "exit 1"} {
		if script != "" {
			if err := shell.WriteProgram(filepath.Join(dir, "go"), []byte("#!/bin/sh\n"+script)); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Find(t.Context()); err == nil || !strings.Contains(err.Error(), "install Go 1.26") {
			t.Errorf("with a go of %q: %v", script, err)
		}
	}
}

func TestCheckRefusesOtherPrograms(t *testing.T) {
	dir := t.TempDir()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := (Go{}).Check(GoNB, dir); err == nil {
		t.Error("a missing tool passed")
	}
	if err := os.Symlink(self, filepath.Join(dir, GoNB.Name())); err != nil {
		t.Fatal(err)
	}
	if _, err := (Go{}).Check(GoNB, dir); err == nil || !strings.Contains(err.Error(), "not the pinned") {
		t.Errorf("another program gave %v", err)
	}
}

// The kernel and the gonbui package that cells link speak a private protocol, so their versions must agree.
func TestPinsAgreeWithTheLibrary(t *testing.T) {
	library, err := os.ReadFile("../../../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	gonb := regexp.MustCompile(`github.com/janpfeifer/gonb v\S+`)
	if ours, theirs := gonb.FindString(gonbMod), gonb.Find(library); ours == "" || ours != string(theirs) {
		t.Errorf("the kernel is %q but the library uses %q", ours, theirs)
	}
	if line := "\ngo " + oldest[2:] + ".0\n"; !strings.Contains(string(library), line) {
		t.Errorf("go.mod lacks %q", line)
	}
}
