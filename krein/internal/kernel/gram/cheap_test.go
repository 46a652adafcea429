package gram

import (
	"math/rand/v2"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

func TestOnlyNarrowInnerProductsAndDistancesAreCheap(t *testing.T) {
	linear := Kernel{Kind: Linear}
	rbf := Kernel{Kind: RBF, Params: []float64{1}, Parts: []Kernel{linear}}
	for width, want := range map[int]bool{3: true, cheapWidth: true, cheapWidth + 1: false} {
		x := dataset.Dense(randomRows(rand.New(rand.NewPCG(1, 2)), 5, width, 1, 1).Matrix())
		for _, k := range []Kernel{linear, rbf} {
			source, err := Bind(t.Context(), k, x, x)
			if err != nil {
				t.Fatal(err)
			}
			if got := IsCheap(source.Select(nil, []int{1, 2})); got != want {
				t.Errorf("%v on %d features: IsCheap is %v", k, width, got)
			}
			if IsCheap(Correct(source, linalg.New(1, 5), []float64{1}, 0)) {
				t.Errorf("%v with a correction of low rank counts as cheap", k)
			}
		}
	}
}
