// Package avx holds what the generators of AVX2 and AVX-512 routines share.
//
// Each sibling directory is a program that writes one family of routines. It is run by a go:generate line
// in the file of package simd that holds the family's plain Go twins.
package avx

import (
	"flag"
	"fmt"
	"log"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Lanes is the number of float64 in a vector, and Bytes is its size.
const (
	Lanes = 4
	Bytes = 32
)

// Width is the number of bytes in a vector, for a generator that writes both kinds.
type Width int

// The vectors of AVX2 and of AVX-512.
const (
	Narrow Width = Bytes
	Wide   Width = 2 * Bytes
)

// Bytes returns the size of a vector.
func (w Width) Bytes() int { return int(w) }

// Lanes returns the number of float64 in a vector.
func (w Width) Lanes() int { return int(w) / 8 }

// Register returns a new vector.
func (w Width) Register() reg.VecVirtual {
	if w == Wide {
		return build.ZMM()
	}
	return build.YMM()
}

// Generate runs routines and writes what they define to ../family_amd64.s and ../family_decl_amd64.go.
func Generate(family string, routines ...func()) {
	for name, value := range map[string]string{
		"out": "../" + family + "_amd64.s", "stubs": "../" + family + "_decl_amd64.go", "pkg": "simd",
	} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	build.ConstraintExpr("!noasm")
	for _, routine := range routines {
		routine()
	}
	build.Generate()
}

// Func starts a routine with the given Go signature.
func Func(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

// Return ends a routine.
func Return() {
	build.VZEROUPPER()
	build.RET()
}

// Arg loads a pointer or integer argument.
func Arg(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// Slot returns the place of an argument on the stack.
func Slot(name string) operand.Mem {
	basic, err := build.Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return basic.Addr
}

// Splat returns a vector with the float64 at m in every lane.
func Splat(m operand.Mem) reg.VecVirtual { return Double.Splat(Narrow, m) }

// SplatArg is Splat for an argument.
func SplatArg(name string) reg.VecVirtual { return Splat(Slot(name)) }

// Zero returns a vector of zeros.
func Zero() reg.VecVirtual { return Zeros(1)[0] }

// Zeros returns n vectors of zeros.
func Zeros(n int) []reg.VecVirtual { return Narrow.Zeros(n) }

// Zeros is the function Zeros at this width.
func (w Width) Zeros(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = w.Register()
		build.VXORPD(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

// At returns the memory at a number of bytes past a pointer.
func At(pointer reg.Register, bytes int) operand.Mem { return operand.Mem{Base: pointer, Disp: bytes} }

// Advance adds a number of bytes to each pointer.
func Advance(bytes int, pointers ...reg.Register) {
	for _, p := range pointers {
		build.ADDQ(operand.I32(bytes), p)
	}
}

// While repeats body, taking step from count each time, for as long as count is at least step.
func While(label string, count reg.Register, step int, body func()) {
	top, end := fmt.Sprintf("%s%d", label, step), fmt.Sprintf("%s%dDone", label, step)
	build.CMPQ(count, operand.I32(step))
	build.JL(operand.LabelRef(end))
	build.Label(top)
	body()
	build.SUBQ(operand.I32(step), count)
	build.CMPQ(count, operand.I32(step))
	build.JGE(operand.LabelRef(top))
	build.Label(end)
}

// Repeat runs body count times, at least once, and leaves count at 0.
func Repeat(label string, count reg.Register, body func()) {
	build.Label(label)
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef(label))
}

// CopyOf returns a new register with the pointer or integer in r.
func CopyOf(r operand.Op) reg.Register {
	copied := build.GP64()
	build.MOVQ(r, copied)
	return copied
}

// Apply returns a new vector with the result of an instruction. As in the assembler, that is b − a or ¬b ∧ a.
func Apply(instruction func(...operand.Op), a, b operand.Op) reg.VecVirtual {
	result := build.YMM()
	instruction(a, b, result)
	return result
}
