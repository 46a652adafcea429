package widgets

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// PredictedVsObserved draws a regression's predictions against the labels, with a panel for each target. A Gaussian
// process adds the share of the labels within their 95% intervals and, up to 200 rows, the intervals themselves.
// It is an error if the model is a classifier or has over 24 targets.
func PredictedVsObserved(data *krein.Data, model krein.Model) Layout {
	const setter, mostPanels = "PredictedVsObserved", 24
	var c Chart
	prediction, ok := c.predict(setter, model, data)
	if !ok {
		return Layout{firstError: c.firstError}
	}
	_, err := krein.RMSE().OfPrediction(prediction, data)
	_, targets := prediction.Scores().Dims()
	c.require(prediction.Classes() == nil || data.TargetNames() != nil,
		"%s: %s predicts classes, not numbers: use Confusion", setter, nameOf(model))
	c.require(err == nil, "%s: %s: %w", setter, nameOf(model), err)
	if !c.require(targets <= mostPanels, "%s: %d targets are too many for a panel each", setter, targets) {
		return Layout{firstError: c.firstError}
	}
	if targets == 1 {
		return Row(agreement(prediction, 0, data, "").Title(nameOf(model)))
	}
	l := Row().Title(nameOf(model))
	for k, name := range targetNames(prediction, data) {
		l = l.Add(agreement(prediction, k, data, name).Title(name))
	}
	return l
}

// targetNames returns what data calls each of the prediction's targets, which match it by name or else by position.
func targetNames(prediction *krein.Prediction, data *krein.Data) []string {
	own, given := prediction.TargetNames(), data.TargetNames()
	if own == nil || slices.ContainsFunc(own, func(name string) bool { return !slices.Contains(given, name) }) {
		return given
	}
	return own
}

// agreement draws column k of the prediction against data's target of the given name, or against its labels.
func agreement(prediction *krein.Prediction, k int, data *krein.Data, target string) Chart {
	const mostIntervals = 200
	if target != "" {
		data = data.Target(target)
	}
	observed, predicted := data.Y(), mat.Col(nil, k, prediction.Scores())
	both := slices.Concat(observed, predicted)
	ends := []float64{slices.Min(both), slices.Max(both)}
	c := Plot("").XLabel("observed").YLabel("predicted").EqualAxes().with(guide(ends, ends))
	points := c.layer("PredictedVsObserved", scene.Points, "", observed, predicted)
	points.Rows = make([]int, len(observed))
	for i := range points.Rows {
		points.Rows[i] = i
	}
	summary := regressionScores(predicted, data)
	if prediction.Deviations() == nil {
		return c.with(points).Subtitle(summary)
	}
	bars := scene.Layer{Kind: scene.Segments, X: observed, X2: observed, Quiet: true}
	bars.Style = scene.Style{Colour: points.Colour, Width: 1, Fade: 0.65}
	inside := 0
	for i, deviation := range mat.Col(nil, k, prediction.Deviations()) {
		bars.Y, bars.Y2 = append(bars.Y, predicted[i]-z95*deviation), append(bars.Y2, predicted[i]+z95*deviation)
		if math.Abs(observed[i]-predicted[i]) <= z95*deviation {
			inside++
		}
	}
	if len(observed) <= mostIntervals {
		c = c.with(bars)
	}
	return c.with(points).Subtitle(fmt.Sprintf("%s · %d of %d in the 95%% interval", summary, inside, len(observed)))
}

// regressionScores writes the RMSE and R², leaving out what is undefined.
func regressionScores(predicted []float64, data *krein.Data) (text string) {
	prediction, _ := krein.NewPrediction(mat.NewVecDense(len(predicted), predicted), nil) // scores are finite
	for _, metric := range []krein.Metric{krein.RMSE(), krein.R2()} {
		value, err := metric.OfPrediction(prediction, data)
		if err != nil {
			break
		}
		if text != "" {
			text += " · "
		}
		text += metric.String() + " " + scene.Number(value, 3)
	}
	return text
}

// Uncertainty draws a Gaussian process of one feature from low to high: its mean, its 95% bands for the function and
// for a new label, and the rows of data. Several targets get a colour and a band for new labels each. It is an error
// if the data has more features, or if the model gives no [krein.Prediction.Deviations].
func Uncertainty(data *krein.Data, model krein.Model, low, high float64) Chart {
	const setter, steps = "Uncertainty", 400
	c := Plot(nameOf(model))
	c.fix(&c.panel.X, setter, low, high)
	if !c.usable(setter, data) {
		return c
	}
	features := 0
	if data.HasFeatures() || data.IsRaw() {
		features = data.Width()
	}
	if !c.require(features == 1,
		"%s: the band is drawn along one feature, and the data has %d: use PredictedVsObserved", setter, features) {
		return c
	}
	x := floats.Span(make([]float64, steps+1), low, high)
	grid, _ := krein.NewData(mat.NewVecDense(len(x), x), nil) // the ends are finite
	c = c.XLabel("x")
	if names := data.Names(); names != nil {
		c, grid = c.XLabel(names[0]), grid.WithNames(names...)
	}
	prediction, ok := c.predict(setter, model, grid)
	if !ok || !c.require(prediction.Deviations() != nil,
		"%s: %s gives no deviations: fit a krein.GaussianProcess, or use Boundary", setter, nameOf(model)) {
		return c
	}
	rows := mat.Col(nil, 0, data.X())
	if prediction.TargetNames() == nil {
		c = c.YLabel("label")
		slot, mean := c.slot("mean"), mat.Col(nil, 0, prediction.Scores())
		c = c.with(interval("95% of new labels", slot, x, mean, mat.Col(nil, 0, prediction.Deviations()), 0.87),
			interval("95% for the function", slot, x, mean, mat.Col(nil, 0, prediction.LatentDeviations()), 0.7))
		return c.Line("mean", x, mean).withRows("data", scene.Ink, rows, data.Y())
	}
	for k, name := range prediction.TargetNames() {
		slot, mean := c.slot(name), mat.Col(nil, k, prediction.Scores())
		c = c.with(interval(name, slot, x, mean, mat.Col(nil, k, prediction.Deviations()), 0.8)).Line(name, x, mean)
		c = c.withRows(name, scene.ColourOf(slot), rows, data.Target(name).Y())
	}
	return c.Subtitle("the mean, and 95% of new labels")
}

func interval(name string, slot int, x, mean, deviations []float64, fade float64) scene.Layer {
	l := seriesLayer(scene.Band, name, slot, x, mean)
	l.Y2, l.Fade = slices.Clone(mean), fade
	floats.AddScaled(l.Y, z95, deviations)
	floats.AddScaled(l.Y2, -z95, deviations)
	return l
}

// withRows marks the labels y, if there are any.
func (c Chart) withRows(name string, colour scene.Colour, x, y []float64) Chart {
	if y == nil {
		return c
	}
	points := seriesLayer(scene.Points, name, 0, x, y)
	points.Colour = colour
	return c.with(points)
}
