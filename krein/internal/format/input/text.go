package input

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
)

// Text returns a cell as UTF-8 in composed form, with each run of spaces as one space and none at the ends.
func Text(cell []byte) string {
	isSpace := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff' || r == '\u200b' }
	return strings.Join(strings.FieldsFunc(norm.NFC.String(string(ToUTF8(cell))), isSpace), " ")
}

// Quote quotes text for a message, cut to a length that reads well.
func Quote(text string) string {
	const longest = 40
	if utf8.RuneCountInString(text) > longest {
		text = fmt.Sprintf("%.*s…", longest, text)
	}
	return strconv.Quote(text)
}

// List quotes the first few names for a message.
func List(names []string) string {
	const most = 12
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %s more", words.Count(len(names)-most)))
	}
	return strings.Join(quoted, ", ")
}
