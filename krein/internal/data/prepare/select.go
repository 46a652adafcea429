package prepare

import (
	"context"
	"errors"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
)

// Selection keeps some of the columns. New data that has names needs only those.
type Selection struct {
	Inputs dataset.Inputs
	Kept   []int
}

// Select keeps the named columns in the order given, or if drop is set all the others.
func Select(data *dataset.Set, names []string, drop bool) (*Selection, error) {
	if _, err := dataset.Features(data.Samples); err != nil && data.Table() == nil {
		return nil, err
	}
	which, err := lists.TryMap(names, data.Directory().Find)
	if err != nil {
		return nil, err
	}
	if len(lists.SortedSet(which)) < len(which) {
		return nil, errors.New("a column is named twice: name each once")
	}
	if drop {
		which = lists.Where(data.Width(), func(j int) bool { return !slices.Contains(which, j) })
	}
	if len(which) == 0 {
		return nil, errors.New("no column is left: keep at least one")
	}
	return &Selection{dataset.InputsOf(data), which}, nil
}

// Transform implements Step.
func (s *Selection) Transform(_ context.Context, data *dataset.Set) (*dataset.Set, error) {
	in, which := s.Inputs, s.Kept
	if in.Names != nil && data.Names != nil {
		in, which = dataset.Inputs{Width: len(which), Names: lists.Pick(in.Names, which)}, lists.Span(0, len(which))
	}
	var kind dataset.Samples = &dataset.Vectors{}
	if data.Table() != nil {
		kind = data.Table()
	}
	matched, err := kind.Match(in, data)
	if err != nil {
		return nil, err
	}
	return data.WithSamples(matched, in.Names).Columns(which), nil
}

// Validate implements Step.
func (s *Selection) Validate() error {
	if len(s.Kept) == 0 || !lists.AllBelow(s.Kept, s.Inputs.Width) {
		return errors.New("the chosen columns are not among the inputs")
	}
	return nil
}

func (s *Selection) String() string {
	return "keep " + words.Excerpt(lists.Pick(dataset.ColumnNames(s.Inputs.Names, s.Inputs.Width), s.Kept))
}
