package flat

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// Degrees returns the total degree of each term's monomial.
func (f *Form) Degrees() []int {
	degrees := f.monomials.weigh(func(int32) int { return 1 })
	return lists.Map(f.monomial, func(m int32) int { return int(degrees[m]) })
}

// Inputs lists the factors of term i's monomial in ascending order, with repeats.
func (f *Form) Inputs(i int) []int { return f.monomials.inputs(f.monomial[i]) }

// Coefficient returns what term i multiplies its monomial by: gᵢwᵢ, unless the term is lost.
func (f *Form) Coefficient(i int) float64 {
	if f.Full {
		return f.Metric[i] * f.Weights[i]
	}
	return math.Ldexp(f.coefficients[f.monomial[i]], lists.Sum(lists.Pick(f.shift, f.Inputs(i))))
}

// Monomial writes term i's feature, as in "x₀²x₁".
func (f *Form) Monomial(i int) string { return f.Name(i, nil) }

// Name is Monomial in the inputs' names, as in "age²·weight", unless they are nil.
func (f *Form) Name(i int, names []string) string {
	separator := ""
	if names != nil || f.Frame != nil {
		separator = "·"
	}
	return writeProduct(f.Inputs(i), separator, func(j int) string { return f.variable(j, names) })
}

// Variables names each variable, by the inputs' names unless they are nil.
func (f *Form) Variables(names []string) []string {
	return lists.Make(len(f.shift), func(j int) string { return f.variable(j, names) })
}

func (f *Form) variable(j int, names []string) string {
	prefix := "Δ"
	switch {
	case f.Frame == nil:
		prefix = ""
	case f.Frame.Directions.Rows > 0:
		return "u" + inScript(j, subscripts)
	case f.Frame.Columns != nil:
		j = f.Frame.Columns[j]
	}
	if names == nil {
		return prefix + "x" + inScript(j, subscripts)
	}
	if prefix != "" && strings.ContainsAny(names[j], " =+-*/") {
		return prefix + "(" + names[j] + ")"
	}
	return prefix + names[j]
}

// Powers returns the power of each variable in term i.
func (f *Form) Powers(i int) []int { return Powers(f.Inputs(i), len(f.shift)) }

// Route writes how term i of a full form arises, as in "u₀(x₀)²·u₁(x₁·b)": uⱼ(…) is a feature of unit j in the
// layer below, and b is the layer's bias. It is empty for a collapsed form.
func (f *Form) Route(i int) string {
	if !f.Full {
		return ""
	}
	return f.route(len(f.expansions)-1, i)
}

func (f *Form) route(block, feature int) string {
	return writeProduct(f.expansions[block].Slots(feature), "·", func(slot int) string {
		for j, source := range f.graph.Blocks[block].Sources {
			owner, features := f.graph.Owner[source], 1
			if owner >= 0 {
				features = f.expansions[owner].Len()
			}
			switch {
			case slot >= features:
				slot -= features
			case owner < 0:
				return f.variable(source, nil)
			default:
				return fmt.Sprintf("u%s(%s)", inScript(j, subscripts), f.route(owner, slot))
			}
		}
		return "b"
	})
}

const (
	subscripts   = "₀₁₂₃₄₅₆₇₈₉"
	superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹"
)

func inScript(n int, digits string) string {
	return strings.Map(func(digit rune) rune { return []rune(digits)[digit-'0'] }, strconv.Itoa(n))
}

// writeProduct writes sorted factors with powers for the repeats.
func writeProduct(factors []int, separator string, name func(int) string) string {
	if len(factors) == 0 {
		return "1"
	}
	var parts []string
	for len(factors) > 0 {
		part, power := name(factors[0]), 1
		for power < len(factors) && factors[power] == factors[0] {
			power++
		}
		if power > 1 {
			part += inScript(power, superscripts)
		}
		parts, factors = append(parts, part), factors[power:]
	}
	return strings.Join(parts, separator)
}

// Powers counts how often each of n factors occurs.
func Powers(factors []int, n int) []int {
	powers := make([]int, n)
	for _, j := range factors {
		powers[j]++
	}
	return powers
}
