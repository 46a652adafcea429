// Package cache keeps model files and matrices in a folder of bounded size that several processes may share.
//
// It needs no lock: entries appear by renaming, and a reader who loses one to eviction fits again.
package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/kreinlab/kreinlab/krein/internal/base/atomicfile"
)

// The environment variables that configure the cache.
const (
	FolderVariable = "KREINLAB_CACHE"
	SizeVariable   = "KREINLAB_CACHE_MB"
)

const defaultMegabytes = 2000

// Only files with these names are ever deleted, whatever else the folder holds.
var (
	entryName = regexp.MustCompile(`^[0-9a-f]{64}\.krein$`)
	// partialName matches an entry still being written, as package atomicfile names it.
	partialName = regexp.MustCompile(`^\.[A-Z2-7]{26}\.partial$`)
)

// Store is a cache folder with its limit in bytes.
type Store struct {
	Folder string
	Limit  int64
}

// Open returns the store that the environment names, or the user's default one.
func Open() (Store, error) {
	s := Store{Folder: os.Getenv(FolderVariable), Limit: defaultMegabytes * 1e6}
	if text := os.Getenv(SizeVariable); text != "" {
		megabytes, err := strconv.ParseFloat(text, 64)
		if err != nil || !(megabytes >= 0 && megabytes < 1e12) {
			return s, fmt.Errorf("%s is %q: set it to a number of megabytes", SizeVariable, text)
		}
		s.Limit = int64(megabytes * 1e6)
	}
	if s.Folder == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return s, fmt.Errorf("there is no cache folder (%w): name one in %s", err, FolderVariable)
		}
		s.Folder = filepath.Join(base, "kreinlab", "models")
	}
	return s, nil
}

// Path returns where the entry with the given hexadecimal key is or would be.
func (s Store) Path(key string) string { return filepath.Join(s.Folder, key+".krein") }

// Touch marks an entry as just used.
func (s Store) Touch(key string) { _ = os.Chtimes(s.Path(key), time.Time{}, time.Now()) }

// Put stores an entry, then deletes the least recently used ones until the folder fits its limit.
func (s Store) Put(key string, file []byte) error {
	if int64(len(file)) > s.Limit {
		return fmt.Errorf("the entry takes %.3g MB, more than the whole cache: raise %s",
			float64(len(file))/1e6, SizeVariable)
	}
	if err := os.MkdirAll(s.Folder, 0o700); err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(s.Path(key), file); err != nil {
		return err
	}
	s.Touch(key) // the file system's own clock is too coarse to order entries
	return s.Trim(s.Limit)
}

// Trim deletes the least recently used entries until the rest take at most the given bytes, and what
// killed writers left behind.
func (s Store) Trim(bytes int64) error {
	listing, err := os.ReadDir(s.Folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	remove := func(name string) {
		if e := os.Remove(filepath.Join(s.Folder, name)); !errors.Is(e, fs.ErrNotExist) {
			err = errors.Join(err, e)
		}
	}
	var entries []fs.FileInfo
	for _, item := range listing {
		info, gone := item.Info()
		switch {
		case gone != nil: // another process deleted it
		case entryName.MatchString(item.Name()):
			entries = append(entries, info)
		case partialName.MatchString(item.Name()) && time.Since(info.ModTime()) > time.Hour:
			remove(item.Name())
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries {
		bytes -= max(1, entry.Size())
		if bytes < 0 {
			remove(entry.Name())
		}
	}
	return err
}
