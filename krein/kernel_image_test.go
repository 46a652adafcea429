package krein

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
)

// Polynomial activations leave nothing to cut, so every identity holds term by term.
func TestImageIdentitiesHoldTermByTerm(t *testing.T) {
	ctx, f, id := t.Context(), Polynomial(0.2, 1, -0.3), Identity()
	block := func(b Arch) Arch { return b.Conv(2, 2, id).PadSides(0, 0, 0, 1) }
	strided := func(b Arch) Arch { return b.Conv(2, 2, f).Stride(2) }
	for _, c := range []struct {
		arch   Arch
		degree int
	}{
		{Signal(1, 3).Conv(1, 2, f).Conv(1, 2, f).Dense(1, id), 4},
		{Image(1, 3, 2).Conv(2, 2, f).Pad(1).Stride(2).AvgPool(2).Pad(1).Dense(1, id).Bias(), 2},
		{Signal(2, 3).Conv(2, 2, f).Groups(2).Dilate(2).Pad(3).GlobalAvgPool().Dense(1, id).Bias(), 2},
		{Signal(2, 2).Residual(block, f).Dense(1, id).Bias(), 2},
		{Signal(1, 4).Residual(strided, id).ProjectSkip().Dense(1, id), 2},
	} {
		arch, data := c.arch, imageData(c.arch, 2, 0.5)
		net, name := Must(arch.Sample(1, biasVariance(arch), 3)), fmt.Sprint(arch.a, ": ")
		entry := func(k Kernel) float64 { return Must(k.Gram(ctx, data)).At(0, 1) }
		sums := func(recipe Flattening) (output, kernel, associated, norm, associatedNorm float64) {
			form := Must(recipe.Build(ctx))
			x, z := Must(form.Features(mat.Row(nil, 0, data.X()))), Must(form.Features(mat.Row(nil, 1, data.X())))
			w := form.Weights()
			for i, g := range form.Metric() {
				output, kernel, norm = output+g*w[i]*x[i], kernel+g*x[i]*z[i], norm+g*w[i]*w[i]
				associated, associatedNorm = associated+math.Abs(g)*x[i]*z[i], associatedNorm+math.Abs(g)*w[i]*w[i]
			}
			return output, kernel, associated, norm, associatedNorm
		}
		score := Must(net.Predict(ctx, data)).Scores().At(0, 0)
		for _, recipe := range []Flattening{Flatten(net).Order(2), Flatten(net).Degree(c.degree)} {
			output, kernel, associated, norm, associatedNorm := sums(recipe)
			toyClose(t, name+"Σ gwφ", output, score, 1e-12)
			toyClose(t, name+"K", entry(arch.Kernel()), kernel, 1e-12)
			if recipe.spec.Full {
				toyClose(t, name+"K̄", entry(arch.Kernel().Associated()), associated, 1e-12)
				toyClose(t, name+"(w,w)", Must(net.SquaredKreinNorm(0)), norm, 1e-12)
				toyClose(t, name+"⟨w,w⟩", Must(net.SquaredAssociatedNorm(0)), associatedNorm, 1e-12)
			}
			output, kernel, _, _, _ = sums(recipe.FanIn())
			toyClose(t, name+"Σ gwφ under the fan-in metric", output, score, 1e-12)
			toyClose(t, name+"the fan-in kernel", entry(arch.FanInKernel()), kernel, 1e-12)
		}
	}
}

// biasVariance returns 0.2 if the architecture has biases, and otherwise 0.
func biasVariance(a Arch) float64 {
	if a.HasBias() {
		return 0.2
	}
	return 0
}

func TestImageKernelIsTheNetworkWithFixedWeightsAtTheProduct(t *testing.T) {
	archs := imageArchs(Erf())
	delete(archs, "max")
	for name, arch := range archs {
		ctx, data := t.Context(), imageData(arch, 37, 0.3)
		products := mat.DenseCopyOf(data.X())
		products.Apply(func(_, j int, v float64) float64 { return v * data.X().At(35, j) }, products)
		for fanIn, kernel := range []Kernel{arch.Kernel(), arch.FanInKernel()} {
			net := neural.New(arch.a)
			for _, w := range net.Weights {
				weight := math.Pow(float64(w.FanIn), -float64(fanIn))
				w.Fill(func(_, _ int) float64 { return weight }, func(int) float64 { return 1 })
			}
			want := Must(newNetwork(net).Predict(ctx, Must(NewData(products, nil)))).Scores()
			got := mat.Row(nil, 35, Must(kernel.Gram(ctx, data)))
			if !floats.EqualApprox(got, mat.Col(nil, 0, want), 1e-11) {
				t.Errorf("%s: %v gives %v, want %v", name, kernel, got, mat.Col(nil, 0, want))
			}
		}
	}
}

