// Command pairs writes the AVX2 scans that choose a pair of variables in sequential minimal optimisation. Every
// length is a multiple of four. Each lane keeps its own leader, and the caller picks among the four. The
// arithmetic is not fused, so that it rounds as the plain Go does.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd/gen/avx"
)

func main() { avx.Generate("pairs", shiftAndPeak, bestPartner) }

// Predicates of VCMPPD, both false for NaN.
const (
	greaterOrEqual = operand.U8(0x1d)
	greater        = operand.U8(0x1e)
)

// race runs through the n entries. score returns a vector of candidates; those at least as great as their lane's
// leader replace it. The leaders' values and the numbers of their vectors are read from and left in the arguments
// values and vectors.
func race(pointers []reg.Register, score func() reg.VecVirtual) {
	valuesAt, vectorsAt := avx.Arg("values"), avx.Arg("vectors")
	values, vectors, current, minusOne := avx.Load(valuesAt, 0), avx.Load(vectorsAt, 0), avx.Zero(), build.YMM()
	build.VPCMPEQQ(current, current, minusOne)
	avx.While("entries", avx.Arg("n"), avx.Lanes, func() {
		candidates, wins := score(), build.YMM()
		build.VCMPPD(greaterOrEqual, values, candidates, wins)
		build.VMAXPD(values, candidates, values)
		build.VBLENDVPD(wins, current, vectors, vectors)
		build.VPSUBQ(minusOne, current, current)
		avx.Advance(avx.Bytes, pointers...)
	})
	avx.Store(values, valuesAt, 0)
	avx.Store(vectors, vectorsAt, 0)
}

func shiftAndPeak() {
	avx.Func("shiftAndPeakVector", "func(gradient, a, b, mask *float64, n int, t float64, values *[4]float64, "+
		"vectors *[4]int)")
	g, a, b, mask, t := avx.Arg("gradient"), avx.Arg("a"), avx.Arg("b"), avx.Arg("mask"), avx.SplatArg("t")
	race([]reg.Register{g, a, b, mask}, func() reg.VecVirtual {
		v := avx.Load(a, 0)
		build.VSUBPD(avx.At(b, 0), v, v)
		build.VMULPD(t, v, v)
		build.VADDPD(avx.At(g, 0), v, v)
		avx.Store(v, g, 0)
		build.VADDPD(avx.At(mask, 0), v, v)
		return v
	})
	avx.Return()
}

func bestPartner() {
	avx.Func("bestPartnerVector",
		"func(gradient, mask, row, diagonal *float64, n int, top, self, floor float64, values *[4]float64, "+
			"vectors *[4]int, slopes *[4]float64)")
	g, mask, row, diagonal := avx.Arg("gradient"), avx.Arg("mask"), avx.Arg("row"), avx.Arg("diagonal")
	top, self, floor := avx.SplatArg("top"), avx.SplatArg("self"), avx.SplatArg("floor")
	zeros := avx.Zeros(2)
	zero, steepest := zeros[0], zeros[1]
	race([]reg.Register{g, mask, row, diagonal}, func() reg.VecVirtual {
		slope, twice, curvature, rises := avx.Load(g, 0), avx.Load(row, 0), build.YMM(), build.YMM()
		build.VADDPD(avx.At(mask, 0), slope, slope)
		build.VSUBPD(slope, top, slope)
		build.VMAXPD(steepest, slope, steepest)
		build.VCMPPD(greater, zero, slope, rises)
		build.VADDPD(avx.At(diagonal, 0), self, curvature)
		build.VADDPD(twice, twice, twice)
		build.VSUBPD(twice, curvature, curvature)
		build.VMAXPD(curvature, floor, curvature)
		build.VMULPD(slope, slope, slope)
		build.VDIVPD(curvature, slope, slope)
		build.VANDPD(rises, slope, slope)
		return slope
	})
	avx.Store(steepest, avx.Arg("slopes"), 0)
	avx.Return()
}
