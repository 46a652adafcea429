package krein_test

import (
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein"
)

func ExampleCalibrate() {
	ctx := context.Background()
	train, test := krein.Moons(300, 0.3, 1).Split(0.3, 1)
	model := krein.Must(krein.Calibrate(krein.KreinSquaredHinge(krein.RBF(1))).Fit(ctx, train))
	fmt.Printf("log loss %.2f\n", krein.Must(krein.LogLoss().Of(ctx, model, test)))
	// Output: log loss 0.27
}

func ExampleThreshold() {
	ctx := context.Background()
	train, test := krein.BreastCancer().Split(0.3, 1)
	svc := krein.Pipeline(krein.Standardise(), krein.SVC(krein.RBF(0.03)).Probabilities(1))
	for _, p := range []float64{0.5, 0.02} {
		model := krein.Must(krein.Threshold(svc).Probability("malignant", p).Fit(ctx, train))
		recall := krein.Must(krein.Recall().Positive("malignant").Of(ctx, model, test))
		precision := krein.Must(krein.Precision().Positive("malignant").Of(ctx, model, test))
		fmt.Printf("above %v: recall %.2f, precision %.2f\n", p, recall, precision)
	}
	// Output:
	// above 0.5: recall 0.98, precision 0.97
	// above 0.02: recall 1.00, precision 0.70
}

func ExampleRandomSearch() {
	search := krein.RandomSearch(8, 1, func(d *krein.Draw) krein.SVMRecipe {
		return krein.SVC(krein.RBF(d.LogUniform("γ", 0.01, 10))).C(d.LogUniform("C", 0.1, 100))
	})
	grid := krein.Must(search.Fit(context.Background(), krein.Moons(100, 0.2, 1))).Grid()
	fmt.Printf("the best of %d has accuracy %.2f\n", len(grid.Cells()), grid.Cells()[grid.Best()].Mean)
	// Output: the best of 8 has accuracy 0.97
}

func ExampleMetricFunc() {
	misses := krein.MetricFunc("misses", func(p *krein.Prediction, data *krein.Data) (count float64, err error) {
		labels := data.Labels()
		for i, predicted := range p.Labels() {
			if predicted != labels[i] {
				count++
			}
		}
		return count, nil
	}).Minimise()
	validation := krein.CrossValidate(krein.NearestNeighbours(krein.Euclidean(), 1)).Metric(misses)
	fmt.Println(krein.Must(validation.Run(context.Background(), krein.Moons(100, 0.3, 1))).Pooled())
	// Output: 22
}

func ExampleLearningCurve() {
	recipe := krein.LearningCurve(krein.SVC(krein.RBF(1))).Fractions(0.1, 1)
	for _, point := range krein.Must(recipe.Run(context.Background(), krein.Moons(200, 0.2, 1))).Points() {
		fmt.Printf("%d rows: held-out accuracy %.2f\n", point.Rows, point.Test.Mean)
	}
	// Output:
	// 16 rows: held-out accuracy 0.89
	// 160 rows: held-out accuracy 0.97
}

func ExamplePermutationImportance() {
	ctx := context.Background()
	train, test := krein.Iris().Split(0.3, 1)
	model := krein.Must(krein.SVC(krein.RBF(0.5)).Fit(ctx, train))
	first := krein.Must(krein.PermutationImportance(model).Run(ctx, test)).Features()[0]
	fmt.Printf("shuffling %s costs %.1f of accuracy\n", first.Name, first.Mean)
	// Output: shuffling petal length (cm) costs 0.5 of accuracy
}

// The second run of this program reads the result from the cache.
func ExampleCachedRun() {
	recipe := krein.CrossValidate(krein.SVC(krein.RBF(0.5))).Repeats(3)
	fmt.Println(krein.Must(krein.CachedRun(context.Background(), recipe, krein.Iris())))
}
