package tabular

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

const noLevel = dataset.NoWord

// levels holds a column of text as a code for each row.
type levels struct {
	codes  []int32 // into names, or noLevel where the value is missing
	names  []string
	byCell map[string]int32
	fixed  []string // the reference's values, if the column must line up with one
}

func (r *reader) addLevel(l *levels, cell []byte) (present bool, err error) {
	code, known := l.byCell[string(cell)]
	if !known {
		code, err = r.newLevel(l, cell)
		if err != nil {
			return true, err
		}
	}
	return code != noLevel, input.Append(r.file, &l.codes, code)
}

func (r *reader) newLevel(l *levels, cell []byte) (int32, error) {
	name, err := r.text(cell)
	if err != nil {
		return 0, err
	}
	if l.byCell == nil {
		l.byCell = map[string]int32{}
	}
	code := int32(noLevel)
	if !r.isMissing([]byte(name), false) {
		code, l.names = int32(len(l.names)), append(l.names, name)
	}
	l.byCell[string(cell)] = code
	return code, r.file.Spend(float64(2*len(cell) + 128))
}

// recordOneHot lists the columns that were encoded. Those that follow a reference were chosen by its features' names,
// so it checks that the features are what their names suggest.
func (r *reader) recordOneHot() error {
	for _, c := range r.features {
		values := c.levels.fixed
		switch {
		case c.role != textFeature:
		case values == nil:
			r.table.OneHot = append(r.table.OneHot, c.name)
		case r.Like.AreIndicators != nil && !r.Like.AreIndicators(c.inReference, c.inReference+len(values)):
			return input.Errorf("Like: there is no column %s, and the training data holds other numbers "+
				"than 0 and 1 there, so it is not a value of the column %s: add it to the file",
				input.Quote(r.Like.Names[c.inReference]), input.Quote(c.name))
		}
	}
	return nil
}

// unifyNumbers makes 2 and 2.0 one value in a column of numeric codes, as pandas writes them once one is missing.
func (l *levels) unifyNumbers(style numberStyle) {
	for k, name := range l.names {
		whole, fraction, _ := strings.Cut(name, string(style.point))
		_, err := strconv.Atoi(whole)
		if err == nil && fraction != "" && strings.Trim(fraction, "0") == "" {
			l.names[k] = whole
		}
	}
}

// settle leaves one name for each value that the kept rows hold, and renumbers the codes. Of several
// spellings, that of the reference wins, and then the commonest.
func (r *reader) settle(c *column, reference []string) error {
	l := &c.levels
	if c.role == textFeature {
		l.unifyNumbers(r.numbers)
	}
	count := map[string]int{}
	byCode := make([]int, len(l.names))
	for _, code := range l.codes {
		if code != noLevel {
			byCode[code]++
		}
	}
	for code, n := range byCode {
		if n > 0 {
			count[l.names[code]] += n
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(l.names), func(name string) bool { return count[name] == 0 })
	slices.SortStableFunc(candidates, func(a, b string) int { return count[b] - count[a] })
	chosen, preferred := map[string]string{}, map[string]string{}
	for k, name := range slices.Concat(reference, candidates) {
		if _, done := chosen[name]; done {
			continue
		}
		other, clash := preferred[dataset.Spelling(name)]
		switch {
		case !clash:
			preferred[dataset.Spelling(name)], chosen[name] = name, name
		case k < len(reference) || r.MergeSpellings != nil && !*r.MergeSpellings:
			chosen[name] = name
		case r.MergeSpellings == nil:
			return input.Errorf("column %s: %s and %s differ only in spelling: "+
				"add MergeSpellings(true) if they are one value, or MergeSpellings(false) if two",
				input.Quote(c.name), input.Quote(other), input.Quote(name))
		default:
			chosen[name] = other
		}
	}
	for code, name := range l.names {
		l.names[code] = chosen[name] // empty if no kept row has it
	}
	return nil
}

// sorted returns the distinct values in order, by size if they are all numbers.
func (l *levels) sorted() []string {
	names := slices.DeleteFunc(lists.SortedSet(l.names), func(name string) bool { return name == "" })
	if !slices.ContainsFunc(names, func(name string) bool { return !isWhole([]byte(name)) || name[0] == '-' }) {
		slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
	}
	return names
}
