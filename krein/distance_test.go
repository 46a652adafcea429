package krein

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
)

// randomPeptides returns strings whose class decides which half of the alphabet is the more common.
func randomPeptides(n int, seed uint64) *Data {
	random := dataset.Random(seed)
	s, y := make([]string, n), make([]float64, n)
	for i := range s {
		y[i] = float64(i % 2)
		for range 8 + random.IntN(10) {
			s[i] += string("ARNDCQEGHILK"[random.IntN(8)+4*(i%2)])
		}
	}
	return Must(FromStrings(s, y))
}

// randomCurves returns matrices of 2 columns and unequal lengths, whose class decides their frequency.
func randomCurves(n int, seed uint64) (curves []mat.Matrix, y []float64) {
	random := dataset.Random(seed)
	for i := range n {
		m := mat.NewDense(6+random.IntN(6), 2, nil)
		m.Apply(func(t, c int, _ float64) float64 {
			return math.Sin(float64(t*(1+i%2)+c)/2) + 0.3*random.NormFloat64()
		}, m)
		curves, y = append(curves, m), append(y, float64(i%2))
	}
	return curves, y
}

func column(values ...float64) mat.Matrix { return mat.NewVecDense(len(values), values) }

func TestMeasuresGiveKnownValues(t *testing.T) {
	ctx := t.Context()
	text := func(s ...string) *Data { return Must(FromStrings(s, nil)) }
	series := Must(FromSeries([]mat.Matrix{column(0, 0, 1, 3), column(0, 1, 3, 3)}, nil))
	shapes := Must(FromPointSets([]mat.Matrix{column(0, 1), column(0, 1, 7)}, nil))
	distance := func(d Distance, data *Data) float64 { return Must(d.Matrix(ctx, data, data)).At(0, 1) }
	kernel := func(k Kernel, data *Data) float64 { return Must(k.Gram(ctx, data)).At(0, 1) }
	kitten := text("kitten", "sitting")
	for name, pair := range map[string][2]float64{
		"Levenshtein":      {distance(Levenshtein(), kitten), 3},
		"code points":      {distance(Levenshtein(), text("Kreĭn", "Krein")), 1},
		"DTW":              {distance(DTW(0.25), series), 0},
		"no warping":       {distance(DTW(0), series), math.Sqrt(5)},
		"Euclidean":        {distance(Euclidean(), series), math.Sqrt(5)},
		"as vectors":       {distance(Euclidean(), series.AsFeatures()), math.Sqrt(5)},
		"and back":         {distance(DTW(0), series.AsFeatures().AsSeries()), math.Sqrt(5)},
		"differences":      {distance(DTW(0).Differences(), series), math.Sqrt(6)},
		"Hausdorff":        {distance(ModifiedHausdorff(), shapes), 2},
		"Gaussian":         {kernel(Levenshtein().Gaussian(0.1), kitten), math.Exp(-0.9)},
		"Laplace":          {kernel(Levenshtein().Laplace(0.1), kitten), math.Exp(-0.3)},
		"edit similarity":  {kernel(EditSimilarity(), kitten), 1 - 6.0/16},
		"empty strings":    {kernel(EditSimilarity(), text("", "")), 1},
		"local alignment":  {kernel(LocalAlignment(BLOSUM62(), 5, 2), text("HEAGAWGHEE", "PAWHEAE")), 23},
		"global alignment": {kernel(GlobalAlignment(MatchMismatch(1, -1), 2, 0.5), text("ACGTT", "ACG")), 0.5},
		"median":           {Must(Levenshtein().Median(ctx, text("", "a", "aaa", "aaaaaaa"))), 3.5},
		"weighted median": {
			Must(Levenshtein().Median(ctx, text("", "a", "aaaaaaa").WithWeights([]float64{1, 3, 1}))),
			Must(Levenshtein().Median(ctx, text("", "a", "a", "a", "aaaaaaa"))),
		},
	} {
		if math.Abs(pair[0]-pair[1]) > 1e-12 {
			t.Errorf("%s gives %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestKernelsOnObjectsGoThroughEveryLearner(t *testing.T) {
	ctx, peptides, series := t.Context(), randomPeptides(40, 1), Must(FromSeries(randomCurves(40, 1)))
	edits, warps := Must(Levenshtein().Matrix(ctx, peptides, peptides)), Must(DTW(0.2).Matrix(ctx, series, series))
	local := LocalAlignment(BLOSUM62(), 5, 2)
	scores := Must(local.Gram(ctx, peptides))
	mixed := local.Normalise().Plus(Levenshtein().Laplace(0.1).Scale(2))
	matchesItsGramMatrix(t, mixed, peptides, func(i, j int) float64 {
		return scores.At(i, j)/math.Sqrt(scores.At(i, i)*scores.At(j, j)) + 2*math.Exp(-0.1*edits.At(i, j))
	})
	gaussian := func(i, j int) float64 { return math.Exp(-0.2 * warps.At(i, j) * warps.At(i, j)) }
	matchesItsGramMatrix(t, DTW(0.2).Gaussian(0.2), series, gaussian)
	matchesItsGramMatrix(t, PrecomputedDistance().Gaussian(0.2), Must(FromDistances(warps, series.Y())), gaussian)
}

func TestTheMedianAndTheCentreComeFromTheTrainingRows(t *testing.T) {
	ctx, d := t.Context(), Levenshtein()
	train, test := randomPeptides(30, 1), randomPeptides(10, 2)
	scores := func(k Kernel, train, test *Data) mat.Matrix {
		return Must(Must(KreinRidge(k).Fit(ctx, train)).Predict(ctx, test)).Scores()
	}
	median := Must(d.Median(ctx, train))
	want := scores(d.Gaussian(1/median/median), train, test)
	if !mat.EqualApprox(scores(d.OverMedian().Gaussian(1), train, test), want, 1e-9) {
		t.Error("OverMedian differs from dividing γ by the squared median")
	}
	centring := Must(DoubleCentre(Must(d.Matrix(ctx, train, train)), train.Y()))
	want = scores(Precomputed(), centring.Gram(), Must(centring.Block(Must(d.Matrix(ctx, test, train)), nil)))
	if !mat.EqualApprox(scores(d.DoubleCentred(), train, test), want, 1e-7) {
		t.Error("DoubleCentred differs from DoubleCentre")
	}
	weights := slices.Repeat([]float64{1}, 30)
	weights[0], weights[1] = 2, 0
	k := d.OverMedian().DoubleCentred()
	weighted := Must(k.Cross(ctx, test, train.WithWeights(weights))).Slice(0, 10, 2, 30)
	repeated := Must(k.Cross(ctx, test, train.Rows(0).Append(train.Without(1)))).Slice(0, 10, 2, 30)
	if !mat.EqualApprox(weighted, repeated, 1e-12) {
		t.Error("weights do not count as copies")
	}
}

func TestTilesOnDemandEqualTheWholeMatrix(t *testing.T) {
	data, k := randomPeptides(100, 1), LocalAlignment(BLOSUM62(), 5, 2).Normalise()
	if !mat.Equal(Must(k.Gram(WithMemoryLimit(t.Context(), 100_000), data)), Must(k.Gram(t.Context(), data))) {
		t.Error("the matrix depends on the memory limit")
	}
}

func TestAMatrixOfSeveralBandsIsWhole(t *testing.T) {
	values := make([]int, 150)
	for i := range values {
		values[i] = i
	}
	data := Must(FromValues(values, nil))
	m := Must(DistanceFunc("gap", func(a, b int) float64 { return math.Abs(float64(a - b)) }).
		Matrix(t.Context(), data, data))
	for i := range values {
		for j, d := range m.RawRowView(i) {
			if d != math.Abs(float64(i-j)) {
				t.Fatalf("entry (%d, %d) is %v", i, j, d)
			}
		}
	}
}

func TestSavedModelsPredictNewSamples(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "model")
	peptides, fresh := randomPeptides(30, 1), randomPeptides(5, 2)
	distances := Must(FromDistances(Must(Levenshtein().Matrix(ctx, peptides, peptides)), peptides.Y()))
	some := []int{29, 4, 7, 1, 0, 12, 13, 20, 22, 9}
	block := Must(FromDistanceBlock(Must(Levenshtein().Matrix(ctx, fresh, peptides.Rows(some...))), nil))
	reloaded := func(model Model, test *Data) mat.Matrix {
		t.Helper()
		if err := Save(path, model); err != nil {
			t.Fatal(err)
		}
		got := Must(Must(Load[Model](path)).Predict(ctx, test)).Scores()
		if !mat.Equal(got, Must(model.Predict(ctx, test)).Scores()) {
			t.Errorf("%v gives other scores once loaded", model)
		}
		return got
	}
	each := func(d Distance, train, test *Data) []mat.Matrix {
		return []mat.Matrix{
			reloaded(Must(KreinSVC(d.OverMedian().Gaussian(1)).Tolerance(1e-10).Fit(ctx, train)), test),
			reloaded(Must(KreinRidge(d.DoubleCentred()).Fit(ctx, train)), test),
			reloaded(Must(KernelPCA(d.Laplace(0.1)).Fit(ctx, train)), test),
			reloaded(Must(Nystrom(d.Laplace(0.1), 5).Ridge().Fit(ctx, train)), test),
			reloaded(Must(NearestNeighbours(d, 3).ByDistance().Fit(ctx, train)), test),
		}
	}
	each(DTW(0.1).Differences(), Must(FromSeries(randomCurves(20, 1))), Must(FromSeries(randomCurves(3, 2))))
	each(ModifiedHausdorff(), Must(FromPointSets(randomCurves(20, 1))), Must(FromPointSets(randomCurves(3, 2))))
	each(Euclidean(), Moons(20, 0.1, 1), Moons(4, 0.1, 2))
	direct := each(Levenshtein(), peptides.Rows(some...), fresh)
	for i, got := range each(PrecomputedDistance(), distances.Rows(some...), block) {
		if !mat.EqualApprox(got, direct[i], 1e-9) {
			t.Errorf("model %d gives other scores on a block of distances than on the strings", i)
		}
	}
	each(PrecomputedDistance(), distances.Rows(some...), distances.Without(some...))

	k := GlobalAlignment(BLOSUM62(), 5, 2).Normalise()
	want := reloaded(Must(KreinRidge(k).Fit(ctx, peptides)), fresh)
	precomputed := Must(KreinRidge(Precomputed()).Fit(ctx, Must(FromGram(Must(k.Gram(ctx, peptides)), peptides.Y()))))
	similarities := Must(FromGramBlock(Must(k.Cross(ctx, fresh, peptides)), nil))
	if !mat.EqualApprox(reloaded(precomputed, similarities), want, 1e-9) {
		t.Error("a block of similarities gives other scores than the strings")
	}
}

func TestBadSamplesAndDistancesNameTheCause(t *testing.T) {
	ctx, peptides := t.Context(), randomPeptides(10, 1)
	series, moons := Must(FromSeries(randomCurves(10, 1))), Moons(10, 0.1, 1)
	failure := func(_ any, err error) error { return err }
	fit := func(k Kernel, data *Data) error { return failure(KreinSVC(k).Fit(ctx, data)) }
	predict := func(d Distance, train, test *Data) error {
		return failure(Must(NearestNeighbours(d, 1).Fit(ctx, train)).Predict(ctx, test))
	}
	matrix := func(data *Data) *Data {
		return Must(FromDistances(Must(Levenshtein().Matrix(ctx, data, data)), data.Y()))
	}
	block := Must(FromDistanceBlock(mat.NewDense(2, 3, nil), []float64{0, 1}))
	odd := peptides.Append(Must(FromStrings([]string{"ARu"}, []float64{1})))
	local := LocalAlignment(BLOSUM62(), 5, 2)
	own := DistanceFunc("own", func(a, b string) float64 { return float64(len(a) - len(b)) })
	lengths := SimilarityFunc("lengths", func(a, b string) float64 { return float64(len(a) * len(b)) })
	tooLong := failure(FromStrings([]string{"", strings.Repeat("a", 100_001)}, nil))
	if !errors.Is(tooLong, ErrTooLarge) {
		t.Errorf("a long string gives %v", tooLong)
	}
	for want, err := range map[string]error{
		"string 1 (counted from 0) has 100,001": tooLong,
		"not UTF-8":                             failure(FromStrings([]string{"\xff"}, nil)),
		"at least one sample":                   failure(FromSeries(nil, nil)),
		"series 1 (counted from 0) is empty":    failure(FromSeries([]mat.Matrix{column(1), nil}, nil)),
		"series 0 has NaN at time step 1":       failure(FromSeries([]mat.Matrix{column(1, math.NaN())}, nil)),
		"series 1 has 2 channels":               failure(FromSeries([]mat.Matrix{column(1), column(1, 2).T()}, nil)),
		"from itself":                           failure(FromDistances(column(1), nil)),
		"not symmetric":                         failure(FromDistances(mat.NewDense(2, 2, []float64{0, 1, 2, 0}), nil)),
		"string 10 (counted from 0)":            failure(CrossValidate(SVC(local)).Run(ctx, odd)),
		"'u'":                                   fit(local, odd),
		"holds strings, but features":           fit(RBF(1), peptides),
		"holds series, but strings":             fit(EditSimilarity(), series),
		"AsSeries":                              fit(DTW(1).Gaussian(1), moons),
		"DTW(10)":                               fit(DTW(10).Gaussian(1), series),
		"gamma above 0":                         fit(Levenshtein().Gaussian(0), peptides),
		"directly on krein.DTW":                 Levenshtein().Differences().Err(),
		"distance is the zero value":            Distance{}.Gaussian(1).Err(),
		"krein.BLOSUM62()":                      LocalAlignment(Substitution{}, 5, 2).Err(),
		"one length":                            fit(Euclidean().Gaussian(1), series),
		"no median":                             failure(Levenshtein().Median(ctx, peptides.Rows(0, 0))),
		`"own" gives -`:                         fit(own.Gaussian(1), peptides),
		"come as mat.Matrix":                    fit(lengths, series),
		"is of type []float64":                  fit(lengths, moons),
		"cannot hold code":                      Save(t.TempDir()+"/model", Must(Ridge(lengths).Fit(ctx, peptides))),
		"new series have 1 channel":             predict(DTW(1), series, moons.AsSeries()),
		"another distance matrix":               predict(PrecomputedDistance(), matrix(peptides), matrix(odd)),
		"block has 3 columns":                   predict(PrecomputedDistance(), matrix(peptides), block),
		"predicted but not fitted":              fit(PrecomputedDistance().Gaussian(1), block),
		"count as 10 in all":                    failure(NearestNeighbours(Levenshtein(), 11).Fit(ctx, peptides)),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASubstitutionMatrixIsReadFromAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "purines")
	if err := os.WriteFile(path, []byte("# two letters\n  A  G\nA 3  1\nG 1  2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	k := GlobalAlignment(Must(LoadSubstitution(path)), 9, 9)
	if got := Must(k.Gram(t.Context(), Must(FromStrings([]string{"AAG", "AGG"}, nil)))).At(0, 1); got != 6 {
		t.Errorf("%v gives %v, want 6", k, got)
	}
}
