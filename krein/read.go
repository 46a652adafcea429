package krein

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/input"
	"github.com/kreinlab/kreinlab/krein/internal/tabular"
)

// Reader is a recipe for reading a data file. Make one with [Read].
type Reader struct {
	firstError
	path         string
	table        tabular.Options
	encoding     string
	ignoredLines []int
	zeroBased    bool
	variable     string
	transpose    bool
	similarities bool
	symmetrise   bool
	labels       *Reader
	like         *Data
	limits       FileLimits
	given        []readOption
}

// fileKinds is a set of the kinds of file that an option means something for.
type fileKinds int

const (
	tableFile fileKinds = 1 << iota
	libsvmFile
	arrayFile
)

type readOption struct {
	name  string
	kinds fileKinds
}

// Read starts reading a table (CSV, TSV and the like), LIBSVM text, a NumPy .npy or .npz file, a MATLAB .mat
// file of version 5 to 7, or safetensors. The kind is recognised from the contents, and gzip and bzip2 are
// expanded. A table's separator, decimal mark, header, title and encoding are detected; what the file leaves
// in doubt is an error that names the option to add. Printing the data shows what was understood.
//
// Columns are named as in the header, in any letter case, and x1, x2, … where it has no name for them.
// A table has labels only if [Reader.Label], [Reader.LabelAt] or [Reader.LabelsFrom] says where they are.
func Read(path string) Reader { return Reader{path: path} }

// with notes that an option was given, so that Load can refuse one that the file has no use for.
func (r Reader) with(option string, kinds fileKinds) Reader {
	r.given = append(slices.Clip(r.given), readOption{option, kinds})
	return r
}

// Label names the column, or the variable in a .mat or .npz file, that holds the labels.
func (r Reader) Label(name string) Reader {
	r.require(name != "", "Label", `""`, "give a name, or a position to LabelAt")
	r.table.Label, r.table.LabelAt, r.labels = name, nil, nil
	return r.with("Label", tableFile|arrayFile)
}

// LabelAt takes the labels from a column counted from 0, or from the end if negative: −1 is the last.
func (r Reader) LabelAt(column int) Reader {
	r.table.Label, r.table.LabelAt, r.labels = "", &column, nil
	return r.with("LabelAt", tableFile|arrayFile)
}

// LabelsFrom takes the labels from another file: its only column, row or vector, or the one that its own
// Label names. If both files name their rows the labels are matched by name, and otherwise by position.
func (r Reader) LabelsFrom(file Reader) Reader {
	r.table.Label, r.table.LabelAt, r.labels = "", nil, &file
	return r
}

// TextLabels keeps a table's labels as text, and so as classes, even if most or all are numbers.
func (r Reader) TextLabels() Reader {
	r.table.TextLabels = true
	return r.with("TextLabels", tableFile)
}

// Weights names the column or variable that holds the sample weights.
func (r Reader) Weights(name string) Reader {
	r.require(name != "", "Weights", `""`, "give a name")
	r.table.Weight = name
	return r.with("Weights", tableFile|arrayFile)
}

// Columns chooses a table's features and their order. The default is every column that has no other use,
// except an unnamed index such as pandas and R write.
func (r Reader) Columns(names ...string) Reader {
	r.require(len(names) > 0, "Columns", "", "name at least one")
	r.table.Columns = slices.Concat(r.table.Columns, names)
	return r.with("Columns", tableFile)
}

// Ignore leaves columns of a table out.
func (r Reader) Ignore(names ...string) Reader {
	r.table.Ignore = slices.Concat(r.table.Ignore, names)
	return r.with("Ignore", tableFile)
}

// OneHot replaces each named column, or with no names each column of text, by a feature "column=value" for
// each of its values in sorted order: 1 in the rows that have the value and 0 elsewhere. Without it, text
// among the features is an error.
func (r Reader) OneHot(names ...string) Reader {
	r.table.OneHot, r.table.OneHotAll = slices.Concat(r.table.OneHot, names), r.table.OneHotAll || len(names) == 0
	return r.with("OneHot", tableFile)
}

// MergeSpellings says whether labels or categories that differ only in letter case or a final full stop,
// such as "Yes" and "yes.", are one value. By default such a pair is an error.
func (r Reader) MergeSpellings(merge bool) Reader {
	r.table.MergeSpellings = &merge
	return r.with("MergeSpellings", tableFile)
}

// DropMissing leaves out the rows that lack a feature, label or weight. By default a missing value is an
// error that names its row and column.
func (r Reader) DropMissing() Reader {
	r.table.Missing = tabular.Drop
	return r.with("DropMissing", tableFile|arrayFile)
}

// FillMissing puts value where a feature is missing. A missing category becomes all zeros, and a missing
// label is still an error.
func (r Reader) FillMissing(value float64) Reader {
	r.require(finite(value), "FillMissing", value, "give a finite number")
	r.table.Missing, r.table.Fill = tabular.FillValue, value
	return r.with("FillMissing", tableFile|arrayFile)
}

// FillMean is [Reader.FillMissing] with each column's mean: in this file, or in the data given to [Reader.Like].
func (r Reader) FillMean() Reader {
	r.table.Missing = tabular.FillMean
	return r.with("FillMean", tableFile|arrayFile)
}

// MissingMarks sets the text, in any letter case, that marks a missing value in a table. An empty cell always
// does. The default is NA, N/A, #N/A, <NA>, NaN, null and ?, and among numbers also None, missing, a dash or a dot.
func (r Reader) MissingMarks(marks ...string) Reader {
	r.table.MissingMarks = append([]string{}, marks...)
	return r.with("MissingMarks", tableFile)
}

