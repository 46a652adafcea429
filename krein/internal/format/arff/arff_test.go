package arff

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/input/inputtest"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

const (
	header = "% weather\n@RELATION 'the weather'\n\n@attribute 'wind speed' REAL % m/s\n" +
		"@attribute\tsky{ clear, 'it\\'s wet','?'}\n@attribute note string\n@DATA\n"
	instances = "1.5, \"it's wet\",'a\\tb, 5%'\r\n?,?,c\n% remark\n{}\n{0 2, 1 '?', 2 d}"
)

// read returns the attributes, and the cells of each instance.
func read(f *input.File) (fields []tabular.Field, rows [][]string, err error) {
	lines, err := f.Lines("", nil)
	if err != nil {
		return nil, nil, err
	}
	s, err := Open(lines)
	if err != nil {
		return nil, nil, err
	}
	for {
		if _, err := s.Next(); errors.Is(err, io.EOF) {
			return s.Fields(), rows, nil
		} else if err != nil {
			return nil, nil, err
		}
		rows = append(rows, slices.Clone(s.cells))
	}
}

func readText(t *testing.T, text string, limits input.Limits) ([]tabular.Field, [][]string, error) {
	f, err := input.FromBytes([]byte(text), limits)
	if err != nil {
		t.Fatal(err)
	}
	return read(f)
}

func TestDenseAndSparseInstances(t *testing.T) {
	fields, rows, err := readText(t, header+instances, input.Limits{})
	wantFields := []tabular.Field{{Name: "wind speed"}, {Name: "sky", IsText: true}, {Name: "note", IsText: true}}
	wantRows := [][]string{{"1.5", "it's wet", "a\tb, 5%"}, {"", "", "c"}, {"0", "clear", ""}, {"2", "?", "d"}}
	if err != nil || !slices.Equal(fields, wantFields) || !slices.EqualFunc(rows, wantRows, slices.Equal) {
		t.Errorf("read %v and %q (%v)", fields, rows, err)
	}
}

func TestRecognise(t *testing.T) {
	for text, want := range map[string]bool{header: true, "% only\n": false, "@relation,b\n1,2\n": false} {
		if Recognise([]byte(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, cause := range map[string]string{
		header + "1,clear":          "line 8: it has 2 values for 3 attributes",
		header + "1,fog,a":          `"fog" is not among the values`,
		header + "1,'clear,a":       "never closed",
		header + "{3 1}":            "rising indices from 0 to 2",
		header + "{2 a, 0 1}":       "rising indices",
		header + "{0 1":             "between braces",
		header + "1,clear,a,{0.5}":  "weight",
		"@attribute a real":         "no @data line",
		"@data":                     "must follow the attributes",
		"@attribute a":              "a name and a type",
		"@attribute a relational":   "relational",
		"@attribute wind speed int": "quote a name",
		"weather":                   "start a comment with %",
	} {
		_, _, err := readText(t, text, input.Limits{})
		if !errors.Is(err, fault.ErrFormat) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gave %v, want %q", text, err, cause)
		}
	}
	if _, _, err := readText(t, header, input.Limits{Columns: 2}); !errors.Is(err, fault.ErrTooLarge) {
		t.Errorf("3 attributes under a limit of 2 gave %v", err)
	}
}

// Whatever is accepted must come back the same once written as dense instances of quoted strings.
func FuzzARFF(f *testing.F) {
	f.Add([]byte(header + instances))
	f.Add([]byte("@relation r\n@attribute d date \"yyyy-MM-dd\"\n@attribute n integer\n@data\n2024-03-01 7\n"))
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`).Replace
	f.Fuzz(func(t *testing.T, data []byte) {
		Recognise(data)
		var fields []tabular.Field
		var rows [][]string
		if !inputtest.Parse(t, data, func(f *input.File) (err error) { fields, rows, err = read(f); return err }) {
			return
		}
		text := strings.Repeat("@attribute a string\n", len(fields)) + "@data"
		for _, row := range rows {
			text += "\n"
			for _, cell := range row {
				text += fmt.Sprintf("'%s',", escape(cell))
			}
		}
		if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }) {
			return // the shorter file might look binary
		}
		if _, back, err := readText(t, text, input.Limits{}); !slices.EqualFunc(back, rows, slices.Equal) {
			t.Fatalf("%q reads back as %q (%v)", rows, back, err)
		}
	})
}
