package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// NoWord is the code of a cell that is empty, or is a number in its usual spelling.
const NoWord = -1

// Column is one column of a raw table. Each cell can be read as text and as a number, so that a model reads it as it
// read its training column, whatever the other rows of the file hold.
type Column struct {
	Name string
	// IsText says that the column holds categories. It matters only in training data.
	IsText  bool
	Numbers []float64 // NaN where a cell is not a number; nil if none is
	Codes   []int32   // into Words, or NoWord; nil if every code would be that
	Words   []Word    // may repeat, and may have no rows
	// Doubt, if set, is why the words cannot be taken for categories as they are.
	Doubt string
}

// Word is the text of a cell.
type Word struct {
	Text string
	// IsGap marks text such as "None", which is a missing value among numbers but a value among categories.
	IsGap bool
}

// TextColumn returns the column of the given categories, of which the empty ones are missing.
func TextColumn(name string, texts []string) Column {
	c := Column{Name: name, IsText: true, Codes: make([]int32, len(texts))}
	codes := map[string]int32{"": NoWord}
	for i, text := range texts {
		code, known := codes[text]
		if !known {
			code = int32(len(c.Words))
			codes[text], c.Words = code, append(c.Words, Word{Text: text})
		}
		c.Codes[i] = code
	}
	return c
}

// Code returns the code of row i.
func (c *Column) Code(i int) int32 {
	if c.Codes == nil {
		return NoWord
	}
	return c.Codes[i]
}

// Number returns row i, or NaN if it is not a number.
func (c *Column) Number(i int) float64 {
	if c.Numbers == nil {
		return math.NaN()
	}
	return c.Numbers[i]
}

// Text returns row i as text, which is empty if it is missing.
func (c *Column) Text(i int) string {
	switch code, v := c.Code(i), c.Number(i); {
	case code != NoWord:
		return c.Words[code].Text
	case math.IsNaN(v):
		return ""
	default:
		return LabelText(nil, v)
	}
}

// IsBlank reports whether row i is missing even as a category.
func (c *Column) IsBlank(i int) bool { return c.Code(i) == NoWord && math.IsNaN(c.Number(i)) }

// firstWord returns the first row that is neither a number nor missing, or −1.
func (c *Column) firstWord() int {
	for i, code := range c.Codes {
		if code != NoWord && !c.Words[code].IsGap && math.IsNaN(c.Number(i)) {
			return i
		}
	}
	return -1
}

// AsNumbers returns the n cells as numbers, with NaN for the missing. The caller must not change them. It is an error
// if a cell is a word.
func (c *Column) AsNumbers(n int) ([]float64, error) {
	if i := c.firstWord(); i >= 0 {
		return nil, fmt.Errorf("column %q should hold numbers, but row %d (counted from 0) has %.40q: correct it, "+
			"or read the file with MissingMarks(%.40[3]q) or, for training, TextColumns(%[1]q)", c.Name, i, c.Text(i))
	}
	if c.Numbers == nil {
		return slices.Repeat([]float64{math.NaN()}, n), nil
	}
	return c.Numbers, nil
}

// hasGap reports whether a column of numbers lacks one.
func (c *Column) hasGap() bool { return c.Numbers == nil || slices.ContainsFunc(c.Numbers, math.IsNaN) }

func (c *Column) take(which []int) Column {
	taken := *c
	taken.Numbers, taken.Codes = lists.Pick(c.Numbers, which), lists.Pick(c.Codes, which)
	return taken
}

// joinColumns returns the m cells of a and then the n of b.
func joinColumns(a *Column, m int, b *Column, n int) Column {
	joined := Column{
		Name: a.Name, IsText: a.IsText || b.IsText, Doubt: cmp.Or(a.Doubt, b.Doubt),
		Words: slices.Concat(a.Words, b.Words), Numbers: make([]float64, m+n), Codes: make([]int32, m+n),
	}
	for i := range m {
		joined.Numbers[i], joined.Codes[i] = a.Number(i), a.Code(i)
	}
	for i := range n {
		joined.Numbers[m+i], joined.Codes[m+i] = b.Number(i), b.Code(i)
		if b.Code(i) != NoWord {
			joined.Codes[m+i] += int32(len(a.Words))
		}
	}
	return joined
}

// without returns the n cells, with those that are one of the marks, in any letter case, made blank.
func (c *Column) without(marks []string, n int) Column {
	markedWords, markedNumbers := make([]bool, len(c.Words)), map[float64]bool{}
	for _, mark := range marks {
		for code, word := range c.Words {
			markedWords[code] = markedWords[code] || strings.EqualFold(word.Text, mark)
		}
		if v, err := strconv.ParseFloat(mark, 64); err == nil {
			markedNumbers[v] = true
		}
	}
	cleared := c.take(lists.Span(0, n))
	for i := range n {
		if code := c.Code(i); code != NoWord && markedWords[code] {
			cleared.Codes[i] = NoWord
		} else if code != NoWord || !markedNumbers[c.Number(i)] {
			continue
		}
		if cleared.Numbers != nil {
			cleared.Numbers[i] = math.NaN()
		}
	}
	return cleared
}
