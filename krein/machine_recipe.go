package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/loss"
	"github.com/kreinlab/kreinlab/krein/internal/risk"
	"github.com/kreinlab/kreinlab/krein/internal/simd"
)

// MachineRecipe is the recipe for a kernel machine f = Σᵢ αᵢ·K(xᵢ, ·) that is fitted on the whole Gram matrix.
// Start one with [Ridge], [KreinRidge], [KreinSquaredHinge], [StabilisedRisk] or [Interpolant]. A setter that
// does not apply to the machine is an error.
//
// Losses are means, weighted by the sample weights. With the squared loss numeric labels are regressed; see
// [MachineRecipe.Classify]. Classes have targets ±1, and three or more are fitted one against the rest.
// Time grows as n³ and memory as n².
type MachineRecipe struct {
	firstError
	method                 machineMethod
	kernel                 Kernel
	loss                   Loss
	lambda, negativeLambda float64 // the second is 0 while it follows the first
	bias, classify         bool
	tolerance              float64
	maxSteps               int
}

// machineMethod names a problem. The names are part of the model file format.
type machineMethod string

const (
	ridgeMethod       machineMethod = "ridge"
	kreinRidgeMethod  machineMethod = "krein ridge"
	kreinHingeMethod  machineMethod = "krein squared hinge"
	stabilisedMethod  machineMethod = "stabilised risk"
	interpolantMethod machineMethod = "interpolant"
)

func (m machineMethod) is(methods ...machineMethod) bool { return slices.Contains(methods, m) }

// name returns the method's title, or "" if there is no such method.
func (m machineMethod) name() string {
	return map[machineMethod]string{
		ridgeMethod: "Kernel ridge", kreinRidgeMethod: "Kreĭn ridge", kreinHingeMethod: "Kreĭn squared hinge",
		stabilisedMethod: "Stabilised risk", interpolantMethod: "Interpolant",
	}[m]
}

func newMachineRecipe(method machineMethod, kernel Kernel, l Loss) MachineRecipe {
	return MachineRecipe{method: method, kernel: kernel, loss: l, lambda: 1e-3, tolerance: 1e-6, maxSteps: 100_000}
}

// Ridge solves (K + NλI)α = y. For a definite kernel that is kernel ridge regression, which minimises the mean
// squared error plus λ‖f‖². For an indefinite one it is the stabilised ridge, a stationary point of the same
// objective; Fit gives [ErrSingular] if an eigenvalue of K is within 0.1% of −Nλ.
//
// Ridge(kernel).Bias().Classify() is the least-squares SVM.
func Ridge(kernel Kernel) MachineRecipe { return newMachineRecipe(ridgeMethod, kernel, SquaredLoss()) }

// KreinRidge minimises the mean squared error plus λ₊‖f₊‖² + λ₋‖f₋‖², after Oglic and Gärtner. f₊ and f₋ are the
// parts of f along the positive and the negative eigenvectors of K. The problem is convex, whatever the kernel.
func KreinRidge(kernel Kernel) MachineRecipe {
	return newMachineRecipe(kreinRidgeMethod, kernel, SquaredLoss())
}

// KreinSquaredHinge is the classifier with the penalty of [KreinRidge] and the loss max(0, 1 − y·f)².
func KreinSquaredHinge(kernel Kernel) MachineRecipe {
	return newMachineRecipe(kreinHingeMethod, kernel, SquaredHingeLoss())
}

