package krein

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/digest"
	"github.com/kreinlab/kreinlab/krein/internal/gram"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
)

// similarity says which samples the columns of a precomputed matrix stand for. A sample's id is its row in
// the matrix first given to FromGram, the origin.
type similarity struct {
	origin string // the origin's digest; empty for a block that came alone
	square bool   // rows and columns are the same samples
	ids    []int  // of the visible columns

	// Columns that slicing hid are still needed to predict with a model fitted on other rows.
	full     linalg.Matrix `digest:"-"`
	fullIDs  []int         `digest:"-"`
	fullRows []int         `digest:"-"` // the row of full for each sample
}

// FromGram copies a symmetric matrix of similarities between samples, definite or not, for use with
// [Precomputed]. The labels y may be nil.
//
// Entries (i, j) and (j, i) may differ by a millionth of the largest entry, as rounding in a file leaves
// them, and are then averaged. More is an error; see [Symmetrise].
func FromGram(k mat.Matrix, y []float64) (*Data, error) {
	m, err := copyMatrix(k, "the Gram matrix")
	if err != nil {
		return nil, err
	}
	return newGram(m, "krein.Symmetrise(k)").WithLabels(y).result()
}

// Symmetrise returns (k + kᵀ)/2. It returns a matrix that is not square as it is, for [FromGram] to refuse.
func Symmetrise(k mat.Matrix) mat.Matrix {
	m, err := copyMatrix(k, "")
	if err != nil || m.Rows != m.Cols {
		return k
	}
	symmetrise(m)
	return mat.NewSymDense(m.Rows, m.Data)
}

func symmetrise(m linalg.Matrix) {
	for i := range m.Rows {
		for j, below := range m.Row(i)[:i] {
			if above := m.At(j, i); above != below {
				m.Set(i, j, above/2+below/2)
				m.Set(j, i, above/2+below/2)
			}
		}
	}
}

// newGram takes over a finite matrix as Data. The error for asymmetry recommends the given option.
func newGram(m linalg.Matrix, symmetriseOption string) *Data {
	if m.Rows != m.Cols {
		return failedData("a Gram matrix is square, but this one is %d × %d: for new rows against the training rows use the training data's Block", m.Rows, m.Cols)
	}
	largest := 0.0
	for i := range m.Rows {
		for _, v := range m.Row(i) {
			largest = max(largest, math.Abs(v))
		}
	}
	for i := range m.Rows {
		for j, below := range m.Row(i)[:i] {
			if above := m.At(j, i); math.Abs(above-below) > 1e-6*largest {
				return failedData("the Gram matrix is not symmetric: entry (%d, %d) is %g but entry (%d, %d) is %g; to average them use %s",
					j, i, above, i, j, below, symmetriseOption)
			}
		}
	}
	symmetrise(m)
	d := newBlock(m)
	d.gram.origin, _ = digest.Of(m)
	d.gram.square = true
	return d
}

// newBlock takes over a finite matrix of new rows × training rows, matched to a model by position.
func newBlock(m linalg.Matrix) *Data {
	ids := gram.Span(0, m.Cols)
	return &Data{x: rows.Set{Dense: m}, gram: &similarity{ids: ids, full: m, fullIDs: ids, fullRows: gram.Span(0, m.Rows)}}
}

// IsGram reports whether d holds similarities and not features.
func (d *Data) IsGram() bool { return d.gram != nil }

// Block copies the similarities of new samples, a row each, to the samples of the Gram matrix d, a column
// each. A model fitted on d, or on some of its rows, can predict the result. The labels y may be nil.
func (d *Data) Block(k mat.Matrix, y []float64) (*Data, error) {
	if err := d.Err(); err != nil {
		return nil, err
	}
	if d.gram == nil || !d.gram.square {
		return nil, errors.New("only a Gram matrix has a Block: call it on the data that FromGram returned")
	}
	m, err := copyMatrix(k, "the block")
	if err != nil {
		return nil, err
	}
	if m.Cols != d.Len() {
		return nil, fmt.Errorf("the block is %d × %d: it needs a row for each new sample and a column for each of the %d training samples", m.Rows, m.Cols, d.Len())
	}
	block := newBlock(m)
	block.gram.origin, block.gram.ids, block.gram.fullIDs = d.gram.origin, d.gram.ids, d.gram.ids
	return block.WithLabels(y).result()
}

// take follows Data.Rows.
func (s *similarity) take(which []int) *similarity {
	if s == nil {
		return nil
	}
	taken := *s
	taken.fullRows = rows.Pick(s.fullRows, which)
	if s.square {
		taken.ids = rows.Pick(s.ids, which)
	}
	return &taken
}

// against returns the similarities to the samples with the given ids in the same origin.
func (s *similarity) against(ids []int) (gram.Source, error) {
	column := make(map[int]int, len(s.fullIDs))
	for j, id := range s.fullIDs {
		column[id] = j
	}
	cols := make([]int, len(ids))
	for k, id := range ids {
		var found bool
		if cols[k], found = column[id]; !found {
			return nil, fmt.Errorf("the block has no column for training sample %d: call Block on the data that the model was fitted on", id)
		}
	}
	return gram.FromMatrix(s.full).Select(s.fullRows, cols), nil
}
