package krein_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// checkExact compares the sums of the contributions on z, and the Sum model, with the network's scores.
func checkExact(t *testing.T, machine *krein.PathMachine, z *krein.Data) {
	t.Helper()
	scores := krein.Must(machine.Network().Predict(t.Context(), z)).Scores()
	summed := krein.Must(machine.Sum().Predict(t.Context(), z)).Scores()
	e := krein.Must(machine.Explain(t.Context(), z))
	_, outputs := scores.Dims()
	for output := range outputs {
		for row, offset := range e.Offsets(output) {
			got, want := offset+floats.Sum(mat.Row(nil, row, e.Contributions(output))), scores.At(row, output)
			gap := max(math.Abs(got-want), math.Abs(summed.At(row, output)-want))
			if !(gap <= 1e-10*max(1, math.Abs(want))) {
				t.Fatalf("%v: score %d of row %d is %g, and missed by %.2g", machine, output, row, want, gap)
			}
		}
	}
}

func anyOf[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

// randomUnrolledArch takes 2 × 5 × 5 inputs.
func randomUnrolledArch(random *rand.Rand, outputs int) krein.Arch {
	kinked := krein.ActivationFunc("abs", math.Abs, func(t float64) float64 { return math.Copysign(1, t) })
	sigma := func() krein.Activation {
		return anyOf(random, krein.ReLU(), krein.ReLU(), krein.LeakyReLU(0.1), krein.SmoothReLU(0.3), krein.Tanh(),
			krein.Erf(), krein.Logistic(), krein.Sine(), krein.Identity(), krein.Polynomial(0.1, 0.5, -0.05), kinked)
	}
	arch := krein.Image(2, 5, 5)
	for range random.IntN(4) {
		switch random.IntN(5) {
		case 0:
			arch = arch.Conv(3, 3, sigma()).Pad(1).Stride(1 + random.IntN(2))
		case 1:
			arch = arch.MaxPool(2).Pad(1)
		case 2:
			arch = arch.AvgPool(2).Pad(1)
		default:
			branch := func(a krein.Arch) krein.Arch { return a.Conv(2, 3, sigma()).Pad(1).Conv(2, 1, sigma()) }
			arch = arch.Residual(branch, sigma()).ProjectSkip()
		}
	}
	for range random.IntN(3) {
		arch = arch.Dense(anyOf(random, 1, 5, 24), sigma())
	}
	arch = arch.Dense(outputs, anyOf(random, krein.Identity(), krein.Tanh()))
	return anyOf(random, arch, arch.Bias())
}

func randomUnrolledData(random *rand.Rand, rows, classes int) *krein.Data {
	x, y, weights := mat.NewDense(rows, 50, nil), make([]float64, rows), make([]float64, rows)
	x.Apply(func(_, _ int, _ float64) float64 { return max(0, random.NormFloat64()) }, x) // zeros make ties
	for i := range y {
		y[i], weights[i] = float64(i%classes), float64((i+1)%7)
	}
	data := krein.Must(krein.NewData(x, y))
	return anyOf(random, data, data.WithWeights(weights))
}

func TestUnrollIsExactOnRandomNetworks(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 16))
		outputs := 1 + random.IntN(3)
		loss := anyOf(random, krein.SquaredLoss(), krein.LogisticLoss(), krein.CrossEntropyLoss(), krein.HingeLoss(),
			krein.SquaredHingeLoss(), krein.ExponentialLoss(), krein.SigmoidalLoss())
		trainer := randomUnrolledArch(random, outputs).Trainer(loss).Seed(seed).Steps(random.IntN(30)).Rate(0.005)
		trainer = anyOf(random, trainer, trainer.Adam())
		trainer = anyOf(random, trainer, trainer.Momentum(0.7), trainer.Momentum(0))
		trainer = anyOf(random, trainer, trainer.Batch(1), trainer.Batch(5), trainer.Batch(99))
		trainer = anyOf(random, trainer, trainer.Regularise(0.05).Norm(anyOf(random, 1, 2, 3, math.Inf(1))))
		data := randomUnrolledData(random, 12, max(2, outputs))

		machine := krein.Must(krein.Unroll(trainer).Fit(t.Context(), data))
		net := krein.Must(trainer.Fit(t.Context(), data))
		sameWeights := slices.EqualFunc(net.Weights(), machine.Network().Weights(), mat.Equal)
		if !sameWeights || !slices.Equal(net.History(), machine.Network().History()) {
			t.Fatalf("%v: Unroll trains another network", trainer)
		}
		checkExact(t, machine, randomUnrolledData(random, 3, 2))
	}
}

