package krein

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"log"
	"runtime"
	"strings"
	"sync"

	"github.com/kreinlab/kreinlab/krein/internal/base/cell"
	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/digest"
	"github.com/kreinlab/kreinlab/krein/internal/store/cache"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
)

// Cached is learner.Fit(ctx, data), kept on disk. The key covers every option of the recipe, all of the
// data, this library's code and, for a search, the memory limit, so a result is never stale.
// Several processes may share the cache.
//
// A fit that returns an error, even [ErrNotConverged], is not stored. Nor is a recipe that holds a function
// or a learner of your own, since its code could change unseen. A damaged entry is fitted again. If the
// entry cannot be written, the model is returned all the same and the reason is logged.
//
// The cache is the folder named by KREINLAB_CACHE, or kreinlab/models in the user's cache folder. The least
// recently used entries go once it passes KREINLAB_CACHE_MB megabytes, by default 2,000.
func Cached[M Model](ctx context.Context, learner Learner[M], data *Data) (M, error) {
	var memory int64
	if dependsOnLimit(learner) {
		memory = jobs.MemoryLimit(ctx)
	}
	entry, err := openCacheEntry(ctx, learner, data, memory, learner)
	if err != nil {
		var none M
		return none, err
	}
	if entry.key == "" {
		return learner.Fit(ctx, data)
	}
	if model, err := Load[M](entry.path()); err == nil {
		entry.touch()
		return model, nil
	}
	model, err := learner.Fit(ctx, data)
	if err == nil {
		entry.put(encodeFile(model))
	}
	return model, err
}

// cacheEntry is the place of one result in the cache.
type cacheEntry struct {
	store cache.Store
	key   string // empty if the result cannot be cached
}

// openCacheEntry returns the entry for a result that depends on data, on this library and on the given parts.
func openCacheEntry(ctx context.Context, recipe any, data *Data, parts ...any) (cacheEntry, error) {
	store, err := cache.Open()
	if err := cmp.Or(check.That(!check.IsNil(recipe), "Cached", "nil", "give a recipe"), data.Err(), err); err != nil {
		return cacheEntry{}, err
	}
	key, _ := digest.OfContext(ctx, libraryDigest(), runtime.Version(), runtime.GOARCH, parts, data)
	return cacheEntry{store, key}, ctx.Err()
}

func (e cacheEntry) path() string { return e.store.Path(e.key) }
func (e cacheEntry) touch()       { e.store.Touch(e.key) }

// put stores the result of encoding. A failure costs only time, so it is logged.
func (e cacheEntry) put(file []byte, err error) {
	if err == nil {
		err = e.store.Put(e.key, file)
	}
	if err != nil {
		log.Printf("krein: the result was not cached in %s: %v", e.store.Folder, err)
	}
}

// ClearCache deletes every model and matrix that has been cached, and nothing else in the folder.
func ClearCache() error {
	store, err := cache.Open()
	if err != nil {
		return cell.Show(err)
	}
	return cell.Show(store.Trim(0))
}

// A notebook builds the library from a folder, with no version to go by, so the key hashes the source.
//
//go:embed *.go internal
var librarySource embed.FS

var sourceDigest struct {
	once  sync.Once
	value string
}

// libraryDigest is no sync.OnceValue, whose initialiser would link the source into programs that cache nothing.
func libraryDigest() string {
	sourceDigest.once.Do(func() { sourceDigest.value = hashSource() })
	return sourceDigest.value
}

func hashSource() string {
	hash := sha256.New()
	// Embedded files cannot fail to open, nor a hash to be written.
	_ = fs.WalkDir(librarySource, ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && !strings.HasSuffix(path, "_test.go") {
			text, _ := librarySource.ReadFile(path)
			_, _ = fmt.Fprintf(hash, "%s %d %s", path, len(text), text)
		}
		return nil
	})
	return string(hash.Sum(nil))
}
