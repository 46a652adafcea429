package pairwise

import (
	"context"
	"math/bits"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Levenshtein fills dst with edit distances: the fewest insertions, deletions and substitutions of code points.
func Levenshtein(ctx context.Context, dst linalg.Matrix, a, b []string) error {
	x, z, letters, err := encodeBoth(ctx, "", a, b)
	if err != nil {
		return err
	}
	return fill(ctx, dst, x, z, tiling{simd.EditLanes, 8192}, func() comparer[int32] {
		return &editor{matches: make([]simd.EditWords, letters)}
	})
}

// editor takes the lanes' letters 64 at a time. The distance is the row's length, plus each rise and less each fall
// along the table's last edge.
type editor struct {
	matches []simd.EditWords // all 0 between blocks
	carries []simd.EditCarry
}

func (e *editor) compare(ctx context.Context, t tile[int32]) error {
	const blockLength = 64
	setAll(lists.Resize(&e.carries, totalLength(t.rows)), simd.FirstEditCarry())
	for row, text := range t.rows {
		for lane := range t.lanes {
			t.resultsOf(row)[lane] = float64(len(text))
		}
	}
	for from := 0; from < longest(t.lanes); from += blockLength {
		if err := ctx.Err(); err != nil {
			return err
		}
		var used, rises, falls simd.EditWords
		for lane, text := range t.lanes {
			for at, letter := range window(text, from, blockLength) {
				e.matches[letter][lane] |= 1 << at
				used[lane] |= 1 << at
			}
		}
		carries := e.carries
		for row, text := range t.rows {
			simd.EditBlock(&rises, &falls, e.matches, text, carries)
			carries = carries[len(text):]
			results := t.resultsOf(row)
			for lane := range results {
				change := bits.OnesCount64(rises[lane]&used[lane]) - bits.OnesCount64(falls[lane]&used[lane])
				results[lane] += float64(change)
			}
		}
		for lane, text := range t.lanes {
			for _, letter := range window(text, from, blockLength) {
				e.matches[letter][lane] = 0
			}
		}
	}
	return nil
}
