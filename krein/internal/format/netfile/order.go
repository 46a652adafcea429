package netfile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

var digits = regexp.MustCompile(`\d+`)

// stem is a name with # for each of its numbers.
func stem(name string) string { return digits.ReplaceAllString(name, "#") }

// byNumber orders names that differ only in their numbers, so that fc2 comes before fc10.
func byNumber(a, b string) int {
	compare := func(x, y string) int {
		x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		return cmp.Or(len(x)-len(y), strings.Compare(x, y))
	}
	numbers := slices.CompareFunc(digits.FindAllString(a, -1), digits.FindAllString(b, -1), compare)
	return cmp.Or(numbers, strings.Compare(a, b))
}

// compareBlocks orders names whose module paths part at numbered siblings, as "0.proj" and "2.lin" do. It returns
// 0 for any others.
func compareBlocks(a, b string) int {
	x, y := strings.Split(a, "."), strings.Split(b, ".")
	for k := range min(len(x), len(y)) {
		if x[k] == y[k] {
			continue
		}
		if stem(x[k]) == stem(y[k]) {
			return byNumber(x[k], y[k])
		}
		break
	}
	return 0
}

// family is the layers whose names differ only in their numbers, in order of number.
type family struct {
	names []string
	// splits says that layers of another family may come between these.
	splits bool
	placed int
}

// isSequential reports whether the names are the children of an nn.Sequential, which runs as a whole. Its
// activations leave gaps in the numbers, as in "encoder.0" and "encoder.2".
func (f *family) isSequential() bool {
	parent, first := splitName(f.names[0])
	lastParent, last := splitName(f.names[len(f.names)-1])
	from, errFrom := strconv.Atoi(first)
	to, errTo := strconv.Atoi(last)
	return errFrom == nil && errTo == nil && parent == lastParent && to-from >= len(f.names)
}

// mayAlternate reports whether two families lie in the same numbered blocks, or are lists that could run in step,
// as "lin1", "lin2" and "proj1", "proj2" could.
func (f *family) mayAlternate(other *family) bool {
	first, last := f.names[0], f.names[len(f.names)-1]
	if compareBlocks(first, other.names[0]) != 0 || compareBlocks(last, other.names[0]) != 0 {
		return true
	}
	return len(other.names) > 1 && !f.isSequential() && !other.isSequential()
}

// orderSearch looks for the orders of layers that the names allow and in which the widths agree.
type orderSearch struct {
	layers   map[string]Layer
	families []*family
	chain    []string
	found    [][]string
	steps    int
}

// Past these bounds the order counts as open.
const (
	maxFamilies    = 16
	maxSearchSteps = 20_000
)

// findOrder returns the only such order.
func findOrder(layers map[string]Layer) []string {
	names := slices.SortedFunc(maps.Keys(layers), byNumber)
	search := orderSearch{layers: layers}
	byStem := map[string]*family{}
	for _, name := range names {
		f := byStem[stem(name)]
		if f == nil {
			f = &family{}
			byStem[stem(name)], search.families = f, append(search.families, f)
		}
		f.names = append(f.names, name)
	}
	if len(byStem) <= 1 {
		return names
	}
	if len(byStem) <= maxFamilies {
		for _, f := range search.families {
			alternates := func(other *family) bool { return other != f && f.mayAlternate(other) }
			f.splits = slices.ContainsFunc(search.families, alternates)
		}
		search.extend(search.families)
	}
	if len(search.found) != 1 || search.steps > maxSearchSteps {
		refuse("the names and shapes do not settle the order of the layers %s: "+
			"list them from input to output with Layers", input.List(names))
	}
	return search.found[0]
}

// extend tries the next layer of each candidate as the next of the chain.
func (s *orderSearch) extend(candidates []*family) {
	if len(s.chain) == len(s.layers) {
		s.found = append(s.found, slices.Clone(s.chain))
		return
	}
	s.steps++
	for _, f := range candidates {
		if len(s.found) > 1 || s.steps > maxSearchSteps || !s.canPlace(f) {
			continue
		}
		s.chain = append(s.chain, f.names[f.placed])
		f.placed++
		if f.splits || f.placed == len(f.names) {
			s.extend(s.families)
		} else {
			s.extend([]*family{f})
		}
		f.placed--
		s.chain = s.chain[:len(s.chain)-1]
	}
}

func (s *orderSearch) canPlace(f *family) bool {
	if f.placed == len(f.names) {
		return false
	}
	name := f.names[f.placed]
	if len(s.chain) > 0 && !follows(s.layers[s.chain[len(s.chain)-1]], s.layers[name]) {
		return false
	}
	return !slices.ContainsFunc(s.families, func(other *family) bool {
		return other.placed < len(other.names) && compareBlocks(other.names[other.placed], name) < 0
	})
}
