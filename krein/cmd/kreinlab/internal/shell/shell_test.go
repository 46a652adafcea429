package shell

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestErrorEndsWithTheProgramsLastWords(t *testing.T) {
	err := Run(t.Context(), "", []string{"WORD=sorry"}, "sh", "-c", "echo first; seq 50; echo $WORD >&2; exit 3")
	if err == nil || !strings.HasSuffix(err.Error(), "50\n    sorry") || strings.Contains(err.Error(), "first") {
		t.Errorf("got %v", err)
	}
}

func TestLockExcludesUntilReleased(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	unlock, err := Lock(t.Context(), path, func() { t.Error("waited for a free lock") })
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Lock(ctx, path, cancel); !errors.Is(err, context.Canceled) {
		t.Fatalf("a held lock gave %v", err)
	}
	second, err := Lock(t.Context(), path, unlock)
	if err != nil {
		t.Fatal(err)
	}
	second()
}
