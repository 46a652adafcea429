package datafile

import (
	"slices"
	"strconv"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/svmtext"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

func (r Request) readLIBSVM(lines *input.Lines, c *contents) error {
	c.openWidth = true
	inherits := !r.ZeroBased && r.Like != nil && r.Like.Numbering == dataset.ZeroBased
	s, err := svmtext.Read(lines, r.ZeroBased || inherits)
	if err != nil {
		return err
	}
	if inherits && s.X.Cols == r.Like.Width()+1 && !slices.Contains(s.X.Index, 0) {
		s.X, s.ZeroBased = s.X.Shift(-1), false // only counted from 1 does the file fit the training data
	}
	c.numbering = dataset.OneBased
	if s.ZeroBased {
		c.numbering = dataset.ZeroBased
		c.Notes = append(c.Notes, "the indices count from 0")
	}
	c.X, c.Y = rows.Set{Sparse: s.X}, s.Y
	if s.HasQueries {
		c.Notes = append(c.Notes, "the qid entries are not used")
	}
	if s.Serials == nil || r.Table.Purpose == tabular.Labels {
		if r.Table.Purpose == tabular.Square {
			c.X = c.X.Widen(c.X.Len())
		}
		return nil
	}
	return r.readPrecomputed(lines.File, c, s)
}

// readPrecomputed interprets a file in which every line has an index 0.
func (r Request) readPrecomputed(file *input.File, c *contents, s *svmtext.Samples) error {
	c.format, c.isGram = "LIBSVM's precomputed-kernel form", true
	n, width := c.X.Len(), c.X.Width()
	isFull := width > 0 && len(s.X.Value) == n*width
	columns, areColumns := s.TrainingColumns()
	isTraining := isFull && areColumns
	distinct := len(lists.SortedSet(columns)) == n
	switch {
	case isFull && r.Table.Purpose == tabular.Block:
		c.X, c.serials = rows.Set{Dense: linalg.Wrap(n, width, s.X.Value)}, lists.Span(0, width)
		c.Names = serialNames(c.serials)
	case isTraining && distinct && r.Similarities, isTraining && usesOnly(s.X, columns) && repeatsAgree(s.X, columns):
		if err := file.Afford(limit.Floats(n, n)); err != nil {
			return err
		}
		c.X = rows.Set{Dense: linalg.Wrap(n, width, s.X.Value).Take(nil, columns)}
		c.RowNames, c.serials = serialNames(columns), columns
	default:
		return input.Errorf("every line has an index 0, but the file is not a whole precomputed kernel: " +
			"add ZeroBased() if its indices count from 0, " +
			"as scikit-learn writes them; Like(train) if it holds test rows of a precomputed kernel; " +
			"or Similarities() if it holds some of the training rows")
	}
	return nil
}

// usesOnly reports whether x is 0 outside the given columns.
func usesOnly(x *rows.Sparse, columns []int) bool {
	listed := make([]bool, x.Cols)
	for _, j := range columns {
		listed[j] = true
	}
	for k, j := range x.Index {
		if x.Value[k] != 0 && !listed[j] {
			return false
		}
	}
	return true
}

// repeatsAgree reports whether the rows of one sample are equal, as in a bootstrap sample.
func repeatsAgree(x *rows.Sparse, samples []int) bool {
	seen := map[int][]float64{}
	for i, sample := range samples {
		_, row := x.Row(i)
		earlier, found := seen[sample]
		if found && !slices.Equal(row, earlier) {
			return false
		}
		seen[sample] = row
	}
	return true
}

// serialNames names samples as the precomputed form numbers them.
func serialNames(columns []int) []string {
	names := make([]string, len(columns))
	for k, j := range columns {
		names[k] = strconv.Itoa(j + 1)
	}
	return names
}
