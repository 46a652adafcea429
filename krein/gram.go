package krein

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/basis"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Gram returns the matrix K(xᵢ, xⱼ) of data's rows. It is an error if an entry is not finite, and
// [ErrTooLarge] if the matrix does not fit in memory.
func (k Kernel) Gram(ctx context.Context, data *Data) (*mat.SymDense, error) {
	ctx, err := inBlocks(ctx, &k.k, data, data)
	if err != nil {
		return nil, err
	}
	if err := k.fitKernel(ctx, &k.k, data, 0); err != nil {
		return nil, err
	}
	m, err := gram.TrainingMatrix(ctx, k.k, &data.s)
	if err != nil {
		return nil, err
	}
	if gram.IsShared(&data.s) {
		m = m.Clone()
	}
	return mat.NewSymDense(m.Rows, m.Data), nil
}

// Cross returns the matrix K(xᵢ, zⱼ) for the rows xᵢ of data and zⱼ of train. Errors are as for [Kernel.Gram].
func (k Kernel) Cross(ctx context.Context, data, train *Data) (*mat.Dense, error) {
	ctx, err := inBlocks(ctx, &k.k, data, train)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(k.fitKernel(ctx, &k.k, train, 0), data.Err()); err != nil {
		return nil, err
	}
	err = limit.Check(ctx, limit.Floats(data.Len(), train.Len()), "the kernel matrix", "take fewer rows at a time")
	if err != nil {
		return nil, err
	}
	source, err := basis.New(k.k, &train.s, train.s.AllRows()).Source(ctx, &data.s)
	if err != nil {
		return nil, err
	}
	m := linalg.New(source.Dims())
	if err := source.Fill(ctx, m, data.s.AllRows()); err != nil {
		return nil, err
	}
	return mat.NewDense(m.Rows, m.Cols, m.Data), nil
}

// At returns K(x, z) for two feature vectors of one length.
func (k Kernel) At(x, z []float64) (float64, error) {
	if len(x) == 0 || len(x) != len(z) {
		return 0, fmt.Errorf("the vectors have %d and %d features: give two of one length", len(x), len(z))
	}
	pair, err := FromRows([][]float64{x, z}, nil)
	if err != nil {
		return 0, err
	}
	m, err := k.Cross(context.Background(), pair.Rows(0), pair.Rows(1))
	if err != nil {
		return 0, err
	}
	return m.At(0, 0), nil
}
