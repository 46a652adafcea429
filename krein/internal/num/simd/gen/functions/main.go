// Command functions writes the programs of package formula in AVX2 and AVX-512, which give the same bits. Every
// length is a multiple of the lanes in a vector.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd/gen/avx"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd/gen/formula"
)

func main() {
	avx.Generate("functions", func() {
		programs := formula.All()
		constants := constantTable(programs)
		for _, p := range programs {
			// Several vectors go through each step together, to hide its latency. More would not fit in registers.
			routine(p, p.Name+"Vector", avx.Narrow, 4, constants)
			routine(p, p.Name+"Wide", avx.Wide, 6, constants)
		}
	})
}

// constantTable stores each constant once, in every lane of a narrow vector.
func constantTable(programs []*formula.Program) map[uint64]operand.Mem {
	table := build.GLOBL("constants", attr.RODATA|attr.NOPTR)
	places := map[uint64]operand.Mem{}
	for i, bits := range formula.Constants(programs) {
		places[bits] = table.Offset(i * avx.Bytes)
		for lane := range avx.Lanes {
			build.DATA(i*avx.Bytes+8*lane, operand.U64(bits))
		}
	}
	return places
}

func routine(p *formula.Program, name string, w avx.Width, interleaved int, constants map[uint64]operand.Mem) {
	avx.Func(name, "func(dst, x *float64, n int)")
	dst, x, n := avx.Arg("dst"), avx.Arg("x"), avx.Arg("n")
	for _, count := range []int{interleaved, 1} {
		avx.While("entries", n, count*w.Lanes(), func() {
			lanes := make([]lane, count)
			for i := range lanes {
				lanes[i] = lane{
					program: p, width: w, input: avx.At(x, i*w.Bytes()), constants: constants,
					values: map[*formula.Step]reg.VecVirtual{},
				}
			}
			for i, step := range p.Steps {
				shared := broadcastConstants(step, w, constants)
				for _, l := range lanes {
					l.shared = shared
					l.values[step] = l.emit(i)
				}
			}
			for i, l := range lanes {
				build.VMOVUPD(l.values[p.Steps[len(p.Steps)-1]], avx.At(dst, i*w.Bytes()))
			}
			avx.Advance(count*w.Bytes(), dst, x)
		})
	}
	avx.Return()
}

// broadcastConstants loads a step's constants once for all the wide vectors, whose loads are dear and whose
// registers are many. Narrow ones read them from memory.
func broadcastConstants(step *formula.Step, w avx.Width, constants map[uint64]operand.Mem) map[uint64]reg.VecVirtual {
	shared := map[uint64]reg.VecVirtual{}
	for _, arg := range step.Args {
		if w == avx.Wide && arg.Op == formula.Constant {
			shared[arg.Bits] = avx.Double.Splat(w, constants[arg.Bits])
		}
	}
	return shared
}

// A lane is one vector on its way through a program.
type lane struct {
	program   *formula.Program
	width     avx.Width
	input     operand.Mem
	constants map[uint64]operand.Mem
	shared    map[uint64]reg.VecVirtual // constants of the present step that are in registers
	values    map[*formula.Step]reg.VecVirtual
}

// operand returns a value's register, or its place in memory if it is a constant or the input.
func (l lane) operand(s *formula.Step) operand.Op {
	switch s.Op {
	case formula.Constant:
		if v := l.shared[s.Bits]; v != nil {
			return v
		}
		return l.constants[s.Bits]
	case formula.Input:
		return l.input
	default:
		return l.values[s]
	}
}

func (l lane) register(s *formula.Step) reg.VecVirtual {
	if v, ok := l.operand(s).(reg.VecVirtual); ok {
		return v
	}
	return l.copyOf(s)
}

func (l lane) copyOf(s *formula.Step) reg.VecVirtual {
	v := l.width.Register()
	build.VMOVUPD(l.operand(s), v)
	return v
}

var binary = map[formula.Op]func(...operand.Op){
	formula.Add: build.VADDPD, formula.Sub: build.VSUBPD, formula.Mul: build.VMULPD, formula.Div: build.VDIVPD,
	formula.Min: build.VMINPD, formula.And: build.VANDPD, formula.AndNot: build.VANDNPD, formula.Or: build.VORPD,
	formula.AddAsBits: build.VPADDQ,
}

var predicates = map[formula.Op]operand.U8{formula.Less: 0x11, formula.AtMost: 0x12}

func (l lane) emit(i int) reg.VecVirtual {
	step := l.program.Steps[i]
	args, out := step.Args, l.width.Register()
	switch step.Op {
	case formula.Input:
		return nil
	case formula.MulAdd:
		return l.mulAdd(i, args[0], args[1], args[2])
	case formula.Root:
		build.VSQRTPD(l.operand(args[0]), out)
	case formula.Exponent:
		build.VPSLLQ(operand.U8(52), l.register(args[0]), out)
	case formula.Choose:
		if l.width == avx.Narrow {
			build.VBLENDVPD(l.register(args[0]), l.operand(args[1]), l.register(args[2]), out)
			break
		}
		mask := build.K()
		build.VPMOVQ2M(l.register(args[0]), mask)
		build.VBLENDMPD(l.operand(args[1]), l.register(args[2]), mask, out)
	case formula.Less, formula.AtMost:
		if l.width == avx.Narrow {
			build.VCMPPD(predicates[step.Op], l.operand(args[1]), l.register(args[0]), out)
			break
		}
		mask := build.K()
		build.VCMPPD(predicates[step.Op], l.operand(args[1]), l.register(args[0]), mask)
		build.VPMOVM2Q(mask, out)
	default:
		emit, known := binary[step.Op]
		if !known {
			panic(fmt.Sprint("no instruction for operation ", step.Op))
		}
		emit(l.operand(args[1]), l.register(args[0]), out)
	}
	return out
}

// mulAdd picks the form of the instruction that overwrites an operand no longer needed.
func (l lane) mulAdd(i int, a, b, c *formula.Step) reg.VecVirtual {
	if l.values[a] != nil && l.program.Ends(a, i) {
		if b.Op == formula.Constant {
			build.VFMADD132PD(l.operand(b), l.register(c), l.values[a])
		} else {
			build.VFMADD213PD(l.operand(c), l.register(b), l.values[a])
		}
		return l.values[a]
	}
	sum := l.values[c]
	if sum == nil || !l.program.Ends(c, i) {
		sum = l.copyOf(c)
	}
	build.VFMADD231PD(l.operand(b), l.register(a), sum)
	return sum
}
