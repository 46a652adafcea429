package avx

import (
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Precision is a type of entry with its instructions, for a generator that writes both kinds.
type Precision struct {
	Size         int // of an entry, in bytes
	Type, Suffix string

	Broadcast, Move, Add, Mul, MulAdd, Max, Compare func(...operand.Op)
	MaskMove, AddPairs                              func(from, with, to operand.Op)
}

// The two precisions.
var (
	Double = Precision{
		8, "float64", "",
		build.VBROADCASTSD, build.VMOVUPD, build.VADDPD, build.VMULPD, build.VFMADD231PD, build.VMAXPD, build.VCMPPD,
		build.VMASKMOVPD, build.VHADDPD,
	}
	Single = Precision{
		4, "float32", "Single",
		build.VBROADCASTSS, build.VMOVUPS, build.VADDPS, build.VMULPS, build.VFMADD231PS, build.VMAXPS, build.VCMPPS,
		build.VMASKMOVPS, build.VHADDPS,
	}
)

// Both returns a routine for Generate that runs each of the given ones in both precisions.
func Both(routines ...func(Precision)) func() {
	return func() {
		for _, p := range []Precision{Double, Single} {
			for _, routine := range routines {
				routine(p)
			}
		}
	}
}

// Func starts a routine in whose signature T stands for the type of entry.
func (p Precision) Func(name, signature string) {
	Func(name+p.Suffix, strings.ReplaceAll(signature, "T", p.Type))
}

// Splat returns a vector with the entry at m in every lane.
func (p Precision) Splat(w Width, m operand.Mem) reg.VecVirtual {
	v := w.Register()
	p.Broadcast(m, v)
	return v
}

// Sum leaves the sum of v's lanes in its first lane.
func (p Precision) Sum(v reg.VecVirtual) {
	high := build.XMM()
	build.VEXTRACTF128(operand.U8(1), v, high)
	p.Add(high, v.AsX(), v.AsX())
	for range 8 / p.Size {
		p.AddPairs(v.AsX(), v.AsX(), v.AsX())
	}
}
