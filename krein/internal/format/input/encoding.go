package input

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\ufeff"

// decoded returns the file's text, and the name of its encoding if that is not the default. A byte-order mark wins
// over the name given.
func (f *File) decoded(given string) (io.Reader, string, error) {
	found, name := detectUnicode(f.Head())
	switch {
	case found != nil:
		return found.NewDecoder().Reader(f.Reader), name, nil
	case given == "", bytes.HasPrefix(f.Head(), []byte(byteOrderMark)):
		return f.Reader, "", nil
	}
	named, err := htmlindex.Get(given)
	if err != nil {
		return nil, "", Errorf(`Encoding(%q): unknown encoding: `+
			`use a name such as "windows-1251", "gbk" or "shift_jis"`, given)
	}
	return named.NewDecoder().Reader(f.Reader), given, nil
}

// detectUnicode recognises UTF-32 by its byte-order mark, and UTF-16 with or without one.
func detectUnicode(head []byte) (encoding.Encoding, string) {
	has := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	var zeros [2]int // in even and odd places: ASCII in UTF-16 has one in every other byte
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(side int) bool { return zeros[side] > len(head)/4 && zeros[1-side] <= len(head)/50 }
	switch {
	case has("\xff\xfe\x00\x00"), has("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "UTF-32"
	case has("\xff\xfe"), has("\xfe\xff"), mostly(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16"
	case mostly(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "UTF-16"
	}
	return nil, ""
}

// ToUTF8 returns text as it is if it is UTF-8, and otherwise decodes it as Windows-1252, which Excel writes. It is
// given a cell at a time, since a table joined from two sources can have both encodings in one line.
func ToUTF8(text []byte) []byte {
	if !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // every byte decodes
	}
	return text
}

// CheckWindows1252 refuses text that is implausible as Windows-1252. Western words seldom have three accented letters
// in a row; Cyrillic, Greek and East Asian ones, so decoded, do.
func CheckWindows1252(text []byte) error {
	run := 0
	for _, b := range text {
		run++
		if b < utf8.RuneSelf {
			run = 0
		}
		if run >= 3 || charmap.Windows1252.DecodeByte(b) == utf8.RuneError {
			return Errorf(`the text is neither UTF-8 nor Windows-1252: save the file as UTF-8, ` +
				`or name its encoding, as in Encoding("windows-1251") or Encoding("gbk")`)
		}
	}
	return nil
}
