package netfile

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// graph runs an ONNX graph symbolically. Each named tensor is a constant, a signal that depends on the
// input, or the result of arithmetic on shapes, which only reshaping may use.
type graph struct {
	file      *input.File
	current   *node // the one being run, which a refusal names
	folder    fs.FS
	operators map[string]operator
	stored    map[string]message // constants not yet decoded
	constants map[string]tensor
	signals   map[string]signal
	shapes    map[string]dims
	forks     map[string]bool // the tensors at which a skip connection starts
	version   int             // of the standard operator set
}

type node struct {
	name, operator  string
	inputs, outputs []string
	attributes      map[string]message
}

func (n node) float(name string, otherwise float64) float64 {
	if attribute, ok := n.attributes[name]; ok {
		return float64(math.Float32frombits(uint32(attribute.get(attributeFloat).number)))
	}
	return otherwise
}

func (n node) int(name string, otherwise int) int {
	if attribute, ok := n.attributes[name]; ok {
		return int(attribute.get(attributeInt).number)
	}
	return otherwise
}

func (n node) text(name string) string { return n.attributes[name].text(attributeString) }

// input returns the name of input k, or "" if it is left out.
func (n node) input(k int) string {
	if k < len(n.inputs) {
		return n.inputs[k]
	}
	return ""
}

// ReadONNX reads a network. Weights kept in other files are looked for in folder.
func ReadONNX(f *input.File, folder fs.FS) (net *Network, err error) {
	data, err := f.All()
	if err != nil {
		return nil, err
	}
	g := &graph{file: f, folder: folder, operators: operators(), stored: map[string]message{},
		constants: map[string]tensor{}, signals: map[string]signal{}, shapes: map[string]dims{}}
	defer func() {
		if n := g.current; n != nil && err != nil {
			err = fmt.Errorf("operator %s (node %s): %w", n.operator, input.Quote(n.name), err)
		}
	}()
	defer input.Catch(&err)
	model := g.parse(data)
	for _, set := range g.children(model, modelOperatorSet) {
		if isStandard(set.text(setDomain)) {
			g.version = int(set.get(setVersion).number)
		}
	}
	net = g.run(g.child(model, modelGraph))
	net.check()
	return net, nil
}

// refuse ends the import, and makes ReadONNX or FromStateDict return the error.
func refuse(format string, args ...any) { input.AbortOn(input.Errorf(format, args...)) }

// spend accounts for an array of numbers with the given sizes.
func (g *graph) spend(sizes ...int) { input.AbortOn(g.file.Spend(limit.Floats(sizes...))) }

func isStandard(domain string) bool { return domain == "" || domain == "ai.onnx" }

func (g *graph) run(m message) *Network {
	nodes, outputs := g.readNodes(m), g.children(m, graphOutput)
	if len(nodes) == 0 || len(outputs) == 0 {
		refuse(notONNX)
	}
	g.checkOperators(nodes)
	for _, initializer := range g.children(m, graphInitializer) {
		g.stored[initializer.text(tensorName)] = initializer
	}
	for _, in := range g.children(m, graphInput) {
		if name := in.text(valueName); g.stored[name] == nil { // old exporters list the weights as inputs too
			g.signals[name] = g.inputSignal(in)
		}
	}
	if len(g.signals) != 1 {
		refuse("the graph has %s: export a network with one, and with its weights",
			words.Plural(len(g.signals), "input"))
	}
	if slices.ContainsFunc(nodes, func(n node) bool { return len(n.outputs) == 0 }) {
		refuse(notONNX)
	}
	g.findForks(nodes)
	for _, n := range nodes {
		g.current = &n
		g.apply(n)
	}
	g.current = nil
	return g.network(g.mergeOutputs(outputs))
}

func (g *graph) readNodes(m message) (nodes []node) {
	for _, m := range g.children(m, graphNode) {
		n := node{m.text(nodeName), m.text(nodeOperator), m.texts(nodeInput), m.texts(nodeOutput), map[string]message{}}
		if domain := m.text(nodeDomain); !isStandard(domain) {
			n.operator = domain + "." + n.operator
		}
		for _, attribute := range g.children(m, nodeAttribute) {
			n.attributes[attribute.text(attributeName)] = attribute
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// shapeOperators may only work on constants and shapes.
var shapeOperators = []string{"Constant", "Transpose", "Shape", "Gather", "Slice"}

const supported = "these can be imported: Gemm, MatMul, Conv, AveragePool, MaxPool, global pooling, Add, Relu, " +
	"LeakyRelu, Tanh, Sigmoid, Erf, Gelu, Sin, Exp, BatchNormalization, Scaler, and a final Softmax or ArgMax"

const afterSoftmax = "it follows a softmax or an ArgMax, which is supported only as the last step"

const twoBranches = "it joins two branches, as a gate or a concatenation does: " +
	"only their sum, as in a residual block, can be imported"

func (g *graph) checkOperators(nodes []node) {
	var unknown []string
	for _, n := range nodes {
		if g.operators[n.operator] == nil && !slices.Contains(shapeOperators, n.operator) {
			unknown = append(unknown, n.operator)
		}
	}
	if unknown != nil {
		refuse("unsupported operator %s: %s",
			strings.ReplaceAll(input.List(lists.SortedSet(unknown)), `"`, ""), supported)
	}
}

func (g *graph) isSignal(name string) bool {
	_, ok := g.signals[name]
	return ok
}

func (g *graph) apply(n node) {
	at := slices.IndexFunc(n.inputs, g.isSignal)
	isShape := func(name string) bool { _, ok := g.shapes[name]; return ok }
	switch {
	case n.operator == "Shape", at < 0 && slices.ContainsFunc(n.inputs, isShape):
		g.shapes[n.outputs[0]] = g.computeShape(n)
		return
	case at < 0:
		g.foldConstant(n)
		return
	case g.operators[n.operator] == nil:
		refuse("it is not supported here: %s", supported)
	case at > 0 && !slices.Contains([]string{"Add", "Mul", "Sub", "Concat", featureExtractor}, n.operator):
		refuse("the samples must be its first operand, a row each")
	}
	s := g.signals[n.inputs[at]]
	if s.stage != scores && !slices.Contains(slices.Concat(neutral, successors[s.stage]), n.operator) {
		refuse(afterSoftmax)
	}
	if s.padding != (padding{}) && n.operator != "Conv" && n.operator != "AveragePool" {
		refuse(afterPad)
	}
	s = g.operators[n.operator](g, n, s)
	if g.forks[n.outputs[0]] {
		s = g.seal(s)
	}
	g.signals[n.outputs[0]] = s
}

// constant returns a tensor that does not depend on the input.
func (g *graph) constant(name string) tensor {
	t, err := g.findConstant(name)
	input.AbortOn(err)
	return t
}

// findConstant is constant for an operand that may be something else.
func (g *graph) findConstant(name string) (tensor, error) {
	if t, ok := g.constants[name]; ok {
		return t, nil
	}
	if g.isSignal(name) {
		return tensor{}, input.Errorf(twoBranches)
	}
	if g.stored[name] == nil {
		return tensor{}, input.Errorf("its operand %s is not stored in the file: "+
			"export the network with its weights and with constant folding", input.Quote(name))
	}
	t, err := g.readTensor(g.stored[name])
	if err == nil {
		g.constants[name] = t
	}
	return t, err
}
