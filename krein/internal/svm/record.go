package svm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/basis"
	"github.com/kreinlab/kreinlab/krein/internal/calibrate"
	"github.com/kreinlab/kreinlab/krein/internal/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/gram"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/modelfile"
	"github.com/kreinlab/kreinlab/krein/internal/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/predict"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
	"github.com/kreinlab/kreinlab/krein/internal/svmfile"
)

// Record is a fitted machine, as a model file holds it.
type Record struct {
	Method    Method              `json:"method"`
	Classes   dataset.Classes     `json:"classes"`
	Expansion basis.Expansion     `json:"expansion"`
	Support   []int               `json:"support"`
	Sigmoids  []calibrate.Sigmoid `json:"sigmoids,omitempty"` // one a duel, if calibrated
	// Imported marks a model from a LIBSVM file, which does not say how wide the training data was.
	Imported bool `json:"imported,omitempty"`
	// Precedence lists the classes as that file did, which settles ties.
	Precedence []int            `json:"precedence,omitempty"`
	Objectives modelfile.Floats `json:"objectives,omitempty"`
	Epsilon    float64          `json:"epsilon,omitempty"`
	Steps      int              `json:"steps,omitempty"`
}

// Decide returns a row for each sample and a column for each decision function.
func (r Record) Decide(ctx context.Context, data *dataset.Set) (linalg.Matrix, error) {
	e := r.Expansion
	if r.Imported {
		e.Basis, data = matchImported(e.Basis, data)
	}
	values, err := e.Evaluate(ctx, data)
	if i, _, found := values.NonFinite(); found && err == nil {
		err = fmt.Errorf("the decision value of row %d overflows: scale the row as the training data was", i)
	}
	return values, err
}

// Predict turns the decision values into scores, by their votes or their probabilities.
func (r Record) Predict(ctx context.Context, data *dataset.Set) (*predict.Prediction, error) {
	values, err := r.Decide(ctx, data)
	switch {
	case err != nil:
		return nil, err
	case r.Sigmoids != nil:
		return r.calibrated(ctx, values, data)
	case r.Method.Classifies():
		values = r.vote(values)
	}
	return predict.New(values, r.Classes, data)
}

// SupportVectors returns the features of the rows in Support, or nil if there are none to give.
func (r Record) SupportVectors() *dataset.Set {
	b := r.Expansion.Basis
	if b.Rows == nil || len(r.Support) == 0 {
		return nil
	}
	place := make(map[int]int, len(b.Index))
	for j, i := range b.Index {
		place[i] = j
	}
	which := make([]int, len(r.Support))
	for k, i := range r.Support {
		which[k] = place[i]
	}
	return b.Data().Rows(which)
}

// precedence lists the classes as a LIBSVM file would. The earlier of two wins a tie of votes, and the later wins
// a duel that ends at exactly 0.
func (r Record) precedence() []int {
	switch count := len(r.Classes.Values); {
	case r.Precedence != nil:
		return r.Precedence
	case count > 2:
		return gram.Span(0, count)
	}
	return []int{1, 0}
}

// places returns each class's place in the precedence.
func (r Record) places() []int {
	places := make([]int, len(r.Classes.Values))
	for place, class := range r.precedence() {
		places[class] = place
	}
	return places
}

// vote turns the duels' values into scores.
func (r Record) vote(duels linalg.Matrix) linalg.Matrix {
	count, places := len(r.Classes.Values), r.places()
	if count == 2 {
		for i, value := range duels.Data {
			if value == 0 && places[0] < places[1] {
				duels.Data[i] = math.SmallestNonzeroFloat64
			}
		}
		return duels
	}
	pairs, scores, margins := pairsOf(count), linalg.New(duels.Rows, count), make([]float64, count)
	for i := range duels.Rows {
		votes := scores.Row(i)
		clear(margins)
		for p, value := range duels.Row(i) {
			winner, loser := pairs[p].first, pairs[p].second
			if value > 0 || value == 0 && places[winner] < places[loser] {
				winner, loser = loser, winner
			}
			votes[winner]++
			margins[winner] += math.Abs(value)
			margins[loser] -= math.Abs(value)
		}
		// Each class has its own part of (0, 1) to move in, so margins never overturn precedence or a vote.
		for class, margin := range margins {
			votes[class] += (float64(count-places[class]) - 0.5 + margin/(3+3*math.Abs(margin))) / float64(count)
		}
	}
	return scores
}

// calibrated turns the duels' values into a prediction with probabilities.
func (r Record) calibrated(ctx context.Context, duels linalg.Matrix, data *dataset.Set) (*predict.Prediction, error) {
	count := len(r.Classes.Values)
	scores, probabilities := linalg.New(duels.Rows, r.Classes.ScoreColumns()), linalg.New(duels.Rows, count)
	err := parallel.Ranges(ctx, duels.Rows, 256, func(from, to int) error {
		coupler := calibrate.NewCoupler(count)
		for i := from; i < to; i++ {
			values, p := duels.Row(i), probabilities.Row(i)
			if count == 2 {
				scores.Set(i, 0, r.Sigmoids[0].LogOdds(values[0]))
				p[1] = r.Sigmoids[0].At(values[0])
				p[0] = 1 - p[1]
				continue
			}
			for duel, sigmoid := range r.Sigmoids {
				values[duel] = sigmoid.At(values[duel])
			}
			coupler.Couple(p, values)
			for class := range p {
				scores.Set(i, class, math.Log(p[class]))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	prediction, err := predict.New(scores, r.Classes, data)
	if err == nil {
		prediction.Probabilities = probabilities
	}
	return prediction, err
}

// Check reports a record, read from a file, that no fit gives.
func (r Record) Check() error {
	count, functions := len(r.Classes.Values), 1
	sound := count == 0 && r.Sigmoids == nil
	switch {
	case r.Method.Classifies():
		functions = count * (count - 1) / 2
		sound = count >= 2 && (r.Sigmoids == nil || len(r.Sigmoids) == functions)
	case r.Method.Is(svmfile.OneClass):
		sound = count == 2 && r.Sigmoids == nil
	}
	ranked := r.Precedence == nil || len(r.Precedence) == count && slices.Equal(rows.SortedSet(r.Precedence), gram.Span(0, count))
	if !sound || !ranked || r.Method.Name() == "" || !rows.AllBelow(r.Support, r.Expansion.TrainingRows) {
		return errors.New("the SVM's method, classes and support do not go together")
	}
	return errors.Join(r.Classes.Check(), r.Expansion.Check(functions))
}
