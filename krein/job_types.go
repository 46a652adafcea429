package krein

import (
	"context"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
	"github.com/kreinlab/kreinlab/krein/internal/store/wire"
)

// jobCodec lists the types that a job's files may hold in an interface. Any other counts as the user's own code.
func jobCodec() *wire.Codec {
	types := []wire.Type{
		recipeType(SVMRecipe{}),
		recipeType(MachineRecipe{}),
		recipeType(NystromRecipe{}),
		recipeType(PCARecipe{}),
		recipeType(GaussianProcessRecipe{}),
		recipeType(NeighboursRecipe{}),
		recipeType(MaxMarginRecipe{}),
		recipeType(Trainer{}),
		recipeType(UnrollRecipe{}),
		recipeType(PipelineRecipe[Model]{}),
		recipeType(ChainRecipe[Model]{}),
		recipeType(SearchRecipe[Model]{}),
		recipeType(CalibrateRecipe[Model]{}),
		recipeType(ThresholdRecipe[Model]{}),
		recipeType(DistilRecipe[Model]{}),
	}
	steps := []any{Scaling{}, Imputation{}, OneHotEncoding{}, selection{}, linearPCA(0), zNormalisation{}, stepFunc{}}
	layers := []any{neural.Dense{}, neural.Conv{}, neural.Pool{}, neural.Residual{}}
	samples := []any{
		dataset.Vectors{}, dataset.Similarity{}, dataset.Distances{}, dataset.RawTable{},
		dataset.Strings{}, dataset.Series{}, dataset.PointSets{},
	}
	work := []any{foldWork{}, foldItem{}, foldResult{}, fitWork{}, fitResult{}, blockWork{}}
	parts := []any{Data{}, gram.Kernel{}, matrixCache{}, linalg.Matrix{}, []int{}}
	for _, zero := range slices.Concat(steps, layers, samples, work, parts) {
		types = append(types, wire.Type{Zero: zero})
	}
	sentinels := []error{
		ErrNotConverged, ErrDiverged, ErrNotSeparable, ErrSingular, ErrTooLarge, ErrFormat, dataset.ErrSeveralTargets,
	}
	return wire.New(append(types, jobs.Types()...), sentinels, restoreDecoded)
}

// recipeType lists a recipe. One around another is decoded with Model as its type argument, like a model in a file.
func recipeType[M Model](zero Learner[M]) wire.Type {
	return wire.Type{Zero: zero, Generic: true, Adapt: func(recipe any) any { return erase(recipe.(Learner[M])) }}
}

// restoreDecoded fills in what a job's files leave out.
func restoreDecoded(pointer any) {
	switch p := pointer.(type) {
	case *Metric:
		p.terms = metricNamed(p.name).terms
	case *neural.Net:
		*p = *neural.Wrap(p.Arch, p.Params) // its Weights are views of its Params
	}
}

// erased is a Learner[M] as a Learner[Model].
type erased[M Model] struct{ learner Learner[M] }

func erase[M Model](learner Learner[M]) Learner[Model] { return erased[M]{learner} }

func (e erased[M]) Fit(ctx context.Context, data *Data) (Model, error) {
	model, err := e.learner.Fit(ctx, data)
	if check.IsNil(model) {
		return nil, err
	}
	return model, err
}

func (e erased[M]) checkMemory(ctx context.Context, size problemSize) error {
	return checkMemory(ctx, e.learner, size)
}

func (e erased[M]) dependsOnLimit() bool { return dependsOnLimit(e.learner) }
func (e erased[M]) String() string       { return words.Describe(e.learner) }
func (erased[M]) IsAdapter()             {}
