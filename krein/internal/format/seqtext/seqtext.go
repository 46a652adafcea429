// Package seqtext reads the text formats of samples that are not vectors: FASTA, the .ts format of time series, rows
// of unequal length, and PHYLIP distance matrices.
package seqtext

import (
	"bytes"
	"unicode"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// eachLine visits the lines that are not blank, without the white space at their ends.
func eachLine(lines *input.Lines, visit func(line []byte) error) error {
	return eachRawLine(lines, func(line []byte) error { return visit(trim(line)) })
}

// eachRawLine visits the lines that are not blank.
func eachRawLine(lines *input.Lines, visit func(line []byte) error) error {
	return lines.Each(func(line []byte) error {
		line = input.ToUTF8(line)
		if len(trim(line)) == 0 {
			return nil
		}
		return visit(line)
	})
}

// trim counts a byte-order mark as white space, since joining files leaves some in the middle.
func trim(line []byte) []byte {
	return bytes.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}
