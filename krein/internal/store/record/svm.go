package record

import (
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/learn/svm"
	"github.com/kreinlab/kreinlab/krein/internal/solve/calibrate"
)

// SVM is a support vector machine.
type SVM struct {
	Method     SVMMethod   `json:"method"`
	Classes    Classes     `json:"classes"`
	Expansion  Expansion   `json:"expansion"`
	Support    []int       `json:"support"`
	Sigmoids   []Sigmoid   `json:"sigmoids,omitempty"`
	Imported   bool        `json:"imported,omitempty"`
	Precedence []int       `json:"precedence,omitempty"`
	Objectives Floats      `json:"objectives,omitempty"`
	Epsilon    float64     `json:"epsilon,omitempty"`
	Steps      int         `json:"steps,omitempty"`
	Saturation Saturation  `json:"saturation,omitzero"`
	Truncation *Truncation `json:"truncation,omitempty"`
}

// Truncation says how much of the spectrum an SVM flipped. It plays no part in prediction.
type Truncation struct {
	Rank   int     `json:"rank"`
	Shift  float64 `json:"shift"`
	Effect float64 `json:"effect"`
}

// SVMMethod is the dual problem, and the repair of the matrix that it was solved on.
type SVMMethod struct {
	Problem string `json:"problem"`
	Repair  string `json:"repair,omitempty"`
}

var problemNames = map[svm.Problem]string{
	svm.CSVC: "c_svc", svm.NuSVC: "nu_svc", svm.OneClass: "one_class",
	svm.EpsilonSVR: "epsilon_svr", svm.NuSVR: "nu_svr",
}

// Sigmoid maps a decision value s to the probability 1/(1 + e^−(Slope·s + Offset)).
type Sigmoid struct {
	Slope  float64 `json:"slope"`
	Offset float64 `json:"offset"`
}

func encodeSigmoid(s calibrate.Sigmoid) Sigmoid { return Sigmoid(s) }
func (s Sigmoid) decode() calibrate.Sigmoid     { return calibrate.Sigmoid(s) }

// SVM returns the record of m.
func (e *Encoder) SVM(m svm.Model) SVM {
	return SVM{
		Method:  SVMMethod{problemNames[m.Method.Problem], string(m.Method.Repair)},
		Classes: e.Classes(m.Classes), Expansion: e.Expansion(m.Expansion), Support: m.Support,
		Sigmoids: lists.Map(m.Sigmoids, encodeSigmoid),
		Imported: m.Imported, Precedence: m.Precedence,
		Objectives: m.Objectives, Epsilon: m.Epsilon, Steps: m.Steps, Saturation: Saturation(m.Saturation),
		Truncation: (*Truncation)(m.Truncation),
	}
}

// SVM returns the machine in r.
func (d *Decoder) SVM(r SVM) svm.Model {
	var problem svm.Problem
	for known, name := range problemNames {
		if name == r.Method.Problem {
			problem = known
		}
	}
	m := svm.Model{
		Method:  svm.Method{Problem: problem, Repair: spectral.Repair(r.Method.Repair)},
		Classes: d.Classes(r.Classes), Expansion: d.Expansion(r.Expansion), Support: r.Support,
		Sigmoids: lists.Map(r.Sigmoids, Sigmoid.decode),
		Imported: r.Imported, Precedence: r.Precedence,
		Objectives: r.Objectives, Epsilon: r.Epsilon, Steps: r.Steps, Saturation: gram.Saturation(r.Saturation),
		Truncation: (*svm.Truncation)(r.Truncation),
	}
	d.Fail(m.Validate())
	return m
}
