package gram

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"sync"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// wideImage is wide for a network that tells positions apart. An entry carries a moment for each position, or under
// pooling for each pair of positions, so entries are computed a few at a time: one x with a chunk of z, side by side.
type wideImage struct {
	wideKernel
	input      neural.Shape // of a sample's patches
	source     []int        // see neural.Arch.OnPatches
	chunk      int
	x, z       rows.Set
	workspaces *sync.Pool
}

// workspace is the memory of one goroutine.
type workspace struct {
	arena          neural.Arena
	sample, x      []float64
	z              []float64 // channels × positions × samples of the chunk
	roots, inverse []float64 // each z's standard deviations and their reciprocals: all positions × samples
	spare          []float64
}

func (n wideNode) bindImage(ctx context.Context, k Kernel, x, z Samples) (_ Term, err error) {
	w := wideImage{wideKernel: wideKernel{wideNode: n, kernel: k}}
	w.workspaces = &sync.Pool{New: func() any { return new(workspace) }}
	if w.x, w.z, err = k.vectors(x, z); err != nil {
		return nil, err
	}
	arch, source := k.Arch.OnPatches()
	if w.rule, err = arch.Widen(); err != nil {
		return nil, err
	}
	w.input, w.source = arch.Input, source

	const cacheFloats, buffers, lanes = 1 << 15, 6, 4
	moments := float64(arch.MostPositions())
	if w.rule.Pairs {
		moments *= moments
	}
	w.chunk = int(max(1, min(64, cacheFloats/moments)))
	if w.chunk > lanes {
		w.chunk -= w.chunk % lanes
	}
	bytes := limit.Floats(runtime.GOMAXPROCS(0), w.chunk) * (buffers*moments + float64(len(source)))
	err = limit.Check(ctx, bytes, k.Phrase(), "give the first convolution a Stride, or use no pooling")
	if err != nil {
		return nil, err
	}

	if w.traces[0], w.left, err = w.propagate(ctx, w.x); err != nil {
		return nil, err
	}
	w.traces[1], w.right = w.traces[0], w.left
	if x != z {
		w.traces[1], w.right, err = w.propagate(ctx, w.z)
	}
	return w, err
}

// patches writes the patches of a sample to every step-th entry of dst.
func (w wideImage) patches(s *workspace, dst []float64, step int, set rows.Set, sample int) {
	set.CopyRow(lists.Resize(&s.sample, set.Width()), sample)
	for j, from := range w.source {
		dst[j*step] = 0
		if from >= 0 {
			dst[j*step] = s.sample[from]
		}
	}
}

// entries sets row to the kernel of the patches s.x with each of those in s.z.
func (w wideImage) entries(row []float64, s *workspace, activate func(activation.Func, neural.Moments)) {
	s.arena.Reset()
	channels, positions, samples := w.input.Channels, w.input.Positions(), len(row)
	m := s.arena.Moments(positions, w.rule.Pairs, w.tangent, samples)
	x, z := linalg.Wrap(channels, positions, s.x), linalg.Wrap(channels, positions*samples, s.z)
	if m.Pairs {
		products := linalg.Wrap(positions, z.Cols, m.K.Data)
		linalg.MulSerial(products, 1/float64(channels), x, linalg.Trans, z, linalg.NoTrans, 0)
	} else {
		for p := range positions {
			product := simd.Product[float64]{
				M: 1, N: samples, K: channels, A: s.x[p:], AStep: positions, Alpha: 1 / float64(channels),
				B: s.z[p*samples:], BStep: z.Cols, BPanel: simd.PanelCols, C: m.K.Row(p),
			}
			product.Run()
		}
	}
	w.apply(row, m, func(f activation.Func, m neural.Moments) {
		if f.Kind != activation.Identity {
			activate(f, m)
		}
	})
}

// propagate follows each sample through the layers, and returns the kernel's diagonal too.
func (w wideImage) propagate(ctx context.Context, set rows.Set) ([]trace, []float64, error) {
	return traceEach(ctx, set.Len(), func(t *trace, entry []float64) (err error) {
		s := w.workspaces.Get().(*workspace)
		defer w.workspaces.Put(s)
		w.patches(s, lists.Resize(&s.x, len(w.source)), 1, set, t.sample)
		s.z = append(s.z[:0], s.x...)
		var at cursor
		w.entries(entry, s, func(f activation.Func, m neural.Moments) {
			for p := range m.Positions {
				variance := m.K.Data[p]
				if m.Pairs {
					variance = m.K.Data[p*m.Positions+p]
				}
				t.variances = append(t.variances, variance)
				if !hasClosedForm(f) {
					err = cmp.Or(err, w.addMarginal(t, f, variance, "at position", p))
				}
			}
			s.takeRoots([]trace{*t})
			w.activate(f, m, s, *t, []trace{*t}, &at)
		})
		return err
	})
}

