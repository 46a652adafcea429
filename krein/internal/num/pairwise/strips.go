package pairwise

import (
	"context"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// scorer scores a tile in 16 bits if that is exact, and otherwise in float64.
type scorer struct {
	shorts  strips[int16]
	floats  strips[float64]
	largest float64 // the greatest magnitude of a substitution score
}

func newScorer(al Aligner, letters int) *scorer {
	scores := append([]float64{al.Substitution.Match, al.Substitution.Mismatch}, al.Substitution.Scores...)
	scale := wholeScale(append([]float64{al.Open, al.Extend}, scores...))
	return &scorer{
		shorts:  strips[int16]{Aligner: al, letters: letters, scale: scale, lowest: math.MinInt16},
		floats:  strips[float64]{Aligner: al, letters: letters, scale: 1, lowest: math.Inf(-1)},
		largest: max(slices.Max(scores), -slices.Min(scores)),
	}
}

// wholeScale returns the least power of 2 that makes all the values whole, or +Inf if 16 bits have no room for it.
func wholeScale(values []float64) float64 {
	for scale := 1.0; scale < math.MaxInt16; scale *= 2 {
		if !slices.ContainsFunc(values, func(v float64) bool { return v*scale != math.Trunc(v*scale) }) {
			return scale
		}
	}
	return math.Inf(1)
}

// fitsShorts reports whether every number met in a table of n × m letters fits 16 bits. No alignment gains more than
// the largest score a letter. None scores less than 0, or if global than two gaps, and a step from there costs at most
// a substitution or an opened and extended gap.
func (s *scorer) fitsShorts(n, m int) bool {
	al := s.shorts.Aligner
	gain := s.largest * float64(min(n, m))
	loss := s.largest + al.Open + al.Extend - al.edge(n) - al.edge(m)
	return max(gain, loss)*s.shorts.scale <= math.MaxInt16
}

func (s *scorer) compare(ctx context.Context, t tile[int32]) error {
	if s.fitsShorts(longest(t.rows), longest(t.lanes)) {
		return s.shorts.score(ctx, t, 0, len(t.lanes))
	}
	for from, step := 0, simd.ScoreLanes[float64](); from < len(t.lanes); from += step {
		if err := s.floats.score(ctx, t, from, min(from+step, len(t.lanes))); err != nil {
			return err
		}
	}
	return nil
}

// strips runs Gotoh's recurrences on a few columns at a time, so that they stay in the cache at any length. Scores are
// multiplied by scale.
type strips[T simd.Score] struct {
	Aligner
	letters int
	scale   float64
	lowest  T

	strip simd.Strip[T]
	edges []T // two vectors for each of 1, 2, … letters against none: their score, and that of a gap opened from there
	sides []T
}

func (s *strips[T]) scaled(score float64) T { return T(score * s.scale) }

// score fills the results for the tile's lanes from first to end.
func (s *strips[T]) score(ctx context.Context, t tile[int32], first, end int) error {
	const (
		widestStrip    = 256
		profileVectors = 1 << 16 // a large alphabet gets narrower strips
	)
	lanes, size := t.lanes[first:end], simd.ScoreLanes[T]()
	s.start(t.rows, longest(lanes))
	for row, text := range t.rows {
		setAll(t.resultsOf(row)[first:end], s.edge(len(text)))
	}
	step := min(max(profileVectors/max(s.letters, 1), 1), widestStrip)
	for from := 0; from < longest(lanes); from += step {
		width := min(step, longest(lanes)-from)
		s.setProfile(lanes, from, width)
		s.strip.Corner = s.scaled(s.edge(from))
		sides := s.sides
		for row, text := range t.rows {
			if err := ctx.Err(); err != nil {
				return err
			}
			copy(lists.Resize(&s.strip.Columns, 2*size*width), s.edges[2*size*from:])
			clear(s.strip.Best)
			s.strip.Align(text, sides)
			sides = sides[2*size*len(text):]
			s.collect(t.resultsOf(row)[first:end], lanes, from, width)
		}
	}
	return nil
}

// start prepares the edges of the tables of the rows against up to m letters.
func (s *strips[T]) start(rows [][]int32, m int) {
	size := simd.ScoreLanes[T]()
	s.strip.Open, s.strip.Extend = s.scaled(s.Open), s.scaled(s.Extend)
	if s.Global {
		s.strip.Floor = s.lowest
	}
	lists.Resize(&s.strip.Best, size)
	for k := len(s.edges) / (2 * size); k < max(longest(rows), m); k++ {
		score := s.scaled(s.edge(k + 1))
		s.edges = append(s.edges, slices.Repeat([]T{score}, size)...)
		s.edges = append(s.edges, slices.Repeat([]T{score - s.strip.Open}, size)...)
	}
	s.sides = s.sides[:0]
	for _, text := range rows {
		s.sides = append(s.sides, s.edges[:2*size*len(text)]...)
	}
}

// setProfile scores each letter against the strip's. Past a lane's end the score is 0, which cannot raise its best.
func (s *strips[T]) setProfile(lanes [][]int32, from, width int) {
	size, substitute := simd.ScoreLanes[T](), s.Substitution.lookup()
	profile := lists.Resize(&s.strip.Profile, s.letters*width*size)
	clear(profile)
	for letter := range s.letters {
		scores := profile[letter*width*size:]
		for lane, text := range lanes {
			for at, other := range window(text, from, width) {
				scores[at*size+lane] = s.scaled(substitute(int32(letter), other))
			}
		}
	}
}

// collect takes what a strip adds to one row's results.
func (s *strips[T]) collect(results []float64, lanes [][]int32, from, width int) {
	size := len(s.strip.Best)
	for lane, text := range lanes {
		last := len(text) - 1 - from
		if !s.Global {
			results[lane] = max(results[lane], float64(s.strip.Best[lane])/s.scale)
		} else if last >= 0 && last < width {
			results[lane] = float64(s.strip.Columns[2*size*last+lane]) / s.scale
		}
	}
}
