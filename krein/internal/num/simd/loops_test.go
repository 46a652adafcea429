package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// fenced returns n small random integers, on which every sum and product is exact, between two runs of NaN.
// Reading a guard spoils the result, and writing one fails the test when it ends.
func fenced(t *testing.T, r *rand.Rand, n int) []float64 {
	t.Helper()
	return fencedOf[float64](t, r, n)
}

func fencedOf[T Float](t *testing.T, r *rand.Rand, n int) []T {
	t.Helper()
	const guard = 0x7ff8_beef_0000_0000 // float32 keeps this payload too
	before := 32 + r.IntN(4)
	all := slices.Repeat([]T{T(math.Float64frombits(guard))}, before+n+32)
	inner := all[before : before+n : before+n]
	for i := range inner {
		inner[i] = T(r.IntN(41) - 20)
	}
	t.Cleanup(func() {
		for i, v := range all {
			if (i < before || i >= before+n) && math.Float64bits(float64(v)) != guard {
				t.Errorf("entry %d of a slice of %d was written", i-before, n)
			}
		}
	})
	return inner
}

func TestVectorRoutinesMatchTheirDefinitions(t *testing.T) {
	t.Run("float64", testVectorRoutines[float64])
	t.Run("float32", testVectorRoutines[float32])
}

func testVectorRoutines[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 70 {
		x, y, scaled := fencedOf[T](t, r, n), fencedOf[T](t, r, n), fencedOf[T](t, r, n)
		product, sum, triple := T(0), make([]T, n), make([]T, n)
		for i := range n {
			product, sum[i], triple[i] = product+x[i]*y[i], y[i]+3*x[i], 3*x[i]
		}
		if Dot(x, y) != product || dotGo(x, y) != product {
			t.Errorf("Dot of %d: got %v and %v, want %v", n, Dot(x, y), dotGo(x, y), product)
		}
		twin := slices.Clone(y)
		axpyGo(3, x, twin)
		if Axpy(3, x, y); !slices.Equal(y, sum) || !slices.Equal(twin, sum) {
			t.Errorf("Axpy of %d: got %v and %v, want %v", n, y, twin, sum)
		}
		if Scale(scaled, 3, x); !slices.Equal(scaled, triple) {
			t.Errorf("Scale of %d: got %v, want %v", n, scaled, triple)
		}
	}
}

func TestSymmetricRowsMatchesDotAndAxpy(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for n := range 40 {
		stride, weights := n+r.IntN(3), [8]float64{2, -3, 5, 7, -1, 4, 6, -8}
		a, x, y := fenced(t, r, 7*stride+n), fenced(t, r, n), fenced(t, r, n)
		want, dots := slices.Clone(y), [8]float64{}
		for i, w := range weights {
			dots[i] = dotGo(x, a[i*stride:])
			axpyGo(w, a[i*stride:][:n], want)
		}
		if got := SymmetricRows(a, stride, x, y, weights); got != dots || !slices.Equal(y, want) {
			t.Errorf("length %d: got %v and %v, want %v and %v", n, got, y, dots, want)
		}
	}
}

func TestEveryTileMatchesItsTwin(t *testing.T) {
	t.Run("float64", testTiles[float64])
	t.Run("float32", testTiles[float32])
}

func testTiles[T Float](t *testing.T) {
	panel := PanelColsOf[T]()
	r := rand.New(rand.NewPCG(5, 6))
	for m := 1; m <= 2*TileRows+2; m++ {
		for n := 1; n <= 9*panel+3; n++ {
			k := 1 + r.IntN(40)
			p := Product[T]{
				M: m, N: n, K: k, ARow: k + 1, AStep: 1, BStep: panel, BPanel: k * panel, CRow: n + r.IntN(3),
				Alpha: 2, Beta: T(r.IntN(3)),
			}
			if r.IntN(2) == 0 {
				p.ARow, p.AStep, p.BStep, p.BPanel = 1, m, n+1, panel
			}
			p.A = fencedOf[T](t, r, (m-1)*p.ARow+(k-1)*p.AStep+1)
			p.B = fencedOf[T](t, r, (k-1)*p.BStep+p.column(n-1)+1)
			p.C = fencedOf[T](t, r, (m-1)*p.CRow+n)
			twin := p
			twin.C = slices.Clone(p.C)
			twin.runGo()
			if p.Run(); !slices.Equal(p.C, twin.C) {
				t.Fatalf("%d × %d with %d terms: got %v, want %v", m, n, k, p.C, twin.C)
			}
		}
	}
}

func TestPackingMovesEveryEntry(t *testing.T) {
	t.Run("float64", testPacking[float64])
	t.Run("float32", testPacking[float32])
}

func testPacking[T Float](t *testing.T) {
	panel := PanelColsOf[T]()
	r := rand.New(rand.NewPCG(7, 8))
	for rows := 1; rows < 20; rows++ {
		for cols := 1; cols < 12; cols++ {
			src, dst := fencedOf[T](t, r, (rows-1)*(cols+1)+cols), fencedOf[T](t, r, (cols-1)*(rows+2)+rows)
			want := slices.Clone(dst)
			for n := range rows * cols {
				want[n%cols*(rows+2)+n/cols] = src[n/cols*(cols+1)+n%cols]
			}
			if Transpose(dst, rows+2, src, cols+1, rows, cols); !slices.Equal(dst, want) {
				t.Fatalf("Transpose of %d × %d: got %v, want %v", rows, cols, dst, want)
			}
		}
		src, dst, want := fencedOf[T](t, r, (rows-1)*11+panel), fencedOf[T](t, r, rows*panel),
			make([]T, rows*panel)
		copyPanelGo(want, src, 11, rows)
		if CopyPanel(dst, src, 11, rows); !slices.Equal(dst, want) {
			t.Fatalf("CopyPanel of %d rows: got %v, want %v", rows, dst, want)
		}
	}
}
