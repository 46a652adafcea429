package avx

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Sweep calls body for each vector of the argument n's entries, several to a turn while that many are left.
func (p Precision) Sweep(several int, pointers []reg.Register, body func(vector int)) {
	n := Arg("n")
	for _, vectors := range []int{several, 1} {
		While("entries", n, vectors*Bytes/p.Size, func() {
			for i := range vectors {
				body(i)
			}
			Advance(vectors*Bytes, pointers...)
		})
	}
}

// Vector returns the place of the vector with the given number past a pointer.
func Vector(pointer reg.Register, vector int) operand.Mem { return At(pointer, vector*Bytes) }

// Load returns that Vector in a register.
func Load(pointer reg.Register, vector int) reg.VecVirtual {
	v := build.YMM()
	build.VMOVUPD(Vector(pointer, vector), v)
	return v
}

// Store writes v to that Vector.
func Store(v reg.VecVirtual, pointer reg.Register, vector int) {
	build.VMOVUPD(v, Vector(pointer, vector))
}
