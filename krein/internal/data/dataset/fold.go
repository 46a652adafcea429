package dataset

import "github.com/kreinlab/kreinlab/krein/internal/base/lists"

// ForFolds returns d with its classes and row numbers noted, so that every fold taken from it knows them.
func (d *Set) ForFolds() *Set {
	noted := *d
	if noted.FoldClasses == nil {
		noted.FoldClasses = d.CountedLabels()
	}
	if noted.Source == nil {
		noted.Source, noted.SourceRows = d.AllRows(), d.Len()
	}
	return &noted
}

// CountedLabels returns the distinct labels of the rows of positive weight, ascending.
func (d *Set) CountedLabels() []float64 { return lists.SortedSet(lists.Pick(d.Y, d.CountedRows())) }

// KnownClasses returns the classes that are present or, in a fold, those of the data that was divided.
func (d *Set) KnownClasses(present Classes) Classes {
	if d.FoldClasses == nil {
		return present
	}
	return d.named(d.FoldClasses)
}
