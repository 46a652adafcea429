package tabular

import (
	"errors"
	"io"
	"slices"
	"unsafe"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// Source gives the rows of a table, titles and header included. A file format that implements it and calls
// [ReadRows] gets everything that a CSV file gets: header detection, labels, missing values and one-hot columns.
type Source interface {
	// Next returns the next row, or io.EOF. The row need only be valid until the next call. Rows of data have one
	// cell for each column, so a format that leaves out empty cells at the end of a row must put them back.
	Next() (Row, error)
	// Rewind goes back to the first row. It is called if a late row contradicts what the first rows showed.
	Rewind() error
}

// Row is one row of cells.
type Row struct {
	line  int // where it starts, from 1; a quoted cell can span several lines
	cells [][]byte
	// hash is set if the line starts with #, and not as a spreadsheet's error value does.
	hash bool
}

// NewRow returns a row of UTF-8 cells, of which the empty ones are missing. Messages call it by its number, which
// counts from 1 and must rise from row to row.
func NewRow(number int, cells []string) Row {
	return Row{line: number, cells: appendCells(nil, cells)}
}

// appendCells copies no text, since nothing writes to a cell.
func appendCells(to [][]byte, cells []string) [][]byte {
	for _, cell := range cells {
		to = append(to, trim(unsafe.Slice(unsafe.StringData(cell), len(cell))))
	}
	return to
}

func (row Row) clone() Row {
	row.cells = slices.Clone(row.cells)
	for j, cell := range row.cells {
		row.cells[j] = slices.Clone(cell)
	}
	return row
}

func notEmpty(cell []byte) bool { return len(cell) > 0 }

func (row Row) isBlank() bool { return !slices.ContainsFunc(row.cells, notEmpty) }

// filled counts the cells that are not empty, and finds the end of the last.
func (row Row) filled() (count, end int) {
	for j, cell := range row.cells {
		if len(cell) > 0 {
			count, end = count+1, j+1
		}
	}
	return count, end
}

// fits reports whether the row has the given width, empty cells at its end aside.
func (row Row) fits(width int) bool {
	if len(row.cells) <= width {
		return len(row.cells) == width
	}
	_, end := row.filled()
	return end <= width
}

// isComment tells "# a remark" from a row that starts with a value such as #ff0000.
func (row Row) isComment(width int) bool {
	return row.hash && (!row.fits(width) || len(row.cells[0]) == 1 || row.cells[0][1] == ' ')
}

// checkWidth applies the limits to a row of so many cells.
func checkWidth(file *input.File, cells int) error {
	const cellCost = 512 // roughly the bytes that studying one column takes
	if err := file.CheckColumns(cells); err != nil {
		return err
	}
	return file.Afford(float64(cells) * cellCost)
}

// sampleRows reads the first rows of a Source, and keeps them to be read again.
func (r *reader) sampleRows() error {
	for size := 0; !isFullSample(len(r.body), size); {
		row, err := r.source.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if err := checkWidth(r.file, len(row.cells)); err != nil {
			return err
		}
		if !r.isPassedOver(row) {
			r.body = append(r.body, row.clone())
			size += len(row.cells) + len(slices.Concat(row.cells...))
		}
	}
	if len(r.body) == 0 {
		return errNoRows
	}
	r.pending = r.body
	if len(r.body) == 1 && r.fields == nil {
		r.transposeLabels()
	}
	return nil
}

// nextRow returns the next row that is neither blank nor above the first row of data, or io.EOF.
func (r *reader) nextRow() (row Row, err error) {
	for err == nil && (row.line < r.body[0].line || r.isPassedOver(row)) {
		if len(r.pending) > 0 {
			row, r.pending = r.pending[0], r.pending[1:]
		} else {
			row, err = r.source.Next()
		}
	}
	return row, err
}

// rewind makes nextRow start again.
func (r *reader) rewind() error {
	r.pending = nil
	return r.source.Rewind()
}
