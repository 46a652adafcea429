package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// What Column.Find gives for a cell that is none of the categories.
const (
	Blank  = -1
	Unseen = -2
)

// Spelling is what is left of a category without its case and a final full stop.
func Spelling(name string) string {
	if len(name) == 1 {
		return name // a and A are different letters
	}
	return strings.ToLower(strings.TrimSuffix(norm.NFKC.String(name), "."))
}

// Categories returns the distinct texts among the rows of positive weight, and the weight of each. They are sorted, by
// size if they are all numbers.
func (c *Column) Categories(d *Set) (categories []string, weights []float64) {
	byCode, byNumber := make([]float64, len(c.Words)), map[float64]float64{}
	for i := range d.Len() {
		if code := c.Code(i); code != NoWord {
			byCode[code] += d.Weight(i)
		} else if v := c.Number(i); !math.IsNaN(v) {
			byNumber[v] += d.Weight(i)
		}
	}
	byText := map[string]float64{}
	for v, weight := range byNumber {
		byText[LabelText(nil, v)] = weight
	}
	for code, weight := range byCode {
		byText[c.Words[code].Text] += weight
	}
	maps.DeleteFunc(byText, func(_ string, weight float64) bool { return weight == 0 })
	categories = slices.Sorted(maps.Keys(byText))
	if !slices.ContainsFunc(categories, func(text string) bool { return math.IsNaN(numberIn(text)) }) {
		slices.SortStableFunc(categories, func(a, b string) int { return cmp.Compare(numberIn(a), numberIn(b)) })
	}
	for _, text := range categories {
		weights = append(weights, byText[text])
	}
	return categories, weights
}

// numberIn returns the number that a category spells. It is NaN for a word, and for a code with more digits than a
// float64 tells apart.
func numberIn(text string) float64 {
	v, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || math.Abs(v) >= 1e15 {
		return math.NaN()
	}
	return v
}

// Find returns the place of each of the n cells among the categories, or Blank or Unseen. A cell that is not there as
// it is written may still match a single category by its Spelling or as a number: "Red" is "red", and 7 is "007".
func (c *Column) Find(categories []string, n int) []int32 {
	byText := places(categories)
	bySpelling, byNumber := places(lists.Map(categories, Spelling)), places(lists.Map(categories, numberIn))
	find := func(text string) int32 {
		k, found := byText[text]
		if !found {
			k, found = bySpelling[Spelling(text)]
		}
		if !found {
			k, found = byNumber[numberIn(text)]
		}
		if !found || k == repeated {
			return Unseen
		}
		return int32(k)
	}
	found, ofWord := make([]int32, n), slices.Repeat([]int32{Blank}, len(c.Words))
	for i := range found {
		switch code := c.Code(i); {
		case code != NoWord:
			if ofWord[code] == Blank {
				ofWord[code] = find(c.Words[code].Text)
			}
			found[i] = ofWord[code]
		case c.IsBlank(i):
			found[i] = Blank
		default:
			found[i] = find(c.Text(i))
		}
	}
	return found
}
