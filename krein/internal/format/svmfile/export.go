package svmfile

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/learn/svm"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Export returns the machine as a LIBSVM file holds it.
func Export(m svm.Model) (*File, error) {
	file, e := new(File), m.Expansion
	for name, problem := range problems {
		if problem == m.Method.Problem {
			file.Type = name
		}
	}
	if err := exportKernel(file, e.Basis.Kernel); err != nil {
		return nil, err
	}
	notInt32 := func(v float64) bool { return dataset.Fractional(v) || math.Abs(v) > math.MaxInt32 }
	if slices.ContainsFunc(m.Classes.Values, notInt32) {
		return nil, errors.New("LIBSVM's classes are whole numbers of 32 bits: renumber the labels, or use Save")
	}
	vectors := lists.Span(0, len(e.Basis.Index))
	if file.Classifies() {
		vectors = exportClassifier(file, m)
	} else {
		file.Rho, file.Coefficients = []float64{-e.Biases[0]}, linalg.New(len(vectors), 1)
		e.EachCoefficient(func(_, j int, beta float64) { file.Coefficients.Set(j, 0, beta) })
	}
	b := e.Basis
	switch {
	case b.Samples != nil:
		file.Vectors, file.ZeroBased = b.Rows().Take(vectors).Compress(), b.Inputs.Numbering == dataset.ZeroBased
	case b.Serials != nil:
		file.Serials = lists.Pick(b.Serials, vectors)
	default:
		file.Serials = lists.Pick(b.Index, vectors)
	}
	return file, nil
}

func exportKernel(file *File, k gram.Kernel) error {
	plain := len(k.Parts) == 1 && k.Parts[0].Kind == gram.Linear
	for name, theirs := range kernels {
		if k.Kind == theirs.kind && (plain || theirs.keys == nil) {
			file.Kernel, file.Parameters = name, k.Params
			return nil
		}
	}
	return fmt.Errorf("LIBSVM has no kernel %v: use Save, or fit on the Gram matrix with krein.Precomputed()", k)
}

// exportClassifier fills in a classifier, and returns each listed vector's position in the basis.
//
// In the file a vector belongs to one class, and takes part only in the pairs that include it. Each coefficient is
// filed under the class that its sign favours. In an ordinary SVM that is the row's own; a row of a Kreĭn SVM, which
// takes part in every pair, is listed under several.
func exportClassifier(file *File, m svm.Model) (vectors []int) {
	count, order, ranks := len(m.Classes.Values), m.TieOrder(), m.TieRanks()
	file.Labels = lists.Pick(m.Classes.Values, order)
	pairs := svm.Pairs(count)
	for _, p := range pairs {
		earlier, later := order[p.First], order[p.Second]
		ours, sign := svm.PairIndex(earlier, later, count), orientation(earlier, later)
		file.Rho = append(file.Rho, -sign*m.Expansion.Biases[ours])
		if m.Sigmoids != nil {
			file.ProbA = append(file.ProbA, -m.Sigmoids[ours].Slope)
			file.ProbB = append(file.ProbB, -sign*m.Sigmoids[ours].Offset)
		}
	}
	listed, coefficients := make([][]int, count), make([][]float64, count)
	m.Expansion.EachCoefficient(func(pair, j int, beta float64) {
		own, other := ranks[pairs[pair].First], ranks[pairs[pair].Second]
		if beta > 0 {
			own, other = other, own
		}
		if n := len(listed[own]); n == 0 || listed[own][n-1] != j {
			listed[own] = append(listed[own], j)
			coefficients[own] = append(coefficients[own], make([]float64, count-1)...)
		}
		last := coefficients[own][len(coefficients[own])-(count-1):]
		if own < other {
			last[other-1] = math.Abs(beta)
		} else {
			last[other] = -math.Abs(beta)
		}
	})
	vectors = []int{}
	for _, list := range listed {
		file.Counts = append(file.Counts, len(list))
		vectors = append(vectors, list...)
	}
	file.Coefficients = linalg.Wrap(len(vectors), count-1, slices.Concat(coefficients...))
	return vectors
}