// wideArchs have limits, and the given number of channels.
func wideArchs(channels int, f Activation) []Arch {
	id := Identity()
	same := func(b Arch) Arch { return b.Conv(channels, 1, f).Conv(channels, 3, id).Pad(1) }
	halving := func(b Arch) Arch { return b.AvgPool(2).Conv(channels, 1, id) }
	return []Arch{
		Image(2, 4, 5).Conv(channels, 2, f).Pad(1).Stride(2).Conv(channels, 2, f).Dense(1, id),
		Image(2, 4, 3).Conv(channels, 2, f).Conv(channels, 1, f).Window(1, 2).Pad(1).GlobalAvgPool().
			Dense(1, id).Bias(),
		Image(1, 5, 4).AvgPool(2).Stride(1).Conv(channels, 2, f).Dilate(2).Pad(1).Strides(1, 2).AvgPool(2).Pad(1).
			Dense(1, id).Bias(),
		Signal(2, 4).Conv(channels, 1, id).Residual(same, f).Residual(halving, f).ProjectSkip().Dense(1, id).Bias(),
	}
}

// pairMoments is the textbook recurrence for ReLU, with a matrix over pairs of positions for each of K(x, x), K(z, z),
// K(x, z) and Θ(x, z).
func pairMoments(a neural.Arch, m [4]*mat.Dense, weight, bias float64) [4]*mat.Dense {
	for _, stage := range a.Stages() {
		in, out := stage.In.Positions(), stage.Out.Positions()
		var maps []*mat.Dense // the pre-activations' moments are the mean of S·m·Sᵀ over these
		switch layer := stage.Layer.(type) {
		case neural.Residual:
			skip := pairMoments(stage.Branch(layer.Skip), m, weight, bias)
			m = pairMoments(stage.Branch(layer.Branch), m, weight, bias)
			for i := range m {
				m[i].Add(m[i], skip[i])
			}
		case neural.Dense:
			for p := range in {
				maps = append(maps, mat.NewDense(1, in, nil))
				maps[p].Set(0, p, 1)
			}
		case neural.Conv:
			for range layer.Window.Taps() {
				maps = append(maps, mat.NewDense(out, in, nil))
			}
			positions, taps := layer.Window.Reads(stage.In)
			for p := range out {
				for j, q := range positions[p] {
					maps[taps[p][j]].Set(p, q, 1)
				}
			}
		case neural.Pool:
			maps = append(maps, mat.NewDense(out, in, nil))
			for p, window := range layer.Windows(stage.Site)[:out] {
				for _, q := range window {
					maps[0].Set(p, q, layer.Share(stage.In, len(window)))
				}
			}
		}
		_, pool := stage.Layer.(neural.Pool)
		for i := 0; i < len(m) && maps != nil; i++ {
			sum := mat.NewDense(out, out, nil)
			for _, s := range maps {
				var term mat.Dense
				term.Product(s, m[i], s.T())
				sum.Add(sum, &term)
			}
			sum.Apply(func(p, q int, v float64) float64 {
				switch v /= float64(len(maps)); {
				case pool:
					return v
				case i == 3:
					return m[2].At(p, q) + weight*v
				}
				return weight*v + bias
			}, sum)
			m[i] = sum
		}
		if neural.Activation(stage).Kind != Identity().f.Kind {
			m = rectifiedMoments(m)
		}
	}
	return m
}

func rectifiedMoments(m [4]*mat.Dense) (out [4]*mat.Dense) {
	for i, of := range [4][3]int{{0, 0, 0}, {1, 1, 1}, {0, 1, 2}, {0, 1, 2}} {
		out[i] = mat.DenseCopyOf(m[i])
		out[i].Apply(func(p, q int, v float64) float64 {
			norm := math.Sqrt(m[of[0]].At(p, p) * m[of[1]].At(q, q))
			angle := math.Acos(max(-1, min(1, m[of[2]].At(p, q)/norm)))
			if i == 3 {
				return v * (math.Pi - angle) / (2 * math.Pi)
			}
			return norm * (math.Sin(angle) + (math.Pi-angle)*math.Cos(angle)) / (2 * math.Pi)
		}, m[i])
	}
	return out
}