// StabilisedRisk is Shilton's problem (5), with the squared, logistic or squared hinge loss:
//
//	minimise (1/N)·Σᵢ L(yᵢ, (Kα)ᵢ) + λ·|αᵀKα|
//
// It descends from α = 0 until the shortest subgradient has fallen by the factor Tolerance, by default 0.001.
// With an indefinite kernel it mostly ends where αᵀKα = 0; see [Machine.SquaredNorms]. The penalty vanishes
// there, so a smaller tolerance fits the training rows ever more closely. To predict well, prefer [KreinSVC].
func StabilisedRisk(kernel Kernel, l Loss) MachineRecipe {
	r := newMachineRecipe(stabilisedMethod, kernel, l)
	r.keep(l.check())
	r.require(slices.Contains([]loss.Kind{loss.Squared, loss.Logistic, loss.SquaredHinge}, l.f.Kind),
		"StabilisedRisk", l, "give SquaredLoss, LogisticLoss or SquaredHingeLoss")
	r.tolerance = 1e-3
	return r
}

// Interpolant is the function of least norm that passes through every label: α = K⁺y, where eigenvalues below
// n·ε·max|λ| in size count as zero. If it misses a label by more than Tolerance times the largest, as it must
// when equal rows have different labels, Fit returns that least-squares fit with [ErrNotConverged].
func Interpolant(kernel Kernel) MachineRecipe {
	return newMachineRecipe(interpolantMethod, kernel, SquaredLoss())
}

// Regularise sets λ > 0, which for a Kreĭn machine is both λ₊ and, unless set apart, λ₋. The default is 0.001.
func (r MachineRecipe) Regularise(lambda float64) MachineRecipe {
	r.require(r.method != interpolantMethod, "Regularise", lambda, "an Interpolant has no penalty: use Ridge")
	r.require(lambda != 0, "Regularise", lambda, "give λ above 0, or use Interpolant for no penalty")
	r.positive("Regularise", lambda)
	r.lambda = lambda
	return r
}

// RegulariseNegative sets λ₋ > 0. As it grows, the negative part of the spectrum is clipped away.
func (r MachineRecipe) RegulariseNegative(lambda float64) MachineRecipe {
	r.require(r.method.is(kreinRidgeMethod, kreinHingeMethod), "RegulariseNegative", lambda, "this applies only to KreinRidge and KreinSquaredHinge")
	r.positive("RegulariseNegative", lambda)
	r.negativeLambda = lambda
	return r
}

// Bias adds a constant b to f, outside the penalty. There is none by default.
func (r MachineRecipe) Bias() MachineRecipe {
	r.require(r.method.is(ridgeMethod, kreinRidgeMethod, kreinHingeMethod), "Bias", "", "this applies only to Ridge, KreinRidge and KreinSquaredHinge")
	r.bias = true
	return r
}

// Classify takes numeric labels as classes under the squared loss. Text labels are always classes.
func (r MachineRecipe) Classify() MachineRecipe {
	r.classify = true
	return r
}

// Tolerance sets when a fit is done: see [StabilisedRisk] and [Interpolant]; for [KreinSquaredHinge] it is how far
// a row may be on the wrong side of the margin for its role. The default is 1e-6 unless stated. The ridges are
// solved directly and have none.
func (r MachineRecipe) Tolerance(tolerance float64) MachineRecipe {
	r.require(!r.method.is(ridgeMethod, kreinRidgeMethod), "Tolerance", tolerance, "a ridge is solved directly: leave it out")
	r.positive("Tolerance", tolerance)
	r.tolerance = tolerance
	return r
}

// MaxSteps bounds the steps of [StabilisedRisk] and [KreinSquaredHinge] for each output. The default is 100,000.
func (r MachineRecipe) MaxSteps(steps int) MachineRecipe {
	r.require(r.method.is(stabilisedMethod, kreinHingeMethod), "MaxSteps", steps, "this applies only to StabilisedRisk and KreinSquaredHinge")
	r.atLeast("MaxSteps", steps, 1)
	r.maxSteps = steps
	return r
}

