package record

import (
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/loss"
)

// PathMachine is a network with the training that gave it.
type PathMachine struct {
	Network Network `json:"network"`
	Path    Path    `json:"path"`
}

// PathPart is the contributions of some of a machine's training rows.
type PathPart struct {
	Machine PathMachine `json:"machine"`
	Rows    []int       `json:"rows"`
	Offset  bool        `json:"offset,omitempty"`
}

// Path is a training run that can be replayed.
type Path struct {
	Rows        Matrix       `json:"rows"`
	Labels      Floats       `json:"labels,omitempty"`
	Targets     *Matrix      `json:"targets,omitempty"` // in place of Labels, if there are several
	Shares      Floats       `json:"shares"`
	Loss        string       `json:"loss"`
	Lambda      float64      `json:"lambda,omitempty"`
	Norm        Floats       `json:"norm"` // one number, which may be infinite
	Steps       int          `json:"steps"`
	Batch       int          `json:"batch,omitempty"`
	Rate        float64      `json:"rate"`
	Momentum    float64      `json:"momentum,omitempty"`
	Adam        bool         `json:"adam,omitempty"`
	Shuffle     []byte       `json:"shuffle"` // the state of a PCG generator, as math/rand/v2 marshals it
	Every       int          `json:"every"`
	Checkpoints []Checkpoint `json:"checkpoints"`
}

// Checkpoint is the state of training. Each vector has the weight matrices in turn, and in each a unit's weights and
// then its bias, whatever their layout in memory.
type Checkpoint struct {
	Params Floats  `json:"params"`
	Mean   Floats  `json:"mean,omitempty"`
	Square Floats  `json:"square,omitempty"`
	Decay1 float64 `json:"decay1"`
	Decay2 float64 `json:"decay2"`
}

// Path returns the record of p, and fails if its loss is a user's function.
func (e *Encoder) Path(p *neural.Path) Path {
	e.NeedVersion(2)
	problem, s := p.Problem, p.Schedule
	if problem.Loss.Kind == loss.Custom {
		e.refuseFunction(problem.Loss.Name)
	}
	shuffle, err := p.Shuffle.MarshalBinary()
	e.Fail(err)
	places := memoryPlaces(p.Final.Arch)
	inOrder := func(stored []float64) Floats {
		if stored == nil {
			return nil
		}
		return lists.Map(places, func(place int) float64 { return stored[place] })
	}
	r := Path{
		Rows: e.Rows(problem.X), Labels: problem.Y, Shares: problem.Shares, Loss: string(problem.Loss.Kind),
		Lambda: problem.Lambda, Norm: Floats{problem.Norm},
		Steps: s.Steps, Batch: s.Batch, Rate: s.Rate, Momentum: s.Momentum, Adam: s.Adam,
		Shuffle: shuffle, Every: p.Every,
		Checkpoints: lists.Map(p.Checkpoints, func(c neural.Checkpoint) Checkpoint {
			return Checkpoint{inOrder(c.Params), inOrder(c.Mean), inOrder(c.Square), c.Decay1, c.Decay2}
		}),
	}
	if problem.Targets.Rows > 0 {
		r.Labels, r.Targets = nil, new(e.Matrix(problem.Targets))
	}
	return r
}

var savedLosses = []loss.Kind{
	loss.Squared, loss.Logistic, loss.Exponential, loss.Hinge, loss.SquaredHinge, loss.Sigmoidal, loss.CrossEntropy,
}

// Path returns the path in r, which ends at the given network.
func (d *Decoder) Path(r Path, final *neural.Net) *neural.Path {
	p := &neural.Path{Every: r.Every, Final: final}
	p.Schedule = neural.Schedule{Steps: r.Steps, Batch: r.Batch, Rate: r.Rate, Momentum: r.Momentum, Adam: r.Adam}
	p.Problem = neural.Problem{X: d.Rows(r.Rows), Y: r.Labels, Shares: r.Shares, Lambda: r.Lambda}
	if r.Targets != nil {
		p.Problem.Targets = d.Matrix(*r.Targets)
	}
	p.Problem.Loss.Kind = loss.Kind(r.Loss)
	if !slices.Contains(savedLosses, p.Problem.Loss.Kind) {
		d.Fail(fmt.Errorf("unknown loss %q", r.Loss))
	}
	if len(r.Norm) == 1 {
		p.Problem.Norm = r.Norm[0]
	}
	d.Fail(p.Shuffle.UnmarshalBinary(r.Shuffle))
	places := memoryPlaces(final.Arch)
	stored := func(inOrder Floats) []float64 {
		if len(inOrder) != len(places) {
			return inOrder // absent, or for Validate to refuse
		}
		values := make([]float64, len(places))
		for k, place := range places {
			values[place] = inOrder[k]
		}
		return values
	}
	p.Checkpoints = lists.Map(r.Checkpoints, func(c Checkpoint) neural.Checkpoint {
		return neural.Checkpoint{
			Params: stored(c.Params), Mean: stored(c.Mean), Square: stored(c.Square),
			Decay1: c.Decay1, Decay2: c.Decay2,
		}
	})
	d.Fail(p.Validate())
	return p
}

// memoryPlaces returns the index in a network's Params of each parameter, in the order of a Checkpoint.
func memoryPlaces(a neural.Arch) []int {
	n := neural.New(a)
	for k := range n.Params {
		n.Params[k] = float64(k)
	}
	var places []int
	for _, w := range n.Weights {
		for unit := range w.Units {
			for slot := range len(w.Params()) / w.Units {
				places = append(places, int(*w.At(unit, slot)))
			}
		}
	}
	return places
}
