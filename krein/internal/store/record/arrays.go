package record

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Floats is written as the base64 of little-endian float64 values, which keeps every bit. NaN is refused.
type Floats []float64

var errNaN = errors.New("an array holds NaN")

// MarshalText implements encoding.TextMarshaler.
func (f Floats) MarshalText() ([]byte, error) {
	if floats.HasNaN(f) {
		return nil, errNaN
	}
	raw, err := binary.Append(nil, binary.LittleEndian, []float64(f))
	return base64.StdEncoding.AppendEncode(nil, raw), err
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Floats) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(raw)%8 != 0 {
		return errors.New("an array is not base64 of 8-byte numbers")
	}
	*f = nil
	if len(raw) > 0 {
		*f = make(Floats, len(raw)/8)
	}
	_, err = binary.Decode(raw, binary.LittleEndian, []float64(*f))
	if floats.HasNaN(*f) {
		return errNaN
	}
	return err
}

// Matrix holds its values row by row. A sparse one has Start and Index, as compressed rows.
type Matrix struct {
	Rows   int     `json:"rows"`
	Cols   int     `json:"cols"`
	Values Floats  `json:"values"`
	Start  []int   `json:"start,omitempty"`
	Index  []int32 `json:"index,omitempty"`
}

// Matrix returns the record of a dense matrix.
func (*Encoder) Matrix(m linalg.Matrix) Matrix {
	return Matrix{Rows: m.Rows, Cols: m.Cols, Values: m.Clone().Data}
}

// Matrix returns the dense matrix in r.
func (d *Decoder) Matrix(r Matrix) linalg.Matrix {
	inRange := min(r.Rows, r.Cols) >= 0 && max(r.Rows, r.Cols) <= math.MaxInt32
	if !inRange || int64(r.Rows)*int64(r.Cols) != int64(len(r.Values)) {
		d.Fail(fmt.Errorf("a %d × %d matrix has %d values", r.Rows, r.Cols, len(r.Values)))
		return linalg.Matrix{}
	}
	return linalg.Wrap(r.Rows, r.Cols, r.Values)
}

// Rows returns the record of dense or sparse rows.
func (e *Encoder) Rows(x rows.Set) Matrix {
	if x.Sparse == nil {
		return e.Matrix(x.Dense)
	}
	first, last := x.Sparse.Start[0], x.Sparse.Start[x.Len()]
	return Matrix{
		Rows: x.Len(), Cols: x.Width(), Values: x.Sparse.Value[first:last], Index: x.Sparse.Index[first:last],
		Start: lists.Map(x.Sparse.Start, func(start int) int { return start - first }),
	}
}

// Rows returns the dense or sparse rows in r.
func (d *Decoder) Rows(r Matrix) rows.Set {
	if r.Start == nil {
		return rows.Set{Dense: d.Matrix(r)}
	}
	if !r.isCompressed() {
		d.Fail(errors.New("the indices of a sparse matrix do not fit its shape"))
		return rows.Set{}
	}
	return rows.Set{Sparse: &rows.Sparse{Cols: r.Cols, Start: r.Start, Index: r.Index, Value: r.Values}}
}

// isCompressed reports whether Start and Index are valid compressed rows, with ascending columns.
func (r Matrix) isCompressed() bool {
	sized := r.Rows >= 0 && r.Cols <= math.MaxInt32 && len(r.Start) == r.Rows+1 && len(r.Index) == len(r.Values)
	if !sized || r.Start[0] != 0 {
		return false
	}
	for i := range r.Rows {
		if r.Start[i] > r.Start[i+1] || r.Start[i+1] > len(r.Index) {
			return false
		}
		previous := int32(-1)
		for _, j := range r.Index[r.Start[i]:r.Start[i+1]] {
			if j <= previous || int(j) >= r.Cols {
				return false
			}
			previous = j
		}
	}
	return true
}
