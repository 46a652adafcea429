package widgets

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
	"github.com/kreinlab/kreinlab/widgets/internal/web"
)

type saver interface{ Save(path string) error }

func saved(t *testing.T, f saver, extension string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "figure"+extension)
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	return krein.Must(os.ReadFile(path))
}

// svgText parses an SVG and returns its text.
func svgText(t *testing.T, svg []byte) (texts []string) {
	t.Helper()
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const text = `</script><b>&amp;"$x^2$ \n __f__ Kreĭn`
	chart := Plot(text).Line(text, nil, []float64{1, 2}).XLabel(text).Caption(text)
	if got := strings.Join(svgText(t, saved(t, chart, ".svg")), "|"); strings.Count(got, text) != 4 {
		t.Errorf("the picture's text is %q", got)
	}
	page := string(saved(t, Frames(text).Add(text, chart), ".html"))
	for _, html := range []string{page, Table(text).Title(text).Row(text).html()} {
		if strings.Contains(html, "<b>&amp;") {
			t.Error("the text is in the page unescaped")
		}
	}
}

func TestPicturesShowTheData(t *testing.T) {
	chart := Plot("").BarsAt("", []float64{0}, []float64{1}).XRange(0, 2).YRange(0, 2)
	picture := krein.Must(png.Decode(bytes.NewReader(saved(t, chart, ".PNG"))))
	size := picture.Bounds().Size()
	for at, want := range map[[2]int]scene.Colour{
		{15, 70}: scene.ColourOf(0), {15, 30}: scene.Paper, {60, 66}: scene.Paper, {1, 70}: scene.Paper,
	} {
		if got := color.NRGBAModel.Convert(picture.At(at[0]*size.X/100, at[1]*size.Y/100)); got != want.NRGBA(1) {
			t.Errorf("at %v%% the picture is %v, want %s", at, got, want)
		}
	}
	if pdf := saved(t, chart, ".pdf"); !bytes.HasPrefix(pdf, []byte("%PDF-")) || !bytes.Contains(pdf, []byte("%%EOF")) {
		t.Error("the PDF is not one")
	}
}

func TestPDFLooksLikeThePNG(t *testing.T) {
	if _, err := exec.LookPath("pdftoppm"); err != nil {
		t.Skip("this test needs pdftoppm, from Poppler")
	}
	chart := Heatmap("Kreĭn", mat.NewDense(2, 2, []float64{1, 2, 3, 4}), nil, nil).
		Band("", nil, []float64{0, 0}, []float64{1, 1})
	render := exec.Command("pdftoppm", "-r", "144", "-png")
	render.Stdin = bytes.NewReader(saved(t, chart, ".pdf"))
	got := krein.Must(png.Decode(bytes.NewReader(krein.Must(render.Output()))))
	want := krein.Must(png.Decode(bytes.NewReader(saved(t, chart, ".png"))))
	size, unlike := want.Bounds().Size(), 0
	for i := range size.X * size.Y {
		_, a, _, _ := got.At(i%size.X, i/size.X).RGBA()
		if _, b, _, _ := want.At(i%size.X, i/size.X).RGBA(); max(a, b)-min(a, b) > 0x800 {
			unlike++
		}
	}
	if unlike > size.X*size.Y/50 { // the edges of shapes are smoothed differently
		t.Errorf("%d of %v pixels differ", unlike, size)
	}
}

