package jobs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/kreinlab/kreinlab/krein/internal/store/wire"
)

// A file is a value in package wire's encoding, then the CRC-32 of that. So it need not be synced to the disk: one that
// a crash has cut short is recognised, and made again.

var errDamaged = errors.New("it is damaged")

// WritePrivately makes path appear all at once, with the given mode. At no time can anyone but its owner read it.
func WritePrivately(path string, mode os.FileMode, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	err = cmp.Or(write(file), file.Chmod(mode), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error says more
	}
	return err
}

func writeFile(ctx context.Context, codec *wire.Codec, path string, value any) error {
	return WritePrivately(path, 0o600, func(w io.Writer) error {
		sum := crc32.NewIEEE()
		if err := codec.Encode(ctx, io.MultiWriter(w, sum), value); err != nil {
			return err
		}
		_, err := w.Write(sum.Sum(nil))
		return err
	})
}

func readFile[T any](codec *wire.Codec, path string) (typed T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return typed, err
	}
	defer func() { _ = file.Close() }() // it was only read
	contents, err := checked(file)
	if err != nil {
		return typed, fmt.Errorf("reading %s: %w", path, err)
	}
	value, err := codec.Decode(contents)
	typed, ok := value.(T)
	if err != nil || !ok {
		return typed, fmt.Errorf("reading %s: %w", path, errDamaged)
	}
	return typed, nil
}

// checked returns a file's contents if they match its checksum.
func checked(file *os.File) (io.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	length := max(0, info.Size()-crc32.Size)
	sum := crc32.NewIEEE()
	_, sumErr := io.CopyN(sum, file, length)
	written, err := io.ReadAll(file)
	if err := cmp.Or(sumErr, err); err != nil {
		return nil, err
	}
	if !bytes.Equal(written, sum.Sum(nil)) {
		return nil, errDamaged
	}
	return io.NewSectionReader(file, 0, length), nil
}
