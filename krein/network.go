package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/predict"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/activation"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// Network is an architecture with its weights.
type Network struct{ r networkRecord }

type networkRecord struct {
	Net     *neural.Net
	Inputs  dataset.Inputs
	Classes dataset.Classes
	// Logits says that the outputs are log-probabilities up to a constant, or log-odds if there is one.
	Logits  bool
	History []float64
	Outputs dataset.Outputs // if it regresses several targets
}

var errEmptyNetwork = errors.New("the network is nil or empty: " +
	"get one from a Trainer or from WithWeights, and check its error")

func newNetwork(net *neural.Net) *Network {
	return &Network{networkRecord{Net: net, Inputs: dataset.Inputs{Width: net.Inputs(), Image: net.Image()}}}
}

func (n *Network) check() error {
	if n == nil || n.r.Net == nil {
		return errEmptyNetwork
	}
	return nil
}

// Arch returns the network's architecture.
func (n *Network) Arch() Arch {
	if err := n.check(); err != nil {
		return Arch{firstError: firstError{err}}
	}
	return Arch{a: n.r.Net.Arch}
}

// Weights returns a copy of each layer's weights, out × in.
func (n *Network) Weights() []mat.Matrix {
	var weights []mat.Matrix
	for q := range n.Arch().a.Layouts() {
		w := n.r.Net.Weights[q].Matrix()
		weights = append(weights, mat.NewDense(w.Rows, w.Cols, w.Data))
	}
	return weights
}

// Biases returns a copy of each layer's biases, or nil if the architecture has none.
func (n *Network) Biases() [][]float64 {
	var biases [][]float64
	for q := 0; n.Arch().HasBias() && q < len(n.r.Net.Weights); q++ {
		biases = append(biases, n.r.Net.Weights[q].Biases())
	}
	return biases
}

// History returns the objective, regulariser included, after 0, 1, 2, … steps of the training that gave
// this network. Under mini-batches each value is that of one batch.
func (n *Network) History() []float64 { return slices.Clone(n.r.History) }

// WithClasses returns the network as a classifier of the classes in data. It needs one output for two
// classes, or one for each class in sorted order. A lone logistic output is taken for the probability of the
// second class: the result drops that activation, so that its score is the log-odds.
func (n *Network) WithClasses(data *Data) (*Network, error) {
	if err := cmp.Or(n.check(), data.Err()); err != nil {
		return nil, err
	}
	classes, _, err := data.s.Classify()
	if err != nil {
		return nil, err
	}
	classifier := *n
	classifier.r.Classes, classifier.r.Outputs = classes, dataset.Outputs{}
	if err := checkOutputs(n.r.Net.Outputs(), classes); err != nil {
		return nil, err
	}
	if net := n.r.Net; net.Outputs() == 1 && net.OutputActivation().Kind == activation.Logistic {
		classifier.r.Net, classifier.r.Logits = neural.Wrap(net.WithOutputActivation(Identity().f), net.Params), true
	}
	return &classifier, nil
}

func checkOutputs(outputs int, classes dataset.Classes) error {
	if count := len(classes.Values); count > 0 && outputs != count && outputs != classes.ScoreColumns() {
		return fmt.Errorf("the network has %s for %d classes: give its last layer the width %d",
			words.Plural(outputs, "output"), count, classes.ScoreColumns())
	}
	return nil
}

// Predict implements [Model]. The scores are the outputs, except that two outputs for two classes give one
// score, the second less the first. A network with neither classes nor targets predicts its output if it has one,
// and otherwise the number of the largest. Training with the cross-entropy loss, or the logistic loss on one
// output, also gives probabilities.
func (n *Network) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	scores, err := n.units(ctx, data, 0)
	if err != nil {
		return nil, err
	}
	return n.predictionOf(scores, data)
}

