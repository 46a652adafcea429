package datafile

import (
	"strconv"

	"github.com/kreinlab/kreinlab/krein/internal/gram"
	"github.com/kreinlab/kreinlab/krein/internal/input"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
	"github.com/kreinlab/kreinlab/krein/internal/svmtext"
	"github.com/kreinlab/kreinlab/krein/internal/tabular"
)

func (r Request) readLIBSVM(lines *input.Lines) (*contents, error) {
	c := &contents{format: "LIBSVM text", openWidth: true}
	if err := r.checkOptions(LIBSVM, c.format); err != nil {
		return nil, err
	}
	s, err := svmtext.Read(lines, r.ZeroBased)
	if err != nil {
		return nil, err
	}
	if c.X, c.Y = (rows.Set{Sparse: s.X}), s.Y; s.HasQueries {
		c.Notes = append(c.Notes, "the qid entries are not used")
	}
	if s.Serials == nil || r.Table.Purpose == tabular.Labels {
		if r.Table.Purpose == tabular.Square {
			c.X = c.X.Widen(c.X.Len())
		}
		return c, nil
	}
	return c, r.readPrecomputed(c, s)
}

// readPrecomputed interprets a file in which every line has an index 0.
func (r Request) readPrecomputed(c *contents, s *svmtext.Samples) error {
	c.format, c.isGram = "LIBSVM's precomputed-kernel form", true
	n, width := c.X.Len(), c.X.Width()
	isFull := width > 0 && len(s.X.Value) == n*width
	switch columns, isTraining := s.TrainingColumns(); {
	case isFull && r.Table.Purpose == tabular.Block:
		c.X, c.Names = rows.Set{Dense: linalg.Wrap(n, width, s.X.Value)}, serialNames(gram.Span(0, width))
	case isFull && isTraining && (n == width || r.Similarities):
		c.X, c.RowNames = rows.Set{Dense: linalg.Wrap(n, width, s.X.Value).Take(nil, columns)}, serialNames(columns)
	default:
		return input.Errorf("every line has an index 0, but the file is not a whole precomputed kernel: add ZeroBased() if its indices count from 0, " +
			"as scikit-learn writes them; Like(train) if it holds test rows of a precomputed kernel; or Similarities() if it holds some of the training rows")
	}
	return nil
}

// serialNames names samples as the precomputed form numbers them.
func serialNames(columns []int) []string {
	names := make([]string, len(columns))
	for k, j := range columns {
		names[k] = strconv.Itoa(j + 1)
	}
	return names
}
