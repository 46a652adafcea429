package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd/gen/avx"
)

// maxima takes a vector of windows at a time. The rows of index, one for each tap, are indexRow bytes apart.
func maxima(p avx.Precision) {
	const unordered, greater = 0x03, 0x1e
	p.Func("maximaVector", "func(top *T, argmax *int32, x *T, index *int32, indexRow, taps, n int)")
	tops, argmax, x, index := avx.Arg("top"), avx.Arg("argmax"), avx.Arg("x"), avx.Arg("index")
	lanes := avx.Bytes / p.Size
	avx.While("windows", avx.Arg("n"), lanes, func() {
		row, taps := build.GP64(), avx.Arg("taps")
		build.MOVQ(index, row)
		top, at := gather(p, x, row)
		build.DECQ(taps)
		avx.While("taps", taps, 1, func() {
			build.ADDQ(avx.Slot("indexRow"), row)
			value, place := gather(p, x, row)
			wins, isNaN := build.YMM(), build.YMM()
			p.Compare(operand.U8(greater), top, value, wins)
			p.Compare(operand.U8(unordered), value, value, isNaN)
			build.VORPS(isNaN, wins, wins)
			build.VBLENDVPS(wins, value, top, top)
			build.VBLENDVPS(wins, place, at, at)
		})
		build.VMOVUPS(top, avx.At(tops, 0))
		var places reg.Register = at
		if p.Size == avx.Double.Size {
			places = at.AsX()
			build.VCVTPD2DQY(at, places)
		}
		build.VMOVUPS(places, avx.At(argmax, 0))
		avx.Advance(avx.Bytes, tops)
		avx.Advance(4*lanes, argmax, index)
	})
	avx.Return()
}

// gather returns the entries of x at a vector of indices, and those indices in lanes as wide as the entries.
func gather(p avx.Precision, x, indices reg.Register) (values, places reg.VecVirtual) {
	values, places = avx.Zero(), build.YMM()
	all := avx.Zero()
	build.VPCMPEQD(all, all, all)
	if p.Size == avx.Single.Size {
		build.VMOVUPS(avx.At(indices, 0), places)
		build.VGATHERDPS(all, operand.Mem{Base: x, Index: places, Scale: 4}, values)
		return values, places
	}
	build.VMOVUPS(avx.At(indices, 0), places.AsX())
	build.VGATHERDPD(all, operand.Mem{Base: x, Index: places.AsX(), Scale: 8}, values)
	build.VCVTDQ2PD(places.AsX(), places)
	return values, places
}
