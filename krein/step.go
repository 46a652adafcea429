package krein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/prepare"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// Step is a recipe for preparing data in a [Chain]. [Impute], [OneHot], [KeepColumns], [DropColumns], [Standardise],
// [ScaleTo], [ZNormalise], [LinearPCA], [KernelPCA], [Nystrom] and [StepFunc] give steps. You can implement your own.
type Step interface {
	// FitStep learns what the step needs from the training rows.
	FitStep(ctx context.Context, train *Data) (Transformer, error)
}

// Transformer is a fitted [Step].
type Transformer interface {
	// Transform returns the same rows, in the same order, with other columns. A row's result must not depend on the
	// other rows. A [Chain] carries the labels, weights, ids and groups along itself.
	Transform(ctx context.Context, data *Data) (*Data, error)
}

// Steps lists the steps of a [Chain], in order.
func Steps(steps ...Step) []Step { return slices.Clone(steps) }

// StepFunc returns a step that learns nothing, and applies f as [Transformer] describes. A chain that has one can be
// neither saved nor cached.
func StepFunc(name string, f func(*Data) (*Data, error)) Step { return stepFunc{name, f} }

type stepFunc struct {
	name string
	f    func(*Data) (*Data, error)
}

func (s stepFunc) FitStep(context.Context, *Data) (Transformer, error) {
	if s.f == nil {
		return nil, errors.New("StepFunc(nil): give a function")
	}
	return s, nil
}

func (s stepFunc) Transform(_ context.Context, data *Data) (*Data, error) { return s.f(data) }
func (s stepFunc) String() string                                         { return s.name }

// fittedStep is a step of package prepare.
type fittedStep struct{ step prepare.Step }

// fitStep calls fit unless the recipe, the data or the context has an error.
func fitStep[S prepare.Step](ctx context.Context, bad error, train *Data, fit func() (S, error)) (Transformer, error) {
	if err := cmp.Or(bad, train.Err(), ctx.Err()); err != nil {
		return nil, err
	}
	step, err := fit()
	if err != nil {
		return nil, err
	}
	return transformerOf(step), nil
}

func transformerOf(step prepare.Step) Transformer {
	if pca, ok := step.(*prepare.PCA); ok {
		return &PrincipalAxes{*pca}
	}
	return fittedStep{step}
}

func (s fittedStep) Transform(ctx context.Context, data *Data) (*Data, error) {
	if err := data.Err(); err != nil {
		return nil, err
	}
	return asData(s.step.Transform(ctx, &data.s)).result()
}

func (s fittedStep) String() string { return s.step.String() }

// FitStep implements [Step]. Of raw data it scales the columns of numbers, and leaves text and gaps as they are.
func (s Scaling) FitStep(ctx context.Context, train *Data) (Transformer, error) {
	return fitStep(ctx, s.err, train, func() (*prepare.TableScaler, error) {
		return prepare.FitTableScaler(ctx, s.target, &train.s)
	})
}

// FitStep implements [Step] with a [Projection].
func (r PCARecipe) FitStep(ctx context.Context, train *Data) (Transformer, error) {
	return projectionStep(r.Fit(ctx, train.settled()))
}

// FitStep implements [Step] with a [Projection].
func (r NystromRecipe) FitStep(ctx context.Context, train *Data) (Transformer, error) {
	return projectionStep(r.Fit(ctx, train.settled()))
}

func projectionStep(p *Projection, err error) (Transformer, error) {
	if p == nil {
		return nil, err
	}
	return p, err
}

func encodeStep(e *record.Encoder, step Transformer) record.Step {
	switch s := step.(type) {
	case fittedStep:
		return e.Step(s.step)
	case *PrincipalAxes:
		return e.Step(&s.r)
	case *Projection:
		body, err := encodeModel(e, s)
		e.Fail(err)
		return record.Step{Model: &body}
	}
	e.Fail(fmt.Errorf("the chain has your own step %q, and a file cannot hold code: "+
		"apply that step to the data yourself, and chain the others", words.Describe(step)))
	return record.Step{}
}

func decodeStep(d *record.Decoder, r record.Step) Transformer {
	if r.Model == nil {
		return transformerOf(d.Step(r))
	}
	projection, ok := decodeModel(d, *r.Model).(*Projection)
	if !ok {
		d.Fail(errors.New("a step is a model that transforms no data"))
	}
	return projection
}
