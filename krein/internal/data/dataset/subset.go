package dataset

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// Random returns the generator that a user's seed stands for.
func Random(seed uint64) *rand.Rand { return rand.New(RandomSource(seed)) }

// RandomSource returns the state of that generator, for a caller that has to copy it.
func RandomSource(seed uint64) *rand.PCG {
	const stream = 0x9e3779b97f4a7c15
	return rand.NewPCG(seed, stream)
}

// Rows returns the given samples. Of a Gram matrix it slices both axes.
func (d *Set) Rows(which []int) *Set {
	taken := *d
	taken.Samples, taken.Y, taken.Weights = d.Samples.Take(which), lists.Pick(d.Y, which), lists.Pick(d.Weights, which)
	taken.RowTags = d.pick(which)
	if d.Outputs.Count > 0 {
		taken.TargetValues = d.TargetValues.Take(which, nil)
	}
	if stored := d.Gram(); stored != nil && stored.Square {
		taken.Names = lists.Pick(d.Names, which)
	}
	return &taken
}

// Columns returns the given columns of vectors or of a raw table.
func (d *Set) Columns(which []int) *Set {
	if t := d.Table(); t != nil {
		return d.WithSamples(&RawTable{t.Rows, lists.Pick(t.Columns, which)}, lists.Pick(d.Names, which))
	}
	taken := *d
	taken.Samples, taken.Names = NewVectors(d.X().Columns(which)), lists.Pick(d.Names, which)
	taken.OneHot, taken.Numbering, taken.OpenWidth = d.oneHotAmong(which), "", false
	taken.Image = ImageShape{}
	return &taken
}

// Append returns the samples of d and then those of other.
func (d *Set) Append(other *Set) (*Set, error) {
	samples, err := d.Samples.Append(d, other)
	switch {
	case d.Image.Conflicts(other.Image):
		return nil, errors.New("the images differ in shape: read the second folder with Like(the first)")
	case err != nil:
		return nil, err
	case (d.Y == nil) != (other.Y == nil):
		return nil, errors.New("only one of the two has labels: label both, or neither")
	case (d.Text == nil) != (other.Text == nil):
		return nil, errors.New("one has text labels and the other numbers: " +
			"convert one with WithTextLabels or WithLabels")
	}
	joined := *d
	joined.Samples, joined.Y = samples, slices.Concat(d.Y, other.Y)
	if joined.RowTags, err = d.join(other.RowTags); err != nil {
		return nil, err
	}
	if joined.TargetValues, err = d.appendTargets(other); err != nil {
		return nil, err
	}
	joined.OpenWidth = d.OpenWidth && other.OpenWidth
	if d.Weights != nil || other.Weights != nil {
		joined.Weights = slices.Concat(d.EachWeight(), other.EachWeight())
	}
	if d.Text != nil {
		known := lists.SortedSet(slices.Concat(d.Text, other.Text))
		err = joined.SetTextLabelsLike(known, slices.Concat(d.Labels(), other.Labels()))
	}
	return &joined, err
}

// Draw takes count rows at even steps through the stratified order.
func (d *Set) Draw(count int, seed uint64) (rest, drawn []int) {
	n := d.Len()
	for at, i := range d.StratifiedOrder(seed) {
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

// StratifiedOrder returns the rows sorted by label, with ties in random order. Measured labels have few
// ties, so they are sorted only into a few bands, which leaves the seed something to decide.
func (d *Set) StratifiedOrder(seed uint64) []int {
	order := Random(seed).Perm(d.Len())
	if d.Y == nil {
		return order
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(d.Y[i], d.Y[j]) })
	n := d.Len()
	if d.Text == nil && len(lists.SortedSet(d.Y)) > n/2 {
		random := Random(seed + 1)
		for band := range slices.Chunk(order, max(20, n/10)) {
			random.Shuffle(len(band), func(i, j int) { band[i], band[j] = band[j], band[i] })
		}
	}
	return order
}
