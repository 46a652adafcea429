package parquet_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/internal/format/input/inputtest"
)

func FuzzParquet(f *testing.F) {
	for _, seed := range krein.Must(filepath.Glob("testdata/*.parquet")) {
		f.Add(krein.Must(os.ReadFile(seed)))
	}
	path := filepath.Join(f.TempDir(), "file")
	limits := krein.FileLimits{ExpandedBytes: inputtest.Limits.ExpandedBytes, MemoryBytes: inputtest.Limits.MemoryBytes}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		inputtest.Accepts(t, func() error { _, err := read(path).Limits(limits).Load(); return err })
	})
}
