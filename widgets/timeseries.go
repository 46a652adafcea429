package widgets

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// mostSeriesPanels bounds the classes, and the channels, that Series draws.
const mostSeriesPanels = 12

// Series draws time series by class, for up to 12 classes. Series of one channel get a panel for each class, with up to
// 20 of its series and, if all are equally long, its mean. Otherwise each of the first 12 channels gets a panel, with
// up to 2 series of each class. Measured labels are grouped into quartiles. It is an error unless the data is series.
func Series(data *krein.Data) Layout {
	var l Layout
	if !l.holdsSeries("Series", data) {
		return l
	}
	all, members := data.Series(), map[string][]int{}
	for i, group := range labelGroups(data) {
		members[group] = append(members[group], i)
	}
	groups := sortedLabels(members)
	if len(groups) > mostSeriesPanels {
		l.caption = fmt.Sprintf("The first %d of %d classes are drawn.", mostSeriesPanels, len(groups))
		groups = groups[:mostSeriesPanels]
	}
	classes := make([]seriesClass, len(groups))
	for slot, group := range groups {
		classes[slot] = seriesClass{group, scene.ColourOf(slot), gather(all, members[group])}
	}
	if _, channels := all[0].Dims(); channels > 1 {
		return l.withChannelPanels(classes, channels)
	}
	return l.withClassPanels(classes)
}

func (f *firstError) holdsSeries(setter string, data *krein.Data) bool {
	return f.usable(setter, data) && f.require(data.Series() != nil,
		"%s: the data is not series: read it with Series(), or convert its rows by AsSeries", setter)
}

// labelGroups returns each row's class, the quartile of its label if that is measured, or "" if there are no labels.
func labelGroups(data *krein.Data) []string {
	y := data.Y()
	if y == nil {
		return make([]string, data.Len())
	}
	classes := len(data.Classes())
	if data.HasTextLabels() || classes <= mostSeriesPanels || allWhole(y) && classes <= len(y)/2 {
		return data.Labels()
	}
	sorted, groups := slices.Sorted(slices.Values(y)), make([]string, len(y))
	var ends [4]float64
	for q := range ends {
		ends[q] = sorted[(q+1)*len(y)/4-1]
	}
	for i, label := range y {
		q, _ := slices.BinarySearch(ends[:], label)
		groups[i] = fmt.Sprintf("quartile %d, up to %s", q+1, scene.Number(ends[q], 3))
	}
	return groups
}

// classTitle says that a label is one, if it is a bare number.
func classTitle(label string) string {
	if _, err := strconv.ParseFloat(label, 64); err == nil {
		return "class " + label
	}
	return label
}

type seriesClass struct {
	name   string
	colour scene.Colour
	series []mat.Matrix
}

// lines draws one channel of at most so many series, taken at even steps.
func (c seriesClass) lines(channel, most int, name string, fade float64) []scene.Layer {
	layers := make([]scene.Layer, min(most, len(c.series)))
	for k := range layers {
		layers[k] = timeLine(name, mat.Col(nil, channel, c.series[k*len(c.series)/len(layers)]))
		layers[k].Style, layers[k].Quiet = scene.Style{Colour: c.colour, Width: 1, Fade: fade}, true
	}
	return layers
}

// timeLine draws values against their time steps. A single value becomes a short dash.
func timeLine(name string, values []float64) scene.Layer {
	l := scene.Layer{Kind: scene.Line, Name: name, X: sequence(0, len(values)), Y: values}
	if len(values) == 1 {
		l.X, l.Y = []float64{-0.1, 0.1}, []float64{values[0], values[0]}
	}
	return l
}

// mean returns the mean of the first channel, or nil if the lengths differ.
func (c seriesClass) mean() []float64 {
	length, _ := c.series[0].Dims()
	mean := make([]float64, length)
	for _, series := range c.series {
		if steps, _ := series.Dims(); steps != length {
			return nil
		}
		floats.AddScaled(mean, 1/float64(len(c.series)), mat.Col(nil, 0, series))
	}
	return mean
}

func (l Layout) withClassPanels(classes []seriesClass) Layout {
	const most = 20
	var charts []Chart
	var steps, values []float64
	for _, class := range classes {
		c := Plot(classTitle(class.name)).XLabel("time step").with(class.lines(0, most, "", 0.55)...)
		note := fmt.Sprintf("%d series", len(class.series))
		if len(class.series) > most {
			note = fmt.Sprintf("%d of %s", most, note)
		}
		if mean := class.mean(); mean != nil && len(class.series) > 1 {
			line := timeLine("mean of the class", mean)
			line.Style = scene.Style{Colour: scene.Ink, Width: lineWidth}
			c = c.with(line)
		}
		for _, line := range c.layers.items {
			steps = append(steps, line.X[0], line.X[len(line.X)-1])
			values = append(values, slices.Min(line.Y), slices.Max(line.Y))
		}
		charts = append(charts, c.Subtitle(note))
	}
	for _, c := range charts {
		c.panel.X.Cover(steps, 0.02)
		c.panel.Y.Cover(values, 0.04)
		c.panel.Link = "series"
		l = l.Add(c)
	}
	return l
}

