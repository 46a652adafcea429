package datafile

import (
	"errors"
	"fmt"
	"io"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

// FromCells reads rows that are in memory as a raw table.
func FromCells(names []string, rows [][]string) (*dataset.Set, error) {
	if len(names) == 0 || len(rows) == 0 {
		return nil, errors.New("the table is empty: give at least one name and one row")
	}
	for i, row := range rows {
		if len(row) != len(names) {
			return nil, fmt.Errorf("row %d has %s for %s: give one for each, empty if it is missing",
				i, words.Plural(len(row), "cell"), words.Plural(len(names), "name"))
		}
	}
	fields := make([]tabular.Field, len(names))
	for j, name := range names {
		fields[j].Name = name
	}
	t, err := tabular.ReadRows(input.NoFile(), fields, &cells{rows: rows}, tabular.Options{Raw: true})
	if err != nil {
		return nil, err
	}
	return &dataset.Set{Samples: t.Raw, Names: t.Names}, nil
}

// cells is a tabular.Source in memory.
type cells struct {
	rows [][]string
	read int
}

func (c *cells) Next() (tabular.Row, error) {
	if c.read == len(c.rows) {
		return tabular.Row{}, io.EOF
	}
	c.read++
	return tabular.NewRow(c.read, c.rows[c.read-1]), nil
}

func (c *cells) Rewind() error {
	c.read = 0
	return nil
}
