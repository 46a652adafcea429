package rows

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
