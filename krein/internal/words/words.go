// Package words writes counts as messages and summaries show them.
package words

import (
	"fmt"
	"strings"
)

// Count puts commas between the thousands of a whole number, which may be given by its digits.
func Count[T int | string](number T) string {
	var text strings.Builder
	digits := fmt.Sprint(number)
	for i, digit := range digits {
		if i > 0 && digits[i-1] != '-' && (len(digits)-i)%3 == 0 {
			text.WriteByte(',')
		}
		text.WriteRune(digit)
	}
	return text.String()
}

// Plural writes a count with its noun, as in "1 row" and "1,200 classes".
func Plural(count int, noun string) string {
	switch {
	case count == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Count(count) + " " + noun
}
