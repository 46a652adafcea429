// Package plane chooses the plane on which data is drawn, and asks models about its points.
package plane

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/contour"
)

// Plane is the set of points origin + x·axes[0] + y·axes[1] in the space of the features.
type Plane struct {
	Labels [2]string
	Slice  bool // the data has more than two features
	origin []float64
	axes   [2][]float64
	names  []string
}

// Of returns the space of one or two features itself, and otherwise the plane
// through the mean along the two leading principal components.
func Of(data *krein.Data) Plane {
	width := data.Width()
	p := Plane{Labels: [2]string{"x₀", "x₁"}, Slice: width > 2, origin: make([]float64, width), names: data.Names()}
	if !p.Slice {
		p.axes = [2][]float64{[]float64{1, 0}[:width], []float64{0, 1}[:width]}
		copy(p.Labels[:], p.names)
		return p
	}
	x := centred(data, p.origin)
	for k := range p.axes {
		var share float64
		p.axes[k], share = leadingAxis(x, p.axes[:k])
		p.Labels[k] = fmt.Sprintf("component %d (%.0f%% of variance)", k+1, 100*share)
	}
	return p
}

// Through returns a plane through the origin that holds two directions, either of which may be zero:
// the space itself, if it has no more than two features.
// Its second axis is the data's leading component across the first, if the directions do not settle it.
func Through(data *krein.Data, first, second []float64) Plane {
	p := Of(data.Rows(0))
	if clear(p.origin); !p.Slice {
		return p
	}
	x := centred(data, make([]float64, len(p.origin)))
	for k, direction := range [...][]float64{first, second} {
		if p.axes[k] = slices.Clone(direction); orthonormalise(p.axes[k], p.axes[:k]) <= 1e-9*floats.Norm(direction, 2) {
			p.axes[k], _ = leadingAxis(x, p.axes[:k])
		}
	}
	return p
}

// centred returns a sample of the rows less their mean, which it adds to mean, scaled to a total variance of 1.
func centred(data *krein.Data, mean []float64) *mat.Dense {
	const mostRows = 2000
	x := mat.DenseCopyOf(data.Sample(mostRows, 0).X())
	n, _ := x.Dims()
	for i := range n {
		floats.AddScaled(mean, 1/float64(n), x.RawRowView(i))
	}
	for i := range n {
		floats.Sub(x.RawRowView(i), mean)
	}
	total := max(mat.Norm(x, 2), math.SmallestNonzeroFloat64)
	x.Apply(func(_, _ int, v float64) float64 { return v / total }, x)
	return x
}

// orthonormalise makes v a unit vector at right angles to the others, and returns the length that it scaled away.
func orthonormalise(v []float64, others [][]float64) float64 {
	for _, other := range others {
		floats.AddScaled(v, -floats.Dot(v, other), other)
	}
	length := floats.Norm(v, 2)
	floats.Scale(1/length, v)
	return length
}

// leadingAxis returns the unit vector v, at right angles to the others, with the largest ‖xv‖², by power iteration.
func leadingAxis(x *mat.Dense, others [][]float64) (v []float64, variance float64) {
	n, width := x.Dims()
	random := rand.New(rand.NewPCG(1, uint64(len(others))))
	v = make([]float64, width)
	for j := range v {
		v[j] = random.NormFloat64()
	}
	orthonormalise(v, others)
	for range 200 {
		next := make([]float64, width)
		for i := range n {
			floats.AddScaled(next, floats.Dot(x.RawRowView(i), v), x.RawRowView(i))
		}
		if variance = orthonormalise(next, others); variance < 1e-12 { // nothing is left, so any direction serves
			return v, 0
		}
		settled := floats.Distance(next, v, 2) < 1e-6
		if v = next; settled {
			break
		}
	}
	if floats.Max(v) < -floats.Min(v) {
		floats.Scale(-1, v)
	}
	return v, variance
}

// Components returns the lengths of a direction along the axes.
func (p Plane) Components(direction []float64) [2]float64 {
	return [2]float64{floats.Dot(direction, p.axes[0]), floats.Dot(direction, p.axes[1])}
}

// Project returns the coordinates of the data's rows.
func (p Plane) Project(data *krein.Data) (x, y []float64) {
	features, row := data.X(), make([]float64, len(p.origin))
	for i := range data.Len() {
		floats.Sub(mat.Row(row, i, features), p.origin)
		at := p.Components(row)
		x, y = append(x, at[0]), append(y, at[1])
	}
	return x, y
}

// lift returns the points as rows of features.
func (p Plane) lift(points []contour.Point) (*krein.Data, error) {
	x := mat.NewDense(len(points), len(p.origin), nil)
	for i, point := range points {
		row := floats.AddScaledTo(x.RawRowView(i), p.origin, point.X, p.axes[0])
		floats.AddScaled(row, point.Y, p.axes[1])
	}
	data, err := krein.NewData(x, nil)
	if err != nil || p.names == nil {
		return data, err
	}
	return data.WithNames(p.names...), nil
}
