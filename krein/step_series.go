package krein

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/prepare"
)

// ZNormalise returns the step that gives each channel of each series mean 0 and variance 1 over its own time steps, so
// that a distance such as [DTW] ignores level and amplitude. A constant channel becomes 0, and as in a [Scaling]
// rounding errors are not stretched.
func ZNormalise() Step { return zNormalisation{} }

type zNormalisation struct{}

func (zNormalisation) FitStep(ctx context.Context, train *Data) (Transformer, error) {
	return fitStep(ctx, nil, train, func() (prepare.ZNormaliser, error) {
		_, err := dataset.AsSeries(train.s.Samples)
		return prepare.ZNormaliser{}, err
	})
}

func (zNormalisation) String() string { return "z-normalisation" }
