package unroll

import (
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// activate applies σ to each entry.
type activate struct {
	sigma   activation.Func
	in, out *value
	slopes  linalg.Matrix
}

func (o *activate) forward(n, end int, _ []neural.Weights) {
	in, out := o.in.at(n, end), o.out.at(n, end)
	for i := range n {
		o.sigma.Apply(out.Row(i), in.Row(i))
	}
}

func (o *activate) linearise(n, a, b int, _ []neural.Weights) {
	if !o.in.learnt {
		return
	}
	s, t, g, h := o.in.at(n, a), o.in.at(n, b), o.out.at(n, a), o.out.at(n, b)
	for i := range n {
		slopes := o.slopes.Row(i)
		if a != b {
			secants(slopes, &o.sigma, s.Row(i), t.Row(i), g.Row(i), h.Row(i))
			continue
		}
		for j := range slopes {
			slopes[j] = 1
		}
		o.sigma.Chain(slopes, t.Row(i), h.Row(i))
	}
}

// secants sets slopes = (h − g)/(t − s), where g = σ(s) and h = σ(t). Over a short interval that quotient is mostly
// rounding error, so σ′ at the midpoint takes its place, provided that it too accounts for h − g: at a kink it
// does not.
func secants(slopes []float64, sigma *activation.Func, s, t, g, h []float64) {
	const short, rounding = 1e-5, 1e-13
	exact := sigma.Kind == activation.ReLU // its quotient has no rounding error to fear
	for j := range slopes {
		run, rise := t[j]-s[j], h[j]-g[j]
		slopes[j] = rise / run
		if run != 0 && (exact || math.Abs(run) > short) {
			continue
		}
		slope := sigma.Slope(s[j] + run/2)
		if run == 0 || math.Abs(slope*run-rise) <= rounding*(math.Abs(h[j])+math.Abs(t[j])) {
			slopes[j] = slope
		}
	}
}

func (o *activate) backward(n int, _ []neural.Weights) {
	if !o.in.learnt {
		return
	}
	delta := o.out.deltas(n)
	below, slopes := o.in.deltas(n)[:len(delta)], o.slopes.Data[:len(delta)]
	for j, d := range delta {
		below[j] += slopes[j] * d
	}
}

// sum adds the outputs of branches.
type sum struct {
	terms []*value
	out   *value
}

func (o sum) forward(n, end int, _ []neural.Weights) {
	out := o.out.at(n, end)
	out.CopyFrom(o.terms[0].at(n, end))
	for _, term := range o.terms[1:] {
		in := term.at(n, end)
		for i := range n {
			simd.Axpy(1, in.Row(i), out.Row(i))
		}
	}
}

func (sum) linearise(_, _, _ int, _ []neural.Weights) {}

func (o sum) backward(n int, _ []neural.Weights) {
	for _, term := range o.terms {
		if term.learnt {
			simd.Axpy(1, o.out.deltas(n), term.deltas(n))
		}
	}
}

// maximum is max pooling. It folds each window from its first entry on, by max(top, x) = top + relu(x − top), and takes
// the secant of each relu.
type maximum struct {
	windows [][]int
	in, out *value
	a, b    int       // the ends that the secant joins
	slopes  []float64 // of the relus in one window
}

func (o *maximum) forward(n, end int, _ []neural.Weights) {
	for i := range n {
		in, out := o.in.ends[end].Row(i), o.out.ends[end].Row(i)
		for j, window := range o.windows {
			out[j] = in[window[0]]
			for _, source := range window[1:] {
				out[j] = max(out[j], in[source])
			}
		}
	}
}

func (o *maximum) linearise(_, a, b int, _ []neural.Weights) { o.a, o.b = a, b }

func (o *maximum) backward(n int, _ []neural.Weights) {
	for i := 0; o.in.learnt && i < n; i++ {
		s, t, below := o.in.ends[o.a].Row(i), o.in.ends[o.b].Row(i), o.in.delta.Row(i)
		for j, delta := range o.out.delta.Row(i) {
			window := o.windows[j]
			lists.Resize(&o.slopes, len(window))
			topS, topT := s[window[0]], t[window[0]]
			for k := 1; k < len(window); k++ {
				o.slopes[k] = reluSecant(s[window[k]]-topS, t[window[k]]-topT)
				topS, topT = max(topS, s[window[k]]), max(topT, t[window[k]])
			}
			for k := len(window) - 1; k > 0; k-- {
				below[window[k]] += o.slopes[k] * delta
				delta *= 1 - o.slopes[k]
			}
			below[window[0]] += delta
		}
	}
}

func reluSecant(s, t float64) float64 {
	switch {
	case s <= 0 && t <= 0:
		return 0
	case s > 0 && t > 0:
		return 1
	}
	return max(s, t) / math.Abs(t-s)
}