func (l Layout) withChannelPanels(classes []seriesClass, channels int) Layout {
	const most = 2
	for channel := range min(channels, mostSeriesPanels) {
		c := Plot(fmt.Sprint("channel ", channel)).XLabel("time step")
		for _, class := range classes {
			c = c.with(class.lines(channel, most, class.name, 0.25)...)
		}
		l = l.Add(c)
	}
	if slices.ContainsFunc(classes, func(c seriesClass) bool { return len(c.series) > most }) {
		l.caption = sentences(l.caption, fmt.Sprintf("At most %d series of each class are drawn.", most))
	}
	if channels > mostSeriesPanels {
		note := fmt.Sprintf("The first %d of %d channels are drawn.", mostSeriesPanels, channels)
		l.caption = sentences(l.caption, note)
	}
	return l
}

// Warping draws how a [krein.DTW] matches the series in rows i and j: the two, one above the other, with matched time
// steps joined, and the path inside the window. All channels decide the path, and the first is drawn. Errors are those
// of [krein.Distance.Warp].
func Warping(distance krein.Distance, data *krein.Data, i, j int) Layout {
	var l Layout
	if !l.holdsSeries("Warping", data) || !l.hasRows("Warping", data, i, j) {
		return l
	}
	ctx, stop := interruptible()
	defer stop()
	series := data.Rows(i, j).Series()
	path, err := distance.Warp(ctx, series[0], series[1])
	if !l.require(err == nil, "Warping: %w", err) {
		return l
	}
	if _, channels := series[0].Dims(); channels > 1 {
		l.caption = fmt.Sprintf("All %d channels are warped together, and the first is drawn.", channels)
	}
	names := [2]string{sampleName(data, i), sampleName(data, j)}
	joined := joinedSeries(names, mat.Col(nil, 0, series[0]), mat.Col(nil, 0, series[1]), path.Pairs())
	return l.Add(joined.Subtitle(distance.String()), pathChart(names, path))
}

func (f *firstError) hasRows(setter string, data *krein.Data, i, j int) bool {
	return f.require(min(i, j) >= 0 && max(i, j) < data.Len(),
		"%s(%d, %d): the data has %s, counted from 0", setter, i, j, count(data.Len(), "row"))
}

// sampleName is a row's id or number, and its class.
func sampleName(data *krein.Data, row int) string {
	name := fmt.Sprint("row ", row)
	if ids := data.IDs(); ids != nil {
		name = ids[row]
	}
	if labels := data.Labels(); labels != nil {
		name += " (" + classTitle(labels[row]) + ")"
	}
	return name
}

func joinedSeries(names [2]string, upper, lower []float64, pairs [][2]int) Chart {
	const mostJoins = 100
	height := max(slices.Max(upper)-slices.Min(upper), slices.Max(lower)-slices.Min(lower))
	if height == 0 {
		height = max(1, math.Abs(upper[0]))
	}
	floats.AddConst(slices.Max(lower)-slices.Min(upper)+0.1*height, upper)
	joins := scene.Layer{Kind: scene.Segments, Style: scene.Style{Colour: scene.Muted, Width: 0.8, Fade: 0.55}}
	for k, shown := 0, min(len(pairs), mostJoins); k < shown; k++ {
		pair := pairs[k*(len(pairs)-1)/max(1, shown-1)]
		joins.X, joins.Y = append(joins.X, float64(pair[0])), append(joins.Y, upper[pair[0]])
		joins.X2, joins.Y2 = append(joins.X2, float64(pair[1])), append(joins.Y2, lower[pair[1]])
		joins.Notes = append(joins.Notes, fmt.Sprintf("time step %d with %d", pair[0], pair[1]))
	}
	c := Plot("Matched time steps").XLabel("time step").with(joins)
	c.panel.Y.Hidden = true
	for slot, values := range [][]float64{upper, lower} {
		line := timeLine(names[slot], values)
		line.Style, line.Quiet = scene.Style{Colour: scene.ColourOf(slot), Width: lineWidth}, true // upper is shifted
		c = c.with(line)
	}
	return c
}

func pathChart(names [2]string, path *krein.WarpingPath) Chart {
	pairs := path.Pairs()
	end, radius := pairs[len(pairs)-1], path.Radius()
	window := scene.Layer{Kind: scene.Band, Name: "window", Quiet: true}
	window.Style = scene.Style{Colour: scene.Muted, Fade: 0.85}
	for _, t := range slices.Sorted(slices.Values([]int{0, radius, end[1] - radius, end[0]})) { // the band's corners
		t = min(max(t, 0), end[0])
		window.X = append(window.X, float64(t))
		window.Y = append(window.Y, float64(min(t+radius, end[1])))
		window.Y2 = append(window.Y2, float64(max(t-radius, 0)))
	}
	line := scene.Layer{Kind: scene.Line, Name: "path", Style: scene.Style{Colour: scene.Ink, Width: lineWidth}}
	for _, pair := range pairs {
		line.X, line.Y = append(line.X, float64(pair[0])), append(line.Y, float64(pair[1]))
	}
	c := Plot("Warping path").XLabel("time step of "+names[0]).YLabel("time step of "+names[1]).with(window, line)
	c.panel.Y.Whole = true
	return c.Subtitle("distance " + scene.Number(path.Distance(), 4) + " · window of " + count(radius, "step"))
}
