package gram

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// The kernels of the distance d in the feature space of the one kernel in Parts. Params holds γ.
const (
	RBF     Kind = "rbf"     // exp(−γd²)
	Laplace Kind = "laplace" // exp(−γd)
)

// exponential is embedded in a Node that is exp(−γd²) of some distance d, or with laplace exp(−γd).
type exponential struct {
	oneParam
	laplace bool
}

func (exponential) Validate(k Kernel) error { return k.Require(k.Params[0] > 0, "gamma above 0") }

// name gives the formula's name with γ, given what the squared form is called.
func (n exponential) name(k Kernel, name string) string {
	if n.laplace {
		name = "Laplace"
	}
	return fmt.Sprintf("%s(γ = %.6g)", name, k.Params[0])
}

type radialNode struct{ exponential }

func (n radialNode) Describe(k Kernel) string { return k.DescribeOver("%s", n.name(k, "RBF")) }

func (radialNode) diagonal() float64 { return 1 }

func (radialNode) widthRemedy(saturatedAt float64) string {
	if saturatedAt == 0 {
		return "lower γ, or scale the features"
	}
	return "raise γ, or scale the features"
}

// Bind works from the feature vectors where there are any, since they allow exact distances.
func (n radialNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	var left, right rows.Set
	var err error
	gamma, inner := k.Params[0], k.Parts[0]
	factor := inner.LinearFactor()
	explicit, isExplicit := Nodes[inner.Kind].(explicitFeatures)
	switch {
	case factor > 0:
		left, right, err = k.vectors(x, z)
	case isExplicit:
		factor = 1
		left, right, err = explicit.features(ctx, inner, x, z)
	default:
		return k.Transform(ctx, x, z, n.fromInnerProducts(gamma))
	}
	if err != nil {
		return nil, err
	}
	return n.fromVectors(ctx, gamma, factor, left, right), nil
}

// fromInnerProducts takes d² = k(x, x) + k(z, z) − 2k(x, z).
func (n radialNode) fromInnerProducts(gamma float64) transform {
	return func(row []float64, a float64, b []float64) {
		if !n.laplace {
			simd.Distances(row, a, b, -gamma)
			simd.Exp(row, row)
			return
		}
		simd.Distances(row, a, b, 1)
		for j, squared := range row {
			if squared < roundingNoise*(a+b[j]) {
				row[j] = 0 // the root would magnify the noise to 1e-8
			}
		}
		simd.Sqrt(row, row)
		simd.Scale(row, -gamma, row)
		simd.Exp(row, row)
	}
}

// radial is the RBF or Laplace kernel of the Euclidean distance d.
//
// It takes d² = s − 2⟨x, z⟩ from a matrix product, with s = ‖x‖² + ‖z‖², which leaves an error of about εs. Where
// that would show in the kernel's value it subtracts the two rows instead. The choice depends on the pair alone, so
// an entry is the same in a single row, in a tile and in its mirror image.
type radial struct {
	laplace   bool
	gamma     float64
	products  Term     // of the rows, which may have been moved to the origin
	diagonals          // of products
	longest   float64  // at least the largest of right
	x, z      rows.Set // as they were given
	cols      []int    // the selection from z
}

// mostLoss is the factor by which cancellation may magnify a rounding error.
const mostLoss = 1 << 10

// fromVectors binds the kernel over factor·⟨x, z⟩.
func (n radialNode) fromVectors(ctx context.Context, gamma, factor float64, x, z rows.Set) Term {
	r := radial{laplace: n.laplace, x: x, z: z}
	if r.laplace {
		factor = math.Sqrt(factor)
	}
	r.gamma = gamma * factor
	r.products = newDot(nearOrigin(ctx, x, z))
	r.left, r.right = r.products.self()
	for _, square := range r.right {
		r.longest = max(r.longest, square)
	}
	return r
}

// nearOrigin moves both sets so that z has mean 0, if z lies far from the origin and there is room for the copies.
// That keeps such data, as timestamps are, on the matrix product.
func nearOrigin(ctx context.Context, x, z rows.Set) (rows.Set, rows.Set) {
	const widest, far = 1 << 12, 1e3
	if (z.Sparse != nil || x.Sparse != nil) && z.Width() > widest {
		return x, z
	}
	mean := z.DistantMean(far)
	if mean == nil || 2*limit.Floats(x.Len()+z.Len(), z.Width()) > float64(limit.Memory(ctx)) {
		return x, z
	}
	return x.Minus(mean), z.Minus(mean)
}

func (r radial) fill(ctx context.Context, dst linalg.Matrix, rows []int, c0 int) {
	r.products.fill(ctx, dst, rows, c0)
	right := r.right[c0 : c0+dst.Cols]
	for i, row := range rows {
		entries, a := dst.Row(i), r.left[row]
		if !r.laplace && r.gamma*(a+r.longest) <= mostLoss { // no entry can be inexact
			simd.Distances(entries, a, right, -r.gamma)
			simd.Exp(entries, entries)
			continue
		}
		simd.Distances(entries, a, right, 1)
		for j, squared := range entries {
			// Negated, so that a NaN from lengths that overflow is recomputed too.
			s := a + right[j]
			if !(squared*mostLoss >= s) && r.inexact(squared, s) {
				entries[j] = r.x.SquaredDistance(row, r.z, pick(r.cols, c0+j))
			}
		}
		if r.laplace {
			simd.Sqrt(entries, entries)
		}
		simd.Scale(entries, -r.gamma, entries)
		simd.Exp(entries, entries)
	}
}

// inexact reports whether an error of εs in d² moves the kernel's exponent by more than mostLoss·ε.
func (r radial) inexact(squared, s float64) bool {
	shift := r.gamma * s / mostLoss
	if r.laplace { // d moves by εs/2d, and by √(εs) if d² is all noise
		return !(4*squared >= shift*shift && squared >= roundingNoise*s)
	}
	return shift > 1
}

func (r radial) self() (left, right []float64) {
	return slices.Repeat([]float64{1}, len(r.left)), slices.Repeat([]float64{1}, len(r.right))
}

func (r radial) columns(cols []int) Term {
	r.products, r.cols = r.products.columns(cols), compose(r.cols, cols)
	_, r.right = r.products.self()
	return r
}
