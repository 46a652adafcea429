// Package svmfile reads and writes the model files of LIBSVM's svm-train and svm-predict, and converts
// them from and to the models of package svm.
package svmfile

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/learn/svm"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// problems has the values of svm_type.
var problems = map[string]svm.Problem{
	"c_svc": svm.CSVC, "nu_svc": svm.NuSVC, "one_class": svm.OneClass,
	"epsilon_svr": svm.EpsilonSVR, "nu_svr": svm.NuSVR,
}

// The values of kernel_type.
const (
	Linear      = "linear"
	Polynomial  = "polynomial"
	RBF         = "rbf"
	Sigmoid     = "sigmoid"
	Precomputed = "precomputed"
)

// kernels has our kind for each value of kernel_type, and the keys of its parameters in our order.
var kernels = map[string]struct {
	kind gram.Kind
	keys []string
}{
	Linear:      {gram.Linear, nil},
	Polynomial:  {gram.Polynomial, []string{"degree", "gamma", "coef0"}},
	RBF:         {gram.RBF, []string{"gamma"}},
	Sigmoid:     {gram.Sigmoid, []string{"gamma", "coef0"}},
	Precomputed: {gram.Precomputed, nil},
}

// File is a file's contents, in LIBSVM's conventions.
//
// A classifier has a decision function for each pair i < j of Labels, in lexical order. It is the sum of
// coefficient·kernel over the vectors of both classes, less Rho, and i gets the vote if that is positive. A vector of
// class i has its coefficient for that pair in column j−1, and one of class j in column i. Other machines have one
// decision function and one column.
type File struct {
	Type, Kernel string
	Parameters   []float64 // of the kernel, in the order of its keys
	Labels       []float64 // nil except in a classifier
	Counts       []int     // how many vectors each class has; they are stored class by class
	Rho          []float64
	ProbA, ProbB []float64     // if present, i wins with probability 1/(1 + e^(A·value + B))
	Coefficients linalg.Matrix // a row for each vector
	Vectors      *rows.Sparse  // column 0 is the file's index 1, or its index 0 if ZeroBased
	ZeroBased    bool          // the file uses index 0
	Serials      []int         // instead of Vectors if the kernel is precomputed: serial numbers, less 1
}

// Classifies reports whether the model has classes.
func (m *File) Classifies() bool { return svm.Method{Problem: problems[m.Type]}.Classifies() }

// Write writes m with every digit of each number.
func (m *File) Write(to io.Writer) error {
	out := bufio.NewWriter(to)
	line := func(key string, format byte, values ...float64) {
		if len(values) == 0 {
			return
		}
		text := []byte(key)
		for _, v := range values {
			text = strconv.AppendFloat(append(text, ' '), v, format, -1, 64)
		}
		_, _ = out.Write(append(text, '\n')) // Flush reports any error
	}
	line("svm_type "+m.Type+"\nkernel_type "+m.Kernel+"\nnr_class", 'f', float64(max(2, len(m.Labels))))
	for k, key := range kernels[m.Kernel].keys {
		line(key, 'f', m.Parameters[k])
	}
	line("total_sv", 'f', float64(m.Coefficients.Rows))
	line("rho", 'g', m.Rho...)
	line("label", 'f', m.Labels...)
	line("probA", 'g', m.ProbA...)
	line("probB", 'g', m.ProbB...)
	var counts []float64
	for _, count := range m.Counts {
		counts = append(counts, float64(count))
	}
	line("nr_sv", 'f', counts...)
	_, _ = out.WriteString("SV\n")
	var text []byte
	for i := range m.Coefficients.Rows {
		text = m.appendVector(text[:0], i)
		_, _ = out.Write(text)
	}
	return out.Flush()
}

func (m *File) appendVector(text []byte, i int) []byte {
	for _, c := range m.Coefficients.Row(i) {
		text = append(strconv.AppendFloat(text, c, 'g', -1, 64), ' ')
	}
	if m.Kernel == Precomputed {
		return fmt.Appendf(text, "0:%d \n", m.Serials[i]+1)
	}
	columns, values := m.Vectors.Row(i)
	first := int64(1)
	if m.ZeroBased {
		first = 0
		if i == 0 && (len(columns) == 0 || columns[0] > 0) {
			text = append(text, "0:0 "...) // so that the file shows how it counts
		}
	}
	for k, column := range columns {
		text = append(strconv.AppendInt(text, int64(column)+first, 10), ':')
		text = append(strconv.AppendFloat(text, values[k], 'g', -1, 64), ' ')
	}
	return append(text, '\n')
}
