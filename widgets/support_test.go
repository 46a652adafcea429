package widgets

import (
	"context"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// arranged returns a figure as both renderers get it.
func arranged(t *testing.T, f Figure) scene.Figure {
	t.Helper()
	reel, err := still(f)(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return reel.Frames[0]
}

// named returns the last layer with a name.
func named(t *testing.T, p scene.Panel, name string) (layer scene.Layer) {
	t.Helper()
	for _, l := range p.Layers {
		if l.Name == name {
			layer = l
		}
	}
	if layer.Kind == "" {
		t.Fatalf("panel %q has no layer %q", p.Title, name)
	}
	return layer
}

// tintAt returns the colour of a panel's field at a point.
func tintAt(p scene.Panel, x, y float64) scene.Tint {
	l := p.Layers[0]
	cell := func(v float64, ends []float64, n int) int {
		return int(float64(n) * (v - ends[0]) / (ends[1] - ends[0]))
	}
	return l.Field.Tints[l.Field.Levels[cell(y, l.Y, l.Field.Rows)*l.Field.Cols+cell(x, l.X, l.Field.Cols)]]
}

// wantOnCurve checks that the layer has vertices, and that f is near 0 at each.
func wantOnCurve(t *testing.T, l scene.Layer, tolerance float64, f func(x, y float64) float64) {
	t.Helper()
	if len(l.Runs()) == 0 {
		t.Errorf("%q is empty", l.Name)
	}
	for i, x := range l.X {
		if off := f(x, l.Y[i]); math.Abs(off) > tolerance {
			t.Errorf("%q passes through (%g, %g), which is off by %g", l.Name, x, l.Y[i], off)
		}
	}
}

func wantText(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s is %q, without %q", what, got, part)
		}
	}
}

// formula is a model whose scores are a function of the features.
type formula struct {
	classes []float64
	scores  func(x []float64) ([]float64, error)
}

func (f formula) Predict(_ context.Context, data *krein.Data) (*krein.Prediction, error) {
	var all []float64
	for i := range data.Len() {
		row, err := f.scores(mat.Row(nil, i, data.X()))
		if err != nil {
			return nil, err
		}
		all = append(all, row...)
	}
	return krein.NewPrediction(mat.NewDense(data.Len(), len(all)/data.Len(), all), f.classes)
}

var smallArch = krein.Inputs(2).Dense(4, krein.Tanh()).Dense(1, krein.Identity()).Bias()

func smallNetwork(t *testing.T, data *krein.Data) *krein.Network {
	return krein.Must(smallArch.Trainer(krein.LogisticLoss()).Steps(50).Fit(t.Context(), data))
}
