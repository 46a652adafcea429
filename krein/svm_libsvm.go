package krein

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/atomicfile"
	"github.com/kreinlab/kreinlab/krein/internal/calibrate"
	"github.com/kreinlab/kreinlab/krein/internal/fault"
	"github.com/kreinlab/kreinlab/krein/internal/gram"
	"github.com/kreinlab/kreinlab/krein/internal/input"
	"github.com/kreinlab/kreinlab/krein/internal/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/modelfile"
	"github.com/kreinlab/kreinlab/krein/internal/rows"
	"github.com/kreinlab/kreinlab/krein/internal/svmfile"
)

// SVMReader is the recipe that reads a model file of LIBSVM's.
type SVMReader struct {
	firstError
	path   string
	limits FileLimits
}

// ReadSVM starts reading a model that LIBSVM's svm-train wrote. The model predicts what svm-predict does or, if it
// is a classifier with probabilities, what svm-predict -b 1 does. The file does not keep the training data, so
// [SVM.Support] counts its support vectors from 0, unless the kernel is precomputed.
func ReadSVM(path string) SVMReader { return SVMReader{path: path} }

// Limits changes what the file may cost.
func (r SVMReader) Limits(limits FileLimits) SVMReader {
	r.keep(limits.check())
	r.limits = limits
	return r
}

// Load reads the file. One that is damaged or cut short gives [ErrFormat], and one past a limit [ErrTooLarge].
func (r SVMReader) Load() (*SVM, error) {
	model, err := r.read()
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", r.path, err)
	}
	return model, nil
}

func (r SVMReader) read() (*SVM, error) {
	if r.err != nil {
		return nil, r.err
	}
	file, err := input.Open(r.path, input.Limits(r.limits))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contents, err := svmfile.Read(file)
	if err != nil {
		return nil, err
	}
	return fromLIBSVM(contents)
}

func fromLIBSVM(file *svmfile.Model) (*SVM, error) {
	b, err := importBasis(file)
	if err != nil {
		return nil, fault.New(ErrFormat, "%w", err)
	}
	r := svmRecord{Method: svmMethod{Problem: file.Type}, Imported: true, Support: sortedSet(b.Index)}
	r.Expansion = expansion{Basis: b, Biases: []float64{-file.Rho[0]}, TrainingRows: len(b.Index)}
	if b.Rows == nil {
		r.Expansion.TrainingRows = b.Inputs.Width
	}
	if file.Classifies() {
		r.importDuels(file)
		return &SVM{r}, nil
	}
	if r.Method.is(svmfile.OneClass) {
		r.Classes = outsideAndInside()
	}
	r.Expansion.Bands = []band{{[]int{0}, modelfile.Matrix{Matrix: file.Coefficients.Transpose()}}}
	return &SVM{r}, nil
}

func importBasis(file *svmfile.Model) (b basis, err error) {
	if file.Kernel == svmfile.Precomputed {
		b = basis{Kernel: storedKernel{Precomputed()}, Index: append([]int{}, file.Serials...)}
		b.Inputs.Width = 1 + slices.Max(append([]int{0}, file.Serials...))
		return b, nil
	}
	b.Kernel.Kernel = map[string]Kernel{
		svmfile.Linear: Linear(), svmfile.RBF: RBF(file.Gamma), svmfile.Sigmoid: Sigmoid(file.Gamma, file.Coef0),
		svmfile.Polynomial: overLinear(gram.Polynomial, file.Degree, file.Gamma, file.Coef0),
	}[file.Kernel]
	b.Index, b.Inputs.Width = gram.Span(0, file.Coefficients.Rows), max(1, file.Vectors.Cols)
	b.Rows = &modelfile.Rows{Set: rows.Set{Sparse: file.Vectors}.Widen(b.Inputs.Width)}
	return b, b.Kernel.Err()
}

// orientation is the factor between a duel's value in LIBSVM, positive for the class that the file lists
// earlier, and ours, positive for the greater class.
func orientation(earlier, later int) float64 { return math.Copysign(1, float64(earlier-later)) }

// importDuels renumbers a file's classes in sorted order.
func (r *svmRecord) importDuels(file *svmfile.Model) {
	count, e := len(file.Labels), &r.Expansion
	r.Classes.Values, e.Biases = sortedSet(file.Labels), make([]float64, len(file.Rho))
	for _, label := range file.Labels {
		r.Precedence = append(r.Precedence, slices.Index(r.Classes.Values, label))
	}
	if file.ProbA != nil {
		r.Sigmoids = make([]calibrate.Sigmoid, len(file.Rho))
	}
	for theirs, p := range pairsOf(count) {
		earlier, later := r.Precedence[p.first], r.Precedence[p.second]
		ours, sign := duelOf(earlier, later, count), orientation(earlier, later)
		if e.Biases[ours] = -sign * file.Rho[theirs]; r.Sigmoids != nil {
			r.Sigmoids[ours] = calibrate.Sigmoid{Slope: -file.ProbA[theirs], Offset: -sign * file.ProbB[theirs]}
		}
	}
	from := 0
	for place, size := range file.Counts {
		b := band{Coefficients: modelfile.Matrix{Matrix: file.Coefficients.RowRange(from, from+size).Transpose()}}
		for k, rival := range rivalsOf(place, count) {
			earlier, later := r.Precedence[min(place, rival)], r.Precedence[max(place, rival)]
			b.Outputs = append(b.Outputs, duelOf(earlier, later, count))
			for j := range size {
				b.Coefficients.Row(k)[j] *= orientation(earlier, later)
			}
		}
		e.Bands, from = append(e.Bands, b), from+size
	}
}

