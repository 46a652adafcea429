package gram

import (
	"context"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// The kernels that are made of others.
const (
	Sum        Kind = "sum"        // of all the Parts
	Product    Kind = "product"    // of all the Parts
	Scaled     Kind = "scaled"     // factor·k(x, z)
	Normalised Kind = "normalised" // k(x, z)/√(k(x, x)·k(z, z))
)

type scaledNode struct{ oneParam }

func (scaledNode) Describe(k Kernel) string { return fmt.Sprintf("%g × %v", k.Params[0], k.Parts[0]) }
func (scaledNode) linearFactor(k Kernel) float64 {
	return max(0, k.Params[0]) * k.Parts[0].LinearFactor()
}

func (scaledNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	return k.Transform(ctx, x, z, affine(k.Params[0], 0))
}

type normalisedNode struct{ onePart }

func (normalisedNode) Describe(k Kernel) string { return fmt.Sprint("normalised ", k.Parts[0]) }

func (normalisedNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	return k.transformWithLengths(ctx, x, z, normalise)
}

func normalise(row []float64, a float64, b []float64) {
	for j, v := range row {
		row[j] = 0
		if a > 0 && b[j] > 0 {
			row[j] = v / (math.Sqrt(a) * math.Sqrt(b[j]))
		}
	}
}

type combinedNode struct{ product bool }

func (combinedNode) Arity(k Kernel) (params, parts int) { return 0, max(1, len(k.Parts)) }
func (combinedNode) Validate(Kernel) error              { return nil }

func (n combinedNode) Describe(k Kernel) string {
	operator := " + "
	if n.product {
		operator = " × "
	}
	return "(" + strings.Join(lists.Map(k.Parts, Kernel.String), operator) + ")"
}

func (n combinedNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	terms, err := lists.TryMap(k.Parts, func(part Kernel) (Term, error) { return part.bind(ctx, x, z) })
	return combined{terms, n.product}, err
}

// combined is the sum or the product of its parts.
type combined struct {
	parts   []Term
	product bool
}

func (c combined) merge(dst, src []float64) {
	if c.product {
		floats.Mul(dst, src)
	} else {
		simd.Axpy(1, src, dst)
	}
}

func (c combined) fill(ctx context.Context, dst linalg.Matrix, rows []int, c0 int) {
	c.parts[0].fill(ctx, dst, rows, c0)
	other, release := borrow(dst.Rows, dst.Cols)
	defer release()
	for _, part := range c.parts[1:] {
		part.fill(ctx, other, rows, c0)
		for i := range rows {
			c.merge(dst.Row(i), other.Row(i))
		}
	}
}

func (c combined) self() (left, right []float64) {
	left, right = c.parts[0].self()
	left, right = take(left, nil), take(right, nil)
	for _, part := range c.parts[1:] {
		l, r := part.self()
		c.merge(left, l)
		c.merge(right, r)
	}
	return left, right
}

func (c combined) columns(cols []int) Term {
	return combined{lists.Map(c.parts, func(part Term) Term { return part.columns(cols) }), c.product}
}
