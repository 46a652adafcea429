package krein

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Classes returns the distinct values of [Data.Y], ascending.
func (d *Data) Classes() []float64 { return sortedSet(d.y) }

// ClassNames returns the text of each of [Data.Classes].
func (d *Data) ClassNames() []string { return d.classSet(d.Classes()).texts() }

// classSet is the classes that a model knows, in sorted order. It is empty in regression.
type classSet struct {
	Values []float64 `json:"values,omitempty"`
	Names  []string  `json:"names,omitempty"` // one a value, for text labels only
}

func (d *Data) classSet(values []float64) classSet {
	classes := classSet{Values: values}
	for k := 0; d.labels != nil && k < len(values); k++ {
		classes.Names = append(classes.Names, d.labels[int(values[k])])
	}
	return classes
}

// classify returns the classes of training data, at least two, and the number of each row's class.
// A class counts only if it has a row of positive weight; rows of any other get the number −1.
func (d *Data) classify() (classSet, []int, error) {
	if err := d.checkLabelled(); err != nil {
		return classSet{}, nil, err
	}
	var counted []float64
	for i, y := range d.y {
		if d.weight(i) > 0 {
			counted = append(counted, y)
		}
	}
	classes := d.classSet(sortedSet(counted))
	switch count := len(classes.Values); {
	case count == 1:
		return classes, nil, fmt.Errorf("the data has only one class, %s: a classifier needs rows of at least two", classes.texts()[0])
	case count > 10 && slices.ContainsFunc(classes.Values, fractional):
		return classes, nil, fmt.Errorf("the labels take %d values, not all whole, so they look like measurements: "+
			"use a regression method, or make them classes with WithTextLabels", count)
	}
	index := make([]int, len(d.y))
	for i, y := range d.y {
		var found bool
		if index[i], found = slices.BinarySearch(classes.Values, y); !found {
			index[i] = -1
		}
	}
	return classes, index, nil
}

// texts returns each class's name, or its number written out.
func (c classSet) texts() []string {
	if c.Names != nil {
		return slices.Clone(c.Names)
	}
	var texts []string
	for _, value := range c.Values {
		texts = append(texts, labelText(nil, value))
	}
	return texts
}

// scoreColumns returns the width of a prediction's scores.
func (c classSet) scoreColumns() int {
	if len(c.Values) <= 2 {
		return 1
	}
	return len(c.Values)
}

// codedAs renumbers text classes as data numbers them, so that predictions compare with its Y.
// Classes that data lacks are numbered after its own.
func (c classSet) codedAs(data *Data) classSet {
	if c.Names == nil || data.labels == nil {
		return c
	}
	c.Values = make([]float64, len(c.Names))
	unused := len(data.labels)
	for k, name := range c.Names {
		at, found := slices.BinarySearch(data.labels, name)
		if !found {
			at, unused = unused, unused+1
		}
		c.Values[k] = float64(at)
	}
	return c
}

// check reports classes, read from a file, that no fit gives.
func (c classSet) check() error {
	if len(c.Values) == 1 || c.Names != nil && len(c.Names) != len(c.Values) || !slices.Equal(c.Values, sortedSet(c.Values)) {
		return errors.New("the classes are not a sorted list of two or more")
	}
	return nil
}

// labelText writes out the label y, which indexes names if there are any.
func labelText(names []string, y float64) string {
	switch {
	case names != nil:
		return names[int(y)]
	case y == 0:
		return "0" // not "-0"
	case !fractional(y) && math.Abs(y) < 1e15:
		return strconv.FormatFloat(y, 'f', 0, 64)
	}
	return strconv.FormatFloat(y, 'g', -1, 64)
}

func fractional(v float64) bool { return v != math.Trunc(v) }

func sortedSet[T cmp.Ordered](values []T) []T {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return slices.Clone(slices.Compact(sorted))
}
