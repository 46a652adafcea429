package widgets

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// These bound a grid of images, and so the size of the notebook.
const (
	mostImages = 200
	mostPixels = 640 // along a side of the grid
)

// ImageGrid is a grid of images with captions. [Images] makes one.
type ImageGrid struct {
	firstError
	data                    *krein.Data
	channels, height, width int
	title, caption          string
	captions                []string
	columns                 int
	signed                  bool
}

// Images draws each row of the data as an image, with its label under it. A row holds channels, then rows, then
// columns. Three channels are red, green and blue; any other number are drawn side by side in grey. All the images
// share one scale, from black at the least value to white at the greatest. Only the first 200 rows are drawn.
//
// It is an error unless the data has channels × height × width features.
func Images(data *krein.Data, channels, height, width int) ImageGrid {
	g := ImageGrid{data: data, channels: channels, height: height, width: width}
	if !g.usable("Images", data) {
		return g
	}
	pixels := float64(channels) * float64(height) * float64(width)
	g.require(!data.IsRaw(), "Images: the data is a raw table; read it without Raw")
	g.require(data.HasFeatures(), "Images: the samples are not vectors of pixels: read images with krein.ReadImages")
	g.require(min(channels, height, width) >= 1 && pixels == float64(data.Width()),
		"Images: a row of %s is not an image of %d × %d × %d: give its channels, height and width",
		count(data.Width(), "feature"), channels, height, width)
	g.captions = data.Labels()
	return g
}

// Captions replaces the text under each image, which may have several lines. With no arguments it removes the text.
// Otherwise it is an error unless there is one for each row.
func (g ImageGrid) Captions(captions ...string) ImageGrid {
	g.require(len(captions) == 0 || len(captions) == g.data.Len(),
		"Captions: %s for %s", count(len(captions), "caption"), count(g.data.Len(), "image"))
	g.captions = slices.Clone(captions)
	return g
}

// Columns sets how many images make a row. It is an error unless n ≥ 1.
func (g ImageGrid) Columns(n int) ImageGrid {
	g.require(n >= 1, "Columns(%d): must be at least 1", n)
	g.columns = n
	return g
}

// Signed draws positive values in orange and negative ones in blue, as suits filters and gradients. Channels are
// then always side by side.
func (g ImageGrid) Signed() ImageGrid {
	g.signed = true
	return g
}

// Title sets the heading.
func (g ImageGrid) Title(title string) ImageGrid {
	g.title = title
	return g
}

// Caption sets the note under the whole grid.
func (g ImageGrid) Caption(text string) ImageGrid {
	g.caption = text
	return g
}

// Show draws the grid. See [Figure].
func (g ImageGrid) Show() error { return still(g).show() }

// Save writes the grid as .html, .svg, .png or .pdf.
func (g ImageGrid) Save(path string) error { return still(g).save(path) }

// String names the grid and says how to see it, or gives its error.
func (g ImageGrid) String() string {
	return unshown(g.err, "Grid", g.title, "of "+count(g.data.Len(), "image"))
}

func (g ImageGrid) describe(ctx context.Context) (scene.Figure, error) {
	return g.chart("value").describe(ctx)
}

// chart draws the grid, and calls what a pixel holds by the given name.
func (g ImageGrid) chart(quantity string) Chart {
	c := Plot(g.title)
	if !g.usable("Images", g.data) {
		c.err = g.err
		return c
	}
	m := g.layOut()
	var values []float64 // by image, channel, row and column
	for i := range m.images {
		for channel := range slices.Chunk(mat.Row(nil, i, g.data.X()), g.height*g.width) {
			values = append(values, blockMeans(mat.NewDense(g.height, g.width, channel), m.height, m.width)...)
		}
	}
	scale := g.scale(values)
	var field *scene.Field
	if g.inColour() {
		field = m.colourField(scale, values)
	} else {
		field = m.scaleField(scale, quantity, values, g.channels)
	}
	p := &c.panel
	p.X = scene.Axis{Hidden: true, Fixed: true, Max: float64(field.Cols)}
	p.Y = scene.Axis{Hidden: true, Fixed: true, Max: float64(field.Rows), Reversed: true}
	p.Aspect = p.Y.Max / p.X.Max
	c = c.with(raster(p.X, p.Y, field))
	if g.signed {
		p.Key = scale.key(quantity)
	}
	c.caption = g.caption
	if m.images < g.data.Len() {
		c.caption += fmt.Sprintf(" The first %d of %d images are drawn.", m.images, g.data.Len())
	}
	if m.height < g.height || m.width < g.width {
		c.caption += fmt.Sprintf(" The %d × %d pixels are drawn as %d × %d block means.",
			g.height, g.width, m.height, m.width)
	}
	return c.with(m.captionLayers(g.captions)...).with(m.outlines())
}

func (g ImageGrid) inColour() bool { return g.channels == 3 && !g.signed }

func (g ImageGrid) scale(values []float64) colourScale {
	var a scene.Axis
	a.Cover(values, 0)
	if g.signed {
		return divergingScale(max(-a.Min, a.Max))
	}
	scale := sequentialScale(a)
	scale.tint = func(t float64) scene.Tint { return scene.Grey(t).Tint(1) }
	return scale
}
