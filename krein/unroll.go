package krein

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/nn/unroll"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// UnrollRecipe is the recipe for a [PathMachine].
type UnrollRecipe struct {
	trainer Trainer
}

// Unroll returns the recipe that trains as trainer does, and keeps what it needs to replay the training. With
// [Trainer.From] it unrolls the fine-tuning, and the starting network's score is part of the offset.
func Unroll(trainer Trainer) UnrollRecipe { return UnrollRecipe{trainer} }

// Fit trains the network that [Trainer.Fit] gives, bit for bit. Where that returns a network with an error, as on
// divergence, this returns its machine with the error. It refuses [Trainer.Float32].
func (r UnrollRecipe) Fit(ctx context.Context, data *Data) (*PathMachine, error) {
	if r.trainer.schedule.Float32 {
		return nil, errors.New("Unroll cannot be exact when gradients are rounded to single precision: " +
			"leave out the trainer's Float32")
	}
	if err := r.checkMemory(ctx, problemSize{}); err != nil {
		return nil, err
	}
	var path neural.Path
	net, err := r.trainer.fit(ctx, data, path.Record)
	if len(path.Checkpoints) == 0 || net == nil {
		return nil, err
	}
	return &PathMachine{net, &path}, err
}

func (r UnrollRecipe) checkMemory(ctx context.Context, _ problemSize) error {
	t := r.trainer
	if t.err != nil || t.arch.Err() != nil {
		return nil //nolint:nilerr // Fit has a better error
	}
	bytes := limit.Floats(neural.PathCopies(t.schedule.Steps)) * t.arch.a.Size()
	return limit.Check(ctx, bytes, "keeping the training's checkpoints", "train a smaller network or take fewer Steps")
}

// String describes the training.
func (r UnrollRecipe) String() string { return "Unrolled " + r.trainer.String() }

// PathMachine is a trained network as a kernel machine with exactly its scores:
//
//	score(z) = b(z) + Σᵢ A(z, i),    A(z, i) = aᵢ·K(z, xᵢ).
//
// A(z, i) is how far the gradient of training row i moved the score at z, over all of the training. The offset b(z) is
// the score before training, plus what the regulariser did to it. A contribution says how the score was built along
// this path. It is not the effect of leaving the row out, which would change the path.
//
// The machine holds the training rows and about √S checkpoints of S steps. Each method that takes a context replays the
// training from those, except Predict.
type PathMachine struct {
	net  *Network
	path *neural.Path
}

func (m *PathMachine) check() error {
	if m == nil || m.path == nil {
		return errors.New("the path machine is nil or empty: get one from Unroll, and check its error")
	}
	return nil
}

// Network returns the trained network.
func (m *PathMachine) Network() *Network { return m.net }

// Predict implements [Model]. It asks the network, which is the quick way to the same scores. [PathMachine.Sum] adds
// up the contributions instead.
func (m *PathMachine) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	return m.net.Predict(ctx, data)
}

// seeds returns a row for each column of a prediction's scores, with its weight on each of the network's outputs.
func (m *PathMachine) seeds() linalg.Matrix {
	outputs := m.path.Final.Outputs()
	if outputs == 2 && len(m.net.r.Classes.Values) == 2 {
		return linalg.Wrap(1, 2, []float64{-1, 1})
	}
	seeds := linalg.New(outputs, outputs)
	for k := range outputs {
		seeds.Set(k, k, 1)
	}
	return seeds
}

// Coefficients returns a row for each training row and a column for each score: aᵢ, the row's share of −∂loss/∂score,
// summed over the steps. Under the logistic loss it has the sign of the row's class, as in an SVM.
func (m *PathMachine) Coefficients(ctx context.Context) (mat.Matrix, error) {
	a, err := m.coefficients(ctx)
	if err != nil {
		return nil, err
	}
	return readOnly(a), nil
}

func (m *PathMachine) coefficients(ctx context.Context) (linalg.Matrix, error) {
	if err := m.check(); err != nil {
		return linalg.Matrix{}, err
	}
	a, err := unroll.Coefficients(ctx, m.path)
	if err != nil || m.seeds().Rows == a.Cols {
		return a, err
	}
	difference := linalg.New(a.Rows, 1)
	for i := range a.Rows {
		difference.Set(i, 0, (a.At(i, 1)-a.At(i, 0))/2)
	}
	return difference, nil
}

