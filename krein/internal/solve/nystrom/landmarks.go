// Package nystrom fits kernel machines through a few landmark rows Z, working through the others in blocks.
//
// With K_ZZ = UDUᵀ, the features Φ = K_XZ·U·|D|^−½ give K ≈ Φ·sign(D)·Φᵀ, for an indefinite kernel too.
// Every method here is a linear one on Φ, and needs memory for a few matrices of the landmarks' order.
package nystrom

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Uniform draws count of the rows of positive weight without replacement, or takes all. They come sorted.
func Uniform(random *rand.Rand, weights []float64, count int) []int {
	rows := counted(weights)
	count = min(count, len(rows))
	for i := range count {
		j := i + random.IntN(len(rows)-i)
		rows[i], rows[j] = rows[j], rows[i]
	}
	return slices.Sorted(slices.Values(rows[:count]))
}

// counted lists the rows of positive weight.
func counted(weights []float64) []int {
	return lists.Where(len(weights), func(i int) bool { return weights[i] > 0 })
}

// KMeans draws count rows of the square matrix k as k-means++ draws its seeds: each with a probability
// proportional to its weight times its least |K(x,x) + K(z,z) − 2K(x,z)| from those drawn before. The weights
// are positive, and more than count. The rows come sorted.
func KMeans(ctx context.Context, random *rand.Rand, k gram.Source, weights []float64, count int) ([]int, error) {
	n, diagonal := len(weights), k.Diagonal()
	free, odds := slices.Clone(weights), slices.Repeat([]float64{math.Inf(1)}, n)
	drawn, row := make([]int, count), linalg.New(1, n)
	for c := range drawn {
		z := draw(random, odds)
		if z < 0 { // this is the first, or every row left coincides with a landmark
			z = draw(random, free)
		}
		drawn[c], free[z] = z, 0
		if err := k.Fill(ctx, row, drawn[c:c+1]); err != nil {
			return nil, err
		}
		for i, v := range row.Data {
			odds[i] = min(odds[i], free[i]*math.Abs(diagonal[i]/4+diagonal[z]/4-v/2))
		}
	}
	slices.Sort(drawn)
	return drawn, nil
}

// draw returns an index with the given odds, or −1 if none is positive or some are infinite.
func draw(random *rand.Rand, odds []float64) int {
	largest, total, last := slices.Max(odds), 0.0, -1
	if largest == 0 || math.IsInf(largest, 1) {
		return -1
	}
	for _, v := range odds {
		total += v / largest
	}
	left := total * random.Float64()
	for i := 0; i < len(odds) && left >= 0; i++ {
		if odds[i] > 0 {
			left, last = left-odds[i]/largest, i
		}
	}
	return last
}
