package krein

import (
	"context"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/learn/svm"
)

// SVMRecipe is the recipe for a support vector machine. Start one with [SVC], [KreinSVC], [NuSVC], [SVR],
// [KreinSVR], [NuSVR] or [OneClassSVM]. A setter that does not apply to the machine is an error.
//
// A row's sample weight multiplies its C. Three or more classes are fitted one against one.
type SVMRecipe struct {
	firstError
	o svm.Options
}

func newSVMRecipe(problem svm.Problem, kernel Kernel) SVMRecipe {
	return SVMRecipe{firstError{kernel.Err()}, svm.Options{
		Method: svm.Method{Problem: problem}, Kernel: kernel.k, C: 1, Nu: 0.5, Epsilon: 0.1, CacheMB: 1024,
	}}
}

// SVC is the soft-margin classifier, which minimises ½‖f‖² + C·Σᵢ max(0, 1 − yᵢ·(f(xᵢ) + b)).
//
// With an indefinite kernel its solver reaches only a stationary point, often a poor one: use [KreinSVC].
func SVC(kernel Kernel) SVMRecipe { return newSVMRecipe(svm.CSVC, kernel) }

// KreinSVC is the classifier of Loosli, Canu and Ong for indefinite kernels: [SVC] with [SVMRecipe.Flip].
// With a definite kernel it gives what SVC does.
func KreinSVC(kernel Kernel) SVMRecipe { return SVC(kernel).Flip() }

// NuSVC is the classifier in which ν takes the place of C. It is an error if ν is more than twice the smaller
// class's share of any pair of classes, or so small that no margin is left.
func NuSVC(kernel Kernel) SVMRecipe { return newSVMRecipe(svm.NuSVC, kernel) }

// SVR is regression that minimises ½‖f‖² + C·Σᵢ max(0, |yᵢ − f(xᵢ) − b| − ε).
func SVR(kernel Kernel) SVMRecipe { return newSVMRecipe(svm.EpsilonSVR, kernel) }

// KreinSVR is regression for indefinite kernels: [SVR] with [SVMRecipe.Flip].
func KreinSVR(kernel Kernel) SVMRecipe { return SVR(kernel).Flip() }

// NuSVR is [SVR] that chooses ε itself, so that at most the fraction ν of the rows lie outside the tube.
func NuSVR(kernel Kernel) SVMRecipe { return newSVMRecipe(svm.NuSVR, kernel) }

// OneClassSVM finds a region that holds all but about the fraction ν of the rows. It ignores labels, and
// predicts +1 inside the region or on its boundary, and −1 outside.
func OneClassSVM(kernel Kernel) SVMRecipe { return newSVMRecipe(svm.OneClass, kernel) }

// only keeps an error unless the setter applies.
func (r *SVMRecipe) only(applies bool, setter string, value any, machines string) {
	r.require(applies, setter, value, "this applies only to "+machines)
}

// C sets the cost of a margin error, above 0. The default is 1.
func (r SVMRecipe) C(c float64) SVMRecipe {
	r.only(r.o.Method.HasC(), "C", c, "SVC, SVR, NuSVR and their Kreĭn forms; set Nu instead")
	r.positive("C", c)
	r.o.C = c
	return r
}

// Nu sets ν in (0, 1]: at most this fraction of the rows are margin errors, and at least this fraction are
// support vectors. The default is 0.5.
func (r SVMRecipe) Nu(nu float64) SVMRecipe {
	r.only(r.o.Method.HasNu(), "Nu", nu, "NuSVC, NuSVR and OneClassSVM; set C instead")
	r.require(nu > 0 && nu <= 1, "Nu", nu, "give a number above 0 and at most 1")
	r.o.Nu = nu
	return r
}

// Epsilon sets the size of error that regression ignores, 0 or more. The default is 0.1.
func (r SVMRecipe) Epsilon(epsilon float64) SVMRecipe {
	r.only(r.o.Method.Is(svm.EpsilonSVR), "Epsilon", epsilon, "SVR and KreinSVR")
	r.nonNegative("Epsilon", epsilon)
	r.o.Epsilon = epsilon
	return r
}

// Tolerance sets the largest violation of the optimality conditions that is accepted. The default is 0.001
// for a problem of ordinary scale, and otherwise follows the scale: in regression it stays between a millionth and a
// thousandth of the labels' spread, and for the ν machines it is at most a thousandth of the starting violation.
func (r SVMRecipe) Tolerance(tolerance float64) SVMRecipe {
	r.positive("Tolerance", tolerance)
	r.o.Tolerance = tolerance
	return r
}

// MaxSteps bounds the solver's steps on each pair of classes. The default is ten million, or 100 for each
// variable if that is more.
func (r SVMRecipe) MaxSteps(steps int) SVMRecipe {
	r.atLeast("MaxSteps", steps, 1)
	r.o.MaxSteps = steps
	return r
}