func TestWideImageKernelsMatchTheRecurrence(t *testing.T) {
	archs := wideArchs(1, ReLU())
	uncounted := archs[2]
	uncounted.a.Layers = slices.Clone(uncounted.a.Layers)
	pool := uncounted.a.Layers[2].(neural.Pool)
	pool.SkipPadding = true
	uncounted.a.Layers[2] = pool
	for _, arch := range append(archs, uncounted) {
		ctx, data, in := t.Context(), imageData(arch, 70, 1), arch.a.Input
		nngp := Must(arch.NNGP(1.5, biasVariance(arch)).Gram(ctx, data))
		ntk := Must(arch.NTK(1.5, biasVariance(arch)).Cross(ctx, data.Rows(0), data))
		for _, other := range []int{1, 30, 69} {
			var m [4]*mat.Dense
			for i, pair := range [4][2]int{{0, 0}, {other, other}, {0, other}, {0, 0}} {
				x := mat.NewDense(in.Channels, in.Positions(), mat.Row(nil, pair[0], data.X()))
				m[i] = new(mat.Dense)
				m[i].Mul(x.T(), mat.NewDense(in.Channels, in.Positions(), mat.Row(nil, pair[1], data.X())))
				m[i].Scale(1/float64(in.Channels), m[i])
			}
			m[3].Zero()
			m = pairMoments(arch.a, m, 1.5, biasVariance(arch))
			toyClose(t, fmt.Sprint(arch.a, ": K(x, x)"), nngp.At(0, 0), m[0].At(0, 0), 1e-12)
			toyClose(t, fmt.Sprint(arch.a, ": K"), nngp.At(0, other), m[2].At(0, 0), 1e-12)
			// Where only the bias is read the cosine is 1, and the reference's angle is the root of a rounding error.
			toyClose(t, fmt.Sprint(arch.a, ": Θ"), ntk.At(0, other), m[3].At(0, 0), 1e-7)
		}
	}
}

func TestWideImageKernelsAreTheLimitOfSampledNetworks(t *testing.T) {
	const channels, draws = 64, 24
	for i, f := range []Activation{ReLU(), Erf(), LeakyReLU(0.3), Tanh()} {
		ctx, arch := t.Context(), wideArchs(channels, f)[i]
		data, bias := imageData(arch, 2, 1), biasVariance(arch)
		hidden := float64(arch.a.Shape(len(arch.a.Layers) - 1).Len())
		sampled := make([][]float64, 4)
		for seed := range uint64(draws) {
			net := Must(arch.Sample(1.5, bias, seed))
			k, theta := Must(net.HiddenKernel().Gram(ctx, data)),
				Must(net.ScaledTangentKernel(1.5, bias).Gram(ctx, data))
			for j := range 2 {
				sampled[j] = append(sampled[j], 1.5*k.At(0, j)/hidden+bias)
				sampled[2+j] = append(sampled[2+j], theta.At(0, j))
			}
		}
		nngp, ntk := Must(arch.NNGP(1.5, bias).Gram(ctx, data)), Must(arch.NTK(1.5, bias).Gram(ctx, data))
		for j, want := range []float64{nngp.At(0, 0), nngp.At(0, 1), ntk.At(0, 0), ntk.At(0, 1)} {
			mean, spread := stat.MeanStdDev(sampled[j], nil)
			if bound := 4 * spread / math.Sqrt(draws); math.Abs(mean-want) > bound || bound > 0.2*ntk.At(0, 0) {
				t.Errorf("%v: entry %d is %v, but sampled networks give %v ± %v", arch.a, j, want, mean, bound)
			}
		}
	}
}

