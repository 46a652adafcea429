package netfile

import (
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/format/arrays"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// operator applies a node to the signal among its inputs.
type operator func(*graph, node, signal) signal

// The operators of ONNX-ML that scikit-learn's perceptrons use.
const (
	scaler           = "ai.onnx.ml.Scaler"
	zipMap           = "ai.onnx.ml.ZipMap"
	featureExtractor = "ai.onnx.ml.ArrayFeatureExtractor"
)

// operators is a function, since a variable would link the importer into every cell.
func operators() map[string]operator {
	return map[string]operator{
		"Gemm": (*graph).gemm, "MatMul": (*graph).gemm,
		"Conv": (*graph).conv, "AveragePool": (*graph).pool, "MaxPool": (*graph).pool, "Pad": (*graph).pad,
		"GlobalAveragePool": (*graph).globalPool, "GlobalMaxPool": (*graph).globalPool,
		"ReduceMean": (*graph).reduce, "ReduceMax": (*graph).reduce,

		"Add": (*graph).arithmetic, "Sub": (*graph).arithmetic, "Mul": (*graph).arithmetic,
		"Div": (*graph).arithmetic, "BatchNormalization": (*graph).batchNorm, scaler: (*graph).scale,

		"Relu": plain(activation.ReLU), "Tanh": plain(activation.Tanh), "Sigmoid": plain(activation.Logistic),
		"Erf": plain(activation.Erf), "Sin": plain(activation.Sine), "Exp": plain(activation.Exp),
		"LeakyRelu": (*graph).leakyReLU, "Gelu": (*graph).gelu,

		"Softmax": (*graph).softmax, "LogSoftmax": (*graph).softmax, "Concat": (*graph).pairProbabilities,
		"ArgMax": (*graph).argMax, featureExtractor: (*graph).lookUpLabel, zipMap: (*graph).nameColumns,

		"Identity": (*graph).pass, "Dropout": (*graph).pass, "Cast": (*graph).pass,
		"Flatten": (*graph).reshape, "Reshape": (*graph).reshape, "Squeeze": (*graph).reshape,
		"Unsqueeze": (*graph).reshape,
	}
}

func plain(kind activation.Kind) operator {
	return func(g *graph, _ node, s signal) signal { return g.activate(s, activation.Func{Kind: kind}) }
}

func (g *graph) leakyReLU(n node, s signal) signal {
	return g.activate(s, activation.Func{Kind: activation.LeakyReLU, Params: []float64{n.float("alpha", 0.01)}})
}

// gelu is ½t(1 + erf(t/√2)), the smooth ReLU of width √2.
func (g *graph) gelu(n node, s signal) signal {
	if n.text("approximate") == "tanh" {
		refuse("GELU's tanh approximation is not supported: export the exact GELU")
	}
	return g.activate(s, activation.Func{Kind: activation.SmoothReLU, Params: []float64{math.Sqrt2}})
}

func (g *graph) pass(n node, s signal) signal {
	if n.truncates() && !s.keepsLabels(n.int("to", 0)) {
		refuse("only a cast to floating point is supported")
	}
	return s
}

// keepsLabels reports whether the signal is a label that a cast to the given type leaves as it is.
func (s signal) keepsLabels(to int) bool {
	if s.classes.Names != nil {
		return s.stage == label && to == typeString
	}
	changes := func(v float64) bool { return v != math.Trunc(v) || to == typeInt32 && math.Abs(v) > math.MaxInt32 }
	return s.stage >= winner && (to == typeInt32 || to == typeInt64) && !slices.ContainsFunc(s.classes.Values, changes)
}

func (n node) truncates() bool {
	return n.operator == "Cast" &&
		!slices.Contains([]int{typeFloat, typeDouble, typeFloat16, typeBFloat16}, n.int("to", 0))
}

// gemm is α·x·B + β·C, with B perhaps transposed. MatMul has neither attributes nor C.
func (g *graph) gemm(n node, s signal) signal {
	b := g.constant(n.input(1))
	if len(b.shape) != 2 || len(b.values) == 0 || n.int("transA", 0) != 0 {
		refuse("it must multiply rows of samples by a matrix of weights, and these are %s",
			arrays.FormatShape(b.shape))
	}
	g.spend(len(b.values))
	weights := linalg.Wrap(b.shape[0], b.shape[1], b.values)
	if n.int("transB", 0) == 0 {
		weights = weights.Transpose()
	} else {
		weights = weights.Clone()
	}
	s = g.dense(s, weights)
	next := affine{broadcast{n.float("alpha", 1)}, broadcast{0}}
	if n.input(2) != "" {
		next.shift = mapped(g.perUnit(n.input(2)), func(c float64) float64 { return n.float("beta", 1) * c })
	}
	return g.foldIfPossible(g.then(s, next))
}

func mapped(values broadcast, f func(float64) float64) broadcast {
	result := make(broadcast, len(values))
	for j, v := range values {
		result[j] = f(v)
	}
	return result
}

// perUnit returns a constant that varies along its last axis at most.
func (g *graph) perUnit(name string) broadcast {
	t := g.constant(name)
	if len(t.values) == 0 || len(t.shape) > 0 && t.shape[len(t.shape)-1] != len(t.values) {
		refuse("its constant is %s, which is not a value for each unit", arrays.FormatShape(t.shape))
	}
	return t.values
}

func (g *graph) arithmetic(n node, s signal) signal {
	other := n.input(1)
	signalFirst := g.isSignal(n.input(0))
	if !signalFirst {
		other = n.input(0)
	}
	switch second, both := g.signals[other]; {
	case both && n.operator == "Add":
		return g.join(s, second)
	case both && n.operator == "Mul" && isGate(s, second):
		return g.smoothReLU(s, second)
	case both && n.operator == "Mul" && isGate(second, s):
		return g.smoothReLU(second, s)
	}
	s, c := g.operand(n, s, other)
	next := unchanged
	switch {
	case n.operator == "Add":
		next.shift = c
	case n.operator == "Mul":
		next.scale = c
	case n.operator == "Div" && g.constants[other].integer:
		refuse("it divides integers, which rounds: cast the input to floating point first")
	case n.operator == "Div":
		next.scale = mapped(c, func(v float64) float64 { return 1 / v })
	case signalFirst:
		next.shift = mapped(c, func(v float64) float64 { return -v })
	default:
		next = affine{broadcast{-1}, c}
	}
	s = g.then(s, next)
	if len(c) == 1 && !s.shifts() {
		return s // a single factor stays apart, in case it is the start of a GELU
	}
	return g.foldIfPossible(s)
}

// operand returns the constant of an arithmetic node, and the signal with the shape that the node gives it.
func (g *graph) operand(n node, s signal, name string) (signal, broadcast) {
	t := g.constant(name)
	onImage := s.last != nil && s.last.out.Positions() > 1
	if len(t.values) > 1 && (onImage || t.shape[len(t.shape)-1] != len(t.values)) {
		return s, g.spread(s, t, n.int("axis", len(s.shape)-len(t.shape)))
	}
	c := g.perUnit(name)
	s.shape = broadcastShape(n, s.shape, t)
	return s, c
}

// broadcastShape returns the shape of a signal after arithmetic with a constant that has a value for each unit.
func broadcastShape(n node, shape dims, c tensor) dims {
	if shape == nil || len(c.shape) > maxRank {
		return nil
	}
	last := len(shape) - len(c.shape)
	offAxis := n.int("axis", last) != last // operator sets before 7 can align the constant with any axis
	if len(c.values) > 1 && (offAxis || len(shape) == 0 || shape[len(shape)-1] == 1) {
		refuse("its constant is spread over another axis than that of the units: " +
			"only a value for each unit is supported")
	}
	return slices.Concat(slices.Repeat(dims{1}, max(-last, 0)), shape)
}

// scale is ONNX-ML's Scaler, (x − offset)·scale.
func (g *graph) scale(n node, s signal) signal {
	offset := g.decode(n.attributes["offset"], attributeFloats, storages[typeFloat])
	scale := g.decode(n.attributes["scale"], attributeFloats, storages[typeFloat])
	switch {
	case len(offset) != len(scale) || len(scale) == 0:
		refuse(notONNX)
	case len(scale) > 1 && len(s.shape) > 2:
		refuse("it must scale rows of samples: scale the data instead")
	}
	for j := range offset {
		offset[j] *= -scale[j]
	}
	return g.then(s, affine{scale, offset})
}

// isGate reports whether x is a·t and gate is b·(1 + erf(k·t)) for one t, which is how exporters spell GELU.
func isGate(x, gate signal) bool {
	erf := gate.last
	return x.last != nil && x.width() == 1 && !x.shifts() && gate.stage == scores && x.stage == scores &&
		erf != nil && erf.Activation.Kind == activation.Erf && erf.linear == x.last &&
		erf.inner.width() == 1 && !erf.inner.shifts() && erf.inner.scale[0] > 0 &&
		gate.width() == 1 && gate.scale[0] == gate.shift[0]
}

// smoothReLU writes a·t·b·(1 + erf(k·t)) as 2ab times the smooth ReLU of width 1/k.
func (g *graph) smoothReLU(x, gate signal) signal {
	factor := 2 * x.scale[0] * gate.scale[0]
	x.affine = unchanged
	x = g.activate(x,
		activation.Func{Kind: activation.SmoothReLU, Params: []float64{1 / gate.last.inner.scale[0]}})
	x.affine = affine{broadcast{factor}, broadcast{0}}
	return x
}

// batchNorm is γ(x − μ)/√(σ² + ε) + β with the stored statistics.
func (g *graph) batchNorm(n node, s signal) signal {
	if n.int("training_mode", 0) != 0 || len(n.outputs) > 1 {
		refuse("only normalisation by stored statistics is supported: " +
			"call eval() before exporting")
	}
	var operands [4]broadcast
	for k := range operands {
		operands[k] = g.perUnit(n.input(k + 1))
		if len(operands[k]) != len(operands[0]) {
			refuse(notONNX)
		}
	}
	gamma, beta, mean, variance := operands[0], operands[1], operands[2], operands[3]
	next := affine{make(broadcast, len(gamma)), make(broadcast, len(gamma))}
	for j := range gamma {
		next.scale[j] = gamma[j] / math.Sqrt(variance[j]+n.float("epsilon", 1e-5))
		next.shift[j] = beta[j] - next.scale[j]*mean[j]
	}
	if len(gamma) > 1 && len(s.shape) > 2 && s.shape[2:].size() != 1 {
		next = g.spreadChannels(s, next)
	}
	return g.foldIfPossible(g.then(s, next))
}
