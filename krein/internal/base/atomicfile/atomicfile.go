// Package atomicfile replaces a file all at once, so that no reader and no crash sees half of it.
//
// Package renameio does not serve: it writes in place on Windows, and its temporary name is 20 bytes longer than the
// file's, which may already be as long as a name can be.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Write gives path the contents that write produces. If write fails, the old file stays as it was.
// It follows a symbolic link, and keeps an existing file's permissions.
func Write(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file: give the name of a file to write", path)
	}
	folder := filepath.Dir(path)
	partial := filepath.Join(folder, "."+rand.Text()+".partial") // a cache knows by this name what a killed writer left
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if os.IsNotExist(err) {
		return fmt.Errorf("the folder %s: %w: create it first", folder, os.ErrNotExist)
	}
	if err != nil {
		return fmt.Errorf("cannot write in the folder %s: %w", folder, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(partial) }() // it is still there only after another error
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	buffer := bufio.NewWriter(file)
	if err := errors.Join(err, write(buffer), buffer.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// WriteBytes is Write for contents already in memory.
func WriteBytes(path string, contents []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	})
}
