package krein

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
)

// SearchAxis is a named list of settings for a [Search] to try.
type SearchAxis[T any] struct {
	name   string
	values []T
}

// Axis names the values of one parameter. They can be of any type, kernels included. Whole numbers alone make an
// axis of int, so for C write Axis("C", 1.0, 10).
func Axis[T any](name string, values ...T) SearchAxis[T] {
	return SearchAxis[T]{name, slices.Clone(values)}
}

func (v SearchAxis[T]) describe() GridAxis {
	axis := GridAxis{Name: v.name}
	for i, value := range v.values {
		text, printable := words.Plain(value)
		if !printable {
			text = fmt.Sprintf("#%d", i+1)
		}
		axis.Values = append(axis.Values, text)
	}
	return axis
}

// edges names the end of the axis at which each value lies, if they are three or more different numbers.
func (v SearchAxis[T]) edges() []string {
	edges, numbers := make([]string, len(v.values)), []float64{}
	for _, value := range v.values {
		if number := reflect.ValueOf(value); number.CanFloat() || number.CanInt() || number.CanUint() {
			numbers = append(numbers, number.Convert(reflect.TypeFor[float64]()).Float())
		}
	}
	distinct := lists.SortedSet(numbers)
	if len(numbers) < len(edges) || len(distinct) < 3 {
		return edges
	}
	for i, number := range numbers {
		edges[i] = edgeName(v.name, number == distinct[0] && number != 0, number == distinct[len(distinct)-1])
	}
	return edges
}

func edgeName(axis string, low, high bool) string {
	switch {
	case low:
		return "a smaller " + axis
	case high:
		return "a larger " + axis
	}
	return ""
}

// anyAxis is a SearchAxis of any type.
type anyAxis interface {
	describe() GridAxis
	edges() []string
}

// String lists the axis's name and values.
func (v SearchAxis[T]) String() string { return v.name + " in " + words.Excerpt(v.describe().Values) }

// SearchRecipe cross-validates a grid of recipes and refits the best on all the rows.
// It is a [Learner], so it can be cached, and cross-validated in turn.
type SearchRecipe[M Model] struct {
	folding
	axes     []GridAxis
	random   bool         // whether each axis lists a value for each recipe
	learners []Learner[M] // in a grid the last axis runs fastest
	edges    [][]string   // for each recipe, the ends of the axes at which it lies
}

// Search returns the search over one axis, as in
//
//	krein.Search(krein.Axis("C", 0.1, 1.0, 10.0), krein.SVC(kernel).C)
//
// Folds and metric default as in [CrossValidate]. Recipes with the same kernel share each fold's Gram
// matrix and eigenvectors.
func Search[M Model, A any, L Learner[M]](a SearchAxis[A], recipe func(A) L) SearchRecipe[M] {
	pick := func(at []int) Learner[M] { return recipe(a.values[at[0]]) }
	return newSearch(recipe != nil, pick, a)
}

// Search2 is [Search] over every pair of values. Put the axis that changes the kernel first.
func Search2[M Model, A, B any, L Learner[M]](a SearchAxis[A], b SearchAxis[B], recipe func(A, B) L) SearchRecipe[M] {
	pick := func(at []int) Learner[M] { return recipe(a.values[at[0]], b.values[at[1]]) }
	return newSearch(recipe != nil, pick, a, b)
}

// Search3 is [Search] over every triple of values. For more parameters, let an axis hold structs.
func Search3[M Model, A, B, C any, L Learner[M]](
	a SearchAxis[A], b SearchAxis[B], c SearchAxis[C], recipe func(A, B, C) L,
) SearchRecipe[M] {
	pick := func(at []int) Learner[M] { return recipe(a.values[at[0]], b.values[at[1]], c.values[at[2]]) }
	return newSearch(recipe != nil, pick, a, b, c)
}

// newSearch makes every recipe now, so that the search holds no function and can be cached.
func newSearch[M Model](hasRecipe bool, recipe func(at []int) Learner[M], axes ...anyAxis) SearchRecipe[M] {
	s := SearchRecipe[M]{folding: defaultFolding()}
	s.require(hasRecipe, "Search", "nil", "give a function from the values to a recipe")
	edges := make([][]string, len(axes))
	for a, axis := range axes {
		s.axes, edges[a] = append(s.axes, axis.describe()), axis.edges()
		s.require(len(edges[a]) > 0, "Axis", s.axes[a].Name, "give at least one value")
	}
	grid := gridRecord{Axes: s.axes}
	for cell := 0; s.err == nil && cell < grid.size(); cell++ {
		var own []string
		for a, at := range grid.position(cell) {
			own = append(own, edges[a][at])
		}
		s.add(recipe(grid.position(cell)), own, grid.describe(cell))
	}
	return s
}

