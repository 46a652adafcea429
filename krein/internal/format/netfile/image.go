package netfile

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/format/arrays"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// sample returns the sizes after the batch's, if they are known and hold exactly one sample.
func (s signal) sample() (sizes []int, ok bool) {
	if len(s.shape) < 2 {
		return nil, false
	}
	sizes, known := s.shape[1:].ints()
	size, want := s.shape[1:].size(), s.sampleSize
	if s.last != nil {
		want = float64(s.last.out.Len())
	}
	return sizes, known && size >= 1 && size <= maxSample && (size == want || !(want > 0))
}

// maxSample bounds the values in one sample, so that no product of its sizes overflows.
const maxSample = 1 << 30

// image returns the shape of a signal that is batch × channels × length, or batch × channels × height × width.
func (s signal) image() neural.Shape {
	if len(s.shape) > 4 {
		refuse("it works in %d dimensions: only one and two are supported", len(s.shape)-2)
	}
	sizes, ok := s.sample()
	if !ok || len(sizes) < 2 {
		refuse("its input must be a batch of whole samples, with channels and positions " +
			"of known sizes: export the network with only the batch's size left open")
	}
	shape := neural.Shape{Channels: sizes[0], Height: 1, Width: sizes[len(sizes)-1]}
	if len(sizes) == 3 {
		shape.Height = sizes[1]
	}
	if s.last != nil && shape != s.last.out {
		refuse("its input is reshaped from %v to %v: "+
			"within a network, an image can only be flattened", s.last.out, shape)
	}
	return shape
}

// addOnImage is add for a convolution or a pooling, which changes the signal's shape but not its rank.
func (s signal) addOnImage(layer Layer, in neural.Shape) signal {
	s = s.add(layer, in)
	out := s.last.out
	shape := dims{s.shape[0], float64(out.Channels), float64(out.Height), float64(out.Width)}
	if len(s.shape) == 3 {
		shape = slices.Delete(shape, 2, 3)
	}
	s.shape, s.padding = shape, padding{}
	return s
}

// spread broadcasts a constant over a sample. Its first axis lies along the given axis of the signal.
func (g *graph) spread(s signal, t tensor, axis int) broadcast {
	const misshapen = "its constant is %s, which is not a value for each unit or for each channel"
	sizes, ok := s.sample()
	if !ok || axis < 0 || axis+len(t.shape) > len(s.shape) {
		refuse(misshapen, arrays.FormatShape(t.shape))
	}
	own := slices.Repeat([]int{1}, len(s.shape))
	copy(own[axis:], t.shape)
	if own[0] != 1 || !slices.EqualFunc(own[1:], sizes, func(a, b int) bool { return a == 1 || a == b }) {
		refuse(misshapen, arrays.FormatShape(t.shape))
	}
	count := int(arrays.Count(sizes))
	g.spend(count)
	values := make(broadcast, count)
	for j := range values {
		rest, index, stride := j, 0, 1
		for k, size := range slices.Backward(sizes) {
			index += rest % size % own[k+1] * stride
			rest, stride = rest/size, stride*own[k+1]
		}
		values[j] = t.values[index]
	}
	return values
}

// spreadChannels repeats a map with a value for each channel at every position.
func (g *graph) spreadChannels(s signal, channels affine) affine {
	if channels.width() == 1 {
		return channels
	}
	shape := []int{channels.width()}
	return affine{
		g.spread(s, tensor{shape: shape, values: channels.scale}, 1),
		g.spread(s, tensor{shape: shape, values: channels.shift}, 1),
	}
}

// pendingOnImage returns the affine map, by channel, that the next layer is to take over. If takes refuses it, or it
// belongs in the last layer, it is settled instead.
func (g *graph) pendingOnImage(s signal, in neural.Shape, takes func(affine) bool) (signal, affine) {
	if channels, ok := s.perChannel(in); ok && !s.folds() && takes(channels) {
		return s, channels
	}
	s = g.settle(s, in)
	if s.last != nil && s.last.out != in {
		refuse("its input is scaled or shifted position by position: " +
			"only a value for each channel is supported")
	}
	return s, unchanged
}

