package arrays

import (
	"archive/zip"
	"bytes"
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

func readNPZ(f *input.File, wanted func(name string) bool) ([]Array, error) {
	archive, err := f.Archive()
	if err != nil {
		return nil, err
	}
	var all []Array
	for _, member := range archive.File {
		name := strings.TrimSuffix(member.Name, ".npy")
		a, err := readMember(f, member, wanted(name))
		if err != nil {
			return nil, err
		}
		a.Name = name
		all = append(all, a)
	}
	return all, nil
}

func readMember(f *input.File, member *zip.File, withData bool) (Array, error) {
	size := min(float64(member.UncompressedSize64), float64(f.MaxBytes())*input.MaxInflation)
	if withData {
		if err := f.Expand(size); err != nil {
			return Array{}, err
		}
	}
	r, err := member.Open()
	if err != nil {
		return Array{}, err
	}
	a, err := readNPY(f, r, size, withData)
	return a, errors.Join(err, r.Close())
}

func readNPYHeader(r io.Reader) ([]byte, error) {
	const longest = 1 << 20
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil {
		return nil, err
	}
	version := start[6]
	switch {
	case !bytes.HasPrefix(start[:], []byte("\x93NUMPY")):
		return nil, errors.New("an array lacks NumPy's signature")
	case version < 1 || version > 3:
		return nil, input.Errorf("version %d of the .npy format is not supported: save the array as CSV", version)
	case version > 1:
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return nil, err
		}
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > longest {
		return nil, errors.New("its header is too long")
	}
	header := make([]byte, length)
	_, err := io.ReadFull(r, header)
	return header, err
}

// readNPY reads one array from a stream of at most size bytes.
func readNPY(f *input.File, r io.Reader, size float64, withData bool) (a Array, err error) {
	header, err := readNPYHeader(r)
	if err != nil {
		return a, err
	}
	descr, order, shape := npyType.FindSubmatch(header), npyOrder.FindSubmatch(header), npyShape.FindSubmatch(header)
	if descr == nil || order == nil || shape == nil {
		return a, errors.New("its header lacks the type, the order or the shape")
	}
	for field := range strings.FieldsFuncSeq(string(shape[1]), func(c rune) bool { return c < '0' || c > '9' }) {
		d, err := strconv.Atoi(field)
		if err != nil {
			return a, errors.New("a dimension is out of range")
		}
		a.Shape = append(a.Shape, d)
	}
	var e Element
	columnMajor := string(order[1]) == "True"
	e, a.Unsupported = npyElement(descr)
	if columnMajor && len(a.Shape) > 2 {
		a.Unsupported = "more than two dimensions in Fortran order: reshape it to a row a sample"
	}
	if a.Unsupported != "" || !withData {
		return a, nil
	}
	if err := e.checkLength(a.Shape, size); err != nil {
		return a, err
	}
	if e.Kind == 'U' || e.Kind == 'S' {
		a.Text, err = readStrings(f, r, e, int(Count(a.Shape)))
	} else {
		a.X, err = e.readDense(f, r, a.Shape, columnMajor)
	}
	if err != nil {
		return a, err
	}
	return a, expectEnd(r)
}

// expectEnd also makes a decompressor verify its checksum.
func expectEnd(r io.Reader) error {
	_, err := io.ReadFull(r, make([]byte, 1))
	switch err {
	case io.EOF:
		return nil
	case nil:
		return errors.New("more data follows the array than its header describes")
	default:
		return err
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
func readStrings(f *input.File, r io.Reader, e Element, count int) ([]string, error) {
	if err := f.Spend(float64(count) * float64(3*e.Size+16)); err != nil {
		return nil, err
	}
	text, raw := make([]string, count), make([]byte, e.Size*min(count, 1))
	for i := range text {
		if _, err := io.ReadFull(r, raw); err != nil {
			return nil, err
		}
		cell := raw
		if e.Kind == 'U' {
			codes := make([]float64, e.Size/4)
			Element{Kind: 'u', Size: 4, BigEndian: e.BigEndian}.Decode(codes, raw)
			cell = []byte(string(convert[rune](codes)))
		}
		text[i] = input.Text(cell)
	}
	return text, nil
}
