package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Distances is the Samples that are known only by precomputed distances: rows of a square matrix, the origin, or of
// a block of new samples × training samples.
type Distances struct {
	Origin string // the square matrix's digest; empty for a block
	IDs    []int  // each sample's row in the matrix
	// Places gives each sample's row among the Trained rows that a model was fitted on, which is its column in a
	// block. Both are set by AsTraining.
	Places  []int
	Trained int

	full linalg.Matrix // empty in a loaded model
}

// NewDistances takes over a finite matrix. It is an error unless it is square, symmetric and not negative, with zeros
// on its diagonal, up to a millionth of its largest entry.
func NewDistances(m linalg.Matrix) (*Distances, error) {
	if m.Rows != m.Cols {
		return nil, fmt.Errorf("a distance matrix is square, but this one is %d × %d: "+
			"for new samples against the training samples use krein.FromDistanceBlock", m.Rows, m.Cols)
	}
	d, err := NewDistanceBlock(m)
	if err != nil {
		return nil, err
	}
	allowed := rounding(m)
	for i := range m.Rows {
		if m.At(i, i) > allowed {
			return nil, fmt.Errorf("sample %d (counted from 0) is at distance %g from itself: "+
				"set the diagonal to 0, or give similarities to krein.FromGram", i, m.At(i, i))
		}
		m.Set(i, i, 0)
	}
	if err := makeSymmetric(m, "distance", "krein.Symmetrise(d)"); err != nil {
		return nil, err
	}
	d.Origin = originOf(m)
	return d, nil
}

// NewDistanceBlock takes over a finite matrix of new samples × training samples. A negative entry is an error.
func NewDistanceBlock(m linalg.Matrix) (*Distances, error) {
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if v < 0 {
				return nil, fmt.Errorf("the distance in row %d, column %d (counted from 0) is %g: "+
					"give distances of 0 or more, or give similarities to krein.FromGram", i, j, v)
			}
		}
	}
	return &Distances{IDs: lists.Span(0, m.Rows), full: m}, nil
}

// AsTraining returns the samples, noted as those that a block's columns stand for.
func (d *Distances) AsTraining() *Distances {
	noted := *d
	noted.Places, noted.Trained = lists.Span(0, d.Len()), d.Len()
	return &noted
}

// Against selects the distances from these samples to those of z.
func (d *Distances) Against(z *Distances) (Selection, error) {
	switch {
	case z.Origin == "":
		return Selection{}, errors.New("a block of new samples has no distances among them, " +
			"so it can be predicted but not fitted: fit on the square matrix")
	case d.full.Rows == 0 && d.Len() > 0:
		return Selection{}, errors.New("a saved model does not keep its training distances: " +
			"give them again with krein.FromDistances")
	case d.Origin == z.Origin && lists.AllBelow(z.IDs, d.full.Cols):
		return Selection{d.full, d.IDs, z.IDs}, nil
	case d.Origin != "":
		return Selection{}, errors.New("the data is another distance matrix than the model was fitted on, so its " +
			"columns are not the training rows: give new samples × training samples to krein.FromDistanceBlock")
	case d.full.Cols != z.Trained:
		return Selection{}, fmt.Errorf("the block has %d columns but the model was fitted on %d rows: "+
			"give a column for each", d.full.Cols, z.Trained)
	}
	return Selection{d.full, d.IDs, z.Places}, nil
}

// Len implements Samples.
func (d *Distances) Len() int { return len(d.IDs) }

// Width implements Samples.
func (*Distances) Width() int { return 0 }

// Take implements Samples.
func (d *Distances) Take(which []int) Samples {
	taken := *d
	taken.IDs, taken.Places = lists.Pick(d.IDs, which), lists.Pick(d.Places, which)
	return &taken
}

// Append implements Samples, for rows of one square matrix.
func (d *Distances) Append(_, more *Set) (Samples, error) {
	other, err := As[*Distances](more.Samples)
	if err != nil {
		return nil, err
	}
	if d.Origin == "" || other.Origin != d.Origin {
		return nil, errors.New("the distances between the old and the new samples are unknown: " +
			"give the whole matrix to krein.FromDistances")
	}
	return &Distances{Origin: d.Origin, IDs: slices.Concat(d.IDs, other.IDs), full: d.full}, nil
}

// Match implements Samples. It checks only the kind: Against finds the columns.
func (*Distances) Match(_ Inputs, data *Set) (Samples, error) { return As[*Distances](data.Samples) }

// Kind implements Samples.
func (*Distances) Kind() (noun, advice string) {
	return "precomputed distances", "use krein.PrecomputedDistance(), or a kernel made from it"
}

func (d *Distances) String() string {
	if d.Origin != "" {
		return "distance matrix of " + words.Plural(d.Len(), "sample")
	}
	return fmt.Sprintf("distance block of %s × %s",
		words.Plural(d.Len(), "new sample"), words.Plural(d.full.Cols, "training sample"))
}
