package seqtext

import (
	"bytes"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// RecogniseRagged reports whether text is rows of numbers whose lengths differ, each after any label. The last row is
// not counted, so that a table that was cut short is not taken for such rows.
func RecogniseRagged(head []byte) bool {
	var lengths []int
	rows := slices.Collect(bytes.Lines(bytes.TrimSpace(head)))
	for _, row := range rows[:max(0, len(rows)-1)] {
		cells := splitRow(bytes.TrimSpace(row))
		if len(cells) == 0 {
			continue
		}
		isWord := func(cell []byte) bool {
			_, ok := valueOrGap(cell)
			return !ok
		}
		if len(cells) < 2 || slices.ContainsFunc(cells[1:], isWord) {
			return false
		}
		lengths = append(lengths, len(cells))
	}
	return len(lists.SortedSet(lengths)) > 1
}

func splitRow(row []byte) [][]byte {
	for _, separator := range []byte("\t;,") {
		if bytes.IndexByte(row, separator) >= 0 {
			return bytes.Split(row, []byte{separator})
		}
	}
	return bytes.Fields(row)
}

// ReadRagged parses a series of one channel from each line, after its label if labelled.
func ReadRagged(lines *input.Lines, labelled bool) (*Series, error) {
	var s Series
	err := eachRawLine(lines, func(line []byte) error {
		cells := splitRow(line)
		if labelled {
			if len(cells) == 1 || len(cells[0]) == 0 {
				return input.Errorf("line %d lacks a label or values: mend it, or add IgnoreLines(%[1]d)", lines.Number)
			}
			if err := input.Append(lines.File, &s.Labels, input.Text(bytes.Trim(cells[0], `"`))); err != nil {
				return err
			}
			cells = cells[1:]
		}
		if err := lines.Spend(limit.Floats(len(cells))); err != nil {
			return err
		}
		series := linalg.New(len(cells), 1)
		if err := setChannel(series, 0, cells); err != nil {
			return lines.Locate(err)
		}
		return input.Append(lines.File, &s.Items, series)
	})
	return &s, err
}
