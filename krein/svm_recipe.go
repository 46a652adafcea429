package krein

import (
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/svmfile"
)

// SVMRecipe is the recipe for a support vector machine. Start one with [SVC], [KreinSVC], [NuSVC], [SVR],
// [KreinSVR], [NuSVR] or [OneClassSVM]. A setter that does not apply to the machine is an error.
//
// A row's sample weight multiplies its C. Three or more classes are fitted one against one.
type SVMRecipe struct {
	firstError
	method         svmMethod
	kernel         Kernel
	c, nu, epsilon float64
	tolerance      float64
	maxSteps       int
	cacheMB        int
	noShrinking    bool
	balanced       bool
	classWeights   []classWeight
	calibrated     bool
	seed           uint64
}

type classWeight struct {
	label  string
	weight float64
}

// svmMethod is a problem, by its name in LIBSVM, and the repair of the matrix that it is solved on.
type svmMethod struct {
	Problem string     `json:"problem"`
	Repair  repairKind `json:"repair,omitempty"`
}

func (m svmMethod) is(problems ...string) bool { return slices.Contains(problems, m.Problem) }
func (m svmMethod) classifies() bool           { return m.is(svmfile.CSVC, svmfile.NuSVC) }
func (m svmMethod) hasC() bool                 { return m.is(svmfile.CSVC, svmfile.EpsilonSVR, svmfile.NuSVR) }
func (m svmMethod) hasNu() bool                { return m.is(svmfile.NuSVC, svmfile.NuSVR, svmfile.OneClass) }

// name returns the method's title, or "" if there is no such method.
func (m svmMethod) name() string {
	problem, known := map[string]string{
		svmfile.CSVC: "SVM", svmfile.NuSVC: "ν-SVM", svmfile.EpsilonSVR: "SVR", svmfile.NuSVR: "ν-SVR", svmfile.OneClass: "One-class SVM",
	}[m.Problem]
	format, repairKnown := map[repairKind]string{
		unrepaired: "%s", flipped: "Kreĭn %s", clipped: "%s, clipped", shifted: "%s, shifted", squared: "%s, squared",
	}[m.Repair]
	if !known || !repairKnown {
		return ""
	}
	return fmt.Sprintf(format, problem)
}

func newSVMRecipe(problem string, kernel Kernel) SVMRecipe {
	return SVMRecipe{method: svmMethod{Problem: problem}, kernel: kernel, c: 1, nu: 0.5, epsilon: 0.1, tolerance: 1e-3, cacheMB: 1024}
}

// SVC is the soft-margin classifier, which minimises ½‖f‖² + C·Σᵢ max(0, 1 − yᵢ·(f(xᵢ) + b)).
//
// With an indefinite kernel its solver reaches only a stationary point, often a poor one: use [KreinSVC].
func SVC(kernel Kernel) SVMRecipe { return newSVMRecipe(svmfile.CSVC, kernel) }

// KreinSVC is the classifier of Loosli, Canu and Ong for indefinite kernels: [SVC] with [SVMRecipe.Flip].
// With a definite kernel it gives what SVC does.
func KreinSVC(kernel Kernel) SVMRecipe { return SVC(kernel).Flip() }

// NuSVC is the classifier in which ν takes the place of C. It is an error if ν is more than twice the smaller
// class's share of any pair of classes, or so small that no margin is left.
func NuSVC(kernel Kernel) SVMRecipe { return newSVMRecipe(svmfile.NuSVC, kernel) }

// SVR is regression that minimises ½‖f‖² + C·Σᵢ max(0, |yᵢ − f(xᵢ) − b| − ε).
func SVR(kernel Kernel) SVMRecipe { return newSVMRecipe(svmfile.EpsilonSVR, kernel) }

// KreinSVR is regression for indefinite kernels: [SVR] with [SVMRecipe.Flip].
func KreinSVR(kernel Kernel) SVMRecipe { return SVR(kernel).Flip() }

// NuSVR is [SVR] that chooses ε itself, so that at most the fraction ν of the rows lie outside the tube.
func NuSVR(kernel Kernel) SVMRecipe { return newSVMRecipe(svmfile.NuSVR, kernel) }

// OneClassSVM finds a region that holds all but about the fraction ν of the rows. It ignores labels, and
// predicts +1 inside the region and −1 outside.
func OneClassSVM(kernel Kernel) SVMRecipe { return newSVMRecipe(svmfile.OneClass, kernel) }

// only keeps an error unless the setter applies.
func (r *SVMRecipe) only(applies bool, setter string, value any, machines string) {
	r.require(applies, setter, value, "this applies only to "+machines)
}

// C sets the cost of a margin error, above 0. The default is 1.
func (r SVMRecipe) C(c float64) SVMRecipe {
	r.only(r.method.hasC(), "C", c, "SVC, SVR, NuSVR and their Kreĭn forms; set Nu instead")
	r.positive("C", c)
	r.c = c
	return r
}

// Nu sets ν in (0, 1]: at most this fraction of the rows are margin errors, and at least this fraction are
// support vectors. The default is 0.5.
func (r SVMRecipe) Nu(nu float64) SVMRecipe {
	r.only(r.method.hasNu(), "Nu", nu, "NuSVC, NuSVR and OneClassSVM; set C instead")
	r.require(nu > 0 && nu <= 1, "Nu", nu, "give a number above 0 and at most 1")
	r.nu = nu
	return r
}

