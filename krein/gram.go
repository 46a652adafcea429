package krein

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein/internal/gram"
	"github.com/kreinlab/kreinlab/krein/internal/limit"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/progress"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
)

// Gram returns the matrix K(xᵢ, xⱼ) of data's rows. It is an error if an entry is not finite, and
// [ErrTooLarge] if the matrix does not fit in memory.
func (k Kernel) Gram(ctx context.Context, data *Data) (*mat.SymDense, error) {
	m, err := k.matrix(ctx, data)
	if err != nil {
		return nil, err
	}
	if k.isPrecomputed() || memoOf(ctx) != nil {
		m = m.Clone()
	}
	return mat.NewSymDense(m.Rows, m.Data), nil
}

// Cross returns the matrix K(xᵢ, zⱼ) for the rows xᵢ of data and zⱼ of train. Errors are as for [Kernel.Gram].
func (k Kernel) Cross(ctx context.Context, data, train *Data) (*mat.Dense, error) {
	if err := errors.Join(k.checkTraining(train), data.Err()); err != nil {
		return nil, err
	}
	if err := limit.Check(ctx, limit.Floats(data.Len(), train.Len()), "the kernel matrix", "take fewer rows at a time"); err != nil {
		return nil, err
	}
	source, err := newBasis(k, train, train.allRows()).source(ctx, data)
	if err != nil {
		return nil, err
	}
	m := linalg.New(source.Dims())
	if err := source.Fill(ctx, m, data.allRows()); err != nil {
		return nil, err
	}
	return mat.NewDense(m.Rows, m.Cols, m.Data), nil
}

// At returns K(x, z) for two feature vectors of one length.
func (k Kernel) At(x, z []float64) (float64, error) {
	if len(x) == 0 || len(x) != len(z) {
		return 0, fmt.Errorf("the vectors have %d and %d features: give two of one length", len(x), len(z))
	}
	pair, err := NewData(mat.NewDense(2, len(x), append(x[:len(x):len(x)], z...)), nil)
	if err != nil {
		return 0, err
	}
	m, err := k.Cross(context.Background(), pair.Rows(0), pair.Rows(1))
	if err != nil {
		return 0, err
	}
	return m.At(0, 0), nil
}

// checkTraining reports a kernel and training data that do not go together.
func (k Kernel) checkTraining(data *Data) error {
	k.keep(k.Err())
	switch k.keep(data.Err()); {
	case k.err != nil:
		return k.err
	case k.isPrecomputed() && data.gram == nil:
		return errors.New("krein.Precomputed() needs similarities, but the data holds features: make it with FromGram, or choose another kernel")
	case !k.isPrecomputed() && data.gram != nil:
		return fmt.Errorf("the data is a Gram matrix, so the kernel %v has no features to work on: use krein.Precomputed()", k)
	case data.gram != nil && !data.gram.square:
		return errors.New("a block of new rows can be predicted but not fitted: fit on the square Gram matrix")
	}
	return nil
}

// features returns data's rows, as wide as the kernel's network if a LIBSVM file left them narrower.
func (k Kernel) features(data *Data) rows.Set {
	if data.openWidth {
		return data.x.Widen(k.k.Inputs())
	}
	return data.x
}

// source returns the training data's kernel matrix, computed on demand. Within cross-validation a matrix
// of moderate size is computed whole, once, and shared.
func (k Kernel) source(ctx context.Context, data *Data) (gram.Source, error) {
	if err := k.checkTraining(data); err != nil {
		return nil, err
	}
	if k.isPrecomputed() || memoOf(ctx).wants(limit.Floats(data.Len(), data.Len())) {
		m, err := k.matrix(ctx, data)
		return gram.FromMatrix(m), err
	}
	return gram.Bind(ctx, k.k, k.features(data), k.features(data))
}

// matrix returns the training data's whole kernel matrix, exactly symmetric. It may be shared with the data
// or with other fits, so the caller must not change it.
func (k Kernel) matrix(ctx context.Context, data *Data) (linalg.Matrix, error) {
	if err := k.checkTraining(data); err != nil {
		return linalg.Matrix{}, err
	}
	if k.isPrecomputed() {
		return data.x.Dense, ctx.Err()
	}
	n := data.Len()
	if err := limit.Check(ctx, limit.Floats(n, n), fmt.Sprintf("the Gram matrix of %d rows", n), "use a Sample of the rows, or a Nyström method"); err != nil {
		return linalg.Matrix{}, err
	}
	return remember(ctx, "matrix", k, data, limit.Floats(n, n), func() (linalg.Matrix, error) {
		source, err := gram.Bind(ctx, k.k, k.features(data), k.features(data))
		if err != nil {
			return linalg.Matrix{}, err
		}
		return source.Symmetric(ctx, progress.Counter(ctx, "Gram matrix", n))
	})
}
