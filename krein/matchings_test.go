package krein_test

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

func ExampleKernel_Align() {
	kernel := krein.Levenshtein().Gaussian(1)
	fmt.Println(krein.Must(kernel.Align(context.Background(), "kitten", "sitting")))
	// Output:
	// alignment of 7 columns with score -3
	//      1 kitten-
	//         ||| |
	//      1 sitting
}

func ExampleDistance_Warp() {
	early, late := mat.NewVecDense(4, []float64{0, 1, 0, 0}), mat.NewVecDense(4, []float64{0, 0, 2, 0})
	path := krein.Must(krein.DTW(0.25).Warp(context.Background(), early, late))
	fmt.Println(path.Pairs())
	fmt.Println(path)
	// Output:
	// [[0 0] [0 1] [1 2] [2 3] [3 3]]
	// warping path of 5 pairs at distance 1, shifted by up to 1 time step
}
