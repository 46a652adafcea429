package krein_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/kreinlab/kreinlab/krein"
)

func TestReadBzip2AndUTF32(t *testing.T) {
	const table = "a,b\n1,2\n3,4.5\n"
	for name, contents := range map[string]string{
		// Go has no bzip2 writer, so this is the table as Python's bz2 module compresses it.
		"bzip2": "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x13\x86\xe6\x5f\x00\x00\x06\x59\x00\x00\x10\x00\x05" +
			"\x3e\x00\x30\x00" +
			"\x20\x00\x31\x00\x30\x21\xa0\x62\x3d\x5c\x5b\x28\x07\x55\xe2\xee\x48\xa7\x0a\x12\x02\x70\xdc\xcb\xe0",
		"UTF-32LE": krein.Must(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewEncoder().String(table)),
		"UTF-32BE": krein.Must(utf32.UTF32(utf32.BigEndian, utf32.UseBOM).NewEncoder().String(table)),
	} {
		path := filepath.Join(t.TempDir(), "table")
		if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
		data, err := krein.Read(path).Label("b").Load()
		if err != nil || !slices.Equal(data.Y(), []float64{2, 4.5}) || data.X().At(1, 0) != 3 {
			t.Errorf("%s gave %v, %v", name, data, err)
		}
	}
}

// The first release read these tables, though they mix encodings or start as other formats do.
func TestAwkwardTablesStayTables(t *testing.T) {
	for contents, want := range map[string][]string{
		"a,b\n\xe9,“é”\n":                   {"a=é", "b=“é”"},
		"a;b\nCAF\xc9\x92, th\xe9;x\n":      {"a=CAFÉ’, thé", "b=x"}, // É’ alone would be valid UTF-8
		"sep=:\na:b\n\xe9:é\n":              {"a=é", "b=é"},
		"sep=\xa7\na\xa7b\n\"\xe9\"\xa7é\n": {"a=é", "b=é"},
		">50K\nno\nyes\n":                   {">50K=no", ">50K=yes"},
	} {
		data, err := krein.Read(folderOf(t, map[string]string{"t": contents}) + "/t").Header(true).OneHot().Load()
		if err != nil || !slices.Equal(data.Names(), want) {
			t.Errorf("%q gave %v, %v", contents, data, err)
		}
	}
	titled := folderOf(t, map[string]string{"t": "2024\n\tx\ty\np\t1\t2\nq\t3\t4\n"})
	if data, err := krein.Read(titled + "/t").Load(); err != nil || !slices.Equal(data.Names(), []string{"x", "y"}) {
		t.Errorf("a table under a year gave %v, %v", data, err)
	}
}
