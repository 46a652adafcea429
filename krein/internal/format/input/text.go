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
func List(names []string) string { return ListOf(names, Quote) }

// ListOf describes the first few items for a message.
func ListOf[T any](items []T, describe func(T) string) string {
	const most = 12
	var texts []string
	for _, item := range items[:min(len(items), most)] {
		texts = append(texts, describe(item))
	}
	if len(items) > most {
		texts = append(texts, fmt.Sprintf("and %s more", words.Count(len(items)-most)))
	}
	return strings.Join(texts, ", ")
}
