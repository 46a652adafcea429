package krein_test

import (
	"context"
	"fmt"
	"os"

	"github.com/kreinlab/kreinlab/krein"
)

func ExampleChain() {
	ctx := context.Background()
	train := krein.Must(krein.FromTable([]string{"mass", "colour"},
		[][]string{{"150", "red"}, {"170", "green"}, {"", "red"}, {"110", "yellow"}, {"130", "yellow"}})).
		WithTextLabels([]string{"apple", "apple", "apple", "lemon", "lemon"})
	steps := krein.Steps(krein.Impute(), krein.OneHot(), krein.Standardise())
	model := krein.Must(krein.Chain(steps, krein.SVC(krein.Linear())).Fit(ctx, train))
	fmt.Println(model.Steps()[0])

	fresh := krein.Must(krein.FromTable([]string{"colour", "mass"}, [][]string{{"yellow", ""}, {"brown", "165"}}))
	if err := krein.Must(model.Predict(ctx, fresh)).EncodeCSV(os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// fill any gap in mass with 140, colour with red
	// row,prediction
	// 1,lemon
	// 2,apple
}
