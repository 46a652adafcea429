//go:build !noasm

package simd

import "golang.org/x/sys/cpu"

// vectorised reports whether this processor can run the assembly.
var vectorised = cpu.X86.HasAVX2 && cpu.X86.HasFMA
