// Package kernelspec writes the folder that tells Jupyter how to start GoNB for Kreinlab.
package kernelspec

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/kreinlab/kreinlab/krein/cmd/kreinlab/internal/shell"
)

// Name is the kernel's name in notebooks.
const Name = "kreinlab"

const (
	specFile    = "kernel.json"
	echartsFile = "echarts.min.js"
	goFile      = "bin/go"
)

//go:embed logo.svg
var logo []byte

// goScript stands in for the go command in the kernel.
const goScript = `#!/bin/sh
# GoNB runs "go get" before each cell, which ignores the workspace and so fails offline for any module that the
# cell's go.mod does not name yet. The workspace already supplies the library's requirements, at their pinned versions.
case "$GOPROXY:$*" in "off:get" | "off:get -t") exit 0 ;; esac
# GoNB's "go work init" would fail if it found a go.work above the temporary folder.
case "$*" in "work init") export GOWORK=off ;; esac
# The compiler and the linker finish sooner if they collect garbage less often. The cell's own program is not affected.
case "$1" in build) export GOGC=400 ;; esac
exec '%s' "$@"
`

// goplsScript stands in for gopls in the kernel.
const goplsScript = `#!/bin/sh
# GoNB leaves gopls running if it is killed, so gopls ends by itself once it has no client.
exec '%s' -listen.timeout=1m "$@"
`

// Spec describes the kernel.
type Spec struct {
	GoNB, Go  string   // the programs' paths
	Gopls     string   // its path, or empty for no completion
	Source    string   // the library's folder
	Tools     string   // the folder of goimports, put before the user's PATH
	Env       []string // further settings, as NAME=value
	ECharts   []byte
	RawErrors bool // errors as plain text, for a terminal
}

// Dir returns the kernel's folder under one of Jupyter's data folders.
func Dir(dataDir string) string { return filepath.Join(dataDir, "kernels", Name) }

// Locate returns the data folder from which Jupyter takes the kernel: the first on JUPYTER_PATH that has it, or else
// the user's own.
func Locate() (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("JUPYTER_PATH")) {
		if dir != "" && shell.Exists(filepath.Join(Dir(dir), specFile)) {
			return filepath.Abs(dir)
		}
	}
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	home, err := os.UserHomeDir()
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Jupyter"), err
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Abs(filepath.Join(dir, "jupyter"))
	}
	return filepath.Join(home, ".local", "share", "jupyter"), err
}

// Write registers the kernel in a data folder.
func (s Spec) Write(dataDir string) error {
	files, err := s.files(Dir(dataDir))
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := f.write(filepath.Join(Dir(dataDir), f.name), f.content); err != nil {
			return err
		}
	}
	return nil
}

// Check returns an error unless the kernel in a data folder is just what Write would put there.
func (s Spec) Check(dataDir string) error {
	if !shell.Exists(filepath.Join(Dir(dataDir), specFile)) {
		return errors.New("not registered")
	}
	files, err := s.files(Dir(dataDir))
	if err != nil {
		return err
	}
	for _, f := range files {
		present, err := os.ReadFile(filepath.Join(Dir(dataDir), f.name))
		if err != nil || !bytes.Equal(present, f.content) {
			return fmt.Errorf("%s is out of date, or is for another copy of the library", Dir(dataDir))
		}
	}
	return nil
}

type file struct {
	name    string
	content []byte
	write   func(path string, content []byte) error
}

// files returns the contents of the folder dir. The one that Jupyter looks for comes last, so that it never finds
// half a kernel.
func (s Spec) files(dir string) ([]file, error) {
	// Jupyter expands $NAME in the values of env.
	literal := strings.NewReplacer("$", "$$").Replace
	env := map[string]string{
		"PATH":             literal(filepath.Join(dir, "bin")+":"+s.Tools) + ":${PATH}",
		"GOPROXY":          "off",
		"KREINLAB_ECHARTS": literal(filepath.Join(dir, echartsFile)),
	}
	for _, setting := range s.Env {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = literal(value)
	}
	argv := []string{
		s.GoNB, "--kernel", "{connection_file}", "-go_work=" + s.Source,
		// GoNB's log repeats in the terminal every error that it shows in a cell.
		"-logtostderr=false", "-stderrthreshold=FATAL", "-log_file=" + os.DevNull,
	}
	if s.RawErrors {
		argv = append(argv, "-raw_error")
	}
	spec, err := json.MarshalIndent(map[string]any{
		"argv":           argv,
		"display_name":   "Go (Kreinlab)",
		"language":       "go",
		"interrupt_mode": "message",
		"env":            env,
	}, "", "  ")
	files := []file{
		{echartsFile, s.ECharts, shell.WriteFile},
		{"logo-svg.svg", logo, shell.WriteFile},
		standIn(goFile, goScript, s.Go),
	}
	if s.Gopls != "" {
		files = append(files, standIn("bin/gopls", goplsScript, s.Gopls))
	}
	return append(files, file{specFile, append(spec, '\n'), shell.WriteFile}), err
}

func standIn(name, script, program string) file {
	return file{name, fmt.Appendf(nil, script, strings.ReplaceAll(program, "'", `'\''`)), shell.WriteProgram}
}
