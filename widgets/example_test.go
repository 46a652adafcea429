package widgets_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets"
)

func ExampleBoundary() {
	ctx := widgets.Context()
	train, test := krein.Moons(600, 0.1, 1).Split(0.3, 1)
	arch := krein.Inputs(2).Dense(32, krein.Tanh()).Dense(1, krein.Identity()).Bias()
	net := krein.Must(widgets.Train(ctx, arch.Trainer(krein.LogisticLoss()).Steps(5000), train))
	svm := krein.Must(krein.KreinSVC(arch.Kernel()).C(10).Fit(ctx, train))
	if err := widgets.Boundary(train, net, svm).Test(test).Save("moons.pdf"); err != nil {
		log.Fatal(err)
	}
}

func ExamplePlot() {
	x := []float64{-1, 0, 1}
	chart := widgets.Plot("Activations").XLabel("t").
		Curve("tanh", -3, 3, math.Tanh).
		Dashed("identity", x, x).
		HLine("limit", 1)
	if err := chart.Show(); err != nil {
		log.Fatal(err)
	}
}

func ExampleFrames() {
	moons := krein.Moons(200, 0.2, 1)
	frames := widgets.Frames("γ")
	for _, gamma := range []float64{0.1, 1, 10} {
		svm := krein.Must(krein.SVC(krein.RBF(gamma)).Fit(context.Background(), moons))
		frames = frames.Add(gamma, widgets.Row(widgets.Boundary(moons, svm), widgets.Gram(krein.RBF(gamma), moons)))
	}
	if err := frames.Save("gamma.html"); err != nil {
		log.Fatal(err)
	}
}

func ExampleInteract() {
	moons := krein.Moons(200, 0.2, 1)
	err := widgets.Interact(widgets.Context(), func(ctx context.Context, c *widgets.Controls) (widgets.Figure, error) {
		svm, err := krein.SVC(krein.RBF(c.LogSlider("γ", 0.01, 100, 1))).Fit(ctx, moons)
		return widgets.Boundary(moons, svm), err
	})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleTable() {
	fmt.Println(widgets.Table("model", "accuracy", "gap", "terms").Digits(3).
		Row("network", 0.97368, 1.5e-9, 120).
		Row("Kreĭn SVM", 1.0, -0.25, nil))
	// Output:
	// model      accuracy       gap  terms
	// network       0.974  1.5×10⁻⁹    120
	// Kreĭn SVM     1.000     −0.25
}

func ExampleCheckClose() {
	widgets.CheckClose("22/7 is near π", 22.0/7, math.Pi, 1e-3)
	// Output:
	// ✓ 22/7 is near π: 3.1429 against 3.1416 (off by 0.0013, 0.0031 allowed)
}

func ExampleImages() {
	digits := krein.Digits().Sample(20, 1)
	_ = widgets.Images(digits, 1, 8, 8).Columns(10).Title("Digits").Show()
}

func ExampleRow() {
	cancer := krein.BreastCancer()
	recipe := krein.Calibrate(krein.Pipeline(krein.Standardise(), krein.SVC(krein.RBF(0.03))))
	validation := krein.Must(krein.CrossValidate(recipe).Run(widgets.Context(), cancer))
	heldOut := widgets.Predicted("out of fold", validation.Prediction())
	_ = widgets.Row(
		widgets.PrecisionRecall(cancer, "malignant", heldOut),
		widgets.Calibration(cancer, "malignant", heldOut),
	).Show()
}

func ExampleSeries() {
	signals := krein.Must(krein.Read("GunPoint_TRAIN.tsv").LabelAt(0).Series().Load())
	_ = widgets.Series(signals).Show()
	_ = widgets.Warping(krein.DTW(0.1), signals, 0, 3).Show()
}
