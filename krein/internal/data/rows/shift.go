package rows

import "github.com/kreinlab/kreinlab/krein/internal/base/lists"

// Shift returns the matrix with every column moved right by the given number, or left if that is negative. The columns
// that would fall off the left must hold no entries.
func (s *Sparse) Shift(by int) *Sparse {
	return &Sparse{s.Cols + by, s.Start, lists.Map(s.Index, func(j int32) int32 { return j + int32(by) }), s.Value}
}
