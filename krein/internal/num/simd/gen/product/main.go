// Command product writes the AVX2 and AVX-512 tiles of the matrix product and the routines that pack its factors.
package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd/gen/avx"
)

const (
	tileRows   = 6
	panelBytes = 64
	unroll     = 4
)

func main() {
	avx.Generate("product", avx.Both(tiles), copyPanel, transposeStrip, transposeStripSingle)
}

func tiles(p avx.Precision) {
	emit := func(width avx.Width, rows, vectors int, masked bool) {
		tile{Precision: p, width: width, rows: rows, vectors: vectors, masked: masked}.emit()
	}
	const whole, masked = false, true
	for rows := 1; rows <= tileRows; rows++ {
		emit(avx.Narrow, rows, 2, whole)
		emit(avx.Narrow, rows, 2, masked)
		emit(avx.Narrow, rows, 1, masked)
	}
	// One or two rows need several panels at once to keep eight sums in flight.
	emit(avx.Narrow, 1, 8, whole)
	emit(avx.Narrow, 2, 4, whole)
	emit(avx.Wide, tileRows, 4, whole)
}

// A tile is the part of C that is held in registers. If masked, its last vector is cut short.
type tile struct {
	avx.Precision
	width         avx.Width
	rows, vectors int
	masked        bool

	sums []reg.VecVirtual
	mask reg.VecVirtual
}

func (t tile) rowBytes() int { return t.vectors * t.width.Bytes() }

// panels returns how many panels of B the tile reads side by side.
func (t tile) panels() int { return (t.rowBytes() + panelBytes - 1) / panelBytes }

// emit writes a routine that covers down × across tiles, a row of tiles at a time. Strides are in bytes.
func (t tile) emit() {
	name := fmt.Sprintf("tile%dx%d", t.rows, t.rowBytes()/t.Size)
	if t.masked {
		name += "Edge"
	}
	t.Func(name, "func(a, b, c *T, aRow, aStep, bStep, bPanel, cRow, k, down, across int, alpha, beta T, mask *int32)")
	if t.masked {
		t.mask = build.YMM()
		build.VMOVDQU(avx.At(avx.Arg("mask"), 0), t.mask)
	}
	build.Label("down")
	b, c, across := avx.Arg("b"), avx.Arg("c"), avx.Arg("across")
	avx.Repeat("across", across, func() {
		t.prefetch(c, across)
		t.sums = t.width.Zeros(t.rows * t.vectors)
		t.accumulate(b)
		t.store(c)
		for range t.panels() {
			build.ADDQ(avx.Slot("bPanel"), b)
		}
		avx.Advance(t.rowBytes(), c)
	})

	for _, pointer := range []string{"a", "c"} {
		step := avx.Arg(pointer + "Row")
		build.IMUL3Q(operand.U8(t.rows), step, step)
		build.ADDQ(step, avx.Slot(pointer))
	}
	build.DECQ(avx.Slot("down"))
	build.JNZ(operand.LabelRef("down"))
	avx.Return()
}

// strided addresses up to eight rows through one pointer for every three.
type strided struct {
	bases  []reg.Register
	stride reg.Register
}

func newStrided(first, stride reg.Register, rows int) strided {
	s := strided{[]reg.Register{first}, stride}
	for 3*len(s.bases) < rows {
		next := build.GP64()
		build.LEAQ(operand.Mem{Base: s.bases[len(s.bases)-1], Index: stride, Scale: 2}, next)
		build.ADDQ(stride, next)
		s.bases = append(s.bases, next)
	}
	return s
}

func (s strided) at(row, bytes int) operand.Mem {
	m := avx.At(s.bases[row/3], bytes)
	if row%3 > 0 {
		m.Index, m.Scale = s.stride, uint8(row%3)
	}
	return m
}

