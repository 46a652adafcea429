package svmfile

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

const threeClasses = `svm_type c_svc
kernel_type polynomial
degree 2
gamma 0.5
coef0 1
nr_class 3
total_sv 4
rho 0.1 -0.2 3e-07
label 7 -1 2
probA -1 -2 -3
probB 0.1 0.2 0.3
nr_sv 2 1 1
SV
1 0.5 1:0.25 3:-1
0 0.5
-1 2 2:4
-1 -2 1:1e+30 5:2
`

const precomputed = "svm_type one_class\nkernel_type precomputed\nnr_class 2\ntotal_sv 2\nrho 1.5\n" +
	"SV\n1 0:3 \n0.5 0:11 \n"

func readText(text string) (*File, error) {
	file, err := input.FromBytes([]byte(text), input.Limits{})
	if err != nil {
		return nil, err
	}
	return Read(file)
}

func parse(t *testing.T, text string) *File {
	t.Helper()
	m, err := readText(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestRead(t *testing.T) {
	m := parse(t, threeClasses)
	got := []any{
		m.Parameters[0], m.Labels, m.Counts, m.Rho[2], m.Coefficients.Row(2), m.Vectors.Cols, m.Vectors.Start,
		m.Vectors.Index, parse(t, precomputed).Serials,
	}
	want := []any{
		2.0, []float64{7, -1, 2}, []int{2, 1, 1}, 3e-7, []float64{-1, 2}, 5, []int{0, 2, 2, 3, 5},
		[]int32{0, 2, 1, 0, 4}, []int{2, 10},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, change := range [][2]string{
		{"svm_type", "\ufeffsvm_type"}, {"\n", "\r\n"}, {"\n", "\r"}, {"\n", " \n\n"}, {" ", "\t "},
		{"svm_type c_svc", "SVM_TYPE C_SVC"},
	} {
		if !reflect.DeepEqual(parse(t, strings.ReplaceAll(threeClasses, change[0], change[1])), m) {
			t.Errorf("replacing %q by %q changes the model", change[0], change[1])
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"svm_type c_svc", "solver_type L2R_LR", "LIBLINEAR"},
		{"svm_type c_svc", "+1 1:0.5", "krein.Read"},
		{"polynomial", "laplace", "must be one of"},
		{"gamma 0.5\n", "", "no gamma line"},
		{"gamma 0.5", "gamma 0,5", "decimal points"},
		{"gamma 0.5", "gamma 0.5\ngamma 2", "twice"},
		{"rho 0.1", "rho nan", "line 8"},
		{"nr_class 3", "nr_class 2000000000", "should have 2000000000"},
		{"total_sv 4", "total_sv 2000000000", "adds up to 4"},
		{"label 7", "label 2", "repeats"},
		{"probB 0.1", "probB", "should have 3"},
		{"3:-1", "1:-1", "out of order"},
		{"1 0.5 1:0.25", "1 1:0.25", "line 14"},
		{"5:2\n", "5:2\n1 1\n", "more after"},
	} {
		_, err := readText(strings.Replace(threeClasses, c[0], c[1], 1))
		if !errors.Is(err, fault.ErrFormat) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q gives %v, which should mention %q", c[1], err, c[2])
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	for n := range len(threeClasses) {
		if _, err := readText(threeClasses[:n]); !errors.Is(err, fault.ErrFormat) {
			t.Errorf("the first %d bytes give %v", n, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(threeClasses)
	f.Add(precomputed)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := readText(text)
		if err != nil {
			return
		}
		var written strings.Builder
		if err := m.Write(&written); err != nil {
			t.Fatal(err)
		}
		if again := parse(t, written.String()); !reflect.DeepEqual(again, m) {
			t.Errorf("%+v was read back as %+v", m, again)
		}
	})
}
