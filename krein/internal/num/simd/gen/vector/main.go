// Command vector writes the AVX2 sums and updates of vectors. Every length is a whole number of vectors.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd/gen/avx"
)

func main() { avx.Generate("vector", avx.Both(dot, axpy, scale), symmetricRows) }

func dot(p avx.Precision) {
	p.Func("dotVector", "func(x, y *T, n int) T")
	x, y, sums := avx.Arg("x"), avx.Arg("y"), avx.Zeros(4)
	p.Sweep(len(sums), []reg.Register{x, y}, func(i int) {
		p.MulAdd(avx.Vector(y, i), avx.Load(x, i), sums[i])
	})
	p.Add(sums[1], sums[0], sums[0])
	p.Add(sums[3], sums[2], sums[2])
	p.Add(sums[2], sums[0], sums[0])
	p.Sum(sums[0])
	build.VZEROUPPER()
	build.Store(sums[0].AsX(), build.ReturnIndex(0))
	build.RET()
}

func axpy(p avx.Precision) {
	p.Func("axpyVector", "func(a T, x, y *T, n int)")
	a, x, y := p.Splat(avx.Narrow, avx.Slot("a")), avx.Arg("x"), avx.Arg("y")
	p.Sweep(4, []reg.Register{x, y}, func(i int) {
		v := avx.Load(y, i)
		p.MulAdd(avx.Vector(x, i), a, v)
		avx.Store(v, y, i)
	})
	avx.Return()
}

func scale(p avx.Precision) {
	p.Func("scaleVector", "func(a T, x, y *T, n int)")
	a, x, y := p.Splat(avx.Narrow, avx.Slot("a")), avx.Arg("x"), avx.Arg("y")
	p.Sweep(4, []reg.Register{x, y}, func(i int) { avx.Store(avx.Apply(p.Mul, avx.Vector(x, i), a), y, i) })
	avx.Return()
}

// symmetricRows reads four rows once for two purposes: dots[r] = ⟨row r, x⟩ and y += Σ weights[r]·row r.
func symmetricRows() {
	avx.Func("symmetricRowsVector", "func(a *float64, aRow int, x, y *float64, n int, weights, dots *[8]float64)")
	x, y, aRow, from := avx.Arg("x"), avx.Arg("y"), avx.Arg("aRow"), avx.Arg("weights")
	rows, dots := []reg.Register{avx.Arg("a")}, avx.Zeros(8)
	for r := range dots[1:] {
		rows = append(rows, build.GP64())
		build.LEAQ(operand.Mem{Base: rows[r], Index: aRow, Scale: 1}, rows[r+1])
	}
	avx.Double.Sweep(2, append([]reg.Register{x, y}, rows...), func(i int) {
		xs, ys := avx.Load(x, i), avx.Load(y, i)
		for r, row := range rows {
			entries := avx.Load(row, i)
			build.VFMADD231PD(entries, xs, dots[r])
			build.VFMADD231PD(entries, avx.Splat(avx.At(from, 8*r)), ys)
		}
		avx.Store(ys, y, i)
	})

	to := avx.Arg("dots")
	for r, dot := range dots {
		avx.Double.Sum(dot)
		build.VMOVSD(dot.AsX(), avx.At(to, 8*r))
	}
	avx.Return()
}