// predictionOf takes over the network's outputs on the rows of data, or the scores that they would give.
func (n *Network) predictionOf(scores linalg.Matrix, data *Data) (*Prediction, error) {
	classes := n.r.Classes
	if n.r.Outputs.Count > 0 {
		return newTargetPrediction(scores, classes, n.r.Outputs, data)
	}
	if len(classes.Values) == 2 && scores.Cols == 2 {
		for i := range scores.Rows {
			scores.Row(i)[1] -= scores.At(i, 0)
		}
		scores = scores.Take(nil, []int{1})
	}
	if classes.Values == nil && scores.Cols > 1 {
		for _, k := range lists.Span(0, scores.Cols) {
			classes.Values = append(classes.Values, float64(k))
		}
	}
	p, err := newPrediction(scores, classes, data)
	if err != nil {
		return nil, err
	}
	if n.r.Classes.Values == nil && scores.Cols > 1 {
		p.p.Meaning = predict.LargestOutput
	}
	if n.r.Logits {
		p.p.TakeScoresAsLogits()
	}
	return p, nil
}

// Hidden returns data with its features replaced by the last hidden layer's outputs: the φ(x) on which the
// output layer is linear. A network of one layer gives the features themselves.
func (n *Network) Hidden(ctx context.Context, data *Data) (*Data, error) {
	units, err := n.units(ctx, data, 1)
	if err != nil {
		return nil, err
	}
	return &Data{s: *data.s.WithFeatures(units, nil)}, nil
}

// units returns the outputs of the layer that is the given number before the last.
func (n *Network) units(ctx context.Context, data *Data, beforeLast int) (linalg.Matrix, error) {
	if err := n.check(); err != nil {
		return linalg.Matrix{}, err
	}
	x, err := data.featuresFor(n.r.Inputs)
	if err != nil {
		return linalg.Matrix{}, err
	}
	depth := len(n.r.Net.Layers) - beforeLast
	bytes := limit.Floats(x.Len(), n.r.Net.Shape(depth).Len())
	if err := limit.Check(ctx, bytes, "the layer's outputs", "take fewer rows at a time"); err != nil {
		return linalg.Matrix{}, err
	}
	units, err := n.r.Net.Units(ctx, x, depth)
	if i, _, found := units.NonFinite(); found && err == nil {
		err = fmt.Errorf("the network's output on row %d is not finite: "+
			"scale the data as the training data was, and check any ActivationFunc", i)
	}
	return units, err
}

// Name returns "Network".
func (n *Network) Name() string { return "Network" }

// String gives the architecture, the number of parameters and the final loss.
func (n *Network) String() string {
	if n.check() != nil {
		return "empty network"
	}
	text := fmt.Sprintf("Network %v; %s", n.r.Net.Arch, words.Plural(len(n.r.Net.Params), "parameter"))
	if steps := len(n.r.History) - 1; steps >= 0 {
		text += fmt.Sprintf("; loss %.4g after %s", n.r.History[steps], words.Plural(steps, "step"))
	}
	return text
}

func (n *Network) encode(e *record.Encoder) (string, any, error) {
	return "network", n.record(e), n.check()
}

func (n *Network) record(e *record.Encoder) record.Network {
	return record.Network{
		Net: e.Net(n.r.Net), Inputs: e.Inputs(n.r.Inputs), Classes: e.Classes(n.r.Classes),
		Logits: n.r.Logits, History: n.r.History, Outputs: e.Outputs(n.r.Outputs),
	}
}

func decodeNetwork(d *record.Decoder, r record.Network) *Network {
	n := networkRecord{
		d.Net(r.Net), d.Inputs(r.Inputs), d.Classes(r.Classes), r.Logits, r.History, d.Outputs(r.Outputs),
	}
	if n.Net == nil || n.Inputs.Width != n.Net.Inputs() {
		d.Fail(errors.New("the network does not match its inputs"))
		return nil
	}
	if count := n.Outputs.Count; count > 0 && (count != n.Net.Outputs() || n.Classes.Values != nil) {
		d.Fail(errors.New("the network does not match its targets"))
	}
	d.Fail(checkOutputs(n.Net.Outputs(), n.Classes))
	return &Network{n}
}
