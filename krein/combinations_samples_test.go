package krein_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// A sampleKind is a row of the table of combinations: one easy problem, with two classes, posed in one kind of sample.
type sampleKind struct {
	name     string
	data     *krein.Data
	kernel   krein.Kernel
	distance krein.Distance
	hidden   krein.Arch   // a network's layers before its output, if not just the inputs
	steps    []krein.Step // if any, every learner is chained behind them
	plain    *sampleKind  // the same problem in another kind of sample, which must give the same scores

	indefinite bool // whether the kernel is
	fitted     bool // whether the kernel takes a median or a centre from the training rows
	own        bool // whether it needs a user's function, which a file cannot hold
}

// easyProblem describes each sample by a level near 1 or near 3, as its class is, and by some noise.
type easyProblem struct {
	y, levels             []float64
	texts                 []string
	curves                []mat.Matrix
	features, wide, image *mat.Dense
	cells                 [][]string // a table with text and gaps
	encoded               *mat.Dense // that table, with its gaps as 0.5 and its text one-hot
}

func newEasyProblem() (p easyProblem) {
	const n, wide = 36, 50
	random := rand.New(rand.NewPCG(1, 2))
	p.features, p.wide = mat.NewDense(n, 2, nil), mat.NewDense(n, wide, nil)
	p.image, p.encoded = mat.NewDense(n, 16, nil), mat.NewDense(n, 4, nil)
	for i := range n {
		level, noise := 1+2*float64(i%2)+random.Float64()/2, random.Float64()
		p.y, p.levels = append(p.y, float64(i%2)), append(p.levels, level)
		p.features.SetRow(i, []float64{level, noise})
		p.wide.Set(i, 0, level)
		p.wide.Set(i, wide-1-i%7*7, noise/4)
		for pixel := range 16 {
			p.image.Set(i, pixel, (level-2.25)*float64(pixel%2)+random.Float64()/2)
		}
		letters := []byte(strings.Repeat([]string{"HEAG", "WYCP"}[i%2], 4))[random.IntN(3):]
		for range 3 {
			letters[random.IntN(len(letters))] = "ACDEGHPWY"[random.IntN(9)]
		}
		p.texts = append(p.texts, string(letters))
		curve := mat.NewDense(3+random.IntN(3), 2, nil)
		curve.Apply(func(int, int, float64) float64 { return level + random.Float64()/2 }, curve)
		p.curves = append(p.curves, curve)

		cells := []string{fmt.Sprint(level), fmt.Sprint(noise), []string{"blue", "red", ""}[i%3]}
		p.encoded.SetRow(i, []float64{level, noise, 0, 0})
		p.encoded.Set(i, 2+min(i%3, 1), 1)
		if i%5 == 0 {
			cells[1] = ""
			p.encoded.Set(i, 1, 0.5)
		}
		p.cells = append(p.cells, cells)
	}
	return p
}

