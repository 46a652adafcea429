package input

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
)

// Format is a kind of file, recognised by its contents and never by its name.
type Format int

// The formats. Unknown is text, or a binary file with no signature, such as ONNX.
const (
	Unknown Format = iota
	NPY
	NPZ
	MAT
	Safetensors
	IDX
	XLSX
	Parquet
)

const (
	saveAsCSV = "this is a workbook in an old, encrypted or other format than .xlsx: save the sheet as CSV or .xlsx"
	saveAsV7  = "this is a MATLAB 7.3 file, which is HDF5: save it again in MATLAB with save(name, '-v7'), " +
		"or without MATLAB convert a matrix X in Python with numpy.save('X.npy', h5py.File(name)['X'][()].T)"
	saveJSON    = "this is JSON: save the table as CSV"
	exportTorch = "this is a pickle or a PyTorch checkpoint, which only Python can open: " +
		"save arrays with numpy.save, or a network with torch.onnx.export or safetensors"
	readImages   = "this is an image: read it, or its folder, with ReadImages"
	expandItself = "this kind of compression is not supported: expand the file first, or use gzip"
)

// idxTypes are the codes of the types of number in an IDX file.
const idxTypes = "\x08\x09\x0b\x0c\x0d\x0e"

// foreign lists the signatures of files that cannot be read, each with the way out.
var foreign = []struct{ signature, advice string }{
	{"\xd0\xcf\x11\xe0", saveAsCSV},
	{"MATLAB 7.3", saveAsV7},
	{"\x89HDF", "this is an HDF5 file: save the arrays as .npy or CSV, or export a network to ONNX"},
	{"# Created by Octave", "this is Octave's own text format: save it again with save('-v7', name)"},
	{"ARROW1", "this is an Arrow or Feather file: save the table as CSV"},
	{"SQLite format", "this is an SQLite database: export the table as CSV"},
	{"\x89PNG", readImages}, {"\xff\xd8\xff", readImages},
	{"%PDF-", "this is a PDF document: save the table as CSV"},
	{"\x80\x02", exportTorch}, {"\x80\x03", exportTorch}, {"\x80\x04", exportTorch}, {"\x80\x05", exportTorch},
	{"\xfd7zXZ", expandItself}, {"\x28\xb5\x2f\xfd", expandItself}, {"7z\xbc\xaf", expandItself}, {
		"\x1f\x8b", "the file is compressed twice: expand it first",
	},
	{"version https://git-lfs", "this is a Git LFS pointer, not the file itself: fetch the file with git lfs pull"},
	{"<!DOCTYPE", "this is a web page, not data: download the raw file"},
	{"<!doctype", "this is a web page, not data: download the raw file"},
	{`{"`, saveJSON}, {`[{`, saveJSON}, {"{\n", saveJSON}, {"[\n", saveJSON},
	{"{\r\n", saveJSON}, {"[\r\n", saveJSON},
	{"<?xml", "this is an XML document: save the table as CSV"},
}

// Format recognises the file, or says what it is and how to convert it.
func (f *File) Format() (Format, error) {
	head := string(f.Head())
	switch {
	case strings.HasPrefix(head, "\x93NUMPY"):
		return NPY, nil
	case strings.HasPrefix(head, "PK\x03\x04"):
		return f.archiveFormat()
	case len(head) > 9 && head[4:9] == "\x00\x00\x00\x00{":
		return Safetensors, nil
	case len(head) >= 8 && head[:2] == "\x00\x00" && strings.Contains(idxTypes, head[2:3]) && head[3] > 0:
		return IDX, nil
	case len(head) >= 128 && (head[124:128] == "\x00\x01IM" || head[124:128] == "\x01\x00MI"):
		return MAT, nil
	case len(head) >= 128 && head[124:128] == "\x00\x02IM": // early releases gave it a 7.0 title
		return Unknown, Errorf(saveAsV7)
	case strings.HasPrefix(head, "PAR1\x15"):
		return Parquet, nil
	case len(head) > 262 && head[257:262] == "ustar" && strings.Contains(head[:257], "\x00"):
		return Unknown, Errorf("this is a tar archive: extract the file first")
	}
	for _, kind := range foreign {
		if strings.HasPrefix(head, kind.signature) {
			return Unknown, Errorf("%s", kind.advice)
		}
	}
	return Unknown, nil
}

// Archive opens the file as a zip archive.
func (f *File) Archive() (*zip.Reader, error) {
	if f.Compression != "" {
		return nil, Errorf("this is a zip archive inside %s: expand it first", f.Compression)
	}
	archive, err := zip.NewReader(f.source, f.size)
	return archive, Damaged("zip", err)
}

func (f *File) archiveFormat() (Format, error) {
	archive, err := f.Archive()
	if err != nil {
		return Unknown, err
	}
	if slices.ContainsFunc(archive.File, func(member *zip.File) bool { return member.Name == "xl/workbook.xml" }) {
		return XLSX, nil
	}
	for _, member := range archive.File {
		name := member.Name
		switch {
		case strings.HasPrefix(name, "xl/"), name == "content.xml", strings.HasSuffix(name, ".iwa"):
			return Unknown, Errorf(saveAsCSV)
		case strings.HasSuffix(name, ".pkl"):
			return Unknown, Errorf(exportTorch)
		}
	}
	for _, member := range archive.File {
		if !strings.HasSuffix(member.Name, ".npy") {
			return Unknown, Errorf("this is a zip archive: extract %s first", Quote(member.Name))
		}
	}
	return NPZ, nil
}

// RandomAccess returns the file's bytes and their number, for a format whose index is at its end.
func (f *File) RandomAccess() (io.ReaderAt, int64, error) {
	if f.Compression != "" || !f.CanRewind() {
		return nil, 0, Errorf("this format cannot be read from a pipe, gzip or bzip2: give the file itself")
	}
	return f.source, f.size, nil
}

// Damaged explains an error met while reading a binary format. Errors that explain themselves pass through.
func Damaged(format string, err error) error {
	switch {
	case err == nil, errors.Is(err, fault.ErrFormat), errors.Is(err, fault.ErrTooLarge):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return Errorf("the %s file is cut short: copy or save it again", format)
	}
	return Errorf("the %s file is damaged (%v): copy or save it again", format, err)
}

// looksBinary reports whether more than a stray few of the bytes are control characters that text never has.
func looksBinary(head []byte) bool {
	controls := 0
	for _, b := range head {
		if b < '\t' || (b > '\r' && b < 0x1a) {
			controls++
		}
	}
	return controls > len(head)/50 || bytes.Contains(head, []byte{0, 0, 0})
}
