package krein

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// excerpt lists items, leaving out the middle of a long list.
func excerpt(items []string) string {
	const head, most = 6, 12
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s, … %s (%d in all)", strings.Join(items[:head], ", "), items[len(items)-1], len(items))
}

// alignColumns lays out rows of cells as a table of plain text.
func alignColumns(table [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range table {
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // a strings.Builder never fails
	return strings.TrimSuffix(text.String(), "\n")
}
