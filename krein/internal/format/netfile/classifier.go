package netfile

import (
	"slices"
	"unicode/utf8"

	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
)

// Classes is a classifier's labels, in the order of its outputs. Text labels have the values 0, 1, 2, ….
type Classes struct {
	Values []float64
	Names  []string // nil if the labels are numbers
}

func numberedClasses(count int) (c Classes) {
	for k := range count {
		c.Values = append(c.Values, float64(k))
	}
	return c
}

func namedClasses(names []string) Classes {
	return Classes{numberedClasses(len(names)).Values, names}
}

func (c Classes) equal(other Classes) bool {
	return slices.Equal(c.Values, other.Values) && slices.Equal(c.Names, other.Names)
}

func (c Classes) check(count int) {
	if len(c.Values) != count || count < 2 {
		refuse("the number of its labels, %d, does not suit a classifier with %d outputs",
			len(c.Values), count)
	}
	for k := 1; k < count; k++ {
		ascending := c.Values[k-1] < c.Values[k] && (c.Names == nil || c.Names[k-1] < c.Names[k])
		if !ascending {
			refuse("its labels are not distinct and in sorted order: export the network without them")
		}
	}
	if slices.ContainsFunc(c.Names, func(name string) bool { return !utf8.ValidString(name) }) {
		refuse("its labels are not UTF-8: export the network without them")
	}
}

// stage is how far a signal has gone from the last layer's outputs towards a predicted label.
type stage int

const (
	scores stage = iota
	probabilities
	winner // the number of the largest output
	label
)

// The operators that may follow any stage after scores, and those that may follow only one.
var (
	neutral    = []string{"Identity", "Cast", "Flatten", "Reshape", "Squeeze", "Unsqueeze"}
	successors = map[stage][]string{probabilities: {"ArgMax", zipMap}, winner: {featureExtractor}}
)

// classCount is the number of classes that the signal scores. A lone logit stands for two.
func (s signal) classCount() int {
	if s.softmax {
		return max(s.last.out.Len(), 2)
	}
	return s.last.out.Len()
}

// spansClasses reports whether the axis runs over all the outputs of one sample, and there are several.
func (s signal) spansClasses(axis int) bool {
	return s.last != nil && s.classCount() > 1 && s.shape.spansUnits(axis, s.classCount())
}

func (g *graph) softmax(n node, s signal) signal {
	axis, view := n.int("axis", -1), s
	if g.version < 13 { // these sets flatten the axes from the given one on, by default the second
		first, ok := resolveAxis(n.int("axis", min(1, len(s.shape)-1)), len(s.shape))
		if ok {
			axis, view.shape = -1, dims{s.shape[first:].size()}
		}
	}
	if !view.spansClasses(axis) {
		refuse("only one softmax over all the outputs of the last layer is supported, " +
			"not one over each of several heads, over samples or over a lone output: export the network without it")
	}
	s.stage, s.softmax = probabilities, true
	return s
}

// pairProbabilities recognises [1 − p, p] for a lone logistic output p, which is how scikit-learn writes a binary
// classifier. The output becomes the logit.
func (g *graph) pairProbabilities(n node, complement signal) signal {
	p := g.signals[n.input(1)]
	isLogistic := p.last != nil && p.last.out.Len() == 1 && p.last.Activation.Kind == activation.Logistic
	isPair := len(n.inputs) == 2 && isLogistic && p.stage == scores && p.isIdentity() &&
		complement.last == p.last && complement.equal(affine{broadcast{-1}, broadcast{1}})
	axis, _ := resolveAxis(n.int("axis", 1), len(p.shape))
	if !isPair || axis != len(p.shape)-1 || !p.shape.spansUnits(axis, 1) {
		refuse(twoBranches)
	}
	logit := *p.last
	logit.Activation = identity
	p.last, p.shape, p.stage, p.softmax = &logit, p.shape.withUnits(2), probabilities, true
	return p
}

func (g *graph) argMax(n node, s signal) signal {
	if !s.spansClasses(n.int("axis", 0)) || n.int("select_last_index", 0) != 0 {
		refuse("it must choose the first largest of all the outputs of the last layer: " +
			"export the network without it")
	}
	s.stage, s.shape, s.classes = winner, nil, numberedClasses(s.classCount())
	return s
}

// lookUpLabel is ArrayFeatureExtractor, which indexes a list of labels by the winner.
func (g *graph) lookUpLabel(n node, s signal) signal {
	if g.isSignal(n.input(0)) || s.stage != winner {
		refuse("it may only look up the predicted label: choose the columns of the data instead")
	}
	stored := g.stored[n.input(0)]
	if stored.get(tensorType).number == typeString {
		s.classes = namedClasses(stored.texts(tensorStrings))
	} else {
		s.classes = Classes{Values: g.constant(n.input(0)).values}
	}
	s.stage = label
	s.classes.check(s.classCount())
	return s
}

// nameColumns is ZipMap, which gives each column of probabilities its label.
func (g *graph) nameColumns(n node, s signal) signal {
	if s.stage != probabilities || !s.spansClasses(-1) {
		refuse("it must label the probabilities of exclusive classes: " +
			"a multi-label classifier cannot be imported")
	}
	s.classes = Classes{Values: g.intsOf(n, "classlabels_int64s")}
	if names := n.attributes["classlabels_strings"].texts(attributeStrings); names != nil {
		s.classes = namedClasses(names)
	}
	s.classes.check(s.classCount())
	return s
}

// mergeOutputs returns the one signal behind the graph's outputs, which may be the scores, the probabilities and
// the label of one classifier.
func (g *graph) mergeOutputs(outputs []message) signal {
	merged := g.signals[outputs[0].text(valueName)]
	for _, output := range outputs {
		s := g.signals[output.text(valueName)]
		if s.last == nil || s.padding != (padding{}) {
			refuse("the graph's output does not come from a dense layer, a convolution or a pooling")
		}
		if merged.classes.Values == nil {
			merged.classes = s.classes
		}
		sameClasses := s.classes.Values == nil || s.classes.equal(merged.classes)
		if s.last != merged.last || !s.equal(merged.affine) || !sameClasses {
			refuse("the graph has %d outputs that are not the scores, probabilities and labels of "+
				"one layer: export a network with one output", len(outputs))
		}
		merged.softmax = merged.softmax || s.softmax
	}
	return merged
}
