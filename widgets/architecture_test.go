package widgets

import (
	"slices"
	"testing"

	"github.com/kreinlab/kreinlab/krein"
)

func TestArchitectureShowsEveryLayerAndSkip(t *testing.T) {
	relu := krein.ReLU()
	arch := krein.Image(1, 8, 8).Conv(2, 3, relu).Pad(1).
		Residual(func(b krein.Arch) krein.Arch { return b.Conv(4, 3, relu).Pad(1).Stride(2) }, relu).ProjectSkip().
		MaxPool(2).Dense(3, krein.Identity())
	for _, chart := range []Chart{Architecture(arch), Network(krein.Must(arch.Sample(1, 0, 1)))} {
		p := arranged(t, chart).Panels[0]
		shapes, parameters := p.Layers[len(p.Layers)-3].Notes, p.Layers[len(p.Layers)-1].Notes
		want := []string{"1 × 8 × 8", "2 × 8 × 8", "4 × 4 × 4", "4 × 4 × 4", "4 × 4 × 4", "4 × 2 × 2", "3"}
		if !slices.Equal(shapes, want) || !slices.Equal(parameters, []string{"18", "72", "8", "48"}) {
			t.Errorf("the shapes are %q, and the parameters %q", shapes, parameters)
		}
		if skip := p.Layers[0].Y[3:]; !slices.Equal(skip, []float64{1.5, 1.5, 4, 4}) {
			t.Errorf("the skip runs through the rows %v", skip)
		}
		wantText(t, "the subtitle", p.Subtitle, "146 parameters")
	}
	wantText(t, "the error", Architecture(krein.Inputs(2)).String(), "no layers")
}
