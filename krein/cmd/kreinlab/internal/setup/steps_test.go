package setup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

// machine is a set of steps that record their fixes.
type machine struct {
	fixed  []string
	broken string // the step whose fix fails
}

func (m *machine) steps(names ...string) (steps []step) {
	for _, name := range names {
		steps = append(steps, step{
			name: name,
			check: func(context.Context) (string, error) {
				if !slices.Contains(m.fixed, name) {
					return "", errors.New("missing")
				}
				return "there", nil
			},
			fix: func(context.Context) error {
				if name == m.broken {
					return errors.New("no network")
				}
				m.fixed = append(m.fixed, name)
				return nil
			},
		})
	}
	return steps
}

func TestEnsureResumesWhereItStopped(t *testing.T) {
	var out strings.Builder
	m, r := &machine{broken: "b"}, runner{home: t.TempDir(), out: &out}
	steps := m.steps("a", "b", "c")
	if err := r.ensure(t.Context(), steps); err == nil || err.Error() != "b: no network" {
		t.Fatalf("got %v", err)
	}
	m.broken = ""
	if err := r.ensure(t.Context(), steps); err != nil || !slices.Equal(m.fixed, []string{"a", "b", "c"}) {
		t.Fatalf("fixed %v: %v", m.fixed, err)
	}
	out.Reset()
	r.quiet = true
	if err := r.ensure(t.Context(), steps); err != nil || out.Len() > 0 || len(m.fixed) != 3 {
		t.Errorf("with nothing to do it fixed %v and printed %q: %v", m.fixed, &out, err)
	}
}

func TestEnsureDoesNotTakeAFixOnTrust(t *testing.T) {
	steps := new(machine).steps("a")
	steps[0].fix = func(context.Context) error { return nil }
	if err := (runner{home: t.TempDir(), out: new(strings.Builder)}).ensure(t.Context(), steps); err == nil {
		t.Error("a fix that did nothing passed")
	}
}

func TestExamineChangesNothing(t *testing.T) {
	m, r := &machine{fixed: []string{"b"}}, runner{out: new(strings.Builder)}
	steps := m.steps("a", "b", "c")
	if problems, fixable := r.examine(t.Context(), steps); problems != 2 || !fixable || len(m.fixed) != 1 {
		t.Errorf("%d problems, fixable %v, fixed %v", problems, fixable, m.fixed)
	}
	steps[0].fix = nil
	if problems, fixable := r.examine(t.Context(), steps); problems != 1 || fixable {
		t.Errorf("%d problems, fixable %v", problems, fixable)
	}
}
