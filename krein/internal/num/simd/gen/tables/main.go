// Command tables writes the AVX2 routines for edit distance, alignment, dynamic time warping and nearest points. Each
// lane holds another pair of samples. Every count is at least 1. The arithmetic is not fused, so that it rounds as the
// plain Go does.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd/gen/avx"
)

func main() { avx.Generate("tables", editBlock, shorts.align, floats.align, warpRow, nearestRow) }

// nextLetter returns the address of the next letter's entry in a table.
func nextLetter(text, table reg.Register, entryBytes operand.Op) reg.Register {
	entry := build.GP64()
	build.MOVLQSX(avx.At(text, 0), entry)
	avx.Advance(4, text)
	build.IMULQ(entryBytes, entry)
	build.ADDQ(table, entry)
	return entry
}

func editBlock() {
	avx.Func("editBlockVector",
		"func(rises, falls, matches *uint64, text *int32, n int, carries *uint8, spread *uint64)")
	matches, text, carries, spread := avx.Arg("matches"), avx.Arg("text"), avx.Arg("carries"), avx.Arg("spread")
	entryBytes := avx.CopyOf(operand.U32(2 * avx.Bytes))
	ones, pv, mv := build.YMM(), avx.Zeros(2), avx.Zeros(2)
	build.VPCMPEQQ(mv[0], mv[0], ones)
	build.VMOVDQA(ones, pv[0])
	build.VMOVDQA(ones, pv[1])
	or := func(a, b operand.Op) reg.VecVirtual {
		result := build.YMM()
		build.VPOR(a, b, result)
		return result
	}
	// exchange reads a byte of the carry as a vector, and returns a function that writes it from a vector's top bits.
	exchange := func(offset int) (in operand.Mem, out func(reg.VecVirtual)) {
		bits := build.GP64()
		build.MOVBQZX(avx.At(carries, offset), bits)
		build.SHLQ(operand.U8(5), bits)
		return operand.Mem{Base: spread, Index: bits, Scale: 1}, func(v reg.VecVirtual) {
			top := build.GP32()
			build.VMOVMSKPD(v, top)
			build.MOVB(top.As8L(), avx.At(carries, offset))
		}
	}
	avx.Repeat("letters", avx.Arg("n"), func() {
		entry := nextLetter(text, matches, entryBytes)
		for half := range 2 {
			plusIn, plusOut := exchange(half)
			minusIn, minusOut := exchange(2 + half)
			pv, mv, eq := pv[half], mv[half], avx.Load(entry, half)
			xv, xh, mh := or(eq, mv), build.YMM(), build.YMM()
			build.VPOR(minusIn, eq, eq)
			build.VPAND(eq, pv, xh)
			build.VPADDQ(pv, xh, xh)
			build.VPXOR(pv, xh, xh)
			build.VPOR(eq, xh, xh)
			ph := or(xh, pv)
			build.VPXOR(ones, ph, ph)
			build.VPOR(mv, ph, ph)
			build.VPAND(xh, pv, mh)
			plusOut(ph)
			minusOut(mh)
			build.VPADDQ(ph, ph, ph)
			build.VPOR(plusIn, ph, ph)
			build.VPADDQ(mh, mh, mh)
			build.VPOR(minusIn, mh, mh)
			build.VPOR(xv, ph, pv)
			build.VPXOR(ones, pv, pv)
			build.VPOR(mh, pv, pv)
			build.VPAND(xv, ph, mv)
		}
		avx.Advance(4, carries)
	})
	store(pv, avx.Arg("rises"))
	store(mv, avx.Arg("falls"))
	avx.Return()
}

// arithmetic is the instructions for one type of score.
type arithmetic struct {
	routine, scoreType       string
	size                     int
	add, sub, max, broadcast func(...operand.Op)
}

var (
	shorts = arithmetic{
		"alignShortsVector", "int16", 2, build.VPADDW, build.VPSUBW, build.VPMAXSW, build.VPBROADCASTW,
	}
	floats = arithmetic{
		"alignFloatsVector", "float64", 8, build.VADDPD, build.VSUBPD, build.VMAXPD, build.VBROADCASTSD,
	}
)

