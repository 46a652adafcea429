package krein_test

import (
	"context"
	"fmt"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

func ExampleSVMRecipe_Rank() {
	ctx := context.Background()
	train, test := krein.Moons(300, 0.1, 1).Split(0.3, 1)
	model := krein.Must(krein.KreinSVC(krein.Sigmoid(1, -1)).C(10).Rank(4).Fit(ctx, train))
	fmt.Printf("rank %d, accuracy %.2f\n", model.Rank(), krein.Must(krein.Accuracy().Of(ctx, model, test)))
	// Output: rank 4, accuracy 1.00
}

func ExampleOneClassSVM() {
	ctx := context.Background()
	model := krein.Must(krein.OneClassSVM(krein.RBF(0.1)).Nu(0.1).Fit(ctx, krein.Moons(100, 0.1, 1)))
	fresh := krein.Must(krein.FromRows([][]float64{{0, 0}, {5, 5}}, nil))
	fmt.Println(krein.Must(model.Predict(ctx, fresh)))
	// Output: predictions, with 1 outlier as -1: 1, -1
}

func ExampleArch_Residual() {
	halve := func(b krein.Arch) krein.Arch { return b.Conv(8, 3, krein.Identity()).Pad(1).Stride(2) }
	arch := krein.Signal(2, 32).Conv(4, 3, krein.ReLU()).Pad(1).Residual(halve, krein.ReLU()).ProjectSkip()
	for _, layer := range arch.Summary() {
		fmt.Println(layer)
	}
	// Output:
	// conv 4 of 1×3 pad 1 ReLU: 4 × 1 × 32, 24 parameters
	// residual ReLU: 8 × 1 × 16, 128 parameters
}

func ExampleModifiedHausdorff() {
	segment, corner := mat.NewDense(2, 2, []float64{0, 0, 1, 0}), mat.NewDense(3, 2, []float64{0, 0, 1, 0, 1, 3})
	shapes := krein.Must(krein.FromPointSets([]mat.Matrix{segment, corner}, nil))
	fmt.Println(krein.Must(krein.ModifiedHausdorff().Matrix(context.Background(), shapes, shapes)).At(0, 1))
	// Output: 1
}

func ExampleFromGramBlock() {
	ctx := context.Background()
	train := krein.Must(krein.FromGram(mat.NewSymDense(2, []float64{1, 0, 0, 1}), []float64{0, 1}))
	model := krein.Must(krein.KreinSVC(krein.Precomputed()).Fit(ctx, train))
	fresh := krein.Must(krein.FromGramBlock(mat.NewDense(1, 2, []float64{0.1, 0.8}), nil)) // like the second sample
	fmt.Println(krein.Must(model.Predict(ctx, fresh)))
	// Output: predictions: 1
}

func ExamplePrediction_EncodeCSV() {
	ctx := context.Background()
	train := krein.Must(krein.FromStrings([]string{"kitten", "puppy"}, nil)).WithTextLabels([]string{"cat", "dog"})
	model := krein.Must(krein.NearestNeighbours(krein.Levenshtein(), 1).Fit(ctx, train))
	fresh := krein.Must(krein.FromStrings([]string{"kitty", "pup"}, nil)).WithIDs([]string{"a", "b"})
	if err := krein.Must(model.Predict(ctx, fresh)).EncodeCSV(os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// id,prediction,probability of cat,probability of dog
	// a,cat,1,0
	// b,dog,0,1
}
