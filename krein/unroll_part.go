package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/nn/unroll"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// PathPart is the model whose scores are the contributions of some of a [PathMachine]'s training rows. It never asks
// the trained network: each Predict replays the training, and evaluates the rows to predict at every step.
type PathPart struct {
	firstError
	machine *PathMachine
	rows    []int // ascending
	offset  bool
}

// Part returns the model made of the contributions of the given training rows, without the offset. A row that is given
// twice counts once. A number that is no training row's is an error, which Predict returns.
func (m *PathMachine) Part(rows ...int) *PathPart {
	p := &PathPart{machine: m, rows: lists.SortedSet(rows)}
	p.keep(m.check())
	if p.err != nil {
		return p
	}
	n := m.path.Problem.X.Len()
	for _, row := range p.rows {
		p.require(row >= 0 && row < n, "Part", row, fmt.Sprintf("give training rows from 0 to %d", n-1))
	}
	return p
}

// Sum returns the model made of the offset and every row's contribution. Its scores are the network's, to rounding.
func (m *PathMachine) Sum() *PathPart {
	if m.check() != nil {
		return m.Part()
	}
	return m.Part(lists.Span(0, m.path.Problem.X.Len())...).WithOffset()
}

// WithOffset returns the model with the offset added to its scores.
func (p *PathPart) WithOffset() *PathPart {
	with := *p
	with.offset = true
	return &with
}

func (p *PathPart) check() error {
	if p == nil {
		return errors.New("the part is nil: get one from a path machine's Part")
	}
	return cmp.Or(p.err, p.machine.check())
}

// Predict implements [Model].
func (p *PathPart) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	net := p.machine.net
	x, err := data.featuresFor(net.r.Inputs)
	if err != nil {
		return nil, err
	}
	outputs, err := unroll.Part(ctx, p.machine.path, p.rows, p.offset, x)
	if err != nil {
		return nil, err
	}
	return net.predictionOf(outputs, data)
}

// Name says what is added up, as in "Offset + 20 training rows".
func (p *PathPart) Name() string {
	name := words.Plural(len(p.rows), "training row")
	if p.offset {
		return "Offset + " + name
	}
	return name
}

// String gives the name and the machine.
func (p *PathPart) String() string { return fmt.Sprintf("%s, from: %v", p.Name(), p.machine) }

func (p *PathPart) encode(e *record.Encoder) (string, any, error) {
	if err := p.check(); err != nil {
		return "", nil, err
	}
	return "path-part", record.PathPart{Machine: p.machine.record(e), Rows: p.rows, Offset: p.offset}, nil
}

func decodePathPart(d *record.Decoder, r record.PathPart) *PathPart {
	machine := decodePathMachine(d, r.Machine)
	if d.Err() != nil {
		return nil
	}
	p := machine.Part(r.Rows...)
	p.offset = r.Offset
	d.Fail(p.err)
	return p
}
