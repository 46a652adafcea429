package shell

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile replaces the file at path in one step, making its folder if need be, so that no reader sees half of it.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	defer Discard(f.Name())
	_, err = f.Write(content)
	if err := errors.Join(err, f.Chmod(mode), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// Scratch makes a private temporary folder that holds the given files. The caller discards it.
func Scratch(files map[string][]byte) (string, error) {
	dir, err := os.MkdirTemp("", "kreinlab-")
	if err != nil {
		return "", err
	}
	for name, content := range files {
		if err := WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			Discard(dir)
			return "", err
		}
	}
	return dir, nil
}

// Discard removes a temporary file or folder. One that stays behind does no harm, so there is no error.
func Discard(path string) { _ = os.RemoveAll(path) }

// Exists reports whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
