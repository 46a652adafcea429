package xlsx_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/internal/format/input/inputtest"
	"github.com/kreinlab/kreinlab/krein/xlsx"
)

// FuzzWorkbook replaces one part of a workbook, since a change to the archive itself seldom gets past its checksums.
func FuzzWorkbook(f *testing.F) {
	original := krein.Must(os.ReadFile(trial))
	members := krein.Must(zip.NewReader(bytes.NewReader(original), int64(len(original)))).File
	var parts [][]byte
	for k, member := range members {
		parts = append(parts, krein.Must(io.ReadAll(krein.Must(member.Open()))))
		if strings.HasPrefix(member.Name, "xl/") && !strings.Contains(member.Name, "theme") {
			f.Add(uint(k), parts[k])
		}
	}
	path := filepath.Join(f.TempDir(), "book")
	limits := krein.FileLimits{ExpandedBytes: inputtest.Limits.ExpandedBytes, MemoryBytes: inputtest.Limits.MemoryBytes}
	reader := krein.Read(path).Using(xlsx.Format()).Raw().Limits(limits)
	f.Fuzz(func(t *testing.T, replaced uint, replacement []byte) {
		var book bytes.Buffer
		w := zip.NewWriter(&book)
		for k, part := range parts {
			if k == int(replaced%uint(len(parts))) {
				part = replacement
			}
			krein.Must(krein.Must(w.CreateHeader(&zip.FileHeader{Name: members[k].Name})).Write(part))
		}
		if err := errors.Join(w.Close(), os.WriteFile(path, book.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		inputtest.Accepts(t, func() error { _, err := reader.Load(); return err })
	})
}
