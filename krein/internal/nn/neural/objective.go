package neural

import (
	"context"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/loss"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Problem is Σ cᵢ·L(yᵢ, o(xᵢ)) + (λ/d)·Σ_q ‖W_q‖²_p over the d weight matrices: Shilton's (2) when cᵢ = 1/N.
type Problem struct {
	X       rows.Set
	Y       []float64     // as loss.Func.Row takes them
	Targets linalg.Matrix // in place of Y, a column for each output of a regression with several
	Shares  []float64     // cᵢ, which sum to 1
	Loss    loss.Func
	Lambda  float64
	Norm    float64 // p ≥ 1
}

// rowLoss returns the loss of a training row, and sets slope to its gradient in the outputs.
func (p *Problem) rowLoss(slope, outputs []float64, row int) (value float64) {
	if p.Targets.Rows == 0 {
		return p.Loss.Row(slope, outputs, p.Y[row])
	}
	for k, target := range p.Targets.Row(row) {
		v, s := p.Loss.At(target, outputs[k])
		value, slope[k] = value+v, s
	}
	return value
}

// Objective evaluates a Problem at one network's current parameters, reusing its memory between calls.
type Objective struct {
	Problem
	net      *Net
	gradient *Net
	// meanLoss returns the loss on a batch, and sets gradient to its gradient.
	meanLoss func(ctx context.Context, p *Problem, batch []int) (float64, error)
}

// Shards returns into how many parts a batch is cut. It depends on the work and not on the machine, so
// that sums come out the same on any number of cores.
func (a Arch) Shards(batch int) int {
	const most, leastWork, mostFloats, largeNetwork = 16, 1 << 15, 1 << 25, 1 << 17
	size, work, shards, leastRows := a.Size(), a.Work(), 1, 160.0
	if size > largeNetwork {
		leastRows = 320 // each shard's gradient is then cleared and summed outside the cache
	}
	if work > size { // a shared weight is used many times by each row
		leastRows = max(8, leastRows*size/work)
	}
	for next := 2; next <= most; next *= 2 {
		each := float64(batch / next)
		if each < leastRows || each*work < leastWork || float64(next)*size > mostFloats {
			break
		}
		shards = next
	}
	return shards
}

// NewObjective prepares for batches of up to the given number of rows.
func NewObjective(p Problem, net *Net, batch int) *Objective {
	return newObjective[float64](p, net, batch)
}

// newObjective takes the network's passes in the precision T. The loss and the regulariser stay in float64.
func newObjective[T linalg.Float](p Problem, net *Net, batch int) *Objective {
	b := newBackprop[T](net, batch)
	return &Objective{p, net, Wrap(net.Arch, b.total), b.meanLoss}
}

// Evaluate returns the objective and its gradient, estimated without bias from the given rows. The
// gradient is valid until the next call.
func (o *Objective) Evaluate(ctx context.Context, batch []int) (float64, []float64, error) {
	value, err := o.meanLoss(ctx, &o.Problem, batch)
	if err != nil {
		return 0, nil, err
	}
	return o.addPenalty(value, o.net, o.gradient), o.gradient.Params, nil
}

// addPenalty returns value plus the regulariser at net, and adds the regulariser's gradient to gradient.
func (p *Problem) addPenalty(value float64, net, gradient *Net) float64 {
	if p.Lambda > 0 {
		share := p.Lambda / float64(len(net.Weights))
		for q := range net.Weights {
			value += share * squaredNorm(net.Weights[q].unbiased(), p.Norm, gradient.Weights[q].unbiased(), share)
		}
	}
	return value
}

// squaredNorm returns ‖w‖²_p, taken over the entries, and adds scale times its gradient to gradient.
func squaredNorm(w linalg.Matrix, p float64, gradient linalg.Matrix, scale float64) float64 {
	if p == 2 {
		sum := 0.0
		for i := range w.Rows {
			sum += simd.Dot(w.Row(i), w.Row(i))
			simd.Axpy(2*scale, w.Row(i), gradient.Row(i))
		}
		return sum
	}
	top, sum := linalg.MaxAbs(w), 0.0
	if top == 0 {
		return 0
	}
	// Relative to the largest entry no power overflows, and p = ∞ needs no case of its own.
	for i := range w.Rows {
		for _, v := range w.Row(i) {
			sum += math.Pow(math.Abs(v)/top, p)
		}
	}
	norm := top * math.Pow(sum, 1/p)
	factor := 2 * scale * norm * math.Pow(sum, 1/p-1)
	for i := range w.Rows {
		for j, v := range w.Row(i) {
			if v != 0 {
				gradient.Row(i)[j] += math.Copysign(factor*math.Pow(math.Abs(v)/top, p-1), v)
			}
		}
	}
	return norm * norm
}
