package krein

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/calibrate"
	"github.com/kreinlab/kreinlab/krein/internal/gram"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/modelfile"
	"github.com/kreinlab/kreinlab/krein/internal/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/svmfile"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// SVM is a fitted support vector machine: one or more decision functions Σᵢ βᵢ·K(xᵢ, x) + b.
//
// A classifier has one for each pair of classes, in the order (0, 1), (0, 2), …, (1, 2), …, positive for the
// later class. Other machines have one in all.
type SVM struct{ r svmRecord }

type svmRecord struct {
	Method    svmMethod           `json:"method"`
	Classes   classSet            `json:"classes"`
	Expansion expansion           `json:"expansion"`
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

// Predict returns the predictions for data.
//
// With three or more classes, a class's score is the number of duels it wins plus a fraction that grows with its
// margins and that settles ties as LIBSVM does, for the earlier class. See [SVMRecipe.Probabilities] for the
// scores of a calibrated model.
func (s *SVM) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	values, err := s.decide(ctx, data)
	switch {
	case err != nil:
		return nil, err
	case s.r.Sigmoids != nil:
		return s.r.calibrated(ctx, values, data)
	case s.r.Method.classifies():
		values = s.r.vote(values)
	}
	return newPrediction(values, s.r.Classes, data)
}

// DecisionValues returns a row for each sample and a column for each decision function. The margins are at ±1.
func (s *SVM) DecisionValues(ctx context.Context, data *Data) (mat.Matrix, error) {
	values, err := s.decide(ctx, data)
	if err != nil {
		return nil, err
	}
	return readOnly(values), nil
}

func (s *SVM) check() error {
	if s == nil || s.r.Method.name() == "" {
		return errors.New("the SVM has not been fitted: check the error of the call that made it")
	}
	return nil
}

func (s *SVM) decide(ctx context.Context, data *Data) (values linalg.Matrix, err error) {
	if err := errors.Join(s.check(), data.Err()); err != nil {
		return values, err
	}
	e := s.r.Expansion
	if s.r.Imported {
		e.Basis, data = matchImported(e.Basis, data)
	}
	if values, err = e.evaluate(ctx, data); err != nil {
		return values, err
	}
	if i, _, found := values.NonFinite(); found {
		return values, fmt.Errorf("the decision value of row %d overflows: scale the row as the training data was", i)
	}
	return values, nil
}

// precedence lists the classes as a LIBSVM file would. The earlier of two wins a tie of votes, and the later wins
// a duel that ends at exactly 0.
func (r svmRecord) precedence() []int {
	switch count := len(r.Classes.Values); {
	case r.Precedence != nil:
		return r.Precedence
	case count > 2:
		return gram.Span(0, count)
	}
	return []int{1, 0}
}

// places returns each class's place in the precedence.
func (r svmRecord) places() []int {
	places := make([]int, len(r.Classes.Values))
	for place, class := range r.precedence() {
		places[class] = place
	}
	return places
}

// vote turns the duels' values into scores.
func (r svmRecord) vote(duels linalg.Matrix) linalg.Matrix {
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
func (r svmRecord) calibrated(ctx context.Context, duels linalg.Matrix, data *Data) (*Prediction, error) {
	count := len(r.Classes.Values)
	scores, probabilities := linalg.New(duels.Rows, r.Classes.scoreColumns()), linalg.New(duels.Rows, count)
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
	prediction, err := newPrediction(scores, r.Classes, data)
	if err == nil {
		prediction.probabilities = probabilities
	}
	return prediction, err
}

// Kernel returns the kernel that the machine predicts with.
func (s *SVM) Kernel() Kernel { return s.r.Expansion.Basis.Kernel.Kernel }

// Support returns the rows of the training data whose dual variable is not zero, ascending: those on or inside a
// margin. A machine with a repaired matrix, such as a Kreĭn SVM, predicts with the other rows too.
func (s *SVM) Support() []int { return slices.Clone(s.r.Support) }

// SupportVectors returns the features of the rows in [SVM.Support]. It is nil if there are none, or if the kernel
// is precomputed.
func (s *SVM) SupportVectors() *Data {
	b := s.r.Expansion.Basis
	if b.Rows == nil || len(s.r.Support) == 0 {
		return nil
	}
	place := make(map[int]int, len(b.Index))
	for j, i := range b.Index {
		place[i] = j
	}
	which := make([]int, len(s.r.Support))
	for k, i := range s.r.Support {
		which[k] = place[i]
	}
	return b.data().Rows(which...)
}

// Coefficients returns β, with a row for each training row and a column for each decision function.
func (s *SVM) Coefficients() mat.Matrix { return s.r.Expansion.coefficients() }

// Biases returns b for each decision function. It is the negative of LIBSVM's rho.
func (s *SVM) Biases() []float64 { return slices.Clone(s.r.Expansion.Biases) }

// Objectives returns the minimum of the dual problem for each decision function, as svm-train prints it.
// It is nil for a model read from a LIBSVM file.
func (s *SVM) Objectives() []float64 { return slices.Clone(s.r.Objectives) }

// Epsilon returns the half-width of a regression's tube, which [NuSVR] finds for itself. It is 0 for other
// machines, and for a model read from a LIBSVM file.
func (s *SVM) Epsilon() float64 { return s.r.Epsilon }

// Name returns a short title, such as "Kreĭn SVM".
func (s *SVM) Name() string { return s.r.Method.name() }

func (s *SVM) String() string {
	if err := s.check(); err != nil {
		return err.Error()
	}
	text := fmt.Sprintf("%s on %v: %s", s.Name(), s.Kernel(), words.Plural(len(s.r.Support), "support vector"))
	if !s.r.Imported {
		text += fmt.Sprintf(" of %s, after %s", words.Plural(s.r.Expansion.TrainingRows, "row"), words.Plural(s.r.Steps, "step"))
	}
	if s.r.Method.classifies() {
		text += "\n  classes: " + excerpt(s.r.Classes.texts())
	}
	if s.r.Sigmoids != nil {
		text += ", with probabilities"
	}
	return text
}

func (s *SVM) record() (string, any, error) { return "svm", s.r, s.check() }

func (r svmRecord) model() (Model, error) {
	count, functions := len(r.Classes.Values), 1
	sound := count == 0 && r.Sigmoids == nil
	switch {
	case r.Method.classifies():
		functions = count * (count - 1) / 2
		sound = count >= 2 && (r.Sigmoids == nil || len(r.Sigmoids) == functions)
	case r.Method.is(svmfile.OneClass):
		sound = count == 2 && r.Sigmoids == nil
	}
	ranked := r.Precedence == nil || len(r.Precedence) == count && slices.Equal(sortedSet(r.Precedence), gram.Span(0, count))
	if !sound || !ranked || r.Method.name() == "" || !allBelow(r.Support, r.Expansion.TrainingRows) {
		return nil, errors.New("the SVM's method, classes and support do not go together")
	}
	if err := errors.Join(r.Classes.check(), r.Expansion.check(functions)); err != nil {
		return nil, err
	}
	return &SVM{r}, nil
}
