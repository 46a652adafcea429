package krein

import (
	"fmt"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/fault"
)

// Sentinels for errors.Is. The errors that match them name the cause and the remedy.
var (
	// ErrNotConverged comes with a usable model from a fit that missed its tolerance.
	ErrNotConverged = fault.ErrNotConverged
	// ErrDiverged means that an iteration or a series grew without bound.
	ErrDiverged = fault.ErrDiverged
	// ErrNotSeparable means that no hard margin exists.
	ErrNotSeparable = fault.ErrNotSeparable
	// ErrSingular means that a linear system has no stable solution.
	ErrSingular = fault.ErrSingular
	// ErrTooLarge means that the work was refused, before it began, for passing a limit.
	ErrTooLarge = fault.ErrTooLarge
	// ErrFormat means that a file is not what it should be.
	ErrFormat = fault.ErrFormat
)

// Must returns value, and panics if err is not nil. It is meant for notebooks, where that fails the cell.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// firstError keeps the first bad argument that a builder was given.
type firstError struct{ err error }

func (f *firstError) keep(err error) {
	if f.err == nil {
		f.err = err
	}
}

// require keeps the error "setter(value): need" unless ok.
func (f *firstError) require(ok bool, setter string, value any, need string) {
	if !ok {
		f.keep(fmt.Errorf("%s(%v): %s", setter, value, need))
	}
}

func (f *firstError) positive(setter string, value float64) {
	f.require(value > 0 && finite(value), setter, value, "give a finite number above 0")
}

func (f *firstError) nonNegative(setter string, value float64) {
	f.require(value >= 0 && finite(value), setter, value, "give a finite number, 0 or more")
}

func (f *firstError) atLeast(setter string, value, least int) {
	f.require(value >= least, setter, value, fmt.Sprintf("give %d or more", least))
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
