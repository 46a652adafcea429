package record

import (
	"slices"
	"unicode/utf8"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
)

// ExactText stands beside users' text that is not all UTF-8, which JSON strings cannot hold, and is otherwise nil.
// It has the bytes of each string, which JSON writes as base64.
type ExactText [][]byte

func exactText(texts ...string) ExactText {
	if !slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) }) {
		return nil
	}
	return lists.Map(texts, func(text string) []byte { return []byte(text) })
}

// or returns the exact strings if there are any, and otherwise the given ones. It never returns none for some.
func (t ExactText) or(texts ...string) []string {
	if len(t) == 0 {
		return texts
	}
	return lists.Map(t, func(text []byte) string { return string(text) })
}