// takeRoots fills roots and inverse from the traces of a chunk.
func (s *workspace) takeRoots(zs []trace) {
	size := len(zs) * len(zs[0].variances)
	lists.Resize(&s.roots, size)
	lists.Resize(&s.inverse, size)
	for j, z := range zs {
		for p, variance := range z.variances {
			s.roots[p*len(zs)+j], s.inverse[p*len(zs)+j] = deviation(variance)
		}
	}
}

// deviation returns the square root of a variance, and its reciprocal, which is 0 for 0.
func deviation(variance float64) (root, inverse float64) {
	if variance <= 0 {
		return 0, 0
	}
	root = math.Sqrt(variance)
	return root, 1 / root
}

// cursor says where the next activation starts in a trace.
type cursor struct{ variance, marginal int }

// activate is neural.Limit.Activate for x and each z.
func (w wideImage) activate(
	f activation.Func, m neural.Moments, s *workspace, x trace, zs []trace, at *cursor,
) {
	from := *at
	at.variance += m.Positions
	if f.Kind == activation.ReLU || f.Kind == activation.LeakyReLU && f.Slope(-1) != 1 {
		s.rectify(f.Slope(-1), m, x.variances[from.variance:], from.variance)
		return
	}
	closed := hasClosedForm(f)
	if !closed {
		at.marginal += m.Positions
	}
	marginalAt := func(t *trace, p int) marginal {
		if closed {
			return marginal{variance: t.variances[from.variance+p]}
		}
		return t.marginals[from.marginal+p]
	}
	for r := range m.K.Rows {
		p, q := m.At(r)
		u, values, tangents := marginalAt(&x, p), m.K.Row(r), m.Theta.Row(r)
		for j := range zs {
			v := marginalAt(&zs[j], q)
			value, slope := expectations(f, values[j], &u, &v)
			if f.Kind == activation.Erf && erfSlopeDoubt(slope, u.variance, v.variance) > allowedDoubt {
				slope = math.NaN()
			}
			values[j] = value
			if w.tangent {
				tangents[j] *= slope
			}
		}
	}
}

// rectify is expectations for a rectifier with the given slope below 0, in vector instructions. It takes x's variances,
// and the position in roots at which those of the chunk start.
func (s *workspace) rectify(leak float64, m neural.Moments, variances []float64, first int) {
	kink, span := (1-leak)*(1-leak)/2, len(m.K.Data)/m.Positions // the entries for one position of x
	lists.Resize(&s.spare, span)
	for p := range m.Positions {
		root, inverse := deviation(variances[p])
		k, from := m.K.Data[p*span:][:span], first*m.K.Cols
		if !m.Pairs {
			from += p * span
		}
		simd.Multiply(k, s.inverse[from:][:span], inverse) // the cosines
		if m.Theta.Cols > 0 {
			simd.ArcCosine0(s.spare, k)
			if leak != 0 {
				simd.Affine(s.spare, 1, leak/kink)
			}
			simd.Multiply(m.Theta.Data[p*span:], s.spare, kink)
		}
		if leak == 0 {
			simd.ArcCosine1(k, k)
		} else {
			simd.ArcCosine1(s.spare, k)
			simd.Scale(k, leak/kink, k)
			simd.Axpy(1, s.spare, k)
		}
		simd.Multiply(k, s.roots[from:][:span], kink*root)
	}
}

func (w wideImage) fill(ctx context.Context, dst linalg.Matrix, rows []int, c0 int) {
	s := w.workspaces.Get().(*workspace)
	defer w.workspaces.Put(s)
	lists.Resize(&s.x, len(w.source))
	for from := 0; from < dst.Cols && ctx.Err() == nil; from += w.chunk {
		to := min(dst.Cols, from+w.chunk)
		zs := w.traces[1][c0+from : c0+to]
		lists.Resize(&s.z, len(zs)*len(w.source))
		for j, z := range zs {
			w.patches(s, s.z[j:], len(zs), w.z, z.sample)
		}
		s.takeRoots(zs)
		for i := 0; i < len(rows) && ctx.Err() == nil; i++ {
			var at cursor
			w.patches(s, s.x, 1, w.x, rows[i])
			w.entries(dst.Row(i)[from:to], s, func(f activation.Func, m neural.Moments) {
				w.activate(f, m, s, w.traces[0][rows[i]], zs, &at)
			})
		}
	}
}

func (w wideImage) columns(cols []int) Term {
	w.wideKernel = w.withColumns(cols)
	return w
}
