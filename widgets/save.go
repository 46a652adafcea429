package widgets

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2/maybe"

	"github.com/kreinlab/kreinlab/widgets/internal/picture"
	"github.com/kreinlab/kreinlab/widgets/internal/web"
)

func (r frameSource) save(path string) error { return printErrorInNotebook(r.write(path)) }

func (r frameSource) write(path string) error {
	var encode func(web.FrameSet) ([]byte, error)
	switch strings.ToLower(filepath.Ext(path)) {
	case ".html", ".htm":
		encode = web.Page
	case ".svg":
		encode = func(reel web.FrameSet) ([]byte, error) { return picture.SVG(reel.Picture(), false) }
	case ".png":
		encode = func(reel web.FrameSet) ([]byte, error) { return picture.PNG(reel.Picture()) }
	case ".pdf":
		encode = func(reel web.FrameSet) ([]byte, error) { return picture.PDF(reel.Picture()) }
	default:
		return fmt.Errorf("widgets: Save(%q): the name must end in .html, .svg, .png or .pdf", path)
	}
	reel, err := r.run()
	if err != nil {
		return err
	}
	content, err := encode(reel)
	if err == nil {
		err = replaceFile(path, content)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("widgets: Save(%q): %w: create the folder %s first", path, err, filepath.Dir(path))
	}
	if err != nil {
		return fmt.Errorf("widgets: Save(%q): %w", path, err)
	}
	return nil
}

// replaceFile writes a file atomically, so that a failure leaves the old one. It follows symbolic links.
// What cannot or must not be replaced is written in place: a pipe, a read-only file, a file in a read-only folder,
// and one whose name is too long to make a temporary name from.
func replaceFile(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if old, err := os.Lstat(path); err == nil && (!old.Mode().IsRegular() || old.Mode()&0o200 == 0) {
		return os.WriteFile(path, content, 0o666)
	}
	err := maybe.WriteFile(path, content, 0o666)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENAMETOOLONG) {
		return os.WriteFile(path, content, 0o666)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		failure.Path = path // and not that of the temporary file
	}
	return err
}
