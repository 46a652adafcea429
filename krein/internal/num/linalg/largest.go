package linalg

import "math"

// MaxAbs returns the largest magnitude of an entry, or 0 if there is none.
func MaxAbs(m Matrix) (largest float64) {
	for i := range m.Rows {
		for _, v := range m.Row(i) {
			largest = max(largest, math.Abs(v))
		}
	}
	return largest
}
