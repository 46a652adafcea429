package unroll

import (
	"context"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Part returns Σ A(z, i) over the chosen training rows, and b(z) too if offset is set, for each row z of x and each
// output. It runs forwards, and needs no u: the sum is Σ_s ⟨G_s(z), −D_s ⊙ v_s⟩ with only those rows' g in v.
func Part(ctx context.Context, path *neural.Path, chosen []int, offset bool, x rows.Set) (linalg.Matrix, error) {
	arch := path.Final.Arch
	bytes := limit.Floats(path.Every, len(path.Final.Params)) + limit.Floats(x.Len(), arch.Outputs())
	if err := checkMemory(ctx, path, bytes); err != nil {
		return linalg.Matrix{}, err
	}
	sums, err := path.Start().Units(ctx, x, len(arch.Layers))
	if err != nil {
		return sums, err
	}
	if !offset {
		clear(sums.Data)
	}
	tile := min(tileRows(arch), x.Len())
	tiles := parallel.Pieces(x.Len(), tile)
	tapes := lists.Make(parallel.Workers(tiles), func(int) *tape { return newTape(arch, tile) })
	counter := progress.Count(ctx, "Adding contributions", tiles*path.Schedule.Steps)
	defer counter.End()
	mover := newMover(path, chosen, offset)
	return sums, path.Replay(ctx, neural.Forwards, func(steps []neural.Step) error {
		if err := mover.follow(ctx, steps); err != nil {
			return err
		}
		return parallel.ForWorker(ctx, tiles, len(tapes), func(worker, k int) error {
			from, to := k*tile, min(x.Len(), (k+1)*tile)
			tapes[worker].load(x, lists.Span(from, to), steps[0].Before)
			for s := 0; s < len(steps) && ctx.Err() == nil; s++ {
				tapes[worker].addChange(sums.RowRange(from, to), steps[s], mover.moves[s])
			}
			counter.Add(len(steps))
			return ctx.Err()
		})
	})
}

// addChange adds ⟨G, move⟩ for each row and output. The tape holds the rows, evaluated before the step.
func (t *tape) addChange(sums linalg.Matrix, step neural.Step, move *neural.Net) {
	t.secant(step.After, step.Mean)
	for output := range sums.Cols {
		t.backward(step.Mean, func(_ int, delta []float64) { delta[output] = 1 })
		for _, layer := range t.layers {
			if output == 0 || !layer.dense { // a dense pass keeps no state, so its push serves every output
				layer.push(layer.own(move.Weights))
			}
			for i := range sums.Rows {
				sums.Row(i)[output] += layer.along(i)
			}
		}
	}
}

// A mover finds the part of each step that is due to some of the rows.
type mover struct {
	schedule  neural.Schedule
	net       *neural.Net
	objective *neural.Objective // on net, with a share of 0 for the other rows
	velocity  []float64
	moves     []*neural.Net // −D ⊙ v for each step of a segment
}

func newMover(path *neural.Path, chosen []int, penalised bool) *mover {
	p := path.Problem
	p.Shares = make([]float64, len(p.Shares))
	for _, row := range chosen {
		p.Shares[row] = path.Problem.Shares[row]
	}
	if !penalised {
		p.Lambda = 0
	}
	net := neural.New(path.Final.Arch)
	return &mover{
		schedule: path.Schedule, net: net, objective: neural.NewObjective(p, net, path.BatchSize()),
		velocity: slices.Clone(net.Params),
	}
}

// follow sets the moves of the next steps.
func (m *mover) follow(ctx context.Context, steps []neural.Step) error {
	for s, step := range steps {
		copy(m.net.Params, step.Before.Params)
		_, gradient, err := m.objective.Evaluate(ctx, step.Rows)
		if err != nil {
			return err
		}
		simd.Scale(m.velocity, m.schedule.Momentum, m.velocity)
		simd.Axpy(1, gradient, m.velocity)
		if s == len(m.moves) {
			m.moves = append(m.moves, neural.New(m.net.Arch))
		}
		move := m.moves[s].Params
		simd.Scale(move, -m.schedule.Rate, m.velocity)
		for k, scale := range step.Scales {
			move[k] = -scale * m.velocity[k]
		}
	}
	return nil
}
