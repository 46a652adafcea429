package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/modelfile"
	"github.com/kreinlab/kreinlab/krein/internal/nystrom"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// NystromMachineRecipe fits f = ⟨w, φ⟩ + b on the features of a [NystromRecipe]. It minimises the mean loss,
// weighted by the sample weights, plus λ₊‖w₊‖² + λ₋‖w₋‖² for the weights on the positive and the negative axes.
// The bias b is always there, and is not penalised.
//
// Classes have targets ±1, and three or more are fitted one against the rest.
type NystromMachineRecipe struct {
	firstError
	features               NystromRecipe
	hinge, classify        bool
	lambda, negativeLambda float64 // the second is 0 while it follows the first
	tolerance              float64
}

// Ridge returns the recipe with the squared loss, which is solved directly. With every row a
// landmark it is KreinRidge(kernel).Bias().
func (r NystromRecipe) Ridge() NystromMachineRecipe {
	return NystromMachineRecipe{firstError: r.firstError, features: r, lambda: 1e-3, tolerance: 1e-10}
}

// SquaredHinge returns the SVM with the loss max(0, 1 − y·f)², solved by Newton's method. With every row a
// landmark it is KreinSquaredHinge(kernel).Bias(). An SVM's C on n rows is λ = 1/(2nC).
func (r NystromRecipe) SquaredHinge() NystromMachineRecipe {
	machine := r.Ridge()
	machine.hinge, machine.classify = true, true
	return machine
}

// Regularise sets λ > 0, which is both λ₊ and, unless set apart, λ₋. The default is 0.001.
func (r NystromMachineRecipe) Regularise(lambda float64) NystromMachineRecipe {
	r.positive("Regularise", lambda)
	r.lambda = lambda
	return r
}

// RegulariseNegative sets λ₋ > 0. As it grows, the negative axes are clipped away.
func (r NystromMachineRecipe) RegulariseNegative(lambda float64) NystromMachineRecipe {
	r.positive("RegulariseNegative", lambda)
	r.negativeLambda = lambda
	return r
}

// Classify takes numeric labels as classes under the squared loss. Text labels are always classes.
func (r NystromMachineRecipe) Classify() NystromMachineRecipe {
	r.classify = true
	return r
}

// Tolerance ends the squared hinge's fit when a Newton step would lower the objective by less than this
// fraction. The default is 1e-10. A ridge is solved directly and has none.
func (r NystromMachineRecipe) Tolerance(tolerance float64) NystromMachineRecipe {
	r.require(r.hinge, "Tolerance", tolerance, "a ridge is solved directly: leave it out")
	r.positive("Tolerance", tolerance)
	r.tolerance = tolerance
	return r
}

// Fit implements [Learner]. Beyond the errors of [NystromRecipe.Fit], it gives [ErrSingular] if λ is lost in
// rounding, and the model so far with [ErrNotConverged] if it misses its tolerance.
func (r NystromMachineRecipe) Fit(ctx context.Context, data *Data) (*NystromMachine, error) {
	if err := cmp.Or(r.err, r.features.check(ctx, data), data.checkLabelled()); err != nil {
		return nil, err
	}
	classes, targets, err := r.targets(data)
	if err != nil {
		return nil, err
	}
	weights := data.eachWeight()
	b, features, err := r.features.build(ctx, data, weights)
	if err != nil {
		return nil, err
	}
	var fitted nystrom.Machine
	if penalty := (nystrom.Penalty{Positive: r.lambda, Negative: cmp.Or(r.negativeLambda, r.lambda)}); r.hinge {
		fitted, err = features.SquaredHinge(ctx, targets, weights, penalty, r.tolerance)
	} else {
		fitted, err = features.Ridge(ctx, targets, weights, penalty)
	}
	if fitted.Intercepts == nil {
		return nil, err
	}
	return &NystromMachine{nystromRecord{r.title(), classes, b, modelfile.Matrix{Matrix: fitted.Coefficients}, fitted.Intercepts}}, err
}

func (r NystromMachineRecipe) targets(data *Data) (classSet, nystrom.Targets, error) {
	if !r.classify && data.labels == nil {
		return classSet{}, nystrom.Targets{Count: 1, At: func(_, row int) float64 { return data.y[row] }}, nil
	}
	classes, index, err := data.classify()
	first := len(classes.Values) - classes.scoreColumns() // of two classes, only the second has a score
	return classes, nystrom.Targets{Count: classes.scoreColumns(), At: func(score, row int) float64 {
		if index[row] == first+score {
			return 1
		}
		return -1
	}}, err
}

func (r NystromMachineRecipe) title() string {
	if r.hinge {
		return "Nyström squared hinge"
	}
	return "Nyström ridge"
}

func (r NystromMachineRecipe) String() string {
	text := fmt.Sprintf("%s, λ = %g", r.title(), r.lambda)
	if r.negativeLambda > 0 {
		text += fmt.Sprintf(", λ₋ = %g", r.negativeLambda)
	}
	return fmt.Sprintf("%s, on the %v", text, r.features)
}

// NystromMachine is a function Σⱼ βⱼ·K(zⱼ, x) + b of the landmarks for each column of its scores.
type NystromMachine struct{ r nystromRecord }

type nystromRecord struct {
	Title        string           `json:"title"`
	Classes      classSet         `json:"classes"`
	Basis        basis            `json:"basis"`
	Coefficients modelfile.Matrix `json:"coefficients"`
	Biases       modelfile.Floats `json:"biases"`
}

// Predict implements [Model], a block of rows at a time.
func (m *NystromMachine) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	if m == nil || m.r.Biases == nil {
		return nil, errUnfitted
	}
	scores, err := m.r.Basis.expand(ctx, data, m.r.Coefficients.Matrix, m.r.Biases)
	if err != nil {
		return nil, err
	}
	return newPrediction(scores, m.r.Classes, data)
}

// Landmarks returns the landmarks' rows in the training data, ascending.
func (m *NystromMachine) Landmarks() []int { return slices.Clone(m.r.Basis.Index) }

// Name returns a short title.
func (m *NystromMachine) Name() string { return m.r.Title }

func (m *NystromMachine) String() string {
	if m == nil || m.r.Biases == nil {
		return "empty Nyström machine"
	}
	text := fmt.Sprintf("%s on %v: %s", m.r.Title, m.r.Basis.Kernel, words.Plural(len(m.r.Basis.Index), "landmark"))
	if m.r.Classes.Values != nil {
		text += "\n  classes: " + excerpt(m.r.Classes.texts())
	}
	return text
}

func (m *NystromMachine) record() (string, any, error) {
	if m.r.Biases == nil {
		return "", nil, errUnfitted
	}
	return "nystrom", m.r, nil
}

func (r nystromRecord) model() (Model, error) {
	if scores := r.Classes.scoreColumns(); r.Coefficients.Rows != scores || len(r.Biases) != scores || r.Coefficients.Cols != len(r.Basis.Index) {
		return nil, errors.New("the coefficients do not match the classes and the landmarks")
	}
	return &NystromMachine{r}, errors.Join(r.Classes.check(), r.Basis.check())
}
