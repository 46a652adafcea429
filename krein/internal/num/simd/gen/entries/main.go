// Command entries writes the AVX2 steps that networks and kernels take between products.
// Every length is a whole number of vectors.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd/gen/avx"
)

func main() {
	avx.Generate("entries", avx.Both(rectify, gate, maxima),
		tanhChain, affine, multiply, distances, combine, narrow, widen)
}

// mapEntries defines a routine whose arguments start with dst and x. It stores in dst what f leaves in a
// vector of x, given the place of the same entries in dst.
func mapEntries(p avx.Precision, f func(x reg.VecVirtual, old operand.Mem)) {
	dst, x := avx.Arg("dst"), avx.Arg("x")
	p.Sweep(4, []reg.Register{dst, x}, func(i int) {
		v, to := avx.Load(x, i), avx.Vector(dst, i)
		f(v, to)
		build.VMOVUPD(v, to)
	})
	avx.Return()
}

// atLeastZero keeps NaN: VMAXPD returns its second source, the first operand here, when either is NaN.
func atLeastZero(p avx.Precision, v, zero reg.VecVirtual) { p.Max(v, zero, v) }

func rectify(p avx.Precision) {
	p.Func("rectifyVector", "func(dst, x *T, n int)")
	zero := avx.Zero()
	mapEntries(p, func(x reg.VecVirtual, _ operand.Mem) { atLeastZero(p, x, zero) })
}

func gate(p avx.Precision) {
	const notLessOrEqual = 0x16
	p.Func("gateVector", "func(dst, x *T, n int)")
	zero := avx.Zero()
	mapEntries(p, func(x reg.VecVirtual, old operand.Mem) {
		p.Compare(operand.U8(notLessOrEqual), zero, x, x)
		build.VANDPD(old, x, x)
	})
}

func tanhChain() {
	avx.Func("tanhChainVector", "func(dst, x *float64, n int, one float64)")
	one := avx.SplatArg("one")
	mapEntries(avx.Double, func(x reg.VecVirtual, old operand.Mem) {
		build.VMULPD(x, x, x)
		build.VSUBPD(x, one, x)
		build.VMULPD(old, x, x)
	})
}

func affine() {
	avx.Func("affineVector", "func(dst, x *float64, n int, scale, shift float64)")
	scale, shift := avx.SplatArg("scale"), avx.SplatArg("shift")
	mapEntries(avx.Double, func(x reg.VecVirtual, _ operand.Mem) {
		build.VMULPD(scale, x, x)
		build.VADDPD(shift, x, x)
	})
}

func multiply() {
	avx.Func("multiplyVector", "func(dst, x *float64, n int, scale float64)")
	scale := avx.SplatArg("scale")
	mapEntries(avx.Double, func(x reg.VecVirtual, old operand.Mem) {
		build.VMULPD(old, x, x)
		build.VMULPD(scale, x, x)
	})
}

func distances() {
	avx.Func("distancesVector", "func(dst, x *float64, n int, a, scale, two float64)")
	a, scale, two, zero := avx.SplatArg("a"), avx.SplatArg("scale"), avx.SplatArg("two"),
		avx.Zero()
	mapEntries(avx.Double, func(x reg.VecVirtual, old operand.Mem) {
		build.VADDPD(a, x, x)
		build.VFNMADD231PD(old, two, x)
		atLeastZero(avx.Double, x, zero)
		build.VMULPD(scale, x, x)
	})
}

// combine holds a row of eight vectors in registers while it adds the chosen rows of a panel to it.
func combine() {
	const vectors, rowShift = 8, 8 // a row has 1<<rowShift bytes
	avx.Func("combineVector", "func(dst, panel *float64, index *int32, weights *float64, n int)")
	panel, index, weights, sums := avx.Arg("panel"), avx.Arg("index"), avx.Arg("weights"), avx.Zeros(vectors)
	avx.While("rows", avx.Arg("n"), 1, func() {
		row, weight := build.GP64(), avx.Splat(avx.At(weights, 0))
		build.MOVLQSX(avx.At(index, 0), row)
		build.SHLQ(operand.U8(rowShift), row)
		build.ADDQ(panel, row)
		for i, sum := range sums {
			build.VFMADD231PD(avx.Vector(row, i), weight, sum)
		}
		avx.Advance(4, index)
		avx.Advance(8, weights)
	})
	dst := avx.Arg("dst")
	for i, sum := range sums {
		avx.Store(sum, dst, i)
	}
	avx.Return()
}
