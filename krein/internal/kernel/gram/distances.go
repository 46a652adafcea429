package gram

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/pairwise"
)

// The distances. Each is a Kernel whose entries are d(x, z), for the kernels in distance_kernels.go to transform.
const (
	Levenshtein    Kind = "levenshtein"
	DTW            Kind = "dtw" // Params holds the window, then 1 to compare first differences or else 0
	Hausdorff      Kind = "modified-hausdorff"
	Euclidean      Kind = "euclidean"
	DistanceMatrix Kind = "precomputed-distance"
)

// measureLeaf is embedded in a measure. It has no parameters unless the measure says otherwise.
type measureLeaf struct{ leaf }

func (measureLeaf) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	return k.bindMeasure(ctx, x, z)
}

// bothAre returns an error unless x and z are of the kind T.
func bothAre[T Samples](x, z Samples) error {
	_, leftErr := dataset.As[T](x)
	_, rightErr := dataset.As[T](z)
	return cmp.Or(leftErr, rightErr)
}

// onBoth converts x and z. If they are the same samples so are the results, by which package pairwise knows.
func onBoth[T any](x, z Samples, convert func(Samples) T) (left, right T) {
	left = convert(x)
	if x == z {
		return left, left
	}
	return left, convert(z)
}

// tryOnBoth is onBoth for a conversion that can fail.
func tryOnBoth[T any](x, z Samples, convert func(Samples) (T, error)) (left, right T, err error) {
	left, err = convert(x)
	if x == z || err != nil {
		return left, left, err
	}
	right, err = convert(z)
	return left, right, err
}

// onFeatures is tryOnBoth for samples that are known to be vectors.
func onFeatures[T any](x, z Samples, convert func(rows.Set) (T, error)) (left, right T, err error) {
	return tryOnBoth(x, z, func(side Samples) (T, error) { return convert(side.(*dataset.Vectors).Rows) })
}

func texts(x Samples) []string { return x.(*dataset.Strings).Items }

func entriesOf(matrices []linalg.Matrix) [][]float64 {
	return lists.Map(matrices, func(m linalg.Matrix) []float64 { return m.Data[:m.Rows*m.Cols] })
}

// fillPairs sets dst(i, j) = f(i, j) on every core. If symmetric it calls f once for each pair, and for i = j only if
// the diagonal is not known to be 0.
func fillPairs(ctx context.Context, dst linalg.Matrix, symmetric, zeroDiagonal bool, f func(i, j int) float64) error {
	const piece = 64
	across, done := parallel.Pieces(dst.Cols, piece), ctx.Done()
	err := parallel.For(ctx, dst.Rows*across, func(task int) error {
		i, from := task/across, task%across*piece
		to := min(dst.Cols, from+piece)
		if symmetric {
			to = min(to, i+1)
		}
		for j := from; j < to && !cancelled(done); j++ {
			if symmetric && zeroDiagonal && i == j {
				dst.Set(i, j, 0)
			} else {
				dst.Set(i, j, f(i, j))
			}
		}
		return nil
	})
	if symmetric {
		linalg.MirrorLower(dst)
	}
	return cmp.Or(err, ctx.Err())
}

type levenshteinNode struct{ measureLeaf }

func (levenshteinNode) Describe(Kernel) string             { return "Levenshtein" }
func (levenshteinNode) check(_ Kernel, x, z Samples) error { return bothAre[*dataset.Strings](x, z) }

func (levenshteinNode) compare(ctx context.Context, _ Kernel, dst linalg.Matrix, x, z Samples) error {
	return pairwise.Levenshtein(ctx, dst, texts(x), texts(z))
}

type dtwNode struct{ measureLeaf }

func (dtwNode) Arity(Kernel) (params, parts int) { return 2, 0 }

func (dtwNode) Validate(k Kernel) error {
	if window := k.Params[0]; window < 0 || window > 1 {
		return fmt.Errorf("DTW(%v): give the window as a share of the length, from 0 for no warping to 1 for any",
			window)
	}
	return k.Require(k.Params[1] == 0 || k.Params[1] == 1, "differences of order 0 or 1")
}

func (dtwNode) Describe(k Kernel) string {
	if k.Params[1] == 1 {
		return fmt.Sprintf("DTW(window %g, on differences)", k.Params[0])
	}
	return fmt.Sprintf("DTW(window %g)", k.Params[0])
}

