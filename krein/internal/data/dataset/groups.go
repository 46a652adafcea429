package dataset

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// group is some rows that stay together, with how many of them each stratum has.
type group struct {
	rows   []int
	strata []int // ascending
	counts []float64
}

// DivideGroups returns a part for each row, such that no group is split and part k has about the fraction shares[k]
// of each class. It places the groups one by one, large ones first and otherwise at random, each where it adds least
// to Σ count²/(share·total²) over the parts and classes.
func (d *Set) DivideGroups(shares []float64, seed uint64) ([]int, error) {
	groups, totals := d.groups()
	if len(groups) < len(shares) {
		return nil, fmt.Errorf("%s cannot be divided into %d parts, as a group stays whole: "+
			"use fewer folds, or more groups",
			words.Plural(len(groups), "group"), len(shares))
	}
	Random(seed).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	magnitude := func(g group) int { return bits.Len(uint(len(g.rows))) }
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(magnitude(b), magnitude(a)) })

	partOf, sizes, counts := make([]int, d.Len()), make([]int, len(shares)), linalg.New(len(shares), len(totals))
	empty := len(shares)
	for placed, g := range groups {
		best, leastCost := 0, math.Inf(1)
		for part, share := range shares {
			if sizes[part] > 0 && empty == len(groups)-placed { // the groups left are needed for the empty parts
				continue
			}
			cost := 0.0
			for k, stratum := range g.strata {
				count, total := g.counts[k], totals[stratum]
				cost += count * (2*counts.At(part, stratum) + count) / (share * total * total)
			}
			if cost < leastCost || cost == leastCost && sizes[part] < sizes[best] {
				best, leastCost = part, cost
			}
		}
		if sizes[best] == 0 {
			empty--
		}
		sizes[best] += len(g.rows)
		for k, stratum := range g.strata {
			counts.Row(best)[stratum] += g.counts[k]
		}
		for _, i := range g.rows {
			partOf[i] = best
		}
	}
	return partOf, nil
}

// groups lists the groups by name, and counts the rows of each stratum. Measured labels make one stratum.
func (d *Set) groups() (groups []group, totals []float64) {
	const mostStrata = 100
	names, labels := lists.SortedSet(d.Groups), lists.SortedSet(d.Y)
	if len(labels) > mostStrata || slices.ContainsFunc(labels, Fractional) {
		labels = nil
	}
	groups, totals = make([]group, len(names)), make([]float64, max(1, len(labels)))
	for i, name := range d.Groups {
		stratum := 0
		if len(labels) > 0 {
			stratum, _ = slices.BinarySearch(labels, d.Y[i])
		}
		number, _ := slices.BinarySearch(names, name)
		g := &groups[number]
		k, found := slices.BinarySearch(g.strata, stratum)
		if !found {
			g.strata, g.counts = slices.Insert(g.strata, k, stratum), slices.Insert(g.counts, k, 0)
		}
		g.rows = append(g.rows, i)
		g.counts[k]++
		totals[stratum]++
	}
	return groups, totals
}
