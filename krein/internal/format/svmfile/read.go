package svmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Read reads a model file. It allocates in proportion to the text, whatever the header claims. Its errors are
// fault.ErrFormat, or fault.ErrTooLarge for a limit.
func Read(file *input.File) (_ *File, err error) {
	if _, err := file.Format(); err != nil {
		return nil, input.Errorf("this is not the text of a LIBSVM model: give the file as svm-train wrote it")
	}
	lines, err := file.Lines("", nil)
	if err != nil {
		return nil, err
	}
	defer input.Catch(&err)
	p := parser{lines: lines, numbers: map[string][]float64{}}
	p.readHeader()
	p.checkHeader()
	p.readVectors()
	return &p.model, nil
}

// parser gives its errors to input.AbortOn.
type parser struct {
	lines   *input.Lines
	numbers map[string][]float64 // the numeric header lines
	model   File
}

// next returns the fields of the next line that has any, or nil at the end of the file.
func (p *parser) next() []string {
	const bytesPerByte = 4 // at worst "0 " becomes a float64
	for {
		line, err := p.lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		input.AbortOn(cmp.Or(err, p.lines.Spend(bytesPerByte*float64(len(line)))))
		if fields := strings.Fields(string(line)); len(fields) > 0 {
			return fields
		}
	}
}

func refuse(format string, args ...any) { input.AbortOn(input.Errorf(format, args...)) }

func (p *parser) refuseLine(format string, args ...any) {
	refuse("line %d: %s", p.lines.Number, fmt.Sprintf(format, args...))
}

func (p *parser) number(field string) float64 {
	v, ok := input.Number([]byte(field), '.')
	switch {
	case ok:
	case strings.Contains(field, ","):
		p.refuseLine("%.40q is not a number: a model file has decimal points, and spaces between its numbers", field)
	default:
		p.refuseLine("%.40q is not a finite number", field)
	}
	return v
}

func (p *parser) appendNumbers(to []float64, fields []string) []float64 {
	for _, field := range fields {
		to = append(to, p.number(field))
	}
	return to
}

func (p *parser) readHeader() {
	seen := map[string]bool{}
	for fields := p.next(); fields != nil; fields = p.next() {
		key, values := strings.ToLower(fields[0]), fields[1:]
		if seen[key] {
			p.refuseLine("%s is given twice", fields[0])
		}
		seen[key] = true
		switch key {
		case "sv":
			if len(values) > 0 {
				p.refuseLine("SV must stand alone on its line")
			}
			return
		case "svm_type":
			p.model.Type = p.oneOf(fields, slices.Sorted(maps.Keys(problems))...)
		case "kernel_type":
			p.model.Kernel = p.oneOf(fields, Linear, Polynomial, RBF, Sigmoid, Precomputed)
		case "degree", "gamma", "coef0", "nr_class", "total_sv", "rho", "label", "proba", "probb",
			"prob_density_marks", "nr_sv":
			p.numbers[key] = p.appendNumbers([]float64{}, values)
		case "solver_type":
			refuse("this is a LIBLINEAR model, not a LIBSVM one")
		default:
			p.refuseLine("%.40q does not belong in the header of a LIBSVM model: "+
				"give the file as svm-train wrote it (data files are read by krein.Read)", fields[0])
		}
	}
	refuse("the file ends before the line SV: it is empty or was cut short")
}

func (p *parser) oneOf(fields []string, names ...string) string {
	name := strings.ToLower(strings.Join(fields[1:], " "))
	if !slices.Contains(names, name) {
		p.refuseLine("%s is %.40q, but must be one of %s", fields[0], name, strings.Join(names, ", "))
	}
	return name
}

// expect checks that a header line has n numbers.
func (p *parser) expect(key string, n int) {
	if values, found := p.numbers[key]; !found {
		refuse("the header has no %s line", key)
	} else if len(values) != n {
		refuse("the header's %s line has %d numbers and should have %d", key, len(values), n)
	}
}

// expectWhole checks that a header line has n whole numbers, none below least.
func (p *parser) expectWhole(key string, n int, least float64) {
	for _, v := range p.numbers[key] {
		if v != math.Trunc(v) || v < least || v > math.MaxInt32 {
			refuse("the header's %s line has %v, where a whole number from %.0f to %d belongs",
				key, v, least, math.MaxInt32)
		}
	}
	p.expect(key, n)
}

