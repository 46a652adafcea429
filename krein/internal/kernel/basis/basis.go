// Package basis holds the functions K(zⱼ, ·) that a kernel machine keeps, and evaluates sums of them on new data.
package basis

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Basis is the functions K(zⱼ, ·) that a kernel machine is built from: its kernel and the training rows
// that it keeps.
type Basis struct {
	Kernel gram.Kernel
	// Inputs describes the training features. For a Gram matrix its width is the number of training rows.
	Inputs dataset.Inputs
	// Index gives each zⱼ's row in the training data.
	Index []int
	// Samples holds the zⱼ. It is nil if the kernel is precomputed: then Origin and IDs identify them, as in
	// dataset.Similarity.
	Samples dataset.Samples
	Origin  string
	IDs     []int
	// Labels holds those of a Gram matrix's samples, by which a block in another order is noticed.
	Labels []float64
	// Serials gives each zⱼ's serial number, less 1, if the Gram matrix or the model came from a LIBSVM file.
	Serials []int
}

// New keeps the given rows of training data that has passed gram.CheckTraining.
func New(kernel gram.Kernel, train *dataset.Set, index []int) Basis {
	b := Basis{Kernel: kernel, Inputs: dataset.InputsOf(train), Index: append([]int{}, index...)}
	if stored := train.Gram(); stored != nil {
		b.Origin, b.IDs = stored.Origin, lists.Pick(stored.IDs, b.Index)
		b.Labels, b.Serials = train.Y, lists.Pick(stored.Serials, b.IDs)
		return b
	}
	b.Samples = gram.TrainingSamples(kernel, train).Take(b.Index)
	b.Inputs.Width = b.Samples.Width()
	return b
}

// Data returns the zⱼ, or nil if the kernel is precomputed.
func (b Basis) Data() *dataset.Set {
	if b.Samples == nil {
		return nil
	}
	return &dataset.Set{Samples: b.Samples, Names: b.Inputs.Names, Numbering: b.Inputs.Numbering}
}

// Rows returns the zⱼ if they are vectors, and otherwise nil.
func (b Basis) Rows() *rows.Set {
	if vectors, ok := b.Samples.(*dataset.Vectors); ok {
		return &vectors.Rows
	}
	return nil
}

// Source returns K(xᵢ, zⱼ) for the rows xᵢ of data.
func (b Basis) Source(ctx context.Context, data *dataset.Set) (gram.Source, error) {
	if err := b.Kernel.Check(); err != nil {
		return nil, err
	}
	if b.Samples == nil {
		selection, err := b.lookUp(data)
		if err != nil {
			return nil, err
		}
		return gram.FromMatrix(selection.Matrix).Select(selection.Rows, selection.Cols), nil
	}
	x, z, err := b.match(data)
	if err != nil {
		return nil, err
	}
	return gram.Bind(ctx, b.Kernel, x, z)
}

// Diagonal returns K(xᵢ, xᵢ) for the rows xᵢ of data. It is nil for a block of a precomputed kernel, which lacks them.
func (b Basis) Diagonal(ctx context.Context, data *dataset.Set) ([]float64, error) {
	if b.Samples == nil {
		if stored := data.Gram(); stored != nil && stored.Square {
			return gram.FromMatrix(stored.Matrix()).Diagonal(), nil
		}
		return nil, nil
	}
	x, _, err := b.match(data)
	if err != nil {
		return nil, err
	}
	source, err := gram.Bind(ctx, b.Kernel, x, x)
	if err != nil {
		return nil, err
	}
	return source.Diagonal(), nil
}

// match returns data's samples and the zⱼ, with the same features.
func (b Basis) match(data *dataset.Set) (x, kept dataset.Samples, err error) {
	in, z := b.Inputs, b.Rows()
	if data.OpenWidth && in.Names == nil && z != nil && z.Sparse != nil && b.Kernel.Inputs() == 0 {
		in.Width = max(in.Width, data.Width()) // features that training never saw were 0 there
	}
	x, err = b.Samples.Match(in, data)
	return x, dataset.Widen(b.Samples, in.Width), err
}

// lookUp finds the columns of a precomputed matrix that stand for the zⱼ.
func (b Basis) lookUp(data *dataset.Set) (dataset.Selection, error) {
	stored := data.Gram()
	switch {
	case stored == nil:
		noun, _ := data.Samples.Kind()
		return dataset.Selection{}, fmt.Errorf("the model was fitted on a Gram matrix, but the data holds %s: "+
			"give similarities to the training rows, made with the training data's Block", noun)
	case b.Origin == "" && b.Serials != nil && stored.Serials != nil:
		return stored.AgainstSerials(b.Serials)
	case stored.Origin == b.Origin && b.Origin != "" && !b.isRenamed(data):
		return stored.Against(b.IDs)
	case stored.Square:
		return dataset.Selection{}, errors.New("the data is another Gram matrix than the model was fitted on, " +
			"so its columns are not the training rows: give new rows × training rows to the training data's Block")
	}
	cols, err := b.Inputs.BlockColumns(data, b.Labels)
	return dataset.Selection{Matrix: stored.Matrix(), Cols: lists.Pick(cols, b.Index)}, err
}

// isRenamed reports whether data is a block whose names say where each training sample is. They come before the
// origin, since WithNames can give them, and since two orders of the samples can have equal matrices.
func (b Basis) isRenamed(data *dataset.Set) bool {
	if data.Gram().Square {
		return false
	}
	cols, _ := b.Inputs.NamedColumns(data) // the origin settles what the names leave open
	return cols != nil
}

// EachBlock calls f with K(xᵢ, zⱼ) for consecutive rows of data, starting at row from. The calls run on every
// core, in any order, and f may overwrite the block but not keep it.
func (b Basis) EachBlock(ctx context.Context, data *dataset.Set, f func(from int, block linalg.Matrix) error) error {
	source, err := b.Source(ctx, data)
	if err != nil {
		return err
	}
	const height = 96
	n, cols := source.Dims()
	newBuffer := func() []float64 { return make([]float64, min(n, height)*cols) }
	return parallel.RangesWith(ctx, n, height, newBuffer, func(buffer []float64, from, to int) error {
		block := linalg.Wrap(to-from, cols, buffer)
		if err := source.Fill(ctx, block, lists.Span(from, to)); err != nil {
			return err
		}
		return f(from, block)
	})
}

// Validate returns an error if a loaded basis is inconsistent.
func (b Basis) Validate() error {
	err := b.Kernel.Check()
	if b.Samples == nil || b.Rows() != nil { // other samples have no columns
		err = errors.Join(err, b.Inputs.Validate())
	}
	if err != nil {
		return err
	}
	sound := b.Samples != nil && b.Samples.Len() == len(b.Index) && b.Samples.Width() == b.Inputs.Width
	if b.Kernel.Kind == gram.Precomputed {
		sound = b.Samples == nil && lists.AllBelow(b.Index, b.Inputs.Width)
		sound = sound && (b.Origin == "" || len(b.IDs) == len(b.Index))
		sound = sound && (b.Serials == nil || len(b.Serials) == len(b.Index))
		sound = sound && lists.AllBelow(b.Serials, math.MaxInt32)
	}
	if !sound {
		return errors.New("the training rows that the model keeps do not match their index")
	}
	return nil
}
