package widgets

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// Predicted lets a prediction already made, such as a cross-validation's, stand for a model in [ROC], [Confusion],
// [PrecisionRecall], [Calibration] and [PredictedVsObserved]. Give those the data that it was made for.
func Predicted(name string, prediction *krein.Prediction) krein.Model {
	return fixedPrediction{name, prediction}
}

type fixedPrediction struct {
	name       string
	prediction *krein.Prediction
}

func (f fixedPrediction) Name() string   { return f.name }
func (f fixedPrediction) String() string { return fmt.Sprint(f.name, ": ", f.prediction) }

func (f fixedPrediction) Predict(_ context.Context, data *krein.Data) (*krein.Prediction, error) {
	if f.prediction == nil {
		return nil, errors.New("the prediction is nil: check the error of the call that made it")
	}
	if rows, _ := f.prediction.Scores().Dims(); rows != data.Len() {
		return nil, fmt.Errorf("the prediction is for %s, not for these %d: give the data that it was made for, "+
			"or a fitted model", count(rows, "row"), data.Len())
	}
	return f.prediction, nil
}

// unitSquare returns a chart of one share against another.
func unitSquare(title, xLabel, yLabel string) Chart {
	return Plot(title).XLabel(xLabel).YLabel(yLabel).XRange(-0.02, 1.02).YRange(-0.02, 1.02).EqualAxes()
}

// guide is the dashed line that a figure is read against.
func guide(x, y []float64) scene.Layer {
	dashed := scene.Style{Colour: scene.Frame, Width: 1.2, Dashed: true}
	return scene.Layer{Kind: scene.Line, X: x, Y: y, Quiet: true, Style: dashed}
}

// numbering gives the second and later models of one name a number.
type numbering map[string]int

func (seen numbering) nameOf(model krein.Model) string {
	name := nameOf(model)
	seen[name]++
	if seen[name] > 1 {
		return fmt.Sprintf("%s %d", name, seen[name])
	}
	return name
}

// eachCurve calls draw for the positive class of each model. If none is named, that is the second of two classes, or
// else each class that the data has. It passes on the legend's label for the curve.
func (c *Chart) eachCurve(
	setter string, data *krein.Data, positive string, models []krein.Model,
	draw func(p *krein.Prediction, class, label string) error,
) {
	c.require(len(models) > 0, "%s: there are no models", setter)
	seen := numbering{}
	for _, model := range models {
		prediction, ok := c.predict(setter, model, data)
		if !ok {
			return
		}
		name, classes := seen.nameOf(model), positiveClasses(prediction, data, positive)
		c.require(prediction.Classes() != nil, "%s: %s predicts numbers, not classes: use PredictedVsObserved",
			setter, name)
		for _, class := range classes {
			label := name
			switch {
			case len(classes) == 1:
				c.panel.Subtitle = "positive class: " + class
			case len(models) == 1:
				c.panel.Subtitle, label = name+", each class against the rest", class
			default:
				label += ": " + class
			}
			err := draw(prediction, class, label)
			c.require(err == nil, "%s: %s: %w", setter, name, err)
		}
	}
}

func positiveClasses(prediction *krein.Prediction, data *krein.Data, positive string) (classes []string) {
	known, present := prediction.ClassNames(), positions(data.ClassNames())
	if positive != "" {
		return []string{positive}
	}
	for _, class := range known {
		if _, found := present[class]; found {
			classes = append(classes, class)
		}
	}
	if len(known) == 2 || classes == nil && known != nil { // with no class in common, measuring one says why
		return known[1:2]
	}
	return classes
}

// PrecisionRecall draws each model's precision against its recall for the class of the given label, with the average
// precision in the legend. The label "" stands for the second of two classes, or for each of more. A dashed line is
// the share of the class, which a model that guesses would get. It is an error if a model is not a classifier.
func PrecisionRecall(data *krein.Data, positive string, models ...krein.Model) Chart {
	c := unitSquare("Precision and recall", "recall", "precision")
	guided := map[string]bool{}
	c.eachCurve("PrecisionRecall", data, positive, models, func(p *krein.Prediction, class, label string) error {
		curve, err := p.PrecisionRecall(data, class)
		if err != nil {
			return err
		}
		if share := curve.Precision[len(curve.Precision)-1]; !guided[class] {
			c, guided[class] = c.with(guide([]float64{0, 1}, []float64{share, share})), true
		}
		// Each precision holds back to the recall before it, so that the area under the steps is their average.
		var x, y []float64
		before := 0.0
		for k, recall := range curve.Recall {
			if recall > before || k == len(curve.Recall)-1 {
				x, y = append(x, before, recall), append(y, curve.Precision[k], curve.Precision[k])
			}
			before = recall
		}
		c = c.Line(fmt.Sprintf("%s (AP %.3f)", label, curve.Average), x, y)
		return nil
	})
	return c
}

// Calibration draws a reliability diagram: how often the class of the given label occurs against the probability that
// each model gives it, in ten bins. A calibrated model lies on the diagonal. The label is as for [PrecisionRecall]. It
// is an error if a model gives no probabilities; see [krein.Calibrate].
func Calibration(data *krein.Data, positive string, models ...krein.Model) Chart {
	const bins = 10
	c := unitSquare("Calibration", "predicted probability", "observed frequency").
		with(guide([]float64{0, 1}, []float64{0, 1})).Caption("Bars are 95% Wilson intervals for the rows in each bin.")
	c.eachCurve("Calibration", data, positive, models, func(p *krein.Prediction, class, label string) error {
		curve, err := p.Calibration(data, class, bins)
		if err != nil {
			return err
		}
		points := c.layer("Calibration", scene.Points, label, curve.Predicted, curve.Observed)
		bars := scene.Layer{Kind: scene.Segments, Name: label, X: points.X, X2: points.X, Quiet: true}
		bars.Style = scene.Style{Colour: points.Colour, Width: 1.5, Fade: 0.55}
		for k, rows := range curve.Rows {
			low, high := wilsonInterval(curve.Observed[k], rows)
			bars.Y, bars.Y2 = append(bars.Y, low), append(bars.Y2, high)
			points.Notes = append(points.Notes, fmt.Sprintf("%s observed where %s is predicted (rows: %s)",
				scene.Number(curve.Observed[k], 3), scene.Number(curve.Predicted[k], 3), scene.Number(rows, 6)))
		}
		c = c.with(bars).Line(label, curve.Predicted, curve.Observed).with(points)
		return nil
	})
	return c
}

// z95 is the normal quantile that leaves 2.5% in each tail.
const z95 = 1.959963984540054

// wilsonInterval returns the 95% score interval for a share observed among n rows.
func wilsonInterval(share, n float64) (low, high float64) {
	centre := (n*share + z95*z95/2) / (n + z95*z95)
	radius := z95 * math.Sqrt(n*share*(1-share)+z95*z95/4) / (n + z95*z95)
	return centre - radius, centre + radius
}