func sampleKinds(t *testing.T) []sampleKind {
	ctx, p := t.Context(), newEasyProblem()
	vectors := func(name string, x mat.Matrix, k krein.Kernel) sampleKind {
		return sampleKind{name: name, data: krein.Must(krein.NewData(x, p.y)), kernel: k, distance: krein.Euclidean()}
	}
	viaGram := func(s sampleKind) sampleKind {
		gram := krein.Must(krein.FromGram(krein.Must(s.kernel.Gram(ctx, s.data)), p.y))
		s.plain = &sampleKind{
			data: gram, kernel: krein.Precomputed(), distance: krein.Euclidean(), indefinite: s.indefinite,
		}
		return s
	}
	viaDistances := func(name string, data *krein.Data, d krein.Distance, kernelOf distanceKernel) sampleKind {
		matrix, given := krein.Must(d.Matrix(ctx, data, data)), krein.PrecomputedDistance()
		plain := sampleKind{kernel: kernelOf(given), distance: given}
		plain.data = krein.Must(krein.FromDistances(matrix, p.y))
		return sampleKind{name: name, data: data, kernel: kernelOf(d), distance: d, plain: &plain}
	}
	turned := func(name string, s sampleKind) sampleKind {
		other := *s.plain
		other.name, other.plain = name, &s
		return other
	}

	dense := viaDistances("dense", krein.Must(krein.NewData(p.features, p.y)), krein.Euclidean(), gaussian)
	dense.kernel = krein.RBF(0.5)
	sigmoid := vectors("", p.wide, krein.Sigmoid(0.3, -1))
	sigmoid.indefinite = true
	sparse, path := sigmoid, filepath.Join(t.TempDir(), "sparse")
	if err := sigmoid.data.WriteLIBSVM(path); err != nil {
		t.Fatal(err)
	}
	sparse.name, sparse.data, sparse.plain = "sparse", krein.Must(krein.Read(path).Load()), &sigmoid

	convolution := krein.Image(1, 4, 4).Conv(3, 3, krein.LeakyReLU(0.2)).AvgPool(2).Bias()
	images := viaGram(vectors("images", p.image, convolution.Dense(1, krein.Identity()).NTK(2, 0.1).Normalise()))
	images.hidden = convolution

	encoded := vectors("", p.encoded, krein.RBF(0.2))
	raw := encoded
	raw.name = "raw table"
	raw.data = krein.Must(krein.FromTable([]string{"level", "noise", "colour"}, p.cells)).WithLabels(p.y)
	chained := raw
	chained.name, chained.plain, chained.hidden = "chained table", &encoded, krein.Inputs(4)
	chained.steps = krein.Steps(krein.Impute().Constant(0.5).ConstantText("red"), krein.OneHot())

	words, series := krein.Must(krein.FromStrings(p.texts, p.y)), krein.Must(krein.FromSeries(p.curves, p.y))
	alignments := viaGram(sampleKind{
		name: "alignments", data: words, distance: krein.Levenshtein().Cached(),
		kernel: krein.LocalAlignment(krein.BLOSUM62(), 5, 2).Normalise().Cached(),
	})
	edits := viaDistances("strings", words, krein.Levenshtein(), overMedian)
	warped := viaDistances("series", series, krein.DTW(0.5), gaussian)
	shapes := viaDistances("point sets", krein.Must(krein.FromPointSets(p.curves, p.y)), krein.ModifiedHausdorff(),
		func(d krein.Distance) krein.Kernel { return d.DoubleCentred().Plus(gaussian(d)) })
	gap := krein.DistanceFunc("gap", func(a, b float64) float64 { return math.Abs(a - b) })
	own := viaDistances("own values", krein.Must(krein.FromValues(p.levels, p.y)), gap,
		func(d krein.Distance) krein.Kernel { return d.Laplace(1) })
	own.own, edits.fitted, shapes.fitted = true, true, true
	for _, s := range []*sampleKind{&edits, &warped, &shapes} {
		s.indefinite, s.plain.indefinite = true, true
	}
	return []sampleKind{
		dense, sparse, images, raw, chained, turned("Gram matrix", viaGram(sigmoid)), turned("distances", dense),
		edits, alignments, warped, shapes, own,
	}
}

type distanceKernel func(krein.Distance) krein.Kernel

func gaussian(d krein.Distance) krein.Kernel   { return d.Gaussian(0.5) }
func overMedian(d krein.Distance) krein.Kernel { return d.OverMedian().Gaussian(1) }

// tagged returns the kind's samples with ids, groups and weights, and with the labels that label gives them.
func (s sampleKind) tagged(label func(*krein.Data) *krein.Data) *krein.Data {
	n := s.data.Len()
	ids, groups := make([]string, n), make([]string, n)
	for i := range n {
		ids[i], groups[i] = fmt.Sprint("row ", i), fmt.Sprint(i/2)
	}
	return label(s.data).WithIDs(ids).WithGroups(groups).WithWeights(slices.Repeat([]float64{1, 2, 1, 1}, n/4))
}
