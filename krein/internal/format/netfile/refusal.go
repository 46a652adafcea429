package netfile

import (
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// A refusal ends the import of a graph. Nearly every step can refuse and none can go on afterwards, so, as in go/parser,
// it unwinds as a panic, which ReadONNX returns as its error.
type refusal struct{ err error }

func refuse(format string, args ...any) { abortOn(input.Errorf(format, args...)) }

func abortOn(err error) {
	if err != nil {
		panic(refusal{err})
	}
}

// catch, when deferred, turns a refusal into an error. Any other panic goes on.
func (g *graph) catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case refusal:
		*err = caught.err
		if n := g.current; n != nil {
			*err = fmt.Errorf("operator %s (node %s): %w", n.operator, input.Quote(n.name), caught.err)
		}
	default:
		panic(caught)
	}
}

// spend accounts for an array of numbers with the given sizes.
func (g *graph) spend(sizes ...int) { abortOn(g.file.Spend(limit.Floats(sizes...))) }