var moonsTrainer = krein.Inputs(2).Dense(6, krein.ReLU()).Dense(1, krein.Identity()).Bias().
	Trainer(krein.LogisticLoss()).Steps(30)

func TestUnrollSpansManyTiles(t *testing.T) {
	data := krein.Moons(700, 0.2, 1)
	machine := krein.Must(krein.Unroll(moonsTrainer.Momentum(0.9).Steps(9)).Fit(t.Context(), data))
	checkExact(t, machine, data)
	a := krein.Must(machine.Explain(t.Context(), data)).Contributions(0)
	for i, influence := range krein.Must(machine.SelfInfluence(t.Context())) {
		sign := math.Copysign(1, data.Y()[i]-data.Classes()[1])
		if math.Abs(influence-sign*a.At(i, i)) > 1e-14 {
			t.Fatalf("row %d has the self-influence %g, and A(x, x) is %g", i, influence, a.At(i, i))
		}
	}
}

func TestUnrollFollowsTrainingThatStopsEarly(t *testing.T) {
	data, stop := krein.Moons(20, 0.2, 1), errors.New("stop")
	stopAt13 := func(step int, _ *krein.Network) error { return map[int]error{13: stop}[step] }
	line := krein.Inputs(2).Dense(1, krein.Identity()).Trainer(krein.SquaredLoss())
	for _, c := range []struct {
		trainer krein.Trainer
		want    error
	}{
		{line.Tolerance(1e-3).Steps(1e9), nil},
		{line.Tolerance(1e-30).Steps(10), krein.ErrNotConverged},
		{line.Rate(50), krein.ErrDiverged},
		{moonsTrainer.Watch(1, stopAt13), stop},
	} {
		machine, err := krein.Unroll(c.trainer).Fit(t.Context(), data)
		if !errors.Is(err, c.want) {
			t.Fatalf("%v: got the error %v, want %v", c.trainer, err, c.want)
		}
		checkExact(t, machine, data)
	}
}

func TestFineTuningHasTheStartingScoresAsOffsets(t *testing.T) {
	ctx, data := t.Context(), krein.Moons(20, 0.2, 2)
	start := krein.Must(moonsTrainer.Fit(ctx, krein.Moons(30, 0.1, 1)))
	machine := krein.Must(krein.Unroll(moonsTrainer.Adam().From(start)).Fit(ctx, data))
	checkExact(t, machine, data)
	want := mat.Col(nil, 0, krein.Must(start.Predict(ctx, data)).Scores())
	if got := krein.Must(machine.Explain(ctx, data)).Offsets(0); !slices.Equal(got, want) {
		t.Errorf("the offsets are %v, want %v", got, want)
	}
}

// A linear model's gradient is its input, so under plain descent K(z, x) = rate·⟨z, x⟩ and w = w₀ + rate·Σ aᵢxᵢ.
func TestPathKernelOfALinearModel(t *testing.T) {
	ctx, data, z := t.Context(), krein.Moons(8, 0.2, 1), krein.Moons(4, 0.2, 2)
	data = data.WithWeights([]float64{1, 2, 1, 0, 1, 3, 1, 1})
	for _, outputs := range []int{1, 2} {
		trainer := krein.Inputs(2).Dense(outputs, krein.Identity()).Trainer(krein.CrossEntropyLoss()).Rate(0.3).Batch(3)
		machine := krein.Must(krein.Unroll(trainer.Steps(40)).Fit(ctx, data))
		var want mat.Dense
		want.Mul(z.X(), data.X().T())
		want.Scale(0.3*float64(outputs), &want)
		want.SetCol(3, make([]float64, 4))
		if got := krein.Must(machine.KernelMatrix(ctx, z)); !mat.EqualApprox(got, &want, 1e-12) {
			t.Errorf("the kernel is\n%v\nwant\n%v", mat.Formatted(got), mat.Formatted(&want))
		}
		influence := krein.Must(machine.SelfInfluence(ctx))
		for i, a := range mat.Col(nil, 0, krein.Must(machine.Coefficients(ctx))) {
			length := floats.Norm(mat.Row(nil, i, data.X()), 2)
			wrongSign := (a > 0) != (data.Y()[i] == data.Classes()[1]) && i != 3
			if wrongSign || math.Abs(influence[i]-math.Abs(a)*0.3*float64(outputs)*length*length) > 1e-12 {
				t.Errorf("row %d of class %g has a = %g and self-influence %g", i, data.Y()[i], a, influence[i])
			}
		}
	}
}

