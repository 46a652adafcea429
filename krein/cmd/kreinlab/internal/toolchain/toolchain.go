// Package toolchain drives the go command: it builds the programs that the kernel needs, and downloads and compiles
// ahead the packages that cells import.
package toolchain

import (
	"context"
	"encoding/json"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/kreinlab/kreinlab/krein/cmd/kreinlab/internal/shell"
)

// oldest is the first release of Go that compiles the library.
const oldest = "go1.26"

// Go is an installation of Go.
type Go struct {
	Path        string // of the go command
	Version     string
	ModuleCache string
}

// Find returns the Go on the PATH or, if that one is too old and allowed to, the newer one that it switches to.
func Find(ctx context.Context) (Go, error) {
	remedy := "install Go " + oldest[2:] + " or later (https://go.dev/dl/) and put it on the PATH"
	path, err := exec.LookPath("go")
	if err != nil {
		return Go{}, fmt.Errorf("cells are compiled by the go command, which is missing: %s", remedy)
	}
	dir, err := shell.Scratch(map[string][]byte{"go.mod": []byte("module probe\n\ngo " + oldest[2:] + ".0\n")})
	if err != nil {
		return Go{}, err
	}
	defer shell.Discard(dir)
	text, err := shell.Output(ctx, dir, []string{"GOWORK=off"}, path, "env", "-json", "GOROOT", "GOVERSION",
		"GOMODCACHE")
	if err != nil {
		return Go{}, fmt.Errorf("%s does not work: %s\n%w", path, remedy, err)
	}
	var env struct{ GOROOT, GOVERSION, GOMODCACHE string }
	if err := json.Unmarshal([]byte(text), &env); err != nil {
		return Go{}, fmt.Errorf("reading the settings of %s: %w", path, err)
	}
	if version.IsValid(env.GOVERSION) && version.Compare(env.GOVERSION, oldest) < 0 {
		return Go{}, fmt.Errorf("%s is %s: %s", path, env.GOVERSION, remedy)
	}
	// Prefer the name on the PATH, which outlives upgrades, unless it only leads to another Go.
	if chosen := filepath.Join(env.GOROOT, "bin", "go"); shell.Exists(chosen) && !sameFile(chosen, path) {
		path = chosen
	}
	return Go{Path: path, Version: env.GOVERSION, ModuleCache: env.GOMODCACHE}, nil
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// Settings keep the user's own Go settings, which suit other projects, out of the building of tools and cells.
// Leaving the debugger's tables out of the program and out of every package shortens linking, which is most of the
// time that a cell takes. Stack traces do not need them.
var Settings = []string{"GOFLAGS=-ldflags=-s -gcflags=all=-dwarf=false", "GOWORK=", "GO111MODULE=on"}
