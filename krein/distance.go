package krein

import (
	"cmp"
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
)

// Distance is a symmetric dissimilarity d(x, z) ≥ 0 of two samples, with d(x, x) = 0. It need not be a metric, and the
// kernels made from it are in general indefinite. A bad parameter is reported by whatever uses the distance.
//
// A [Search] or a cross-validation computes each pair's distance once, for all its folds and recipes.
type Distance struct {
	firstError
	k gram.Kernel
}

func newDistance(kind gram.Kind, params ...float64) Distance {
	return Distance{k: gram.Kernel{Kind: kind, Params: params}}
}

// Levenshtein is the least number of insertions, deletions and substitutions of Unicode code points that turn one
// string into another.
func Levenshtein() Distance { return newDistance(gram.Levenshtein) }

// DTW is dynamic time warping of series: the square root of the least sum of squared Euclidean distances between
// matched time steps. All channels are warped together.
//
// Matched steps are at most ⌈window × the longer length⌉ apart (a Sakoe–Chiba band), or the difference in length if
// that is more. So a window of 0 gives the Euclidean distance of equally long series, and 1 allows any warping.
func DTW(window float64) Distance { return newDistance(gram.DTW, window, 0) }

// ModifiedHausdorff is Dubuisson and Jain's distance of point sets: the larger of the two mean distances from a point
// of one set to the nearest point of the other.
func ModifiedHausdorff() Distance { return newDistance(gram.Hausdorff) }

// Euclidean is ‖x − z‖, for vectors or for series of one length.
func Euclidean() Distance { return newDistance(gram.Euclidean) }

// PrecomputedDistance is the distance whose values are the data itself; see [FromDistances].
func PrecomputedDistance() Distance { return newDistance(gram.DistanceMatrix) }

// Differences makes a [DTW] compare the first differences xₜ₊₁ − xₜ, and so the series' slopes and not their levels.
func (d Distance) Differences() Distance {
	d.require(d.k.Kind == gram.DTW && d.k.Params[1] == 0, "Differences", d, "call it once, directly on krein.DTW")
	if d.err == nil {
		d.k.Params = []float64{d.k.Params[0], 1}
	}
	return d
}

// OverMedian is d divided by its [Distance.Median] on the training rows, so that γ = 1 suits any units. Each fit finds
// the median of its own rows, and the model keeps it. A [Nystrom] method uses only as many rows as it has landmarks,
// unless the distances are precomputed.
func (d Distance) OverMedian() Distance {
	d.keep(d.Err())
	d.k = d.k.Wrap(gram.OverMedian, 0)
	return d
}

// Gaussian is the kernel exp(−γd²), for γ > 0.
func (d Distance) Gaussian(gamma float64) Kernel { return d.kernel(gram.DistanceGaussian, gamma) }

// Laplace is the kernel exp(−γd), for γ > 0.
func (d Distance) Laplace(gamma float64) Kernel { return d.kernel(gram.DistanceLaplace, gamma) }

// DoubleCentred is the kernel −½(d(x, z)² − m(x) − m(z) + m̄), where m(x) is the mean of d(x, ·)² over the training
// rows and m̄ is the mean of m there. On those rows it is the matrix of [DoubleCentre]. A model keeps them all, except
// that a [Nystrom] method centres on only as many as it has landmarks.
func (d Distance) DoubleCentred() Kernel { return d.kernel(gram.DoubleCentred) }

func (d Distance) kernel(kind gram.Kind, params ...float64) Kernel {
	return Kernel{firstError{d.Err()}, d.k.Wrap(kind, params...)}
}

// Matrix returns d(aᵢ, bⱼ). If a and b are the same Data it computes half. For [Distance.OverMedian], b is the training
// data. It gives [ErrTooLarge] if the matrix does not fit in memory.
func (d Distance) Matrix(ctx context.Context, a, b *Data) (*mat.Dense, error) {
	if err := cmp.Or(d.Err(), a.Err(), b.Err(), ctx.Err()); err != nil {
		return nil, err
	}
	err := limit.Check(ctx, limit.Floats(a.Len(), b.Len()), "the distance matrix", "take fewer rows at a time")
	if err != nil {
		return nil, err
	}
	ctx, err = inBlocks(ctx, &d.k, a, b)
	if err != nil {
		return nil, err
	}
	fitted, err := gram.Fit(ctx, d.k, &b.s, 0)
	if err != nil {
		return nil, err
	}
	z := gram.TrainingSamples(fitted, &b.s)
	x := z
	if a != b {
		x, err = z.Match(dataset.InputsOf(&b.s), &a.s)
	}
	if err != nil {
		return nil, err
	}
	m, err := gram.Matrix(ctx, fitted, x, z)
	if err != nil {
		return nil, err
	}
	return mat.NewDense(m.Rows, m.Cols, m.Data), nil
}

// Median returns the median of the distances above 0 between data's samples. Of more than 1,000 samples it uses a
// fixed random 1,000. A pair counts by the product of its sample weights. It is an error if no two samples are apart.
func (d Distance) Median(ctx context.Context, data *Data) (float64, error) {
	if err := cmp.Or(d.Err(), data.Err(), data.set().CheckWeighted(), ctx.Err()); err != nil {
		return 0, err
	}
	fitted, err := gram.Fit(ctx, d.k, &data.s, 0)
	if err != nil {
		return 0, err
	}
	return gram.Median(ctx, fitted, &data.s, data.Len())
}

// Err returns the first bad argument given to the distance, or nil.
func (d Distance) Err() error {
	if d.k.Kind == "" {
		return errors.New("the distance is the zero value: make one with a constructor such as krein.Levenshtein()")
	}
	return cmp.Or(d.err, d.k.Check())
}

// String names the distance with its parameters, or gives its error.
func (d Distance) String() string {
	if err := d.Err(); err != nil {
		return "invalid distance: " + err.Error()
	}
	return d.k.String()
}