func (s *SearchRecipe[M]) add(learner Learner[M], edges []string, settings string) {
	s.require(!check.IsNil(learner), "Search", settings, "the function returned nil; return a recipe")
	s.learners = append(s.learners, learner)
	s.edges = append(s.edges, slices.DeleteFunc(edges, func(edge string) bool { return edge == "" }))
}

// Folds is as [CrossValidation.Folds].
func (s SearchRecipe[M]) Folds(k int) SearchRecipe[M] {
	s.setCount(k)
	return s
}

// Assign is as [CrossValidation.Assign].
func (s SearchRecipe[M]) Assign(folds []int) SearchRecipe[M] {
	s.assign(folds)
	return s
}

// Repeats is as [CrossValidation.Repeats].
func (s SearchRecipe[M]) Repeats(count int) SearchRecipe[M] {
	s.setRepeats(count)
	return s
}

// Seed fixes the random folds, which are the same for every recipe.
func (s SearchRecipe[M]) Seed(seed uint64) SearchRecipe[M] {
	s.folds.Seed = seed
	return s
}

// Metric sets what is measured. Errors and losses are minimised, and the others are maximised.
func (s SearchRecipe[M]) Metric(m Metric) SearchRecipe[M] {
	s.setMetric(m)
	return s
}

// Fit implements [Learner]. Of recipes with equal scores the first wins. One that fails, on a fold or in the
// final fit, is passed over, and the [Grid] says why; it is an error if all do. A recipe whose final fit would pass
// the memory limit is passed over before any work. Without a Metric, it is an error if some recipes classify and
// others regress.
func (s SearchRecipe[M]) Fit(ctx context.Context, data *Data) (*Tuned[M], error) {
	s.start(s.axes != nil, "krein.Search(axis, recipe)")
	data, release := data.pooled(ctx) // the final fit shares the folds' distances too
	defer release()
	d, err := s.divide(data)
	if err != nil {
		return nil, err
	}
	grid := gridRecord{Axes: s.axes, Random: s.random, Cells: make([]GridCell, len(s.learners))}
	var failure firstError
	fail := func(cell int, err error) {
		grid.Cells[cell] = GridCell{Failed: true, Note: err.Error()}
		failure.keep(fmt.Errorf("every recipe of the search failed; with %s, %w", grid.describe(cell), err))
	}
	var cells []int
	size, inJobs := sizeOf(data), limit.With(ctx, jobs.MemoryLimit(ctx))
	for cell, learner := range s.learners {
		if err := checkMemory(inJobs, learner, size); err != nil {
			fail(cell, err)
		} else {
			cells = append(cells, cell)
		}
	}
	if cells == nil {
		return nil, failure.err
	}
	board := newScoreboard(s.metric, len(cells), len(d.folds))
	if err := predictFolds(ctx, "Search", d, lists.Pick(s.learners, cells), board.score); err != nil {
		return nil, err
	}
	for k, cell := range cells {
		scores, err := board.scores(k)
		if scores == nil {
			fail(cell, err)
			continue
		}
		estimate := estimateOf(scores)
		grid.Cells[cell] = GridCell{Mean: estimate.Mean, StdDev: estimate.StdDev}
		if err != nil {
			grid.Cells[cell].Note = err.Error()
		}
	}
	grid.Metric = board.metric()
	for grid.Best = grid.best(); grid.Best >= 0; grid.Best = grid.best() {
		model, err, notRun := finalFit(ctx, s.learners[grid.Best], data)
		if notRun != nil {
			return nil, notRun
		}
		if usable(model, err) {
			grid.Edges = s.winningEdges(grid)
			return &Tuned[M]{model, &Grid{grid}}, err
		}
		if err == nil || ctx.Err() != nil {
			return nil, cmp.Or(err, errNoResult)
		}
		fail(grid.Best, fmt.Errorf("on all the rows: %w", err))
	}
	return nil, failure.err
}

// winningEdges returns the ends of axes at which the winner lies, leaving out any where a recipe further in ties it.
func (s SearchRecipe[M]) winningEdges(grid gridRecord) (edges []string) {
	for _, edge := range s.edges[grid.Best] {
		tied := false
		for cell, result := range grid.Cells {
			inside := !result.Failed && !slices.Contains(s.edges[cell], edge)
			tied = tied || inside && !grid.Metric.beats(grid.Cells[grid.Best].Mean, result.Mean)
		}
		if !tied {
			edges = append(edges, edge)
		}
	}
	return edges
}

// String gives the number of folds and of recipes, and the axes' names.
func (s SearchRecipe[M]) String() string {
	names := make([]string, len(s.axes))
	for i, axis := range s.axes {
		names[i] = axis.Name
	}
	kind := "search"
	if s.random {
		kind = "random search"
	}
	return fmt.Sprintf("%s %s of %s over %s",
		s.describe(), kind, words.Plural(len(s.learners), "recipe"), words.Excerpt(names))
}
