package theory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/nn/flat"
)

// InnerProduct returns the m-fold product ((u, v, …))_g = Σᵢ gᵢuᵢvᵢ… of m vectors. For two vectors it is the
// indefinite inner product (u, v)_g, which is an ordinary one if every gᵢ is positive.
//
// It returns an error if there is no vector, if the lengths differ, or if an entry or the sum is not finite.
func InnerProduct(metric []float64, vectors ...[]float64) (float64, error) {
	if len(vectors) == 0 {
		return 0, errors.New("a product needs at least one vector after the metric")
	}
	if err := checkVectors(len(metric), append([][]float64{metric}, vectors...)...); err != nil {
		return 0, err
	}
	terms := slices.Clone(metric)
	for _, v := range vectors {
		floats.Mul(terms, v)
	}
	sum := floats.SumCompensated(terms)
	if !check.Finite(sum) {
		return 0, fault.New(fault.ErrDiverged, "the product overflows: use shorter vectors")
	}
	return sum, nil
}

func checkVectors(length int, vectors ...[]float64) error {
	for _, v := range vectors {
		if len(v) != length {
			return fmt.Errorf("a vector has %d entries where %d are needed", len(v), length)
		}
		if i := check.FirstNonFinite(v); i >= 0 {
			return fmt.Errorf("entry %d of a vector is %v: it must be finite", i, v[i])
		}
	}
	return nil
}

// Expansion is an activation pushed forward, as in Shilton's Lemma 2:
//
//	σ( ((u, v, …))_μ ) = (( φ(u), φ(v), … ))_{γ⊙φ(μ)}    (10)
//
// It has a term for each multi-index i whose γᵢ is not 0, with φᵢ(u) = Πⱼ uⱼ^iⱼ and γᵢ = a_|i| · |i|! / Πⱼ iⱼ!.
// Terms of lower degree |i| come first. The two sides are equal for the cut series of σ, and so for σ itself in
// the limit of high order, within its radius of convergence. An Expansion is safe for concurrent use.
type Expansion struct {
	terms      flat.Expansion
	activation krein.Activation
	dim, order int
}

// PushForward expands an activation, with its series cut after tⁿ for n = order, for vectors of dim entries.
// It returns an error if the activation has no series, and [krein.ErrTooLarge] past ten million terms.
func PushForward(activation krein.Activation, dim, order int) (*Expansion, error) {
	a, err := activation.Series(order)
	if err != nil {
		return nil, err
	}
	if dim < 1 || dim > flat.DefaultMaxTerms {
		return nil, fmt.Errorf("the vectors can have from 1 to %s entries, not %d",
			words.Count(flat.DefaultMaxTerms), dim)
	}
	if count := flat.CountExpansion(dim, a); count.Float() > flat.DefaultMaxTerms {
		return nil, fault.New(fault.ErrTooLarge, "the push-forward has %v terms and the limit is %s: "+
			"lower the order or the dimension",
			count, words.Count(flat.DefaultMaxTerms))
	}
	return &Expansion{flat.NewExpansion(dim, a), activation, dim, order}, nil
}

// Len returns the number of terms.
func (e *Expansion) Len() int { return e.terms.Len() }

// Index returns the multi-index of term i: the power of each entry. It returns an error unless 0 ≤ i < Len.
func (e *Expansion) Index(i int) ([]int, error) {
	if i < 0 || i >= e.Len() {
		return nil, fmt.Errorf("there is no term %d among %d", i, e.Len())
	}
	return flat.Powers(e.terms.Slots(i), e.dim), nil
}

// Features returns φ(u). It returns an error if u has the wrong length, or if an entry or a feature is not finite.
func (e *Expansion) Features(u []float64) ([]float64, error) {
	if err := checkVectors(e.dim, u); err != nil {
		return nil, err
	}
	features := make([]float64, e.Len())
	return inRange(features, e.terms.Features(context.Background(), features, u))
}

// Metric returns γ ⊙ φ(μ), which is γ itself for a μ of ones. Its errors are those of Features.
func (e *Expansion) Metric(mu []float64) ([]float64, error) {
	if err := checkVectors(e.dim, mu); err != nil {
		return nil, err
	}
	return inRange(e.terms.Metric(context.Background(), mu))
}

func inRange(pushed []float64, err error) ([]float64, error) {
	if !check.AllFinite(pushed) {
		return nil, fault.New(fault.ErrDiverged, "the powers of a vector overflow: shrink it, or lower the order")
	}
	return pushed, err
}

// Product returns the right side of (10) for the metric μ and any number of vectors. Besides the errors of Features
// and InnerProduct, it returns [krein.ErrDiverged] if ((u, v, …))_μ is beyond the activation's radius of convergence.
func (e *Expansion) Product(mu []float64, vectors ...[]float64) (float64, error) {
	argument, err := InnerProduct(mu, vectors...)
	if err != nil {
		return 0, err
	}
	radius, err := e.activation.Radius()
	if err != nil {
		return 0, err
	}
	if max(argument, -argument) >= radius {
		return 0, fault.New(fault.ErrDiverged, "the series of %v diverges at %.4g, beyond its radius %.4g: "+
			"shrink the vectors, or use an entire activation",
			e.activation, argument, radius)
	}
	metric, metricErr := e.Metric(mu)
	pushed, err := lists.TryMap(vectors, e.Features)
	if err = cmp.Or(metricErr, err); err != nil {
		return 0, err
	}
	return InnerProduct(metric, pushed...)
}

// String describes the expansion in a line.
func (e *Expansion) String() string {
	return fmt.Sprintf("push-forward of %v to order %d in %d dimensions: %s terms",
		e.activation, e.order, e.dim, words.Count(e.Len()))
}

// Stack turns a weighted sum of m-fold products into a single product of one more vector:
//
//	Σⱼ tⱼ ((uⱼ, v, v′, …))_μ = (( t•, u•, v•, v′•, … ))_μ•
//
// where u• joins the uⱼ end to end, t• repeats each tⱼ alongside its uⱼ, and v• and μ• repeat v and μ once for each j.
// It returns μ• and the vectors in the order above. [Expansion.Product] of them is the right side of Lemma 2's (12).
// It returns an error if the lengths do not fit or an entry is not finite.
func Stack(
	t []float64, u [][]float64, mu []float64, v ...[]float64,
) (metric []float64, vectors [][]float64, err error) {
	if err := checkVectors(len(u), t); err != nil {
		return nil, nil, fmt.Errorf("t needs a weight for each vector of u: %w", err)
	}
	if err := checkVectors(len(mu), slices.Concat(u, v, [][]float64{mu})...); err != nil {
		return nil, nil, err
	}
	vectors = [][]float64{nil, slices.Concat(u...)}
	for _, weight := range t {
		vectors[0] = append(vectors[0], slices.Repeat([]float64{weight}, len(mu))...)
	}
	for _, shared := range v {
		vectors = append(vectors, slices.Repeat(shared, len(t)))
	}
	return slices.Repeat(mu, len(t)), vectors, nil
}