func (dtwNode) check(k Kernel, x, z Samples) error {
	for _, side := range []Samples{x, z} {
		series, err := dataset.AsSeries(side)
		if err != nil {
			return err
		}
		for i := 0; k.Params[1] == 1 && i < series.Len(); i++ {
			if series.Items[i].Rows < 2 {
				return fmt.Errorf("series %d (counted from 0) has one time step, and so no differences: remove it", i)
			}
		}
	}
	return nil
}

func (dtwNode) compare(ctx context.Context, k Kernel, dst linalg.Matrix, x, z Samples) error {
	channels := x.(*dataset.Series).Items[0].Cols
	left, right := onBoth(x, z, func(side Samples) [][]float64 {
		series := entriesOf(side.(*dataset.Series).Items)
		for i := 0; k.Params[1] == 1 && i < len(series); i++ {
			series[i] = Differences(series[i], channels)
		}
		return series
	})
	return pairwise.DTW(ctx, dst, left, right, channels, k.Params[0])
}

// Differences returns xₜ₊₁ − xₜ for a series stored as time × channels.
func Differences(series []float64, channels int) []float64 {
	steps := make([]float64, len(series)-channels)
	return floats.SubTo(steps, series[channels:], series[:len(steps)])
}

type hausdorffNode struct{ measureLeaf }

func (hausdorffNode) Describe(Kernel) string             { return "modified Hausdorff" }
func (hausdorffNode) check(_ Kernel, x, z Samples) error { return bothAre[*dataset.PointSets](x, z) }

func (hausdorffNode) compare(ctx context.Context, _ Kernel, dst linalg.Matrix, x, z Samples) error {
	left, right := onBoth(x, z, func(side Samples) [][]float64 { return entriesOf(side.(*dataset.PointSets).Items) })
	return pairwise.Hausdorff(ctx, dst, left, right, x.(*dataset.PointSets).Items[0].Cols)
}

// euclideanNode takes vectors, or series of one length.
type euclideanNode struct{ measureLeaf }

func (euclideanNode) Describe(Kernel) string { return "Euclidean" }

func (euclideanNode) check(_ Kernel, x, z Samples) error {
	if bothAre[*dataset.Series](x, z) != nil {
		return bothAre[*dataset.Vectors](x, z)
	}
	length := 0
	for _, side := range []Samples{z, x} {
		for i, m := range side.(*dataset.Series).Items {
			length = cmp.Or(length, m.Rows)
			if m.Rows != length {
				return fmt.Errorf("series %d (counted from 0) has %d time steps but another has %d: "+
					"resample them to one length, or use krein.DTW", i, m.Rows, length)
			}
		}
	}
	return nil
}

func (euclideanNode) compare(ctx context.Context, _ Kernel, dst linalg.Matrix, x, z Samples) error {
	if series, ok := x.(*dataset.Series); ok {
		left, right := entriesOf(series.Items), entriesOf(z.(*dataset.Series).Items)
		return fillPairs(ctx, dst, x == z, true, func(i, j int) float64 {
			d := math.Sqrt(rows.SquaredDistance(left[i], right[j]))
			if pairwise.OutOfRange(d, left[i], right[j]) {
				return floats.Distance(left[i], right[j], 2) // which scales as it sums
			}
			return d
		})
	}
	left, right := x.(*dataset.Vectors).Rows, z.(*dataset.Vectors).Rows
	return fillPairs(ctx, dst, x == z, true, func(i, j int) float64 {
		d := math.Sqrt(left.SquaredDistance(i, right, j))
		if pairwise.OutOfRange(d, left.Stored(i), right.Stored(j)) {
			return floats.Distance(left.Take([]int{i}).Matrix().Data, right.Take([]int{j}).Matrix().Data, 2)
		}
		return d
	})
}

type distanceMatrixNode struct{ leaf }

func (distanceMatrixNode) Describe(Kernel) string { return "precomputed distance" }

func (distanceMatrixNode) Bind(_ context.Context, _ Kernel, x, z Samples) (Term, error) {
	if err := bothAre[*dataset.Distances](x, z); err != nil {
		return nil, fmt.Errorf("krein.PrecomputedDistance(): %w", err)
	}
	found, err := x.(*dataset.Distances).Against(z.(*dataset.Distances))
	zeros := diagonals{make([]float64, x.Len()), make([]float64, z.Len())}
	return matrixTerm{Stored{found.Matrix, found.Rows, found.Cols}, zeros}, err
}