func TestWideImageKernelsAgreeWithQuadrature(t *testing.T) {
	leaky := LeakyReLU(0.3)
	for _, pair := range [][2]Activation{
		{Erf(), ActivationFunc("erf again", math.Erf, Erf().Slope)}, {LeakyReLU(1), Identity()},
	} {
		closed, numerical := wideArchs(1, pair[0])[1], wideArchs(1, pair[1])[1]
		data := imageData(closed, 5, 1)
		got, want := Must(closed.NTK(1, 0.1).Gram(t.Context(), data)),
			Must(numerical.NTK(1, 0.1).Gram(t.Context(), data))
		if !mat.EqualApprox(got, want, 1e-8) {
			t.Errorf("%v differs from %v", pair[0], pair[1])
		}
	}
	// A window over the whole image is a dense layer.
	image := Image(2, 2, 2).Conv(1, 2, leaky).Dense(1, leaky).Bias()
	dense, data := Inputs(8).Dense(1, leaky).Dense(1, leaky).Bias(), imageData(image, 9, 1)
	got, want := Must(image.NTK(2, 0.1).Gram(t.Context(), data)), Must(dense.NTK(2, 0.1).Gram(t.Context(), data))
	if !mat.EqualApprox(got, want, 1e-13) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestImageKernelsServeEveryMachine(t *testing.T) {
	arch := wideArchs(2, ReLU())[1]
	ctx, data := t.Context(), imageData(arch, 60, 1)
	net := Must(arch.Sample(1, 0.1, 1))
	train, test := data.Split(0.25, 1)
	for _, k := range []Kernel{
		arch.FanInKernel().Normalise(), arch.NTK(2, 0.1), net.HiddenKernel(), net.TangentKernel(),
	} {
		matrix := Must(FromGram(Must(k.Gram(ctx, train)), train.Y()))
		block := Must(matrix.Block(Must(k.Cross(ctx, test, train)), test.Y()))
		for _, fit := range []func(Kernel, *Data) (Model, error){
			func(k Kernel, d *Data) (Model, error) { return KreinSVC(k).Tolerance(1e-8).Fit(ctx, d) },
			func(k Kernel, d *Data) (Model, error) { return KreinRidge(k).Classify().Fit(ctx, d) },
			func(k Kernel, d *Data) (Model, error) { return Nystrom(k, 5).Ridge().Classify().Fit(ctx, d) },
		} {
			path := filepath.Join(t.TempDir(), "model.krein")
			if err := Save(path, Must(fit(k, train))); err != nil {
				t.Fatal(err)
			}
			got := Must(Must(Load[Model](path)).Predict(ctx, test)).Scores()
			want := Must(Must(fit(Precomputed(), matrix)).Predict(ctx, block)).Scores()
			if !mat.EqualApprox(got, want, 1e-5) {
				t.Errorf("%v scores otherwise than its matrix", k)
			}
		}
	}
}

func TestImageKernelsSayWhereTheyDoNotApply(t *testing.T) {
	f, id := ReLU(), Identity()
	start := Image(1, 4, 4).Conv(2, 1, f)
	block := func(last Activation) func(Arch) Arch { return func(b Arch) Arch { return b.Conv(2, 1, last) } }
	pooled := start.MaxPool(2).Dense(1, id)
	for want, k := range map[string]Kernel{
		"layer 1: max pooling has no power series": pooled.FanInKernel(),
		"layer 1: max pooling has no closed form":  pooled.NNGP(1, 0),
		"not defined with Groups":                  start.Conv(2, 1, f).Groups(2).NTK(1, 0),
		"layer 1: ReLU is applied to values":       start.Residual(block(id), f).NTK(1, 0),
		"correlated with its skip":                 start.Residual(block(f), id).NTK(1, 0),
		"the input's own channels":                 Image(2, 4, 2).Residual(block(id), id).NTK(1, 0),
		"innermost layer":                          RBF(1).Then(start.Kernel()),
		"takes 25 inputs":                          Image(1, 5, 5).Conv(1, 1, f).Kernel(),
	} {
		if _, err := k.Gram(t.Context(), imageData(start, 2, 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	huge := Image(1, 500, 500).Conv(1, 1, f).GlobalAvgPool().Dense(1, id)
	if _, err := huge.NTK(1, 0).Gram(t.Context(), imageData(huge, 1, 1)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v, want ErrTooLarge", err)
	}
	vast := Image(1, 900, 900).Conv(100, 3, f).Conv(100, 3, f).Dense(1, id)
	if _, err := vast.Kernel().Gram(t.Context(), imageData(vast, 1, 1)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v, want ErrTooLarge", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, k := range []Kernel{start.Kernel(), start.GlobalAvgPool().NTK(1, 0)} {
		if _, err := k.Gram(ctx, imageData(start, 2, 1)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want context.Canceled", err)
		}
	}
}
