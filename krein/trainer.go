package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/loss"
)

// Trainer is the recipe that trains a network by descent on Shilton's objective (2),
//
//	(1/N)·Σᵢ L(yᵢ, o(xᵢ)) + (λ/d)·Σ_q ‖W_q‖²ₚ
//
// over the d layers. Sample weights make the mean a weighted one. Biases are not regularised.
type Trainer struct {
	firstError
	arch         Arch
	loss         Loss
	schedule     neural.Schedule
	hasMomentum  bool
	lambda, norm float64
	seed         uint64
	classify     bool
	start        *Network
	watch        func(step int, net *Network) error
	watchEvery   int
}

// Trainer returns the recipe that trains this architecture. By default it takes 1,000 steps of full-batch
// gradient descent at rate 0.1, from seed 0, without regularisation.
//
// Two classes need one output, and more need one each. The squared loss on one output with numeric labels
// is regression; see [Trainer.Classify]. Several targets need an output each, over which the loss is summed.
func (a Arch) Trainer(loss Loss) Trainer {
	t := Trainer{arch: a, loss: loss, schedule: neural.Schedule{Steps: 1000}, norm: 2}
	t.keep(a.Err())
	t.keep(loss.Err())
	return t
}

// Steps sets the number of updates. With 0 the result is the initial network.
func (t Trainer) Steps(n int) Trainer {
	t.atLeast("Steps", n, 0)
	t.schedule.Steps = n
	return t
}

// Rate sets the learning rate, which applies to the mean loss. The default is 0.1, or 0.01 with Adam.
func (t Trainer) Rate(rate float64) Trainer {
	t.positive("Rate", rate)
	t.schedule.Rate = rate
	return t
}

// Seed fixes the initial weights and the order of mini-batches. Weights start normal with variance
// 1/fan-in, doubled before a ReLU of any kind, and biases uniform on ±1/√fan-in.
func (t Trainer) Seed(seed uint64) Trainer {
	t.seed = seed
	return t
}

// Batch makes each step use the given number of rows, drawn without replacement and shuffled for each pass.
func (t Trainer) Batch(rows int) Trainer {
	t.atLeast("Batch", rows, 1)
	t.schedule.Batch = rows
	return t
}

// Momentum moves along v ← m·v + gradient, for 0 ≤ m < 1. With Adam it sets β₁.
func (t Trainer) Momentum(m float64) Trainer {
	t.require(m >= 0 && m < 1, "Momentum", m, "give a number from 0 up to but not including 1")
	t.schedule.Momentum, t.hasMomentum = m, true
	return t
}

// Adam uses Kingma and Ba's method, with β₁ = 0.9, β₂ = 0.999 and ε = 1e-8.
func (t Trainer) Adam() Trainer {
	t.schedule.Adam = true
	return t
}

// Float32 takes the forward and backward passes in single precision, which is up to twice as fast. The weights, the
// optimiser, the loss and the regulariser stay in float64, so the fitted network is an ordinary one. The gradient is
// then good to about six digits, and features and outputs must stay below 3.4e38.
func (t Trainer) Float32() Trainer {
	t.schedule.Float32 = true
	return t
}

// Regularise sets λ ≥ 0.
func (t Trainer) Regularise(lambda float64) Trainer {
	t.nonNegative("Regularise", lambda)
	t.lambda = lambda
	return t
}

// Norm sets the regulariser's elementwise norm, 1 ≤ p ≤ ∞. The default, 2, is Frobenius's.
func (t Trainer) Norm(p float64) Trainer {
	t.keep(check.Norm("Norm", p))
	t.norm = p
	return t
}

// Tolerance stops training once the gradient's Euclidean norm is at most the given value. Running out of
// steps before that is then [ErrNotConverged]. It needs full batches.
func (t Trainer) Tolerance(norm float64) Trainer {
	t.positive("Tolerance", norm)
	t.schedule.Tolerance = norm
	return t
}

// Classify takes numeric labels as classes, with targets ±1, under a loss that would otherwise regress.
func (t Trainer) Classify() Trainer {
	t.classify = true
	return t
}

// From starts at the weights of net, which has the same widths and biases. Momentum starts from rest.
func (t Trainer) From(net *Network) Trainer {
	from, to := net.Arch().a, t.arch.a
	t.keep(net.check())
	t.require(from.SameShape(to), "From", from, fmt.Sprintf("give a network shaped as %v", to))
	t.start = net
	return t
}

// Watch calls f with the network after 0, every, 2·every, … steps. An error from f ends training, and Fit
// returns it with the network so far. A watched fit is not cached.
func (t Trainer) Watch(every int, f func(step int, net *Network) error) Trainer {
	t.atLeast("Watch", every, 1)
	t.require(f != nil, "Watch", "nil", "give a function")
	t.watchEvery, t.watch = every, f
	return t
}

// Fit trains a network on data.
//
// If training diverges it returns the last network whose loss was finite, with an error that matches both
// [ErrDiverged] and [ErrNotConverged]. If ctx is cancelled it returns no network.
func (t Trainer) Fit(ctx context.Context, data *Data) (*Network, error) {
	return t.fit(ctx, data, neural.Train)
}

// trainingLoop is neural.Train, or a loop that also records the path.
type trainingLoop func(
	ctx context.Context, net *neural.Net, p neural.Problem, s neural.Schedule, shuffle rand.PCG, watch func(int) error,
) ([]float64, error)