func (p *parser) checkHeader() {
	m := &p.model
	if m.Type == "" || m.Kernel == "" {
		refuse("the header needs both svm_type and kernel_type")
	}
	for _, key := range kernels[m.Kernel].keys {
		p.expect(key, 1)
		m.Parameters = append(m.Parameters, p.numbers[key][0])
	}
	p.expectWhole("nr_class", 1, 1)
	p.expectWhole("total_sv", 1, 0)
	classes := int(p.numbers["nr_class"][0])
	m.Rho = p.numbers["rho"]
	m.Coefficients.Rows, m.Coefficients.Cols = int(p.numbers["total_sv"][0]), classes-1
	switch {
	case classes == 1:
		refuse("the model was trained on one class only, and so predicts nothing: train it on two or more")
	case m.Classifies():
		p.checkClasses(classes)
	case classes != 2:
		refuse("nr_class is %d, and must be 2 for %s", classes, m.Type)
	default:
		p.expect("rho", 1)
	}
}

func (p *parser) checkClasses(classes int) {
	m, pairs := &p.model, classes*(classes-1)/2
	p.expectWhole("label", classes, math.MinInt32)
	p.expectWhole("nr_sv", classes, 0)
	p.expect("rho", pairs)
	m.Labels, m.ProbA, m.ProbB = p.numbers["label"], p.numbers["proba"], p.numbers["probb"]
	if len(lists.SortedSet(m.Labels)) != classes {
		refuse("the header's label line repeats a class")
	}
	total := 0
	for _, count := range p.numbers["nr_sv"] {
		m.Counts, total = append(m.Counts, int(count)), total+int(count)
	}
	if total != m.Coefficients.Rows {
		refuse("nr_sv adds up to %d but total_sv is %d", total, m.Coefficients.Rows)
	}
	if m.ProbA != nil || m.ProbB != nil {
		p.expect("proba", pairs)
		p.expect("probb", pairs)
	}
}

func (p *parser) readVectors() {
	m := &p.model
	total, columns := m.Coefficients.Rows, m.Coefficients.Cols
	add := p.addSerial
	if m.Kernel != Precomputed {
		m.Vectors, add = &rows.Sparse{Start: []int{0}}, p.addVector
	}
	var coefficients []float64
	for i := range total {
		fields := p.next()
		switch {
		case fields == nil:
			refuse("the file ends after %d of its %d support vectors: it was cut short", i, total)
		case !p.lines.Terminated():
			// A cut in the last line would leave a vector that reads well and is wrong.
			p.refuseLine("the last line has no line break, so the file may have been cut short: " +
				"if it is whole, add one")
		case len(fields) < columns:
			p.refuseLine("a support vector must begin with %d coefficients", columns)
		}
		coefficients = p.appendNumbers(coefficients, fields[:columns])
		add(fields[columns:])
	}
	if p.next() != nil {
		p.refuseLine("there is more after the %d support vectors that total_sv announces", total)
	}
	if m.Coefficients = linalg.Wrap(total, columns, coefficients); m.Vectors != nil {
		m.ZeroBased = slices.Contains(m.Vectors.Index, 0)
		if !m.ZeroBased && m.Vectors.Cols > 0 {
			m.Vectors = m.Vectors.Shift(-1)
		}
		input.AbortOn(p.lines.CheckColumns(m.Vectors.Cols))
	}
}

// cutFeature splits index:value, and reports whether the field has that form.
func cutFeature(field string) (index int32, value string, ok bool) {
	before, value, found := strings.Cut(field, ":")
	whole, err := strconv.ParseInt(before, 10, 32)
	return int32(whole), value, found && err == nil && whole >= 0
}

func (p *parser) addVector(fields []string) {
	vectors, previous := p.model.Vectors, int32(-1)
	for _, field := range fields {
		index, text, ok := cutFeature(field)
		if !ok {
			p.refuseLine("%.40q is not a feature, written index:value", field)
		}
		value := p.number(text)
		if index <= previous {
			p.refuseLine("feature %d is out of order: indices must ascend", index)
		}
		previous, vectors.Cols = index, max(vectors.Cols, int(index)+1)
		vectors.Index, vectors.Value = append(vectors.Index, index), append(vectors.Value, value)
	}
	vectors.Start = append(vectors.Start, len(vectors.Index))
}

func (p *parser) addSerial(fields []string) {
	index, text, ok := cutFeature(strings.Join(fields, " "))
	serial, isNumber := input.Number([]byte(text), '.')
	if !ok || !isNumber || index != 0 || serial < 1 || serial > math.MaxInt32 || serial != math.Trunc(serial) {
		p.refuseLine("with a precomputed kernel a support vector is 0:N, where N is its row's number from 1")
	}
	p.model.Serials = append(p.model.Serials, int(serial)-1)
}
