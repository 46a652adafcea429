package plane

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/contour"
)

func TestSliceIsThatOfTheLeadingComponents(t *testing.T) {
	data, _ := krein.Standardise().FitApply(krein.BreastCancer(), krein.BreastCancer())
	var reference stat.PC
	if !reference.PrincipalComponents(data.X(), nil) {
		t.Fatal("gonum found no components")
	}
	var vectors mat.Dense
	reference.VectorsTo(&vectors)
	p := Of(data)
	for k, axis := range p.axes {
		if cosine := floats.Dot(axis, mat.Col(nil, k, &vectors)); math.Abs(cosine) < 1-1e-9 {
			t.Errorf("axis %d has cosine %g with gonum's", k, cosine)
		}
	}
	if p.Labels != [2]string{"component 1 (44% of variance)", "component 2 (19% of variance)"} {
		t.Errorf("the labels are %q", p.Labels)
	}
	x, y := p.Project(krein.Must(p.lift([]contour.Point{{X: 3, Y: -2}})))
	if math.Hypot(x[0]-3, y[0]+2) > 1e-12 {
		t.Errorf("(3, −2) comes back as (%g, %g)", x[0], y[0])
	}
}

func TestDataWithNoSpreadStillHasAPlane(t *testing.T) {
	p := Of(krein.Iris().Rows(0, 0))
	if a, b := p.axes[0], p.axes[1]; !(math.Abs(floats.Dot(a, b))+math.Abs(floats.Dot(a, a)-1)+math.Abs(floats.Dot(b, b)-1) < 1e-12) {
		t.Errorf("the axes %v are not orthonormal", p.axes)
	}
}
