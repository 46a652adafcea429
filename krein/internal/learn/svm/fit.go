package svm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/basis"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/solve/smo"
)

// Fit solves the problem on data that suits the kernel. It returns a model only if that is usable.
func Fit(ctx context.Context, o Options, data *dataset.Set) (*Model, error) {
	check := data.CheckLabelled
	if o.Method.Is(OneClass) {
		check = data.CheckWeighted
	}
	if err := check(); err != nil {
		return nil, err
	}
	f := &fit{Options: o, all: data, model: Model{Method: o.Method}}
	f.train, f.rows = data.Counted()
	run := f.oneFunction
	if o.Method.Classifies() {
		run = f.oneAgainstOne
	}
	err := run(ctx)
	if f.model.Expansion.Biases == nil {
		return nil, err
	}
	saturation, cancelled := gram.TrainingSaturation(ctx, f.Kernel, f.train)
	if cancelled != nil {
		return nil, cancelled
	}
	f.model.Saturation = saturation
	return new(f.model), err
}

// fit is the state of a fit in progress.
type fit struct {
	Options
	all, train *dataset.Set // the caller's data, and its rows of positive weight
	rows       []int        // the latter's numbers in the former
	source     gram.Source
	restore    func(coefficients linalg.Matrix) // of the repair, if there is one
	model      Model
}

// prepareMatrix sets the matrix to solve on. It comes after the cheap checks, as it may take long.
func (f *fit) prepareMatrix(ctx context.Context) (err error) {
	if f.Method.Repair == spectral.Unrepaired {
		f.source, err = gram.TrainingSource(ctx, f.Kernel, f.train)
		return err
	}
	if f.Rank > 0 {
		return f.flipLowest(ctx)
	}
	repaired, err := spectral.RepairTraining(ctx, f.Kernel, f.train, f.Method.Repair)
	f.source, f.restore = gram.FromMatrix(repaired.Matrix), repaired.Restore
	return err
}

// options returns the settings for each of several solvers that run at once.
func (f *fit) options(ctx context.Context, solvers int) smo.Options {
	megabytes := min(int64(f.CacheMB), limit.Memory(ctx)/4>>20)
	if f.Rank > 0 { // the eigenvectors take the rest
		megabytes /= 4
	}
	return smo.Options{
		Tolerance: f.Tolerance, MaxSteps: f.MaxSteps, NoShrinking: f.NoShrinking,
		CacheBytes: megabytes << 20 / int64(solvers),
	}
}

// oneFunction fits a machine that is one function: a regression or a one-class SVM.
func (f *fit) oneFunction(ctx context.Context) (err error) {
	var y []float64
	if f.Method.Is(OneClass) {
		f.model.Classes = OutsideAndInside()
	} else if y, err = f.train.Targets(); err != nil {
		return err
	}
	if err := f.CheckMemory(ctx, f.train.Len(), 0); err != nil {
		return err
	}
	if err := f.prepareMatrix(ctx); err != nil {
		return err
	}
	var solution *smo.Solution
	weights, options := f.train.EachWeight(), f.options(ctx, 1)
	switch f.Method.Problem {
	case OneClass:
		solution, err = smo.OneClass(ctx, f.source, weights, f.Nu, options)
		if solution != nil && f.Method.Repair == spectral.Shifted {
			err = cmp.Or(f.encloseUnshifted(ctx, solution, weights), err)
		}
	case NuSVR:
		solution, f.model.Epsilon, err = smo.NuRegress(ctx, f.source, y, weights, f.C, f.Nu, options)
	case EpsilonSVR:
		f.model.Epsilon = f.Epsilon
		solution, err = smo.Regress(ctx, f.source, y, weights, f.C, f.Epsilon, options)
	}
	if solution != nil {
		f.model.Objectives, f.model.Steps = []float64{solution.Objective}, solution.Steps
		f.keepWhole(linalg.Wrap(1, f.train.Len(), solution.Coefficients), []float64{solution.Bias})
	}
	return err
}

// encloseUnshifted corrects the bias of a one-class machine that was solved with a shift. The shift raised each
// support vector's own score, but the model predicts without it, which would leave most rows outside.
func (f *fit) encloseUnshifted(ctx context.Context, solution *smo.Solution, weights []float64) error {
	original, err := gram.TrainingSource(ctx, f.Kernel, f.train)
	if err != nil {
		return err
	}
	scores, err := solution.Scores(ctx, original)
	lowest := math.Inf(1)
	for i, score := range scores {
		if solution.Coefficients[i] < weights[i] {
			lowest = min(lowest, score)
		}
	}
	solution.Enclose(lowest, f.source.Diagonal())
	return err
}

// OutsideAndInside returns the classes of a one-class SVM.
func OutsideAndInside() dataset.Classes { return dataset.Classes{Values: []float64{-1, 1}} }

// keepWhole records functions whose coefficients are given for every training row.
func (f *fit) keepWhole(coefficients linalg.Matrix, biases []float64) {
	f.model.Support = lists.Pick(f.rows, basis.UsedColumns(coefficients))
	if f.model.Truncation != nil {
		f.measureShift(coefficients)
	}
	if f.restore != nil {
		f.restore(coefficients)
	}
	f.model.Expansion = basis.NewExpansion(f.Kernel, f.all, f.rows, coefficients, biases)
	// A support vector whose restored coefficient cancels exactly is not in the model.
	f.model.Support = slices.DeleteFunc(f.model.Support, func(i int) bool {
		_, kept := slices.BinarySearch(f.model.Expansion.Basis.Index, i)
		return !kept
	})
}
