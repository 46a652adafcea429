package basis

import (
	"context"
	"errors"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/gram"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/modelfile"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
)

// Expansion is one or more functions Σⱼ βⱼ·K(zⱼ, ·) + b on one basis. It goes into a model's record as it is.
type Expansion struct {
	Basis Basis `json:"basis"`
	// Bands cut the basis into consecutive runs. A one-against-one SVM has one for each class, whose rows take
	// part in only that class's duels; other machines have one in all.
	Bands  []Band           `json:"bands"`
	Biases modelfile.Floats `json:"biases"`
	// TrainingRows is the number of rows that the basis was chosen from.
	TrainingRows int `json:"trainingRows"`
}

// Band holds a row of coefficients for each of the functions listed in Outputs.
type Band struct {
	Outputs      []int            `json:"outputs"`
	Coefficients modelfile.Matrix `json:"coefficients"`
}

// NewExpansion takes coefficients with a row for each function and a column for each of the listed rows of train.
// It keeps the rows that some function uses.
func NewExpansion(kernel gram.Kernel, train *dataset.Set, members []int, coefficients linalg.Matrix, biases []float64) Expansion {
	used := UsedColumns(coefficients)
	return Expansion{
		Basis:  New(kernel, train, rows.Pick(members, used)),
		Bands:  []Band{{gram.Span(0, coefficients.Rows), modelfile.Matrix{Matrix: coefficients.Take(nil, used)}}},
		Biases: biases, TrainingRows: train.Len(),
	}
}

// UsedColumns lists the columns of m that are not all zero.
func UsedColumns(m linalg.Matrix) []int {
	return slices.DeleteFunc(gram.Span(0, m.Cols), func(j int) bool {
		for i := range m.Rows {
			if m.At(i, j) != 0 {
				return false
			}
		}
		return true
	})
}

// Evaluate returns the functions' values, with a row for each row of data.
func (e Expansion) Evaluate(ctx context.Context, data *dataset.Set) (linalg.Matrix, error) {
	if len(e.Bands) == 1 && len(e.Bands[0].Outputs) == len(e.Biases) {
		return e.Basis.Expand(ctx, data, e.Bands[0].Coefficients.Matrix, e.Biases)
	}
	sums := linalg.New(data.Len(), len(e.Biases))
	return sums, e.Basis.blocks(ctx, data, func(first int, block linalg.Matrix) error {
		for i := range block.Rows {
			copy(sums.Row(first+i), e.Biases)
		}
		from := 0
		for _, b := range e.Bands {
			part := linalg.New(block.Rows, len(b.Outputs))
			linalg.MulSerial(part, 1, block.Slice(0, block.Rows, from, from+b.Coefficients.Cols), linalg.NoTrans, b.Coefficients.Matrix, linalg.Trans, 0)
			for i := range part.Rows {
				for k, output := range b.Outputs {
					sums.Row(first + i)[output] += part.At(i, k)
				}
			}
			from += b.Coefficients.Cols
		}
		return nil
	})
}

// EachCoefficient calls f with every coefficient that is not zero, its function and its place in the basis.
func (e Expansion) EachCoefficient(f func(output, j int, beta float64)) {
	from := 0
	for _, b := range e.Bands {
		for j := range b.Coefficients.Cols {
			for k, output := range b.Outputs {
				if beta := b.Coefficients.At(k, j); beta != 0 {
					f(output, from+j, beta)
				}
			}
		}
		from += b.Coefficients.Cols
	}
}

// Coefficients returns a row for each training row and a column for each function.
func (e Expansion) Coefficients() linalg.Matrix {
	m := linalg.New(e.TrainingRows, len(e.Biases))
	e.EachCoefficient(func(output, j int, beta float64) { m.Row(e.Basis.Index[j])[output] += beta })
	return m
}

// Check reports an expansion of the given number of functions, read from a file, that no fit gives.
func (e Expansion) Check(outputs int) error {
	if err := e.Basis.Check(); err != nil {
		return err
	}
	sound, columns := len(e.Biases) == outputs && rows.AllBelow(e.Basis.Index, e.TrainingRows) && e.TrainingRows >= 0, 0
	for _, b := range e.Bands {
		sound = sound && b.Coefficients.Rows == len(b.Outputs) && rows.AllBelow(b.Outputs, outputs)
		columns += b.Coefficients.Cols
	}
	if !sound || columns != len(e.Basis.Index) {
		return errors.New("the coefficients do not match the classes and the training rows")
	}
	return nil
}
