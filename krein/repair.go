package krein

import (
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/digest"
	"github.com/kreinlab/kreinlab/krein/internal/limit"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/repair"
)

// repairKind names a way to make a Gram matrix positive semi-definite. The names are part of the model file format.
type repairKind string

const (
	unrepaired repairKind = ""
	flipped    repairKind = "flip"
	clipped    repairKind = "clip"
	shifted    repairKind = "shift"
	squared    repairKind = "square"
)

// rememberWeighted is remember for a square matrix's worth of results that depend on the sample weights too.
func rememberWeighted[T any](ctx context.Context, what string, kernel Kernel, data *Data, compute func() (T, error)) (T, error) {
	weights, _ := digest.Of(data.weights)
	return remember(ctx, what+weights, kernel, data, limit.Floats(data.Len(), data.Len()), compute)
}

// repaired repairs m, the Gram matrix of data, whose weights are positive. A flip multiplies the negative
// eigenvalues by −ratio. Within cross-validation the work is done once a fold.
func (k Kernel) repaired(ctx context.Context, data *Data, m linalg.Matrix, kind repairKind, ratio float64) (repair.Repaired, error) {
	weighting := repair.NewWeighting(data.weights)
	return rememberWeighted(ctx, fmt.Sprint(kind, ratio), k, data, func() (r repair.Repaired, err error) {
		if kind == squared {
			r, err = repair.Square(ctx, weighting.Apply(m))
			return weighting.Undo(r), err
		}
		split, err := rememberWeighted(ctx, "negative part", k, data, func() (repair.Split, error) { return repair.NewSplit(ctx, weighting.Apply(m)) })
		switch {
		case err != nil:
		case kind == shifted:
			r = split.Shift()
		case kind == clipped:
			r, err = split.Reflect(ctx, 0)
		default:
			r, err = split.Reflect(ctx, ratio)
		}
		return weighting.Undo(r), err
	})
}
