package pairwise

import (
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Aligner scores the best alignment of two strings with affine gaps, by Gotoh's recurrences: a gap of k letters costs
// Open + (k − 1)·Extend. It is local (Smith–Waterman) unless Global (Needleman–Wunsch, where end gaps cost too).
type Aligner struct {
	Substitution Substitution
	Open, Extend float64
	Global       bool
}

// Validate returns an error if the scores or the gap costs are unusable.
func (al Aligner) Validate() error {
	for _, cost := range []float64{al.Open, al.Extend} {
		if !(cost >= 0 && cost <= maxScore) {
			return fmt.Errorf("the gap cost %g is not between 0 and %g: costs are subtracted, so give them as "+
				"positive numbers", cost, maxScore)
		}
	}
	if al.Extend > al.Open {
		return fmt.Errorf("extending a gap (%g) costs more than opening one (%g): give the opening cost first",
			al.Extend, al.Open)
	}
	return al.Substitution.Validate()
}

// Scores fills dst with the scores of the best alignments.
func (al Aligner) Scores(ctx context.Context, dst linalg.Matrix, a, b []string) error {
	x, z, letters, err := al.encode(ctx, a, b)
	if err != nil {
		return err
	}
	cut := tiling{simd.ScoreLanes[int16](), 16384}
	return fill(ctx, dst, x, z, cut, func() comparer[int32] { return newScorer(al, letters) })
}

// SelfScores sets dst[i] to the score of a[i] against itself.
func (al Aligner) SelfScores(ctx context.Context, dst []float64, a []string) error {
	x, _, _, err := al.encode(ctx, a, a)
	if err != nil {
		return err
	}
	return parallel.For(ctx, len(a), func(i int) (err error) {
		dst[i], _, err = al.sweep(ctx, x[i], x[i], nil)
		return err
	})
}

// encode is encodeBoth, with the letters of a substitution matrix numbered by their places in it.
func (al Aligner) encode(ctx context.Context, a, b []string) (x, z [][]int32, letters int, err error) {
	known := al.Substitution.Letters
	x, z, letters, err = encodeBoth(ctx, known, a, b)
	if known == "" || letters == utf8.RuneCountInString(known) || err != nil {
		return x, z, letters, err
	}
	for _, text := range slices.Concat(a, b) {
		if err := al.Substitution.CheckLetters(text); err != nil {
			return nil, nil, 0, fmt.Errorf("the string that starts %.12q %w", text, err)
		}
	}
	return nil, nil, 0, al.Substitution.Validate() // it lists a letter twice
}

// edge returns the score of k letters against none.
func (al Aligner) edge(k int) float64 {
	if !al.Global || k == 0 {
		return 0
	}
	return 0 - (al.Open + float64(float64(k-1)*al.Extend))
}
