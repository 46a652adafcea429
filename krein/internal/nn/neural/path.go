package neural

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Path is a finished training run, from which every step can be replayed. Of S steps it keeps about √S checkpoints.
type Path struct {
	Problem     Problem
	Schedule    Schedule // its Steps are those that were taken
	Shuffle     rand.PCG
	Every       int          // the steps from one checkpoint to the next
	Checkpoints []Checkpoint // after 0, Every, 2·Every, … steps
	Final       *Net
}

// Record is Train, and sets p to the path to the parameters that net ends with. It has no checkpoints if training
// failed at the starting weights.
func (p *Path) Record(
	ctx context.Context, net *Net, problem Problem, s Schedule, shuffle rand.PCG, watch func(step int) error,
) ([]float64, error) {
	*p = Path{Problem: problem, Schedule: s, Shuffle: shuffle, Every: 1, Final: net}
	o := newOptimiser(s, net.Params)
	history, err := descend(ctx, net, problem, o, shuffle, func(step int) error {
		if step%p.Every == 0 {
			p.add(o.clone())
		}
		return watch(step)
	})
	p.Schedule.Steps = len(history) - 1
	return history, err
}

// add appends a checkpoint. A run may stop at any step, so the spacing doubles as the run grows.
func (p *Path) add(c Checkpoint) {
	p.Checkpoints = append(p.Checkpoints, c)
	if len(p.Checkpoints) <= 2*p.Every {
		return
	}
	var kept []Checkpoint
	for k := 0; k < len(p.Checkpoints); k += 2 {
		kept = append(kept, p.Checkpoints[k])
	}
	p.Checkpoints, p.Every = kept, 2*p.Every
}

// PathCopies bounds how many vectors of parameters a Path holds, for a run of up to the given steps.
func PathCopies(steps int) int { return 3 * (int(math.Sqrt(2*float64(steps))) + 2) }

// Start returns the network before the first step.
func (p *Path) Start() *Net { return Wrap(p.Final.Arch, p.Checkpoints[0].Params) }

// BatchSize returns the number of rows in each step.
func (p *Path) BatchSize() int { return batchSize(p.Problem.X.Len(), p.Schedule.Batch) }

// Validate returns an error if a loaded path is inconsistent.
func (p *Path) Validate() error {
	s, n := p.Schedule, p.Problem.X.Len()
	if s.Steps < 0 || s.Batch < 0 || !(s.Rate > 0) || !(s.Momentum >= 0 && s.Momentum < 1) {
		return errors.New("the training schedule is out of range")
	}
	if n == 0 || p.Problem.X.Width() != p.Final.Inputs() || len(p.Problem.Shares) != n {
		return errors.New("the training rows do not fit the network")
	}
	if !(p.Problem.Lambda >= 0 && p.Problem.Norm >= 1) {
		return errors.New("the regulariser is out of range")
	}
	if err := p.validateTargets(); err != nil {
		return err
	}
	if p.Every < 1 || len(p.Checkpoints) != s.Steps/p.Every+1 {
		return fmt.Errorf("%d checkpoints do not span %d steps", len(p.Checkpoints), s.Steps)
	}
	o := newOptimiser(s, p.Final.Params)
	for _, c := range p.Checkpoints {
		if len(c.Params) != len(o.Params) || len(c.Mean) != len(o.Mean) || len(c.Square) != len(o.Square) {
			return errors.New("a checkpoint does not fit the network")
		}
	}
	return nil
}

func (p *Path) validateTargets() error {
	y, outputs := p.Problem.Y, float64(p.Final.Outputs())
	if targets := p.Problem.Targets; targets.Rows > 0 {
		if targets.Rows != p.Problem.X.Len() || targets.Cols != p.Final.Outputs() || y != nil {
			return errors.New("the training targets do not fit the network")
		}
		return nil
	}
	noClass := func(v float64) bool { return v < 0 || v >= outputs }
	if len(y) != p.Problem.X.Len() || outputs > 1 && slices.ContainsFunc(y, noClass) {
		return errors.New("the training labels do not fit the network")
	}
	return nil
}

// dealers returns the state of the batches at each checkpoint.
func (p *Path) dealers(ctx context.Context) ([]batches, error) {
	b := newBatches(p.Problem.X.Len(), p.Schedule.Batch, p.Shuffle)
	states := make([]batches, len(p.Checkpoints))
	for k := range states {
		states[k] = *b
		if b.size < len(b.order) {
			states[k].order = slices.Clone(b.order)
		}
		for range p.Every {
			b.next()
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return states, nil
}