func (g *graph) conv(n node, s signal) signal {
	in := s.image()
	layer, kernel := g.filters(n)
	groups, filters := n.int("group", 1), layer.Weights.Rows
	if len(kernel) != len(s.shape)-1 || groups < 1 || filters%groups != 0 || kernel[0]*groups != in.Channels {
		refuse("its filters are %s with group = %d, which does not suit an input of %v",
			arrays.FormatShape(kernel), groups, in)
	}
	window := g.window(n, s, in, kernel[1:])
	layer.Op = neural.Conv{Filters: filters, Groups: groups, Window: window}
	// Padding is zero after the shift, so a shift cannot go into the bias of a padded convolution.
	s, before := g.pendingOnImage(s, in, func(a affine) bool { return !a.shifts() || !isPadded(window) })
	layer.absorb(before, func(filter, slot int) int { return filter/(filters/groups)*kernel[0] + slot/window.Taps() })
	return s.addOnImage(layer, in)
}

// filters returns a copy of a convolution's weights and biases, and the shape of one filter.
func (g *graph) filters(n node) (layer Layer, kernel []int) {
	w := g.constant(n.input(1))
	if len(w.shape) < 3 || len(w.values) == 0 {
		refuse(notONNX)
	}
	g.spend(len(w.values) + w.shape[0])
	layer.Weights = linalg.Wrap(w.shape[0], len(w.values)/w.shape[0], w.values).Clone()
	if n.input(2) != "" {
		layer.Bias = slices.Clone(g.perUnit(n.input(2)))
		if len(layer.Bias) != w.shape[0] {
			refuse(notONNX)
		}
	}
	return layer, w.shape[1:]
}

// pool is AveragePool or MaxPool.
func (g *graph) pool(n node, s signal) signal {
	in := s.image()
	kernel, _ := g.intsOf(n, "kernel_shape").ints()
	window := g.window(n, s, in, kernel)
	p := neural.Pool{Max: n.operator == "MaxPool", Window: window}
	if n.int("ceil_mode", 0) != 0 {
		p.Window = neural.Window{Rows: roundUp(window.Rows, in.Height), Cols: roundUp(window.Cols, in.Width)}
	}
	// A mean counts the zeros of a Pad before it, its own padding if it says so, and never what ceil_mode adds.
	counted := s.padding
	if n.int("count_include_pad", 0) != 0 {
		counted = paddingOf(window)
	}
	p.SkipPadding = !p.Max && counted != paddingOf(p.Window)
	if p.SkipPadding && counted != (padding{}) {
		refuse("its mean counts some of the padding and not the rest: " +
			"turn off count_include_pad or ceil_mode")
	}
	return g.addPool(s, in, p)
}

// addPool appends a pooling. A pending affine map is carried past it where the two commute.
func (g *graph) addPool(s signal, in neural.Shape, p neural.Pool) signal {
	s, channels := g.pendingOnImage(s, in, func(a affine) bool {
		if p.Max {
			return slices.Min(a.scale) >= 0
		}
		return !a.shifts() || p.SkipPadding || !isPadded(p.Window)
	})
	s = s.addOnImage(Layer{Op: p}, in)
	s.affine = g.spreadChannels(s, channels)
	return s
}

func (g *graph) globalPool(n node, s signal) signal {
	in := s.image()
	return g.addPool(s, in, neural.Pool{Global: true, Max: n.operator == "GlobalMaxPool" || n.operator == "ReduceMax"})
}

// reduce is ReduceMean or ReduceMax over all the positions, which is how PyTorch writes a global pooling.
func (g *graph) reduce(n node, s signal) signal {
	axes, rank := g.listed(n, "axes", 1), len(s.shape)
	global := rank > 2 && !axes.hasAxis(0, rank) && !axes.hasAxis(1, rank) && len(axes) > 0
	for k := 2; k < rank; k++ {
		global = global && (axes.hasAxis(k, rank) || s.shape[k] == 1)
	}
	if !global {
		refuse("it is supported only over all the positions of each channel, as a global pooling")
	}
	s = g.globalPool(n, s)
	if n.int("keepdims", 1) == 0 {
		s.shape = s.shape.squeezed(axes)
	}
	return s
}
