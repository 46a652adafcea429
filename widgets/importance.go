package widgets

import (
	"fmt"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// Importances draws a bar for each of the twenty most important features, with its spread over the shuffles.
func Importances(importances *krein.Importances) Chart {
	const most, halfHeight = 20, 0.35
	c := Plot("Permutation importance")
	if !c.require(importances != nil && len(importances.Features()) > 0, "Importances: the result is nil or empty") {
		return c
	}
	features := importances.Features()
	if len(features) > most {
		c.caption = fmt.Sprintf("The %d most important of %d features.", most, len(features))
		features = features[:most]
	}
	bars := scene.Layer{Kind: scene.Bars, Style: scene.Style{Colour: scene.ColourOf(0), Fade: 0.15}}
	spreads := scene.Layer{Kind: scene.Segments, Quiet: true, Style: scene.Style{Colour: scene.Ink, Width: 1.5}}
	var names []string
	for i, feature := range features {
		y, loss := float64(i), krein.Estimate{Mean: feature.Mean, StdDev: feature.StdDev}
		names, bars.Notes = append(names, feature.Name), append(bars.Notes, fmt.Sprintf("%v (%s)", loss, feature.Name))
		bars.X, bars.X2 = append(bars.X, loss.Mean), append(bars.X2, 0)
		bars.Y, bars.Y2 = append(bars.Y, y+halfHeight), append(bars.Y2, y-halfHeight)
		spreads.X, spreads.X2 = append(spreads.X, loss.Mean-loss.StdDev), append(spreads.X2, loss.Mean+loss.StdDev)
		spreads.Y, spreads.Y2 = append(spreads.Y, y), append(spreads.Y2, y)
	}
	c.panel.Y = namedAxis("", names)
	c.panel.Y.Reversed, c.panel.FixedHeight = true, max(160, (scene.LineHeight+3)*float64(len(features)))
	metric := importances.Metric().String()
	return c.with(bars, spreads).VLine("", 0).XLabel("how much shuffling worsens " + metric).
		Subtitle(metric + " " + scene.Number(importances.Baseline(), 4) + " with nothing shuffled")
}
