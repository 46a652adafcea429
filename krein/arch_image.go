package krein

import (
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/nn/neural"
)

// Image starts an architecture that takes images. A row of data holds channels, then rows, then columns, as a
// flattened PyTorch tensor does. With a height of 1 it is [Signal].
func Image(channels, height, width int) Arch {
	const mostValues = 1 << 30
	arch := Arch{a: neural.Arch{Input: neural.Shape{Channels: channels, Height: height, Width: width}}}
	values := float64(channels) * float64(height) * float64(width)
	if min(channels, height, width) < 1 || values > mostValues {
		arch.keep(fmt.Errorf("Image(%d, %d, %d): give sizes of at least 1, and at most %d values in all",
			channels, height, width, mostValues))
	}
	return arch
}

// Signal starts an architecture that takes signals of one dimension, one channel after another in a row of data.
// Windows, strides, padding and dilation then apply along the length alone.
func Signal(channels, length int) Arch {
	var arch Arch
	arch.atLeast("Signal", min(channels, length), 1)
	if arch.err != nil {
		return arch
	}
	return Image(channels, 1, length)
}

// Conv adds a convolution with the given number of filters, each of size × size over all channels. It has stride 1
// and no padding, until [Arch.Stride] and [Arch.Pad] say otherwise.
func (a Arch) Conv(filters, size int, activation Activation) Arch {
	if min(filters, size) < 1 {
		a.keep(fmt.Errorf("Conv(%d, %d, %v): give at least 1 filter, of size at least 1", filters, size, activation))
	}
	if err := activation.Err(); err != nil {
		a.keep(fmt.Errorf("Conv(%d, %d, %v): %w", filters, size, activation, err))
	}
	return a.add(neural.Conv{Filters: filters, Groups: 1, Window: a.square(size, 1), Activation: activation.f})
}

// AvgPool adds the mean of each size × size window, in each channel. The stride is the size, until [Arch.Stride] says
// otherwise. Padding counts as zeros, and rows and columns that do not fill a window are dropped, as in PyTorch.
func (a Arch) AvgPool(size int) Arch {
	a.atLeast("AvgPool", size, 1)
	return a.add(neural.Pool{Window: a.square(size, size), Activation: Identity().f})
}

// MaxPool is [Arch.AvgPool] with the maximum, which ignores padding. It has no power series, so the network has no
// flat form about 0 and no Kreĭn kernel; nor has it an NNGP or NTK.
func (a Arch) MaxPool(size int) Arch {
	a.atLeast("MaxPool", size, 1)
	return a.add(neural.Pool{Max: true, Window: a.square(size, size), Activation: Identity().f})
}

// GlobalAvgPool adds the mean of each channel over all of its positions.
func (a Arch) GlobalAvgPool() Arch {
	return a.add(neural.Pool{Global: true, Activation: Identity().f})
}

// Stride makes the last convolution or pooling move by s ≥ 1 positions.
func (a Arch) Stride(s int) Arch {
	a.atLeast("Stride", s, 1)
	return a.editAxes("Stride", func(axis *neural.Axis) { axis.Stride = s })
}

// Pad surrounds the input of the last convolution or pooling with p ≥ 0 zeros on every side.
func (a Arch) Pad(p int) Arch {
	a.atLeast("Pad", p, 0)
	return a.editAxes("Pad", func(axis *neural.Axis) { axis.Before, axis.After = p, p })
}

// Dilate spreads the window of the last convolution or pooling, so that it reads positions d ≥ 1 apart.
func (a Arch) Dilate(d int) Arch {
	a.atLeast("Dilate", d, 1)
	return a.editAxes("Dilate", func(axis *neural.Axis) { axis.Dilation = d })
}

// Window gives the last convolution or pooling a window that is not square. It leaves the stride as it is.
func (a Arch) Window(height, width int) Arch {
	a.atLeast("Window", min(height, width), 1)
	return a.editWindow("Window", func(w *neural.Window) { w.Rows.Size, w.Cols.Size = height, width })
}

// Strides is [Arch.Stride] with a step for each direction.
func (a Arch) Strides(down, across int) Arch {
	a.atLeast("Strides", min(down, across), 1)
	return a.editWindow("Strides", func(w *neural.Window) { w.Rows.Stride, w.Cols.Stride = down, across })
}

