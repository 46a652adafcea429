package tabular

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/input/inputtest"
)

// optionsFrom spreads the bits of a number over the options.
func optionsFrom(bits uint32) Options {
	take := func(n uint32) int {
		choice := bits % n
		bits /= n
		return int(choice)
	}
	o := Options{Purpose: Purpose(take(4)), OneHotAll: take(2) == 1, Missing: Missing(take(4))}
	o.LabelAt = []*int{nil, new(0), new(-1)}[take(3)]
	o.Header = []*bool{nil, new(true), new(false)}[take(3)]
	o.MergeSpellings = []*bool{nil, new(true), new(false)}[take(3)]
	o.Separator, o.Decimal = rune("\x00\x00,; "[take(5)]), "\x00.,"[take(3)]
	o.Weight, o.KeepRowNames = []string{"", "", "c"}[take(3)], take(2) == 1
	if take(3) == 1 {
		o.Like = &Reference{Width: 3, Names: []string{"a", "b=p", "b=q"}, Means: []float64{1, 0.5, 0.5}}
	}
	return o
}

// Whatever is accepted must be finite, and its parts must agree in length.
func FuzzRead(f *testing.F) {
	seeds := inputtest.Seeds(f, "*.csv", "*.tsv", "*.txt")
	for _, text := range []string{
		"Title;;\n# note\na;b;c\n1.234,5;\"p\n\"\"\";NA\nTotal;q;3\n", ",p,q\np,1,2\nq,2,1\n",
		"a,b,c\n1,p,2\n,Q.,3\n", "1 2 3",
	} {
		seeds = append(seeds, []byte(text))
	}
	for _, seed := range seeds {
		for _, bits := range []uint32{0, 1, 2, 4, 28, 68, 77764} {
			f.Add(seed, bits)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, bits uint32) {
		var table *Table
		if !inputtest.Parse(t, data, func(f *input.File) error {
			lines, err := f.Lines("", nil)
			if err == nil {
				table, err = Read(lines, optionsFrom(bits))
			}
			return err
		}) {
			return
		}
		inputtest.CheckRows(t, table.X)
		n := table.X.Len()
		for _, length := range []int{len(table.Y), len(table.Text), len(table.Weights), len(table.RowNames)} {
			if n == 0 || length != 0 && length != n {
				t.Fatalf("a column of %d values for %d rows", length, n)
			}
		}
		if table.Names != nil && len(table.Names) != table.X.Width() || slices.Contains(table.Text, "") {
			t.Fatalf("the names are %q for %d columns, and the labels %q", table.Names, table.X.Width(), table.Text)
		}
		if err := table.ResolveMissing(Options{}); err != nil {
			t.Fatal(err)
		}
	})
}

// A line that splitEnclosed takes must have the cells that encoding/csv finds.
func FuzzEnclosedCells(f *testing.F) {
	for _, seed := range []string{`"1.5",2," a ",""`, `"a,b",c`, `"a""b"`, `",",`, `"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := splitter{separator: []byte(",")}
		if text == "" || strings.ContainsAny(text, "\r\n") || !s.splitEnclosed([]byte(text)) {
			return
		}
		want, err := csv.NewReader(strings.NewReader(text)).Read()
		if err != nil || !slices.EqualFunc(s.cells, appendCells(nil, want), bytes.Equal) {
			t.Fatalf("%s gave %q, want %q (%v)", text, s.cells, want, err)
		}
	})
}
