package jobs

import (
	"crypto/sha256"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

// Build is what the bits of a result depend on, beside the job and the kind of processor.
type Build struct {
	source   string
	modules  []string // as path@version
	Settings []string // of the go command's environment, as NAME=value
	Tags     []string
}

var (
	// numericalModules are the dependencies that compute, or that supply scores.
	numericalModules = []string{"gonum.org/v1/gonum", "github.com/biogo/biogo"}
	// numericalSettings choose the instructions. From GOAMD64=v3 on, the compiler fuses multiplications and additions.
	numericalSettings = []string{"GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOPPC64"}
	// numericalTags turn assembly off, here or in gonum.
	numericalTags = []string{"noasm", "safe"}
)

// ThisBuild describes the running program, given a digest of the library's source.
func ThisBuild(sourceDigest string) Build {
	b := Build{source: shortHash(sourceDigest)}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return b
	}
	for _, module := range info.Deps {
		if !slices.Contains(numericalModules, module.Path) {
			continue
		}
		if module.Replace != nil {
			module = module.Replace
		}
		b.modules = append(b.modules, module.Path+"@"+module.Version)
	}
	for _, setting := range info.Settings {
		if slices.Contains(numericalSettings, setting.Key) {
			b.Settings = append(b.Settings, setting.Key+"="+setting.Value)
		}
		for tag := range strings.SplitSeq(setting.Value, ",") {
			if setting.Key == "-tags" && slices.Contains(numericalTags, tag) {
				b.Tags = append(b.Tags, tag)
			}
		}
	}
	return b
}

// String is the same for two programs only if they give the same results.
func (b Build) String() string {
	text := strings.Join(slices.Concat([]string{"source=" + b.source, runtime.Version()}, b.Settings, b.Tags), " ")
	if b.modules != nil {
		text += modulesMark + strings.Join(b.modules, " ")
	}
	return text
}

const modulesMark = " with "

// Match returns an error unless a worker can serve a program, given the String of each one's Build. The binary of a
// test does not record its modules, so there they go unchecked.
func Match(program, worker string) error {
	if program == worker || strings.HasPrefix(worker, program+modulesMark) {
		return nil
	}
	return fmt.Errorf("the worker does not match the program:\n  program: %s\n  worker:  %s", program, worker)
}

func (b Build) key() string { return shortHash(b.String()) }

func shortHash(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
