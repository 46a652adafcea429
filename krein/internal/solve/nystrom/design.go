package nystrom

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

const (
	blockRows = 1024 // rows in memory at once
	pieceRows = 64   // rows of a block for one task
	mostTasks = 32   // in a sweep
)

// design is the design matrix of one fit, with the rows ψ = (φ − φ̄, 1), a block at a time. φ̄ is the landmarks'
// mean, whose removal keeps the sums of squares well conditioned. Without an intercept the rows are (φ, 0).
//
// Forming φ costs twice as much as summing ψψᵀ. So where it is accurate enough, blocks hold rows of the kernel
// matrix instead, and only their sums are mapped to features.
type design struct {
	*Map
	toFeatures *linalg.Packed // (U|D|^−½), if blocks hold features
	mapSums    linalg.Matrix  // otherwise, the matrix that takes a block's row to ψ
	block      linalg.Matrix
	kernel     linalg.Matrix // scratch for rows on their way to being features
	stored     linalg.Matrix // every row, if they are kept
}

// The relative error of the mean of ψψᵀ that is accepted: where that matrix gives the result, and where it only
// steers steps whose gradient is computed from the rows.
const (
	exactly = 1e-8
	roughly = 1e-4
)

// newDesign takes the least curvature that the penalty adds to the mean of ψψᵀ, and the error accepted in it.
func (m *Map) newDesign(curvature, accepted float64) *design {
	n, size := m.source.Dims()
	r, height := m.rank(), min(n, blockRows)
	// The mean of kkᵀ is rounded by about ε·‖k‖², and mapping it divides that by the smallest |D|.
	smallest, spread := math.Abs(m.Axes.Values[r-1]), 0.0
	for i := range size {
		distance := floats.Distance(m.landmarkGram.Row(i), m.centre, 2)
		spread += distance * distance / float64(size)
	}
	accurate := 0x1p-52*spread/smallest < accepted*(curvature+smallest/float64(size))
	if !accurate || 3*r < size {
		return &design{
			Map: m, toFeatures: linalg.Pack(m.Axes.Coefficients, linalg.Trans),
			block: linalg.New(height, r+1), kernel: linalg.New(height, size),
		}
	}
	d := &design{Map: m, mapSums: linalg.New(r+1, size+1), block: linalg.New(height, size+1)}
	d.mapSums.Slice(0, r, 0, size).CopyFrom(m.Axes.Coefficients)
	d.mapSums.Set(r, size, 1)
	return d
}

// store computes every row once, for a fit that passes over them many times.
func (d *design) store(ctx context.Context) error {
	n, _ := d.source.Dims()
	stored, at := linalg.New(n, d.block.Cols), 0
	err := d.pass(ctx, lists.Span(0, n), func(rows []int, block linalg.Matrix) error {
		stored.RowRange(at, at+len(rows)).CopyFrom(block)
		at += len(rows)
		return nil
	})
	d.stored = stored
	return err
}

// pass calls visit with the given rows in order, a block at a time. visit may overwrite the block.
func (d *design) pass(ctx context.Context, rows []int, visit func(rows []int, block linalg.Matrix) error) error {
	for part := range slices.Chunk(rows, blockRows) {
		fill := func(from, to int) error { return d.fill(ctx, part[from:to], from) }
		if err := parallel.Ranges(ctx, len(part), pieceRows, fill); err != nil {
			return err
		}
		if err := visit(part, d.block.RowRange(0, len(part))); err != nil {
			return err
		}
	}
	return nil
}

// sweep calls visit with the given rows on every core, in pieces that stay in cache. It returns the sum of what
// visit adds to sums, a matrix of the given height that is as wide as a piece.
func (d *design) sweep(
	ctx context.Context, rows []int, height int, visit func(rows []int, piece, sums linalg.Matrix),
) (linalg.Matrix, error) {
	each := pieceRows * max(4, parallel.Pieces(len(rows), mostTasks*pieceRows))
	partial := make([]linalg.Matrix, parallel.Pieces(len(rows), each))
	workers := parallel.Workers(min(len(partial), d.block.Rows/pieceRows))
	err := parallel.ForWorker(ctx, len(partial), workers, func(worker, task int) error {
		partial[task] = linalg.New(height, d.block.Cols)
		for part := range slices.Chunk(rows[task*each:min(len(rows), (task+1)*each)], pieceRows) {
			at := worker * pieceRows
			if err := cmp.Or(ctx.Err(), d.fill(ctx, part, at)); err != nil {
				return err
			}
			visit(part, d.block.RowRange(at, at+len(part)), partial[task])
		}
		return nil
	})
	total := linalg.New(height, d.block.Cols)
	for _, sums := range partial {
		simd.Axpy(1, sums.Data, total.Data)
	}
	return total, err
}

