package gram

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Custom is a user's function F of two feature vectors.
const Custom Kind = "custom"

type customNode struct{ leaf }

func (customNode) Validate(k Kernel) error { return k.Require(k.F != nil, "a function") }

func (customNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	left, right, err := k.vectors(x, z)
	if err != nil {
		return nil, err
	}
	bytes := limit.Floats(left.Len()+right.Len(), left.Width())
	if err := limit.Check(ctx, bytes, "handing dense rows to a KernelFunc", "use a built-in kernel"); err != nil {
		return nil, err
	}
	// The function gets copies, so that it cannot change the caller's data.
	return Pairwise(ctx, k.F, copyRows(left), copyRows(right))
}

func copyRows(x rows.Set) [][]float64 { return lists.Make(x.Len(), x.Matrix().Clone().Row) }

// pairFunction calls a function on each pair of samples.
type pairFunction[T any] struct {
	f    func(x, z T) float64
	x, z []T
	diagonals
}

// Pairwise returns the Term f(xᵢ, zⱼ), for samples of any type.
func Pairwise[T any](ctx context.Context, f func(x, z T) float64, x, z []T) (Term, error) {
	self := func(samples []T) []float64 {
		values := make([]float64, len(samples))
		for i := 0; i < len(samples) && ctx.Err() == nil; i++ {
			values[i] = f(samples[i], samples[i])
		}
		return values
	}
	term := pairFunction[T]{f, x, z, diagonals{self(x), self(z)}}
	return term, ctx.Err()
}

func (p pairFunction[T]) fill(ctx context.Context, dst linalg.Matrix, rows []int, c0 int) {
	done := ctx.Done()
	for i, row := range rows {
		for j := range dst.Cols {
			if cancelled(done) {
				return
			}
			dst.Set(i, j, p.f(p.x[row], p.z[c0+j]))
		}
	}
}

func (p pairFunction[T]) columns(cols []int) Term {
	p.z, p.right = lists.Pick(p.z, cols), take(p.right, cols)
	return p
}
