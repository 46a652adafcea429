package gram

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Saturation says that nearly every entry off the diagonal of a Gram matrix is one number, so that the kernel can
// hardly tell the samples apart. The zero value stands for no saturation.
type Saturation struct {
	Share float64
	Value float64
}

const (
	saturatedShare = 0.9
	sameWithin     = 1e-6 // relative difference of entries that count as one number
	screenedRows   = 12   // a first look, which is all that a healthy kernel pays for
	measuredRows   = 256
)

// Saturation measures the saturation of k on a sample of x, which is the Gram matrix if k is Precomputed. It fails
// only if ctx is cancelled: other errors are for the fit to report, if it needs those entries.
func (k Kernel) Saturation(ctx context.Context, x Samples) (Saturation, error) {
	if x.Len() < screenedRows {
		return Saturation{}, nil
	}
	k = k.uncached()
	s, err := k.commonEntry(ctx, x, stratified(x.Len(), screenedRows))
	if err != nil || s.Share < 0.5 {
		return Saturation{}, ctx.Err()
	}
	s, err = k.commonEntry(ctx, x, stratified(x.Len(), measuredRows))
	if err != nil || s.Share < saturatedShare {
		return Saturation{}, ctx.Err()
	}
	// A local or sparse kernel is mostly 0 by design. It is saturated only if the rows have no neighbours at all.
	if s.Value == 0 && !k.isolates(ctx, x) {
		return Saturation{}, ctx.Err()
	}
	return s, nil
}

// stratified returns one of n rows from each of count equal runs, at uneven places so as to miss no period.
func stratified(n, count int) []int {
	count = min(n, count)
	sample := make([]int, count)
	for run := range sample {
		from, to := run*n/count, (run+1)*n/count
		_, place := math.Modf(float64(run) * math.Phi)
		sample[run] = from + int(place*float64(to-from))
	}
	return sample
}

// block returns the given rows and columns of k's matrix on x.
func (k Kernel) block(ctx context.Context, x Samples, left, right []int) (Source, error) {
	if stored, ok := x.(*dataset.Similarity); ok {
		return FromMatrix(stored.Matrix()).Select(left, right), nil
	}
	return Bind(ctx, k, x.Take(left), x.Take(right))
}

// commonEntry returns the median entry between the sampled rows, and the share of their pairs that have it.
// Pairs of equal vectors, which no kernel could tell apart, are not counted as having it.
func (k Kernel) commonEntry(ctx context.Context, x Samples, sample []int) (Saturation, error) {
	source, err := k.block(ctx, x, sample, sample)
	if err != nil {
		return Saturation{}, err
	}
	n := len(sample)
	m := linalg.New(n, n)
	if err := source.FillSymmetric(ctx, m); err != nil {
		return Saturation{}, err
	}
	entries := make([]float64, 0, n*(n-1)/2)
	for i := range n {
		for j, v := range m.Row(i)[:i] {
			if math.Abs(v) <= sameWithin*min(math.Abs(m.At(i, i)), math.Abs(m.At(j, j))) {
				m.Set(i, j, 0)
			}
		}
		entries = append(entries, m.Row(i)[:i]...)
	}
	slices.Sort(entries)
	vectors, isVectors := x.(*dataset.Vectors)
	median, same := entries[len(entries)/2], 0
	for i := range n {
		for j, v := range m.Row(i)[:i] {
			if math.Abs(v-median) > sameWithin*math.Abs(median) {
				continue
			}
			if !isVectors || vectors.Rows.SquaredDistance(sample[i], vectors.Rows, sample[j]) > 0 {
				same++
			}
		}
	}
	return Saturation{Share: float64(same) / float64(len(entries)), Value: median}, nil
}

// isolates reports whether nearly every sampled row has a negligible entry with every other row of x.
func (k Kernel) isolates(ctx context.Context, x Samples) bool {
	const chunk = 4096
	sample := stratified(x.Len(), 2*screenedRows)
	own, nearest := make([]float64, len(sample)), make([]float64, len(sample))
	for cols := range slices.Chunk(lists.Span(0, x.Len()), chunk) {
		m := linalg.New(len(sample), len(cols))
		source, err := k.block(ctx, x, sample, cols)
		if err != nil || source.Fill(ctx, m, lists.Span(0, m.Rows)) != nil {
			return false
		}
		for i, row := range sample {
			for j, v := range m.Row(i) {
				if cols[j] == row {
					own[i] = math.Abs(v)
				} else {
					nearest[i] = max(nearest[i], math.Abs(v))
				}
			}
		}
	}
	isolated := 0.0
	for i := range sample {
		isolated += indicator(nearest[i] <= sameWithin*own[i])
	}
	return isolated >= saturatedShare*float64(len(sample))
}

// Note returns a line to append to the description of what was computed with k, or "" if k is not saturated.
func (s Saturation) Note(k Kernel) string {
	if s.Share == 0 {
		return ""
	}
	remedy := "scale the features, or change the kernel's parameters"
	if node, found := findNode[saturating](k); found {
		remedy = node.saturationRemedy()
	} else if node, found := findNode[local](k); found {
		remedy = node.widthRemedy(s.Value)
	}
	return fmt.Sprintf("\n  the kernel is saturated: about %.3g%% of its values between rows are %.4g, "+
		"so it can hardly tell them apart; %s", 100*s.Share, s.Value, remedy)
}
