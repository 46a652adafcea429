package predict

import (
	"cmp"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
)

// ClassScores returns each row's score for the class of the given number, higher for rows more likely to be in it.
func (p *Prediction) ClassScores(class int) []float64 {
	if p.Scores.Cols > 1 {
		return p.Target(class).Values
	}
	scores := p.Target(0).Values
	floats.Scale(float64(2*class-1), scores)
	return scores
}

// Sweep is the weight of one class's rows, and of the others, at or above each distinct score from the highest down.
// Both lists start at 0.
type Sweep struct {
	Class        string
	Hits, Misses []float64
}

// Sweeps returns the sweep of the positive class, which is by default the second of two. With more classes and none
// named, it returns one for each that the model knows. It leaves out a class that has no rows.
func (p *Prediction) Sweeps(data *dataset.Set, positive string) (sweeps []Sweep, err error) {
	if err := p.checkClassifies(data); err != nil {
		return nil, err
	}
	names, labels := p.Classes.Texts(), data.Labels()
	if positive == "" && len(names) == 2 {
		positive = names[1]
	}
	for class, name := range names {
		if positive != "" && name != positive {
			continue
		}
		scores, order := p.ClassScores(class), data.AllRows()
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
		sweep := Sweep{name, []float64{0}, []float64{0}}
		var hits, misses float64
		for at, i := range order {
			if labels[i] == name {
				hits += data.Weight(i)
			} else {
				misses += data.Weight(i)
			}
			if at+1 == len(order) || scores[order[at+1]] != scores[i] {
				sweep.Hits, sweep.Misses = append(sweep.Hits, hits), append(sweep.Misses, misses)
			}
		}
		if hits > 0 {
			sweeps = append(sweeps, sweep)
		}
	}
	return sweeps, nil
}

// PrecisionRecall is the curve of one class against the rest.
type PrecisionRecall struct {
	Class             string
	Recall, Precision []float64
	Average           float64
}

// PrecisionRecall returns the curve, with the average precision Σ (Rₖ − Rₖ₋₁)·Pₖ.
func (s Sweep) PrecisionRecall() PrecisionRecall {
	curve := PrecisionRecall{Class: s.Class}
	positives, before := s.Hits[len(s.Hits)-1], 0.0
	for k, hits := range s.Hits {
		if hits+s.Misses[k] == 0 {
			continue
		}
		recall, precision := hits/positives, hits/(hits+s.Misses[k])
		curve.Recall, curve.Precision = append(curve.Recall, recall), append(curve.Precision, precision)
		curve.Average += (recall - before) * precision
		before = recall
	}
	return curve
}

// ROC is the curve of one class against the rest.
type ROC struct {
	Class                       string
	FalsePositive, TruePositive []float64
	Area                        float64
}

// ROC returns the curve of each of Sweeps that also has rows of another class.
func (p *Prediction) ROC(data *dataset.Set, positive string) (curves []ROC, err error) {
	sweeps, err := p.Sweeps(data, positive)
	if err != nil {
		return nil, err
	}
	for _, s := range sweeps {
		last := len(s.Hits) - 1
		positives, negatives := s.Hits[last], s.Misses[last]
		if negatives == 0 {
			continue
		}
		r := ROC{Class: s.Class, FalsePositive: s.Misses, TruePositive: s.Hits}
		for i := 1; i <= last; i++ {
			r.TruePositive[i] /= positives
			r.FalsePositive[i] /= negatives
			r.Area += (r.FalsePositive[i] - r.FalsePositive[i-1]) * (r.TruePositive[i] + r.TruePositive[i-1]) / 2
		}
		curves = append(curves, r)
	}
	if curves == nil {
		return nil, errors.New("an ROC curve needs rows of at least two classes: use more rows, or fewer folds")
	}
	return curves, nil
}
