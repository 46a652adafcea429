package input

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
)

var decimalNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func checkNumber(t *testing.T, text string) {
	t.Helper()
	want, err := strconv.ParseFloat(text, 64)
	valid := err == nil && decimalNumber.MatchString(text)
	swapped := strings.NewReplacer(".", ",", ",", ".").Replace(text)
	for point, text := range map[byte]string{'.': text, ',': swapped} {
		got, ok := Number([]byte(text), point)
		if ok != valid || ok && math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("Number(%q) = %v, %v; strconv gives %v, %v", text, got, ok, want, err)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, text := range strings.Fields("0 -0 +.5 5. . - e5 1e 1e+ 1E-22 1e23 1e999 1e-999 9007199254740993 " +
		"18446744073709551617 0x10 1_0 inf NaN 1.2.3 1,5") {
		f.Add(text)
	}
	f.Fuzz(checkNumber)
}

func TestNumberRoundsAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		v := random.NormFloat64() * math.Pow(10, float64(random.IntN(50)-25))
		checkNumber(t, strconv.FormatFloat(v, "efg"[random.IntN(3)], random.IntN(21)-1, 64))
	}
}

func readLines(data []byte, limits Limits) (all []string, err error) {
	f, err := FromBytes(data, limits)
	if err != nil {
		return nil, err
	}
	if _, err := f.Format(); err != nil {
		return nil, err
	}
	lines, err := f.Lines("", nil)
	for err == nil {
		var line []byte
		if line, err = lines.Next(); err == nil {
			all = append(all, string(line))
		}
	}
	return all, err
}

// The first line's length moves a CRLF across the end of the buffer, and the last line outgrows the buffer.
func TestLinesAcrossBuffers(t *testing.T) {
	for length := 256<<10 - 2; length <= 256<<10; length++ {
		want := []string{strings.Repeat("a", length), "b", "", "c", strings.Repeat("d", 1<<20)}
		got, err := readLines([]byte(want[0]+"\r\nb\r\r\nc\n"+want[4]), Limits{})
		if !errors.Is(err, io.EOF) || !slices.Equal(got, want) {
			t.Errorf("a first line of %d bytes gave %d lines and %v", length, len(got), err)
		}
	}
}

func TestLinesAreDecoded(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffcafé":             "café",
		"\xabBON CAF\xc9\xbb,1":  "«BON CAFÉ»,1", // the last word alone is valid UTF-8
		"\xff\xfe\xe9\x00\r\x00": "é",
	} {
		got, err := readLines([]byte(text), Limits{})
		if !errors.Is(err, io.EOF) || len(got) != 1 || string(ToUTF8([]byte(got[0]))) != want {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestGrowRefusesEarlyFromTheProjectedSize(t *testing.T) {
	f := &File{
		limits: Limits{MemoryBytes: 1 << 30}, stopped: t.Context().Err,
		spent: 8 << 20, size: 10 << 30, raw: &counter{count: 10 << 20},
	}
	_, err := Grow(f, make([]float64, 1<<20), 1)
	if !errors.Is(err, fault.ErrTooLarge) || !strings.Contains(err.Error(), "about 8 GiB") {
		t.Errorf("8 MiB for a 1024th of the file gave %v", err)
	}
}

func FuzzLines(f *testing.F) {
	for _, seed := range []string{"a\r\nb\rc\n", "\xff\xfea\x00\n\x00", "PK\x03\x04", "BZh91AY&SY",
		"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03K\xe4\x02\x00\x07\xa1\xea\xdd\x02\x00\x00\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		lines, err := readLines(data, Limits{ExpandedBytes: 1 << 20})
		if !errors.Is(err, io.EOF) && !errors.Is(err, fault.ErrFormat) && !errors.Is(err, fault.ErrTooLarge) {
			t.Errorf("an error of no known kind: %v", err)
		}
		if strings.ContainsAny(strings.Join(lines, ""), "\r\n") {
			t.Error("a line end is left in a line")
		}
	})
}
