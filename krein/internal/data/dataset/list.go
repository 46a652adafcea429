package dataset

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/pairwise"
)

// MaxLength is the most letters, time steps or points that one sample may have. Comparing two takes time in
// proportion to the product of their lengths.
const MaxLength = pairwise.MaxLength

// List is the Samples that are whole objects, with no columns. K says what they are.
type List[T any, K listKind[T]] struct {
	Items []T
	member
}

// The kinds of List.
type (
	// Strings holds valid UTF-8, whose letters are its code points.
	Strings = List[string, stringKind]
	// Series holds matrices of time × channels, with no gaps between their rows.
	Series = List[linalg.Matrix, seriesKind]
	// PointSets holds matrices of points × coordinates, with no gaps between their rows.
	PointSets = List[linalg.Matrix, pointSetKind]
	// Values holds a user's own values, which only a user's function can compare.
	Values = List[any, valueKind]
)

// listKind is what differs between the kinds of List. It has no state.
type listKind[T any] interface {
	names() (noun, advice string)
	describe(items []T) string
	// compatible returns an error if an item cannot be compared with one that is known.
	compatible(item, known T) error
}

// Len implements Samples.
func (l *List[T, K]) Len() int { return len(l.Items) }

// Width implements Samples.
func (*List[T, K]) Width() int { return 0 }

// Take implements Samples.
func (l *List[T, K]) Take(which []int) Samples {
	return &List[T, K]{lists.Pick(l.Items, which), l.take(which)}
}

// Append implements Samples.
func (l *List[T, K]) Append(_, more *Set) (Samples, error) {
	other, err := l.match(more.Samples)
	if err != nil {
		return nil, err
	}
	return &List[T, K]{Items: slices.Concat(l.Items, other.Items)}, nil
}

// Match implements Samples.
func (l *List[T, K]) Match(_ Inputs, data *Set) (Samples, error) { return l.match(data.Samples) }

func (l *List[T, K]) match(samples Samples) (*List[T, K], error) {
	other, err := As[*List[T, K]](samples)
	if err != nil || l.Len() == 0 || other.Len() == 0 {
		return other, err
	}
	var kind K
	return other, kind.compatible(other.Items[0], l.Items[0])
}

// Kind implements Samples.
func (*List[T, K]) Kind() (noun, advice string) {
	var kind K
	return kind.names()
}

func (l *List[T, K]) String() string {
	var kind K
	return kind.describe(l.Items)
}

func (l *List[T, K]) joining(m member) Samples { return &List[T, K]{l.Items, m} }

// NewStrings takes over the strings. It is an error if one is not UTF-8 or is too long.
func NewStrings(items []string) (*Strings, error) {
	for i, s := range items {
		if !utf8.ValidString(s) {
			return nil, fmt.Errorf("string %d (counted from 0) is not UTF-8: convert it from its encoding", i)
		}
		if err := checkLength("string", i, utf8.RuneCountInString(s), "letters"); err != nil {
			return nil, err
		}
	}
	return &Strings{Items: items}, nil
}

// NewSeries takes over matrices of time × channels. It is an error if one is empty, too long or not finite, or if
// their channels differ.
func NewSeries(items []linalg.Matrix) (*Series, error) {
	return newMatrices[seriesKind](items, "series", "time step", "channel")
}

// AsSeries is As for series, with the remedy for rows of features.
func AsSeries(samples Samples) (*Series, error) {
	if _, isVectors := samples.(*Vectors); isVectors {
		return nil, errors.New("the data holds features, but series are needed here: convert its rows by AsSeries")
	}
	return As[*Series](samples)
}

// NewPointSets is NewSeries for matrices of points × coordinates.
func NewPointSets(items []linalg.Matrix) (*PointSets, error) {
	return newMatrices[pointSetKind](items, "point set", "point", "coordinate")
}