func TestPathMachineExplainsAfterLoading(t *testing.T) {
	t.Setenv("KREINLAB_CACHE", t.TempDir())
	ctx, data := t.Context(), krein.Iris().Sample(21, 1)
	arch := krein.Inputs(4).Dense(9, krein.ReLU()).Dense(3, krein.Identity()).Bias()
	recipe := krein.Unroll(arch.Trainer(krein.CrossEntropyLoss()).Adam().Batch(4).Regularise(0.1).Norm(math.Inf(1)).
		Steps(50))
	machine, path := krein.Must(krein.Cached(ctx, recipe, data)), filepath.Join(t.TempDir(), "machine")
	if err := krein.Save(path, machine); err != nil {
		t.Fatal(err)
	}
	want := krein.Must(machine.Explain(ctx, data))
	for _, again := range []*krein.PathMachine{
		krein.Must(krein.Load[*krein.PathMachine](path)), krein.Must(krein.Cached(ctx, recipe, data)),
	} {
		got := krein.Must(again.ExplainOutputs(ctx, data, 2))
		if !mat.Equal(got.Contributions(2), want.Contributions(2)) || !slices.Equal(got.Offsets(2), want.Offsets(2)) {
			t.Error("the loaded machine gives another explanation")
		}
		if got.Contributions(0) != nil || got.Offsets(3) != nil {
			t.Error("an output that was not explained has numbers")
		}
	}
	raising, lowering := want.Strongest(5, 1, 2)
	row := mat.Row(nil, 5, want.Contributions(1))
	if len(raising) != 2 || raising[0] != floats.MaxIdx(row) || lowering[0] != floats.MinIdx(row) {
		t.Errorf("the strongest of %v are not %v and %v", row, raising, lowering)
	}
}

func TestUnrollRegressesSeveralTargets(t *testing.T) {
	ctx, data := t.Context(), krein.Moons(15, 0.2, 1)
	data = data.WithTargets(krein.Moons(15, 0.5, 2).X())
	arch := krein.Inputs(2).Dense(5, krein.Tanh()).Dense(2, krein.Identity()).Bias()
	machine := krein.Must(krein.Unroll(arch.Trainer(krein.SquaredLoss()).Adam().Batch(4).Steps(20)).Fit(ctx, data))
	path := filepath.Join(t.TempDir(), "machine")
	if err := krein.Save(path, machine); err != nil {
		t.Fatal(err)
	}
	machine = krein.Must(krein.Load[*krein.PathMachine](path))
	checkExact(t, machine, data)
	e, a := krein.Must(machine.Explain(ctx, data)), krein.Must(machine.Coefficients(ctx))
	for i, got := range krein.Must(machine.SelfInfluence(ctx)) {
		want := a.At(i, 0)*e.Contributions(0).At(i, i) + a.At(i, 1)*e.Contributions(1).At(i, i)
		if want /= math.Hypot(a.At(i, 0), a.At(i, 1)); !(math.Abs(got-want) <= 1e-12) {
			t.Errorf("row %d has the self-influence %g, want %g", i, got, want)
		}
	}
}

func TestUnrollRefuses(t *testing.T) {
	ctx, data := t.Context(), krein.Moons(10, 0.2, 1)
	machine := krein.Must(krein.Unroll(moonsTrainer).Fit(ctx, data))
	three := krein.Inputs(4).Dense(3, krein.Identity()).Trainer(krein.CrossEntropyLoss()).Steps(1)
	own := krein.LossFunc("mine", krein.SquaredLoss().At, krein.SquaredLoss().Slope)
	custom := krein.Must(krein.Unroll(machine.Network().Arch().Trainer(own).Steps(1)).Fit(ctx, data))
	cancelled, cancel := context.WithCancel(ctx)
	defer cancel()
	cancelled = krein.WithProgress(cancelled, func(p krein.Progress) {
		if p.Done > 0 {
			cancel()
		}
	})
	errorOf := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"Float32":     errorOf(krein.Unroll(moonsTrainer.Float32()).Fit(ctx, data)),
		"checkpoints": errorOf(krein.Unroll(moonsTrainer.Steps(1e8)).Fit(krein.WithMemoryLimit(ctx, 1<<20), data)),
		"fewer rows":  errorOf(machine.Explain(krein.WithMemoryLimit(ctx, 500), data)),
		"0 to 0":      errorOf(machine.ExplainOutputs(ctx, data, 1)),
		"0 to 9":      errorOf(machine.Part(10).Predict(ctx, data)),
		"one score":   errorOf(krein.Must(krein.Unroll(three).Fit(ctx, krein.Iris())).KernelMatrix(ctx, krein.Iris())),
		"mine":        krein.Save(filepath.Join(t.TempDir(), "machine"), custom),
		"canceled":    errorOf(machine.Explain(cancelled, data)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
