package ridge

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/basis"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
	"github.com/kreinlab/kreinlab/krein/internal/solve/nystrom"
	"github.com/kreinlab/kreinlab/krein/internal/solve/penalised"
)

// fitted is a solution on the training rows listed in members, whose Gram matrix is k.
type fitted struct {
	members      []int
	k            linalg.Matrix
	coefficients linalg.Matrix // nil Data if the fit failed
	biases       []float64
}

// Fit fits the machine to data that suits the kernel. It returns a model only if that is usable.
func Fit(ctx context.Context, o Options, data *dataset.Set) (*Model, error) {
	classes, targets, err := o.targets(data)
	if err != nil {
		return nil, err
	}
	if err := o.CheckMemory(ctx, data.Len(), len(data.CountedRows()), targets.Count); err != nil {
		return nil, err
	}
	solve := o.exactly
	if o.Method.IsNystrom() {
		solve = o.throughLandmarks
	}
	f, err := solve(ctx, data, targets)
	if f.coefficients.Data == nil {
		return nil, err
	}
	norms, scores := make([]float64, targets.Count), make([]float64, len(f.members))
	for c := 0; c < len(norms) && ctx.Err() == nil; c++ {
		linalg.MulVec(scores, f.k, linalg.NoTrans, f.coefficients.Row(c))
		norms[c] = simd.Dot(f.coefficients.Row(c), scores)
	}
	if !check.AllFinite(norms) {
		return nil, fmt.Errorf("the coefficients overflowed: scale the features and the labels: %w", fault.ErrDiverged)
	}
	saturation, cancelled := gram.TrainingSaturation(ctx, o.Kernel, data)
	if cancelled != nil {
		return nil, cancelled
	}
	expansion := basis.NewExpansion(o.Kernel, data, f.members, f.coefficients, f.biases)
	return &Model{o.Method, classes, expansion, norms, saturation, data.Outputs}, err
}

// targets returns the labels or targets in regression, and otherwise ±1 for each class against the rest.
func (o Options) targets(data *dataset.Set) (dataset.Classes, nystrom.Targets, error) {
	if !o.Classify && data.Text == nil {
		y, err := data.TargetMatrix()
		label := func(score, row int) float64 { return y.At(row, score) }
		return dataset.Classes{}, nystrom.Targets{Count: y.Cols, At: label}, err
	}
	classes, index, err := data.Classify()
	first := len(classes.Values) - classes.ScoreColumns() // of two classes, only the second has a score
	return classes, nystrom.Targets{Count: classes.ScoreColumns(), At: func(score, row int) float64 {
		if index[row] == first+score {
			return 1
		}
		return -1
	}}, err
}

func (o Options) throughLandmarks(ctx context.Context, data *dataset.Set, y nystrom.Targets) (fitted, error) {
	weights := data.EachWeight()
	b, features, err := o.Landmarks.Build(ctx, o.Kernel, data, weights)
	if err != nil {
		return fitted{}, err
	}
	var m nystrom.Machine
	penalty := nystrom.Penalty{Positive: o.Lambda, Negative: cmp.Or(o.NegativeLambda, o.Lambda), Intercept: o.Bias}
	if err := features.Spectrum.Check(ctx, o.Kernel, b.Samples, y.On(b.Index), o.Lambda); err != nil {
		return fitted{}, err
	}
	if o.Method == NystromHinge {
		m, err = features.SquaredHinge(ctx, y, weights, penalty, o.Tolerance, o.MaxSteps)
	} else {
		m, err = features.Ridge(ctx, y, weights, penalty)
	}
	return fitted{b.Index, features.LandmarkGram(), m.Coefficients, m.Intercepts}, err
}

func (o Options) exactly(ctx context.Context, data *dataset.Set, y nystrom.Targets) (fitted, error) {
	train, members := data.Counted()
	k, err := gram.TrainingMatrix(ctx, o.Kernel, train)
	if err != nil {
		return fitted{}, err
	}
	solution, err := o.solve(ctx, train, k, y.On(members))
	if solution == nil {
		return fitted{}, err
	}
	return fitted{members, k, solution.Coefficients, solution.Bias}, err
}

func (o Options) solve(ctx context.Context, train *dataset.Set, k, targets linalg.Matrix) (*penalised.Solution, error) {
	p := penalised.Problem{
		K: k, Targets: targets, Weights: train.EachWeight(), Lambda: o.Lambda, Intercept: o.Bias,
		Tolerance: o.Tolerance, MaxSteps: o.MaxSteps,
	}
	p.Spectrum = func(ctx context.Context) (penalised.Spectrum, error) {
		decompose := func() (penalised.Spectrum, error) { return penalised.Decompose(ctx, k, p.Weights) }
		return gram.RememberWeighted("weighted spectrum", o.Kernel, train, decompose)
	}
	solver := penalised.Ridge
	switch o.Method {
	case Ridge:
		return penalised.Ridge(ctx, p)
	case Interpolant:
		return penalised.Interpolate(ctx, p)
	case Stabilised:
		return o.stabilised(ctx, train, p)
	case KreinHinge:
		solver = penalised.SquaredHinge
	}
	// The two penalties are the one penalty λ₊ on a matrix whose negative eigenvalues are scaled by −λ₊/λ₋.
	ratio := o.Lambda / cmp.Or(o.NegativeLambda, o.Lambda)
	repaired, err := spectral.RepairWhole(ctx, o.Kernel, train, k, spectral.Flipped, ratio)
	if err != nil {
		return nil, err
	}
	p.K, p.Spectrum = repaired.Matrix, nil
	solution, err := solver(ctx, p)
	if solution != nil {
		repaired.Restore(solution.Coefficients)
	}
	return solution, err
}

// stabilised runs penalised.Absolute, which drops the eigenvalues within rounding error. It first checks that
// no feature would be lost with them.
func (o Options) stabilised(ctx context.Context, train *dataset.Set, p penalised.Problem) (*penalised.Solution, error) {
	spectrum, err := p.Spectrum(ctx)
	if err != nil {
		return nil, err
	}
	if err := spectrum.Check(ctx, o.Kernel, train.Samples, p.Targets, o.Lambda); err != nil {
		return nil, err
	}
	p.Spectrum = func(context.Context) (penalised.Spectrum, error) { return spectrum, nil }
	return penalised.Absolute(ctx, p, o.Loss)
}