// PadSides is [Arch.Pad] with a number of zeros for each side.
func (a Arch) PadSides(top, bottom, left, right int) Arch {
	a.atLeast("PadSides", min(top, bottom, left, right), 0)
	return a.editWindow("PadSides", func(w *neural.Window) {
		w.Rows.Before, w.Rows.After, w.Cols.Before, w.Cols.After = top, bottom, left, right
	})
}

// Groups splits the channels and the filters of the last convolution into g groups, and connects each group of filters
// to its own channels only. With a group for each channel the convolution is depthwise.
func (a Arch) Groups(g int) Arch {
	a.atLeast("Groups", g, 1)
	conv, ok := a.last().(neural.Conv)
	if !ok {
		a.keep(fmt.Errorf("Groups(%d): call it after Conv", g))
		return a
	}
	conv.Groups = g
	return a.withLast(conv)
}

// Residual adds the block x ↦ activation(x + f(x)), where f is the layers that branch adds to its argument:
//
//	Residual(func(b krein.Arch) krein.Arch {
//		return b.Conv(8, 3, krein.ReLU()).Pad(1).Conv(8, 3, krein.Identity()).Pad(1)
//	}, krein.ReLU())
//
// The branch must keep the shape of x, unless [Arch.ProjectSkip] follows.
func (a Arch) Residual(branch func(Arch) Arch, activation Activation) Arch {
	if branch == nil {
		a.keep(fmt.Errorf("Residual(nil, %v): give a function that adds the branch's layers", activation))
		return a
	}
	if err := activation.Err(); err != nil {
		a.keep(fmt.Errorf("Residual(…, %v): %w", activation, err))
	}
	start := Arch{a: neural.Arch{Input: a.a.Shape(len(a.a.Layers)), Bias: a.a.Bias}, withinImage: !a.isSignal()}
	built := branch(start)
	a.keep(built.err)
	if a.a.Validate() == nil || len(a.a.Layers) == 0 {
		a.require(built.a.Input == start.a.Input, "Residual", built.a, "add layers to the function's argument")
	}
	a.a.Bias = a.a.Bias || built.a.Bias
	return a.add(neural.Residual{Branch: built.a.Layers, Activation: activation.f})
}

// ProjectSkip puts a learnt linear map on the skip of the last residual block, so that its branch may change the shape.
// The map is a 1 × 1 convolution with the branch's channels and total stride, or a dense layer if the branch has one.
func (a Arch) ProjectSkip() Arch {
	block, ok := a.last().(neural.Residual)
	if !ok {
		a.keep(fmt.Errorf("ProjectSkip(): call it after Residual"))
		return a
	}
	branch := neural.Arch{Input: a.a.Shape(len(a.a.Layers) - 1), Layers: block.Branch}
	if branch.Validate() != nil {
		return a // Err reports it
	}
	block.Skip = []neural.Layer{branch.Projection()}
	return a.withLast(block)
}

func (a Arch) isSignal() bool { return a.a.Input.Height == 1 && !a.withinImage }

// square returns a window with the same size and stride along each of the architecture's dimensions.
func (a Arch) square(size, stride int) neural.Window {
	w := neural.Pointwise()
	w.Cols.Size, w.Cols.Stride = size, stride
	if !a.isSignal() {
		w.Rows = w.Cols
	}
	return w
}

func (a Arch) add(layer neural.Layer) Arch {
	a.a.Layers = append(slices.Clip(a.a.Layers), layer)
	return a
}

// last returns the last layer, or nil.
func (a Arch) last() neural.Layer {
	if len(a.a.Layers) == 0 {
		return nil
	}
	return a.a.Layers[len(a.a.Layers)-1]
}

func (a Arch) withLast(layer neural.Layer) Arch {
	a.a.Layers = a.a.Layers[:len(a.a.Layers)-1]
	return a.add(layer)
}

// editAxes changes the last layer's window along each of the architecture's dimensions.
func (a Arch) editAxes(setter string, change func(*neural.Axis)) Arch {
	return a.editWindow(setter, func(w *neural.Window) {
		change(&w.Cols)
		if !a.isSignal() {
			change(&w.Rows)
		}
	})
}

func (a Arch) editWindow(setter string, change func(*neural.Window)) Arch {
	switch layer := a.last().(type) {
	case neural.Conv:
		change(&layer.Window)
		return a.withLast(layer)
	case neural.Pool:
		if !layer.Global {
			change(&layer.Window)
			return a.withLast(layer)
		}
	}
	a.keep(fmt.Errorf("%s: call it after Conv, AvgPool or MaxPool", setter))
	return a
}
