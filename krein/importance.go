package krein

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// ImportanceRecipe measures how much a fitted model relies on each feature.
type ImportanceRecipe struct {
	firstError
	model   Model `digest:"-"` // the cache knows it by its file
	metric  Metric
	repeats int
	seed    uint64
}

// PermutationImportance returns the recipe that shuffles one column at a time, and measures how much worse the model
// gets. By default it shuffles each 5 times, from seed 0, with the metric of [CrossValidate]. Run it on rows that the
// model was not fitted on. Features that carry the same information hide each other's importance.
func PermutationImportance(model Model) ImportanceRecipe {
	r := ImportanceRecipe{model: model, repeats: 5}
	r.require(!check.IsNil(model), "PermutationImportance", "nil", "give a fitted model")
	return r
}

// Metric sets what is measured.
func (r ImportanceRecipe) Metric(m Metric) ImportanceRecipe {
	r.keep(m.validate())
	r.metric = m
	return r
}

// Repeats sets how many times each column is shuffled.
func (r ImportanceRecipe) Repeats(count int) ImportanceRecipe {
	r.atLeast("Repeats", count, 1)
	r.repeats = count
	return r
}

// Seed fixes the shuffles.
func (r ImportanceRecipe) Seed(seed uint64) ImportanceRecipe {
	r.seed = seed
	return r
}

// Run predicts data once as it is, and once for each column and repeat. It is an error if data has no features.
func (r ImportanceRecipe) Run(ctx context.Context, data *Data) (*Importances, error) {
	r.start(r.repeats > 0 && r.model != nil, "krein.PermutationImportance(model)")
	if err := cmp.Or(r.err, data.checkSupervised()); err != nil {
		return nil, err
	}
	samples, ok := data.s.Samples.(dataset.Columnar)
	if !ok {
		kind, _ := data.s.Samples.Kind()
		return nil, fmt.Errorf("the data holds %s, so there are no features to shuffle: give it a table", kind)
	}
	unshuffled, err := predictWith(ctx, r.model, data)
	if err != nil {
		return nil, err
	}
	result := &Importances{metric: r.metric.orDefaultFor(unshuffled, data)}
	if result.r.Baseline, err = result.metric.OfPrediction(unshuffled, data); err != nil {
		return nil, err
	}
	counter := progress.Count(ctx, "Permutation importance", r.repeats*data.Width())
	defer counter.End()
	random, losses := dataset.Random(r.seed), linalg.New(data.Width(), r.repeats)
	for repeat := range r.repeats {
		order := random.Perm(data.Len())
		for column := range data.Width() {
			shuffled := *data
			shuffled.s.Samples = samples.Permute(column, order)
			score, err := result.metric.Of(progress.Mute(ctx), r.model, &shuffled)
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			losses.Set(column, repeat, result.loss(score))
			counter.Add(1)
		}
	}
	for column := range data.Width() {
		name := fmt.Sprint("column ", column)
		if data.s.Names != nil {
			name = data.s.Names[column]
		}
		loss := estimateOf(losses.Row(column))
		result.r.Features = append(result.r.Features, Importance{name, column, loss.Mean, loss.StdDev})
	}
	slices.SortStableFunc(result.r.Features, func(a, b Importance) int { return cmp.Compare(b.Mean, a.Mean) })
	return result, nil
}

// String names the model.
func (r ImportanceRecipe) String() string {
	return fmt.Sprintf("permutation importance for %s, with %s",
		words.Title(r.model), words.Plural(r.repeats, "repeat"))
}

func (r ImportanceRecipe) fittedModel() Model { return r.model }

// Importances is the result of [PermutationImportance].
type Importances struct {
	metric Metric
	r      struct {
		Baseline float64
		Features []Importance
	}
}

// Importance is how much worse the score is when one feature is shuffled.
type Importance struct {
	Name   string
	Column int // counted from 0
	// Mean and StdDev are over the repeats. Mean is above 0 if the feature helps, whichever way the metric runs.
	Mean, StdDev float64
}

func (m *Importances) loss(score float64) float64 {
	if m.metric.lowerIsBetter {
		return score - m.r.Baseline
	}
	return m.r.Baseline - score
}

// Metric returns what was measured.
func (m *Importances) Metric() Metric { return m.metric }

// Baseline returns the score with nothing shuffled.
func (m *Importances) Baseline() float64 { return m.r.Baseline }

// Features returns every feature, the most important first.
func (m *Importances) Features() []Importance { return slices.Clone(m.r.Features) }

// String lists the twenty most important features.
func (m *Importances) String() string {
	const most = 20
	change := "drop"
	if m.metric.lowerIsBetter {
		change = "rise"
	}
	table := [][]string{{"feature", fmt.Sprintf("%s in %v (from %.4g)", change, m.metric, m.r.Baseline)}}
	for _, feature := range m.r.Features[:min(most, len(m.r.Features))] {
		table = append(table, []string{feature.Name, Estimate{feature.Mean, feature.StdDev}.String()})
	}
	if rest := len(m.r.Features) - most; rest > 0 {
		return fmt.Sprintf("%s\n… and %d more", words.Table(table), rest)
	}
	return words.Table(table)
}

func (m *Importances) stored() (*Metric, any) { return &m.metric, &m.r }