// matchImported fits an imported basis and data to each other. The file shows only the columns that its support
// vectors use, so any wider data is right.
func matchImported(b basis, data *Data) (basis, *Data) {
	matched := *data
	switch {
	case b.Rows == nil && data.gram != nil:
		matched.gram = &similarity{} // its columns are taken for the training rows
	case data.openWidth && data.gram == nil && data.Width() < b.Inputs.Width:
		matched.x = rows.Set{Sparse: data.x.Compress()} // so that widening costs nothing
	}
	b.Inputs.Width = max(b.Inputs.Width, data.Width())
	return b, &matched
}

// WriteLIBSVM writes the model as a file for LIBSVM's svm-predict, replacing any file there all at once. Kreĭn and
// other repaired machines can be written too. Text labels become their numbers 0, 1, … in sorted order.
//
// It is an error if a class is not a whole number, or unless the kernel is [Linear], [PolynomialKernel], [RBF],
// [Sigmoid] or [Precomputed].
func (s *SVM) WriteLIBSVM(path string) error {
	file, err := s.toLIBSVM()
	if err == nil {
		err = atomicfile.Write(path, file.Write)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func (s *SVM) toLIBSVM() (*svmfile.Model, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	file, e := &svmfile.Model{Type: s.r.Method.Problem}, s.r.Expansion
	if err := exportKernel(file, s.Kernel()); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(s.r.Classes.Values, func(v float64) bool { return fractional(v) || math.Abs(v) > math.MaxInt32 }) {
		return nil, errors.New("LIBSVM's classes are whole numbers of 32 bits: renumber the labels, or use Save")
	}
	vectors := gram.Span(0, len(e.Basis.Index))
	if file.Classifies() {
		vectors = s.r.exportDuels(file)
	} else {
		file.Rho, file.Coefficients = []float64{-e.Biases[0]}, linalg.New(len(vectors), 1)
		e.eachCoefficient(func(_, j int, beta float64) { file.Coefficients.Set(j, 0, beta) })
	}
	if e.Basis.Rows == nil {
		file.Serials = rows.Pick(e.Basis.Index, vectors)
	} else {
		file.Vectors = e.Basis.Rows.Take(vectors).Compress()
	}
	return file, nil
}

func exportKernel(file *svmfile.Model, kernel Kernel) error {
	k := kernel.k
	switch plain := len(k.Parts) == 1 && k.Parts[0].Kind == gram.Linear; {
	case k.Kind == gram.Linear:
		file.Kernel = svmfile.Linear
	case k.Kind == gram.Precomputed:
		file.Kernel = svmfile.Precomputed
	case plain && k.Kind == gram.RBF:
		file.Kernel, file.Gamma = svmfile.RBF, k.Params[0]
	case plain && k.Kind == gram.Sigmoid:
		file.Kernel, file.Gamma, file.Coef0 = svmfile.Sigmoid, k.Params[0], k.Params[1]
	case plain && k.Kind == gram.Polynomial:
		file.Kernel, file.Degree, file.Gamma, file.Coef0 = svmfile.Polynomial, k.Params[0], k.Params[1], k.Params[2]
	default:
		return fmt.Errorf("LIBSVM has no kernel %v: use Save, or fit on the Gram matrix with krein.Precomputed()", kernel)
	}
	return nil
}

// exportDuels fills in a classifier, and returns each listed vector's place in the basis.
//
// In the file a vector belongs to one class, and takes part in that class's duels alone. Each coefficient is filed
// under the class that it speaks for. In an ordinary SVM that is the row's own; a row of a Kreĭn SVM, which takes
// part in every duel, is listed under several.
func (r svmRecord) exportDuels(file *svmfile.Model) (vectors []int) {
	count, order, places := len(r.Classes.Values), r.precedence(), r.places()
	file.Labels = rows.Pick(r.Classes.Values, order)
	pairs := pairsOf(count)
	for _, p := range pairs {
		ours, sign := duelOf(order[p.first], order[p.second], count), orientation(order[p.first], order[p.second])
		if file.Rho = append(file.Rho, -sign*r.Expansion.Biases[ours]); r.Sigmoids != nil {
			file.ProbA, file.ProbB = append(file.ProbA, -r.Sigmoids[ours].Slope), append(file.ProbB, -sign*r.Sigmoids[ours].Offset)
		}
	}
	listed, coefficients := make([][]int, count), make([][]float64, count)
	r.Expansion.eachCoefficient(func(duel, j int, beta float64) {
		own, rival := places[pairs[duel].first], places[pairs[duel].second]
		if beta > 0 {
			own, rival = rival, own
		}
		if n := len(listed[own]); n == 0 || listed[own][n-1] != j {
			listed[own], coefficients[own] = append(listed[own], j), append(coefficients[own], make([]float64, count-1)...)
		}
		last := coefficients[own][len(coefficients[own])-(count-1):]
		if own < rival {
			last[rival-1] = math.Abs(beta)
		} else {
			last[rival] = -math.Abs(beta)
		}
	})
	vectors = []int{}
	for _, list := range listed {
		file.Counts, vectors = append(file.Counts, len(list)), append(vectors, list...)
	}
	file.Coefficients = linalg.Wrap(len(vectors), count-1, slices.Concat(coefficients...))
	return vectors
}
