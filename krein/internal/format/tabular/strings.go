package tabular

import (
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// chooseStrings finds the column whose cells are the samples themselves, if there is one.
func (r *reader) chooseStrings(index directory) error {
	if r.Text == "" {
		return nil
	}
	c, err := r.claim(index, "Strings", r.Text)
	if err != nil {
		return err
	}
	c.role = stringSample
	r.note("the samples are the strings in column %s", input.Quote(c.name))
	return nil
}

// addString stores a cell as it is written, and reports whether it had any text.
func (r *reader) addString(cell []byte) (present bool, err error) {
	if len(cell) == 0 && r.Missing != Drop {
		return true, input.Errorf("the cell is empty: complete it, or add DropMissing()")
	}
	if _, err := r.text(cell); err != nil {
		return true, err
	}
	return len(cell) > 0, r.keepText(&r.table.Strings, string(input.ToUTF8(cell)))
}

// hasLoneTextHeader reports whether the name of the column of strings has a line to itself. Then the table has one
// column, whatever spaces or commas the strings hold.
func (r *reader) hasLoneTextHeader(records []Row) bool {
	first := records[0].cells
	return r.Text != "" && len(first) == 1 && dataset.NameKey(input.Text(first[0])) == dataset.NameKey(r.Text)
}
