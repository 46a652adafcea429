// Package tabular reads tables as people really save them: CSV and its relatives, or any other [Source] of rows.
//
// It studies a sample of the first rows to find the separator, the header and the decimal mark, and then streams the
// rest. What the rows leave in doubt is an error that names the option of krein.Reader that settles it.
package tabular

import (
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Purpose is what a table is read as.
type Purpose int

// The purposes.
const (
	Samples Purpose = iota // a row a sample
	Labels                 // one column, with the first as row names if there are more
	Square                 // a square matrix, perhaps with row and column names
	Block                  // new rows against the columns of such a matrix
)

// Missing is what to do about a missing value.
type Missing int

// The policies.
const (
	Refuse Missing = iota
	Drop
	FillValue
	FillMean
)

// Options settles what a file leaves open. Zero values and nil pointers leave it to be detected.
type Options struct {
	Purpose   Purpose
	Separator rune // a space stands for any run of spaces and tabs
	Decimal   byte
	Header    *bool

	Label      string
	LabelAt    *int // from 0, or from the end if negative
	TextLabels bool
	Targets    []string
	Weight     string
	Text       string // the column whose strings are the samples, in place of features
	ID, Group  string
	Columns    []string
	Ignore     []string
	OneHot     []string
	OneHotAll  bool
	// IDIsOptional lets the table lack the column of ids.
	IDIsOptional bool
	// MergeSpellings says whether text that differs only in case or a final full stop is one value.
	MergeSpellings *bool

	// Raw keeps text and missing values among the features. The TextColumns are text whatever they hold.
	Raw         bool
	TextColumns []string

	DropUnlabelled bool // whatever Missing says of the features
	Missing        Missing
	Fill           float64
	MissingMarks   []string // if not nil, replaces the usual marks

	Like *Reference
	// KeepRowNames keeps the index of a table of samples. Other purposes always do.
	KeepRowNames bool
}

// Reference describes the data that a table must line up with.
type Reference struct {
	Width   int
	Names   []string // of the features; nil if they have none
	Means   []float64
	Classes []string // nil unless the labels are text
	// AreIndicators, if set, reports whether the features from, …, to−1 can stand for the values of a text column.
	AreIndicators func(from, to int) bool
}

// Table is what was read.
type Table struct {
	X        rows.Set
	Raw      *dataset.RawTable // if set, it stands in place of X
	Names    []string          // nil if the file gives none
	RowNames []string
	Strings  []string // the samples, if Options.Text names their column
	OneHot   []string // the text columns that have a feature for every value
	// At most one of Y and Text is set.
	Y       []float64
	Text    []string
	Weights []float64
	dataset.RowTags
	Targets linalg.Matrix // a column for each of Options.Targets
	// Layout and Notes tell the user what was understood.
	Layout string
	Notes  []string
}

// Read parses delimited text.
func Read(lines *input.Lines, options Options) (*Table, error) {
	r := &reader{Options: options, file: lines.File, lines: lines}
	return r.read(r.sampleText)
}

// ReadRows parses a table whose format has already cut it into cells. The file keeps account of the limits.
//
// The fields are nil unless the format declares its columns. If it does, there is no header to find, every row of the
// source is a sample, even an empty one, and numbers have a decimal point.
func ReadRows(file *input.File, fields []Field, source Source, options Options) (*Table, error) {
	if err := checkWidth(file, len(fields)); err != nil {
		return nil, err
	}
	if fields != nil {
		options.Decimal = '.'
	}
	r := &reader{Options: options, file: file, source: source, fields: fields}
	return r.read(r.sampleRows)
}

func (r *reader) read(sample func() error) (*Table, error) {
	steps := []func() error{
		sample, r.findHeader, r.chooseColumns, r.findDecimal, r.stream, r.assemble, r.recordOneHot, r.separateNames,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &r.table, nil
}

// reader holds what the steps of reading have found so far.
type reader struct {
	Options
	file    *input.File
	source  Source
	fields  []Field // nil unless the format declares its columns
	pending []Row   // rows already taken from the source, and still to be stored
	table   Table

	// Only delimited text has these.
	lines     *input.Lines
	sampled   []line // the first lines
	hint      []byte // the separator that sep= names, if it is not UTF-8
	malformed error  // about the first of them that could not be split

	body       []Row // the first rows, and once the header is found only those of data
	transposed bool  // the file is a single row of labels
	width      int
	header     []string // nil if there is none
	numbers    numberStyle

	columns          []column
	features         []*column // in the order of the result
	numeric          []*column // the features that are numbers, in the order they are stored in
	label, id, group *column
	targets          []*column
	values           []float64 // a row of len(numeric) for each row kept; NaN where missing
	kept             int
}

func (r *reader) note(format string, args ...any) {
	r.table.Notes = append(r.table.Notes, fmt.Sprintf(format, args...))
}