// fill puts the given rows in the block, from its row at.
func (d *design) fill(ctx context.Context, rows []int, at int) error {
	if d.stored.Rows > 0 {
		for i, row := range rows {
			copy(d.block.Row(at+i), d.stored.Row(row))
		}
		return nil
	}
	last := d.block.Cols - 1
	out := d.block.Slice(at, at+len(rows), 0, last)
	k := out
	if d.toFeatures != nil {
		k = d.kernel.RowRange(at, at+len(rows))
	}
	if err := d.source.Fill(ctx, k, rows); err != nil {
		return err
	}
	for i := range k.Rows {
		simd.Axpy(-1, d.centre, k.Row(i))
		d.block.Set(at+i, last, d.constant)
	}
	if d.toFeatures != nil {
		linalg.MulPacked(out, 1, k, linalg.NoTrans, d.toFeatures, 0)
	}
	return nil
}

// addSquares adds sign·Σ weight·(row)(row)ᵀ over a block, which it overwrites, to the lower triangle of sum.
func addSquares(
	ctx context.Context, sum linalg.Matrix, sign float64, weights []float64, rows []int, block linalg.Matrix,
) error {
	for i, row := range rows {
		if weights[row] != 1 {
			simd.Scale(block.Row(i), math.Sqrt(weights[row]), block.Row(i))
		}
	}
	return linalg.MulLower(ctx, sum, sign, block, linalg.Trans, block, linalg.NoTrans, 1)
}

// squares returns Σ weight·(row)(row)ᵀ over the given rows, in the blocks' own coordinates. It first passes
// each block to also, if that is not nil.
func (d *design) squares(
	ctx context.Context, weights []float64, rows []int, also func([]int, linalg.Matrix),
) (linalg.Matrix, error) {
	sum, counter := linalg.New(d.block.Cols, d.block.Cols), progress.Count(ctx, "Nyström features", len(rows))
	defer counter.End()
	return sum, d.pass(ctx, rows, func(rows []int, block linalg.Matrix) error {
		if also != nil {
			also(rows, block)
		}
		defer counter.Add(len(rows))
		return addSquares(ctx, sum, 1, weights, rows, block)
	})
}

// scatter returns Σ weight·ψψᵀ, and passes the blocks to also as squares does.
func (d *design) scatter(
	ctx context.Context, weights []float64, also func([]int, linalg.Matrix),
) (linalg.Matrix, error) {
	sum, err := d.squares(ctx, weights, counted(weights), also)
	if err != nil {
		return sum, err
	}
	return d.mapSquares(ctx, sum)
}

// mapSquares returns a sum of squares of the blocks' rows as that of ψ, in a new matrix.
func (d *design) mapSquares(ctx context.Context, sum linalg.Matrix) (linalg.Matrix, error) {
	linalg.MirrorLower(sum)
	if _, _, found := sum.NonFinite(); found {
		return sum, errors.New("the kernel's values overflow when squared: scale the features or the similarities")
	}
	if d.toFeatures != nil {
		return sum.Clone(), nil
	}
	half, mapped := linalg.New(d.mapSums.Rows, d.mapSums.Cols), linalg.New(d.mapSums.Rows, d.mapSums.Rows)
	if err := linalg.MulContext(ctx, half, 1, d.mapSums, linalg.NoTrans, sum, linalg.NoTrans, 0); err != nil {
		return sum, err
	}
	err := linalg.MulLower(ctx, mapped, 1, half, linalg.NoTrans, d.mapSums, linalg.Trans, 0)
	linalg.MirrorLower(mapped)
	return mapped, err
}

// mapVector turns a sum of the blocks' rows into that of ψ, or with Trans, weights on ψ into weights on rows.
func (d *design) mapVector(v []float64, op linalg.Op) []float64 {
	if d.toFeatures != nil {
		return v
	}
	mapped := make([]float64, d.mapSums.Rows+d.mapSums.Cols-len(v))
	linalg.MulVec(mapped, d.mapSums, op, v)
	return mapped
}
