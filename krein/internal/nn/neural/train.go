package neural

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Schedule says how to descend.
type Schedule struct {
	Steps     int
	Batch     int // rows a step; 0 for all
	Rate      float64
	Momentum  float64 // Adam's β₁ under Adam
	Adam      bool
	Tolerance float64 // stop once the gradient's norm is at most this; 0 never stops early
	Float32   bool    // take the forward and backward passes in single precision
}

const task = "Training"

// Train changes net in place. It returns the objective before each step taken, and after the last.
// It calls watch with the number of steps done, whenever the parameters have proved finite.
//
// On divergence net holds the last parameters at which the objective was finite.
func Train(
	ctx context.Context, net *Net, p Problem, s Schedule, shuffle rand.PCG, watch func(step int) error,
) ([]float64, error) {
	return descend(ctx, net, p, newOptimiser(s, net.Params), shuffle, watch)
}

// descend is Train with an optimiser whose state the caller can watch too.
func descend(
	ctx context.Context, net *Net, p Problem, optimiser *optimiser, shuffle rand.PCG, watch func(step int) error,
) ([]float64, error) {
	s := optimiser.Schedule
	batches := newBatches(p.X.Len(), s.Batch, shuffle)
	prepare := NewObjective
	if s.Float32 {
		prepare = newObjective[float32]
	}
	objective := prepare(p, net, batches.size)
	lastFinite := slices.Clone(net.Params)
	var history []float64
	var reported time.Time
	defer progress.End(ctx, task)

	for step := 0; ; step++ {
		value, gradient, err := objective.Evaluate(ctx, batches.next())
		if err != nil {
			return history, err
		}
		norm := math.Sqrt(simd.Dot(gradient, gradient))
		const blowUp = 1e30
		finite := math.Abs(value)+norm < math.Inf(1)
		if !finite || step > 0 && value > blowUp*(1+math.Abs(history[0])) {
			copy(net.Params, lastFinite)
			return history, diverged(step, s)
		}
		history = append(history, value)
		if err := watch(step); err != nil {
			return history, err
		}
		settled := s.Tolerance > 0 && norm <= s.Tolerance
		last := settled || step == s.Steps
		if last || time.Since(reported) > 10*time.Millisecond {
			reported = time.Now()
			event := progress.Event{Task: task, Done: step, Total: s.Steps, Loss: value, HasLoss: true}
			if last {
				event.Total = step
			}
			progress.Report(ctx, event)
		}
		switch {
		case settled, step == s.Steps && s.Tolerance == 0:
			return history, nil
		case step == s.Steps:
			return history, fault.New(fault.ErrNotConverged,
				"after %d steps the gradient's norm is %.3g, above the tolerance %g: "+
					"take more Steps or change the Rate", step, norm, s.Tolerance)
		}
		copy(lastFinite, net.Params)
		optimiser.step(gradient)
	}
}

func diverged(step int, s Schedule) error {
	err := fmt.Errorf("training diverged at step %d: the learning rate %g is too high for this data; "+
		"lower the Rate, or standardise the features", step, s.Rate)
	if step == 0 {
		err = fmt.Errorf("the loss or its gradient overflows at the starting weights: " +
			"standardise the features and labels, or use a bounded activation")
	}
	if s.Float32 {
		err = fmt.Errorf("%w (with Float32, numbers overflow at %.1e)", err, math.MaxFloat32)
	}
	return fault.New(fault.ErrNotConverged, "%w", fault.New(fault.ErrDiverged, "%w", err))
}