func (t Trainer) fit(ctx context.Context, data *Data, train trainingLoop) (*Network, error) {
	problem, record, err := t.prepare(ctx, data)
	if err != nil {
		return nil, err
	}
	source := dataset.RandomSource(t.seed)
	net := neural.Initial(t.arch.a, rand.New(source))
	if t.start != nil {
		copy(net.Params, t.start.r.Net.Params)
	}
	record.Net = net
	record.History, err = train(ctx, net, problem, t.defaulted(), *source, func(step int) error {
		if t.watch == nil || step%t.watchEvery != 0 {
			return nil
		}
		snapshot := record
		snapshot.Net = net.Clone()
		return t.watch(step, &Network{snapshot})
	})
	if err != nil && errors.Is(err, ctx.Err()) {
		return nil, err
	}
	return &Network{record}, err
}

// defaulted returns the schedule with the defaults that depend on the method.
func (t Trainer) defaulted() neural.Schedule {
	s := t.schedule
	if s.Adam {
		s.Rate = cmp.Or(s.Rate, 0.01)
		if !t.hasMomentum {
			s.Momentum = 0.9
		}
	}
	s.Rate = cmp.Or(s.Rate, 0.1)
	return s
}

// prepare checks the recipe against data. The record it returns lacks only the weights and the history.
func (t Trainer) prepare(ctx context.Context, data *Data) (p neural.Problem, r networkRecord, err error) {
	t.keep(t.arch.Err())
	t.keep(data.checkSupervised())
	if t.err != nil {
		return p, r, t.err
	}
	t.require(t.schedule.Tolerance == 0 || t.schedule.Batch == 0, "Tolerance", t.schedule.Tolerance,
		"a mini-batch's gradient does not vanish: leave out Batch")
	const otherCopies = 4 // the weights, the last finite weights and Adam's two moments
	t.keep(t.arch.checkMemory(ctx, otherCopies+t.arch.a.Shards(data.Len())))
	if t.err != nil {
		return p, r, t.err
	}
	r.Inputs = dataset.Inputs{Width: t.arch.Inputs()}
	if t.start != nil {
		r.Inputs = t.start.r.Inputs
	}
	r.Inputs.Image = cmp.Or(t.arch.a.Image(), r.Inputs.Image)
	p = neural.Problem{Y: data.s.Y, Loss: t.loss.f, Lambda: t.lambda, Norm: t.norm, Shares: data.s.Shares()}
	if p.X, err = r.Inputs.Features(&data.s); err != nil {
		return p, r, err
	}
	r.Inputs.Image = cmp.Or(r.Inputs.Image, data.s.Image)
	if r.Inputs.Names == nil {
		r.Inputs.Names = data.s.Names
	}
	outputs := t.arch.a.Outputs()
	if data.s.Outputs.Count > 0 {
		r.Outputs = data.s.Outputs
		p.Targets, err = t.targets(&r.Outputs, data)
		return p, r, err
	}
	if !t.classify && !t.loss.needsClasses() && outputs == 1 && !data.HasTextLabels() {
		return p, r, nil
	}
	classes, _, err := data.s.Classify()
	if err != nil {
		return p, r, err
	}
	classes = data.s.KnownClasses(classes) // a fold may lack a class that has an output
	p.Y = make([]float64, data.Len())
	for i, label := range data.s.Y {
		class, _ := slices.BinarySearch(classes.Values, label)
		p.Y[i] = float64(min(class, len(classes.Values)-1)) // a row of weight 0 may have any label
		if outputs == 1 {
			p.Y[i] = 2*p.Y[i] - 1
		}
	}
	last := t.arch.a.OutputActivation()
	if outputs == 1 && last.NeverNegative() {
		return p, r, fmt.Errorf("the output's activation, %v, is never negative, "+
			"but the sign of the score decides the class: end the architecture with Identity or Tanh", last)
	}
	r.Classes, r.Logits = classes, p.Loss.Kind == loss.CrossEntropy || p.Loss.Kind == loss.Logistic && outputs == 1
	return p, r, checkOutputs(outputs, classes)
}

// targets returns data's several targets, in the order of the outputs of any network that training starts from.
func (t Trainer) targets(outputs *dataset.Outputs, data *Data) (linalg.Matrix, error) {
	if t.classify || t.loss.needsClasses() {
		return linalg.Matrix{}, fmt.Errorf("the data has %d targets a row, but the trainer classifies: "+
			"regress them with SquaredLoss, or choose one with Target", outputs.Count)
	}
	if t.start != nil && t.start.r.Outputs.Names != nil {
		*outputs = t.start.r.Outputs
	}
	if t.arch.a.Outputs() != outputs.Count {
		return linalg.Matrix{}, fmt.Errorf("the network has %s for %d targets: give its last layer the width %[2]d",
			words.Plural(t.arch.a.Outputs(), "output"), outputs.Count)
	}
	places, err := outputs.In(data.s.Outputs)
	if err != nil {
		return linalg.Matrix{}, err
	}
	return data.s.TargetValues.Take(nil, places), nil
}

// String lists the architecture, the loss and the schedule.
func (t Trainer) String() string {
	s, method := t.defaulted(), "gradient descent"
	if s.Adam {
		method = "Adam"
	} else if s.Momentum > 0 {
		method += fmt.Sprintf(" with momentum %g", s.Momentum)
	}
	if s.Batch > 0 {
		method += fmt.Sprintf(" on batches of %d", s.Batch)
	}
	if s.Float32 {
		method += " in float32"
	}
	text := fmt.Sprintf("Trainer of %v: %v, %s of %s at rate %g, seed %d",
		t.arch.a, t.loss, words.Plural(s.Steps, "step"), method, s.Rate, t.seed)
	if t.lambda > 0 {
		text += fmt.Sprintf(", λ = %g on the %g-norm", t.lambda, t.norm)
	}
	return text
}
