package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// Classes is the classes that a model knows, in the order of their numbers. It is empty in regression.
type Classes struct {
	Values []float64
	Names  []string // one a value, for text labels only
}

// Classes returns the distinct labels.
func (d *Set) Classes() Classes { return d.named(lists.SortedSet(d.Y)) }

func (d *Set) named(values []float64) Classes {
	classes := Classes{Values: values}
	if d.Text != nil {
		classes.Names = labelTexts(d.Text, values)
	}
	return classes
}

// Classify returns the classes of training data, at least two, and the number of each row's class.
// A class counts only if it has a row of positive weight; rows of any other get the number −1.
func (d *Set) Classify() (Classes, []int, error) {
	if err := d.CheckLabelled(); err != nil {
		return Classes{}, nil, err
	}
	classes := d.named(d.CountedLabels())
	count := len(classes.Values)
	switch {
	case count == 1:
		return classes, nil, fmt.Errorf("the data has only one class, %s: a classifier needs rows of at least two",
			classes.Texts()[0])
	case count > 10 && slices.ContainsFunc(classes.Values, Fractional):
		return classes, nil, fmt.Errorf("the labels take %d values, not all whole, so they look like measurements: "+
			"use a regression method, or make them classes with WithTextLabels", count)
	}
	index := make([]int, len(d.Y))
	for i, y := range d.Y {
		at, found := slices.BinarySearch(classes.Values, y)
		if !found {
			at = -1
		}
		index[i] = at
	}
	return classes, index, nil
}

// Texts returns each class's name, or its number written out.
func (c Classes) Texts() []string {
	if c.Names != nil {
		return slices.Clone(c.Names)
	}
	return labelTexts(nil, c.Values)
}

// Find returns the number of the class whose name, or whose number written out, is label. It is −1 if there is none.
func (c Classes) Find(label string) int {
	value, err := strconv.ParseFloat(label, 64)
	if err == nil && c.Names == nil {
		return slices.Index(c.Values, value)
	}
	return slices.Index(c.Names, label)
}

// ScoreColumns returns the width of a prediction's scores.
func (c Classes) ScoreColumns() int {
	if len(c.Values) <= 2 {
		return 1
	}
	return len(c.Values)
}

// CodedAs renumbers text classes as data numbers them, so that predictions compare with its Y.
// Classes that data lacks are numbered after its own.
func (c Classes) CodedAs(data *Set) Classes {
	if c.Names == nil || data.Text == nil {
		return c
	}
	c.Values = make([]float64, len(c.Names))
	number, unused := places(data.Text), len(data.Text)
	for k, name := range c.Names {
		at, found := number[name]
		if !found {
			at, unused = unused, unused+1
		}
		c.Values[k] = float64(at)
	}
	return c
}

// Validate returns an error unless the classes are none, or a sorted list of two or more.
func (c Classes) Validate() error {
	sorted := slices.Equal(c.Values, lists.SortedSet(c.Values))
	if !sorted || len(c.Values) == 1 || c.Names != nil && len(c.Names) != len(c.Values) {
		return errors.New("the classes are not a sorted list of two or more")
	}
	return nil
}

// LabelText writes out the label y, which indexes names if there are any.
func LabelText(names []string, y float64) string {
	switch {
	case names != nil:
		return names[int(y)]
	case y == 0:
		return "0" // not "-0"
	case !Fractional(y) && math.Abs(y) < 1e15:
		return strconv.FormatFloat(y, 'f', 0, 64)
	}
	return strconv.FormatFloat(y, 'g', -1, 64)
}

func labelTexts(names []string, labels []float64) []string {
	return lists.Map(labels, func(y float64) string { return LabelText(names, y) })
}

// Fractional reports whether v is not a whole number.
func Fractional(v float64) bool { return v != math.Trunc(v) }