// KernelMatrix returns the path kernel K(z, xᵢ) = A(z, i)/aᵢ, with a row for each row z of data and a column for each
// training row. It is not symmetric. A row that never had a gradient, such as one of weight 0, has a column of zeros.
//
// It is an error if there are several scores, or if a row contributes although its coefficient is 0: only the
// contributions are defined then.
func (m *PathMachine) KernelMatrix(ctx context.Context, data *Data) (*mat.Dense, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	if scores := m.seeds().Rows; scores > 1 {
		return nil, fmt.Errorf("the path kernel is defined for one score, and the network has %d: "+
			"use Explain for the contributions", scores)
	}
	e, err := m.Explain(ctx, data)
	if err != nil {
		return nil, err
	}
	a, err := m.coefficients(ctx)
	if err != nil {
		return nil, err
	}
	k := e.contributions
	for z := range k.Rows {
		for i, contribution := range k.Row(z) {
			if contribution != 0 {
				k.Set(z, i, contribution/a.At(i, 0))
			}
		}
	}
	if _, i, found := k.NonFinite(); found {
		return nil, fmt.Errorf("the path kernel is not defined at training row %d, whose coefficient is 0: "+
			"use Explain for the contributions", i)
	}
	return mat.NewDense(k.Rows, k.Cols, k.Data), nil
}

// SelfInfluence returns each training row's contribution to its own score, taken towards its label. Rows that the
// network had to learn by heart, such as mislabelled ones, have the largest.
//
// With two classes that is A(xᵢ, i), negated for the first class, and with more the contribution to the output of the
// row's class. In regression it is taken along the unit vector of the row's coefficients: sign(aᵢ)·A(xᵢ, i) for one.
func (m *PathMachine) SelfInfluence(ctx context.Context) ([]float64, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	seeds, err := m.towardsLabels(ctx)
	if err != nil {
		return nil, err
	}
	influence, err := unroll.SelfInfluence(ctx, m.path, seeds)
	if err != nil {
		return nil, err
	}
	if i, _, found := linalg.Wrap(len(influence), 1, influence).NonFinite(); found {
		return nil, fmt.Errorf("the self-influence of training row %d overflows: lower the trainer's Rate", i)
	}
	return influence, nil
}

// towardsLabels returns the weights on the outputs by which SelfInfluence scores each training row.
func (m *PathMachine) towardsLabels(ctx context.Context) (linalg.Matrix, error) {
	if m.net.r.Classes.Values == nil {
		a, err := m.coefficients(ctx)
		for i := range a.Rows {
			length := floats.Norm(a.Row(i), 2)
			for k := 0; length > 0 && k < a.Cols; k++ {
				a.Row(i)[k] /= length
			}
		}
		return a, err
	}
	y := m.path.Problem.Y // ±1 for one output, and otherwise the number of the class
	seeds := linalg.New(len(y), m.path.Final.Outputs())
	for i, label := range y {
		switch seeds.Cols {
		case 1:
			seeds.Set(i, 0, label)
		case 2:
			copy(seeds.Row(i), []float64{1 - 2*label, 2*label - 1})
		default:
			seeds.Set(i, int(label), 1)
		}
	}
	return seeds, nil
}

// Name returns "Path machine".
func (m *PathMachine) Name() string { return "Path machine" }

// String gives the training rows, the steps and the architecture.
func (m *PathMachine) String() string {
	if m.check() != nil {
		return "empty path machine"
	}
	return fmt.Sprintf("Path machine of %s over %s; network %v", words.Plural(m.path.Problem.X.Len(), "training row"),
		words.Plural(m.path.Schedule.Steps, "step"), m.path.Final.Arch)
}

func (m *PathMachine) encode(e *record.Encoder) (string, any, error) {
	if err := m.check(); err != nil {
		return "", nil, err
	}
	return "path", m.record(e), nil
}

func (m *PathMachine) record(e *record.Encoder) record.PathMachine {
	return record.PathMachine{Network: m.net.record(e), Path: e.Path(m.path)}
}

func decodePathMachine(d *record.Decoder, r record.PathMachine) *PathMachine {
	net := decodeNetwork(d, r.Network)
	if d.Err() != nil {
		return nil
	}
	path := d.Path(r.Path, net.r.Net)
	if net.r.Classes.Values != nil && path.Problem.Y == nil {
		d.Fail(errors.New("the training rows have no classes"))
	}
	return &PathMachine{net, path}
}
