package netfile

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
)

// padding is the zeros before and after the rows, and before and after the columns.
type padding struct{ top, bottom, left, right int }

const afterPad = "it follows a Pad, which is supported only just before a Conv or an AveragePool"

func paddingOf(w neural.Window) padding {
	return padding{w.Rows.Before, w.Rows.After, w.Cols.Before, w.Cols.After}
}

func isPadded(w neural.Window) bool { return paddingOf(w) != padding{} }

// pad notes zeros around the positions, for the next layer to take over. The signal's shape stays without them.
func (g *graph) pad(n node, s signal) signal {
	rank := len(s.shape)
	pads, known := g.listed(n, "pads", 1).ints()
	if known && !slices.ContainsFunc(pads, func(p int) bool { return p != 0 }) {
		return s
	}
	if mode := n.text("mode"); mode != "" && mode != "constant" {
		refuse("its mode is %s: only padding with zeros is supported", input.Quote(mode))
	}
	zeros := n.float("value", 0) == 0 && (n.input(2) == "" || slices.Equal(g.integers(n.input(2)), dims{0}))
	onPositions := known && n.input(3) == "" && (rank == 3 || rank == 4) && len(pads) == 2*rank &&
		pads[0]+pads[1]+pads[rank]+pads[rank+1] == 0
	if !zeros || !onPositions {
		refuse("only a fixed number of zeros around the positions of an image is supported")
	}
	s.padding = padding{left: pads[rank-1], right: pads[2*rank-1]}
	if rank == 4 {
		s.padding.top, s.padding.bottom = pads[2], pads[6]
	}
	return s
}

// window reads the geometry of a convolution or a pooling, and adds the signal's own padding.
func (g *graph) window(n node, s signal, in neural.Shape, kernel []int) neural.Window {
	rank := len(s.shape) - 2
	valid := len(kernel) == rank
	list := func(name string, length, otherwise int) []int {
		if n.attributes[name] == nil {
			return slices.Repeat([]int{otherwise}, length)
		}
		values, known := g.intsOf(n, name).ints()
		valid = valid && known && len(values) == length && slices.Min(values) >= otherwise
		return values
	}
	strides, dilations, pads := list("strides", rank, 1), list("dilations", rank, 1), list("pads", 2*rank, 0)
	mode := n.text("auto_pad")
	if !valid || !slices.Contains([]string{"", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}, mode) {
		refuse("its kernel_shape, strides, dilations, pads or auto_pad are not valid "+
			"for an input of %v: export the network again", in)
	}
	axis := func(k, length, before, after int) neural.Axis {
		a := neural.Axis{Size: kernel[k], Stride: strides[k], Dilation: dilations[k]}
		a.Before, a.After = pads[k], pads[rank+k]
		if mode == "SAME_UPPER" || mode == "SAME_LOWER" {
			a = padSame(a, before+length+after, mode == "SAME_UPPER")
		}
		a.Before, a.After = a.Before+before, a.After+after
		return a
	}
	w := neural.Pointwise()
	w.Cols = axis(rank-1, in.Width, s.padding.left, s.padding.right)
	if rank == 2 {
		w.Rows = axis(0, in.Height, s.padding.top, s.padding.bottom)
	}
	return w
}

// reach returns how many positions the given number of steps cover, padding included.
func reach(a neural.Axis, steps int) int { return (steps-1)*a.Stride + (a.Size-1)*a.Dilation + 1 }

// padSame pads an axis so that it takes ⌈length/stride⌉ steps. An odd zero goes at the upper end, or at the lower.
func padSame(a neural.Axis, length int, upper bool) neural.Axis {
	total := max(0, reach(a, (length+a.Stride-1)/a.Stride)-length)
	a.Before, a.After = total/2, total-total/2
	if !upper {
		a.Before, a.After = a.After, a.Before
	}
	return a
}

// roundUp is ceil_mode: it pads the end for one more step, if that reaches new positions and starts within the image.
func roundUp(a neural.Axis, length int) neural.Axis {
	padded := a.Before + length + a.After
	steps := (padded-reach(a, 1)+a.Stride-1)/a.Stride + 1
	if (steps-1)*a.Stride < a.Before+length {
		a.After += max(0, reach(a, steps)-padded)
	}
	return a
}
