package arrays

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// The header is a Python dictionary with these three keys.
var (
	npyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([a-zA-Z])(\d{0,9})[^'"]*['"]|\[)`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

func readNPZ(f *input.File, wanted func(name string) bool) (all []Array) {
	archive, err := f.Archive()
	input.AbortOn(err)
	for _, member := range archive.File {
		name := strings.TrimSuffix(member.Name, ".npy")
		size := min(float64(member.UncompressedSize64), float64(f.MaxBytes())*input.MaxInflation)
		if wanted(name) {
			input.AbortOn(f.Expand(size))
		}
		r, err := member.Open()
		input.AbortOn(err)
		a := readNPY(f, r, size, wanted(name))
		input.AbortOn(r.Close())
		a.Name = name
		all = append(all, a)
	}
	return all
}

func readNPYHeader(r io.Reader) []byte {
	const longest = 1 << 20
	start := readBytes(r, 10)
	require(bytes.HasPrefix(start, []byte("\x93NUMPY")), "an array lacks NumPy's signature")
	switch version := start[6]; version {
	case 1: // its length has two bytes
		start = append(start, 0, 0)
	case 2, 3:
		start = append(start, readBytes(r, 2)...)
	default:
		input.AbortOn(input.Errorf("version %d of the .npy format is not supported: save the array as CSV", version))
	}
	length := binary.LittleEndian.Uint32(start[8:])
	require(length <= longest, "its header is too long")
	return readBytes(r, int(length))
}

// readNPY reads one array from a stream of at most size bytes.
func readNPY(f *input.File, r io.Reader, size float64, withData bool) (a Array) {
	header := readNPYHeader(r)
	descr, order, shape := npyType.FindSubmatch(header), npyOrder.FindSubmatch(header), npyShape.FindSubmatch(header)
	require(descr != nil && order != nil && shape != nil, "its header lacks the type, the order or the shape")
	for field := range strings.FieldsFuncSeq(string(shape[1]), func(c rune) bool { return c < '0' || c > '9' }) {
		d, err := strconv.Atoi(field)
		require(err == nil, "a dimension is out of range")
		a.Shape = append(a.Shape, d)
	}
	var e Element
	columnMajor := string(order[1]) == "True"
	e, a.Unsupported = npyElement(descr)
	if columnMajor && len(a.Shape) > 2 {
		a.Unsupported = "more than two dimensions in Fortran order: reshape it to a row a sample"
	}
	if a.Unsupported != "" || !withData {
		return a
	}
	e.checkLength(a.Shape, size)
	count := int(Count(a.Shape))
	if e.Kind == 'U' || e.Kind == 'S' {
		a.Text = readStrings(f, r, e, count)
	} else {
		a.X = dense(f, e.Read(f, r, count), a.Shape, columnMajor)
	}
	expectEnd(r)
	return a
}

// expectEnd also makes a decompressor verify its checksum.
func expectEnd(r io.Reader) {
	if _, err := io.ReadFull(r, make([]byte, 1)); !errors.Is(err, io.EOF) {
		input.AbortOn(cmp.Or(err, errors.New("more data follows the array than its header describes")))
	}
}

// npyElement takes the byte order, the kind and the size from a match of npyType.
func npyElement(descr [][]byte) (e Element, unsupported string) {
	if len(descr[2]) == 0 {
		return e, "a structured array: save a plain array of numbers, or use CSV"
	}
	size, _ := strconv.Atoi(string(descr[3])) // 0 if absent
	e = Element{Kind: descr[2][0], Size: size, BigEndian: string(descr[1]) == ">"}
	isWord := slices.Contains([]int{1, 2, 4, 8}, size)
	switch {
	case e.Kind == 'b' && size == 1:
		e.Kind = 'u'
	case e.Kind == 'U' && size > 0:
		e.Size *= 4
	case e.Kind == 'S' && size > 0, (e.Kind == 'i' || e.Kind == 'u') && isWord, e.Kind == 'f' && isWord && size > 1:
	case e.Kind == 'O':
		return e, "pickled Python objects: convert it with astype(float) or astype(str)"
	case e.Kind == 'c':
		return e, "complex numbers: save their real parts or their moduli"
	default:
		return e, "numbers of type " + string(descr[2]) + string(descr[3]) + ": convert it with astype(float)"
	}
	return e, ""
}

// readStrings reads NumPy's fixed-width strings, which are bytes or UTF-32, padded with zeros.
func readStrings(f *input.File, r io.Reader, e Element, count int) []string {
	input.AbortOn(f.Spend(float64(count) * float64(3*e.Size+16)))
	text := make([]string, count)
	for i := range text {
		cell := readBytes(r, e.Size)
		if e.Kind == 'U' {
			codes := make([]float64, e.Size/4)
			Element{Kind: 'u', Size: 4, BigEndian: e.BigEndian}.Decode(codes, cell)
			cell = []byte(string(convert[rune](codes)))
		}
		text[i] = input.Text(cell)
	}
	return text
}
