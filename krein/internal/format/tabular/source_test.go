package tabular

import (
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// sheet is a toy format that has its cells in memory.
type sheet struct {
	rows [][]string
	read int
}

func (s *sheet) Next() (Row, error) {
	if s.read == len(s.rows) {
		return Row{}, io.EOF
	}
	s.read++
	return NewRow(s.read, s.rows[s.read-1]), nil
}

func (s *sheet) Rewind() error {
	s.read = 0
	return nil
}

func open(t *testing.T, text string, limits input.Limits) *input.Lines {
	t.Helper()
	file, err := input.FromBytes([]byte(text), limits)
	if err != nil {
		t.Fatal(err)
	}
	lines, err := file.Lines("", nil)
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func sheetOf(text string) *sheet {
	var s sheet
	for line := range strings.Lines(text) {
		s.rows = append(s.rows, strings.Split(line, ","))
	}
	return &s
}

func TestASourceReadsAsItsCSVDoes(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		options Options
	}{
		"a title and gaps": {
			"Birds\n\nmass,colour,y\n1.5,red,p\n,,\nNA,tan,q\n3,red,q\n",
			Options{Label: "y", OneHotAll: true, Missing: FillMean},
		},
		"text past the sample": {
			"a,b\n" + strings.Repeat("None,1\n", sampleLines) + "good,2\n",
			Options{OneHotAll: true, Missing: FillValue},
		},
		"a row of labels": {"p,q,p\n", Options{Purpose: Labels}},
		"a named matrix":  {",p,q\np,1,2\nq,2,1\n", Options{Purpose: Square}},
	} {
		lines := open(t, c.text, input.Limits{})
		want, errText := Read(lines, c.options)
		got, errRows := ReadRows(lines.File, nil, sheetOf(c.text), c.options)
		if err := errors.Join(errText, errRows); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		want.Layout = strings.Replace(want.Layout, " separated by commas", "", 1)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: read %+v, want %+v", name, got, want)
		}
	}
}

func TestTheLimitsHoldForASource(t *testing.T) {
	const text = "a,b,c\n1,2,3\n"
	_, err := ReadRows(open(t, text, input.Limits{Columns: 2}).File, nil, sheetOf(text), Options{})
	if !errors.Is(err, fault.ErrTooLarge) {
		t.Errorf("3 columns with a limit of 2 gave %v", err)
	}
}

func TestCellsThatStrictCSVRefuses(t *testing.T) {
	for text, want := range map[string][]string{
		"x,y\n1, \"a,\"\"b\" \n2,5\" nail\n":        {`a,"b`, `5" nail`},
		" x \t y\n1\t \"a\n b\"\n 2   \"c\" \n":     {"a b", "c"},
		"sep=\xa7\nx\xa7y\n1\xa7\"a\"\n2\xa7b\n":    {"a", "b"},
		"x\xe9;y\n1;\xe9t\xe9\n2;\xc3\xa9t\xc3\xa9": {"été", "été"},
	} {
		table, err := Read(open(t, text, input.Limits{}), Options{Label: "y"})
		if err != nil || !slices.Equal(table.Text, want) {
			t.Errorf("%q gave %+v, %v", text, table, err)
		}
	}
}
