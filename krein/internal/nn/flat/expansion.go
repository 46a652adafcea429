package flat

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// Expansion is the push-forward of Lemma 2: σ(Σⱼ uⱼ) = Σᵢ γᵢφᵢ(u), where σ(t) = Σ aₙtⁿ is cut after its last
// coefficient. The index i runs over the multisets of slots whose size n has aₙ ≠ 0: the smaller first, and
// those of one size in lexicographic order.
type Expansion struct {
	slots int
	a     []float64 // without trailing zeros
	start []int     // the multisets of size n are start[n] to start[n+1]
}

// NewExpansion returns the expansion over the given number of slots. CountExpansion tells first whether it fits.
func NewExpansion(slots int, a []float64) Expansion {
	for len(a) > 0 && a[len(a)-1] == 0 {
		a = a[:len(a)-1]
	}
	e := Expansion{slots, a, make([]int, len(a)+1)}
	for n, coefficient := range a {
		e.start[n+1] = e.start[n]
		if coefficient != 0 {
			e.start[n+1] += multisets(slots, n)
		}
	}
	return e
}

// multisets returns C(slots + size − 1, size).
func multisets(slots, size int) int {
	count := 1.0
	for k := 1; k <= size; k++ {
		count = math.Round(count * float64(slots+k-1) / float64(k))
	}
	return int(count)
}

// Len returns the number of multisets.
func (e Expansion) Len() int {
	if e.start == nil {
		return 0
	}
	return e.start[len(e.a)]
}

// fold gives each multiset a value, built up from that of the empty one by adding slots in ascending order. add
// is told the size reached and how many copies of the slot the multiset then holds.
func fold[T any](
	ctx context.Context, e Expansion, dst []T, empty T, add func(value T, slot, size, copies int) T,
) error {
	const checkEvery = 1 << 16
	next := slices.Clone(e.start)
	var (
		visited int
		err     error
		visit   func(value T, size, last, copies int)
	)
	visit = func(value T, size, last, copies int) {
		if e.a[size] != 0 {
			dst[next[size]] = value
			next[size]++
		}
		if visited++; visited%checkEvery == 0 {
			err = ctx.Err()
		}
		for slot := last; size+1 < len(e.a) && slot < e.slots && err == nil; slot++ {
			visit(add(value, slot, size+1, copies+1), size+1, slot, copies+1)
			copies = 0
		}
	}
	if len(e.a) > 0 {
		visit(empty, 0, 0, 0)
	}
	return ctx.Err()
}

// Features sets dstᵢ = φᵢ(u) = Πⱼ uⱼ^iⱼ.
func (e Expansion) Features(ctx context.Context, dst, u []float64) error {
	return fold(ctx, e, dst, 1, func(product float64, slot, _, _ int) float64 { return product * u[slot] })
}

// Metric returns γ ⊙ φ(μ), where γᵢ = a_|i| · |i|! / Πⱼ iⱼ!.
func (e Expansion) Metric(ctx context.Context, mu []float64) ([]float64, error) {
	g := make([]float64, e.Len())
	err := fold(ctx, e, g, 1, func(product float64, slot, size, copies int) float64 {
		return product * float64(size) / float64(copies) * mu[slot]
	})
	for n, coefficient := range e.a {
		floats.Scale(coefficient, g[e.start[n]:e.start[n+1]])
	}
	return g, err
}

// Slots returns the members of multiset i in ascending order.
func (e Expansion) Slots(i int) []int {
	size := 0
	for i >= e.start[size+1] {
		size++
	}
	i -= e.start[size]
	members, slot := make([]int, size), 0
	for k := range members {
		// The multisets that go on from slot with the remaining size end with those that go on from a later slot.
		remaining := size - k
		after := multisets(e.slots-slot, remaining) - i
		slot += sort.Search(e.slots-1-slot, func(skip int) bool {
			return multisets(e.slots-slot-skip-1, remaining) < after
		})
		members[k] = slot
		i = multisets(e.slots-slot, remaining) - after
	}
	return members
}
