// Package maxmargin fits the hard-margin linear classifier to a data set, with the solver in package hardmargin.
package maxmargin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
	"github.com/kreinlab/kreinlab/krein/internal/solve/hardmargin"
)

// Model is a fitted separator.
type Model struct {
	Inputs       dataset.Inputs
	Classes      dataset.Classes
	Bias         bool
	Weights      []float64
	Support      []int
	Coefficients linalg.Matrix // a row for each of Support
	TrainingRows int
	Residuals    hardmargin.Residuals
}

// explain returns the error for classes that overlap, naming the rows in the caller's numbering.
func explain(bias bool, overlap *hardmargin.Overlap, p hardmargin.Problem, kept []int) error {
	var involved []int
	for _, c := range overlap.Constraints {
		row, _ := p.Split(c)
		involved = append(involved, kept[row])
	}
	names := lists.Map(lists.SortedSet(involved), strconv.Itoa)
	where, remedy := " through the origin", "add Bias(), use richer features"
	if bias {
		where, remedy = "", "use richer features"
	}
	return fmt.Errorf("the classes are %w: no hyperplane%s puts each of the rows %s (counted from 0) on its own side; "+
		"%s, or allow errors with SVC", fault.ErrNotSeparable, where, words.Excerpt(names), remedy)
}

// Validate returns an error if a loaded model is inconsistent.
func (r Model) Validate() error {
	width, outputs := r.Inputs.Width, r.Classes.ScoreColumns()
	if r.Bias {
		width++
	}
	weightsFit := len(r.Weights)%outputs == 0 && len(r.Weights)/outputs == width
	coefficientsFit := r.Coefficients.Rows == len(r.Support) && r.Coefficients.Cols == outputs
	if len(r.Classes.Values) < 2 || !weightsFit || !coefficientsFit || !lists.AllBelow(r.Support, r.TrainingRows) {
		return errors.New("the separator's weights do not match its features and classes")
	}
	return errors.Join(r.Inputs.Validate(), r.Classes.Validate())
}

// Fit solves the problem, with a last feature of 1 if bias is set. It returns a model only if that is usable.
func Fit(ctx context.Context, data *dataset.Set, bias bool) (*Model, error) {
	classes, index, err := data.Classify()
	if err != nil {
		return nil, err
	}
	r := Model{Inputs: dataset.InputsOf(data), Classes: classes, Bias: bias, TrainingRows: data.Len()}
	x, err := r.Inputs.Features(data)
	if err != nil {
		return nil, err
	}
	bytes := limit.Floats(2, x.Len(), x.Width()+1)
	err = limit.Check(ctx, bytes, "MaxMargin, which stores rows densely,", "use fewer rows or features")
	if err != nil {
		return nil, err
	}
	kept := data.CountedRows()
	if len(kept) < x.Len() {
		x = x.Take(kept)
	}
	p := hardmargin.Problem{X: x.Matrix(), Class: lists.Pick(index, kept), Classes: len(classes.Values)}
	if bias {
		p.X = hardmargin.WithConstant(p.X)
	}
	solution, err := hardmargin.Solve(ctx, p)
	if overlap, ok := errors.AsType[*hardmargin.Overlap](err); ok {
		return nil, explain(bias, overlap, p, kept)
	}
	if solution == nil {
		return nil, err
	}
	r.Weights, r.Residuals = solution.W, solution.Residuals
	support, coefficients := solution.Expansion(p)
	r.Support, r.Coefficients = lists.Pick(kept, support), coefficients
	return &r, err
}

// Scores returns w·x, with a column for each w.
func (r Model) Scores(ctx context.Context, data *dataset.Set) (linalg.Matrix, error) {
	x, err := r.Inputs.Features(data)
	if err != nil {
		return linalg.Matrix{}, err
	}
	scores := linalg.New(x.Len(), r.Classes.ScoreColumns())
	w := linalg.Wrap(scores.Cols, len(r.Weights)/scores.Cols, r.Weights)
	return scores, parallel.Ranges(ctx, x.Len(), 1024, func(from, to int) error {
		row := slices.Repeat([]float64{1}, w.Cols)
		for i := from; i < to; i++ {
			x.CopyRow(row[:x.Width()], i)
			for k := range w.Rows {
				scores.Set(i, k, simd.Dot(w.Row(k), row))
			}
		}
		return nil
	})
}