func newMatrices[K listKind[linalg.Matrix]](
	items []linalg.Matrix, noun, row, column string,
) (*List[linalg.Matrix, K], error) {
	for i, m := range items {
		if m.Rows == 0 || m.Cols == 0 {
			return nil, fmt.Errorf("%s %d (counted from 0) is empty: give it at least one %s, or remove it",
				noun, i, row)
		}
		if m.Cols != items[0].Cols {
			return nil, fmt.Errorf("%s %d has %s but %[1]s 0 has %[4]d: "+
				"give each a row for each %s and a column for each %s",
				noun, i, words.Plural(m.Cols, column), items[0].Cols, row, column)
		}
		if err := checkLength(noun, i, m.Rows, row+"s"); err != nil {
			return nil, err
		}
		if r, c, found := m.NonFinite(); found {
			return nil, fmt.Errorf("%s %d has %v at %s %d, %s %d (counted from 0): fill the gap, or remove that %[4]s",
				noun, i, m.At(r, c), row, r, column, c)
		}
		if m.Stride != m.Cols {
			items[i] = m.Clone()
		}
	}
	return &List[linalg.Matrix, K]{Items: items}, nil
}

func checkLength(noun string, i, length int, unit string) error {
	if length <= MaxLength {
		return nil
	}
	return fault.New(fault.ErrTooLarge, "%s %d (counted from 0) has %s %s, and the limit is %s: "+
		"cut it into pieces, or thin it out", noun, i, words.Count(length), unit, words.Count(MaxLength))
}

type stringKind struct{}

func (stringKind) names() (noun, advice string) {
	return "strings", "compare them by a kernel such as krein.Levenshtein().Gaussian(gamma) or krein.LocalAlignment"
}

func (stringKind) describe(items []string) string {
	return words.Plural(len(items), "string") + describeLengths(items, utf8.RuneCountInString, "letter")
}

func (stringKind) compatible(_, _ string) error { return nil }

type seriesKind struct{}

func (seriesKind) names() (noun, advice string) {
	return "series", "compare them by a kernel such as krein.DTW(window).Gaussian(gamma), or convert them by AsFeatures"
}

func (seriesKind) describe(items []linalg.Matrix) string {
	return words.Count(len(items)) + " series" + describeShapes(items, "time step", "channel")
}

func (seriesKind) compatible(item, known linalg.Matrix) error {
	return sameColumns(item, known, "series", "time step", "channel")
}

type pointSetKind struct{}

func (pointSetKind) names() (noun, advice string) {
	return "point sets", "compare them by a kernel such as krein.ModifiedHausdorff().Gaussian(gamma)"
}

func (pointSetKind) describe(items []linalg.Matrix) string {
	return words.Plural(len(items), "point set") + describeShapes(items, "point", "coordinate")
}

func (pointSetKind) compatible(item, known linalg.Matrix) error {
	return sameColumns(item, known, "point sets", "point", "coordinate")
}

type valueKind struct{}

func (valueKind) names() (noun, advice string) {
	return "Go values", "compare them by a function of your own, with krein.DistanceFunc or krein.SimilarityFunc"
}

func (valueKind) describe(items []any) string {
	if len(items) == 0 {
		return "0 values"
	}
	return fmt.Sprintf("%s of type %T", words.Plural(len(items), "value"), items[0])
}

// compatible leaves the types to the user's function, which may take an interface.
func (valueKind) compatible(_, _ any) error { return nil }

func sameColumns(item, known linalg.Matrix, noun, row, column string) error {
	if item.Cols == known.Cols {
		return nil
	}
	return fmt.Errorf("the new %s have %s but the others have %d: give a row for each %s and the same %ss as columns",
		noun, words.Plural(item.Cols, column), known.Cols, row, column)
}

func describeShapes(items []linalg.Matrix, row, column string) string {
	if len(items) == 0 {
		return ""
	}
	length := func(m linalg.Matrix) int { return m.Rows }
	return describeLengths(items, length, row) + " × " + words.Plural(items[0].Cols, column)
}

// describeLengths writes, say, " of 11 to 183 letters".
func describeLengths[T any](items []T, length func(T) int, unit string) string {
	if len(items) == 0 {
		return ""
	}
	least, most := MaxLength, 0
	for _, item := range items {
		least, most = min(least, length(item)), max(most, length(item))
	}
	if least == most {
		return " of " + words.Plural(most, unit)
	}
	return fmt.Sprintf(" of %s to %s %ss", words.Count(least), words.Count(most), unit)
}
