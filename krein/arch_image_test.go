package krein

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// imageArchs has every layer and option, with f for its activations. The names are those of testdata/convolutions.py.
func imageArchs(f Activation) map[string]Arch {
	id := Identity()
	same := func(b Arch) Arch { return b.Conv(3, 3, f).Pad(1).Conv(2, 3, id).Pad(1) }
	halving := func(b Arch) Arch { return b.Conv(3, 3, f).Pad(1).Stride(2).Conv(4, 1, id) }
	return map[string]Arch{
		"plain":   Image(2, 5, 6).Conv(3, 3, f).Conv(2, 2, f).Dense(3, id),
		"strided": Image(1, 7, 6).Conv(12, 3, f).Stride(2).Pad(2).Conv(2, 2, f).Dilate(2).Pad(1).Dense(3, id).Bias(),
		"grouped": Image(4, 4, 5).Conv(6, 2, f).Groups(2).Conv(12, 2, f).Groups(6).GlobalAvgPool().Dense(3, id).Bias(),
		"oblong":  Image(2, 5, 7).Conv(2, 1, f).Window(2, 3).Strides(1, 2).PadSides(0, 1, 2, 0).Dense(3, id).Bias(),
		"average": Image(1, 7, 7).Conv(2, 2, f).AvgPool(3).Stride(2).Pad(1).AvgPool(2).Dense(3, id).Bias(),
		"max":     Image(1, 8, 8).Conv(2, 2, f).MaxPool(3).Stride(2).Pad(1).MaxPool(2).Dense(3, id).Bias(),
		"signal":  Signal(2, 11).Conv(3, 3, f).Pad(1).Stride(2).AvgPool(2).Conv(2, 2, f).Dilate(2).Dense(3, id).Bias(),
		"residual": Image(2, 5, 4).Residual(same, f).Residual(halving, f).ProjectSkip().GlobalAvgPool().
			Residual(func(b Arch) Arch { return b.Dense(3, id) }, id).ProjectSkip().Bias(),
	}
}

// imageData returns normal features, with the classes 0, 1, 2 in turn.
func imageData(arch Arch, rows int, scale float64) *Data {
	random, x, y := rand.New(rand.NewPCG(3, 4)), mat.NewDense(rows, arch.Inputs(), nil), make([]float64, rows)
	x.Apply(func(_, _ int, _ float64) float64 { return scale * random.NormFloat64() }, x)
	for i := range y {
		y[i] = float64(i % 3)
	}
	return Must(NewData(x, y))
}

func TestImageGradientsMatchFiniteDifferences(t *testing.T) {
	for name, arch := range imageArchs(Erf()) {
		ctx, data := t.Context(), imageData(arch, 5, 1)
		net := Must(arch.Trainer(CrossEntropyLoss()).Steps(0).Fit(ctx, data))
		step := arch.Trainer(CrossEntropyLoss()).Regularise(0.1).Rate(1).From(net)
		moved := Must(step.Steps(1).Fit(ctx, data)).r.Net.Params
		objective := func() float64 { return Must(step.Steps(0).Fit(ctx, data)).History()[0] }
		for k, slope := range toySlopes(net, objective) {
			toyClose(t, fmt.Sprint(name, ": slope ", k), net.r.Net.Params[k]-moved[k], slope, 1e-8)
		}
	}
}

func TestImageNetworksMatchPyTorch(t *testing.T) {
	var cases map[string]struct {
		Scores, Gradient []float64
		Loss             float64
	}
	if err := json.Unmarshal(Must(os.ReadFile("testdata/convolutions.json")), &cases); err != nil {
		t.Fatal(err)
	}
	values := func(rows, cols int, scale float64) *mat.Dense {
		m := mat.NewDense(rows, cols, nil)
		m.Apply(func(i, j int, _ float64) float64 {
			k := i*cols + j + 1
			return scale * math.Sin(float64(k*k+rows*cols))
		}, m)
		return m
	}
	parameters := func(net *Network) (all []float64) {
		for q, w := range net.Weights() {
			all = append(all, mat.DenseCopyOf(w).RawMatrix().Data...)
			all = append(all, net.r.Net.Weights[q].Biases()...)
		}
		return all
	}
	for name, arch := range imageArchs(Tanh()) {
		var weights []mat.Matrix
		var biases [][]float64
		for _, layout := range arch.a.Layouts() {
			weights = append(weights, values(layout.Units, layout.FanIn, 0.5))
			if layout.Bias {
				biases = append(biases, values(1, layout.Units, 0.5).RawRowView(0))
			}
		}
		net, data := Must(arch.WithWeights(weights, biases)),
			Must(NewData(values(3, arch.Inputs(), 1), []float64{0, 1, 2}))
		moved := Must(arch.Trainer(CrossEntropyLoss()).From(net).Rate(1).Steps(1).Fit(t.Context(), data))
		gradient, want := parameters(net), cases[name]
		floats.Sub(gradient, parameters(moved))
		scores := mat.DenseCopyOf(Must(net.Predict(t.Context(), data)).Scores()).RawMatrix().Data
		if !floats.EqualApprox(scores, want.Scores, 1e-13) || !floats.EqualApprox(gradient, want.Gradient, 1e-13) {
			t.Errorf("%s has the scores %v and the gradient %v, want %+v", name, scores, gradient, want)
		}
		toyClose(t, name+": the loss", moved.History()[0], want.Loss, 1e-13)
	}
}

