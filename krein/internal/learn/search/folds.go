// Package search divides rows into folds, and turns the folds' results into scores.
package search

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
)

// Folds says how to divide rows into folds.
type Folds struct {
	Count    int
	Repeats  int // how many times the rows are divided; 0 is once
	Seed     uint64
	Assigned []int // each row's fold, or nil for stratified random folds
}

// Fold is the rows whose entry in Of is Number. The folds of one repeat share Of, and are numbered from 0.
type Fold struct {
	Of     []int
	Number int
}

// HoldOut returns the rows outside the fold, and those in it.
func (f Fold) HoldOut() (train, test []int) {
	for i, number := range f.Of {
		if number == f.Number {
			test = append(test, i)
		} else {
			train = append(train, i)
		}
	}
	return train, test
}

// Divide returns the folds of data's rows, one repeat after another.
func (f Folds) Divide(data *dataset.Set) (folds []Fold, err error) {
	if f.Assigned != nil && f.Repeats > 1 {
		return nil, errors.New("the folds given to Assign would be the same in every repeat: leave out Repeats")
	}
	seed, later := f.Seed, dataset.Random(f.Seed)
	for range max(1, f.Repeats) {
		of, err := f.partition(data, seed)
		if err != nil {
			return nil, err
		}
		for number := range slices.Max(of) + 1 {
			folds = append(folds, Fold{of, number})
		}
		seed = later.Uint64()
	}
	return folds, nil
}

// partition returns each row's fold.
func (f Folds) partition(data *dataset.Set, seed uint64) ([]int, error) {
	n := data.Len()
	switch {
	case f.Assigned != nil:
		of, err := f.assigned(data)
		return of, cmp.Or(err, checkGroupsAreWhole(of, data.Groups))
	case f.Count > n:
		return nil, fmt.Errorf("there are more Folds (%d) than rows (%d): use fewer", f.Count, n)
	case data.Groups != nil:
		return data.DivideGroups(slices.Repeat([]float64{1 / float64(f.Count)}, f.Count), seed)
	}
	of := make([]int, n)
	for at, i := range data.StratifiedOrder(seed) {
		of[i] = at % f.Count
	}
	return of, nil
}

// assigned returns the user's folds. Inside another cross-validation it keeps those of the rows that are left.
func (f Folds) assigned(data *dataset.Set) ([]int, error) {
	if len(f.Assigned) == data.Len() {
		return f.Assigned, nil
	}
	if len(f.Assigned) != data.SourceRows {
		return nil, fmt.Errorf("there are %d folds given to Assign for %d rows: give one for each row",
			len(f.Assigned), cmp.Or(data.SourceRows, data.Len()))
	}
	of := lists.Pick(f.Assigned, data.Source)
	left := lists.SortedSet(of)
	if len(left) < 2 {
		return nil, errors.New("the outer fold leaves only one of the folds given to Assign: assign more folds")
	}
	for i, number := range of {
		of[i], _ = slices.BinarySearch(left, number)
	}
	return of, nil
}

func checkGroupsAreWhole(of []int, groups []string) error {
	folds := map[string]int{}
	for i := range min(len(of), len(groups)) {
		if fold, seen := folds[groups[i]]; seen && fold != of[i] {
			return fmt.Errorf("the folds given to Assign split the group %q: "+
				"give its rows one fold, or drop the groups with WithGroups(nil)", groups[i])
		}
		folds[groups[i]] = of[i]
	}
	return nil
}

// Job fits one recipe to the rows outside a fold, and predicts the rows in it.
type Job struct{ Recipe, Fold int }
