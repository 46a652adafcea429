// Package limit refuses work that would not fit in memory, before any of it is allocated.
package limit

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
)

// assumedMemory stands in where the system does not tell its size.
const assumedMemory = 8 << 30

// Default is the limit when none is set: three quarters of the machine's or the container's memory.
var Default = sync.OnceValue(func() int64 {
	if total := systemMemory(); total > 0 {
		return total / 4 * 3
	}
	return assumedMemory / 4 * 3
})

type key struct{}

// With returns a context in which one computation may take the given number of bytes.
func With(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, key{}, bytes)
}

// Memory returns the bytes that one computation may take.
func Memory(ctx context.Context) int64 {
	if bytes, ok := ctx.Value(key{}).(int64); ok {
		return bytes
	}
	return Default()
}

// Floats returns the bytes in an array of float64 with the given dimensions. It cannot overflow.
func Floats(dims ...int) float64 {
	bytes := 8.0
	for _, d := range dims {
		bytes *= float64(d)
	}
	return bytes
}

// Check returns ErrTooLarge if bytes pass the limit. The message reads "<what> needs … : <remedy>, or …".
func Check(ctx context.Context, bytes float64, what, remedy string) error {
	if allowed := float64(Memory(ctx)); bytes > allowed {
		return fault.New(fault.ErrTooLarge, "%s needs %s of memory and the limit is %s: "+
			"%s, or raise the limit with krein.WithMemoryLimit",
			what, Size(bytes), Size(allowed), remedy)
	}
	return nil
}

// Reclaim collects garbage if the given bytes of workspace, which have just been dropped, are many. The next stage then
// reuses them. Otherwise the collector would wait for the heap to double.
func Reclaim(bytes float64) {
	if bytes >= 128<<20 {
		runtime.GC()
	}
}

// Size writes a number of bytes for people, as in "1.5 GiB".
func Size(bytes float64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%.0f bytes", bytes)
	}
	unit := ""
	for _, unit = range []string{"KiB", "MiB", "GiB", "TiB", "PiB"} {
		bytes /= 1024
		if bytes < 1000 {
			break
		}
	}
	return fmt.Sprintf("%.3g %s", bytes, unit)
}
