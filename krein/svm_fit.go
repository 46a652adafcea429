package krein

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/gram"
	"github.com/kreinlab/kreinlab/krein/internal/limit"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
	"github.com/kreinlab/kreinlab/krein/internal/smo"
	"github.com/kreinlab/kreinlab/krein/internal/svmfile"
)

// Fit solves the machine's dual problem on data. If the solver stalls or runs out of steps, which mostly means
// that the features need scaling, it returns the model so far with [ErrNotConverged].
func (r SVMRecipe) Fit(ctx context.Context, data *Data) (*SVM, error) {
	if r.method.name() == "" {
		return nil, errors.New("the recipe is the zero value: start one with a constructor such as krein.SVC(kernel)")
	}
	if err := cmp.Or(r.err, r.kernel.checkTraining(data), ctx.Err()); err != nil {
		return nil, err
	}
	labelled := data
	if r.method.is(svmfile.OneClass) {
		labelled = data.WithLabels(make([]float64, data.Len()))
	}
	if err := labelled.checkLabelled(); err != nil {
		return nil, err
	}
	fit := &svmFit{SVMRecipe: r, all: data, record: svmRecord{Method: r.method}}
	fit.train, fit.rows = data.counted()
	run := fit.single
	if r.method.classifies() {
		run = fit.oneAgainstOne
	}
	err := run(ctx)
	if fit.record.Expansion.Biases == nil {
		return nil, err
	}
	return &SVM{fit.record}, err
}

// svmFit is a fit under way.
type svmFit struct {
	SVMRecipe
	all, train *Data // the caller's data, and its rows of positive weight
	rows       []int // the latter's numbers in the former
	source     gram.Source
	restore    func(coefficients linalg.Matrix) // of the repair, if there is one
	record     svmRecord
}

// prepareMatrix sets the matrix to solve on. It comes after the cheap checks, as it may take long.
func (f *svmFit) prepareMatrix(ctx context.Context) (err error) {
	if f.method.Repair == unrepaired {
		f.source, err = f.kernel.source(ctx, f.train)
		return err
	}
	if err := checkDecomposable(ctx, f.method.name(), f.train.Len()); err != nil {
		return err
	}
	m, err := f.kernel.matrix(ctx, f.train)
	if err != nil {
		return err
	}
	repaired, err := f.kernel.repaired(ctx, f.train, m, f.method.Repair, 1)
	f.source, f.restore = gram.FromMatrix(repaired.Matrix), repaired.Restore
	return err
}

// options returns the settings for each of several solvers that run at once.
func (f *svmFit) options(ctx context.Context, solvers int) smo.Options {
	megabytes := min(int64(f.cacheMB), limit.Memory(ctx)/4>>20)
	return smo.Options{
		Tolerance: f.tolerance, MaxSteps: f.maxSteps, NoShrinking: f.noShrinking, CacheBytes: megabytes << 20 / int64(solvers),
		BreakTiesAsLIBSVM: f.kernel.isPrecomputed() && f.method == svmMethod{Problem: svmfile.CSVC},
	}
}

// single fits a machine that is one function: a regression or a one-class SVM.
func (f *svmFit) single(ctx context.Context) (err error) {
	var y []float64
	if f.method.is(svmfile.OneClass) {
		f.record.Classes = outsideAndInside()
	} else if y, err = f.train.targets(); err != nil {
		return err
	}
	if err := f.prepareMatrix(ctx); err != nil {
		return err
	}
	var solution *smo.Solution
	switch weights, options := f.train.eachWeight(), f.options(ctx, 1); f.method.Problem {
	case svmfile.OneClass:
		solution, err = smo.OneClass(ctx, f.source, weights, f.nu, options)
	case svmfile.NuSVR:
		solution, f.record.Epsilon, err = smo.NuRegress(ctx, f.source, y, weights, f.c, f.nu, options)
	default:
		f.record.Epsilon = f.epsilon
		solution, err = smo.Regress(ctx, f.source, y, weights, f.c, f.epsilon, options)
	}
	if solution != nil {
		f.record.Objectives, f.record.Steps = []float64{solution.Objective}, solution.Steps
		f.keepWhole(linalg.Wrap(1, f.train.Len(), solution.Coefficients), []float64{solution.Bias})
	}
	return err
}

// outsideAndInside returns the classes of a one-class SVM.
func outsideAndInside() classSet { return classSet{Values: []float64{-1, 1}} }

// keepWhole records functions whose coefficients are given for every training row.
func (f *svmFit) keepWhole(coefficients linalg.Matrix, biases []float64) {
	f.record.Support = rows.Pick(f.rows, usedColumns(coefficients))
	if f.restore != nil {
		f.restore(coefficients)
	}
	f.record.Expansion = newExpansion(f.kernel, f.all, f.rows, coefficients, biases)
	// A support vector whose restored coefficient cancels exactly is not in the model.
	f.record.Support = slices.DeleteFunc(f.record.Support, func(i int) bool {
		_, kept := slices.BinarySearch(f.record.Expansion.Basis.Index, i)
		return !kept
	})
}
