package gram

import (
	"context"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// sparseDot computes inner products of sparse rows from an index of the right side by feature, so that
// only features that two samples share cost anything.
type sparseDot struct {
	x, z      *rows.Sparse
	byFeature featureIndex
	diagonals
}

func newSparseDot(x, z *rows.Sparse) Term {
	norms := diagonals{squaredNorms(rows.Set{Sparse: x}), squaredNorms(rows.Set{Sparse: z})}
	if z.Cols > len(z.Index)+1<<16 {
		x, z = usedFeatures(x, z)
	}
	if suitsPanels(z) {
		return panelDot{x, z, toPanels(z), norms}
	}
	return sparseDot{x, z, indexByFeature(z), norms}
}

func (d sparseDot) fill(_ context.Context, dst linalg.Matrix, rows []int, c0 int) {
	for i, row := range rows {
		sums := dst.Row(i)
		clear(sums)
		features, values := d.x.Row(row)
		for k, feature := range features {
			samples, theirs := d.byFeature.samples(feature)
			at, _ := slices.BinarySearch(samples, int32(c0))
			for ; at < len(samples) && int(samples[at])-c0 < len(sums); at++ {
				sums[int(samples[at])-c0] += values[k] * theirs[at]
			}
		}
	}
}

func (d sparseDot) columns(cols []int) Term {
	d.z, d.right = d.z.Take(cols), take(d.right, cols)
	d.byFeature = indexByFeature(d.z)
	return d
}

// usedFeatures renumbers the features that z uses from 0 and drops the rest, which add nothing to ⟨x, z⟩.
func usedFeatures(x, z *rows.Sparse) (*rows.Sparse, *rows.Sparse) {
	used := lists.SortedSet(z.Index)
	renumber := func(s *rows.Sparse) *rows.Sparse {
		kept := rows.NewSparse(len(used))
		for i := range s.Len() {
			features, values := s.Row(i)
			for k, feature := range features {
				if at, found := slices.BinarySearch(used, feature); found {
					kept.Add(int32(at), values[k])
				}
			}
			kept.EndRow()
		}
		return kept
	}
	return renumber(x), renumber(z)
}

// featureIndex lists the samples that have each feature.
type featureIndex struct {
	transposed *rows.Sparse
	rowOf      map[int32]int32 // nil if transposed has a row for every feature
}

// indexByFeature takes memory in proportion to the entries of z, however wide it is: a solver indexes
// hundreds of narrow strips of one matrix.
func indexByFeature(z *rows.Sparse) featureIndex {
	if z.Cols <= 4*len(z.Index) {
		return featureIndex{transposed: transposeSparse(z)}
	}
	rowOf, renamed := map[int32]int32{}, *z
	renamed.Index = make([]int32, len(z.Index))
	for k, feature := range z.Index {
		if _, seen := rowOf[feature]; !seen {
			rowOf[feature] = int32(len(rowOf))
		}
		renamed.Index[k] = rowOf[feature]
	}
	renamed.Cols = len(rowOf)
	return featureIndex{transposeSparse(&renamed), rowOf}
}

func (f featureIndex) samples(feature int32) ([]int32, []float64) {
	if f.rowOf != nil {
		var used bool
		feature, used = f.rowOf[feature]
		if !used {
			return nil, nil
		}
	}
	return f.transposed.Row(int(feature))
}

func transposeSparse(s *rows.Sparse) *rows.Sparse { return rows.Set{Sparse: s}.Transpose().Sparse }
