package eigen

import (
	"math"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

func diagonalOperator(value func(i int) float64) Operator {
	return func(dst, x linalg.Matrix) error {
		for i := range x.Rows {
			for j, v := range x.Row(i) {
				dst.Set(i, j, value(j)*v)
			}
		}
		return nil
	}
}

func TestMostNegativeStopsAtAWideGapUnlessMuchMoreIsAsked(t *testing.T) {
	const n, large, band, tiny = 1500, 25, 600, 1e-6
	products := 0
	diagonal := diagonalOperator(func(i int) float64 {
		switch {
		case i < large:
			return -1 - float64(i)/large
		case i < large+band:
			return 100 * tiny * (1 + float64(i)/band)
		}
		return -tiny * math.Pow(0.97, float64(i-large-band))
	})
	counted := func(dst, x linalg.Matrix) error {
		products++
		return diagonal(dst, x)
	}
	found, err := MostNegative(t.Context(), n, 40, counted)
	if err != nil || len(found.Values) != large || found.Rest < tiny || found.Rest > 1e-3 || products > 8 {
		t.Errorf("%d pairs and the rest %g after %d products; %v", len(found.Values), found.Rest, products, err)
	}
	found, err = MostNegative(t.Context(), n, 60, diagonal)
	if err != nil || len(found.Values) <= large || found.Rest > tiny {
		t.Errorf("asked for 60: %d pairs and the rest %g; %v", len(found.Values), found.Rest, err)
	}
}

// Lanczos starts at random and sees only products, so a diagonal matrix is as hard as any with its spectrum.
func TestMostNegativeOnKnownSpectra(t *testing.T) {
	const n, k = 700, 40
	for name, c := range map[string]struct {
		value func(i int) float64
		count int
		rest  float64
	}{
		"both sides fall": {func(i int) float64 { return math.Pow(-0.97, float64(i)) }, k, math.Pow(0.97, 2*k+1)},
		"tiny": {
			func(i int) float64 { return 1e-200 * math.Pow(-0.9, float64(i)) }, k, 1e-200 * math.Pow(0.9, 2*k+1),
		},
		"huge": {
			func(i int) float64 { return 1e200 * math.Pow(-0.9, float64(i)) }, k, 1e200 * math.Pow(0.9, 2*k+1),
		},
		"low rank": {func(i int) float64 { return float64(max(0, 6-i) * (1 - 2*(i%2))) }, 3, 0},
		"definite": {func(i int) float64 { return 1 / float64(1+i) }, 0, 0},
		"zero":     {func(int) float64 { return 0 }, 0, 0},
		"repeated": {func(i int) float64 { return float64(min(i/100, 3) - 1) }, k, 1},
	} {
		found, err := MostNegative(t.Context(), n, k, diagonalOperator(c.value))
		if err != nil || len(found.Values) != c.count || math.Abs(found.Rest-c.rest) > LowestTolerance*c.rest {
			t.Errorf("%s: %d pairs and the rest %g, want %d and %g; %v",
				name, len(found.Values), found.Rest, c.count, c.rest, err)
			continue
		}
		overlaps := linalg.New(c.count, c.count)
		linalg.Mul(overlaps, 1, found.Vectors, linalg.NoTrans, found.Vectors, linalg.Trans, 0)
		for i, value := range found.Values {
			residual := 0.0
			for j, v := range found.Vectors.Row(i) {
				residual = math.Hypot(residual, (c.value(j)-value)*v)
			}
			overlaps.Row(i)[i]--
			if residual > max(LowestTolerance*found.Rest, -1e-12*found.Values[0]) {
				t.Errorf("%s: pair %d has the residual %g", name, i, residual)
			}
		}
		for _, skew := range overlaps.Data {
			if math.Abs(skew) > 1e-12 {
				t.Fatalf("%s: the vectors are %g from orthonormal", name, skew)
			}
		}
	}
}
