package krein

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/limit"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/margin"
	"github.com/kreinlab/kreinlab/krein/internal/modelfile"
	"github.com/kreinlab/kreinlab/krein/internal/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
	"github.com/kreinlab/kreinlab/krein/internal/simd"
	"github.com/kreinlab/kreinlab/krein/internal/words"
)

// MaxMarginRecipe is the recipe that [MaxMargin] returns.
type MaxMarginRecipe struct{ bias bool }

// MaxMargin returns the recipe for the exact hard-margin linear classifier with no intercept:
//
//	minimise ‖w‖²  subject to  yᵢ·w·xᵢ ≥ 1 for every row
//
// With more than two classes there is one w for each, and (w_y − w_k)·xᵢ ≥ 1 for every class k but the row's own.
// This is what gradient descent on a network's last layer turns towards; fit it to [Network.Hidden].
// It is not an [SVC] with a large C, whose intercept is free.
func MaxMargin() MaxMarginRecipe { return MaxMarginRecipe{} }

// Bias adds a last feature that is always 1. Its weight counts in ‖w‖² like any other.
func (l MaxMarginRecipe) Bias() MaxMarginRecipe {
	l.bias = true
	return l
}

func (l MaxMarginRecipe) String() string {
	if l.bias {
		return "MaxMargin with a constant feature"
	}
	return "MaxMargin"
}

// Fit solves the problem by an active-set method, which has no tolerance to set. Rows of weight 0 are left out,
// and other weights make no difference.
//
// [ErrNotSeparable] names rows that no hyperplane separates, to within about 1e-12 of their lengths.
// Features of very different scales can give [ErrSingular], or the model with [ErrNotConverged] if a residual
// is above 1e-6; standardise them.
func (l MaxMarginRecipe) Fit(ctx context.Context, data *Data) (*Separator, error) {
	classes, index, err := data.classify()
	if err != nil {
		return nil, err
	}
	r := separatorRecord{Inputs: inputsOf(data), Classes: classes, Bias: l.bias}
	x, err := r.Inputs.features(data)
	if err != nil {
		return nil, err
	}
	if err := limit.Check(ctx, limit.Floats(2, x.Len(), x.Width()+1), "MaxMargin, which stores rows densely,", "use fewer rows or features"); err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(data.allRows(), func(i int) bool { return data.weight(i) == 0 })
	if len(kept) < x.Len() {
		x = x.Take(kept)
	}
	p := margin.Problem{X: x.Matrix(), Class: rows.Pick(index, kept), Classes: len(classes.Values)}
	if l.bias {
		p.X = margin.WithConstant(p.X)
	}
	solution, err := margin.Solve(ctx, p)
	if overlap := new(margin.Overlap); errors.As(err, &overlap) {
		return nil, l.explain(overlap, p, kept)
	}
	if solution == nil {
		return nil, err
	}
	r.Weights, r.Residuals = solution.W, KKTResiduals(solution.Residuals)
	support, coefficients := solution.Expansion(p)
	r.Support, r.Coefficients = rows.Pick(kept, support), modelfile.Matrix{Matrix: coefficients}
	return &Separator{r}, err
}

// explain names the rows of an overlap in the caller's numbering.
func (l MaxMarginRecipe) explain(overlap *margin.Overlap, p margin.Problem, kept []int) error {
	var involved []int
	for _, c := range overlap.Constraints {
		row, _ := p.Split(c)
		involved = append(involved, kept[row])
	}
	var names []string
	for _, row := range sortedSet(involved) {
		names = append(names, strconv.Itoa(row))
	}
	where, remedy := " through the origin", "add Bias(), use richer features"
	if l.bias {
		where, remedy = "", "use richer features"
	}
	return fmt.Errorf("the classes are %w: no hyperplane%s puts each of the rows %s (counted from 0) on its own side; %s, or allow errors with SVC",
		ErrNotSeparable, where, excerpt(names), remedy)
}

// KKTResiduals measure how far a [Separator] is from the conditions that prove it optimal. Each is 0 at the exact
// solution, and none depends on the scale of the features. Write the constraints as z·w ≥ 1, with multipliers α > 0.
type KKTResiduals struct {
	Feasibility     float64 `json:"feasibility"`     // max(0, 1 − min z·w)
	Stationarity    float64 `json:"stationarity"`    // ‖w − Σ α·z‖ / Σ α·‖z‖
	Complementarity float64 `json:"complementarity"` // Σ α·|z·w − 1| / Σ α
}

