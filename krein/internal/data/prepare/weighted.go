package prepare

import (
	"cmp"
	"slices"
)

// Weighted is a value with its weight.
type Weighted struct{ Value, Weight float64 }

// ByValue orders Weighted values.
func ByValue(a, b Weighted) int { return cmp.Compare(a.Value, b.Value) }

// mean corrects its sum in a second pass, so that the mean of a constant is that constant.
func mean(values []Weighted, total float64) float64 {
	var first, halfError float64
	for _, v := range values {
		first += v.Weight / total * v.Value
	}
	for _, v := range values {
		halfError += v.Weight / total * (v.Value/2 - first/2)
	}
	return first + 2*halfError
}

// distinct sorts the values in place, and merges equal ones.
func distinct(values []Weighted) []Weighted {
	slices.SortFunc(values, ByValue)
	merged := values[:1]
	for _, v := range values[1:] {
		if last := &merged[len(merged)-1]; last.Value == v.Value {
			last.Weight += v.Weight
		} else {
			merged = append(merged, v)
		}
	}
	return merged
}

// WeightedMedian returns the value with half the weight on either side, or the middle of two that share that place up
// to the given rounding. It is 0 if there are no values.
func WeightedMedian(sorted []Weighted, half, rounding float64) float64 {
	below := 0.0
	for k, v := range sorted {
		below += v.Weight
		if below > half+rounding || k == len(sorted)-1 {
			return v.Value
		}
		if below >= half-rounding {
			return v.Value/2 + sorted[k+1].Value/2
		}
	}
	return 0
}
