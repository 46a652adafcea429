package gram

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// A matrix is computed in tiles, which stay in cache from the inner products to the last activation.
const (
	tileRows    = 96
	tileCols    = 16 * 24 // a multiple of linalg.PanelCols and of simd.CombineCols
	tileEntries = tileRows * tileCols
)

// Computed is a Source that evaluates a kernel.
type Computed struct {
	kernel     Kernel
	term       Term
	rows       []int // nil for all
	left, cols int
}

// Bind returns the matrix k(x_i, z_j). The samples have been matched to each other, and k has passed Check.
func Bind(ctx context.Context, k Kernel, x, z Samples) (Computed, error) {
	inputs := k.Inputs()
	if _, isVectors := x.(*dataset.Vectors); isVectors && inputs != 0 && inputs != x.Width() {
		return Computed{}, fmt.Errorf("the kernel's network takes %d inputs but the data has %d features: "+
			"start the architecture with Inputs(%[2]d)", inputs, x.Width())
	}
	t, err := k.bind(ctx, x, z)
	return Computed{kernel: k, term: t, left: x.Len(), cols: z.Len()}, err
}

// Dims implements Source.
func (c Computed) Dims() (rows, cols int) { return count(c.rows, c.left), c.cols }

// Select implements Source.
func (c Computed) Select(rows, cols []int) Source {
	c.rows = compose(c.rows, rows)
	if cols != nil {
		c.term, c.cols = c.term.columns(cols), len(cols)
	}
	return c
}

// Diagonal implements Source.
func (c Computed) Diagonal() []float64 {
	if node, ok := Nodes[c.kernel.Kind].(constantDiagonal); ok {
		return slices.Repeat([]float64{node.diagonal()}, c.cols)
	}
	left, _ := c.term.self()
	return take(left, c.rows)
}

// Fill implements Source.
func (c Computed) Fill(ctx context.Context, dst linalg.Matrix, rows []int) error {
	if len(rows) == 0 {
		return nil
	}
	if len(rows) == 1 && c.cols <= tileCols { // a small SVM asks for these one by one, so spare it the set-up
		if i := rows[0]; c.rows != nil {
			rows = c.rows[i : i+1]
		}
		return c.tile(ctx, dst, rows, 0)
	}
	return c.fillTiles(ctx, dst, compose(c.rows, rows))
}

func (c Computed) fillTiles(ctx context.Context, dst linalg.Matrix, rows []int) error {
	height := min(tileRows, len(rows))
	width := tileCols * min(16, tileRows/height)
	down := parallel.Pieces(len(rows), height)
	return parallel.For(ctx, down*parallel.Pieces(c.cols, width), func(t int) error {
		r0, c0 := t%down*height, t/down*width
		r1, c1 := min(len(rows), r0+height), min(c.cols, c0+width)
		return c.tile(ctx, dst.Slice(r0, r1, c0, c1), rows[r0:r1], c0)
	})
}

func (c Computed) tile(ctx context.Context, dst linalg.Matrix, rows []int, c0 int) error {
	c.term.fill(ctx, dst, rows, c0)
	if err := ctx.Err(); err != nil {
		return err
	}
	for i, row := range rows {
		// A finite sum of squares clears the whole row at vector speed.
		entries := dst.Row(i)
		if !(simd.Dot(entries, entries) < math.Inf(1)) {
			if _, j, found := dst.RowRange(i, i+1).NonFinite(); found {
				return c.notFinite(row, c0+j, entries[j])
			}
		}
	}
	return nil
}

func (c Computed) notFinite(i, j int, value float64) error {
	remedy := "scale the features, or choose smaller parameters"
	if _, found := c.kernel.Closure(); found {
		remedy = "check the function, and the scale of the features"
	} else if node, found := findNode[diverging](c.kernel); found {
		remedy = node.divergenceRemedy()
	}
	return fmt.Errorf("%s is %v on samples %d and %d: %s", c.kernel.Phrase(), value, i, j, remedy)
}

// FillSymmetric implements Source.
func (c Computed) FillSymmetric(ctx context.Context, dst linalg.Matrix) error {
	return c.fillHalves(ctx, dst, func(int) {})
}

// Symmetric returns the whole matrix of a kernel bound to one set on both sides. It calls done with the number
// of rows just finished.
func (c Computed) Symmetric(ctx context.Context, done func(rows int)) (linalg.Matrix, error) {
	m := linalg.New(c.cols, c.cols)
	return m, c.fillHalves(ctx, m, done)
}

// bandHeight returns the rows that fillHalves takes at a time from a matrix of order n. It divides tileRows.
func bandHeight(n int) int {
	if n <= tileCols { // low bands waste less beside the diagonal
		return simd.CombineCols
	}
	return tileRows
}

// fillHalves computes the upper half of m and mirrors it, so the result is exactly symmetric.
func (c Computed) fillHalves(ctx context.Context, m linalg.Matrix, done func(rows int)) error {
	const (
		oneCore      = 128 // up to this order, waking another costs more than it saves
		mirroredRows = 16  // written side by side, few enough for the prefetcher to follow
	)
	n, all, height := c.cols, compose(c.rows, lists.Span(0, c.cols)), bandHeight(c.cols)
	bands := parallel.Pieces(n, height)
	workers := parallel.Workers(min(bands, parallel.Pieces(n, oneCore)))
	return parallel.ForWorker(ctx, bands, workers, func(_, band int) error {
		r0, r1 := band*height, min(n, (band+1)*height)
		for c0 := r0; c0 < n; c0 += tileCols {
			c1 := min(n, c0+tileCols)
			if err := c.tile(ctx, m.Slice(r0, r1, c0, c1), all[r0:r1], c0); err != nil {
				return err
			}
			for from := max(c0, r1); from < c1; from += mirroredRows {
				below, above := m.Data[from*m.Stride+r0:], m.Data[r0*m.Stride+from:]
				simd.Transpose(below, m.Stride, above, m.Stride, r1-r0, min(mirroredRows, c1-from))
			}
		}
		linalg.MirrorLower(m.Slice(r0, r1, r0, r1))
		done(r1 - r0)
		return nil
	})
}
