package spectral

import (
	"context"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// LowRank is a flip of only some of the negative eigenvalues, with a shift τ that covers the rest:
// K + 2U·|Λ|·Uᵀ + τI. Its entries are computed on demand.
type LowRank struct {
	Repaired
	Rank  int
	Shift float64
}

// firstRank is the rank with which the search for a small enough shift starts.
const firstRank = 64

// FlipLowest flips the most negative eigenvalues of the Gram matrix of data, whose weights are positive. It takes the
// given number of them or, if enough is above 0, the fewest up to that number that leave a shift of at most enough.
// The eigenvectors are kept in data's cache.
func FlipLowest(ctx context.Context, k gram.Kernel, data *dataset.Set, rank int, enough float64) (LowRank, error) {
	source, err := gram.TrainingSource(ctx, k, data)
	if err != nil {
		return LowRank{}, err
	}
	weighting := NewWeighting(data.Weights)
	source = gram.Rescale(source, weighting)
	find := func(count int) (eigen.Lowest, error) {
		compute := func() (eigen.Lowest, error) { return lowest(ctx, source, count) }
		key := [3]any{"lowest", count, data.WeightsKey()}
		return gram.RememberSized(key, limit.Floats(min(count, data.Len()), data.Len()), k, data, compute)
	}
	count := rank
	if enough > 0 {
		count = min(rank, firstRank)
	}
	found, err := find(count)
	for err == nil && count < rank && found.Rest > enough {
		count = min(rank, 2*count)
		found, err = find(count)
	}
	if err != nil {
		return LowRank{}, err
	}
	if enough > 0 {
		needed, _ := slices.BinarySearch(found.Values, -enough)
		found = found.First(needed)
	}
	repaired := Split{K: source, Values: found.Values, Vectors: found.Vectors}.Reflect(1, found.Rest)
	return LowRank{weighting.Undo(repaired), len(found.Values), found.Rest}, nil
}

// isSmall reports whether a whole decomposition takes little more memory than the Krylov basis for a rank would.
func isSmall(n, rank int) bool { return n <= eigen.LowestRows(min(rank, n))*5/4 }

func lowest(ctx context.Context, k gram.Source, count int) (eigen.Lowest, error) {
	n, _ := k.Dims()
	if !isSmall(n, count) {
		return eigen.MostNegative(ctx, n, count, product(ctx, k))
	}
	m, err := gram.Whole(ctx, k)
	if err != nil {
		return eigen.Lowest{}, err
	}
	values, vectors, err := eigen.Negative(ctx, m)
	found := eigen.Lowest{Values: values[:vectors.Rows], Vectors: vectors}.First(count)
	found.Vectors = found.Vectors.Clone() // lets the others go
	return found, err
}

// product multiplies by a symmetric Source, computing each tile of its upper half once. Round k takes the tiles (I, J)
// with I + J = k modulo their number. Those touch different parts of the result, so the sums have a fixed order.
func product(ctx context.Context, k gram.Source) eigen.Operator {
	const side = 384
	n, _ := k.Dims()
	count := parallel.Pieces(n, side)
	spans, strips := make([][]int, count), make([]gram.Source, count)
	for j := range strips {
		spans[j] = lists.Span(j*side, min(n, (j+1)*side))
		strips[j] = k.Select(nil, spans[j])
	}
	buffers := linalg.New(parallel.Workers(count), side*side)
	part := func(m linalg.Matrix, j int) linalg.Matrix { return m.Slice(0, m.Rows, j*side, j*side+len(spans[j])) }
	return func(dst, x linalg.Matrix) (err error) {
		clear(dst.Data)
		for round := 0; round < count && err == nil; round++ {
			err = parallel.ForWorker(ctx, count, buffers.Rows, func(worker, i int) error {
				j := (round - i + count) % count
				if j < i {
					return nil
				}
				tile := linalg.Wrap(len(spans[i]), len(spans[j]), buffers.Row(worker))
				if err := strips[j].Fill(ctx, tile, spans[i]); err != nil {
					return err
				}
				linalg.MulSerial(part(dst, j), 1, part(x, i), linalg.NoTrans, tile, linalg.NoTrans, 1)
				if i != j {
					linalg.MulSerial(part(dst, i), 1, part(x, j), linalg.NoTrans, tile, linalg.Trans, 1)
				}
				return nil
			})
		}
		return err
	}
}

// CheckLowRankMemory refuses a FlipLowest on n rows that would pass the memory limit.
func CheckLowRankMemory(ctx context.Context, method string, n, rank int) error {
	vectors := eigen.LowestRows(min(rank, n))
	if isSmall(n, rank) {
		vectors = (eigen.Copies + 2) * n
	}
	what := fmt.Sprintf("%s of rank %d on %d rows", method, rank, n)
	return limit.Check(ctx, limit.Floats(vectors, n), what, "lower the rank, or use a Nyström method")
}
