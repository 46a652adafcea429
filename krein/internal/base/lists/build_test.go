package lists

import (
	"slices"
	"strconv"
	"testing"
)

// Saved records tell nil from empty, and a nil selection stands for all.
func TestNilAndEmptyStayApart(t *testing.T) {
	if Map(nil, strconv.Itoa) != nil || Map([]int{}, strconv.Itoa) == nil {
		t.Error("Map confuses nil with empty")
	}
	if none := Where(3, func(int) bool { return false }); none == nil || len(none) > 0 {
		t.Errorf("Where gives %#v for no index", none)
	}
}

func TestTryMapStopsAtTheFirstError(t *testing.T) {
	if got, err := TryMap([]string{"1", "x", "3"}, strconv.Atoi); err == nil || got[2] != 0 {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestOrderIsStable(t *testing.T) {
	got := Order(40, func(i, j int) int { return i%2 - j%2 })
	if !slices.IsSorted(got[:20]) || !slices.IsSorted(got[20:]) || got[19] != 38 {
		t.Errorf("got %v", got)
	}
}
