// Package neighbours predicts a sample from the labels of the k training samples nearest to it, under any distance.
//
// A sample of weight w fills w of the k places, so a weight of 2 is the same as two copies.
package neighbours

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/predict"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/basis"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Options is the settings of a fit.
type Options struct {
	Distance   gram.Kernel
	K          int
	ByDistance bool // whether a neighbour's vote is divided by its distance
	Regress    bool
}

// Model is the training samples of positive weight.
type Model struct {
	Basis      basis.Basis
	K          int
	ByDistance bool
	Classes    dataset.Classes // empty in regression
	Targets    []float64       // each sample's label in regression, and otherwise the number of its class
	Weights    []float64
}

// rounding is the share of K by which a sum of weights may fall short of it.
const rounding = 1e-12

// Fit keeps the samples, after checking that the distance takes them.
func Fit(ctx context.Context, o Options, data *dataset.Set) (*Model, error) {
	m := &Model{K: o.K, ByDistance: o.ByDistance}
	var labels []float64
	var classes []int
	var err error
	if o.Regress {
		labels, err = data.Targets()
	} else {
		m.Classes, classes, err = data.Classify()
	}
	if err != nil {
		return nil, err
	}
	if !o.Regress {
		labels = lists.Map(classes, func(class int) float64 { return float64(class) })
	}
	members := data.CountedRows()
	m.Targets, m.Weights = lists.Pick(labels, members), lists.Map(members, data.Weight)
	if total := floats.Sum(m.Weights); total < float64(o.K)*(1-rounding) {
		return nil, fmt.Errorf("k is %d, but the training rows count as %.6g in all: lower k, "+
			"or give more rows or larger sample weights", o.K, total)
	}
	distance, err := gram.Fit(ctx, o.Distance, data, 0)
	if err != nil {
		return nil, err
	}
	samples := gram.TrainingSamples(distance, data)
	if _, err := gram.Bind(ctx, distance.OnDemand(), samples, samples); err != nil {
		return nil, err
	}
	m.Basis = basis.New(distance, data, members)
	return m, nil
}

// Neighbour is a sample of the basis, with its distance and the number of the K places that it fills.
type Neighbour struct {
	Place            int
	Distance, Weight float64
}

// EachRow calls f with the neighbours of each row of data, nearest first. The calls run on every core, in any order,
// and f may not keep the slice.
func (m *Model) EachRow(ctx context.Context, data *dataset.Set, f func(row int, nearest []Neighbour)) error {
	return m.Basis.EachBlock(ctx, data, func(first int, block linalg.Matrix) error {
		var nearest []Neighbour
		for i := range block.Rows {
			nearest = m.nearest(nearest[:0], block.Row(i))
			f(first+i, nearest)
		}
		return nil
	})
}

// nearest appends the neighbours to an empty list, by insertion. Of equally distant samples the earlier comes first.
func (m *Model) nearest(list []Neighbour, distances []float64) []Neighbour {
	enough, total := float64(m.K)*(1-rounding), 0.0
	for j, d := range distances {
		if total >= enough && d >= list[len(list)-1].Distance {
			continue
		}
		at := sort.Search(len(list), func(i int) bool { return list[i].Distance > d })
		list = slices.Insert(list, at, Neighbour{j, d, m.Weights[j]})
		total = 0
		for i := 0; i < len(list); i++ {
			list[i].Weight = min(list[i].Weight, float64(m.K)-total)
			total += list[i].Weight
			if total >= enough {
				list = list[:i+1]
			}
		}
	}
	return list
}

// vote returns the weight of one of a row's neighbours. Under ByDistance, neighbours at distance 0 outvote all others.
func (m *Model) vote(n, closest Neighbour) float64 {
	if !m.ByDistance || n.Distance == closest.Distance {
		return n.Weight
	}
	return n.Weight * (closest.Distance / n.Distance)
}

// Predict returns the neighbours' mean label in regression, and otherwise each class's share of their votes.
func (m *Model) Predict(ctx context.Context, data *dataset.Set) (*predict.Prediction, error) {
	columns := max(1, len(m.Classes.Values))
	if err := basis.CheckScores(ctx, data.Len(), columns); err != nil {
		return nil, err
	}
	means := linalg.New(data.Len(), columns)
	err := m.EachRow(ctx, data, func(row int, nearest []Neighbour) {
		sums, total := means.Row(row), 0.0
		for _, n := range nearest {
			vote := m.vote(n, nearest[0])
			total += vote
			if m.Classes.Values == nil {
				sums[0] += vote * m.Targets[n.Place]
			} else {
				sums[int(m.Targets[n.Place])] += vote
			}
		}
		for c := range sums {
			sums[c] /= total
		}
	})
	if err != nil {
		return nil, err
	}
	scores := means
	if columns == 2 {
		scores = linalg.New(data.Len(), 1)
		for i := range scores.Data {
			scores.Data[i] = means.At(i, 1) - means.At(i, 0)
		}
	}
	p, err := predict.New(scores, m.Classes, data)
	if err == nil && m.Classes.Values != nil {
		p.Probabilities = means
	}
	return p, err
}

// Validate returns an error if a loaded model is inconsistent.
func (m *Model) Validate() error {
	n, classes := len(m.Basis.Index), float64(len(m.Classes.Values))
	badWeight := func(w float64) bool { return w <= 0 || !check.Finite(w) }
	badClass := func(y float64) bool { return classes > 0 && (y < 0 || y >= classes || dataset.Fractional(y)) }
	sized := m.K >= 1 && n >= 1 && len(m.Targets) == n && len(m.Weights) == n
	if !sized || slices.ContainsFunc(m.Weights, badWeight) || slices.ContainsFunc(m.Targets, badClass) {
		return errors.New("the labels and weights do not match the training rows")
	}
	return nil
}