// Like lines the file up with training data, as it was read and before any scaling. The result has the same
// features in the same order, found by name; other columns are left out, and a category that train lacks
// becomes all zeros. If train is a Gram matrix, the file is its [Data.Block]: new rows × training rows.
// The labels are still named by Label.
func (r Reader) Like(train *Data) Reader {
	if r.keep(train.Err()); r.err == nil {
		r.require(train.gram == nil || train.gram.square, "Like", "a block", "give the square Gram matrix")
		r.like = train
	}
	return r
}

// Similarities reads a square matrix of similarities between samples, for use with [Precomputed], and checks
// it as [FromGram] does. A table may have row and column names, by which its columns are put in the order of
// its rows. LIBSVM's precomputed-kernel form is recognised without this option.
func (r Reader) Similarities() Reader {
	r.similarities = true
	return r
}

// Symmetrise is [Reader.Similarities] for a matrix K that is not symmetric: it reads (K + Kᵀ)/2.
func (r Reader) Symmetrise() Reader {
	r.similarities, r.symmetrise = true, true
	return r
}

// Header says whether a table's first row, below any title, holds the names of its columns.
func (r Reader) Header(present bool) Reader {
	r.table.Header = &present
	return r.with("Header", tableFile)
}

// Separator sets the ASCII character between a table's cells. A space stands for any run of spaces and tabs.
func (r Reader) Separator(separator rune) Reader {
	r.require(separator > 0 && separator < 128 && separator != '"' && separator != '\n' && separator != '\r',
		"Separator", input.Quote(string(separator)), "give an ASCII character other than a quote or a line end")
	r.table.Separator = byte(separator)
	return r.with("Separator", tableFile)
}

// Decimal sets a table's decimal mark, '.' or ','. The other may then group thousands.
func (r Reader) Decimal(mark rune) Reader {
	r.require(mark == '.' || mark == ',', "Decimal", input.Quote(string(mark)), "give '.' or ','")
	r.table.Decimal = byte(mark)
	return r.with("Decimal", tableFile)
}

// Encoding names a text file's encoding as a browser would, such as "windows-1251" or "shift_jis". UTF-8,
// UTF-16, UTF-32 with its byte-order mark, and Windows-1252 are detected.
func (r Reader) Encoding(name string) Reader {
	r.encoding = name
	return r.with("Encoding", tableFile|libsvmFile)
}

// IgnoreLines passes over the lines with the given numbers, counted from 1 as in an editor: a row of units
// or of totals, for instance.
func (r Reader) IgnoreLines(numbers ...int) Reader {
	for _, number := range numbers {
		r.atLeast("IgnoreLines", number, 1)
	}
	r.ignoredLines = slices.Concat(r.ignoredLines, numbers)
	return r.with("IgnoreLines", tableFile|libsvmFile)
}

// ZeroBased says that a LIBSVM file counts its indices from 0, as scikit-learn writes them by default.
// It is never guessed, because a test file that happens not to use index 0 would be shifted by a column.
func (r Reader) ZeroBased() Reader {
	r.zeroBased = true
	return r.with("ZeroBased", libsvmFile)
}

// Variable names the matrix to read from a .mat, .npz or safetensors file that holds several. A field of a
// MATLAB struct is "struct.field".
func (r Reader) Variable(name string) Reader {
	r.require(name != "", "Variable", `""`, "give a name")
	r.variable = name
	return r.with("Variable", arrayFile)
}

// Transpose reads a binary file's matrix that has a column for each sample.
func (r Reader) Transpose() Reader {
	r.transpose = true
	return r.with("Transpose", arrayFile)
}

// Limits changes the limits on the file.
func (r Reader) Limits(limits FileLimits) Reader {
	r.keep(limits.check())
	r.limits = limits
	return r
}

// FileLimits bounds what reading one file may cost. A zero field keeps its default, and passing a limit is
// [ErrTooLarge].
type FileLimits struct {
	// FileBytes is the size on disk. The default is 16 GiB.
	FileBytes int64
	// ExpandedBytes is the size after decompression. The default is 32 GiB.
	ExpandedBytes int64
	// MemoryBytes is the memory for what is read. The default is three quarters of the machine's or container's.
	MemoryBytes int64
	// LineBytes is the length of a line of text. The default is 256 MiB.
	LineBytes int64
	// Columns is the number of columns, or the highest LIBSVM index. The default is 100 million, and the most 2³¹ − 1.
	Columns int
	// Nesting is the depth of structs within structs in a .mat file. The default is 32.
	Nesting int
}

func (l FileLimits) check() error {
	var f firstError
	f.require(min(l.FileBytes, l.ExpandedBytes, l.MemoryBytes, l.LineBytes, int64(l.Columns), int64(l.Nesting)) >= 0, "Limits", l, "give no negative limit")
	return f.err
}

// open opens and recognises a file, unless its reader was given a bad argument. The caller closes it.
func (l FileLimits) open(path string, badArgument error) (*input.File, input.Format, error) {
	if badArgument != nil {
		return nil, 0, badArgument
	}
	f, err := input.Open(path, input.Limits(l))
	if err != nil {
		return nil, 0, err
	}
	format, err := f.Format()
	if err != nil {
		f.Close()
		return nil, 0, err
	}
	return f, format, nil
}
