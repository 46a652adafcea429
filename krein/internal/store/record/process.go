package record

import (
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/learn/gp"
)

// Process is the posterior of a Gaussian process.
type Process struct {
	Mean        Machine         `json:"mean"`
	Eigenvalues Floats          `json:"eigenvalues"`
	Axes        Matrix          `json:"axes"`
	Resolution  float64         `json:"resolution"`
	Targets     []ProcessTarget `json:"targets"`
}

// ProcessTarget is what was set or chosen for one target.
type ProcessTarget struct {
	Noise         float64 `json:"noise"`
	Amplitude     float64 `json:"amplitude"`
	LogLikelihood float64 `json:"logLikelihood"`
}

// Process returns the record of m.
func (e *Encoder) Process(m gp.Model) Process {
	e.NeedVersion(2)
	targets := lists.Map(m.Targets, func(t gp.Target) ProcessTarget { return ProcessTarget(t) })
	return Process{e.Machine(m.Mean), m.Eigenvalues, e.Matrix(m.Axes), m.Resolution, targets}
}

// Process returns the posterior in r.
func (d *Decoder) Process(r Process) gp.Model {
	m := gp.Model{
		Mean: d.Machine(r.Mean), Eigenvalues: r.Eigenvalues, Axes: d.Matrix(r.Axes), Resolution: r.Resolution,
		Targets: lists.Map(r.Targets, func(t ProcessTarget) gp.Target { return gp.Target(t) }),
	}
	d.Fail(m.Validate())
	return m
}
