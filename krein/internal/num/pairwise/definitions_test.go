package pairwise

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// table returns the last of the cells (0, 0) to (n, m), each of which may use those before it.
func table(n, m int, cell func(at func(i, j int) float64, i, j int) float64) float64 {
	cells := mat.NewDense(n+1, m+1, nil)
	for i := range n + 1 {
		for j := range m + 1 {
			cells.Set(i, j, cell(cells.At, i, j))
		}
	}
	return cells.At(n, m)
}

// checkBlocks compares a routine with its definition on a square, on a wide and a tall block, and on a single pair.
func checkBlocks[T any](
	t *testing.T, samples []T, tolerance float64,
	routine func(dst linalg.Matrix, a, b []T) error, define func(x, z T) float64,
) {
	t.Helper()
	n := len(samples)
	square := linalg.New(n, n)
	if err := routine(square, samples, samples); err != nil {
		t.Fatal(err)
	}
	for i, x := range samples {
		for j, z := range samples[:i+1] {
			if got, want := square.At(i, j), define(x, z); !(math.Abs(got-want) <= tolerance) {
				t.Fatalf("%v against %v gives %v, want %v", x, z, got, want)
			}
		}
	}
	for _, r := range [][4]int{{0, 3, 1, n}, {2, n, 0, 4}, {n - 1, n, 0, 1}} {
		block := linalg.New(n, n).Slice(r[0], r[1], r[2], r[3])
		err := routine(block, samples[r[0]:r[1]], samples[r[2]:r[3]])
		if err != nil || !slices.Equal(block.Clone().Data, square.Slice(r[0], r[1], r[2], r[3]).Clone().Data) {
			t.Fatalf("the block %v differs from the square: %v", r, err)
		}
	}
}

func randomStrings(r *rand.Rand, alphabet string, count int, lengths ...int) []string {
	letters := []rune(alphabet)
	var texts []string
	for i := range count + len(lengths) {
		text := make([]rune, r.IntN(12))
		if i < len(lengths) {
			text = make([]rune, lengths[i])
		}
		for at := range text {
			text[at] = letters[r.IntN(len(letters))]
		}
		texts = append(texts, string(text))
	}
	return texts
}

func TestLevenshteinMatchesItsDefinition(t *testing.T) {
	texts := randomStrings(rand.New(rand.NewPCG(1, 2)), "abĭ語", 15, 0, 63, 64, 65, 128, 129, 200)
	routine := func(dst linalg.Matrix, a, b []string) error { return Levenshtein(t.Context(), dst, a, b) }
	checkBlocks(t, texts, 0, routine, func(a, b string) float64 {
		x, z := []rune(a), []rune(b)
		return table(len(x), len(z), func(at func(i, j int) float64, i, j int) float64 {
			switch {
			case i == 0 || j == 0:
				return float64(i + j)
			case x[i-1] == z[j-1]:
				return at(i-1, j-1)
			}
			return 1 + min(at(i-1, j-1), at(i-1, j), at(i, j-1))
		})
	})
}

// everyGap is Waterman, Smith and Beyer's recurrence, which tries every length of gap.
func everyGap(al Aligner, x, z string) float64 {
	best := 0.0
	last := table(len(x), len(z), func(at func(i, j int) float64, i, j int) float64 {
		score := 0.0
		if al.Global && i+j > 0 {
			score = math.Inf(-1)
		}
		if s := al.Substitution; i > 0 && j > 0 {
			pair := map[bool]float64{true: s.Match, false: s.Mismatch}[x[i-1] == z[j-1]]
			if s.Letters != "" {
				p, q := strings.IndexByte(s.Letters, x[i-1]), strings.IndexByte(s.Letters, z[j-1])
				pair = s.Scores[p*len(s.Letters)+q]
			}
			score = max(score, at(i-1, j-1)+pair)
		}
		for k := range i {
			score = max(score, at(i-1-k, j)-al.Open-float64(k)*al.Extend)
		}
		for k := range j {
			score = max(score, at(i, j-1-k)-al.Open-float64(k)*al.Extend)
		}
		best = max(best, score)
		return score
	})
	if al.Global {
		return last
	}
	return best
}

func TestAlignmentsMatchTheirDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, al := range []Aligner{
		{Substitution: BLOSUM62(), Open: 5, Extend: 2},
		{Substitution: BLOSUM62(), Open: 2.5, Extend: 0.25},
		{Substitution: MatchMismatch(1.1, -0.7), Open: 0.9, Extend: 0.1},
		{Substitution: MatchMismatch(3000, -9000), Open: 2000, Extend: 1500}, // 16 bits hold only the shortest
		{Substitution: MatchMismatch(1, -1)},
	} {
		for _, al.Global = range []bool{false, true} {
			routine := func(dst linalg.Matrix, a, b []string) error { return al.Scores(t.Context(), dst, a, b) }
			checkBlocks(t, randomStrings(r, "AWSC", 17, 0, 20), 1e-12, routine, func(x, z string) float64 {
				return everyGap(al, x, z)
			})
			// Past one strip of columns, the traceback is the witness.
			checkBlocks(t, randomStrings(r, "AWSC", 3, 256, 270), 0, routine, func(x, z string) float64 {
				alignment, err := al.Align(t.Context(), x, z)
				if sum := floats.Sum(alignment.ColumnScores); err != nil || math.Abs(sum-alignment.Score) > 1e-9 {
					t.Fatalf("the columns sum to %v, not %v: %v", sum, alignment.Score, err)
				}
				return alignment.Score
			})
		}
	}
}

