//go:build linux || darwin

package widgets

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/kreinlab/kreinlab/krein"
)

// A limit on the size of files stands in for a full disk. It binds a whole process, so the test starts another.
func TestAFailedSaveKeepsTheOldFile(t *testing.T) {
	const variable = "KREINLAB_TEST_FULL_DISK"
	if path := os.Getenv(variable); path != "" {
		var before syscall.Rlimit
		err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before)
		err = errors.Join(err, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: before.Max}))
		if err != nil {
			t.Fatal(err)
		}
		if err := Plot("new").Save(path); !errors.Is(err, syscall.EFBIG) {
			t.Errorf("Save gives %v", err)
		}
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
			t.Fatal(err)
		}
		return
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "figure.svg")
	if err := os.WriteFile(path, []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	if out, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	got, files := string(krein.Must(os.ReadFile(path))), krein.Must(os.ReadDir(dir))
	if got != "old" || len(files) != 1 {
		t.Errorf("the file holds %q, and the folder %v", got, files)
	}
}

func TestSaveKeepsLinksAndPermissions(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target.svg"), filepath.Join(dir, "link.svg")
	// The first save is through a link to nothing.
	err := errors.Join(os.Symlink(target, link), Plot("first").Save(link),
		os.Chmod(target, 0o600), Plot("second").Save(link))
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, "the link's target", string(krein.Must(os.ReadFile(target))), "second")
	if mode := krein.Must(os.Stat(target)).Mode(); mode != 0o600 {
		t.Errorf("the file's mode is %v", mode)
	}
}

func TestSaveTakesTheLongestName(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 251)+".svg")
	if err := Plot("long").Line("", []float64{0, 1}, []float64{0, 1}).Save(path); err != nil {
		t.Fatal(err)
	}
	wantText(t, "the file", string(krein.Must(os.ReadFile(path))), "<svg", "long")
}
