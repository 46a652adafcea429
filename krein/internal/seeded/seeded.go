// Package seeded turns the seed of a recipe into random numbers.
package seeded

import "math/rand/v2"

// New returns the generator that a seed stands for.
func New(seed uint64) *rand.Rand {
	const stream = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(seed, stream))
}
