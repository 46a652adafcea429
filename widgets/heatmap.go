package widgets

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// mostCells bounds each side of a heat map, and so the size of the notebook.
const mostCells = 150

// Heatmap draws a matrix with its first row at the top: in blue and orange if
// it has entries of both signs, and otherwise from dark to light. Entries that
// are not finite are grey. A small matrix has its numbers written in, and one of
// more than 150 rows or columns is drawn as the means of blocks.
//
// The rows and columns are numbered from 0 if their names are nil. It is an error
// if the matrix is empty, or if there are names but not one for each.
func Heatmap(title string, m mat.Matrix, rowNames, columnNames []string) Chart {
	return heatmap(title, m, rowNames, columnNames, "value", nil)
}

// heatmap colours the cells by scale, or by one that suits the values if that is nil.
func heatmap(title string, m mat.Matrix, rowNames, columnNames []string, quantity string, scale *colourScale) Chart {
	c := Plot(title)
	if !c.require(!isNil(m), "Heatmap: the matrix is nil") {
		return c
	}
	rows, cols := m.Dims()
	c.require(rows > 0 && cols > 0, "Heatmap: the matrix is empty")
	c.require(rowNames == nil || len(rowNames) == rows, "Heatmap: %s for %s", count(len(rowNames), "name"), count(rows, "row"))
	if !c.require(columnNames == nil || len(columnNames) == cols, "Heatmap: %s for %s", count(len(columnNames), "name"), count(cols, "column")) {
		return c
	}
	height, width := min(rows, mostCells), min(cols, mostCells)
	values := blockMeans(m, height, width)
	if height < rows || width < cols {
		c.caption = fmt.Sprintf("The %d × %d entries are drawn as %d × %d block means.", rows, cols, height, width)
	}
	if scale == nil {
		scale = scaleFor(values)
	}
	field := scale.field(quantity, values)
	field.Rows, field.Cols = height, width
	p := &c.panel
	p.X, p.Y, p.Key = indexAxis(columnNames, cols), indexAxis(rowNames, rows), scale.key(quantity)
	p.Y.Reversed, p.Aspect = true, min(max(float64(rows)/float64(cols), 0.25), 1)
	c = c.with(scene.Layer{Kind: scene.Raster, X: []float64{p.X.Min, p.X.Max}, Y: []float64{p.Y.Min, p.Y.Max}, Field: field})
	if rows <= 14 && cols <= 12 {
		c = c.with(cellLabels(field, values)...)
	}
	return c
}

func indexAxis(names []string, n int) scene.Axis {
	if names != nil {
		return namedAxis("", names)
	}
	return scene.Axis{Fixed: true, Whole: true, Min: -0.5, Max: float64(n) - 0.5}
}

func blockMeans(m mat.Matrix, height, width int) []float64 {
	rows, cols := m.Dims()
	means, counts := make([]float64, height*width), make([]float64, height*width)
	for i := range rows {
		for j := range cols {
			block := i*height/rows*width + j*width/cols
			means[block] += m.At(i, j)
			counts[block]++
		}
	}
	for i := range means {
		means[i] /= counts[i]
	}
	return means
}

func scaleFor(values []float64) *colourScale {
	finite := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !scene.Axis{}.Holds(v) })
	var a scene.Axis
	a.Cover(finite, 0)
	scale := sequentialScale(a)
	if len(finite) > 0 && slices.Min(finite) < 0 && slices.Max(finite) > 0 {
		scale = divergingScale(max(-a.Min, a.Max))
	}
	return &scale
}

// cellLabels writes each value in its cell, in a colour that can be read there.
func cellLabels(field *scene.Field, values []float64) []scene.Layer {
	size, digits := 12.0, 3
	if field.Cols > 7 {
		size = 10
	}
	if field.Cols > 9 {
		digits = 2
	}
	var layers []scene.Layer
	for _, colour := range []scene.Colour{scene.Ink, scene.Black, scene.White} {
		l := scene.Layer{Kind: scene.Labels, Style: scene.Style{Colour: colour, Size: size}}
		for i, v := range values {
			if field.Tints[field.Levels[i]].Contrast() == colour {
				l.X, l.Y = append(l.X, float64(i%field.Cols)), append(l.Y, math.Floor(float64(i)/float64(field.Cols)))
				l.Notes = append(l.Notes, scene.Number(v, digits))
			}
		}
		if l.X != nil {
			layers = append(layers, l)
		}
	}
	return layers
}

// Gram draws the kernel's matrix on the data as a heat map, with the rows in
// order of their labels, so that a kernel which suits them shows blocks. Of more
// than 150 rows it draws a stratified sample. For a matrix of similarities, use
// krein.Precomputed. Errors are those of krein.Kernel.Gram.
func Gram(kernel krein.Kernel, data *krein.Data) Chart {
	var c Chart
	if !c.usable("Gram", data) {
		return c
	}
	sample := data.Sample(mostCells, 0)
	y := sample.Y()
	if y != nil {
		order := make([]int, len(y))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(y[i], y[j]) })
		sample = sample.Rows(order...)
	}
	matrix, err := kernel.Gram(context.Background(), sample)
	if !c.require(err == nil, "Gram: %w", err) {
		return c
	}
	c = heatmap("Gram matrix", matrix, nil, nil, "K", nil)
	notes := []string{count(data.Len(), "row")}
	if sample.Len() < data.Len() {
		notes[0] = fmt.Sprintf("%d of %s", sample.Len(), notes[0])
	}
	if y != nil {
		notes = append(notes, "in order of label")
	}
	if classes := len(sample.Classes()); classes > 1 && classes <= 12 {
		c = c.withClassBlocks(sample.Labels())
	}
	return c.Subtitle(strings.Join(notes, ", "))
}

// withClassBlocks names each run of equal labels on both axes, and rules lines between the runs.
func (c Chart) withClassBlocks(labels []string) Chart {
	var ticks []scene.Tick
	for start, end := 0, 1; end <= len(labels); end++ {
		if end < len(labels) && labels[end] == labels[start] {
			continue
		}
		ticks = append(ticks, scene.Tick{Value: float64(start+end-1) / 2, Label: labels[start]})
		if start > 0 {
			at, style := []float64{float64(start) - 0.5}, scene.Style{Colour: scene.Paper, Width: 1.2}
			c = c.with(scene.Layer{Kind: scene.Rule, X: at, Style: style}, scene.Layer{Kind: scene.Rule, Y: at, Style: style})
		}
		start = end
	}
	c.panel.X.Named, c.panel.X.Ticks, c.panel.Y.Named, c.panel.Y.Ticks = true, ticks, true, ticks
	return c
}
