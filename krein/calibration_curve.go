package krein

import (
	"cmp"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
)

// Calibration is the calibration curve of one class. Each list has an entry for each bin that holds some rows.
type Calibration struct {
	Class     string
	Predicted []float64 // the mean probability given to the class
	Observed  []float64 // the share of the rows that are of the class
	Rows      []float64 // counted by their weight
}

// Calibration sorts the rows into bins of equal width by the probability of one class, given by its label. It is an
// error if the model gives no probabilities; see [Calibrate].
func (p *Prediction) Calibration(data *Data, positive string, bins int) (Calibration, error) {
	const mostBins = 10_000
	err := cmp.Or(p.checkAgainst(data), check.That(positive != "", "Calibration", `""`, "give the label of a class"),
		check.That(bins >= 1 && bins <= mostBins, "Calibration", bins, "give from 1 to 10,000 bins"))
	if err != nil {
		return Calibration{}, err
	}
	class, err := p.classNamed(positive, data)
	if err != nil {
		return Calibration{}, err
	}
	curve, err := p.p.Reliability(&data.s, class, bins)
	return Calibration(curve), err
}

// String writes the bins as a table.
func (r Calibration) String() string {
	table := [][]string{{"probability of " + r.Class, "observed", "rows"}}
	for k := range min(len(r.Predicted), len(r.Observed), len(r.Rows)) {
		predicted, observed := fmt.Sprintf("%.4f", r.Predicted[k]), fmt.Sprintf("%.4f", r.Observed[k])
		table = append(table, []string{predicted, observed, fmt.Sprintf("%.8g", r.Rows[k])})
	}
	return words.Table(table)
}
