package gram

import (
	"context"
	"fmt"
	"math"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// measure is a leaf Node that compares whole samples: a distance, or a similarity such as an alignment's score. An
// entry is costly, and cheapest in a large block. So its Bind is bindMeasure, which computes the matrix at once if
// there is room, and shares it across a search.
type measure interface {
	Node
	// check returns an error unless k can compare every sample of x with every sample of z.
	check(k Kernel, x, z Samples) error
	// compare sets dst(i, j) = k(xᵢ, zⱼ), on every core. Neither side is empty. If x == z it computes half.
	compare(ctx context.Context, k Kernel, dst linalg.Matrix, x, z Samples) error
}

// similarity is a measure that is not a distance, and so need not give 0 for a sample and itself.
type similarity interface {
	// self sets dst, which starts as zeros, to k(xᵢ, xᵢ).
	self(ctx context.Context, k Kernel, dst []float64, x Samples) error
}

func (k Kernel) measure() measure { return Nodes[k.Kind].(measure) }

// OnDemand returns k with measures that compute only the entries asked for, for a caller that needs a few rows.
func (k Kernel) OnDemand() Kernel {
	return k.everywhere(func(node *Kernel) { node.lazy = true })
}

// everywhere returns a copy of k's tree after a change to each node.
func (k Kernel) everywhere(change func(*Kernel)) Kernel {
	k.Parts = lists.Map(k.Parts, func(part Kernel) Kernel { return part.everywhere(change) })
	change(&k)
	return k
}

// holdsWhole reports whether to keep all of k(xᵢ, zⱼ) in memory beside whatever the caller builds from it.
func (k Kernel) holdsWhole(ctx context.Context, x, z Samples) bool {
	return !k.lazy && limit.Floats(x.Len(), z.Len()) <= float64(limit.Memory(ctx))/4
}

func (k Kernel) checkMeasure(x, z Samples) error {
	if err := k.measure().check(k, x, z); err != nil {
		return fmt.Errorf("%v: %w", k, err)
	}
	return nil
}

func (k Kernel) bindMeasure(ctx context.Context, x, z Samples) (Term, error) {
	if term, err := k.bindPooled(ctx, x, z); term != nil || err != nil {
		return term, err
	}
	if err := k.checkMeasure(x, z); err != nil {
		return nil, err
	}
	left, right, err := tryOnBoth(x, z, func(side Samples) ([]float64, error) { return k.selfMeasures(ctx, side) })
	if err != nil {
		return nil, err
	}
	if !k.holdsWhole(ctx, x, z) {
		return measured{k, x, z, diagonals{left, right}}, nil
	}
	m, err := k.measureAll(ctx, x, z)
	return matrixTerm{FromMatrix(m), diagonals{left, right}}, err
}

func (k Kernel) selfMeasures(ctx context.Context, x Samples) ([]float64, error) {
	values := make([]float64, x.Len())
	if node, ok := k.measure().(similarity); ok && len(values) > 0 {
		return values, node.self(ctx, k, values, x)
	}
	return values, nil
}

// Matrix returns k(xᵢ, zⱼ) in a matrix that the caller owns. The arguments are as for Bind.
func Matrix(ctx context.Context, k Kernel, x, z Samples) (linalg.Matrix, error) {
	if _, ok := Nodes[k.Kind].(measure); ok { // without a second copy
		if err := k.checkMeasure(x, z); err != nil {
			return linalg.Matrix{}, err
		}
		return k.measureAll(ctx, x, z)
	}
	return bindWhole(ctx, k, x, z)
}

// bindWhole is Matrix through Bind.
func bindWhole(ctx context.Context, k Kernel, x, z Samples) (linalg.Matrix, error) {
	source, err := Bind(ctx, k, x, z)
	if err != nil {
		return linalg.Matrix{}, err
	}
	return source.whole(ctx, x == z)
}

func (c Computed) whole(ctx context.Context, symmetric bool) (linalg.Matrix, error) {
	m := linalg.New(c.Dims())
	if symmetric {
		return m, c.FillSymmetric(ctx, m)
	}
	return m, c.Fill(ctx, m, lists.Span(0, m.Rows))
}

// measureAll returns the matrix of a measure that has passed its check, from the disk if it is cached there.
func (k Kernel) measureAll(ctx context.Context, x, z Samples) (linalg.Matrix, error) {
	return k.throughDisk(ctx, x, z, func() (linalg.Matrix, error) {
		m := linalg.New(x.Len(), z.Len())
		if len(m.Data) == 0 {
			return m, nil
		}
		if err := k.measureBands(ctx, m, x, z); err != nil {
			return m, err
		}
		return m, k.checkEntries(m)
	})
}

// isSlow reports whether comparing x with z may take seconds.
func (k Kernel) isSlow(x, z Samples) bool {
	const quickCells = 2e10 // of dynamic programming
	return k.Func != nil || totalLength(x)*totalLength(z) > quickCells
}

// totalLength counts the letters, time steps or points of all the samples. A vector counts as 1.
func totalLength(x Samples) (total float64) {
	var matrices []linalg.Matrix
	switch x := x.(type) {
	case *dataset.Strings:
		for _, text := range x.Items {
			total += float64(len(text))
		}
	case *dataset.Series:
		matrices = x.Items
	case *dataset.PointSets:
		matrices = x.Items
	default:
		return float64(x.Len())
	}
	for _, m := range matrices {
		total += float64(m.Rows)
	}
	return total
}

// measureBands fills m. If that is slow it goes by bands of rows, between which it reports progress.
func (k Kernel) measureBands(ctx context.Context, m linalg.Matrix, x, z Samples) error {
	height := max(64, m.Rows/16)
	if m.Rows <= height || !k.isSlow(x, z) {
		return k.measure().compare(ctx, k, m, x, z)
	}
	counter := progress.Count(ctx, k.String(), m.Rows)
	defer counter.End()
	for from := 0; from < m.Rows; from += height {
		to := min(from+height, m.Rows)
		band, others, width := x.Take(lists.Span(from, to)), z, m.Cols
		if x == z { // the lower half only
			others, width = z.Take(lists.Span(0, from)), from
			if err := k.measure().compare(ctx, k, m.Slice(from, to, from, to), band, band); err != nil {
				return err
			}
		}
		if width > 0 {
			if err := k.measure().compare(ctx, k, m.Slice(from, to, 0, width), band, others); err != nil {
				return err
			}
		}
		counter.Add(to - from)
	}
	if x == z {
		linalg.MirrorLower(m)
	}
	return nil
}

// checkEntries refuses a value that is not finite, or a negative distance.
func (k Kernel) checkEntries(m linalg.Matrix) error {
	_, signed := k.measure().(similarity)
	for i := range m.Rows {
		for _, v := range m.Row(i) {
			switch {
			case check.Finite(v) && (v >= 0 || signed):
			case k.Func == nil:
				return fmt.Errorf("%v is %v on a pair of samples: scale their values down", k, v)
			default:
				return fmt.Errorf("the function %q gives %v on a pair of samples: "+
					"return a finite number, and for a distance one of 0 or more", k.Name, v)
			}
		}
	}
	return nil
}

// measured is a measure that computes each tile when it is asked for.
type measured struct {
	kernel Kernel
	x, z   Samples
	diagonals
}

func (m measured) fill(ctx context.Context, dst linalg.Matrix, rows []int, c0 int) {
	if dst.Cols == 0 {
		return
	}
	k := m.kernel
	err := k.measure().compare(ctx, k, dst, m.x.Take(rows), m.z.Take(lists.Span(c0, c0+dst.Cols)))
	if err != nil || k.checkEntries(dst) != nil {
		dst.Set(0, 0, math.NaN()) // which Computed reports
	}
}

func (m measured) columns(cols []int) Term {
	m.z, m.right = m.z.Take(cols), take(m.right, cols)
	return m
}

// matrixTerm is a Term whose entries are in memory.
type matrixTerm struct {
	entries Stored
	diagonals
}

func (t matrixTerm) fill(_ context.Context, dst linalg.Matrix, rows []int, c0 int) {
	for i, row := range rows {
		entries := t.entries.m.Row(pick(t.entries.rows, row))
		if t.entries.cols == nil {
			copy(dst.Row(i), entries[c0:])
		} else if dst.Cols > 0 {
			linalg.Gather(dst.Row(i), entries, t.entries.cols[c0:c0+dst.Cols])
		}
	}
}

func (t matrixTerm) columns(cols []int) Term {
	t.entries.cols, t.right = compose(t.entries.cols, cols), take(t.right, cols)
	return t
}
