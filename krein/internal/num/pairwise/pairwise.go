// Package pairwise compares every sample of one list with every sample of another: strings by edit distance or
// alignment, series by dynamic time warping, and point sets by the modified Hausdorff distance.
//
// Each routine fills a len(a) × len(b) matrix, on all cores. If a and b are the same slice, it computes half. The cells
// of one pair's table depend on each other, so a vector holds the same cell of several pairs, chosen to have like
// lengths. An entry never depends on the other samples, nor on which of its two comes first.
package pairwise

import (
	"cmp"
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// MaxLength is the most letters, time steps or points that one sample may have.
const MaxLength = 100_000

// A tile is one task: some samples, taken in turn, against those that share a vector. Both are in order of length.
type tile[T any] struct {
	rows, lanes [][]T
	results     []float64 // rows × lanes
}

func (t tile[T]) resultsOf(row int) []float64 { return t.results[row*len(t.lanes):][:len(t.lanes)] }

// longest returns the length of the last of some samples that are in order of length.
func longest[T any](samples [][]T) int { return len(samples[len(samples)-1]) }

// A comparer fills tiles. Each serves one goroutine, and so may keep scratch space.
type comparer[T any] interface {
	compare(ctx context.Context, t tile[T]) error
}

// tiling is how a matrix is cut into tiles.
type tiling struct {
	lanes     int
	rowLength int // the total length of a tile's rows, over which the cost of preparing its lanes is spread
}

// same reports whether a and b are one slice.
func same[T any](a, b []T) bool {
	return len(a) == len(b) && len(a) > 0 && &a[0] == &b[0]
}

// byLength returns the samples in order of length, and where each came from.
func byLength[T any](samples [][]T) (sorted [][]T, places []int) {
	places = lists.Order(len(samples), func(i, j int) int { return cmp.Compare(len(samples[i]), len(samples[j])) })
	return lists.Pick(samples, places), places
}

// cutRows returns the starts of runs of samples of about the given total length, and then the end of the last.
func cutRows[T any](samples [][]T, runLength int) []int {
	var starts []int
	length := runLength
	for i, sample := range samples {
		if length >= runLength {
			starts, length = append(starts, i), 0
		}
		length += len(sample) + 1
	}
	return append(starts, len(samples))
}

// fill sets dst[i, j] to the comparison of a[i] and b[j]. The longer list goes into the lanes.
func fill[T any](ctx context.Context, dst linalg.Matrix, a, b [][]T, cut tiling, newComparer func() comparer[T]) error {
	symmetric, rowStep, laneStep := same(a, b), dst.Stride, 1
	if len(a) > len(b) {
		a, b, rowStep, laneStep = b, a, laneStep, rowStep
	}
	rows, rowPlaces := byLength(a)
	lanes, lanePlaces := byLength(b)
	starts := cutRows(rows, cut.rowLength)
	runs := len(starts) - 1
	tasks := runs * parallel.Pieces(len(lanes), cut.lanes)
	type worker struct {
		comparer[T]
		results []float64
	}
	newWorker := func() *worker { return &worker{comparer: newComparer()} }

	return parallel.RangesWith(ctx, tasks, 1, newWorker, func(w *worker, task, _ int) error {
		task = tasks - 1 - task // the longest first, so that the cores finish together
		firstRow, endRow := starts[task%runs], starts[task%runs+1]
		firstLane := task / runs * cut.lanes
		endLane := min(firstLane+cut.lanes, len(lanes))
		if symmetric {
			endRow = min(endRow, endLane)
		}
		if firstRow >= endRow {
			return nil
		}
		t := tile[T]{rows: rows[firstRow:endRow], lanes: lanes[firstLane:endLane]}
		t.results = lists.Resize(&w.results, len(t.rows)*len(t.lanes))
		if err := w.compare(ctx, t); err != nil {
			return err
		}
		for row, i := range rowPlaces[firstRow:endRow] {
			for lane, value := range t.resultsOf(row) {
				j := lanePlaces[firstLane+lane]
				switch {
				case !symmetric:
					dst.Data[i*rowStep+j*laneStep] = value
				case firstRow+row <= firstLane+lane:
					dst.Set(i, j, value)
					dst.Set(j, i, value)
				}
			}
		}
		return nil
	})
}

// setAll is a fill that runs at the speed of copy.
func setAll[T any](values []T, value T) {
	if len(values) == 0 {
		return
	}
	values[0] = value
	for done := 1; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}