func TestScoresStayExactPastSixteenBits(t *testing.T) {
	got := linalg.New(1, 1)
	for _, length := range []int{2978, 2979} { // 11 × 2,978 is 32,758
		text := []string{strings.Repeat("W", length)}
		err := Aligner{Substitution: BLOSUM62(), Open: 5, Extend: 2}.Scores(t.Context(), got, text, text)
		if err != nil || got.At(0, 0) != float64(11*length) {
			t.Errorf("%d letters W score %v: %v", length, got.At(0, 0), err)
		}
	}
	global := Aligner{Substitution: BLOSUM62(), Open: 5, Extend: 2, Global: true}
	for _, length := range []int{16_360, 16_390, MaxLength} {
		err := global.Scores(t.Context(), got, []string{"W"}, []string{strings.Repeat("W", length)})
		if want := float64(11 - 5 - 2*(length-2)); err != nil || got.At(0, 0) != want {
			t.Errorf("W against %d scores %v, want %v: %v", length, got.At(0, 0), want, err)
		}
	}
}

func randomPoints(r *rand.Rand, dimensions int) [][]float64 {
	samples := make([][]float64, 35)
	for i := range samples {
		for range dimensions * (1 + r.IntN(20)) {
			samples[i] = append(samples[i], r.NormFloat64())
		}
	}
	return samples
}

func TestDTWMatchesItsDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for trial, percent := range []int{0, 10, 35, 100} {
		channels, window := 1+trial%3, float64(percent)/100
		routine := func(dst linalg.Matrix, a, b [][]float64) error {
			return DTW(t.Context(), dst, a, b, channels, window)
		}
		checkBlocks(t, randomPoints(r, channels), 1e-12, routine, func(x, z []float64) float64 {
			n, m := len(x)/channels, len(z)/channels
			radius := max((percent*max(n, m)+99)/100, n-m, m-n)
			cost := func(i, j int) float64 {
				return math.Pow(floats.Distance(x[i*channels:][:channels], z[j*channels:][:channels], 2), 2)
			}
			want := table(n, m, func(at func(i, j int) float64, i, j int) float64 {
				switch {
				case i+j == 0:
					return 0
				case i == 0 || j == 0 || max(i-j, j-i) > radius:
					return math.Inf(1)
				}
				return cost(i-1, j-1) + min(at(i-1, j-1), at(i-1, j), at(i, j-1))
			})
			path, distance, err := WarpingPath(t.Context(), x, z, channels, window)
			along := 0.0
			for _, pair := range path {
				along += cost(pair[0], pair[1])
			}
			if err != nil || math.Abs(along-want)+math.Abs(distance*distance-want) > 1e-11 {
				t.Fatalf("the path costs %v and claims %v², want %v: %v", along, distance, want, err)
			}
			return math.Sqrt(want)
		})
	}
	if got := Band(100, 100, 0.07); got != 7 {
		t.Errorf("7%% of 100 steps is %d", got)
	}
}

func TestHausdorffMatchesItsDefinition(t *testing.T) {
	directed := func(x, z []float64) (mean float64) {
		for p := 0; p < len(x); p += 2 {
			nearest := math.Inf(1)
			for q := 0; q < len(z); q += 2 {
				nearest = min(nearest, math.Hypot(x[p]-z[q], x[p+1]-z[q+1]))
			}
			mean += nearest / float64(len(x)/2)
		}
		return mean
	}
	routine := func(dst linalg.Matrix, a, b [][]float64) error { return Hausdorff(t.Context(), dst, a, b, 2) }
	checkBlocks(t, randomPoints(rand.New(rand.NewPCG(7, 8)), 2), 1e-12, routine, func(x, z []float64) float64 {
		return max(directed(x, z), directed(z, x))
	})
}

func TestManyRowsAreCutIntoTiles(t *testing.T) {
	texts := make([]string, 300)
	for i := range texts {
		texts[i] = strings.Repeat("a", i*7%150)
	}
	routine := func(dst linalg.Matrix, a, b []string) error { return Levenshtein(t.Context(), dst, a, b) }
	checkBlocks(t, texts, 0, routine, func(x, z string) float64 { return math.Abs(float64(len(x) - len(z))) })
}

// Each routine is given one pair, so only a check inside its table can see the deadline.
func TestOneLongPairCanBeCancelled(t *testing.T) {
	dst, text := linalg.New(1, 1), []string{strings.Repeat("A", MaxLength)}
	series := [][]float64{make([]float64, 4e4)}
	aligner := Aligner{Substitution: BLOSUM62(), Open: 5, Extend: 2}
	for name, routine := range map[string]func(context.Context) error{
		"Levenshtein": func(ctx context.Context) error { return Levenshtein(ctx, dst, text, text) },
		"Scores":      func(ctx context.Context) error { return aligner.Scores(ctx, dst, text, text) },
		"SelfScores":  func(ctx context.Context) error { return aligner.SelfScores(ctx, []float64{0}, text) },
		"DTW":         func(ctx context.Context) error { return DTW(ctx, dst, series, series, 1, 1) },
		"Hausdorff":   func(ctx context.Context) error { return Hausdorff(ctx, dst, series, series, 1) },
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		if err := routine(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s returned %v", name, err)
		}
		cancel()
	}
}
