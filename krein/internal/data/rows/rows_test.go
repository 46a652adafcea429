package rows

import (
	"slices"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

func TestSparseAndDenseRowsAgree(t *testing.T) {
	dense := Set{Dense: linalg.Wrap(2, 3, []float64{1, 0, 2, 0, 3, 0})}
	sparse := Set{Sparse: dense.Compress()}
	for _, s := range []Set{dense, sparse} {
		for name, c := range map[string]struct {
			got  Set
			want []float64
		}{
			"Take":      {s.Take([]int{1, 1}), []float64{0, 3, 0, 0, 3, 0}},
			"Columns":   {s.Columns([]int{2, 0}), []float64{2, 1, 0, 0}},
			"Widen":     {s.Widen(4), []float64{1, 0, 2, 0, 0, 3, 0, 0}},
			"Transpose": {s.Take([]int{1}).Transpose(), []float64{0, 3, 0}},
			"Append":    {s.Take([]int{1}).Append(sparse.Take([]int{0})), []float64{0, 3, 0, 1, 0, 2}},
			"Minus":     {s.Minus([]float64{1, 1, 1}), []float64{0, -1, 1, -1, 2, -1}},
		} {
			if got := c.got.Matrix().Clone().Data; !slices.Equal(got, c.want) {
				t.Errorf("%s gives %v, want %v", name, got, c.want)
			}
		}
		if s.SquaredDistance(0, dense, 1) != 14 || s.SquaredDistance(0, sparse, 1) != 14 {
			t.Error("the squared distance is not 1 + 9 + 4")
		}
	}
}
