package gram

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// The kernels of an architecture, Arch, at infinite width. Params are (σw², σb²), and Parts has the inner product.
const (
	NNGP Kind = "nngp"
	NTK  Kind = "ntk"
)

type wideNode struct{ tangent bool }

func (wideNode) Arity(Kernel) (params, parts int) { return 2, 1 }

func (wideNode) Validate(k Kernel) error {
	if err := k.validateArch(); err != nil {
		return err
	}
	if _, err := k.Arch.Widen(); err != nil {
		return err
	}
	if hasPositions(k.Arch) {
		return cmp.Or(k.validateVariances(), k.validateInnermost())
	}
	return k.validateVariances()
}

func (wideNode) Describe(k Kernel) string {
	name := strings.ToUpper(string(k.Kind))
	return k.DescribeOver("%s(%v; variances %g, %g)", name, k.Arch, k.Params[0], k.Params[1])
}

// hasPositions reports whether the network tells positions apart, so that its kernel is no function of ⟨x, z⟩.
func hasPositions(a *neural.Arch) bool {
	_, notDense := a.MLP()
	return notDense != nil && a.MostPositions() > 1
}

// wideKernel is what the Terms on vectors and on images have in common.
type wideKernel struct {
	wideNode
	kernel Kernel
	rule   neural.WideRule
	traces [2][]trace // of the left side and of the right
	diagonals
}

// apply sets row to the kernel's entries, given the moments of the input.
func (w wideKernel) apply(row []float64, m neural.Moments, activate func(activation.Func, neural.Moments)) {
	under := neural.Limit{WeightVariance: w.kernel.Params[0], BiasVariance: w.kernel.Params[1], Activate: activate}
	m = w.rule.Apply(under, m).MeanOverPositions()
	if w.tangent {
		copy(row, m.Theta.Data)
	} else {
		copy(row, m.K.Data)
	}
}

func (w wideKernel) withColumns(cols []int) wideKernel {
	w.traces[1], w.right = lists.Pick(w.traces[1], cols), take(w.right, cols)
	return w
}

// traceEach returns the traces of n samples, and the kernel's diagonal. follow fills in one sample's share of both.
func traceEach(ctx context.Context, n int, follow func(t *trace, entry []float64) error) ([]trace, []float64, error) {
	traces, diagonal := make([]trace, n), make([]float64, n)
	var kept atomic.Int64 // numbers so far: how many a sample needs is known only once they are computed
	return traces, diagonal, parallel.For(ctx, n, func(i int) error {
		t := &traces[i]
		t.sample = i
		err := follow(t, diagonal[i:i+1])
		size := len(t.variances)
		for _, u := range t.marginals {
			size += u.size()
		}
		bytes := limit.Floats(int(kept.Add(int64(size))))
		return cmp.Or(err, limit.Check(ctx, bytes, "the kernel's quadrature", "take fewer rows at a time"))
	})
}

// addMarginal appends to a trace. The place, such as "in layer", and its number are for the error.
func (w wideKernel) addMarginal(t *trace, f activation.Func, variance float64, place string, number int) error {
	u, ok := newMarginal(f, variance, w.tangent)
	t.marginals = append(t.marginals, u)
	if ok {
		return nil
	}
	return fmt.Errorf("%s: %v is too rough for quadrature at the variance %.3g that sample %d has %s %d: "+
		"standardise the features, lower the variances, or use ReLU or erf, which have closed forms",
		w.kernel.Phrase(), f, variance, t.sample, place, number)
}

// wide is the NNGP or neural tangent kernel of an architecture whose hidden widths grow without bound.
// From K = ⟨x, z⟩/D and Θ = 0, a dense layer does
//
//	Σ = σw²·K + σb²,   K ← E[σ(u)σ(v)],   Θ ← (Σ + σw²·Θ)·E[σ′(u)σ′(v)],
//
// where u and v are normal with covariance Σ. The layers' rules give Σ, and wide takes the expectations.
type wide struct {
	wideKernel
	inner   Term
	samples [2]Samples
}

// trace is what one sample gives each activation in turn, and on an image at each of its positions.
type trace struct {
	sample    int
	variances []float64  // only on an image
	marginals []marginal // on an image, only for the activations that have no closed form
}

func (n wideNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	if hasPositions(k.Arch) {
		return n.bindImage(ctx, k, x, z)
	}
	products, err := k.transformWithLengths(ctx, x, z, nil)
	if err != nil {
		return nil, err
	}
	w := wide{wideKernel{wideNode: n, kernel: k}, products.inner, [2]Samples{x, z}}
	if w.rule, err = k.Arch.Widen(); err != nil {
		return nil, err
	}
	if w.traces[0], w.left, err = w.propagate(ctx, products.left); err != nil {
		return nil, err
	}
	w.traces[1], w.right, err = w.propagate(ctx, products.right)
	return w, err
}

// entries replaces the inner products of one sample with some others by the kernel's entries.
func (w wide) entries(row []float64, arena *neural.Arena, activate func(activation.Func, neural.Moments)) {
	arena.Reset()
	m, inputs := arena.Moments(1, false, true, len(row)), float64(w.kernel.Arch.Inputs())
	for j, product := range row {
		m.K.Data[j] = product / inputs
	}
	w.apply(row, m, activate)
}

// propagate follows each sample through the layers, and returns the kernel's diagonal too.
func (w wide) propagate(ctx context.Context, self []float64) ([]trace, []float64, error) {
	return traceEach(ctx, len(self), func(t *trace, entry []float64) (err error) {
		entry[0] = self[t.sample]
		w.entries(entry, new(neural.Arena), func(f activation.Func, m neural.Moments) {
			layer := len(t.marginals)
			err = cmp.Or(err, w.addMarginal(t, f, m.K.Data[0], "in layer", layer))
			w.activate(f, m, *t, []trace{*t}, layer)
		})
		return err
	})
}

// activate is neural.Limit.Activate for x and each z, in the given layer.
func (w wide) activate(f activation.Func, m neural.Moments, x trace, zs []trace, layer int) {
	u, values, tangents := &x.marginals[layer], m.K.Data, m.Theta.Data
	for j, z := range zs {
		v := &z.marginals[layer]
		value, slope := expectations(f, values[j], u, v)
		if w.tangent && f.Kind == activation.Erf && u != v {
			slope = w.checkedErfSlope(slope, u, v, x.sample, z.sample, layer == 0)
		}
		values[j], tangents[j] = value, tangents[j]*slope
	}
}

func (w wide) fill(ctx context.Context, dst linalg.Matrix, rows []int, c0 int) {
	w.inner.fill(ctx, dst, rows, c0)
	var arena neural.Arena
	for i := 0; i < len(rows) && ctx.Err() == nil; i++ {
		layer := 0
		w.entries(dst.Row(i), &arena, func(f activation.Func, m neural.Moments) {
			w.activate(f, m, w.traces[0][rows[i]], w.traces[1][c0:c0+dst.Cols], layer)
			layer++
		})
	}
}

func (w wide) columns(cols []int) Term {
	return wide{w.withColumns(cols), w.inner.columns(cols), w.samples}
}
