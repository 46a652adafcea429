// Package lists builds slices from functions, and selects from them by lists of indices.
package lists

import (
	"cmp"
	"slices"
)

// Span returns from, from+1, …, to−1.
func Span(from, to int) []int {
	span := make([]int, to-from)
	for i := range span {
		span[i] = from + i
	}
	return span
}

// Pick returns values[i] for each i in which, or nil if values is nil.
func Pick[T any](values []T, which []int) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(which))
	for k, i := range which {
		picked[k] = values[i]
	}
	return picked
}

// SortedSet returns the distinct values, ascending.
func SortedSet[T cmp.Ordered](values []T) []T {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return slices.Clone(slices.Compact(sorted))
}

// AllBelow reports whether every index is from 0 to size−1.
func AllBelow(indices []int, size int) bool {
	return !slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= size })
}

// Make returns item(0), …, item(n−1).
func Make[T any](n int, item func(i int) T) []T {
	made := make([]T, n)
	for i := range made {
		made[i] = item(i)
	}
	return made
}

// Map converts each item of a list. Nil stays nil.
func Map[A, B any](list []A, convert func(A) B) []B {
	if list == nil {
		return nil
	}
	return Make(len(list), func(i int) B { return convert(list[i]) })
}

// TryMap converts each item of a list, and stops at the first error.
func TryMap[A, B any](list []A, convert func(A) (B, error)) (converted []B, err error) {
	converted = make([]B, len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		converted[i], err = convert(list[i])
	}
	return converted, err
}

// Where returns the indices below n that pass a test, ascending. It is never nil.
func Where(n int, passes func(i int) bool) []int {
	return slices.DeleteFunc(Span(0, n), func(i int) bool { return !passes(i) })
}

// Order returns the indices below n, sorted by compare. Equal ones keep their order.
func Order(n int, compare func(i, j int) int) []int {
	order := Span(0, n)
	slices.SortStableFunc(order, compare)
	return order
}

// Resize gives scratch space a length, with any contents, and returns it.
func Resize[T any](scratch *[]T, length int) []T {
	if cap(*scratch) < length {
		*scratch = make([]T, length)
	}
	*scratch = (*scratch)[:length]
	return *scratch
}

// Sum adds the values in order. Unlike floats.Sum, it rounds alike on every processor.
func Sum[T int | float64](values []T) (sum T) {
	for _, v := range values {
		sum += v
	}
	return sum
}
