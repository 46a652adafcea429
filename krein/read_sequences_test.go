package krein_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

// readingText starts reading a file that holds text.
func readingText(t *testing.T, text string) krein.Reader {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return krein.Read(path)
}

// spelledOut writes strings or series (a channel at a time), their labels and their ids.
func spelledOut(d *krein.Data) string {
	samples := d.Strings()
	for _, series := range d.Series() {
		var channels []string
		_, count := series.Dims()
		for c := range count {
			channels = append(channels, strings.Trim(fmt.Sprint(mat.Col(nil, c, series)), "[]"))
		}
		samples = append(samples, strings.Join(channels, ":"))
	}
	return fmt.Sprint(strings.Join(samples, "/"), " ", d.Labels(), d.IDs())
}

func TestReadSequencesAndSeries(t *testing.T) {
	const fasta = "\ufeff; a note\r\n>a|toxic first\r\nacd\r\nEF G\r\n\r\n>b|safe family=x\r\nNA*"
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	if _, err := writer.Write([]byte(fasta)); errors.Join(err, writer.Close()) != nil {
		t.Fatal(err)
	}
	const (
		plain  = ">p one\nAC\n>q two\nDE\n"
		ts     = "# note\n@problemName p\n@dimensions 2\n@classLabel true Up Down\n@data\n1,2:3,4:Up\n5,?:6,?:down\n"
		gappy  = "1\t0.5\tNaN\t2.5\n2\t1.5\t3.5\tNaN\n"
		table  = "id,sequence,y\n1,NA,a\n2,\"two  words, 1\",b\n3,007,a\n"
		ragged = "1\t0.5\t2\n2\t3\n1\t4\t5\t6\n"
	)
	read := func(text string) krein.Reader { return readingText(t, text) }
	train := krein.Must(read(ts).Load())
	for _, c := range []struct {
		reader krein.Reader
		want   string
	}{
		{read(fasta), "ACDEFG/NA* [] [a|toxic b|safe]"},
		{read(zipped.String()).LabelAt(1), "ACDEFG/NA* [toxic safe] [a|toxic b|safe]"},
		{read(fasta).LabelPattern(`\|(\w+)`), "ACDEFG/NA* [toxic safe] [a|toxic b|safe]"},
		{read(plain).LabelAt(-1), "AC/DE [one two] [p q]"},
		{read(plain).LabelAll("AMP"), "AC/DE [AMP AMP] [p q]"},
		{read(plain).LabelsFrom(read("id,y\nq,no\nr,no\np,yes\n")), "AC/DE [yes no] [p q]"},
		{read(plain).LabelsFrom(read("1\n0\n")), "AC/DE [1 0] [p q]"},
		{read(table).Strings("Sequence").Label("y"), "NA/two  words, 1/007 [a b a] []"},
		{read("name\nAda King\nAlan Turing\n").Strings("name"), "Ada King/Alan Turing [] []"},
		{read("s,y\nAC,1\n,2\nDE,3\n").Strings("s").Label("y").DropMissing(), "AC/DE [1 3] []"},
		{read(ts), "1 2:3 4/5:6 [Up Down] []"},
		{read(ts).Like(train), "1 2:3 4/5:6 [Up Down] []"},
		{read("@problemName p\n@targetLabel true\n@data\n1,2:0.5\n"), "1 2 [0.5] []"},
		{read("@problemName p\n@classLabel false\n@data\n1,2:3,4\n"), "1 2:3 4 [] []"},
		{read(gappy).LabelAt(0).Series().FillMissing(9), "0.5 9 2.5/1.5 3.5 [1 2] []"},
		{read(gappy).LabelAt(0).Series().DropMissing(), "1.5 3.5 [2] []"},
		{read("y;t1;t2\na;0,5;1,5\nb;2,5;\n").Label("y").Series(), "0.5 1.5/2.5 [a b] []"},
		{read("id,t1,t2\np,,0.5\nq,1.5,2.5\n").ID("id").Series().DropMissing(), "1.5 2.5 [] [q]"},
		{read(table).Strings("sequence").ID("id"), "NA/two  words, 1/007 [] [1 2 3]"},
		{read(ragged).LabelAt(0).Series(), "0.5 2/3/4 5 6 [1 2 1] []"},
	} {
		d, err := c.reader.Load()
		if err != nil {
			t.Errorf("want %s, got %v", c.want, err)
		} else if got := spelledOut(d); got != c.want {
			t.Errorf("want %s, got %s", c.want, got)
		}
	}

	for _, c := range []struct {
		reader krein.Reader
		want   string
	}{
		{read(">p\nAC\n>q\nA3C\n"), `line 4: the sequence "q" has '3' at position 2`},
		{read(">p\nAC\n>q\n>r\nAC\n"), `line 3: the header "q" has no sequence`},
		{read(">p\nAC\nAC>q\nDE\n"), "runs into the next header"},
		{read(">p\n" + strings.Repeat("A", 100_001)), "limit of 100,000"},
		{read(plain).LabelAt(2), "has 2 fields"},
		{read(plain).LabelPattern("o.e"), `finds no label in the header "q two"`},
		{read(plain).LabelsFrom(read("id,y\nx,no\nz,yes\n")), "are not those of the samples"},
		{read(plain).LabelAll("a").LabelAt(1), "keep one"},
		{read(plain).Like(train), "holds strings"},
		{read(plain).Series(), "FASTA, for which Series means nothing"},
		{read("s,y\nAC,1\n,2\n").Strings("s"), `row 2 (line 3), column "s": the cell is empty`},
		{read(gappy).LabelAt(0).Series(), "series 0 has a gap at time step 1"},
		{read("1\t0.5\t2.5\t1\n2\t1.5\t3.5\t1\n1\t0.5").LabelAt(0).Series(), "line 3 has 2 cells"},
		{read(ts + "1,2:3:Up\n"), "line 8: channel 2 has 1 value"},
		{read(ts + "1,2:3,4\n"), "not listed after @classLabel"},
		{read(ts + "1,2:3,?:Up\n"), "series 2 has a gap at time step 1, channel 1"},
		{read("@timeStamps true\n@data\n(0,1):a\n"), "time stamps"},
		{read("3\nA\nB 1\nC 2 x\n"), `line 4: the row of "C" has "x"`},
		{read("3\nA 0 1 2\nB 1 0\nC 2 3 0\n"), `line 3: the row of "B"`},
		{read("3\nA\nB -1\nC 2 3\n"), `between "A" and "B" is -1`},
		{read("2\nA 0 1\nB 1 0\n2\nA 0 1\nB 1 0\n"), "keep one matrix in a file"},
		{read("2\nA 0 1\nB 2 0\n"), "not symmetric"},
	} {
		if _, err := c.reader.Load(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want an error with %q, got %v", c.want, err)
		}
	}
}

