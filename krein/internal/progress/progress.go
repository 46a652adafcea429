// Package progress carries reports from long computations to a listener held in the context.
package progress

import (
	"context"
	"sync"
)

// Event says how far a task has come. The task has ended when Done equals Total.
type Event struct {
	Task        string
	Done, Total int
	Loss        float64
	HasLoss     bool
}

type key struct{}

type listener struct {
	mu sync.Mutex
	f  func(Event)
}

// With returns a context whose events go to f, one at a time.
func With(ctx context.Context, f func(Event)) context.Context {
	if f == nil {
		return Mute(ctx)
	}
	return context.WithValue(ctx, key{}, &listener{f: f})
}

// Mute returns a context that drops events, for the parts of a task that reports as a whole.
func Mute(ctx context.Context) context.Context {
	return context.WithValue(ctx, key{}, (*listener)(nil))
}

// Report sends e to the context's listener, if it has one.
func Report(ctx context.Context, e Event) {
	if l, _ := ctx.Value(key{}).(*listener); l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.f(e)
	}
}

// Counter announces a task of total units. It returns a function, safe for concurrent use, that reports
// more of them done.
func Counter(ctx context.Context, task string, total int) (add func(units int)) {
	var mu sync.Mutex
	done := 0
	Report(ctx, Event{Task: task, Total: total})
	return func(units int) {
		mu.Lock()
		defer mu.Unlock()
		done += units
		Report(ctx, Event{Task: task, Done: done, Total: total})
	}
}
