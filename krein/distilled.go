package krein

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/predict"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// Distilled is a kernel machine that imitates a network, fitted by [Distil]. It has the network's classes, and turns
// scores into probabilities as the network does.
type Distilled[M Model] struct {
	net      *Network
	machines []M
	fidelity Fidelity
}

// Fidelity says how closely a model follows a network's scores on some rows. Every row counts once.
type Fidelity struct {
	Rows int
	// Correlation is Pearson's, over all the scores, each taken from its column's mean. It is 0 if the scores of
	// either model are constant.
	Correlation float64
	// RMSE and MaxError are the root mean square and the largest of the differences in the scores.
	RMSE, MaxError float64
	// Agreement is the share of the rows that get the network's class. It is 0 in regression.
	Agreement float64

	classifies bool
}

// String gives the measures on one line.
func (f Fidelity) String() string {
	text := fmt.Sprintf("on %s: correlation %.4f, RMSE %.3g, largest error %.3g",
		words.Plural(f.Rows, "row"), f.Correlation, f.RMSE, f.MaxError)
	if f.classifies {
		text += fmt.Sprintf(", the same class at %.1f%%", 100*f.Agreement)
	}
	return text
}

// Machines returns the fitted machines: one for all the columns of the scores, or one for each.
func (d *Distilled[M]) Machines() []M { return slices.Clone(d.machines) }

// Fidelity returns the measures on the rows that the fit held out.
func (d *Distilled[M]) Fidelity() Fidelity { return d.fidelity }

// Predict implements [Model], from the machines alone.
func (d *Distilled[M]) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	if d == nil || d.machines == nil {
		return nil, errUnfitted
	}
	var columns []float64
	for _, machine := range d.machines {
		p, err := predictWith(ctx, machine, data)
		if err != nil {
			return nil, err
		}
		if p.p.Classes.Values != nil || p.p.Meaning != predict.Labels || p.p.Scores.Cols > max(1, p.p.Outputs.Count) {
			return nil, fmt.Errorf("%s does not regress, so it cannot follow a network's scores: "+
				"distil with Ridge, KreinRidge or SVR", words.Title(machine))
		}
		columns = append(columns, p.p.Scores.Transpose().Data...)
	}
	width := d.net.r.Net.Outputs()
	if len(d.net.r.Classes.Values) == 2 {
		width = 1
	}
	if len(columns) != width*data.Len() {
		return nil, errors.New("the machines do not give the network's number of scores: distil with a regressor")
	}
	return d.net.predictionOf(linalg.Wrap(width, data.Len(), columns).Transpose(), data)
}

// Compare measures how closely the machine follows the network on the rows of data, which need no labels.
func (d *Distilled[M]) Compare(ctx context.Context, data *Data) (Fidelity, error) {
	student, err := d.Predict(ctx, data)
	if err != nil {
		return Fidelity{}, err
	}
	teacher, err := d.net.Predict(ctx, data)
	if err != nil {
		return Fidelity{}, err
	}
	got, want := student.p.Scores.Transpose(), teacher.p.Scores.Transpose()
	f := Fidelity{
		Rows: data.Len(), classifies: teacher.p.Classes.Values != nil,
		RMSE:     floats.Distance(got.Data, want.Data, 2) / math.Sqrt(float64(len(got.Data))),
		MaxError: floats.Distance(got.Data, want.Data, math.Inf(1)),
	}
	f.Correlation = min(1, max(-1, floats.Dot(unitDeviations(got), unitDeviations(want))))
	agreeing := 0
	for i, value := range teacher.p.Values {
		if f.classifies && student.p.Values[i] == value {
			agreeing++
		}
	}
	f.Agreement = float64(agreeing) / float64(f.Rows)
	return f, nil
}

// unitDeviations centres each row of m in place, and returns all the entries scaled to norm 1, unless they are 0.
func unitDeviations(m linalg.Matrix) []float64 {
	for i := range m.Rows {
		row := m.Row(i)
		floats.AddConst(-row[0], row) // so that equal entries give exact zeros
		floats.AddConst(-floats.Sum(row)/float64(len(row)), row)
	}
	if norm := floats.Norm(m.Data, 2); norm > 0 {
		floats.Scale(1/norm, m.Data)
	}
	return m.Data
}

// Name returns a short title, such as "Distilled Kreĭn ridge".
func (d *Distilled[M]) Name() string {
	if d.machines == nil {
		return "Distilled"
	}
	return "Distilled " + words.Title(d.machines[0])
}

// String names the machine and the network, and gives the fidelity on the rows held out.
func (d *Distilled[M]) String() string {
	if d.machines == nil {
		return errUnfitted.Error()
	}
	return fmt.Sprintf("%s, from the network %v\n  held out, %v", d.Name(), d.net.r.Net.Arch, d.fidelity)
}

func (d *Distilled[M]) encode(e *record.Encoder) (string, any, error) {
	if d.machines == nil {
		return "", nil, errUnfitted
	}
	e.NeedVersion(2)
	f := d.fidelity
	r := record.Distilled{Network: d.net.record(e), Fidelity: record.Fidelity{
		Rows: f.Rows, Correlation: f.Correlation, RMSE: f.RMSE, MaxError: f.MaxError, Agreement: f.Agreement,
		Classifies: f.classifies,
	}}
	for _, machine := range d.machines {
		body, err := encodeModel(e, machine)
		e.Fail(err)
		r.Machines = append(r.Machines, body)
	}
	return "distilled", r, nil
}

func decodeDistilled(d *record.Decoder, r record.Distilled) *Distilled[Model] {
	f := r.Fidelity
	model := &Distilled[Model]{
		net:      decodeNetwork(d, r.Network),
		fidelity: Fidelity{f.Rows, f.Correlation, f.RMSE, f.MaxError, f.Agreement, f.Classifies},
	}
	for _, body := range r.Machines {
		model.machines = append(model.machines, decodeModel(d, body))
	}
	if model.machines == nil {
		d.Fail(errors.New("the distilled model has no machines"))
	}
	return model
}

func (*Distilled[M]) retype(decoded Model) (Model, bool) {
	d, ok := decoded.(*Distilled[Model])
	if !ok {
		return nil, false
	}
	typed := &Distilled[M]{d.net, make([]M, len(d.machines)), d.fidelity}
	for i, machine := range d.machines {
		if typed.machines[i], ok = modelAs[M](machine); !ok {
			return nil, false
		}
	}
	return typed, true
}
