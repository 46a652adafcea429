package unroll

import (
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// A tape is a network on a tile of rows, as a list of operations. It holds their values at the two ends of a step, and
// backpropagates by the secant rule between them. Where the two ends are one, that is ordinary backpropagation.
type tape struct {
	rows, capacity int
	bias           bool
	values         []*value // the first is the input
	output         *value
	operations     []operation
	layers         []*bilinear // the operations that have weights
	end            int         // which of each value's ends was computed last
}

// A value is what an operation gives, with a row for each sample.
type value struct {
	width  int
	ends   [2]linalg.Matrix // with biases, each has a last column of ones
	delta  linalg.Matrix    // the gradient in the value
	learnt bool             // whether it depends on the weights; if not, its ends are equal and delta goes unused
}

// An operation works on the first n rows of its values.
type operation interface {
	// forward computes one end of the output.
	forward(n, end int, w []neural.Weights)
	// linearise finds the secant between the ends a and b, which may be the same.
	linearise(n, a, b int, w []neural.Weights)
	// backward adds to the delta of each input.
	backward(n int, w []neural.Weights)
}

func newTape(arch neural.Arch, capacity int) *tape {
	t := &tape{capacity: capacity, bias: arch.Bias}
	input := t.newValue(arch.Inputs(), false)
	t.output, _ = t.addChain(arch, input, 0)
	return t
}

func (t *tape) newValue(width int, learnt bool) *value {
	v := &value{width: width, learnt: learnt, delta: linalg.New(t.capacity, width)}
	v.ends[0] = neural.NewInputs[float64](t.capacity, width, t.bias)
	v.ends[1] = v.ends[0]
	if learnt {
		v.ends[1] = v.ends[0].Clone()
	}
	t.values = append(t.values, v)
	return v
}

// at returns n rows of one end, without the ones.
func (v *value) at(n, end int) linalg.Matrix { return v.ends[end].Slice(0, n, 0, v.width) }

// deltas returns n rows of delta as one vector.
func (v *value) deltas(n int) []float64 { return v.delta.Data[:n*v.width] }

// addChain adds the layers of arch, whose weight matrices are numbered from first on. It returns their output and the
// number of the next matrix.
func (t *tape) addChain(arch neural.Arch, in *value, first int) (*value, int) {
	for _, stage := range arch.Stages() {
		in, first = t.addLayer(stage, in, first)
		if sigma := neural.Activation(stage); sigma.Kind != activation.Identity {
			out := t.newValue(in.width, in.learnt)
			t.operations = append(t.operations, &activate{sigma, in, out, linalg.New(t.capacity, in.width)})
			in = out
		}
	}
	return in, first
}

// addLayer is addChain for one layer's pre-activations: a maximum, a sum of branches, or else a bilinear map.
func (t *tape) addLayer(stage neural.Stage, in *value, first int) (*value, int) {
	if pool, ok := stage.Layer.(neural.Pool); ok && pool.Max {
		out := t.newValue(stage.Out.Len(), in.learnt)
		t.operations = append(t.operations, &maximum{windows: pool.Windows(stage.Site), in: in, out: out})
		return out, first
	}
	if branches := stage.Spec().Branches; len(branches) > 0 {
		terms, learnt := make([]*value, len(branches)), false
		for b, branch := range branches {
			terms[b], first = t.addChain(stage.Branch(branch), in, first)
			learnt = learnt || terms[b].learnt
		}
		out := t.newValue(stage.Out.Len(), learnt)
		t.operations = append(t.operations, sum{terms, out})
		return out, first
	}
	layer := t.newBilinear(stage, in, first)
	t.operations = append(t.operations, layer)
	if layer.size > 0 {
		t.layers = append(t.layers, layer)
	}
	return layer.out, layer.last
}

// load puts the given rows of x on the tape, and evaluates net on them.
func (t *tape) load(x rows.Set, which []int, net *neural.Net) {
	t.rows = len(which)
	inputs := t.values[0].at(t.rows, 0)
	for i, row := range which {
		x.CopyRow(inputs.Row(i), row)
	}
	t.evaluate(net)
}

func (t *tape) evaluate(net *neural.Net) {
	t.end = 1 - t.end
	for _, op := range t.operations {
		op.forward(t.rows, t.end, net.Weights)
	}
}

// outputs returns those of the network that was evaluated last.
func (t *tape) outputs() linalg.Matrix { return t.output.at(t.rows, t.end) }

// tangent linearises at net, which was evaluated last.
func (t *tape) tangent(net *neural.Net) {
	for _, op := range t.operations {
		op.linearise(t.rows, t.end, t.end, net.Weights)
	}
}

// secant evaluates next, and linearises between it and the network before. Their mean is given.
func (t *tape) secant(next, mean *neural.Net) {
	t.evaluate(next)
	for _, op := range t.operations {
		op.linearise(t.rows, 1-t.end, t.end, mean.Weights)
	}
}

// backward finds every delta from the outputs', which seed sets for each row in a vector of zeros. It takes the
// network at which the tape was linearised.
func (t *tape) backward(net *neural.Net, seed func(i int, delta []float64)) {
	for _, v := range t.values[1:] {
		clear(v.deltas(t.rows))
	}
	for i := range t.rows {
		seed(i, t.output.delta.Row(i))
	}
	for k := len(t.operations) - 1; k >= 0; k-- {
		t.operations[k].backward(t.rows, net.Weights)
	}
}

// rowFloats estimates how many numbers a tape holds for each row.
func rowFloats(arch neural.Arch) int {
	total := 0
	for _, v := range newTape(arch, 1).values {
		total += 5 * v.width
	}
	return total
}

// tileRows returns how many rows to put on a tape: enough for a fast product, unless they would take much memory.
func tileRows(arch neural.Arch) int {
	const most, floats = 128, 1 << 19
	return max(1, min(most, floats/rowFloats(arch)))
}
