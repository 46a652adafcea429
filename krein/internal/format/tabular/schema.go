package tabular

import (
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// Field is a column that a format declares.
type Field struct {
	Name   string
	IsText bool // its values are categories, even those that look like numbers
	// Unreadable, if set, says what the column holds that no cell can. It must then be left out.
	Unreadable string
}

// takeFields stands in for findHeader.
func (r *reader) takeFields() {
	r.width, r.table.Layout = len(r.fields), words.Plural(len(r.fields), "column")
	for _, field := range r.fields {
		r.header = append(r.header, input.Text([]byte(field.Name)))
	}
}

// isPassedOver reports whether a row is only space between the others.
func (r *reader) isPassedOver(row Row) bool { return r.fields == nil && row.isBlank() }

// checkReadable refuses to use a column whose values the source cannot give.
func (r *reader) checkReadable(directory) error {
	for j, field := range r.fields {
		if field.Unreadable != "" && r.columns[j].role != ignored {
			return input.Errorf("column %s holds %s: leave it out with Ignore(%[1]s)",
				input.Quote(field.Name), field.Unreadable)
		}
	}
	return nil
}
