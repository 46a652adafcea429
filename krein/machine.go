package krein

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/modelfile"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// Machine is what a [MachineRecipe] fits: a function Σᵢ αᵢ·K(xᵢ, x) + b for each column of its scores.
type Machine struct{ r machineRecord }

type machineRecord struct {
	Method       machineMethod    `json:"method"`
	Classes      classSet         `json:"classes"`
	Expansion    expansion        `json:"expansion"`
	SquaredNorms modelfile.Floats `json:"squaredNorms"`
}

func (m *Machine) check() error {
	if m == nil || m.r.Method.name() == "" {
		return errors.New("the machine has not been fitted: check the error of the call that made it")
	}
	return nil
}

// Predict returns the predictions for data.
func (m *Machine) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	scores, err := m.r.Expansion.evaluate(ctx, data)
	if err != nil {
		return nil, err
	}
	return newPrediction(scores, m.r.Classes, data)
}

// Kernel returns the kernel that the machine predicts with.
func (m *Machine) Kernel() Kernel { return m.r.Expansion.Basis.Kernel.Kernel }

// Coefficients returns α, with a row for each training row and a column for each function.
func (m *Machine) Coefficients() mat.Matrix { return m.r.Expansion.coefficients() }

// Biases returns b for each function. It is 0 without [MachineRecipe.Bias].
func (m *Machine) Biases() []float64 { return slices.Clone(m.r.Expansion.Biases) }

// SquaredNorms returns (f, f) = αᵀKα for each function. With an indefinite kernel it may be zero or negative.
func (m *Machine) SquaredNorms() []float64 { return slices.Clone(m.r.SquaredNorms) }

// Name returns a short title, such as "Kreĭn ridge".
func (m *Machine) Name() string { return m.r.Method.name() }

func (m *Machine) String() string {
	if err := m.check(); err != nil {
		return err.Error()
	}
	var norms []string
	for _, norm := range m.r.SquaredNorms {
		norms = append(norms, fmt.Sprintf("%.4g", norm))
	}
	text := fmt.Sprintf("%s on %v: %s, αᵀKα = %s", m.Name(), m.Kernel(), words.Plural(m.r.Expansion.TrainingRows, "row"), excerpt(norms))
	if m.r.Classes.Values != nil {
		text += "\n  classes: " + excerpt(m.r.Classes.texts())
	}
	return text
}

func (m *Machine) record() (string, any, error) { return "machine", m.r, m.check() }

func (r machineRecord) model() (Model, error) {
	if r.Method.name() == "" {
		return nil, fmt.Errorf("there is no method %q", r.Method)
	}
	if err := errors.Join(r.Classes.check(), r.Expansion.check(r.Classes.scoreColumns())); err != nil {
		return nil, err
	}
	return &Machine{r}, nil
}