// prefetch asks, ahead of a long sum, for the tile of C and for a share of the next rows of A.
func (t tile) prefetch(c, across reg.Register) {
	if t.rows < tileRows || t.masked {
		return
	}
	build.CMPQ(avx.Slot("k"), operand.I32(32))
	build.JL(operand.LabelRef("fetched"))
	rows := newStrided(c, avx.Arg("cRow"), t.rows)
	for i := range t.rows {
		for j := range t.panels() {
			build.PREFETCHT0(rows.at(i, (j+1)*panelBytes-8))
		}
	}
	ahead, aRow, next := avx.Arg("across"), avx.Arg("aRow"), build.GP64()
	build.SUBQ(across, ahead)
	entries := 2 * t.panels() * panelBytes / t.Size // two cache lines of each row for each panel
	build.SHLQ(operand.U8(bits.TrailingZeros(uint(entries))), ahead)
	build.CMPQ(ahead, avx.Slot("k"))
	build.JGE(operand.LabelRef("fetched"))
	build.IMUL3Q(operand.U8(t.rows), aRow, next)
	build.ADDQ(avx.Slot("a"), next)
	build.LEAQ(operand.Mem{Base: next, Index: ahead, Scale: uint8(t.Size)}, next)
	rows = newStrided(next, aRow, t.rows)
	for i := range t.rows {
		for line := range 2 * t.panels() {
			build.PREFETCHT1(rows.at(i, 64*line))
		}
	}
	build.Label("fetched")
}

func (t tile) load(m operand.Mem, vector int) reg.VecVirtual {
	v := t.width.Register()
	if t.masked && vector == t.vectors-1 {
		t.MaskMove(m, t.mask, v)
	} else {
		t.Move(m, v)
	}
	return v
}

// accumulate adds the k terms of every sum, in order.
func (t tile) accumulate(panel reg.Register) {
	a := newStrided(avx.Arg("a"), avx.Arg("aRow"), t.rows)
	first := avx.CopyOf(panel)
	b := strided{bases: []reg.Register{first}}
	if t.panels() > 1 {
		b = newStrided(first, avx.Arg("bPanel"), t.panels())
	}
	aStep, bStep, k := avx.Arg("aStep"), avx.Arg("bStep"), avx.Arg("k")
	term := func() {
		t.term(a, b)
		for _, p := range a.bases {
			build.ADDQ(aStep, p)
		}
		for _, p := range b.bases {
			build.ADDQ(bStep, p)
		}
	}
	if t.rows == tileRows {
		avx.While("terms", k, unroll, func() {
			for range unroll {
				if t.panels() == 1 { // several panels are streams that the processor follows by itself
					build.PREFETCHT0(operand.Mem{Base: first, Index: bStep, Scale: 8})
				}
				term()
			}
		})
	}
	avx.While("terms", k, 1, term)
}

func (t tile) term(a, b strided) {
	row := make([]operand.Op, t.vectors)
	for j := range row {
		place := b.at(j*t.width.Bytes()/panelBytes, j*t.width.Bytes()%panelBytes)
		row[j] = place
		if t.vectors <= 2 || t.width == avx.Wide { // otherwise no registers are left for a row of B
			row[j] = t.load(place, j)
		}
	}
	for i := range t.rows {
		x := t.Splat(t.width, a.at(i, 0))
		for j := range row {
			t.MulAdd(row[j], x, t.sums[i*t.vectors+j])
		}
	}
}

// store writes alpha·sum + beta·C, without reading C if beta is zero.
func (t tile) store(c reg.Register) {
	rows := newStrided(c, avx.Arg("cRow"), t.rows)
	place := func(n int) operand.Mem { return rows.at(n/t.vectors, n%t.vectors*t.width.Bytes()) }
	alpha := t.Splat(t.width, avx.Slot("alpha"))
	for _, sum := range t.sums {
		t.Mul(alpha, sum, sum)
	}
	beta, betaBits := t.Splat(t.width, avx.Slot("beta")), build.GP64()
	build.VMOVQ(beta.AsX(), betaBits)
	build.SHLQ(operand.U8(65-8*t.Size), betaBits) // keeps one lane, without its sign
	build.JZ(operand.LabelRef("write"))
	for n, sum := range t.sums {
		t.MulAdd(t.load(place(n), n%t.vectors), beta, sum)
	}
	build.Label("write")
	for n, sum := range t.sums {
		if t.masked && n%t.vectors == t.vectors-1 {
			t.MaskMove(sum, t.mask, place(n))
		} else {
			t.Move(sum, place(n))
		}
	}
}

