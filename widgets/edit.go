package widgets

import (
	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/playground"
)

// Point is a sample in the plane, with the name of its class.
type Point struct {
	X, Y  float64
	Class string
}

// Edit returns labelled data of two features less the removed rows, counted from
// 0, and with the added points at its end. The playground's code uses it for
// the reader's clicks. Added points weigh 1.
// It is an error if a row is out of range, or if no rows are left.
func Edit(data *krein.Data, removed []int, added ...Point) (*krein.Data, error) {
	var check firstError
	if !check.features("Edit", data) {
		return nil, check.err
	}
	edits := playground.Edits{Removed: removed}
	for _, p := range added {
		edits.Added = append(edits.Added, playground.Point(p))
	}
	edited, err := edits.Apply(data)
	check.require(err == nil, "Edit: %w", err)
	return edited, check.err
}
