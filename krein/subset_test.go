package krein_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

func ExampleData_Append() {
	old := krein.Must(krein.FromRows([][]float64{{1, 2}, {3, 4}, {5, 6}}, nil)).
		WithNames("a", "b").WithTextLabels([]string{"no", "yes", "no"})
	more := krein.Must(krein.FromRows([][]float64{{8, 7}}, nil)).
		WithNames("b", "a").WithTextLabels([]string{"maybe"}).WithWeights([]float64{3})
	all := old.Without(0).Append(more)
	fmt.Println(mat.Col(nil, 0, all.X()), all.Labels(), all.Y(), all.Weights(), all.HasTextLabels())
	// Output: [3 5 7] [yes no maybe] [2 1 0] [1 1 3] true
}

func TestAppendWidensSparseFiles(t *testing.T) {
	read := func(text string) *krein.Data {
		path := filepath.Join(t.TempDir(), "rows.txt")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return krein.Must(krein.Read(path).Load())
	}
	narrow, wide := read("1 1:2\n-1 2:3\n"), read("1 3:4\n")
	dense := krein.Must(krein.FromRows([][]float64{{0, 0, 4}}, []float64{1}))
	want := mat.NewDense(3, 3, []float64{2, 0, 0, 0, 3, 0, 0, 0, 4})
	for name, got := range map[string]*krein.Data{
		"narrow, wide": narrow.Append(wide), "wide, narrow": wide.Append(narrow).Rows(1, 2, 0),
		"narrow, dense": narrow.Append(dense), "dense, narrow": dense.Append(narrow).Rows(1, 2, 0),
	} {
		if got.Err() != nil || !mat.Equal(got.X(), want) || !slices.Equal(got.Y(), []float64{1, -1, 1}) {
			t.Errorf("%s: %v\n%v", name, got, got.X())
		}
	}
}

func TestBadEditsAreRefused(t *testing.T) {
	moons, iris := krein.Moons(3, 0, 1), krein.Iris()
	gram := krein.Must(krein.FromGram(mat.NewSymDense(2, []float64{1, 0, 0, 1}), []float64{0, 1}))
	for want, err := range map[string]error{
		"Without(3)":            moons.Without(3).Err(),
		"none of the 3 rows":    moons.Without(2, 0, 1, 0).Err(),
		"cannot grow":           gram.Append(gram).Err(),
		"only one of the two":   moons.Append(moons.WithLabels(nil)).Err(),
		"text labels":           moons.Append(iris.Columns(0, 1)).Err(),
		"(1 column)":            moons.Append(moons.Columns(0)).Err(),
		"other features (sepal": iris.Columns(0, 1).Append(iris).Err(),
		"the data is nil":       moons.Append(nil).Err(),
		"row 1 has 1 feature":   errorOf(krein.FromRows([][]float64{{1, 2}, {3}}, nil)),
		"the data is empty":     errorOf(krein.FromRows(nil, nil)),
	} {
		expectError(t, err, want)
	}
}
