package eigen

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

func symmetric(n int, lower func(i, j int) float64) linalg.Matrix {
	a := linalg.New(n, n)
	for i := range n {
		for j := range i + 1 {
			a.Set(i, j, lower(i, j))
		}
	}
	linalg.MirrorLower(a)
	return a
}

func banded(n int, diagonal, beside func(i int) float64) linalg.Matrix {
	return symmetric(n, func(i, j int) float64 {
		switch i - j {
		case 0:
			return diagonal(i)
		case 1:
			return beside(j)
		}
		return 0
	})
}

func gaussian(r *rand.Rand, n int) linalg.Matrix {
	return symmetric(n, func(int, int) float64 { return r.NormFloat64() })
}

// withSpectrum hides the given eigenvalues behind random reflections.
func withSpectrum(r *rand.Rand, n int, value func(i int) float64) linalg.Matrix {
	a, v, w := banded(n, value, func(int) float64 { return 0 }), make([]float64, n), make([]float64, n)
	for range 8 {
		for i := range v {
			v[i] = r.NormFloat64()
		}
		simd.Scale(v, math.Sqrt(2/simd.Dot(v, v)), v)
		linalg.MulVec(w, a, linalg.NoTrans, v)
		simd.Axpy(-simd.Dot(v, w)/2, v, w)
		a = symmetric(n, func(i, j int) float64 { return a.At(i, j) - v[i]*w[j] - w[i]*v[j] })
	}
	return a
}

// hardMatrices are the kinds that have broken eigen-solvers.
func hardMatrices(r *rand.Rand, n int) map[string]linalg.Matrix {
	x := make([]float64, n)
	for i := range x {
		x[i] = r.NormFloat64()
	}
	constant := func(v float64) func(int) float64 { return func(int) float64 { return v } }
	return map[string]linalg.Matrix{
		"random":    gaussian(r, n),
		"zero":      linalg.New(n, n),
		"ones":      symmetric(n, func(int, int) float64 { return 1 }),
		"diagonal":  banded(n, func(i int) float64 { return x[i] }, constant(0)),
		"huge":      symmetric(n, func(int, int) float64 { return 1e300 * r.NormFloat64() }),
		"tiny":      symmetric(n, func(int, int) float64 { return 1e-290 * r.NormFloat64() }),
		"graded":    symmetric(n, func(i, j int) float64 { return math.Pow(0.1, float64(i+j)) * r.NormFloat64() }),
		"upgraded":  symmetric(n, func(i, j int) float64 { return math.Pow(0.3, float64(2*n-i-j)) * r.NormFloat64() }),
		"wide RBF":  symmetric(n, func(i, j int) float64 { return math.Exp(-(x[i] - x[j]) * (x[i] - x[j])) }),
		"thin RBF":  symmetric(n, func(i, j int) float64 { return math.Exp(-1e5 * (x[i] - x[j]) * (x[i] - x[j])) }),
		"tanh":      symmetric(n, func(i, j int) float64 { return math.Tanh(5*x[i]*x[j] + 1) }),
		"Laplacian": banded(n, constant(2), constant(-1)),
		"Wilkinson": banded(n, func(i int) float64 { return math.Abs(float64(i - n/2)) }, constant(1)),
		"glued": banded(n, func(i int) float64 { return math.Abs(float64(i%21 - 10)) },
			func(i int) float64 { return []float64{1, 1e-9}[i%21/20] }),
		"nearly identity": banded(n, constant(1), constant(1e-14)),
		"repeated":        withSpectrum(r, n, func(i int) float64 { return float64(i%3 - 1) }),
		"clustered":       withSpectrum(r, n, func(i int) float64 { return float64(i%4-2) + 1e-13*x[i] }),
		"geometric": withSpectrum(r, n,
			func(i int) float64 { return math.Pow(1e-18, float64(i)/float64(n)) * float64(1-i%2*2) }),
	}
}

// defects returns the largest entries of UA − ΛU, over the largest |λ|, and of UUᵀ − I.
func defects(a linalg.Matrix, values []float64, u linalg.Matrix) (residual, skew float64) {
	ua, uu := linalg.New(u.Rows, u.Cols), linalg.New(u.Rows, u.Rows)
	linalg.Mul(ua, 1, u, linalg.NoTrans, a, linalg.NoTrans, 0)
	linalg.Mul(uu, 1, u, linalg.NoTrans, u, linalg.Trans, 0)
	for i := range u.Rows {
		simd.Axpy(-values[i], u.Row(i), ua.Row(i))
		uu.Set(i, i, uu.At(i, i)-1)
	}
	return largest(ua.Data) / max(largest(values), 1e-300), largest(uu.Data)
}

func largest(x []float64) float64 {
	size := 0.0
	for _, v := range x {
		size = max(size, math.Abs(v))
	}
	return size
}

func apart(x, y []float64) float64 {
	difference := slices.Clone(x)
	simd.Axpy(-1, y, difference)
	return largest(difference) / max(largest(x), 1e-300)
}

