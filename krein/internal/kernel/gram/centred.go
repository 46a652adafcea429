package gram

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/digest"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// DoubleCentred is −½(d(x, z)² − m(x) − m(z) + m̄) for the one distance d in Parts, where m(x) is the mean of d(x, ·)²
// over the training rows and m̄ is the mean of m there. Its Centre is nil until Fit.
const DoubleCentred Kind = "double-centred"

// Centre is the training rows that a DoubleCentred kernel is centred on.
type Centre struct {
	Samples Samples
	Shares  []float64 // their weights, which sum to 1
	Means   []float64 // m on each of them

	once  sync.Once       `digest:"-"`
	known map[any]float64 `digest:"-"` // Means by sampleKey
}

type centredNode struct{ onePart }

func (centredNode) Describe(k Kernel) string { return fmt.Sprint("double-centred ", k.Parts[0]) }

func (centredNode) Validate(k Kernel) error {
	c := k.Centre
	if c != nil && (c.Samples == nil || len(c.Shares) != c.Samples.Len() || len(c.Means) != len(c.Shares)) {
		return errors.New("the means of a double-centred kernel do not match its training rows")
	}
	return nil
}

func (centredNode) fit(ctx context.Context, k Kernel, data *dataset.Set, most int) (_ Kernel, err error) {
	if k.Centre != nil {
		return k, nil
	}
	k.Centre, err = RememberWeighted([2]any{"centre", most}, k.Parts[0], data, func() (_ *Centre, err error) {
		c := new(Centre)
		c.Samples, c.Shares = referenceRows(k, data, most)
		c.Means, err = c.meanSquares(ctx, k.Parts[0], c.Samples)
		return c, err
	})
	return k, err
}

func (centredNode) Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error) {
	if k.Centre == nil {
		return nil, k.errUnfitted()
	}
	distances, err := k.Parts[0].bind(ctx, x, z)
	if err != nil {
		return nil, err
	}
	left, right, err := tryOnBoth(x, z, func(side Samples) ([]float64, error) {
		return k.Centre.meansOf(ctx, k.Parts[0], side)
	})
	return centred{distances, left, right, simd.Dot(k.Centre.Shares, k.Centre.Means)}, err
}

// meansOf returns m on each sample. Those of the training rows are looked up, so that predicting one sample does not
// compare every support vector with every training row.
func (c *Centre) meansOf(ctx context.Context, distance Kernel, x Samples) ([]float64, error) {
	c.once.Do(func() {
		c.known = map[any]float64{}
		for i, mean := range c.Means {
			c.known[sampleKey(c.Samples, i)] = mean
		}
		delete(c.known, nil)
	})
	means := make([]float64, x.Len())
	var others []int
	for i := range means {
		var found bool
		means[i], found = c.known[sampleKey(x, i)]
		if !found {
			others = append(others, i)
		}
	}
	if others == nil {
		return means, nil
	}
	matched, err := c.Samples.Match(dataset.Inputs{Width: c.Samples.Width()}, &dataset.Set{Samples: x.Take(others)})
	if err != nil {
		return nil, err
	}
	computed, err := c.meanSquares(ctx, distance, matched)
	for at, mean := range computed {
		means[others[at]] = mean
	}
	return means, err
}

// meanSquares computes m on each sample.
func (c *Centre) meanSquares(ctx context.Context, distance Kernel, x Samples) ([]float64, error) {
	source, err := Bind(ctx, distance, x, c.Samples)
	if err != nil {
		return nil, err
	}
	means := make([]float64, x.Len())
	err = parallel.Ranges(ctx, len(means), tileRows, func(from, to int) error {
		block := linalg.New(to-from, len(c.Shares))
		err := source.Fill(ctx, block, lists.Span(from, to))
		for i := range block.Rows {
			for j, d := range block.Row(i) {
				means[from+i] += c.Shares[j] * d * d
			}
		}
		return err
	})
	if err == nil && !check.AllFinite(means) {
		err = fmt.Errorf("the squares of %v overflow: divide it by its median, with OverMedian", distance)
	}
	return means, err
}

// sampleKey returns a comparable value that is equal only for equal samples of one kind, or nil if there is none.
func sampleKey(x Samples, i int) any {
	switch x := x.(type) {
	case *dataset.Strings:
		return x.Items[i]
	case *dataset.Distances:
		if x.Origin == "" {
			return nil
		}
		return [2]any{x.Origin, x.IDs[i]}
	case *dataset.Values:
		if x.Items[i] == nil || !reflect.ValueOf(x.Items[i]).Comparable() {
			return nil
		}
		return x.Items[i]
	}
	key, ok := digest.Of(x.Take([]int{i}))
	if !ok {
		return nil
	}
	return key
}

// centred is the Term of a DoubleCentred kernel.
type centred struct {
	distances   Term
	left, right []float64 // m on each side
	grandMean   float64
}

func (c centred) fill(ctx context.Context, dst linalg.Matrix, rows []int, c0 int) {
	c.distances.fill(ctx, dst, rows, c0)
	for i, row := range rows {
		entries := dst.Row(i)
		for j, d := range entries {
			entries[j] = (c.left[row] + c.right[c0+j] - c.grandMean - d*d) / 2
		}
	}
}

func (c centred) self() (left, right []float64) {
	left, right = take(c.left, nil), take(c.right, nil)
	simd.Affine(left, 1, -c.grandMean/2)
	simd.Affine(right, 1, -c.grandMean/2)
	return left, right
}

func (c centred) columns(cols []int) Term {
	c.distances, c.right = c.distances.columns(cols), take(c.right, cols)
	return c
}
