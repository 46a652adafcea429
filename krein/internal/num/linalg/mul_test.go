package linalg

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
)

// random returns a matrix of normal numbers with NaN between its rows.
func random(r *rand.Rand, rows, cols int) Matrix {
	m := New(rows, cols+r.IntN(3))
	for i := range m.Data {
		if m.Data[i] = r.NormFloat64(); i%m.Cols >= cols {
			m.Data[i] = math.NaN()
		}
	}
	return m.Slice(0, rows, 0, cols)
}

// stored returns the matrix whose op is m.
func stored(m Matrix, op Op) Matrix {
	if op == Trans {
		return m.Transpose()
	}
	return m
}

func identical(a, b Matrix) bool { return slices.Equal(a.Clone().Data, b.Clone().Data) }

func TestEveryLayoutGivesTheSameCorrectProduct(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	shapes := [][3]int{
		{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 700, 300}, {400, 1, 260}, {401, 19, 30}, {20, 270, 515}, {150, 140, 257},
		{13, 17000, 2},
	}
	for range 150 {
		shapes = append(shapes, [3]int{1 + r.IntN(20), 1 + r.IntN(70), 1 + r.IntN(20)})
	}
	for _, shape := range shapes {
		m, n, k := shape[0], shape[1], shape[2]
		a, b, start := random(r, m, k), random(r, k, n), random(r, m, n)
		alpha, beta := r.NormFloat64(), []float64{0, 1, -0.3}[r.IntN(3)]
		want := start.Clone()
		Mul(want, alpha, a, NoTrans, b, NoTrans, beta)
		for i := range m {
			for j := range n {
				sum, size := beta*start.At(i, j), math.Abs(start.At(i, j))
				for l := range k {
					term := alpha * a.At(i, l) * b.At(l, j)
					sum, size = sum+term, size+math.Abs(term)
				}
				if !(math.Abs(want.At(i, j)-sum) <= float64(k+2)*0x1p-52*size) {
					t.Fatalf("%v: entry (%d, %d) is %v, want %v", shape, i, j, want.At(i, j), sum)
				}
			}
		}
		for _, ops := range [][2]Op{{NoTrans, NoTrans}, {NoTrans, Trans}, {Trans, NoTrans}, {Trans, Trans}} {
			left, right := stored(a, ops[0]), stored(b, ops[1])
			for name, product := range map[string]func(Matrix){
				"Mul":       func(c Matrix) { Mul(c, alpha, left, ops[0], right, ops[1], beta) },
				"MulSerial": func(c Matrix) { MulSerial(c, alpha, left, ops[0], right, ops[1], beta) },
				"MulPacked": func(c Matrix) { MulPacked(c, alpha, left, ops[0], Pack(right, ops[1]), beta) },
			} {
				got := start.Clone()
				if beta == 0 {
					got.scale(math.NaN())
				}
				if product(got); !identical(got, want) {
					t.Fatalf("%s of %v with %v differs", name, shape, ops)
				}
			}
		}
	}
}

func TestAnEntryDoesNotDependOnItsNeighboursOrTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r := rand.New(rand.NewPCG(3, 4))
	const n = 203
	x, whole := random(r, n, 300), New(n, n)
	Mul(whole, 0.7, x, NoTrans, x, Trans, 0)
	if !identical(whole, whole.Transpose()) {
		t.Error("XXᵀ is not symmetric")
	}
	for _, cores := range []int{2, 7} {
		runtime.GOMAXPROCS(cores)
		again, lower := New(n, n), New(n, n)
		Mul(again, 0.7, x, NoTrans, x, Trans, 0)
		err := MulLower(t.Context(), lower, 0.7, x, NoTrans, x, Trans, 0)
		if MirrorLower(lower); err != nil || !identical(again, whole) || !identical(lower, whole) {
			t.Errorf("the product differs on %d cores (error %v)", cores, err)
		}
	}
	packed := Pack(x, Trans)
	for range 50 {
		r0, c0 := r.IntN(n-8), r.IntN(n/PanelCols)*PanelCols
		r1, c1 := r0+1+r.IntN(8), c0+1+r.IntN(n-c0)
		part := New(r1-r0, c1-c0)
		MulPacked(part, 0.7, x.RowRange(r0, r1), NoTrans, packed.Slice(c0, c1), 0)
		if !identical(part, whole.Slice(r0, r1, c0, c1)) {
			t.Fatalf("rows %d to %d, columns %d to %d differ from the whole", r0, r1, c0, c1)
		}
	}
}

func TestPackRowsMatchesPackingACopy(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	a, b, rows := random(r, 7, 270), random(r, 300, 21), r.Perm(300)[:270]
	got, want := New(7, 21), New(7, 21)
	MulPacked(got, 1, a, NoTrans, PackRows(b, rows), 0)
	if Mul(want, 1, a, NoTrans, b.Take(rows, nil), NoTrans, 0); !identical(got, want) {
		t.Error("the products differ")
	}
}

func TestMulVecMatchesMul(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	a, x, want := random(r, 9, 23), random(r, 23, 1).Clone(), New(9, 1)
	Mul(want, 1, a, NoTrans, x, NoTrans, 0)
	for _, op := range []Op{NoTrans, Trans} {
		got := slices.Repeat([]float64{math.NaN()}, 9)
		MulVec(got, stored(a, op), op, x.Data)
		if !slices.EqualFunc(got, want.Data, func(g, w float64) bool { return math.Abs(g-w) < 1e-13 }) {
			t.Errorf("transposed %v: got %v, want %v", op, got, want.Data)
		}
	}
}

func TestMulContextStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := MulContext(ctx, New(300, 300), 1, New(300, 300), NoTrans, New(300, 300), NoTrans, 0)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkMul(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, s := range [][3]int{
		{1500, 1500, 1500}, {1797, 512, 512}, {512, 512, 1797}, {4000, 4000, 2}, {4000, 1000, 20}, {6000, 2, 2500},
		{1, 20000, 123}, {32, 32, 32}, {8, 8, 8},
	} {
		left, right, c := random(r, s[0], s[2]).Clone(), random(r, s[2], s[1]).Clone(), New(s[0], s[1])
		run := func(name string, product func()) {
			b.Run(fmt.Sprintf("%dx%dx%d/%s", s[0], s[1], s[2], name), func(b *testing.B) {
				for b.Loop() {
					product()
				}
				b.ReportMetric(2*float64(s[0])*float64(s[1])*float64(s[2])*float64(b.N)/b.Elapsed().Seconds()/1e9,
					"GFLOP/s")
			})
		}
		leftT, rightT, packed := left.Transpose(), right.Transpose(), Pack(right, NoTrans)
		run("AB", func() { Mul(c, 1, left, NoTrans, right, NoTrans, 0) })
		run("ABt", func() { Mul(c, 1, left, NoTrans, rightT, Trans, 0) })
		run("AtB", func() { Mul(c, 1, leftT, Trans, right, NoTrans, 0) })
		run("packed", func() { MulPacked(c, 1, left, NoTrans, packed, 0) })
		run("gonum", func() {
			mat.NewDense(s[0], s[1], c.Data).
				Mul(mat.NewDense(s[0], s[2], left.Data), mat.NewDense(s[2], s[1], right.Data))
		})
	}
}
