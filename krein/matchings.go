package krein

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/pairwise"
)

// WarpingPath is how [DTW] matches the time steps of two series. It comes from [Distance.Warp].
type WarpingPath struct {
	pairs    [][2]int
	distance float64
	radius   int
}

// Warp returns a best warping of two series, each time × channels, if the distance is a [DTW]. With
// [Distance.Differences], step t stands for xₜ₊₁ − xₜ. [Distance.OverMedian] is ignored.
// Errors are as for [FromSeries].
func (d Distance) Warp(ctx context.Context, x, z mat.Matrix) (*WarpingPath, error) {
	series, err := dataset.NewSeries(copyMatrices([]mat.Matrix{x, z}))
	if err := cmp.Or(d.Err(), err); err != nil {
		return nil, err
	}
	k := innermost(d.k)
	if k.Kind != gram.DTW {
		return nil, fmt.Errorf("%v does not warp time: call Warp on a krein.DTW", d)
	}
	window, channels := k.Params[0], series.Items[0].Cols
	a, b := series.Items[0].Data, series.Items[1].Data
	if k.Params[1] == 1 {
		a, b = gram.Differences(a, channels), gram.Differences(b, channels)
	}
	if len(a) == 0 || len(b) == 0 {
		return nil, fmt.Errorf("%v needs series of at least two time steps", d)
	}
	pairs, distance, err := pairwise.WarpingPath(ctx, a, b, channels, window)
	if err != nil {
		return nil, err
	}
	return &WarpingPath{pairs, distance, pairwise.Band(len(a)/channels, len(b)/channels, window)}, nil
}

// innermost returns the kernel or distance that k transforms.
func innermost(k gram.Kernel) gram.Kernel {
	for len(k.Parts) == 1 {
		k = k.Parts[0]
	}
	return k
}

// Pairs returns the matched time steps of x and z, from (0, 0) to the last of each.
func (p *WarpingPath) Pairs() [][2]int { return slices.Clone(p.pairs) }

// Distance returns the root of the sum of the pairs' squared distances.
func (p *WarpingPath) Distance() float64 { return p.distance }

// Radius returns how many time steps apart the window lets a pair be.
func (p *WarpingPath) Radius() int { return p.radius }

// String gives the distance and the largest shift in time.
func (p *WarpingPath) String() string {
	if p == nil || p.pairs == nil {
		return "empty warping path"
	}
	shift := 0
	for _, pair := range p.pairs {
		shift = max(shift, pair[0]-pair[1], pair[1]-pair[0])
	}
	return fmt.Sprintf("warping path of %s at distance %.4g, shifted by up to %s",
		words.Plural(len(p.pairs), "pair"), p.distance, words.Plural(shift, "time step"))
}

// StringAlignment is how an alignment matches the letters of two strings. It comes from [Kernel.Align].
type StringAlignment struct {
	x, z      []rune
	alignment pairwise.Alignment
}

// Align returns a best alignment of two strings, if the kernel is a [LocalAlignment] or a [GlobalAlignment], or
// transforms one, as [Kernel.Normalise] does. For a kernel on the [Levenshtein] distance it returns a shortest list of
// edits, each with a score of −1. Errors are as for [FromStrings], and a letter with no score is one.
func (k Kernel) Align(ctx context.Context, x, z string) (*StringAlignment, error) {
	_, err := dataset.NewStrings([]string{x, z})
	if err := cmp.Or(k.Err(), err); err != nil {
		return nil, err
	}
	var aligner pairwise.Aligner
	switch leaf := innermost(k.k); leaf.Kind {
	case gram.LocalAlignment, gram.GlobalAlignment:
		aligner = leaf.Aligner()
	case gram.Levenshtein, gram.EditSimilarity:
		aligner = pairwise.Aligner{Substitution: pairwise.MatchMismatch(0, -1), Open: 1, Extend: 1, Global: true}
	default:
		return nil, fmt.Errorf("%v is not one alignment: use krein.LocalAlignment or krein.GlobalAlignment", k)
	}
	alignment, err := aligner.Align(ctx, x, z)
	if err != nil {
		return nil, err
	}
	return &StringAlignment{[]rune(x), []rune(z), alignment}, nil
}

// Score returns the alignment's raw score, before any transformation by the kernel.
func (a *StringAlignment) Score() float64 { return a.alignment.Score }

// Pairs returns, for each column, the places of its letters in x and z, counted in code points from 0. A gap is −1.
// A local alignment has no columns if no two letters score above 0.
func (a *StringAlignment) Pairs() [][2]int { return slices.Clone(a.alignment.Columns) }

// ColumnScores returns what each column adds to the score.
func (a *StringAlignment) ColumnScores() []float64 { return slices.Clone(a.alignment.ColumnScores) }

// String writes one string over the other, 60 columns to a line, after the place of each line's first letter counted
// from 1. Between them | marks equal letters, and + others that score above 0.
func (a *StringAlignment) String() string {
	if a == nil {
		return "empty alignment"
	}
	const lineLength = 60
	columns := a.alignment.Columns
	text := fmt.Sprintf("alignment of %s with score %g", words.Plural(len(columns), "column"), a.Score())
	for from := 0; from < len(columns); from += lineLength {
		line := columns[from:min(from+lineLength, len(columns))]
		var marks []byte
		for c, pair := range line {
			switch {
			case min(pair[0], pair[1]) >= 0 && a.x[pair[0]] == a.z[pair[1]]:
				marks = append(marks, '|')
			case a.alignment.ColumnScores[from+c] > 0:
				marks = append(marks, '+')
			default:
				marks = append(marks, ' ')
			}
		}
		between := strings.TrimRight(fmt.Sprintf("%6s %s", "", marks), " ")
		text += "\n" + alignedLine(a.x, line, 0) + "\n" + between + "\n" + alignedLine(a.z, line, 1) + "\n"
	}
	return strings.TrimSuffix(text, "\n")
}

// alignedLine writes one side of some columns.
func alignedLine(letters []rune, columns [][2]int, side int) string {
	place, line := "", slices.Repeat([]rune{'-'}, len(columns))
	for c, pair := range columns {
		if at := pair[side]; at >= 0 {
			place, line[c] = cmp.Or(place, strconv.Itoa(at+1)), letters[at]
		}
	}
	return fmt.Sprintf("%6s %s", place, string(line))
}
