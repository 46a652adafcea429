package neural

import (
	"context"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// backprop computes the loss of a batch and its gradient, with passes in the precision T.
type backprop[T linalg.Float] struct {
	net      *Net
	point    parameters[T]   // the network's own parameters, or a rounded copy
	shards   []parameters[T] // a gradient for each part of the batch; they are summed in order
	values   []float64       // the loss of each part
	total    []float64       // the gradient: the first shard itself, or a widened copy
	capacity int             // rows in a tile
	tiles    []*TileOf[T]    // one for each worker
}

// parameters is a vector with a view of each weight matrix in it.
type parameters[T linalg.Float] struct {
	all     []T
	weights []WeightsOf[T]
}

// inPrecision returns x itself if it has that precision, and otherwise room for a copy.
func inPrecision[To, From linalg.Float](x []From) []To {
	if same, ok := any(x).([]To); ok {
		return same
	}
	return make([]To, len(x))
}

func newBackprop[T linalg.Float](net *Net, batch int) *backprop[T] {
	wrap := func(all []T) parameters[T] { return parameters[T]{all, views(net.Arch, all)} }
	shards := net.Shards(batch)
	b := &backprop[T]{net: net, point: wrap(inPrecision[T](net.Params)), values: make([]float64, shards)}
	b.capacity = min(net.tileRows(), parallel.Pieces(batch, shards))
	for range shards {
		b.shards = append(b.shards, wrap(make([]T, len(net.Params))))
	}
	b.total = inPrecision[float64](b.shards[0].all)
	for range parallel.Workers(shards) {
		b.tiles = append(b.tiles, NewTileOf[T](net.Arch, b.capacity))
	}
	return b
}

// meanLoss returns the loss, estimated without bias from the given rows, and leaves its gradient in total.
func (b *backprop[T]) meanLoss(ctx context.Context, p *Problem, batch []int) (float64, error) {
	simd.Convert(b.point.all, b.net.Params)
	shards, scale := len(b.shards), float64(p.X.Len())/float64(len(batch))
	err := parallel.ForWorker(ctx, shards, len(b.tiles), func(worker, s int) (err error) {
		part := batch[s*len(batch)/shards : (s+1)*len(batch)/shards]
		b.values[s], err = b.shard(ctx, p, b.tiles[worker], b.shards[s], part, scale)
		return err
	})
	if err != nil {
		return 0, err
	}
	return lists.Sum(b.values), parallel.Ranges(ctx, len(b.total), 1<<14, func(from, to int) error {
		sum := b.shards[0].all[from:to]
		for _, shard := range b.shards[1:] {
			simd.Axpy(1, shard.all[from:to], sum)
		}
		simd.Convert(b.total[from:to], sum)
		return nil
	})
}

// shard sets gradient from the given rows and returns their loss.
func (b *backprop[T]) shard(
	ctx context.Context, p *Problem, t *TileOf[T], gradient parameters[T], batch []int, scale float64,
) (float64, error) {
	clear(gradient.all)
	value := 0.0
	for part := range slices.Chunk(batch, b.capacity) {
		t.load(p.X, len(part), func(i int) int { return part[i] })
		outputs, slopes := t.Forward(b.point.weights, len(b.net.Layers)), t.OutputSlopes()
		scratch := lists.Resize(&t.scratch, 2*outputs.Cols)
		output, slope := scratch[:outputs.Cols], scratch[outputs.Cols:]
		for i, row := range part {
			for k, v := range outputs.Row(i) {
				output[k] = float64(v)
			}
			share := scale * p.Shares[row]
			value += share * p.rowLoss(slope, output, row)
			for k, v := range slope {
				slopes.Set(i, k, flush[T](v*share))
			}
		}
		t.Backward(linalg.MatrixOf[T]{}, b.point.weights, gradient.weights)
		if err := ctx.Err(); err != nil {
			return 0, err
		}
	}
	return value, nil
}

// Negligible slopes are dropped, as their products would be subnormal numbers, which are slow.
const (
	negligible       = 1e-200
	negligibleSingle = 1e-28
)

// flush rounds a slope to T, or to 0 if it is negligible.
func flush[T linalg.Float](slope float64) T {
	if size := math.Abs(slope); size < negligible || simd.IsSingle[T]() && size < negligibleSingle {
		return 0
	}
	return T(slope)
}
