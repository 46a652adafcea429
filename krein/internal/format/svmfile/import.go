package svmfile

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/basis"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/learn/svm"
	"github.com/kreinlab/kreinlab/krein/internal/solve/calibrate"
)

// Import returns the machine in a LIBSVM file.
func Import(file *File) (*svm.Model, error) {
	b, err := importBasis(file)
	if err != nil {
		return nil, fault.New(fault.ErrFormat, "%w", err)
	}
	m := svm.Model{Method: svm.Method{Problem: problems[file.Type]}, Imported: true, Support: lists.SortedSet(b.Index)}
	m.Expansion = basis.Expansion{Basis: b, Biases: []float64{-file.Rho[0]}, TrainingRows: len(b.Index)}
	if b.Samples == nil {
		m.Expansion.TrainingRows = b.Inputs.Width
	}
	if file.Classifies() {
		importClassifier(&m, file)
		return &m, nil
	}
	if m.Method.Is(svm.OneClass) {
		m.Classes = svm.OutsideAndInside()
	}
	m.Expansion.Bands = []basis.Band{{Outputs: []int{0}, Coefficients: file.Coefficients.Transpose()}}
	return &m, nil
}

func importBasis(file *File) (b basis.Basis, err error) {
	if file.Kernel == Precomputed {
		b.Kernel.Kind, b.Index = gram.Precomputed, append([]int{}, file.Serials...)
		b.Inputs.Width = 1 + slices.Max(append([]int{0}, file.Serials...))
		b.Serials = b.Index
		return b, nil
	}
	b.Kernel.Kind = gram.Linear
	if file.Kernel != Linear {
		b.Kernel = b.Kernel.Wrap(kernels[file.Kernel].kind, file.Parameters...)
	}
	b.Index, b.Inputs.Width = lists.Span(0, file.Coefficients.Rows), max(1, file.Vectors.Cols)
	b.Samples = dataset.NewVectors(rows.Set{Sparse: file.Vectors}.Widen(b.Inputs.Width))
	b.Inputs.Numbering = dataset.OneBased
	if file.ZeroBased {
		b.Inputs.Numbering = dataset.ZeroBased
	}
	return b, b.Kernel.Check()
}

// orientation is the factor between a decision value in LIBSVM, positive for the class that the file lists
// earlier, and ours, positive for the greater class.
func orientation(earlier, later int) float64 { return math.Copysign(1, float64(earlier-later)) }

// importClassifier renumbers a file's classes in sorted order.
func importClassifier(m *svm.Model, file *File) {
	count, e := len(file.Labels), &m.Expansion
	m.Classes.Values, e.Biases = lists.SortedSet(file.Labels), make([]float64, len(file.Rho))
	for _, label := range file.Labels {
		m.Precedence = append(m.Precedence, slices.Index(m.Classes.Values, label))
	}
	if file.ProbA != nil {
		m.Sigmoids = make([]calibrate.Sigmoid, len(file.Rho))
	}
	for theirs, p := range svm.Pairs(count) {
		earlier, later := m.Precedence[p.First], m.Precedence[p.Second]
		ours, sign := svm.PairIndex(earlier, later, count), orientation(earlier, later)
		e.Biases[ours] = -sign * file.Rho[theirs]
		if m.Sigmoids != nil {
			m.Sigmoids[ours] = calibrate.Sigmoid{Slope: -file.ProbA[theirs], Offset: -sign * file.ProbB[theirs]}
		}
	}
	from := 0
	for position, size := range file.Counts {
		b := basis.Band{Coefficients: file.Coefficients.RowRange(from, from+size).Transpose()}
		for k, other := range svm.OtherClasses(position, count) {
			earlier, later := m.Precedence[min(position, other)], m.Precedence[max(position, other)]
			b.Outputs = append(b.Outputs, svm.PairIndex(earlier, later, count))
			floats.Scale(orientation(earlier, later), b.Coefficients.Row(k))
		}
		e.Bands = append(e.Bands, b)
		from += size
	}
}
