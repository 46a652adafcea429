package search

import (
	"slices"
	"testing"
)

func TestAFoldHoldsOutItsRows(t *testing.T) {
	train, test := Fold{[]int{1, 0, 1, 2}, 1}.HoldOut()
	if !slices.Equal(train, []int{1, 3}) || !slices.Equal(test, []int{0, 2}) {
		t.Errorf("fold 1 trains on %v and tests on %v", train, test)
	}
}

func TestAFoldTakesAMissingClassFromTheOthers(t *testing.T) {
	got := FoldScores([]Terms{{"a": 1, "b": 0}, {"a": 0.5}, {"a": 1, "b": 0.5}})
	if want := []float64{0.5, 0.375, 0.75}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
