// Package inputtest holds what the parsers' fuzz targets share.
package inputtest

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/metrics"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// Fixtures is the folder of small files, as seen from a parser's package.
const Fixtures = "../../../testdata/files"

// Seeds returns the contents of the fixtures that match the patterns.
func Seeds(t testing.TB, patterns ...string) (seeds [][]byte) {
	t.Helper()
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(Fixtures, pattern))
		if len(paths) == 0 {
			t.Fatalf("no fixture matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			seeds = append(seeds, data)
		}
	}
	return seeds
}

// Limits are small, so that a parser that ignores them stands out.
var Limits = input.Limits{ExpandedBytes: 1 << 20, MemoryBytes: 16 << 20}

// Parse runs a parser on data under Limits, as Accepts does.
func Parse(t *testing.T, data []byte, parse func(*input.File) error) bool {
	t.Helper()
	return Accepts(t, func() error {
		f, err := input.FromBytes(data, Limits)
		if err != nil {
			return err
		}
		return parse(f)
	})
}

// Accepts reports whether read succeeds. An error of no known kind fails the test, and so does allocating far more
// than Limits allow.
func Accepts(t *testing.T, read func() error) bool {
	t.Helper()
	before := allocated()
	err := read()
	if bytes := allocated() - before; bytes > 32*uint64(Limits.MemoryBytes) {
		t.Fatalf("reading allocated %d bytes, and gave %v", bytes, err)
	}
	if err != nil && !errors.Is(err, fault.ErrFormat) && !errors.Is(err, fault.ErrTooLarge) {
		t.Fatalf("an error of no known kind: %v", err)
	}
	return err == nil
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// CheckRows fails the test if sparse rows have columns out of order or out of range.
func CheckRows(t *testing.T, x rows.Set) {
	t.Helper()
	for i := 0; x.Sparse != nil && i < x.Len(); i++ {
		index, _ := x.Sparse.Row(i)
		for k, j := range index {
			if j < 0 || int(j) >= x.Width() || k > 0 && j <= index[k-1] {
				t.Fatalf("row %d has the columns %v of %d", i, index, x.Width())
			}
		}
	}
}
