package neural

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Step is one update of a Path. Every optimiser has the form
//
//	v ← m·v + Σᵢ gᵢ + Penalty,    After = Before − D ⊙ v,
//
// where m is the schedule's Momentum, and gᵢ is the share of row i in the gradient of the loss.
type Step struct {
	Before, After *Net
	Mean          *Net      // of those two
	Rows          []int     // the batch
	Scales        []float64 // D under Adam. Otherwise it is nil, and D is the schedule's Rate.
	Penalty       *Net      // the regulariser's gradient, or nil
}

// RowSlope sets slope to a row's share of the gradient of the loss in its outputs, in a batch of the given size.
func (p *Problem) RowSlope(slope, outputs []float64, row, batch int) {
	p.rowLoss(slope, outputs, row)
	share := float64(p.X.Len()) / float64(batch) * p.Shares[row]
	for k := range slope {
		slope[k] = flush[float64](slope[k] * share)
	}
}

// Order is the direction in which a Path is replayed.
type Order bool

// The two values of Order.
const (
	Forwards  Order = false
	Backwards Order = true
)

// ReplayCopies returns how many vectors of parameters Replay holds, at most.
func (p *Path) ReplayCopies() int { return 4*(p.Every+1) + p.Final.Shards(p.BatchSize()) }

// Replay calls visit with the steps from each checkpoint to the next. Whatever the order of the calls, the steps of one
// are in the order of training. Their memory is reused after the call.
func (p *Path) Replay(ctx context.Context, order Order, visit func(steps []Step) error) error {
	dealers, err := p.dealers(ctx)
	if err != nil {
		return err
	}
	net := New(p.Final.Arch)
	objective := NewObjective(p.Problem, net, p.BatchSize())
	steps := p.newSteps()
	segments := lists.Span(0, parallel.Pieces(p.Schedule.Steps, p.Every)) // the checkpoints that a step was taken from
	if order == Backwards {
		slices.Reverse(segments)
	}
	for _, k := range segments {
		o := &optimiser{p.Schedule, p.Checkpoints[k].clone()}
		copy(net.Params, o.Params)
		copy(steps[0].Before.Params, o.Params)
		o.Params = net.Params
		segment := steps[:min(p.Every, p.Schedule.Steps-k*p.Every)]
		for s := range segment {
			segment[s].Rows = append(segment[s].Rows[:0], dealers[k].next()...)
			_, gradient, err := objective.Evaluate(ctx, segment[s].Rows)
			if err != nil {
				return err
			}
			o.step(gradient)
			p.complete(segment[s], o)
		}
		if err := p.checkArrival(k+1, net.Params); err != nil {
			return err
		}
		if err := visit(segment); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// newSteps allocates the longest segment. Each step's After is the next one's Before.
func (p *Path) newSteps() []Step {
	arch := p.Final.Arch
	steps, before := make([]Step, min(p.Every, p.Schedule.Steps)), New(arch)
	for s := range steps {
		steps[s] = Step{Before: before, After: New(arch), Mean: New(arch)}
		if p.Schedule.Adam {
			steps[s].Scales = make([]float64, len(before.Params))
		}
		if p.Problem.Lambda > 0 {
			steps[s].Penalty = New(arch)
		}
		before = steps[s].After
	}
	return steps
}

// complete fills in the step by which o has just moved the parameters.
func (p *Path) complete(s Step, o *optimiser) {
	copy(s.After.Params, o.Params)
	simd.Scale(s.Mean.Params, 0.5, s.Before.Params)
	simd.Axpy(0.5, s.After.Params, s.Mean.Params)
	if s.Penalty != nil {
		clear(s.Penalty.Params)
		p.Problem.addPenalty(0, s.Before, s.Penalty)
	}
	if s.Scales == nil {
		return
	}
	// Adam's running mean is (1 − β₁)·v.
	rate := o.Rate / (1 - o.Decay1) * (1 - o.Momentum)
	simd.Scale(s.Scales, 1/(1-o.Decay2), o.Square)
	simd.Sqrt(s.Scales, s.Scales)
	for i, root := range s.Scales {
		s.Scales[i] = rate / (root + epsilon)
	}
}

// checkArrival compares replayed parameters with checkpoint k, or past the last with the final ones. They are equal on
// the kind of processor that trained them. On another they differ by rounding, which unstable training can amplify.
func (p *Path) checkArrival(k int, params []float64) error {
	const tolerance = 1e-9
	want := p.Final.Params
	if k < len(p.Checkpoints) {
		want = p.Checkpoints[k].Params
	}
	distance := floats.Distance(params, want, math.Inf(1))
	if distance <= tolerance*floats.Norm(want, math.Inf(1)) && !floats.HasNaN(params) {
		return nil
	}
	return errors.New("replaying the training does not give the recorded weights, because it ran on another kind of " +
		"processor or a function of yours has changed its answers: fit the machine again here")
}
