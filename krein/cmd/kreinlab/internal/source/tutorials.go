package source

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kreinlab/kreinlab/krein/cmd/kreinlab/internal/shell"
)

// FirstTutorial is the notebook that opens with JupyterLab.
const FirstTutorial = "01-getting-started.ipynb"

// ledgerName is the file that records the checksum of each copy, by which an old version is told from an edit.
const ledgerName = ".kreinlab-tutorials.json"

// CopyTutorials brings the tutorials in dir up to date, with the files that they read. It writes those that are
// missing or still as it last wrote them. The rest are the user's: it leaves them and returns their names.
func (s Source) CopyTutorials(dir string) (edited []string, err error) {
	names, err := s.Tutorials()
	if err != nil {
		return nil, err
	}
	ledger := map[string]string{}
	if text, err := os.ReadFile(filepath.Join(dir, ledgerName)); err == nil {
		_ = json.Unmarshal(text, &ledger) // without a record, every file that differs counts as edited
	}
	if ledger == nil {
		ledger = map[string]string{}
	}
	for _, name := range names {
		shipped, err := os.ReadFile(filepath.Join(s.Notebooks(), name))
		if err != nil {
			return nil, err
		}
		present, err := os.ReadFile(filepath.Join(dir, name))
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case err == nil && checksum(present) == checksum(shipped):
		case err == nil && checksum(present) != ledger[name]:
			edited = append(edited, name)
			continue
		default:
			if err := shell.WriteFile(filepath.Join(dir, name), shipped); err != nil {
				return nil, err
			}
		}
		ledger[name] = checksum(shipped)
	}
	text, err := json.MarshalIndent(ledger, "", " ")
	if err != nil {
		return nil, err
	}
	return edited, shell.WriteFile(filepath.Join(dir, ledgerName), text)
}

// Tutorials lists the notebooks and their data, relative to Notebooks: all that is there but the tests.
func (s Source) Tutorials() (names []string, err error) {
	err = fs.WalkDir(os.DirFS(s.Notebooks()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		base := entry.Name()
		forTests := base[0] == '.' || base == "internal" || base == "testdata" || strings.HasSuffix(base, ".go")
		switch {
		case forTests && entry.IsDir():
			return fs.SkipDir
		case !forTests && !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading the tutorials in %s: %w", s.Notebooks(), err)
	}
	return names, nil
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