// Fit fits the machine to data. It gives [ErrTooLarge] if the matrices would not fit in memory, and the model so
// far with [ErrNotConverged] if it misses its tolerance.
func (r MachineRecipe) Fit(ctx context.Context, data *Data) (*Machine, error) {
	if r.method.name() == "" {
		return nil, errors.New("the recipe is the zero value: start one with a constructor such as krein.Ridge(kernel)")
	}
	if err := cmp.Or(r.err, r.kernel.checkTraining(data), data.checkLabelled(), ctx.Err()); err != nil {
		return nil, err
	}
	train, rows := data.counted()
	classes, targets, err := r.targets(train)
	if err = cmp.Or(err, checkDecomposable(ctx, r.method.name(), train.Len())); err != nil {
		return nil, err
	}
	k, err := r.kernel.matrix(ctx, train)
	if err != nil {
		return nil, err
	}
	solution, err := r.solve(ctx, train, k, targets)
	if solution == nil {
		return nil, err
	}
	record := machineRecord{Method: r.method, Classes: classes, Expansion: newExpansion(r.kernel, data, rows, solution.Coefficients, solution.Bias)}
	scores := make([]float64, train.Len())
	for output := range targets.Rows {
		alpha := solution.Coefficients.Row(output)
		linalg.MulVec(scores, k, linalg.NoTrans, alpha)
		if record.SquaredNorms = append(record.SquaredNorms, simd.Dot(alpha, scores)); !finite(record.SquaredNorms[output]) {
			return nil, fmt.Errorf("the coefficients overflowed: scale the features and the labels: %w", ErrDiverged)
		}
	}
	return &Machine{record}, err
}

// targets returns a row of targets for each output.
func (r MachineRecipe) targets(train *Data) (classSet, linalg.Matrix, error) {
	if !r.classify && !r.loss.needsClasses() && train.labels == nil {
		return classSet{}, linalg.Wrap(1, train.Len(), train.y), nil
	}
	classes, index, err := train.classify()
	if err != nil {
		return classes, linalg.Matrix{}, err
	}
	count, n := len(classes.Values), train.Len()
	targets := linalg.Wrap(count, n, slices.Repeat([]float64{-1}, count*n))
	for i, class := range index {
		targets.Set(class, i, 1)
	}
	return classes, targets.RowRange(count-classes.scoreColumns(), count), nil
}

func (r MachineRecipe) solve(ctx context.Context, train *Data, k, targets linalg.Matrix) (*risk.Solution, error) {
	p := risk.Problem{K: k, Targets: targets, Weights: train.eachWeight(), Lambda: r.lambda, Intercept: r.bias, Tolerance: r.tolerance, MaxSteps: r.maxSteps}
	p.Spectrum = func(ctx context.Context) (risk.Spectrum, error) {
		return rememberWeighted(ctx, "weighted spectrum", r.kernel, train, func() (risk.Spectrum, error) { return risk.Decompose(ctx, k, p.Weights) })
	}
	solver := risk.Ridge
	switch r.method {
	case ridgeMethod:
		return risk.Ridge(ctx, p)
	case interpolantMethod:
		return risk.Interpolate(ctx, p)
	case stabilisedMethod:
		return risk.Absolute(ctx, p, r.loss.f)
	case kreinHingeMethod:
		solver = risk.SquaredHinge
	}
	// The two penalties are the one penalty λ₊ on a matrix whose negative eigenvalues are scaled by −λ₊/λ₋.
	repaired, err := r.kernel.repaired(ctx, train, k, flipped, r.lambda/cmp.Or(r.negativeLambda, r.lambda))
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

func (r MachineRecipe) String() string {
	text := fmt.Sprintf("%s on %v", r.method.name(), r.kernel)
	if r.method == stabilisedMethod {
		text += fmt.Sprintf(", %v", r.loss)
	}
	if r.method != interpolantMethod {
		text += fmt.Sprintf(", λ = %g", r.lambda)
	}
	if r.negativeLambda > 0 {
		text += fmt.Sprintf(", λ₋ = %g", r.negativeLambda)
	}
	if r.bias {
		text += ", with a bias"
	}
	return text
}
