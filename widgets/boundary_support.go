package widgets

import (
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/contour"
)

// unwrap returns the model inside any pipelines and searches, and data as that model sees it.
func unwrap(model krein.Model, data *krein.Data) (krein.Model, *krein.Data) {
	if scaled, ok := model.(interface{ Scaler() *krein.Scaler }); ok {
		data = scaled.Scaler().Apply(data)
	}
	switch outer := model.(type) {
	case wrapping[*krein.SVM]:
		return outer.Model(), data
	case wrapping[*krein.Separator]:
		return outer.Model(), data
	case wrapping[*krein.Scaled[*krein.SVM]]:
		return unwrap(outer.Model(), data)
	case wrapping[*krein.Tuned[*krein.SVM]]:
		return unwrap(outer.Model(), data)
	case wrapping[krein.Model]:
		return unwrap(outer.Model(), data)
	}
	return model, data
}

type wrapping[M krein.Model] interface{ Model() M }

// isOneClass reports whether the model's two classes are the outside and the inside of a region, and not labels.
func isOneClass(model krein.Model) bool { return strings.HasPrefix(nameOf(model), "One-class") }

// supportVectors returns the model's support vectors, or nil if it has none in the space of the data.
func supportVectors(ctx context.Context, model krein.Model, data *krein.Data) *krein.Data {
	switch m := model.(type) {
	case interface{ SupportVectors() *krein.Data }:
		if vectors := m.SupportVectors(); vectors != nil && !vectors.IsGram() && vectors.Width() == data.Width() {
			return vectors
		}
	case *krein.Separator: // it keeps row numbers, which hold for this data only if those rows are on the margins
		vectors := data.Rows(m.Support()...)
		prediction, err := m.Predict(ctx, vectors)
		if err == nil && len(prediction.Classes()) == 2 &&
			!slices.ContainsFunc(mat.Col(nil, 0, prediction.Scores()), func(s float64) bool { return math.Abs(math.Abs(s)-1) > 1e-3 }) {
			return vectors
		}
	}
	return nil
}

// findSupport notes which of the drawn points are support vectors of the model, and counts them all.
func (t *terrain) findSupport(ctx context.Context, model krein.Model, v *verdict) []string {
	model, data := unwrap(model, t.data)
	vectors := supportVectors(ctx, model, data)
	if vectors == nil || vectors.Len() == 0 {
		return nil
	}
	// A calibrated machine scores log-odds, whose levels ±1 are not its margins.
	v.margins = len(v.Classes) == 2 && !v.Calibrated && !isOneClass(model)
	supports := map[contour.Point]bool{} // the projection serves to tell rows apart, scaled or not
	x, y := t.plane.Project(vectors)
	for i := range x {
		supports[contour.Point{X: x[i], Y: y[i]}] = true
	}
	var marks []int
	x, y = t.plane.Project(data)
	for i, row := range t.points.rows {
		if supports[contour.Point{X: x[row], Y: y[row]}] {
			marks = append(marks, i)
		}
	}
	if len(marks) > 100 && len(marks) > len(t.points.x)*3/4 { // rings on nearly every point would only hide them
		return []string{count(vectors.Len(), "support vector") + ", not ringed"}
	}
	v.support = t.points.pick(marks)
	return []string{count(vectors.Len(), "support vector")}
}