func TestHardMatrices(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	orders := []int{0, 1, 2, 3, 16, 17, 33, 64, 97, 210}
	if !testing.Short() {
		orders = append(orders, 601)
	}
	for _, n := range orders {
		bound := 10 * epsilon * math.Sqrt(float64(n)) // rounding errors add like a random walk
		for name, a := range hardMatrices(r, n) {
			before := a.Clone()
			values, vectors, err := All(t.Context(), a)
			alone, errAlone := Values(t.Context(), a)
			again, negative, errNegative := Negative(t.Context(), a)
			if err := errors.Join(err, errAlone, errNegative); err != nil {
				t.Fatalf("%s, order %d: %v", name, n, err)
			}
			residual, skew := defects(a, values, vectors)
			if !(residual <= bound && skew <= bound && apart(values, alone) <= bound) {
				t.Errorf("%s, order %d: residual %.1e, skew %.1e, Values off by %.1e",
					name, n, residual, skew, apart(values, alone))
			}
			count := len(slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v >= -Noise(values) }))
			if !slices.Equal(again, values) || !slices.Equal(negative.Data, vectors.Data[:count*n]) {
				t.Errorf("%s, order %d: Negative differs from All", name, n)
			}
			if !slices.IsSorted(values) || !slices.Equal(a.Data, before.Data) {
				t.Errorf("%s, order %d: the values are out of order, or the matrix changed", name, n)
			}
		}
	}
}

func TestValuesMatchAClosedFormAndGonum(t *testing.T) {
	const n = 120
	// The matrix min(i, j) has the eigenvalues 1/(4 sin²((2k − 1)π/(4n + 2))).
	a, want := symmetric(n, func(_, j int) float64 { return float64(j + 1) }), make([]float64, n)
	for k := range n {
		want[n-1-k] = 0.25 / math.Pow(math.Sin(float64(2*k+1)*math.Pi/(4*n+2)), 2)
	}
	if got, _, err := All(t.Context(), a); err != nil || apart(got, want) > 1e-14 {
		t.Errorf("off the closed form by %v (error %v)", apart(got, want), err)
	}
	a = gaussian(rand.New(rand.NewPCG(3, 4)), n)
	var peer mat.EigenSym
	peer.Factorize(mat.NewSymDense(n, a.Data), false)
	if got, _, err := All(t.Context(), a); err != nil || apart(got, peer.Values(nil)) > 1e-14 {
		t.Errorf("off gonum by %v (error %v)", apart(got, peer.Values(nil)), err)
	}
}

func TestSameResultOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	a := gaussian(rand.New(rand.NewPCG(5, 6)), 530)
	values, vectors, err := All(t.Context(), a)
	runtime.GOMAXPROCS(5)
	again, vectorsAgain, errAgain := All(t.Context(), a)
	if err != nil || errAgain != nil || !slices.Equal(values, again) || !slices.Equal(vectors.Data, vectorsAgain.Data) {
		t.Errorf("the results differ (errors %v and %v)", err, errAgain)
	}
}

func TestCancellingStopsTheReduction(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reports := 0
	ctx = progress.With(ctx, func(progress.Event) { reports++; cancel() })
	_, _, err := All(ctx, gaussian(rand.New(rand.NewPCG(7, 8)), 1000))
	if !errors.Is(err, context.Canceled) || reports != 1 {
		t.Errorf("got %v after %d reports", err, reports)
	}
}

func TestUnusableMatricesAreErrors(t *testing.T) {
	for _, v := range []float64{math.NaN(), math.Inf(-1), math.MaxFloat64} {
		if values, _, err := All(t.Context(), symmetric(3, func(int, int) float64 { return v })); err == nil {
			t.Errorf("entries %v gave %v", v, values)
		}
	}
}

func times(a linalg.Matrix) func(dst, x linalg.Matrix) error {
	return func(dst, x linalg.Matrix) error {
		linalg.Mul(dst, 1, x, linalg.NoTrans, a, linalg.NoTrans, 0)
		return nil
	}
}

func TestLeadingMatchesAll(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for _, shape := range [][2]int{{3, 5}, {40, 3}, {170, 2}, {200, 8}} {
		n, k := shape[0], min(shape[0], shape[1])
		for name, a := range hardMatrices(r, n) {
			values, vectors, err := Leading(t.Context(), n, shape[1], times(a))
			want, errWant := Values(t.Context(), a)
			if err := errors.Join(err, errWant); err != nil {
				t.Fatalf("%s, order %d: %v", name, n, err)
			}
			residual, skew := defects(a, values, vectors)
			for _, list := range [][]float64{values, want} {
				for i, v := range list {
					list[i] = -math.Abs(v)
				}
			}
			slices.Sort(want)
			if miss := apart(values, want[:k]); !(residual <= LeadingTolerance && skew < 1e-13 && miss < 1e-11) {
				t.Errorf("%s, order %d: residual %.1e, skew %.1e, values off by %.1e", name, n, residual, skew, miss)
			}
		}
	}
}

func BenchmarkSolvers(b *testing.B) {
	for _, n := range []int{100, 500, 2000} {
		a := gaussian(rand.New(rand.NewPCG(1, 2)), n)
		run := func(name string, solve func() error) {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				for b.Loop() {
					if err := solve(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("All", func() error { _, _, err := All(b.Context(), a); return err })
		run("Negative", func() error { _, _, err := Negative(b.Context(), a); return err })
		run("Values", func() error { _, err := Values(b.Context(), a); return err })
	}
}
