package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/digest"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// ChainRecipe fits some steps and then a learner.
type ChainRecipe[M Model] struct {
	firstError
	steps   []Step
	learner Learner[M]
}

// Chain returns the recipe that fits each step to the result of the one before, and learner to the last result. In
// cross-validation each fold therefore gets its own steps, and nothing leaks from the held-out rows.
func Chain[M Model](steps []Step, learner Learner[M]) ChainRecipe[M] {
	r := ChainRecipe[M]{steps: slices.Clone(steps), learner: learner}
	r.require(!slices.ContainsFunc(steps, func(s Step) bool { return check.IsNil(s) }), "Steps", "nil", "give a step")
	r.require(!check.IsNil(learner), "Chain", "nil", "give a recipe")
	return r
}

// Fit implements [Learner]. It returns the errors of the steps and of the learner.
func (r ChainRecipe[M]) Fit(ctx context.Context, data *Data) (*Chained[M], error) {
	r.start(!check.IsNil(r.learner), "krein.Chain(steps, recipe)")
	if err := cmp.Or(r.err, data.Err(), ctx.Err()); err != nil {
		return nil, err
	}
	if err := r.checkMemory(ctx, sizeOf(data)); err != nil {
		return nil, err
	}
	c := &Chained[M]{reading: data.s.Reading(), fitted: true}
	var unconverged error
	for k, step := range r.steps {
		fitted, next, err := fitAndTransform(ctx, step, data)
		if err != nil {
			err = fmt.Errorf("step %d (%s): %w", k+1, words.Describe(step), err)
		}
		if next == nil {
			return nil, err
		}
		c.steps, data, unconverged = append(c.steps, fitted), next, cmp.Or(unconverged, err)
	}
	model, err := r.learner.Fit(ctx, data.settled())
	if !usable(model, err) {
		return nil, cmp.Or(err, errNoResult)
	}
	c.model = model
	return c, cmp.Or(err, unconverged)
}

// fitAndTransform returns data as the step leaves it, with no error or with [ErrNotConverged], or else no data.
func fitAndTransform(ctx context.Context, step Step, train *Data) (Transformer, *Data, error) {
	fitted, unconverged := step.FitStep(ctx, train)
	if check.IsNil(fitted) || unconverged != nil && !errors.Is(unconverged, ErrNotConverged) {
		return nil, nil, cmp.Or(unconverged, errors.New("FitStep returned nothing: return a Transformer or an error"))
	}
	next, err := transform(ctx, fitted, train)
	if err != nil {
		return nil, nil, err
	}
	if key, ok := digest.OfContext(ctx, step); ok {
		next.s.InheritCache(&train.s, key)
	}
	return fitted, next, unconverged
}

// transform takes only the columns from a step, so that a user's need not carry the labels, weights and ids along.
func transform(ctx context.Context, step Transformer, data *Data) (*Data, error) {
	result, err := step.Transform(ctx, data)
	if err = cmp.Or(err, result.Err(), ctx.Err()); err != nil {
		return nil, err
	}
	if result.Len() != data.Len() {
		return nil, fmt.Errorf("it made %s of %d: a step must return every row, in order",
			words.Plural(result.Len(), "row"), data.Len())
	}
	next := data.s.WithSamples(result.s.Samples, result.s.Names)
	next.Image = result.s.Image
	return &Data{s: *next}, nil
}

// String names the learner and the steps.
func (r ChainRecipe[M]) String() string {
	steps := make([]string, len(r.steps))
	for k, step := range r.steps {
		steps[k] = words.Describe(step)
	}
	return fmt.Sprintf("%s, after %s", words.Describe(r.learner), cmp.Or(strings.Join(steps, "; "), "no steps"))
}

func (r ChainRecipe[M]) checkMemory(ctx context.Context, size problemSize) error {
	for _, step := range r.steps {
		if err := checkMemory(ctx, step, size); err != nil {
			return err
		}
	}
	return checkMemory(ctx, r.learner, size)
}

func (r ChainRecipe[M]) dependsOnLimit() bool { return dependsOnLimit(r.learner) }

// Chained is a fitted [Chain]: a model that takes data as it was before the first step. It finds named columns by
// name, and passes over those that it does not need.
type Chained[M Model] struct {
	steps   []Transformer
	model   M
	reading dataset.Reading
	fitted  bool
}

// Steps returns the fitted steps, in order.
func (c *Chained[M]) Steps() []Transformer { return slices.Clone(c.steps) }

// Model returns the inner model, which takes the result of [Chained.Prepare].
func (c *Chained[M]) Model() M { return c.model }

// Unwrap implements [Wrapper].
func (c *Chained[M]) Unwrap() Model { return c.model }

// Prepare implements [Wrapper]: it applies the steps.
func (c *Chained[M]) Prepare(ctx context.Context, data *Data) (*Data, error) {
	if c == nil || !c.fitted {
		return nil, errUnfitted
	}
	if err := data.Err(); err != nil {
		return nil, err
	}
	data = &Data{s: *data.s.WithMissingMarks(c.reading.MissingMarks)}
	for k, step := range c.steps {
		var err error
		data, err = transform(ctx, step, data)
		if err != nil {
			return nil, fmt.Errorf("step %d of the chain: %w", k+1, err)
		}
	}
	return data.settled(), nil
}

// Predict implements [Model].
func (c *Chained[M]) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	prepared, err := c.Prepare(ctx, data)
	if err != nil {
		return nil, err
	}
	inner, err := predictWith(ctx, c.model, prepared)
	if err != nil {
		return nil, err
	}
	p := *inner // a user's model knows nothing of ids
	p.p.IDs, p.p.IDName = data.s.IDs, data.s.IDName
	return &p, nil
}

// Name returns the inner model's name.
func (c *Chained[M]) Name() string { return words.Title(c.model) }

// String describes the inner model and what each step learnt.
func (c *Chained[M]) String() string {
	lines := []string{words.Describe(c.model)}
	for k, step := range c.steps {
		lines = append(lines, fmt.Sprintf("step %d: %s", k+1, words.Describe(step)))
	}
	return strings.Join(lines, "\n  ")
}

func (c *Chained[M]) encode(e *record.Encoder) (string, any, error) {
	if !c.fitted {
		return "", nil, errUnfitted
	}
	steps := make([]record.Step, len(c.steps))
	for k, step := range c.steps {
		steps[k] = encodeStep(e, step)
	}
	inner, err := encodeModel(e, c.model)
	return "chain", e.Chain(c.reading, steps, inner), err
}

func decodeChained(d *record.Decoder, r record.Chain) *Chained[Model] {
	reading := dataset.Reading{IDColumn: r.IDColumn, MissingMarks: r.MissingMarks}
	c := &Chained[Model]{model: decodeModel(d, r.Inner), reading: reading, fitted: true}
	for _, step := range r.Steps {
		c.steps = append(c.steps, decodeStep(d, step))
	}
	return c
}

func (*Chained[M]) retype(decoded Model) (Model, bool) {
	c, ok := decoded.(*Chained[Model])
	if !ok {
		return nil, false
	}
	model, ok := modelAs[M](c.model)
	return &Chained[M]{c.steps, model, c.reading, true}, ok
}
