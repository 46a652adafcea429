package smo

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

const (
	smallestWorkingSet = 256
	largestWorkingSet  = 2048
	// A working set is solved until its gap has fallen by this factor, or for this many steps a variable:
	// more is wasted while the variables outside it are wrong.
	roundReduction = 0.2
	roundSteps     = 20
)

// blockStorage holds the memory of working sets' matrices, which is most of what a small fit would allocate.
var blockStorage = sync.Pool{New: func() any { return new([]float64) }}

// solveLarge brings the gap down to target, one working set at a time.
func (s *solver) solveLarge(ctx context.Context, k *kernelRows, v *variables, target float64) error {
	var recent []int // the last working set's free variables
	for round := 0; ; round++ {
		gap := v.gap()
		if !(gap > target) {
			return nil
		}
		s.report(ctx, gap)
		size := workingSetSize(v)
		if v.len() <= 2*size {
			b, err := k.block(ctx, v, s.storage, v.len() <= largestLazy)
			if err != nil {
				return err
			}
			return s.solveBlock(ctx, b, target, never)
		}
		before := s.steps
		var err error
		if active := s.shrink(v); round > 0 && active != nil {
			err = s.solveShrunk(ctx, k, v, active, shrunkTarget(gap, target))
		} else {
			set := workingSet(v, recent, size)
			err = s.solveWorkingSet(ctx, k, v, set, max(target, roundReduction*gap))
			recent = slices.DeleteFunc(set, func(i int) bool { return !v.isFree(i) })
		}
		if err != nil {
			return err
		}
		if s.steps == before {
			return errStalled
		}
	}
}

// workingSetSize leaves room for all the free variables, which converge slowly unless they are solved together.
func workingSetSize(v *variables) int {
	free := 0
	for i := range v.len() {
		if v.isFree(i) {
			free++
		}
	}
	return min(smallestWorkingSet+2*free, largestWorkingSet)
}

func (s *solver) solveWorkingSet(ctx context.Context, k *kernelRows, v *variables, set []int, target float64) error {
	part := v.subset(set)
	b, err := k.block(ctx, part, s.storage, false)
	if err != nil {
		return err
	}
	return k.absorb(ctx, v, part, set, s.solveBlock(ctx, b, target, s.steps+roundSteps*len(set)))
}

// solveShrunk solves for the active variables with kernel rows cut down to their samples.
func (s *solver) solveShrunk(ctx context.Context, k *kernelRows, v *variables, active []int, target float64) error {
	part := v.subset(active)
	samples := slices.Compact(slices.Sorted(slices.Values(part.sample)))
	for i, sample := range part.sample {
		part.sample[i], _ = slices.BinarySearch(samples, sample)
	}
	shrunk := newKernelRows(k.source.Select(samples, samples), k.cache.lend())
	return k.absorb(ctx, v, part, active, s.solveLarge(ctx, shrunk, part, target))
}

// absorb brings v up to date with a subset whose solve ended in outcome, which it passes on.
func (k *kernelRows) absorb(ctx context.Context, v, part *variables, which []int, outcome error) error {
	if outcome != nil && !errors.Is(outcome, errStalled) {
		return outcome
	}
	moved, change := v.adopt(part, which)
	if err := k.addProduct(ctx, v, moved, change); err != nil {
		return err
	}
	return outcome
}

// block computes the matrix of some variables, in storage that it grows as needed.
func (k *kernelRows) block(ctx context.Context, v *variables, storage *[]float64, lazy bool) (*block, error) {
	n := v.len()
	*storage = slices.Grow((*storage)[:0], n*n)
	m := linalg.Wrap(n, n, (*storage)[:n*n])
	source, diagonal := k.source, k.diagonal
	if !v.coversInOrder(k.len()) {
		source, diagonal = source.Select(v.sample, v.sample), lists.Pick(diagonal, v.sample)
	}
	// A row with an infinite diagonal would never be chosen, and so its fault never reported.
	if lazy && simd.Dot(diagonal, diagonal) < math.Inf(1) {
		return newBlock(lazySquare(ctx, source, m, diagonal), v), nil
	}
	if err := source.FillSymmetric(ctx, m); err != nil {
		return nil, err
	}
	return newBlock(whole(m), v), nil
}
