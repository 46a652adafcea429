package classics

import (
	"maps"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// The sizes and the classes' counts are those that the sets' makers give.
func TestSetsHaveTheirPublishedShapes(t *testing.T) {
	for name, want := range map[string]struct {
		rows, features int
		counts         []int // ascending
	}{
		"iris":          {150, 4, []int{50, 50, 50}},
		"wine":          {178, 13, []int{48, 59, 71}},
		"breast_cancer": {569, 30, []int{212, 357}},
		"digits":        {1797, 64, []int{174, 177, 178, 179, 180, 181, 181, 182, 182, 183}},
	} {
		table, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		if table.X.Rows != want.rows || table.X.Cols != want.features || len(table.Names) != want.features {
			t.Errorf("%s is %d × %d, with %d names", name, table.X.Rows, table.X.Cols, len(table.Names))
		}
		counts := map[string]int{}
		for _, label := range table.Labels {
			counts[label]++
		}
		if got := slices.Sorted(maps.Values(counts)); !slices.Equal(got, want.counts) {
			t.Errorf("%s has the classes %v, want the counts %v", name, counts, want.counts)
		}
	}
	if _, err := Load("tulips"); err == nil {
		t.Error("a set that does not exist was loaded")
	}
}

func TestIrisHasFishersMeans(t *testing.T) {
	table, err := Load("iris")
	if err != nil {
		t.Fatal(err)
	}
	setosa := table.X.RowRange(0, 50).Transpose()
	for j, want := range []float64{5.006, 3.428, 1.462, 0.246} {
		if got := stat.Mean(setosa.Row(j), nil); math.Abs(got-want) > 1e-12 {
			t.Errorf("the mean %s of setosa is %v, want %v", table.Names[j], got, want)
		}
	}
}
