package krein

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/gram"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
)

// Rows returns the given samples, counted from 0, in the order given.
//
// Of a Gram matrix it slices both axes. The result remembers the whole matrix, so a model fitted on some of
// its rows can predict any others.
func (d *Data) Rows(which ...int) *Data {
	return d.derive(func(d *Data) error {
		if err := checkIndices("Rows", which, d.Len()); err != nil {
			return err
		}
		if d.gram != nil && d.gram.square {
			d.x, d.names = rows.Set{Dense: d.x.Dense.Take(which, which)}, rows.Pick(d.names, which)
		} else {
			d.x = d.x.Take(which)
		}
		d.gram = d.gram.take(which)
		d.y, d.weights = rows.Pick(d.y, which), rows.Pick(d.weights, which)
		return nil
	})
}

// Columns returns the given features, counted from 0, in the order given.
func (d *Data) Columns(which ...int) *Data {
	return d.derive(func(d *Data) error {
		if d.gram != nil {
			return fmt.Errorf("a Gram matrix has no features for Columns to choose: use Rows, which slices both axes")
		}
		if err := checkIndices("Columns", which, d.Width()); err != nil {
			return err
		}
		d.x, d.names, d.openWidth = takeColumns(d.x, which), rows.Pick(d.names, which), false
		return nil
	})
}

// Split divides the samples at random into training and test rows, each in their original order.
// The split is stratified: each class, or each range of a measured label, is divided in about the same
// proportion. It is an error if either part would be empty.
func (d *Data) Split(testFraction float64, seed uint64) (train, test *Data) {
	if err := d.Err(); err != nil {
		return &Data{err: err}, &Data{err: err}
	}
	count := math.Round(testFraction * float64(d.Len()))
	if !(count >= 1 && count < float64(d.Len())) {
		failed := failedData("Split(%v): give a fraction between 0 and 1 that leaves some of the %d rows on each side", testFraction, d.Len())
		return failed, failed
	}
	trainRows, testRows := d.draw(int(count), seed)
	return d.Rows(trainRows...), d.Rows(testRows...)
}

// Sample returns count samples drawn without replacement, stratified as by [Data.Split], or all of d if it
// has no more.
func (d *Data) Sample(count int, seed uint64) *Data {
	if d.Err() != nil || count >= d.Len() {
		return d
	}
	if count < 1 {
		return failedData("Sample(%d): give 1 or more", count)
	}
	_, drawn := d.draw(count, seed)
	return d.Rows(drawn...)
}

// draw takes count rows at even steps through the stratified order.
func (d *Data) draw(count int, seed uint64) (rest, drawn []int) {
	n := d.Len()
	for at, i := range d.stratifiedOrder(seed) {
		if ((at+1)*count+n/2)/n > (at*count+n/2)/n {
			drawn = append(drawn, i)
		} else {
			rest = append(rest, i)
		}
	}
	slices.Sort(rest)
	slices.Sort(drawn)
	return rest, drawn
}

// stratifiedOrder returns the rows sorted by label, with ties in random order. Measured labels have few
// ties, so they are sorted only into a few bands, which leaves the seed something to decide.
func (d *Data) stratifiedOrder(seed uint64) []int {
	order := newRandom(seed).Perm(d.Len())
	if d.y == nil {
		return order
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(d.y[i], d.y[j]) })
	if n := d.Len(); d.labels == nil && len(d.Classes()) > n/2 {
		random := newRandom(seed + 1)
		for band := range slices.Chunk(order, max(20, n/10)) {
			random.Shuffle(len(band), func(i, j int) { band[i], band[j] = band[j], band[i] })
		}
	}
	return order
}

// newRandom returns the generator that a seed stands for.
func newRandom(seed uint64) *rand.Rand {
	const stream = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(seed, stream))
}

func checkIndices(method string, which []int, size int) error {
	if len(which) == 0 {
		return fmt.Errorf("%s(): choose at least one", method)
	}
	for _, i := range which {
		if i < 0 || i >= size {
			return fmt.Errorf("%s(%d): give numbers from 0 to %d", method, i, size-1)
		}
	}
	return nil
}

func takeColumns(x rows.Set, which []int) rows.Set {
	if x.Sparse == nil {
		return rows.Set{Dense: x.Dense.Take(nil, which)}
	}
	places := make(map[int32][]int32, len(which))
	for k, j := range which {
		places[int32(j)] = append(places[int32(j)], int32(k))
	}
	taken := &rows.Sparse{Cols: len(which), Start: []int{0}}
	for i := range x.Len() {
		columns, _ := x.Sparse.Row(i)
		for _, j := range columns {
			taken.Index = append(taken.Index, places[j]...)
		}
		row := taken.Index[taken.Start[i]:]
		slices.Sort(row)
		for _, k := range row {
			taken.Value = append(taken.Value, x.At(i, which[k]))
		}
		taken.Start = append(taken.Start, len(taken.Index))
	}
	return rows.Set{Sparse: taken}
}

// allRows returns 0, 1, …, Len−1.
func (d *Data) allRows() []int { return gram.Span(0, d.Len()) }
