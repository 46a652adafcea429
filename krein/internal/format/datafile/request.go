// Package datafile reads a data file of any kind: it chooses the parser, and makes a data set of what that finds.
package datafile

import (
	"regexp"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

// Request is a file and the options of krein.Reader, whose setters describe them.
type Request struct {
	Path         string
	Table        tabular.Options
	Encoding     string
	IgnoredLines []int
	ZeroBased    bool
	Variable     string
	Transpose    bool
	Similarities bool
	Symmetrise   bool
	Series       bool
	Distances    bool
	Class        string
	LabelPattern *regexp.Regexp
	Labels       *Request
	Like         *dataset.Set
	For          *dataset.Needs
	Sheet        string
	Plugins      []Plugin
	Limits       input.Limits
	Given        []Option

	trainingSeries *dataset.Series // set if only they, and no option, say that the rows are series
}

// Option is a setter that was called, with the kinds of file that it means something for.
type Option struct {
	Name  string
	Kinds Kinds
}

// Text is the kinds of file that are text.
const Text = Delimited | ARFF | LIBSVM | FASTA | TS | Ragged | PHYLIP

// Kinds is a set of kinds of file.
type Kinds int

// The kinds of file.
const (
	Table Kinds = 1 << iota // any table; it may also be one of the next three
	Delimited
	Workbook
	ARFF
	LIBSVM
	Array
	FASTA
	TS
	Ragged // series in rows of unequal length
	PHYLIP
)
