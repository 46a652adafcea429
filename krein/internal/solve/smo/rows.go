package smo

import (
	"context"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Kernel rows are computed and used a tile at a time, so that they never leave the processor's cache.
const tileRows, tileCols = 96, 384

// kernelRows multiplies a square kernel matrix by sparse vectors.
type kernelRows struct {
	source   gram.Source
	diagonal []float64
	cache    *cache

	base          gram.Source // source less a correction of low rank; the cache holds its rows
	addCorrection func(y []float64, at []int, values []float64)
	strips        []gram.Source // base cut into runs of tileCols columns, each made when first needed
	scratch       [][]float64   // a tile for each worker
}

func newKernelRows(source gram.Source, cacheBytes int64) *kernelRows {
	n, _ := source.Dims()
	base, addCorrection := gram.Separate(source)
	if gram.IsCheap(base) {
		cacheBytes = 0
	}
	strips := parallel.Pieces(n, tileCols)
	return &kernelRows{
		source: source, diagonal: source.Diagonal(), cache: &cache{order: n, bytes: cacheBytes},
		base: base, addCorrection: addCorrection,
		strips: make([]gram.Source, strips), scratch: make([][]float64, parallel.Workers(strips)),
	}
}

func (k *kernelRows) len() int { return k.cache.order }

// term is a multiple of one kernel row.
type term struct {
	factor float64
	row    []float64 // its place in the cache, if it has one
	known  bool      // whether row holds it already
}

// addProduct adds to v's gradient the effect of changing the variables moved by change.
func (k *kernelRows) addProduct(ctx context.Context, v *variables, moved []int, change []float64) error {
	if !slices.ContainsFunc(change, func(by float64) bool { return by != 0 }) {
		return nil
	}
	terms, missing := k.plan(v, moved, change)
	product := make([]float64, k.len())
	err := parallel.ForWorker(ctx, len(k.strips), len(k.scratch), func(worker, strip int) error {
		return k.sumStrip(ctx, worker, strip, product, terms, missing)
	})
	k.addCorrection(product, lists.Pick(v.sample, moved), change)
	for i, sample := range v.sample {
		v.gradient[i] += product[sample]
	}
	return err
}

// plan lists the terms of a product and, in the same order, the samples whose rows must be computed.
// Only rows of free variables enter the cache: a variable that reaches a bound mostly stays there.
func (k *kernelRows) plan(v *variables, moved []int, change []float64) (terms []term, missing []int) {
	var samples []int
	var wanted []bool
	position := make(map[int]int)
	for m, i := range moved {
		if change[m] == 0 {
			continue
		}
		t, seen := position[v.sample[i]]
		if !seen {
			t = len(terms)
			position[v.sample[i]] = t
			terms, samples, wanted = append(terms, term{}), append(samples, v.sample[i]), append(wanted, false)
		}
		terms[t].factor += change[m]
		wanted[t] = wanted[t] || v.isFree(i)
	}
	k.cache.touch(samples)
	for t, sample := range samples {
		terms[t].row = k.cache.rows[sample]
		if terms[t].row != nil {
			terms[t].known = true
			continue
		}
		missing = append(missing, sample)
		if wanted[t] {
			terms[t].row = k.cache.admit(sample)
		}
	}
	return terms, missing
}

// sumStrip adds up the terms in one strip of columns. It takes them in order, so what the cache holds has no
// effect on the result.
func (k *kernelRows) sumStrip(
	ctx context.Context, worker, strip int, product []float64, terms []term, missing []int,
) error {
	from, to := strip*tileCols, min(k.len(), (strip+1)*tileCols)
	if k.strips[strip] == nil {
		k.strips[strip] = k.base.Select(nil, lists.Span(from, to))
	}
	if k.scratch[worker] == nil {
		k.scratch[worker] = make([]float64, tileRows*min(tileCols, k.len()))
	}
	var tile linalg.Matrix
	next := 0
	for _, t := range terms {
		if t.known {
			simd.Axpy(t.factor, t.row[from:to], product[from:to])
			continue
		}
		if next == tile.Rows {
			tile, next = linalg.Wrap(min(tileRows, len(missing)), to-from, k.scratch[worker]), 0
			if err := k.strips[strip].Fill(ctx, tile, missing[:tile.Rows]); err != nil {
				return err
			}
			missing = missing[tile.Rows:]
		}
		simd.Axpy(t.factor, tile.Row(next), product[from:to])
		if t.row != nil {
			copy(t.row[from:to], tile.Row(next))
		}
		next++
	}
	return nil
}
