package gram

import (
	"context"
	"slices"
	"sync"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// pairTable holds a measure on the samples of a dataset.Pool. It grows by whole columns, since a fold that compares
// its training rows with a sample goes on to compare its test rows too. No pair is computed twice, and a Nyström
// method pays only for its landmarks' columns.
type pairTable struct {
	mu      sync.Mutex // held while columns are computed, on every core
	self    []float64
	columns [][]float64 // nil until computed, and then never changed
}

// bindPooled returns a measure's Term from the table of the pool that x and z belong to. It returns nil if there is no
// such pool, or no room in it.
func (k Kernel) bindPooled(ctx context.Context, x, z Samples) (Term, error) {
	pool, rows := dataset.PoolOf(x)
	other, cols := dataset.PoolOf(z)
	if pool == nil || pool != other || k.lazy {
		return nil, nil //nolint:nilnil // the caller computes the entries itself
	}
	table, all := dataset.Table[pairTable](pool, k.key()), pool.Samples()
	table.mu.Lock()
	defer table.mu.Unlock()
	if table.columns == nil {
		if err := table.start(ctx, k, all); err != nil {
			return nil, err
		}
	}
	missing := slices.DeleteFunc(lists.SortedSet(cols), table.has)
	if k.Disk != nil && len(missing) > 0 { // one file then serves every split of these samples
		missing = slices.DeleteFunc(lists.Span(0, all.Len()), table.has)
	}
	if !pool.Reserve(limit.Floats(len(missing), all.Len())) {
		return nil, nil //nolint:nilnil // as above
	}
	if err := table.add(ctx, k, all, missing); err != nil {
		return nil, err
	}
	self := diagonals{lists.Pick(table.self, rows), lists.Pick(table.self, cols)}
	return tableTerm{lists.Pick(table.columns, cols), rows, self}, nil
}

func (t *pairTable) start(ctx context.Context, k Kernel, all Samples) (err error) {
	if err := k.checkMeasure(all, all); err != nil {
		return err
	}
	t.self, err = k.selfMeasures(ctx, all)
	if err == nil {
		t.columns = make([][]float64, all.Len())
	}
	return err
}

func (t *pairTable) has(sample int) bool { return t.columns[sample] != nil }

// add computes the columns of the missing samples, which are sorted.
func (t *pairTable) add(ctx context.Context, k Kernel, all Samples, missing []int) error {
	if len(missing) == 0 {
		return nil
	}
	rest := lists.Where(all.Len(), func(i int) bool {
		_, isMissing := slices.BinarySearch(missing, i)
		return !isMissing && !t.has(i)
	})
	added := all.Take(missing)
	among, err := k.measureAll(ctx, added, added)
	if err != nil {
		return err
	}
	across, err := k.measureAll(ctx, added, all.Take(rest))
	if err != nil {
		return err
	}
	columns := linalg.New(len(missing), all.Len())
	for c, sample := range missing {
		column := columns.Row(c)
		for i, known := range t.columns {
			if known != nil {
				column[i] = known[sample]
			}
		}
		for at, i := range missing {
			column[i] = among.At(c, at)
		}
		for at, i := range rest {
			column[i] = across.At(c, at)
		}
	}
	for c, sample := range missing {
		t.columns[sample] = columns.Row(c)
	}
	return nil
}

// tableTerm reads some rows of some columns of a pairTable.
type tableTerm struct {
	cols [][]float64
	rows []int
	diagonals
}

func (t tableTerm) fill(_ context.Context, dst linalg.Matrix, rows []int, c0 int) {
	rows = compose(t.rows, rows)
	for j, column := range t.cols[c0 : c0+dst.Cols] {
		for i, row := range rows {
			dst.Set(i, j, column[row])
		}
	}
}

func (t tableTerm) columns(cols []int) Term {
	t.cols, t.right = lists.Pick(t.cols, cols), take(t.right, cols)
	return t
}