// copyPanel gathers the width of a panel from each of k rows.
func copyPanel() {
	avx.Func("copyPanelVector", "func(dst, src *byte, srcRow, k int)")
	dst, src, srcRow, k := avx.Arg("dst"), avx.Arg("src"), avx.Arg("srcRow"), avx.Arg("k")
	avx.While("rows", k, 1, func() {
		for j := range 2 {
			avx.Store(avx.Load(src, j), dst, j)
		}
		build.ADDQ(srcRow, src)
		avx.Advance(panelBytes, dst)
	})
	avx.Return()
}

// transposeStrip transposes eight rows with an even number of columns.
func transposeStrip() {
	avx.Func("transposeStripVector", "func(dst, src *float64, dstRow, srcRow, cols int)")
	dst, cols := newStrided(avx.Arg("dst"), avx.Arg("dstRow"), 2), avx.Arg("cols")
	src := newStrided(avx.Arg("src"), avx.Arg("srcRow"), 8)
	avx.While("cols", cols, 2, func() {
		for half := range 2 {
			var pairs [2]reg.VecVirtual // of rows 0 and 2, and of rows 1 and 3
			for i := range pairs {
				pairs[i] = build.YMM()
				build.VMOVUPD(src.at(4*half+i, 0), pairs[i].AsX())
				build.VINSERTF128(operand.U8(1), src.at(4*half+i+2, 0), pairs[i], pairs[i])
			}
			column := build.YMM()
			build.VUNPCKLPD(pairs[1], pairs[0], column)
			build.VMOVUPD(column, dst.at(0, half*avx.Bytes))
			build.VUNPCKHPD(pairs[1], pairs[0], column)
			build.VMOVUPD(column, dst.at(1, half*avx.Bytes))
		}
		avx.Advance(16, src.bases...)
		build.LEAQ(dst.at(2, 0), dst.bases[0])
	})
	avx.Return()
}

// transposeStripSingle transposes eight rows whose number of columns is a multiple of four.
func transposeStripSingle() {
	avx.Single.Func("transposeStripVector", "func(dst, src *T, dstRow, srcRow, cols int)")
	dst, cols := newStrided(avx.Arg("dst"), avx.Arg("dstRow"), 2), avx.Arg("cols")
	src := newStrided(avx.Arg("src"), avx.Arg("srcRow"), 8)
	avx.While("cols", cols, 4, func() {
		var rows [4]reg.VecVirtual // rows i and i + 4
		for i := range rows {
			rows[i] = build.YMM()
			build.VMOVUPS(src.at(i, 0), rows[i].AsX())
			build.VINSERTF128(operand.U8(1), src.at(i+4, 0), rows[i], rows[i])
		}
		for _, interleave := range []func(...operand.Op){build.VUNPCKLPS, build.VUNPCKHPS} {
			upper, lower, column := build.YMM(), build.YMM(), build.YMM()
			interleave(rows[1], rows[0], upper)
			interleave(rows[3], rows[2], lower)
			build.VUNPCKLPD(lower, upper, column)
			build.VMOVUPS(column, dst.at(0, 0))
			build.VUNPCKHPD(lower, upper, column)
			build.VMOVUPS(column, dst.at(1, 0))
			build.LEAQ(dst.at(2, 0), dst.bases[0])
		}
		avx.Advance(16, src.bases...)
	})
	avx.Return()
}
