package gram

import (
	"context"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/prepare"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// OverMedian is the one distance in Parts divided by Params[0], its median on the training rows. That is 0 until Fit.
const OverMedian Kind = "over-median"

// medianRows bounds the rows whose pairs give the median.
const medianRows = 1000

type overMedianNode struct{ oneParam }

func (overMedianNode) Validate(k Kernel) error {
	return k.Require(k.Params[0] >= 0, "a median above 0")
}

func (overMedianNode) Describe(k Kernel) string {
	if k.Params[0] == 0 {
		return fmt.Sprintf("%v over its median", k.Parts[0])
	}
	return fmt.Sprintf("%v over its median, %.6g", k.Parts[0], k.Params[0])
}

func (overMedianNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	if k.Params[0] == 0 {
		return nil, k.errUnfitted()
	}
	return k.Transform(ctx, x, z, func(row []float64, _ float64, _ []float64) {
		for j := range row {
			row[j] /= k.Params[0]
		}
	})
}

func (overMedianNode) fit(ctx context.Context, k Kernel, data *dataset.Set, most int) (Kernel, error) {
	if k.Params[0] != 0 {
		return k, nil
	}
	median, err := Median(ctx, k.Parts[0], data, most)
	k.Params = []float64{median}
	return k, err
}

// Median returns the median of the distances above 0 between at most the given number of data's rows. A pair counts by
// the product of its sample weights.
func Median(ctx context.Context, distance Kernel, data *dataset.Set, most int) (float64, error) {
	most = min(most, medianRows)
	return RememberWeighted([2]any{"median", most}, distance, data, func() (float64, error) {
		samples, shares := referenceRows(distance, data, most)
		m, err := bindWhole(ctx, distance, samples, samples)
		if err != nil {
			return 0, err
		}
		median := weightedMedian(m, shares)
		if median == 0 {
			return 0, fmt.Errorf("no two training samples are apart under %v, so it has no median to scale by: "+
				"give samples that differ", distance)
		}
		return median, nil
	})
}

// weightedMedian returns the median of the positive entries below m's diagonal, or 0 if there are none. Where half the
// weight lies on each side of a gap, it takes the middle of the gap.
func weightedMedian(m linalg.Matrix, shares []float64) float64 {
	var pairs []prepare.Weighted
	half := 0.0
	for i := range m.Rows {
		for j, d := range m.Row(i)[:i] {
			weight := shares[i] * shares[j]
			if d > 0 && weight > 0 {
				pairs = append(pairs, prepare.Weighted{Value: d, Weight: weight})
				half += weight / 2
			}
		}
	}
	slices.SortFunc(pairs, prepare.ByValue)
	return prepare.WeightedMedian(pairs, half, 1e-9*half)
}
