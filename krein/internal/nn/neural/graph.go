package neural

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Unfolder is a layer made of weighted sums and activations alone, so that it has a power series wherever they do.
// The flat forms, both norms, and the Kreĭn, fan-in and associated kernels all follow from its Graph.
type Unfolder interface {
	// Unfold adds the layer, σ included, to g. It is given the units that hold its input, and returns those that hold
	// its output, both in the order of a row. It only passes w on, as w has no values in the graph of an Arch.
	Unfold(g *Graph, at Site, in []int, w []Weights) (out []int, err error)
}

// Graph is a network as an acyclic graph of units, with shared weights written out. Its units are numbered from 0:
// the inputs first, and then those of each block.
type Graph struct {
	Inputs  int
	Blocks  []Block
	Outputs []int
	Owner   []int // the block of each unit, or −1 for an input

	local bool // whether maxima are allowed; see LocalGraph
}

// Block is a set of units that read the same sources: a dense layer, or a convolution at one position.
type Block struct {
	Layer        int // its index in the architecture, for messages
	First, Units int
	Sources      []int
	Weights      linalg.Matrix // units × sources
	Biases       []float64     // one for each unit; zeros without Bias
	Bias         bool
	Fixed        bool // the weights are not learnt, and so belong to the metric
	Max          bool // the sum is the largest source; the fixed weights are those of the mean, for the metric
	FanIn        int  // padding included; 1 if Fixed
	Activation   activation.Func
}

func newGraph(inputs int) *Graph {
	return &Graph{Inputs: inputs, Owner: slices.Repeat([]int{-1}, inputs)}
}

func (g *Graph) add(b Block) []int {
	b.First = len(g.Owner)
	g.Owner = append(g.Owner, slices.Repeat([]int{len(g.Blocks)}, b.Units)...)
	g.Blocks = append(g.Blocks, b)
	return lists.Span(b.First, len(g.Owner))
}

// AddLearnt adds the given units of w, and returns their numbers in g. Source j feeds slots[j], or slot j if slots is
// nil. Zero padding is a slot left out.
func (g *Graph) AddLearnt(sources []int, w Weights, units, slots []int, f activation.Func) []int {
	b := Block{Units: len(units), Sources: sources, Bias: w.Bias, FanIn: w.FanIn, Activation: f}
	if w.Params() == nil {
		return g.add(b)
	}
	if slots == nil {
		slots = lists.Span(0, len(sources))
	}
	b.Weights, b.Biases = linalg.New(len(units), len(slots)), make([]float64, len(units))
	for i, unit := range units {
		for j, slot := range slots {
			b.Weights.Set(i, j, *w.At(unit, slot))
		}
		if w.Bias {
			b.Biases[i] = *w.At(unit, w.FanIn)
		}
	}
	return g.add(b)
}

// AddFixed adds the unit f(Σ coefficients·sources), as in average pooling or a sum. The coefficients are positive.
func (g *Graph) AddFixed(sources []int, coefficients []float64, f activation.Func) int {
	return g.add(fixedBlock(sources, coefficients, 0, f))[0]
}

// addMax adds the unit f(max of the sources). It reads no input but through a unit of its own, which a change of
// variables can rewrite.
func (g *Graph) addMax(sources []int, f activation.Func) int {
	for j, source := range sources {
		if source < g.Inputs {
			sources[j] = g.AddFixed([]int{source}, []float64{1}, activation.Func{Kind: activation.Identity})
		}
	}
	b := fixedBlock(sources, slices.Repeat([]float64{1 / float64(len(sources))}, len(sources)), 0, f)
	b.Max = true
	return g.add(b)[0]
}

func fixedBlock(sources []int, coefficients []float64, bias float64, f activation.Func) Block {
	weights := linalg.Wrap(1, len(sources), coefficients)
	return Block{
		Units: 1, Sources: sources, Weights: weights, Biases: []float64{bias}, Fixed: true, FanIn: 1, Activation: f,
	}
}

// Unfold is Unfolder.Unfold for the whole chain.
func (a Arch) Unfold(g *Graph, units []int, w []Weights) (_ []int, err error) {
	for q, stage := range a.Stages() {
		unfolder, ok := stage.Layer.(Unfolder)
		if !ok {
			return nil, fmt.Errorf("layer %d (%v) has no power series, so no flat form, norm or Kreĭn kernel",
				q, stage.Layer)
		}
		before := len(g.Blocks)
		if units, err = unfolder.Unfold(g, stage.Site, units, share(&stage, w)); err != nil {
			return nil, fmt.Errorf("layer %d: %w", q, err)
		}
		for b := before; b < len(g.Blocks); b++ {
			g.Blocks[b].Layer = q
		}
	}
	return units, nil
}