func (r KKTResiduals) String() string {
	return fmt.Sprintf("feasibility %.1e, stationarity %.1e, complementarity %.1e", r.Feasibility, r.Stationarity, r.Complementarity)
}

// Separator is the linear classifier that [MaxMargin] fits.
type Separator struct{ r separatorRecord }

type separatorRecord struct {
	Inputs       inputs           `json:"inputs"`
	Classes      classSet         `json:"classes"`
	Bias         bool             `json:"bias"`
	Weights      modelfile.Floats `json:"weights"`
	Support      []int            `json:"support"`
	Coefficients modelfile.Matrix `json:"coefficients"`
	Residuals    KKTResiduals     `json:"residuals"`
}

func (s *Separator) check() error {
	if s == nil || s.r.Weights == nil {
		return errors.New("the separator is nil or empty: get one from MaxMargin().Fit, and check its error")
	}
	return nil
}

// Weights returns w, with the weight of the constant feature last under [MaxMarginRecipe.Bias]. With more than two
// classes, their weights follow one another in sorted order.
func (s *Separator) Weights() []float64 { return slices.Clone(s.r.Weights) }

// Margin returns 1/‖w‖. With two classes that is the distance from the hyperplane to the nearest row.
func (s *Separator) Margin() float64 { return 1 / floats.Norm(s.r.Weights, 2) }

// Support returns the training rows that have a positive multiplier, ascending. If more rows lie on the margin than
// are needed to fix w, it is one sufficient set.
func (s *Separator) Support() []int { return slices.Clone(s.r.Support) }

// Coefficients returns A, with a row for each of [Separator.Support] and a column for each score, such that
// w_k = Σᵢ A[i][k]·xᵢ. With two classes A[i][0] = yᵢ·αᵢ.
func (s *Separator) Coefficients() mat.Matrix { return readOnly(s.r.Coefficients.Matrix) }

// Residuals returns the residuals of the Karush–Kuhn–Tucker conditions on the training rows.
func (s *Separator) Residuals() KKTResiduals { return s.r.Residuals }

// Predict implements [Model]. The scores are w·x.
func (s *Separator) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	x, err := s.r.Inputs.features(data)
	if err != nil {
		return nil, err
	}
	scores := linalg.New(x.Len(), s.r.Classes.scoreColumns())
	w := linalg.Wrap(scores.Cols, len(s.r.Weights)/scores.Cols, s.r.Weights)
	err = parallel.Ranges(ctx, x.Len(), 1024, func(from, to int) error {
		row := slices.Repeat([]float64{1}, w.Cols)
		for i := from; i < to; i++ {
			x.CopyRow(row[:x.Width()], i)
			for k := range w.Rows {
				scores.Set(i, k, simd.Dot(w.Row(k), row))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return newPrediction(scores, s.r.Classes, data)
}

// Name returns "Max margin".
func (s *Separator) Name() string { return "Max margin" }

func (s *Separator) String() string {
	if s.check() != nil {
		return "empty separator"
	}
	return fmt.Sprintf("%v on %s and %s: margin %.6g, %s\n  KKT residuals: %v", MaxMarginRecipe{s.r.Bias},
		words.Plural(s.r.Inputs.Width, "feature"), words.Plural(len(s.r.Classes.Values), "class"), s.Margin(), words.Plural(len(s.r.Support), "support vector"), s.r.Residuals)
}

func (s *Separator) record() (string, any, error) {
	if err := s.check(); err != nil {
		return "", nil, err
	}
	return "max-margin", s.r, nil
}

func (r separatorRecord) model() (Model, error) {
	width, outputs := r.Inputs.Width, r.Classes.scoreColumns()
	if r.Bias {
		width++
	}
	if len(r.Classes.Values) < 2 || len(r.Weights)%outputs != 0 || len(r.Weights)/outputs != width ||
		r.Coefficients.Rows != len(r.Support) || r.Coefficients.Cols != outputs {
		return nil, errors.New("the separator's weights do not match its features and classes")
	}
	return &Separator{r}, errors.Join(r.Inputs.check(), r.Classes.check())
}