func TestPageHoldsTheInstalledECharts(t *testing.T) {
	dir := t.TempDir()
	kernel := filepath.Join(dir, "kernels", "kreinlab")
	err := errors.Join(os.MkdirAll(kernel, 0o755),
		os.WriteFile(filepath.Join(kernel, "echarts.min.js"), []byte("/*kernel's*/"), 0o644),
		os.WriteFile(filepath.Join(dir, "named.js"), []byte("/*named*/"), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("JUPYTER_PATH", dir)
	for file, want := range map[string]string{"named.js": "/*named*/", "missing.js": "/*kernel's*/"} {
		t.Setenv("KREINLAB_ECHARTS", filepath.Join(dir, file))
		if !bytes.Contains(saved(t, Plot(""), ".html"), []byte(want)) {
			t.Errorf("with KREINLAB_ECHARTS = %s the page lacks %s", file, want)
		}
	}
	t.Setenv("TMPDIR", kernel)
	if err := Plot("shown").Show(); err != nil || len(krein.Must(filepath.Glob(filepath.Join(kernel, "*.html")))) != 1 {
		t.Errorf("outside a notebook Show should write a page: %v", err)
	}
}

func TestAwkwardValuesDraw(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	var charts []Figure
	for _, y := range [][]float64{
		{}, {0}, {nan, inf, -inf}, {3, 3}, {-1, 0, 1e-320, 1}, {-1e300, 1e300, 1.7e308}, {1e15, 1e15 + 1},
	} {
		c := Plot("").Line("a", y, y).Points("b", nil, y).BarsAt("c", y, y).Band("d", nil, y, y).
			ErrorBars("e", nil, y, y).HLine("f", 0)
		charts = append(charts, c, c.LogX().LogY(), c.EqualAxes(), c.XRange(0, 1e-9).YRange(0, 1e-9))
		if len(y) > 0 {
			charts = append(charts, Heatmap("", mat.NewVecDense(len(y), y), nil, nil))
		}
	}
	for i, c := range charts {
		svg := saved(t, c, ".svg")
		if bytes.Contains(bytes.ReplaceAll(svg, []byte(">NaN<"), nil), []byte("NaN")) ||
			bytes.Contains(svg, []byte("Inf")) {
			t.Errorf("chart %d has a coordinate that is not a number", i)
		}
		if _, err := web.Fragment(web.Still(krein.Must(c.describe(t.Context()))), ""); err != nil {
			t.Errorf("chart %d: %v", i, err)
		}
	}
	saved(t, Row(charts[4:9]...), ".pdf")
	y := []float64{1, 0, nan, 2}
	wantText(t, "the caption", arranged(t, Plot("").Line("a", nil, y).Points("a", nil, y).LogY()).Caption,
		"2 values not drawn")
}

func TestBadArgumentsAreNamed(t *testing.T) {
	moons, two := krein.Moons(10, 0.1, 1), []float64{1, 2}
	net := smallNetwork(t, moons)
	for want, f := range map[string]saver{
		`Line("a"): 2 values of x but 1 of y`: Plot("").Line("a", two, two[:1]).XRange(1, 0),
		"2 labels but 1":                      Plot("").Bars("a", []string{"p", "q"}, two[:1]),
		`"p" is repeated`:                     Plot("").Bars("a", []string{"p", "p"}, two),
		"2 values of y but 1 spreads":         Plot("").ErrorBars("a", nil, two, two[:1]),
		"1 low values but 2":                  Plot("").Band("a", nil, two[:1], two),
		"YRange(1, NaN)":                      Plot("").YRange(1, math.NaN()),
		"cannot start at 0":                   Plot("").YRange(0, 1).LogY(),
		"not a JSON object":                   Plot("").Option("[1]"),
		"needs a function":                    Plot("").Curve("a", 0, 1, nil),
		"there are no figures":                Row(),
		"the figure is nil":                   Row(nil),
		"there are no frames":                 Frames("t"),
		"only 1 frames":                       Frames("t").Add(1, Plot("")).Start(1),
		"the data is nil":                     Boundary(nil).Test(moons),
		"Boundary: the data has no rows":      Boundary(&krein.Data{}),
		"Boundary: the data is nil":           BoundaryChart{}.Test(moons),
		"model 2 is nil":                      Boundary(moons, net, (*krein.SVM)(nil)),
		"2 titles for 1 panel":                Boundary(moons, net).Titles("a", "b"),
		"Test: 4 features":                    Boundary(moons).Test(krein.Iris()),
		"Boundary: Network:":                  Boundary(krein.Iris(), net).Resolution(8),
		"a Gram matrix has no plane":          Boundary(krein.Must(krein.FromGram(mat.NewDiagDense(2, two), two))),
		"Gram: ":                              Gram(krein.RBF(-1), moons),
		"1 name for 2 rows":                   Heatmap("", mat.NewDiagDense(2, two), []string{"a"}, nil),
		"the matrix is empty":                 Heatmap("", &mat.Dense{}, nil, nil),
		"Spectrum: ":                          Spectrum(nil),
		"Loss: ":                              Loss(&krein.Network{}),
		"Network: ":                           Network(&krein.Network{}),
		"Terms: ":                             Terms(nil),
		"FlatError: at -1":                    FlatError(moons, krein.Flatten(net).Degree, -1),
		"ROC: there are no models":            ROC(moons),
		"Confusion: ":                         Confusion(moons.WithLabels(nil), net),
		"Search: ":                            Search(nil),
	} {
		if err := f.Save(filepath.Join(t.TempDir(), "a.svg")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q in it", err, want)
		}
	}
	for path, want := range map[string]string{"a.jpg": "must end in .html", "missing/a.svg": "no such file"} {
		if err := Plot("").Save(filepath.Join(t.TempDir(), path)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("saving %s gives %v, want %q in it", path, err, want)
		}
	}
}

func TestChainsAreImmutable(t *testing.T) {
	y := []float64{1, 2}
	trunk := Plot("").Line("a", nil, y).Line("b", nil, y).Line("c", nil, y).Bars("d", []string{"p", "q"}, y)
	branch := trunk.Line("left", nil, y)
	before := saved(t, branch, ".svg")
	saved(t, trunk.Line("right", nil, y).Bars("e", []string{"r", "p"}, y).LogY(), ".svg")
	y[0] = 9
	if !bytes.Equal(before, saved(t, branch, ".svg")) {
		t.Error("a chart was changed by its sibling or by its argument")
	}
}

func TestFramesKeepTheirAxesStill(t *testing.T) {
	frames := Frames("n").Add(1, Plot("").Line("", nil, []float64{0, 1})).
		Add(2.5, Plot("").Line("", nil, []float64{0, 10}))
	steady, free := krein.Must(frames.reel(t.Context())), krein.Must(frames.FreeAxes().reel(t.Context()))
	if steady.Frames[0].Panels[0].Y.Max < 10 || free.Frames[0].Panels[0].Y.Max > 2 {
		t.Error("the first frame should make room for the second, unless the axes are free")
	}
	if !slices.Contains(svgText(t, saved(t, frames, ".svg")), "n: 2.5 (frame 2 of 2).") {
		t.Error("the picture does not say which frame it shows")
	}
}

func TestEightFiguresAndASliderFitInAMegabyte(t *testing.T) {
	moons := krein.Moons(600, 0.1, 1)
	net := smallNetwork(t, moons)
	frames := Frames("shift")
	for i := range 30 {
		wave := formula{[]float64{-1, 1}, func(x []float64) ([]float64, error) {
			return []float64{math.Sin(3*x[0]+float64(i)/5) - x[1]}, nil
		}}
		frames = frames.Add(i, Boundary(moons, wave))
	}
	size := func(r frameSource) int { return len(krein.Must(web.Fragment(krein.Must(r(t.Context())), ""))) }
	if total := 8*size(still(Boundary(moons, net, net))) + size(frames.reel); total > 1e6 {
		t.Errorf("the outputs take %d bytes", total)
	}
}

func TestARowSaysWhichPanelACaptionIsAbout(t *testing.T) {
	plain := Plot("left").Line("", []float64{0, 1}, []float64{0, 1})
	noted := plain.Title("right").Caption("A note.")
	for want, row := range map[string]Layout{
		"All. right: A note.": Row(plain, noted).Caption("All."),
		"A note.":             Row(plain.Caption("A note."), noted),
	} {
		if got := arranged(t, row).Caption; got != want {
			t.Errorf("the caption is %q, want %q", got, want)
		}
	}
}