// Graph returns the graph of the architecture, whose learnt blocks have no Weights or Biases.
func (a Arch) Graph() (*Graph, error) { return a.Blank().Graph() }

// Blank returns a network whose weights have no values.
func (a Arch) Blank() *Net {
	return &Net{Arch: a, Weights: lists.Map(a.Layouts(), func(l Layout) Weights { return Weights{Layout: l} })}
}

// Graph returns the graph of the network, with a copy of its weights.
func (n *Net) Graph() (*Graph, error) { return n.graph(false) }

// LocalGraph is Graph for an expansion about a point, where max pooling is linear and so is not refused.
func (n *Net) LocalGraph() (*Graph, error) { return n.graph(true) }

func (n *Net) graph(local bool) (g *Graph, err error) {
	if err := n.checkGraphSize(); err != nil {
		return nil, err
	}
	g = newGraph(n.Inputs())
	g.local = local
	g.Outputs, err = n.Unfold(g, lists.Span(0, g.Inputs), n.Weights)
	return g, err
}

// Only returns the part of g on which one output depends. That output is the only unit of the last block.
func (g *Graph) Only(output int) (*Graph, error) {
	if output < 0 || output >= len(g.Outputs) {
		return nil, fmt.Errorf("there is no output %d: the network's outputs are 0 to %d", output, len(g.Outputs)-1)
	}
	unit := g.Outputs[output]
	blocks := slices.Clone(g.Blocks[:g.Owner[unit]+1])
	last := &blocks[len(blocks)-1]
	if row := unit - last.First; last.Biases != nil {
		last.Weights, last.Biases = last.Weights.RowRange(row, row+1), last.Biases[row:row+1]
	}
	last.First, last.Units = unit, 1

	needed := make([]bool, len(g.Owner))
	needed[unit] = true
	part := &Graph{Inputs: g.Inputs, Outputs: []int{unit}, Owner: slices.Clone(g.Owner)}
	for _, b := range slices.Backward(blocks) {
		if slices.Contains(needed[b.First:b.First+b.Units], true) {
			part.Blocks = append(part.Blocks, b)
			for _, source := range b.Sources {
				needed[source] = true
			}
		}
	}
	slices.Reverse(part.Blocks)
	for index, b := range part.Blocks {
		for i := range b.Units {
			part.Owner[b.First+i] = index
		}
	}
	return part, nil
}

// Metric returns the metric μ on source j: a fixed weight itself, and for a learnt one 1, or 1/fan-in.
func (b Block) Metric(j int, fanIn bool) float64 {
	switch {
	case b.Fixed:
		return b.Weights.At(0, j)
	case fanIn:
		return 1 / float64(b.FanIn)
	}
	return 1
}

// Kernel returns the graph that gives the Kreĭn kernel K(x, z) at x ⊙ z: g with the metric for its weights and 1 for
// its biases. Units that are then equal, such as a convolution's channels, are merged, so each block has one unit.
// The last is the mean of the outputs.
func (g *Graph) Kernel(fanIn bool) *Graph {
	kernel, merged, known := newGraph(g.Inputs), lists.Span(0, len(g.Owner)), map[string]int{}
	add := func(b Block, divide bool) int {
		total := map[int]float64{}
		for j, source := range b.Sources {
			total[merged[source]] += b.Metric(j, false)
		}
		sources, weights, bias := slices.Sorted(maps.Keys(total)), make([]float64, len(total)), 0.0
		for j, source := range sources {
			weights[j] = total[source]
			if divide {
				weights[j] /= float64(b.FanIn)
			}
		}
		if b.Bias {
			bias = 1
		}
		key := fmt.Sprint(sources, weights, bias, b.Activation.Kind, b.Activation.Params)
		if _, found := known[key]; !found || b.Activation.Kind == activation.Custom {
			known[key] = kernel.add(fixedBlock(sources, weights, bias, b.Activation))[0]
		}
		return known[key]
	}
	for _, b := range g.Blocks {
		unit := add(b, fanIn)
		for i := range b.Units {
			merged[b.First+i] = unit
		}
	}
	clear(known) // the mean has to come last
	mean := Block{Sources: g.Outputs, FanIn: len(g.Outputs), Activation: activation.Func{Kind: activation.Identity}}
	kernel.Outputs = []int{add(mean, true)}
	return kernel
}
