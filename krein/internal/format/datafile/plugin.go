package datafile

import (
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

// Plugin reads a format of table whose library only the programs that ask for it link.
type Plugin struct {
	format input.Format
	open   Opener
}

// Opener starts on a file. It takes from the request only the options that are particular to its format.
type Opener func(f *input.File, r Request) (*Cells, error)

// Cells is an open table.
type Cells struct {
	tabular.Source
	Fields []tabular.Field // nil if the header is among the rows
	Name   string          // of the format, for the user
	Hint   string          // what else the user might have meant to read
}

// NewPlugin returns the plugin for a format that input recognises.
func NewPlugin(format input.Format, open Opener) Plugin { return Plugin{format, open} }

// IsZero reports whether p was not made by NewPlugin.
func IsZero(p Plugin) bool { return p.open == nil }

// Describe names the format of p.
func Describe(p Plugin) string {
	if IsZero(p) {
		return "no format"
	}
	return optional[p.format].name
}

// optional lists the formats that need a plugin, with its package and the options that apply.
var optional = map[input.Format]struct {
	name, pkg string
	kinds     Kinds
}{
	input.XLSX:    {"an Excel workbook", "xlsx", Table | Workbook},
	input.Parquet: {"a Parquet file", "parquet", Table},
}

func (r Request) readWithPlugin(f *input.File, format input.Format, c *contents) (err error) {
	about := optional[format]
	at := slices.IndexFunc(r.Plugins, func(p Plugin) bool { return p.format == format })
	if at < 0 {
		return input.Errorf(`this is %s: import "github.com/kreinlab/kreinlab/krein/%s" and add `+
			"Using(%[2]s.Format()) to the reader, or save the table as CSV", about.name, about.pkg)
	}
	if err := r.checkOptions(about.kinds, about.name); err != nil {
		return err
	}
	defer func() {
		if failure := recover(); failure != nil { // the libraries panic on some damaged files
			err = input.Damaged(about.pkg, fmt.Errorf("%v", failure))
		}
	}()
	cells, err := r.Plugins[at].open(f, r)
	if err != nil {
		return err
	}
	return r.readCells(f, cells, c)
}

func (r Request) readCells(f *input.File, cells *Cells, c *contents) error {
	if cells.Fields != nil && r.Table.MissingMarks == nil { // the format has its own way to leave a value out
		r.Table.MissingMarks = []string{}
	}
	t, err := tabular.ReadRows(f, cells.Fields, cells.Source, r.Table)
	if err != nil && cells.Hint != "" {
		err = fmt.Errorf("%w (in %s; %s)", err, cells.Name, cells.Hint)
	}
	if err != nil {
		return err
	}
	r.takeTable(c, t)
	c.format = cells.Name + ", " + c.format
	if cells.Hint != "" {
		c.Notes = append(c.Notes, cells.Hint)
	}
	return nil
}