func TestTablesThatStartLikeOtherFormatsStayTables(t *testing.T) {
	for _, reader := range []krein.Reader{
		readingText(t, ">50K,age\nyes,30\nno,40\n").Label(">50K"),
		readingText(t, "2024\nkind size\na 1\nb 2\n").Label("kind"),
		readingText(t, "2024\nwidth height\n1 5\n2 3\n"),
		readingText(t, "2024\nwidth,height\n1, 5\n2, 3\n"),
		readingText(t, "1\n2\n").LabelsFrom(readingText(t, ">low\nhigh\n").Header(false)),
	} {
		if d, err := reader.Load(); err != nil || !d.HasFeatures() || d.Len() != 2 {
			t.Errorf("got %v, %v", d, err)
		}
	}
}

func ExampleReader_LabelAll() {
	folder := krein.Must(os.MkdirTemp("", "peptides"))
	read := func(class, text string) *krein.Data {
		path := filepath.Join(folder, class+".fa")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			panic(err)
		}
		return krein.Must(krein.Read(path).LabelAll(class).Load())
	}
	data := read("active", ">p1\nGLRRLF\nadqlv\n").Append(read("decoy", ">d1\nNVILGS\n"))
	fmt.Println(data.IDs(), data.Strings(), data.Labels())
	// Output: [p1 d1] [GLRRLFADQLV NVILGS] [active decoy]
}
