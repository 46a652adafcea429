package krein

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/learn/search"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// LearningCurveRecipe measures how a learner's scores change with the number of training rows.
type LearningCurveRecipe[M Model] struct {
	folding
	learner   Learner[M]
	fractions []float64
}

// LearningCurve returns the recipe that cross-validates learner on stratified samples of each fold's training rows:
// by default a tenth, a fifth, two fifths, seven tenths and all of them. Folds and metric are as in [CrossValidate].
func LearningCurve[M Model](learner Learner[M]) LearningCurveRecipe[M] {
	c := LearningCurveRecipe[M]{defaultFolding(), learner, []float64{0.1, 0.2, 0.4, 0.7, 1}}
	c.require(!check.IsNil(learner), "LearningCurve", "nil", "give a recipe")
	return c
}

// Fractions sets the shares of the training rows to fit on, each above 0 and at most 1.
func (c LearningCurveRecipe[M]) Fractions(fractions ...float64) LearningCurveRecipe[M] {
	outside := func(f float64) bool { return !(f > 0 && f <= 1) }
	c.require(len(fractions) > 0 && !slices.ContainsFunc(fractions, outside), "Fractions", fractions,
		"give one or more numbers above 0 and at most 1")
	c.fractions = lists.SortedSet(fractions)
	return c
}

// Folds is as [CrossValidation.Folds].
func (c LearningCurveRecipe[M]) Folds(k int) LearningCurveRecipe[M] {
	c.setCount(k)
	return c
}

// Repeats is as [CrossValidation.Repeats].
func (c LearningCurveRecipe[M]) Repeats(count int) LearningCurveRecipe[M] {
	c.setRepeats(count)
	return c
}

// Seed fixes the folds and the samples.
func (c LearningCurveRecipe[M]) Seed(seed uint64) LearningCurveRecipe[M] {
	c.folds.Seed = seed
	return c
}

// Metric sets what is measured.
func (c LearningCurveRecipe[M]) Metric(m Metric) LearningCurveRecipe[M] {
	c.setMetric(m)
	return c
}

// Run fits every size on every fold. Its errors are as for [CrossValidation.Run], and name the fraction.
func (c LearningCurveRecipe[M]) Run(ctx context.Context, data *Data) (*Curve, error) {
	c.start(!check.IsNil(c.learner), "krein.LearningCurve(recipe)")
	d, err := c.divide(data)
	if err != nil {
		return nil, err
	}
	sizes := len(c.fractions)
	work := foldWork{division: d}
	for _, fraction := range c.fractions {
		work.items = append(work.items, foldItem{learner: erase(c.learner), fraction: fraction, seed: c.folds.Seed})
	}
	// Size k has its training scores in row 2k of the board, and its test scores in the next.
	board, rows := newScoreboard(c.metric, 2*sizes, len(d.folds)), linalg.New(sizes, len(d.folds))
	done := func(job search.Job, result foldResult, err error) error {
		trainRows, testRows := d.folds[job.Fold].HoldOut()
		fitted := heldOut{result.train, work.items[job.Recipe].sample(d.data.Rows(trainRows...))}
		held := heldOut{result.test, d.data.Rows(testRows...)}
		rows.Set(job.Recipe, job.Fold, float64(fitted.rows.Len()))
		return cmp.Or(board.score(search.Job{Recipe: 2 * job.Recipe, Fold: job.Fold}, fitted, err),
			board.score(search.Job{Recipe: 2*job.Recipe + 1, Fold: job.Fold}, held, err))
	}
	if err := work.run(ctx, "Learning curve", done); err != nil {
		return nil, err
	}
	curve := &Curve{metric: board.metric()}
	var unconverged error
	for k, fraction := range c.fractions {
		train, trainErr := board.scores(2 * k)
		test, testErr := board.scores(2*k + 1)
		if err := cmp.Or(testErr, trainErr); train == nil || test == nil {
			return nil, fmt.Errorf("on the fraction %g of the rows (see Fractions), %w", fraction, err)
		}
		unconverged = cmp.Or(unconverged, testErr)
		size := int(math.Round(stat.Mean(rows.Row(k), nil)))
		curve.points = append(curve.points, CurvePoint{size, estimateOf(train), estimateOf(test)})
	}
	return curve, unconverged
}

// String gives the number of folds and the learner.
func (c LearningCurveRecipe[M]) String() string {
	return fmt.Sprintf("%s learning curve of %s", c.describe(), words.Describe(c.learner))
}

// Curve is a learning curve.
type Curve struct {
	metric Metric
	points []CurvePoint
}

// CurvePoint is the scores, over the folds, of fits to one number of rows.
type CurvePoint struct {
	Rows        int      // the mean over the folds
	Train, Test Estimate // on the rows that were fitted, and on the fold that was held out
}

// Metric returns what was measured.
func (c *Curve) Metric() Metric { return c.metric }

// Points returns a point for each fraction, ascending.
func (c *Curve) Points() []CurvePoint { return slices.Clone(c.points) }

// String writes the curve as a table.
func (c *Curve) String() string {
	table := [][]string{{"rows", fmt.Sprint("training ", c.metric), fmt.Sprint("held-out ", c.metric)}}
	for _, point := range c.points {
		table = append(table, []string{strconv.Itoa(point.Rows), point.Train.String(), point.Test.String()})
	}
	return words.Table(table)
}

func (c *Curve) stored() (*Metric, any) { return &c.metric, &c.points }
