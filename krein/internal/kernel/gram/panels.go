package gram

import (
	"context"

	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

const panelCols = simd.CombineCols

// panelDot computes inner products of sparse rows over few features. The right side is held densely, a
// panel of samples at a time, so each feature of a left row costs one vector update of a whole panel.
type panelDot struct {
	x, z   *rows.Sparse
	panels [][panelCols]float64 // feature f of the samples in panel p is at p·Cols + f
	diagonals
}

// suitsPanels reports whether dense panels of z are small and beat its index by feature, as they do when
// a feature that one sample has is likely enough to be found in another.
func suitsPanels(z *rows.Sparse) bool {
	const mostEntries, leastOverlap = 1 << 25, 0.03
	n := z.Len()
	if float64(n+panelCols)*float64(z.Cols) > mostEntries {
		return false
	}
	stored, uses, pairs := z.Index[z.Start[0]:z.Start[n]], make([]int, z.Cols), 0
	for _, feature := range stored {
		pairs += 2*uses[feature] + 1
		uses[feature]++
	}
	return float64(pairs) > leastOverlap*float64(n)*float64(len(stored))
}

func toPanels(z *rows.Sparse) [][panelCols]float64 {
	n := z.Len()
	panels := make([][panelCols]float64, parallel.Pieces(n, panelCols)*z.Cols)
	for j := range n {
		features, values := z.Row(j)
		for k, feature := range features {
			panels[j/panelCols*z.Cols+int(feature)][j%panelCols] = values[k]
		}
	}
	return panels
}

func (d panelDot) fill(_ context.Context, dst linalg.Matrix, rows []int, c0 int) {
	var last [panelCols]float64
	for j := 0; j < dst.Cols; j += panelCols {
		panel := d.panels[(c0+j)/panelCols*d.z.Cols:][:d.z.Cols]
		for i, row := range rows {
			features, values := d.x.Row(row)
			sums := dst.Row(i)[j:]
			if len(sums) >= panelCols {
				simd.Combine((*[panelCols]float64)(sums), panel, features, values)
			} else {
				simd.Combine(&last, panel, features, values)
				copy(sums, last[:])
			}
		}
	}
}

func (d panelDot) columns(cols []int) Term {
	d.z, d.right = d.z.Take(cols), take(d.right, cols)
	d.panels = toPanels(d.z)
	return d
}