func (a arithmetic) align() {
	avx.Func(a.routine, "func(columns, sides, profile, best, constants *"+a.scoreType+", text *int32, n, width int)")
	columns, sides, profile, text := avx.Arg("columns"), avx.Arg("sides"), avx.Arg("profile"), avx.Arg("text")
	width, bestAt, constants := avx.Arg("width"), avx.Arg("best"), avx.Arg("constants")
	open, extend, floor, corner, best := build.YMM(), build.YMM(), build.YMM(), build.YMM(), avx.Load(bestAt, 0)
	for i, v := range []reg.VecVirtual{open, extend, floor, corner} {
		a.broadcast(avx.At(constants, i*a.size), v)
	}
	entryBytes := avx.CopyOf(width)
	build.SHLQ(operand.U8(5), entryBytes)
	avx.Repeat("letters", avx.Arg("n"), func() {
		scores, column := nextLetter(text, profile, entryBytes), avx.CopyOf(columns)
		diagonal, score, gapRight := build.YMM(), build.YMM(), avx.Load(sides, 1)
		build.VMOVUPD(corner, diagonal)
		build.VMOVUPD(avx.At(sides, 0), corner)
		avx.Repeat("cells", avx.CopyOf(width), func() {
			gapDown := avx.Load(column, 1)
			a.add(avx.At(scores, 0), diagonal, score)
			build.VMOVUPD(avx.At(column, 0), diagonal)
			a.max(gapDown, score, score)
			a.max(floor, score, score)
			a.max(gapRight, score, score) // last, since it alone waits for the cell before
			a.max(score, best, best)
			avx.Store(score, column, 0)
			opened := avx.Apply(a.sub, open, score)
			for _, gap := range []reg.VecVirtual{gapRight, gapDown} {
				a.sub(extend, gap, gap)
				a.max(opened, gap, gap)
			}
			avx.Store(gapDown, column, 1)
			avx.Advance(avx.Bytes, scores)
			avx.Advance(2*avx.Bytes, column)
		})
		store([]reg.VecVirtual{score, gapRight}, sides)
		avx.Advance(2*avx.Bytes, sides)
	})
	avx.Store(best, bestAt, 0)
	avx.Return()
}

// A Points is four vectors, which hides the wait for the cell before.
const (
	pointVectors = 4
	pointBytes   = pointVectors * avx.Bytes
)

func loadPoints(at reg.Register) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, pointVectors)
	for i := range vectors {
		vectors[i] = avx.Load(at, i)
	}
	return vectors
}

func store(vectors []reg.VecVirtual, at reg.Register) {
	for i, v := range vectors {
		avx.Store(v, at, i)
	}
}

// addSquares adds the squared distances between x and the next point of z to sums.
func addSquares(sums []reg.VecVirtual, z, x, dimensions reg.Register) {
	coordinate := avx.CopyOf(x)
	avx.Repeat("coordinates", avx.CopyOf(dimensions), func() {
		v := avx.Splat(avx.At(coordinate, 0))
		for i, sum := range sums {
			d := avx.Apply(build.VSUBPD, avx.Vector(z, i), v)
			build.VMULPD(d, d, d)
			build.VADDPD(d, sum, sum)
		}
		avx.Advance(8, coordinate)
		avx.Advance(pointBytes, z)
	})
}

func warpRow() {
	avx.Func("warpRowVector", "func(costs, barriers, z, x *float64, n, channels int, infinity float64)")
	costs, barriers, z, x := avx.Arg("costs"), avx.Arg("barriers"), avx.Arg("z"), avx.Arg("x")
	channels, corner, left := avx.Arg("channels"), loadPoints(costs), make([]reg.VecVirtual, pointVectors)
	for i := range left {
		left[i] = avx.SplatArg("infinity")
	}
	store(left, costs)
	avx.Repeat("cells", avx.Arg("n"), func() {
		sums := loadPoints(barriers)
		avx.Advance(pointBytes, costs, barriers)
		addSquares(sums, z, x, channels)
		for i, sum := range sums {
			above := avx.Vector(costs, i)
			least := avx.Apply(build.VMINPD, above, corner[i])
			build.VMOVUPD(above, corner[i])
			build.VMINPD(least, left[i], left[i])
			build.VADDPD(sum, left[i], left[i])
		}
		store(left, costs)
	})
	avx.Return()
}

func nearestRow() {
	avx.Func("nearestRowVector", "func(least, nearest, z, x *float64, n, dimensions int)")
	leastAt, nearest, z, x := avx.Arg("least"), avx.Arg("nearest"), avx.Arg("z"), avx.Arg("x")
	dimensions, least := avx.Arg("dimensions"), loadPoints(leastAt)
	avx.Repeat("points", avx.Arg("n"), func() {
		sums := avx.Zeros(pointVectors)
		addSquares(sums, z, x, dimensions)
		for i, sum := range sums {
			build.VMINPD(sum, least[i], least[i])
			build.VMINPD(avx.Vector(nearest, i), sum, sum)
		}
		store(sums, nearest)
		avx.Advance(pointBytes, nearest)
	})
	store(least, leastAt)
	avx.Return()
}
