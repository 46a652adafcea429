package record

import (
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/learn/ridge"
)

// Machine is a kernel machine that minimised a penalised loss.
type Machine struct {
	Method       string     `json:"method"`
	Classes      Classes    `json:"classes"`
	Expansion    Expansion  `json:"expansion"`
	SquaredNorms Floats     `json:"squaredNorms"`
	Saturation   Saturation `json:"saturation,omitzero"`
	Outputs      Outputs    `json:"targets,omitzero"`
}

// Machine returns the record of m.
func (e *Encoder) Machine(m ridge.Model) Machine {
	return Machine{
		string(m.Method), e.Classes(m.Classes), e.Expansion(m.Expansion), m.SquaredNorms, Saturation(m.Saturation),
		e.Outputs(m.Outputs),
	}
}

// Machine returns the machine in r.
func (d *Decoder) Machine(r Machine) ridge.Model {
	m := ridge.Model{
		Method: ridge.Method(r.Method), Classes: d.Classes(r.Classes), Expansion: d.Expansion(r.Expansion),
		SquaredNorms: r.SquaredNorms, Saturation: gram.Saturation(r.Saturation), Outputs: d.Outputs(r.Outputs),
	}
	d.Fail(m.Validate())
	return m
}
