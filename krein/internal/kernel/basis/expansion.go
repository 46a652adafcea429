package basis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Expansion is one or more functions Σⱼ βⱼ·K(zⱼ, ·) + b on one basis.
type Expansion struct {
	Basis Basis
	// Bands cut the basis into consecutive runs. A one-against-one SVM has one for each class, whose rows take
	// part only in the pairs that include that class; other machines have one in all.
	Bands  []Band
	Biases []float64
	// TrainingRows is the number of rows that the basis was chosen from.
	TrainingRows int
}

// Band holds a row of coefficients for each of the functions listed in Outputs.
type Band struct {
	Outputs      []int
	Coefficients linalg.Matrix
}

// NewExpansion takes coefficients with a row for each function and a column for each of the listed rows of train.
// It keeps the rows that some function uses.
func NewExpansion(
	kernel gram.Kernel, train *dataset.Set, members []int, coefficients linalg.Matrix, biases []float64,
) Expansion {
	used := UsedColumns(coefficients)
	return New(kernel, train, lists.Pick(members, used)).Expansion(coefficients.Take(nil, used), biases, train.Len())
}

// Expansion returns a function for each row of coefficients, which have a column for each function of the basis.
// The number of training rows matters only to Coefficients and Validate.
func (b Basis) Expansion(coefficients linalg.Matrix, biases []float64, trainingRows int) Expansion {
	return Expansion{b, []Band{{lists.Span(0, coefficients.Rows), coefficients}}, biases, trainingRows}
}

// UsedColumns lists the columns of m that are not all zero.
func UsedColumns(m linalg.Matrix) []int {
	return slices.DeleteFunc(lists.Span(0, m.Cols), func(j int) bool {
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
	if err := CheckScores(ctx, data.Len(), len(e.Biases)); err != nil {
		return linalg.Matrix{}, err
	}
	sums := linalg.New(data.Len(), len(e.Biases))
	return sums, e.Basis.EachBlock(ctx, data, func(first int, block linalg.Matrix) error {
		e.sum(sums.RowRange(first, first+block.Rows), block)
		return nil
	})
}

// CheckScores refuses a result of the given shape that would pass the memory limit.
func CheckScores(ctx context.Context, rows, columns int) error {
	what := fmt.Sprintf("the result, %s × %s,", words.Plural(rows, "row"), words.Plural(columns, "score"))
	return limit.Check(ctx, limit.Floats(rows, columns), what, "take fewer rows at a time")
}

// EachBlock is Evaluate without holding the result. It calls f with the values on a few consecutive rows of data,
// starting at row first. The calls run on every core, in any order, and f may overwrite the values but not keep them.
func (e Expansion) EachBlock(
	ctx context.Context, data *dataset.Set, f func(first int, values linalg.Matrix) error,
) error {
	const mostValues = 1 << 18
	outputs := len(e.Biases)
	height := min(data.Len(), 96, max(1, mostValues/outputs))
	buffers := sync.Pool{New: func() any { return new(linalg.New(height, outputs)) }}
	return e.Basis.EachBlock(ctx, data, func(first int, block linalg.Matrix) error {
		buffer := buffers.Get().(*linalg.Matrix)
		defer buffers.Put(buffer)
		for from := 0; from < block.Rows; from += height {
			part := block.RowRange(from, min(from+height, block.Rows))
			values := buffer.RowRange(0, part.Rows)
			e.sum(values, part)
			if err := cmp.Or(ctx.Err(), f(first+from, values)); err != nil {
				return err
			}
		}
		return nil
	})
}

// sum sets dst to the functions' values, given a block of K(xᵢ, zⱼ).
func (e Expansion) sum(dst, block linalg.Matrix) {
	for i := range dst.Rows {
		copy(dst.Row(i), e.Biases)
	}
	if len(e.Bands) == 1 && len(e.Bands[0].Outputs) == len(e.Biases) {
		linalg.MulSerial(dst, 1, block, linalg.NoTrans, e.Bands[0].Coefficients, linalg.Trans, 1)
		return
	}
	var scratch []float64
	from := 0
	for _, b := range e.Bands {
		to := from + b.Coefficients.Cols
		part := linalg.Wrap(block.Rows, len(b.Outputs), lists.Resize(&scratch, block.Rows*len(b.Outputs)))
		columns := block.Slice(0, block.Rows, from, to)
		linalg.MulSerial(part, 1, columns, linalg.NoTrans, b.Coefficients, linalg.Trans, 0)
		for i := range part.Rows {
			sums := dst.Row(i)
			for k, value := range part.Row(i) {
				sums[b.Outputs[k]] += value
			}
		}
		from = to
	}
}

// EachCoefficient calls f with every coefficient that is not zero, its function and its place in the basis.
func (e Expansion) EachCoefficient(f func(output, j int, beta float64)) {
	from := 0
	for _, b := range e.Bands {
		for j := range b.Coefficients.Cols {
			for k, output := range b.Outputs {
				beta := b.Coefficients.At(k, j)
				if beta != 0 {
					f(output, from+j, beta)
				}
			}
		}
		from += b.Coefficients.Cols
	}
}

// Coefficients returns a row for each training row and a column for each function. It is sparse, as a row of a
// one-against-one machine takes part in few of the functions.
func (e Expansion) Coefficients() rows.Set {
	type entry struct {
		row, output int
		beta        float64
	}
	var entries []entry
	e.EachCoefficient(func(output, j int, beta float64) {
		entries = append(entries, entry{e.Basis.Index[j], output, beta})
	})
	compare := func(a, b entry) int { return cmp.Or(a.row-b.row, a.output-b.output) }
	slices.SortStableFunc(entries, compare)
	m := &rows.Sparse{Cols: len(e.Biases), Start: make([]int, e.TrainingRows+1)}
	for k, next := range entries {
		if k > 0 && compare(entries[k-1], next) == 0 { // the basis holds the row twice
			m.Value[len(m.Value)-1] += next.beta
			continue
		}
		m.Add(int32(next.output), next.beta)
		m.Start[next.row+1]++
	}
	for i := range e.TrainingRows {
		m.Start[i+1] += m.Start[i]
	}
	return rows.Set{Sparse: m}
}

// Validate returns an error if a loaded expansion is inconsistent, or has another number of functions.
func (e Expansion) Validate(outputs int) error {
	if err := e.Basis.Validate(); err != nil {
		return err
	}
	sound := len(e.Biases) == outputs && lists.AllBelow(e.Basis.Index, e.TrainingRows) && e.TrainingRows >= 0
	columns := 0
	for _, b := range e.Bands {
		sound = sound && b.Coefficients.Rows == len(b.Outputs) && lists.AllBelow(b.Outputs, outputs)
		columns += b.Coefficients.Cols
	}
	if !sound || columns != len(e.Basis.Index) {
		return errors.New("the coefficients do not match the classes and the training rows")
	}
	return nil
}
