package netfile

import (
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
)

// maxNesting bounds how deep residual blocks lie within one another.
const maxNesting = 8

// origin is a signal's place in the tree of dominators: every path to it from the input passes through its parent.
type origin struct {
	name   string
	parent *origin
	depth  int
	inside bool // it lies on a branch that has been added to another
}

// findForks notes where the two operands of each sum part. It refuses skip connections that cross, since residual
// blocks can only follow or contain one another.
func (g *graph) findForks(nodes []node) {
	g.forks = map[string]bool{}
	origins := map[string]*origin{}
	for name := range g.signals {
		origins[name] = &origin{name: name}
	}
	for _, n := range nodes {
		at := slices.IndexFunc(n.inputs, func(name string) bool { return origins[name] != nil })
		if at < 0 || n.operator == "Shape" {
			continue
		}
		parent := origins[n.inputs[at]]
		if other := origins[n.input(at+1)]; n.operator == "Add" && other != nil {
			if parent = meet(parent, other); parent == nil {
				g.current = &n
				refuse("its skip connection crosses another: " +
					"only residual blocks that follow or contain one another can be imported")
			}
			g.forks[parent.name] = true
		}
		origins[n.outputs[0]] = &origin{name: n.outputs[0], parent: parent, depth: parent.depth + 1}
	}
}

// meet returns the nearest common ancestor, or nil if the way to it runs through another sum's branch.
func meet(a, b *origin) *origin {
	for a != b {
		if a.depth < b.depth {
			a, b = b, a
		}
		if a.inside {
			return nil
		}
		a.inside, a = true, a.parent
	}
	return a
}

// seal closes the last layer, whose outputs both branches of a residual block are about to read.
func (g *graph) seal(s signal) signal {
	if s.last == nil {
		return s
	}
	s = g.settle(s, s.last.out)
	sealed := *s.last
	sealed.sealed, s.last = true, &sealed
	return s
}

// join makes a residual block of the sum of two signals. The one with fewer layers is the skip.
func (g *graph) join(a, b signal) signal {
	agree := func(x, y float64) bool { return x == y || math.IsNaN(x+y) }
	sameShape := a.shape != nil && slices.EqualFunc(a.shape, b.shape, agree)
	switch {
	case b.stage != scores:
		refuse(afterSoftmax)
	case b.padding != padding{}:
		refuse(afterPad)
	case !sameShape:
		refuse("it adds branches of different or unknown shapes: give both the same shape")
	case a.last == b.last:
		refuse("it adds a tensor to itself: multiply it by a constant instead")
	}
	fork := commonLink(a.last, b.last)
	if fork != nil && !fork.sealed { // only in a damaged graph, which names two tensors alike
		refuse(notONNX)
	}
	if len(a.last.since(fork)) < len(b.last.since(fork)) {
		a, b = b, a
	}
	in := blockInput(fork, a.last, b.last)
	skipped := in
	if b.last != fork {
		skipped = b.last.out
	}
	a = g.settle(a, a.last.out)
	b = g.settle(b, skipped)
	branch, skip, nesting := a.last.since(fork), b.last.since(fork), 1
	for _, l := range slices.Concat(branch, skip) {
		nesting = max(nesting, l.nesting+1)
	}
	if nesting > maxNesting {
		refuse("residual blocks lie more than %d deep within one another", maxNesting)
	}
	a.last = fork
	a = a.add(Layer{Op: neural.Residual{}, Branch: layersOf(branch), Skip: layersOf(skip)}, in)
	a.last.nesting = nesting
	return a
}

// commonLink returns the last layer that two chains share, or nil if they share only the input.
func commonLink(a, b *link) (common *link) {
	x, y := a.since(nil), b.since(nil)
	for k := 0; k < min(len(x), len(y)) && x[k] == y[k]; k++ {
		common = x[k]
	}
	return common
}

// blockInput returns the shape at a fork. At the network's input, that is what the branches' first layers take.
func blockInput(fork, branch, skip *link) neural.Shape {
	if fork != nil {
		return fork.out
	}
	in := branch.since(nil)[0].in
	if skip == nil {
		return in
	}
	other := skip.since(nil)[0].in
	switch {
	case other == in, other == neural.Vector(in.Len()):
		return in
	case in != neural.Vector(other.Len()):
		refuse("its branches read the input in different shapes, %v and %v", in, other)
	}
	return other
}
