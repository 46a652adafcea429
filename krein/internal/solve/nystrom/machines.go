package nystrom

import (
	"context"
	"errors"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Penalty is Positive·‖w₊‖² + Negative·‖w₋‖², for the weights on the two kinds of axis. It is added to the
// weighted mean of a loss of ⟨w, φ⟩ + b, where b is 0 unless Intercept is set.
type Penalty struct {
	Positive, Negative float64
	Intercept          bool
}

// Targets gives what each of Count scores should be on each row.
type Targets struct {
	Count int
	At    func(score, row int) float64
}

// On returns a row for each score, and a column for each of the given rows.
func (y Targets) On(rows []int) linalg.Matrix {
	targets := linalg.New(y.Count, len(rows))
	for c := range y.Count {
		for i, row := range rows {
			targets.Set(c, i, y.At(c, row))
		}
	}
	return targets
}

// Machine gives score c of a sample x as Σⱼ Coefficients(c, j)·K(x, zⱼ) + Intercepts[c].
type Machine struct {
	Coefficients linalg.Matrix
	Intercepts   []float64
}

// diagonal returns the penalty on each entry of (w, b), for the weighted sum of the loss.
func (m *Map) diagonal(p Penalty, weights []float64) []float64 {
	diagonal, total := make([]float64, m.rank()+1), lists.Sum(weights)
	diagonal[m.rank()] = 1 - m.constant // holds at 0 an intercept that no row moves
	for c, value := range m.Axes.Values {
		diagonal[c] = total * p.Positive
		if value < 0 {
			diagonal[c] = total * p.Negative
		}
	}
	return diagonal
}

// factorise overwrites a with the Cholesky factor of a + diagonal.
func factorise(ctx context.Context, a linalg.Matrix, diagonal []float64) error {
	for i, v := range diagonal {
		a.Row(i)[i] += v
	}
	err := linalg.Cholesky(ctx, a)
	if errors.Is(err, fault.ErrSingular) {
		return errPenaltyLost
	}
	return err
}

var errPenaltyLost = fault.New(fault.ErrSingular, "the penalty is lost in rounding beside the kernel's values: "+
	"raise λ with Regularise, or scale the features")

// solve overwrites b with (LLᵀ)⁻¹b.
func solve(l, b linalg.Matrix) error {
	linalg.SolveCholesky(l, b)
	if _, _, found := b.NonFinite(); found {
		return errors.New("the solution overflows: scale the labels")
	}
	return nil
}

// fit runs a solver on kernel rows, which is quicker, if the landmarks suggest that this is accurate enough. It
// runs it on features if they do not, or if the normal equations turn out singular.
func (m *Map) fit(p Penalty, solver func(*design) (Machine, error)) (Machine, error) {
	if !p.Intercept {
		plain := *m
		plain.centre, plain.constant = make([]float64, len(m.centre)), 0
		m = &plain
	}
	d := m.newDesign(min(p.Positive, p.Negative), roughly)
	machine, err := solver(d)
	if d.toFeatures == nil && errors.Is(err, fault.ErrSingular) {
		return solver(m.newDesign(0, 0))
	}
	return machine, err
}

func (m *Map) newMachine(scores int) Machine {
	return Machine{linalg.New(scores, len(m.centre)), make([]float64, scores)}
}

// SquaredHinge minimises max(0, 1 − y·score)² for targets of ±1. It stops when a step would gain less than
// tolerance times the objective. With ErrNotConverged the machine is usable.
func (m *Map) SquaredHinge(
	ctx context.Context, y Targets, weights []float64, p Penalty, tolerance float64, maxSteps int,
) (Machine, error) {
	return m.fit(p, func(d *design) (Machine, error) { return d.squaredHinge(ctx, y, weights, p, tolerance, maxSteps) })
}

func (d *design) squaredHinge(
	ctx context.Context, y Targets, weights []float64, p Penalty, tolerance float64, maxSteps int,
) (Machine, error) {
	const mostStored = 256 << 20
	rows, n := counted(weights), len(weights)
	if limit.Floats(n, d.block.Cols) <= min(mostStored, float64(limit.Memory(ctx))-Memory(n, len(d.centre))) {
		if err := d.store(ctx); err != nil {
			return Machine{}, err
		}
	}
	all, err := d.squares(ctx, weights, rows, nil)
	if err != nil {
		return Machine{}, err
	}
	machine, counter := d.newMachine(y.Count), progress.Count(ctx, "Newton's method", y.Count)
	defer counter.End()
	var missed error
	for c := range y.Count {
		s := newton{
			design: d, rows: rows, weights: weights, penalty: d.diagonal(p, weights),
			y:     lists.Make(n, func(i int) float64 { return y.At(c, i) }),
			slack: slices.Repeat([]float64{1}, n), change: make([]float64, n),
			w: make([]float64, d.rank()+1), active: rows, sum: all.Clone(),
		}
		err := s.run(progress.Mute(ctx), tolerance, maxSteps)
		if errors.Is(err, fault.ErrNotConverged) {
			missed = err
		} else if err != nil {
			return Machine{}, err
		}
		machine.Intercepts[c] = d.expand(machine.Coefficients.Row(c), s.w)
		counter.Add(1)
	}
	return machine, missed
}
