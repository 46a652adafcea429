package predict

import (
	"maps"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Merge joins predictions for parts of some data into one for all of it. Part k is for the rows listed in rows[k].
// Where a part's model lacked a class, that class gets the least score of all, and the probability 0.
func Merge(parts []*Prediction, rows [][]int) *Prediction {
	n, floor, probable := 0, math.Inf(1), true
	for k, part := range parts {
		n += len(rows[k])
		probable = probable && part.Probabilities.Rows > 0
		floor = min(floor, -linalg.MaxAbs(part.Scores))
	}
	merged := &Prediction{Values: make([]float64, n), Classes: unionOfClasses(parts), Meaning: parts[0].Meaning}
	merged.Outputs = parts[0].Outputs
	merged.Deviations = mergeRows(parts, rows, n, func(p *Prediction) linalg.Matrix { return p.Deviations })
	merged.LatentDeviations = mergeRows(parts, rows, n, func(p *Prediction) linalg.Matrix { return p.LatentDeviations })
	classes := merged.Classes.Values
	merged.Scores = linalg.New(n, max(parts[0].Scores.Cols, merged.Classes.ScoreColumns()))
	if probable {
		merged.Probabilities = linalg.New(n, len(classes))
	}
	if parts[0].IDs != nil {
		merged.IDs, merged.IDName = make([]string, n), parts[0].IDName
	}
	for k, part := range parts {
		for at, i := range rows[k] {
			merged.Values[i] = part.Values[at]
			if merged.IDs != nil && part.IDs != nil {
				merged.IDs[i] = part.IDs[at]
			}
			copy(merged.Scores.Row(i), part.Scores.Row(at))
		}
		if len(classes) > 2 {
			merged.spreadScores(part, rows[k], floor)
		}
		for own, value := range part.Classes.Values {
			class := slices.Index(classes, value)
			for at := 0; probable && at < len(rows[k]); at++ {
				merged.Probabilities.Set(rows[k][at], class, part.Probabilities.At(at, own))
			}
		}
	}
	return merged
}

// mergeRows joins one matrix of each part into n rows. The result is empty if any part's is.
func mergeRows(parts []*Prediction, rows [][]int, n int, of func(*Prediction) linalg.Matrix) linalg.Matrix {
	if slices.ContainsFunc(parts, func(p *Prediction) bool { return of(p).Rows == 0 }) {
		return linalg.Matrix{}
	}
	merged := linalg.New(n, of(parts[0]).Cols)
	for k, part := range parts {
		for at, i := range rows[k] {
			copy(merged.Row(i), of(part).Row(at))
		}
	}
	return merged
}

// spreadScores puts a part's scores in the columns of its classes.
func (p *Prediction) spreadScores(part *Prediction, rows []int, floor float64) {
	for class, value := range p.Classes.Values {
		scores := slices.Repeat([]float64{floor}, len(rows))
		if own := slices.Index(part.Classes.Values, value); own >= 0 {
			scores = part.ClassScores(own)
		}
		for at, i := range rows {
			p.Scores.Set(i, class, scores[at])
		}
	}
}

func unionOfClasses(parts []*Prediction) (union dataset.Classes) {
	names := map[float64]string{}
	for _, part := range parts {
		for k, name := range part.Classes.Texts() {
			names[part.Classes.Values[k]] = name
		}
	}
	union.Values = slices.Sorted(maps.Keys(names))
	for k := 0; parts[0].Classes.Names != nil && k < len(union.Values); k++ {
		union.Names = append(union.Names, names[union.Values[k]])
	}
	return union
}
