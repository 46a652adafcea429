package prepare

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// ZNormaliser standardises each channel of each series over that series' own time steps. It learns nothing.
type ZNormaliser struct{}

// Transform implements Step.
func (ZNormaliser) Transform(ctx context.Context, data *dataset.Set) (*dataset.Set, error) {
	series, err := dataset.AsSeries(data.Samples)
	if err != nil {
		return nil, err
	}
	normalised := make([]linalg.Matrix, series.Len())
	for i, m := range series.Items {
		steps := &dataset.Set{Samples: dataset.Dense(m)}
		scaler, err := FitScaler(ctx, Target{}, steps)
		if err == nil {
			err = scaler.Apply(ctx, steps)
		}
		if err != nil {
			return nil, cmp.Or(ctx.Err(),
				fmt.Errorf("series %d (counted from 0) is too large to normalise: divide it by a power of ten", i))
		}
		normalised[i] = steps.X().Dense
	}
	return data.WithSamples(&dataset.Series{Items: normalised}, data.Names), nil
}

// Validate implements Step.
func (ZNormaliser) Validate() error { return nil }

func (ZNormaliser) String() string { return "each series z-normalised" }