// Epsilon sets the size of error that regression ignores, 0 or more. The default is 0.1.
func (r SVMRecipe) Epsilon(epsilon float64) SVMRecipe {
	r.only(r.method.is(svmfile.EpsilonSVR), "Epsilon", epsilon, "SVR and KreinSVR")
	r.nonNegative("Epsilon", epsilon)
	r.epsilon = epsilon
	return r
}

// Tolerance sets the largest violation of the optimality conditions that is accepted. The default is 0.001.
func (r SVMRecipe) Tolerance(tolerance float64) SVMRecipe {
	r.positive("Tolerance", tolerance)
	r.tolerance = tolerance
	return r
}

// MaxSteps bounds the solver's steps on each pair of classes. The default is ten million, or 100 for each
// variable if that is more.
func (r SVMRecipe) MaxSteps(steps int) SVMRecipe {
	r.atLeast("MaxSteps", steps, 1)
	r.maxSteps = steps
	return r
}

// CacheMB bounds the memory, in MiB, for kernel rows that the solver will need again. It affects only speed.
// The default is 1,024; a quarter of the memory limit is never passed.
func (r SVMRecipe) CacheMB(megabytes int) SVMRecipe {
	r.atLeast("CacheMB", megabytes, 0)
	r.cacheMB = megabytes
	return r
}

// Shrinking sets whether the solver puts aside, for a while, rows that seem settled. It is on by default.
func (r SVMRecipe) Shrinking(on bool) SVMRecipe {
	r.noShrinking = !on
	return r
}

// ClassWeight multiplies the weight of each row of one class by a factor above 0. The label is the class's name,
// or its number written out, as in "-1". Fit reports a label that the data lacks.
func (r SVMRecipe) ClassWeight(label string, factor float64) SVMRecipe {
	r.only(r.method.classifies(), "ClassWeight", label, "classifiers")
	r.positive("ClassWeight", factor)
	r.classWeights = append(slices.Clip(r.classWeights), classWeight{label, factor})
	return r
}

// Balanced scales the weights so that every class has the same total, and the sum stays as it was.
func (r SVMRecipe) Balanced() SVMRecipe {
	r.only(r.method.classifies(), "Balanced", "", "classifiers")
	r.balanced = true
	return r
}

// Probabilities calibrates the classifier by Platt's method, on five folds drawn with the given seed, at about
// five times the cost. Fit refuses if a class has fewer than five rows.
//
// The model then predicts the likeliest class, and its scores are log-odds for two classes and logarithms of the
// probabilities for more. [SVM.DecisionValues] still gives the uncalibrated values.
func (r SVMRecipe) Probabilities(seed uint64) SVMRecipe {
	r.only(r.method.classifies(), "Probabilities", seed, "classifiers")
	r.calibrated, r.seed = true, seed
	return r
}

// Flip makes this a Kreĭn machine. With U₋ the eigenvectors of the Gram matrix K below −n·ε·max|λ| and
// P = I − 2U₋U₋ᵀ, it solves the ordinary problem on KP and predicts with the coefficients Pβ̃ and the original
// kernel. All pairs of classes share one P.
//
// Like the other repairs, it takes time of order n³ and memory of order n², or gives [ErrTooLarge].
func (r SVMRecipe) Flip() SVMRecipe { return r.repair("Flip", flipped) }

// Clip is [SVMRecipe.Flip] with P = I − U₋U₋ᵀ, which sets the negative eigenvalues to zero.
func (r SVMRecipe) Clip() SVMRecipe { return r.repair("Clip", clipped) }

// Shift solves on K − λ_min·I if λ_min is negative. New rows need no change, as none is a training row.
func (r SVMRecipe) Shift() SVMRecipe { return r.repair("Shift", shifted) }

// Square solves on K², which takes the similarities for features, and predicts with the coefficients Kβ̃.
func (r SVMRecipe) Square() SVMRecipe { return r.repair("Square", squared) }

func (r SVMRecipe) repair(setter string, kind repairKind) SVMRecipe {
	r.require(r.method.Repair == unrepaired || r.method.Repair == kind, setter, "",
		fmt.Sprintf("this machine already has the repair %q: start from SVC or SVR, and choose one", r.method.Repair))
	r.method.Repair = kind
	return r
}

func (r SVMRecipe) String() string {
	text := fmt.Sprintf("%s on %v", r.method.name(), r.kernel)
	if r.method.hasC() {
		text += fmt.Sprintf(", C = %g", r.c)
	}
	if r.method.hasNu() {
		text += fmt.Sprintf(", ν = %g", r.nu)
	}
	if r.method.is(svmfile.EpsilonSVR) {
		text += fmt.Sprintf(", ε = %g", r.epsilon)
	}
	if r.balanced {
		text += ", balanced"
	}
	for _, w := range r.classWeights {
		text += fmt.Sprintf(", class %s × %g", w.label, w.weight)
	}
	if r.calibrated {
		text += ", with probabilities"
	}
	return text
}