func TestImageNetworksLearnWithEveryLossAndOptimiser(t *testing.T) {
	block := func(b Arch) Arch { return b.Conv(3, 3, Identity()).Pad(1) }
	arch := Image(1, 4, 4).Conv(3, 2, Tanh()).Pad(1).MaxPool(2).Residual(block, Tanh()).Dense(1, Identity()).Bias()
	data := imageData(arch, 24, 1)
	bright := make([]float64, data.Len())
	for i := range bright {
		bright[i] = math.Copysign(1, floats.Sum(mat.Row(nil, i, data.X())))
	}
	data = data.WithLabels(bright)
	for _, loss := range []Loss{
		SquaredLoss(), LogisticLoss(), HingeLoss(), SquaredHingeLoss(), ExponentialLoss(), SigmoidalLoss(),
	} {
		plain := arch.Trainer(loss).Rate(0.05).Steps(150)
		for _, trainer := range []Trainer{
			plain, plain.Momentum(0.8).Regularise(1e-3), plain.Adam().Regularise(1e-4).Norm(1),
		} {
			history := Must(trainer.Fit(t.Context(), data)).History()
			if last := history[len(history)-1]; !(last < 0.8*history[0]) {
				t.Errorf("%v goes from %v to %v", trainer, history[0], last)
			}
		}
	}
}

func TestImageNetworksAreSavedAndScoreEachRowAlone(t *testing.T) {
	for name, arch := range imageArchs(ReLU()) {
		ctx, data, path := t.Context(), imageData(arch, 70, 1), filepath.Join(t.TempDir(), "net.krein")
		net := Must(arch.Trainer(CrossEntropyLoss()).Adam().Batch(32).Steps(5).Fit(ctx, data))
		if err := Save(path, net); err != nil {
			t.Fatal(name, err)
		}
		loaded, want := Must(Load[*Network](path)), Must(net.Predict(ctx, data)).Scores()
		if !mat.Equal(Must(loaded.Predict(ctx, data)).Scores(), want) || loaded.Arch().String() != arch.String() {
			t.Errorf("%s differs once loaded: %v", name, loaded)
		}
		if _, err := arch.Trainer(CrossEntropyLoss()).From(loaded).Steps(1).Fit(ctx, data); err != nil {
			t.Errorf("%s cannot be trained further: %v", name, err)
		}
		alone := Must(NewData(mat.NewDense(1, arch.Inputs(), mat.Row(nil, 69, data.X())), nil))
		if got := Must(net.Predict(ctx, alone)).Scores().At(0, 1); math.Abs(got-want.At(69, 1)) > 0 {
			t.Errorf("%s scores a row %v alone and %v among others", name, got, want.At(69, 1))
		}
	}
}

func TestImageArchErrorsNameTheLayerAndTheShapes(t *testing.T) {
	image, f := Image(3, 8, 8), ReLU()
	widen := func(b Arch) Arch { return b.Conv(4, 3, f) }
	for want, arch := range map[string]Arch{
		"layer 1: conv 4 of 5×5 ReLU: its window spans 5 × 5, but its input is 3 × 4 × 4": image.AvgPool(2).
			Conv(4, 5, f),

		"its branch gives 4 × 6 × 6, but its skip gives 3 × 8 × 8": image.Residual(widen, f),
		"its branch gives 4 × 6 × 6, but its skip gives 4 × 8 × 8": image.Residual(widen, f).ProjectSkip(),
		"layer 1: in the residual block's branch, layer 0: conv":   image.MaxPool(4).Residual(widen, f).ProjectSkip(),
		"takes 3 × 8 × 8 to 4 × 6 × 6, so Groups must divide":      image.Conv(4, 3, f).Groups(2),

		"starts with krein.Image": Inputs(64).Conv(4, 3, f),
		"nothing but padding":     image.MaxPool(2).Pad(2),
		"Pad: call it after Conv": image.GlobalAvgPool().Pad(1),
		"Stride(0)":               image.Conv(4, 3, f).Stride(0).Residual(widen, f).ProjectSkip(),
		"Groups(2): call it":      image.Groups(2),
		"ProjectSkip(): call it":  image.Conv(4, 3, f).ProjectSkip(),
		"Residual(nil":            image.Residual(nil, f),
		"there are no layers":     image.Residual(func(b Arch) Arch { return b }, f),
		"function's argument":     image.Residual(func(Arch) Arch { return Inputs(2).Dense(2, f) }, f),
		"Image(1, 0, 3)":          Image(1, 0, 3).Conv(1, 1, f),
		"Signal(0)":               Signal(0, 3).Conv(1, 1, f),
		"values for one sample":   image.Conv(1<<20, 3, f).Pad(1 << 20),
		"padding from 0, to":      image.Conv(1, 3, f).Dilate(math.MaxInt),
	} {
		if err := arch.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", arch, err, want)
		}
	}
}

func ExampleImage() {
	block := func(b Arch) Arch { return b.Conv(16, 3, ReLU()).Pad(1).Stride(2).Conv(16, 3, Identity()).Pad(1) }
	arch := Image(1, 28, 28).Conv(8, 5, ReLU()).MaxPool(2).Residual(block, ReLU()).ProjectSkip().
		GlobalAvgPool().Dense(10, Identity()).Bias()
	fmt.Println(arch)
	// Output:
	// layer                                     output       parameters
	// input                                     1 × 28 × 28           0
	// conv 8 of 5×5 ReLU                        8 × 24 × 24         208
	// max-pool 2×2                              8 × 12 × 12           0
	// residual ReLU                             16 × 6 × 6         3632
	//   conv 16 of 3×3 stride 2 pad 1 ReLU      16 × 6 × 6         1168
	//   conv 16 of 3×3 pad 1 identity           16 × 6 × 6         2320
	//   skip: conv 16 of 1×1 stride 2 identity  16 × 6 × 6          144
	// global-avg-pool                           16                    0
	// dense 10 identity                         10                  170
	// total, with biases                                           4010
}
