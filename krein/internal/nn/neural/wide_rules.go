package neural

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// The rules of convolution and pooling are those of Novak et al. (2019) and Arora et al. (2019). A window's mean is
// separable, so it is taken down the rows and then across the columns.

func (w Window) sliders(in Shape, skipPadding bool, arena *Arena) (down, across slider) {
	return slider{w.Rows, in.Height, skipPadding, arena}, slider{w.Cols, in.Width, skipPadding, arena}
}

// Widen implements Widener: K(p, q) becomes the mean of K(p + t, q + t) over the taps t, with 0 in the padding.
func (c Conv) Widen(at Site) (WideRule, error) {
	if c.Groups > 1 {
		return WideRule{}, errors.New("the NNGP and neural tangent kernels take every filter to read infinitely many " +
			"channels, or all of the input's, so they are not defined with Groups: leave it out")
	}
	return WideRule{Apply: func(l Limit, m Moments) Moments {
		down, across := c.Window.sliders(at.In, false, m.arena)
		samples, line := m.K.Cols, at.In.Width*m.K.Cols
		return l.Weigh(m.mapped(at.Out.Positions(), func(moment []float64) []float64 {
			if m.Pairs {
				return across.alongBoth(down.alongBoth(moment, at.In.Width, line), at.Out.Height, samples)
			}
			return across.along(down.along(moment, line), samples)
		}))
	}}, nil
}

// Widen implements Widener: K(p, q) becomes the mean of K(p + s, q + t) over the taps s and t.
func (p Pool) Widen(at Site) (WideRule, error) {
	if p.Max {
		return WideRule{}, errors.New("max pooling has no closed form for the NNGP and neural tangent kernels: " +
			"use AvgPool")
	}
	window := p.WindowOn(at.In)
	rule := WideRule{Pairs: window.Taps() > 1, law: func(in law) (law, error) { return in, nil }}
	rule.Apply = func(_ Limit, m Moments) Moments {
		down, across := window.sliders(at.In, p.SkipPadding, m.arena)
		pool := func(moment []float64, inner int) []float64 {
			return across.along(down.along(moment, at.In.Width*inner), inner)
		}
		return m.mapped(at.Out.Positions(), func(moment []float64) []float64 {
			if m.Pairs {
				moment = pool(moment, at.In.Positions()*m.K.Cols)
			}
			return pool(moment, m.K.Cols)
		})
	}
	return rule, nil
}

// Widen implements Widener. The moments of the branch and the skip add up, provided that the two are uncorrelated.
func (r Residual) Widen(at Site) (WideRule, error) {
	branch, branchErr := at.Branch(r.Branch).widenChain()
	skip, skipErr := at.Branch(r.Skip).widenChain()
	if err := withinBlock(branchErr, skipErr); err != nil {
		return WideRule{}, err
	}
	rule := WideRule{Pairs: branch.Pairs || skip.Pairs}
	rule.Apply = func(l Limit, m Moments) Moments {
		sum := branch.Apply(l, m.clone())
		m = skip.Apply(l, m)
		simd.Axpy(1, m.K.Data, sum.K.Data)
		simd.Axpy(1, m.Theta.Data, sum.Theta.Data)
		m.arena.release(m.K.Data)
		m.arena.release(m.Theta.Data)
		return sum
	}
	rule.law = func(in law) (law, error) {
		entering := law{wide: in.wide, normal: in.normal}
		b, branchErr := branch.law(entering)
		s, skipErr := skip.law(entering)
		err := withinBlock(branchErr, skipErr)
		switch {
		case err != nil:
		case !b.wide || !s.wide:
			err = errors.New("the residual block adds the input's own channels, so it has no infinitely wide limit: " +
				"put a Conv or Dense before it, or add ProjectSkip")
		case !b.centred && !s.centred:
			err = errors.New("the residual block's branch is correlated with its skip, so the NNGP and neural " +
				"tangent kernels do not follow: end the branch with a Conv or Dense that has Identity()")
		}
		// Given an input of mean 0 that is passed on, the sum has mean 0 as well.
		centred := b.centred && (s.centred || in.centred && len(r.Skip) == 0)
		return law{wide: true, normal: b.normal && s.normal, centred: centred}, err
	}
	return rule, nil
}

// withinBlock returns the first error of a residual block's two chains.
func withinBlock(branchErr, skipErr error) error {
	if branchErr != nil {
		return fmt.Errorf("in the residual block's branch, %w", branchErr)
	}
	if skipErr != nil {
		return fmt.Errorf("in the residual block's skip, %w", skipErr)
	}
	return nil
}

// OnPatches returns the same network on its first convolution's patches, in which that convolution is 1 × 1. Value j of
// the patches is value source[j] of a sample, or 0 where that is −1. Without such a convolution, they are the sample.
func (a Arch) OnPatches() (_ Arch, source []int) {
	window := Pointwise()
	conv, ok := a.Layers[0].(Conv)
	if ok {
		window, conv.Window = conv.Window, window
		a.Layers = slices.Concat([]Layer{conv}, a.Layers[1:])
	}
	in := a.Input
	a.Input = Shape{in.Channels * window.Taps(), window.Rows.Steps(in.Height), window.Cols.Steps(in.Width)}
	source = slices.Repeat([]int{-1}, a.Inputs())
	positions, taps := window.Reads(in)
	for channel := range in.Channels {
		for p, reads := range positions {
			for j, q := range reads {
				source[(channel*window.Taps()+taps[p][j])*len(positions)+p] = channel*in.Positions() + q
			}
		}
	}
	return a, source
}

// MostPositions returns the largest number of positions at any depth, within branches too.
func (a Arch) MostPositions() int {
	most := a.Input.Positions()
	for _, stage := range a.Stages() {
		most = max(most, stage.Out.Positions())
		for _, branch := range stage.Spec().Branches {
			most = max(most, stage.Site.Branch(branch).MostPositions())
		}
	}
	return most
}
