package krein

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/simd"
)

// Alignment returns the centred kernel alignment ⟨HAH, HBH⟩/(‖HAH‖·‖HBH‖) of two Gram matrices of the same
// samples, where H = I − 11ᵀ/n and the norm is Frobenius's. It lies in [−1, 1], and in [0, 1] for definite
// matrices. It is an error if the sizes differ or a matrix is constant.
func Alignment(a, b mat.Symmetric) (float64, error) {
	var centred [2][]float64
	for i, k := range []mat.Symmetric{a, b} {
		m, err := copyMatrix(k, "the Gram matrix")
		if err != nil {
			return 0, err
		}
		before := floats.Norm(m.Data, 2)
		centreRows(m, columnMeans(m))
		after := floats.Norm(m.Data, 2)
		if !(after > float64(m.Rows)*0x1p-52*before) {
			return 0, errors.New("a Gram matrix is constant up to rounding, so it aligns with nothing: its kernel has saturated; scale the features")
		}
		floats.Scale(1/after, m.Data)
		centred[i] = m.Data
	}
	if len(centred[0]) != len(centred[1]) {
		return 0, fmt.Errorf("the Gram matrices have %d and %d rows: compute both on the same samples", a.SymmetricDim(), b.SymmetricDim())
	}
	return max(-1, min(1, simd.Dot(centred[0], centred[1]))), nil
}

// Centring turns dissimilarities into similarities.
type Centring struct {
	gram  *Data
	means []float64 // of the columns of −½D⊙D
}

// DoubleCentre takes a symmetric matrix D of distances between training samples, not squared, and their
// labels, which may be nil. The similarities are −½·H(D⊙D)H, with H = I − 11ᵀ/n: the inner products about
// the mean if the distances are Euclidean, and otherwise an indefinite matrix.
//
// It is an error if D is not square and symmetric, has a negative entry, or is not 0 on its diagonal.
func DoubleCentre(distances mat.Matrix, y []float64) (*Centring, error) {
	m, err := copyDistances(distances)
	if err != nil {
		return nil, err
	}
	if err := newGram(m, "krein.Symmetrise(distances)").Err(); err != nil {
		return nil, fmt.Errorf("the distances: %w", err)
	}
	largest := floats.Max(m.Data)
	for i := range m.Rows {
		if m.At(i, i) > 1e-6*largest {
			return nil, fmt.Errorf("sample %d is at distance %g from itself: if these are similarities, use FromGram", i, m.At(i, i))
		}
	}
	if err := halfSquare(m); err != nil {
		return nil, err
	}
	c := &Centring{means: columnMeans(m)}
	centreRows(m, c.means)
	symmetrise(m)
	if c.gram, err = newGram(m, "").WithLabels(y).result(); err != nil {
		return nil, err
	}
	return c, nil
}

// Gram returns the training samples' similarities, for use with [Precomputed].
func (c *Centring) Gram() *Data { return c.gram }

// Block is [Data.Block] for the distances from new samples, a row each, to the training samples.
// They are centred about the training samples' mean.
func (c *Centring) Block(distances mat.Matrix, y []float64) (*Data, error) {
	m, err := copyDistances(distances)
	if err == nil {
		err = halfSquare(m)
	}
	if err != nil {
		return nil, err
	}
	if m.Cols == len(c.means) { // Block reports any other width
		centreRows(m, c.means)
	}
	return c.gram.Block(mat.NewDense(m.Rows, m.Cols, m.Data), y)
}

func (c *Centring) String() string { return fmt.Sprintf("double-centred %v", c.gram) }

func copyDistances(distances mat.Matrix) (linalg.Matrix, error) {
	m, err := copyMatrix(distances, "the matrix of distances")
	for at, d := range m.Data {
		if d < 0 {
			return m, fmt.Errorf("distance (%d, %d) is %g: distances are not negative; if these are similarities, use FromGram", at/m.Cols, at%m.Cols, d)
		}
	}
	return m, err
}

// halfSquare replaces each distance d by −d²/2.
func halfSquare(m linalg.Matrix) error {
	for at, d := range m.Data {
		if m.Data[at] = -d * d / 2; math.Abs(d) > 1e150 {
			return fmt.Errorf("the distance %g overflows when squared: scale the distances", d)
		}
	}
	return nil
}

func columnMeans(m linalg.Matrix) []float64 {
	means := make([]float64, m.Cols)
	for i := range m.Rows {
		simd.Axpy(1/float64(m.Rows), m.Row(i), means)
	}
	return means
}

// centreRows subtracts the training columns' means from each row, and then the row's own mean.
func centreRows(m linalg.Matrix, means []float64) {
	for i := range m.Rows {
		row := m.Row(i)
		simd.Axpy(-1, means, row)
		floats.AddConst(-floats.Sum(row)/float64(len(row)), row)
	}
}