// CacheMB bounds the memory, in MiB, for kernel rows that the solver will need again. It affects only speed.
// The default is 1,024; a quarter of the memory limit is never passed, and a fit with Rank takes a quarter of that.
// Rows of the linear, RBF and Laplace kernels on up to 128 dense features are as quick to compute again, and are
// not kept.
func (r SVMRecipe) CacheMB(megabytes int) SVMRecipe {
	r.atLeast("CacheMB", megabytes, 0)
	r.o.CacheMB = megabytes
	return r
}

// Shrinking sets whether the solver puts aside, for a while, rows that seem settled. It is on by default.
func (r SVMRecipe) Shrinking(on bool) SVMRecipe {
	r.o.NoShrinking = !on
	return r
}

// ClassWeight multiplies the weight of each row of one class by a factor above 0. The label is the class's name,
// or its number written out, as in "-1". Fit reports a label that the data lacks.
func (r SVMRecipe) ClassWeight(label string, factor float64) SVMRecipe {
	r.only(r.o.Method.Classifies(), "ClassWeight", label, "classifiers")
	r.positive("ClassWeight", factor)
	r.o.ClassWeights = append(slices.Clip(r.o.ClassWeights), svm.ClassWeight{Label: label, Factor: factor})
	return r
}

// Balanced scales the weights so that every class has the same total, and the sum stays as it was.
func (r SVMRecipe) Balanced() SVMRecipe {
	r.only(r.o.Method.Classifies(), "Balanced", "", "classifiers")
	r.o.Balanced = true
	return r
}

// Probabilities calibrates the classifier by Platt's method, on five folds drawn with the given seed, at about
// five times the cost. Fit refuses if a class has fewer than five rows. A higher decision value always gives a higher
// probability. Class weights count, so after Balanced the probabilities are those of equally common classes.
//
// The model then predicts the likeliest class, and its scores are log-odds for two classes and logarithms of the
// probabilities for more. [SVM.DecisionValues] still gives the uncalibrated values.
func (r SVMRecipe) Probabilities(seed uint64) SVMRecipe {
	r.only(r.o.Method.Classifies(), "Probabilities", seed, "classifiers")
	r.o.Calibrated, r.o.Seed = true, seed
	return r
}

// Flip makes this a Kreĭn machine. With U₋ the eigenvectors of the Gram matrix K below −n·ε·max|λ| and
// P = I − 2U₋U₋ᵀ, it solves the ordinary problem on KP and predicts with the coefficients Pβ̃ and the original
// kernel. All pairs of classes share one P.
//
// Like the other repairs, it takes time of order n³ and memory of order n², or gives [ErrTooLarge]. For more
// rows, see [SVMRecipe.Rank].
func (r SVMRecipe) Flip() SVMRecipe { return r.repair("Flip", spectral.Flipped) }

// Clip is [SVMRecipe.Flip] with P = I − U₋U₋ᵀ, which sets the negative eigenvalues to zero.
func (r SVMRecipe) Clip() SVMRecipe { return r.repair("Clip", spectral.Clipped) }

// Shift solves on K − λ_min·I if λ_min is negative. New rows need no change, as none is a training row.
func (r SVMRecipe) Shift() SVMRecipe { return r.repair("Shift", spectral.Shifted) }

// Square solves on K², which takes the similarities for features, and predicts with the coefficients Kβ̃.
func (r SVMRecipe) Square() SVMRecipe { return r.repair("Square", spectral.Squared) }

func (r SVMRecipe) repair(setter string, kind spectral.Repair) SVMRecipe {
	r.require(r.o.Method.Repair == spectral.Unrepaired || r.o.Method.Repair == kind, setter, "",
		fmt.Sprintf("this machine already has the repair %q: start from SVC or SVR, and choose one", r.o.Method.Repair))
	r.o.Method.Repair = kind
	return r
}

// Fit solves the machine's dual problem on data. If the solver stalls or runs out of steps, which mostly means
// that the features need scaling, it returns the model so far with [ErrNotConverged].
func (r SVMRecipe) Fit(ctx context.Context, data *Data) (*SVM, error) {
	r.start(r.o.Method.Name() != "", "krein.SVC(kernel)")
	if err := r.fitKernel(ctx, &r.o.Kernel, data, 0); err != nil {
		return nil, err
	}
	model, err := svm.Fit(ctx, r.o, &data.s)
	if model == nil {
		return nil, err
	}
	return &SVM{*model}, err
}

// String names the machine, its kernel and its parameters.
func (r SVMRecipe) String() string {
	text := fmt.Sprintf("%s on %v", r.o.Method.Name(), Kernel{k: r.o.Kernel})
	if r.o.Method.HasC() {
		text += fmt.Sprintf(", C = %g", r.o.C)
	}
	if r.o.Method.HasNu() {
		text += fmt.Sprintf(", ν = %g", r.o.Nu)
	}
	if r.o.Method.Is(svm.EpsilonSVR) {
		text += fmt.Sprintf(", ε = %g", r.o.Epsilon)
	}
	text += r.describeRank()
	if r.o.Balanced {
		text += ", balanced"
	}
	for _, w := range r.o.ClassWeights {
		text += fmt.Sprintf(", class %s × %g", w.Label, w.Factor)
	}
	if r.o.Calibrated {
		text += ", with probabilities"
	}
	return text
}
