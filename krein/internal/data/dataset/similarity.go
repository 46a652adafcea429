package dataset

import (
	"errors"
	"fmt"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Similarity is the Samples that are known only by a precomputed matrix, and says which samples its columns stand
// for. A sample's id is its row in the matrix first given to FromGram, the origin.
type Similarity struct {
	Origin string // the origin's digest; empty for a block that came alone
	Square bool   // rows and columns are the same samples
	IDs    []int  // of the visible columns
	// Serials gives each id's serial number, less 1, if the origin was read from LIBSVM's precomputed-kernel form.
	Serials []int

	visible linalg.Matrix

	// A block keeps the names and labels of the samples that its columns stand for.
	names  []string  `digest:"-"`
	labels []float64 `digest:"-"`

	// Columns that slicing hid are still needed to predict with a model fitted on other rows.
	full     linalg.Matrix `digest:"-"`
	fullIDs  []int         `digest:"-"`
	fullRows []int         `digest:"-"` // the row of full for each sample
}

// Symmetrise averages a square matrix with its transpose, in place.
func Symmetrise(m linalg.Matrix) {
	for i := range m.Rows {
		for j, below := range m.Row(i)[:i] {
			above := m.At(j, i)
			if above != below {
				m.Set(i, j, above/2+below/2)
				m.Set(j, i, above/2+below/2)
			}
		}
	}
}

// rounding returns the error that a precomputed matrix may have in an entry.
func rounding(m linalg.Matrix) float64 { return 1e-6 * linalg.MaxAbs(m) }

// makeSymmetric is Symmetrise for a matrix that is symmetric up to rounding. For any other it recommends the option.
func makeSymmetric(m linalg.Matrix, kind, option string) error {
	allowed := rounding(m)
	for i := range m.Rows {
		for j, below := range m.Row(i)[:i] {
			above := m.At(j, i)
			if math.Abs(above-below) > allowed {
				return fmt.Errorf("the %s matrix is not symmetric: "+
					"entry (%d, %d) is %g but entry (%d, %d) is %g; to average them use %s",
					kind, j, i, above, i, j, below, option)
			}
		}
	}
	Symmetrise(m)
	return nil
}

// NewGram takes over a finite matrix. The error for asymmetry recommends the given option.
func NewGram(m linalg.Matrix, symmetriseOption string) (*Set, error) {
	if m.Rows != m.Cols {
		return nil, fmt.Errorf("a Gram matrix is square, but this one is %d × %d: "+
			"for new rows against the training rows use the training data's Block", m.Rows, m.Cols)
	}
	if err := makeSymmetric(m, "Gram", symmetriseOption); err != nil {
		return nil, err
	}
	s := NewBlock(m)
	s.Origin, s.Square = originOf(m), true
	return &Set{Samples: s}, nil
}

// NewBlock takes over a finite matrix of new rows × training rows, matched to a model by position.
func NewBlock(m linalg.Matrix) *Similarity {
	ids := lists.Span(0, m.Cols)
	return &Similarity{IDs: ids, visible: m, full: m, fullIDs: ids, fullRows: lists.Span(0, m.Rows)}
}

// Gram returns the samples if they are similarities, and otherwise nil.
func (d *Set) Gram() *Similarity {
	s, _ := d.Samples.(*Similarity)
	return s
}

// Matrix returns the visible entries.
func (s *Similarity) Matrix() linalg.Matrix { return s.visible }

func (s *Similarity) entries() rows.Set { return rows.Set{Dense: s.visible} }

// Len implements Samples.
func (s *Similarity) Len() int { return s.visible.Rows }

// Width implements Samples.
func (s *Similarity) Width() int { return s.visible.Cols }

// Take implements Samples. Of a square matrix it slices both axes.
func (s *Similarity) Take(which []int) Samples {
	taken := *s
	var cols []int
	if s.Square {
		cols, taken.IDs = which, lists.Pick(s.IDs, which)
	}
	taken.visible, taken.fullRows = s.visible.Take(which, cols), lists.Pick(s.fullRows, which)
	return &taken
}

// Append implements Samples, by refusing.
func (*Similarity) Append(_, _ *Set) (Samples, error) {
	return nil, errors.New("a Gram matrix cannot grow, as it lacks the new rows' similarities: " +
		"give the whole matrix to FromGram")
}

// Match implements Samples. It checks only the kind: Against and Inputs.BlockColumns find the columns.
func (*Similarity) Match(_ Inputs, data *Set) (Samples, error) { return As[*Similarity](data.Samples) }

// Kind implements Samples.
func (*Similarity) Kind() (noun, advice string) {
	return "the similarities of a Gram matrix", "only machines with krein.Precomputed() take similarities"
}

func (s *Similarity) String() string {
	if s.Square {
		return "Gram matrix of " + words.Plural(s.Len(), "sample")
	}
	return fmt.Sprintf("Gram block of %s × %s",
		words.Plural(s.Len(), "new sample"), words.Plural(s.Width(), "training sample"))
}

// Selection is some rows and columns of a matrix. Nil stands for all.
type Selection struct {
	Matrix     linalg.Matrix
	Rows, Cols []int
}

// Against returns the similarities to the samples with the given ids in the same origin.
func (s *Similarity) Against(ids []int) (Selection, error) {
	selection, absent := s.columnsOf(ids, s.fullIDs)
	if absent >= 0 {
		return selection, fmt.Errorf("the block has no column for training sample %d: "+
			"call Block on the data that the model was fitted on", ids[absent])
	}
	return selection, nil
}

// AgainstSerials returns the similarities to the samples with the given serial numbers, less 1.
func (s *Similarity) AgainstSerials(serials []int) (Selection, error) {
	selection, absent := s.columnsOf(serials, lists.Pick(s.Serials, s.fullIDs))
	if absent >= 0 {
		return selection, fmt.Errorf("the data has no column for the training sample with serial number %d: "+
			"read it Like the file that the model was trained on", serials[absent]+1)
	}
	return selection, nil
}

// columnsOf selects the wanted columns of the full matrix, given a number for each. It also returns the place in
// wanted of a number that no column has, or −1.
func (s *Similarity) columnsOf(wanted, numbers []int) (selection Selection, absent int) {
	column := make(map[int]int, len(numbers))
	for j, number := range numbers {
		column[number] = j
	}
	cols := make([]int, len(wanted))
	for k, number := range wanted {
		j, found := column[number]
		if !found {
			return Selection{}, k
		}
		cols[k] = j
	}
	return Selection{s.full, s.fullRows, cols}, -1
}

// ColumnSerials returns the serial number, less 1, of each visible column, or nil if the samples have none.
func (s *Similarity) ColumnSerials() []int { return lists.Pick(s.Serials, s.IDs) }

// Block takes over a finite matrix of similarities from new samples to those of the square Gram matrix d.
func (d *Set) Block(m linalg.Matrix) (*Set, error) {
	if m.Cols != d.Len() {
		return nil, fmt.Errorf("the block is %d × %d: it needs a row for each new sample "+
			"and a column for each of the %d training samples", m.Rows, m.Cols, d.Len())
	}
	block, stored := NewBlock(m), d.Gram()
	block.Origin, block.IDs, block.fullIDs = stored.Origin, stored.IDs, stored.IDs
	block.Serials, block.names, block.labels = stored.Serials, d.Names, d.Y
	return &Set{Samples: block}, nil
}
