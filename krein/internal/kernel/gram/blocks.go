package gram

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Blocks cuts the matrix k(xᵢ, zⱼ) into square blocks that separate processes can compute. Together they are, bit for
// bit, what Matrix gives.
type Blocks struct {
	kernel    Kernel
	x, z      Samples
	symmetric bool // x == z
}

// InBlocks returns the blocks of the matrix that a Disk was asked for under the given key.
func InBlocks(key []any) Blocks {
	x, z := key[1].(Samples), key[2].(Samples)
	return Blocks{key[0].(Kernel).uncached(), x, z, x == z}
}

// side is a multiple of tileRows that gives a square matrix at most 16 × 16 blocks, and any other about as many.
func (b Blocks) side() int {
	const mostBlocks = 16 * 16
	side := tileRows
	for parallel.Pieces(b.x.Len(), side)*parallel.Pieces(b.z.Len(), side) > mostBlocks {
		side += tileRows
	}
	return side
}

// Dims returns the numbers of blocks down and across.
func (b Blocks) Dims() (down, across int) {
	side := b.side()
	return parallel.Pieces(b.x.Len(), side), parallel.Pieces(b.z.Len(), side)
}

// Needs reports whether a block is to be computed, and is not the mirror image of another.
func (b Blocks) Needs(down, across int) bool { return !b.symmetric || down <= across }

func (b Blocks) bounds(down, across int) (r0, r1, c0, c1 int) {
	side := b.side()
	return down * side, min(b.x.Len(), (down+1)*side), across * side, min(b.z.Len(), (across+1)*side)
}

// Place copies a block, and its mirror image, into the whole matrix.
func (b Blocks) Place(whole, block linalg.Matrix, down, across int) {
	r0, r1, c0, c1 := b.bounds(down, across)
	for i := range block.Rows {
		copy(whole.Row(r0 + i)[c0:c1], block.Row(i))
	}
	if b.symmetric && down != across {
		simd.Transpose(whole.Data[c0*whole.Stride+r0:], whole.Stride, block.Data, block.Stride, r1-r0, c1-c0)
	}
}

// Bind prepares the kernel, and returns the function that computes a block.
func (b Blocks) Bind(ctx context.Context) (func(ctx context.Context, down, across int) (linalg.Matrix, error), error) {
	if _, isMeasure := Nodes[b.kernel.Kind].(measure); isMeasure {
		return b.measured, nil
	}
	source, err := Bind(ctx, b.kernel, b.x, b.z)
	return func(ctx context.Context, down, across int) (linalg.Matrix, error) {
		return b.computed(ctx, source, down, across)
	}, err
}

func (b Blocks) measured(ctx context.Context, down, across int) (linalg.Matrix, error) {
	r0, r1, c0, c1 := b.bounds(down, across)
	x := b.x.Take(lists.Span(r0, r1))
	if b.symmetric && down == across {
		return b.kernel.measureAll(ctx, x, x)
	}
	return b.kernel.measureAll(ctx, x, b.z.Take(lists.Span(c0, c1)))
}

func (b Blocks) computed(ctx context.Context, source Computed, down, across int) (linalg.Matrix, error) {
	r0, r1, c0, c1 := b.bounds(down, across)
	block := linalg.New(r1-r0, c1-c0)
	err := parallel.Ranges(ctx, block.Rows, tileRows, func(from, to int) error {
		for left := 0; left < block.Cols; left += tileCols {
			tile := block.Slice(from, to, left, min(block.Cols, left+tileCols))
			if err := source.tile(ctx, tile, lists.Span(r0+from, r0+to), c0+left); err != nil {
				return err
			}
		}
		return nil
	})
	if b.symmetric && down == across {
		mirrorAsHalves(block, bandHeight(source.cols))
	}
	return block, err
}

// mirrorAsHalves keeps of each pair of entries the one that fillHalves computes, since the two may differ in rounding:
// the lower within a band of rows, and otherwise the upper.
func mirrorAsHalves(m linalg.Matrix, height int) {
	for i := range m.Rows {
		for j := range i {
			if i/height == j/height {
				m.Set(j, i, m.At(i, j))
			} else {
				m.Set(i, j, m.At(j, i))
			}
		}
	}
}
