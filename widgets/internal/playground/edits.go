package playground

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/plane"
)

// Point is a sample in the plane, with the name of its class.
type Point struct {
	X, Y  float64
	Class string
}

// Edits is what clicks have done to some data.
type Edits struct {
	Removed []int
	Added   []Point
}

// Apply returns the edited data. Its labels stay numbers if they were, and the new ones can be.
func (e Edits) Apply(data *krein.Data) (*krein.Data, error) {
	if data.Width() != 2 || data.Y() == nil {
		return nil, errors.New("the data must have two features and labels")
	}
	for _, row := range e.Removed {
		if row < 0 || row >= data.Len() {
			return nil, fmt.Errorf("there is no row %d: the rows are 0 to %d", row, data.Len()-1)
		}
	}
	var x, weights []float64
	var labels []string
	features, oldLabels, oldWeights := data.X(), data.Labels(), data.Weights()
	for i, label := range oldLabels {
		if slices.Contains(e.Removed, i) {
			continue
		}
		x, labels = append(x, features.At(i, 0), features.At(i, 1)), append(labels, label)
		if oldWeights != nil {
			weights = append(weights, oldWeights[i])
		}
	}
	for _, p := range e.Added {
		x, labels = append(x, p.X, p.Y), append(labels, p.Class)
		if oldWeights != nil {
			weights = append(weights, 1)
		}
	}
	if labels == nil {
		return nil, errors.New("no rows are left")
	}
	edited, err := krein.NewData(mat.NewDense(len(labels), 2, x), nil)
	if err != nil {
		return nil, err
	}
	if y, ok := plane.Numbers(labels); ok && plane.Numeric(data) {
		edited = edited.WithLabels(y)
	} else {
		edited = edited.WithTextLabels(labels)
	}
	if names := data.Names(); names != nil {
		edited = edited.WithNames(names...)
	}
	edited = edited.WithWeights(weights)
	return edited, edited.Err()
}

// nearest returns the distance from (x, y) to the nearest point of the edited data, and the edits without that point.
func (e Edits) nearest(data *krein.Data, x, y float64) (distance float64, without Edits) {
	distance = math.Inf(1)
	features := data.X()
	for i := range data.Len() {
		if d := math.Hypot(features.At(i, 0)-x, features.At(i, 1)-y); d < distance && !slices.Contains(e.Removed, i) {
			distance, without = d, Edits{append(slices.Clip(e.Removed), i), e.Added}
		}
	}
	for i, p := range e.Added {
		if d := math.Hypot(p.X-x, p.Y-y); d <= distance {
			distance, without = d, Edits{e.Removed, slices.Delete(slices.Clone(e.Added), i, i+1)}
		}
	}
	return distance, without
}

// code returns the statement that makes these edits to a variable.
func (e Edits) code(variable string) string {
	if len(e.Removed)+len(e.Added) == 0 {
		return ""
	}
	arguments := []string{variable, "nil"}
	if len(e.Removed) > 0 {
		arguments[1] = fmt.Sprintf("%#v", e.Removed)
	}
	for _, p := range e.Added {
		arguments = append(arguments, fmt.Sprintf("\n\twidgets.Point{X: %v, Y: %v, Class: %q}", p.X, p.Y, p.Class))
	}
	return fmt.Sprintf("%s = krein.Must(widgets.Edit(%s))\n", variable, strings.ReplaceAll(strings.Join(arguments, ", "), " \n", "\n"))
}
