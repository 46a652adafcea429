package record

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/learn/ridge"
	"github.com/kreinlab/kreinlab/krein/internal/learn/svm"
)

// throughJSON writes a record and reads it back.
func throughJSON[R any](t *testing.T, r R) (back R) {
	t.Helper()
	text, err := json.Marshal(r)
	if err == nil {
		err = json.Unmarshal(text, &back)
	}
	if err != nil {
		t.Fatal(err)
	}
	return back
}

func TestFloatsKeepEveryBitAndRefuseNaN(t *testing.T) {
	want := Floats{math.Copysign(0, -1), math.SmallestNonzeroFloat64, math.Inf(-1), math.Pi}
	got := throughJSON(t, want)
	if !slices.Equal(lists.Map(got, math.Float64bits), lists.Map(want, math.Float64bits)) {
		t.Errorf("got %v", got)
	}
	if _, err := json.Marshal(Floats{math.NaN()}); err == nil {
		t.Error("NaN was written")
	}
	if got.UnmarshalText([]byte("AAAAAAAA+H8=")) == nil {
		t.Error("NaN was read")
	}
}

func TestAViewOfSparseRowsIsSavedAlone(t *testing.T) {
	view := &rows.Sparse{Cols: 3, Start: []int{1, 1, 3}, Index: []int32{1, 0, 2, 1}, Value: []float64{9, 4, 5, 9}}
	want := &rows.Sparse{Cols: 3, Start: []int{0, 0, 2}, Index: []int32{0, 2}, Value: []float64{4, 5}}
	var d Decoder
	got := d.Rows(throughJSON(t, new(Encoder).Rows(rows.Set{Sparse: view})))
	if d.Err() != nil || !reflect.DeepEqual(got.Sparse, want) {
		t.Errorf("got %+v, %v", got.Sparse, d.Err())
	}
}

// The golden files hold only some of these names.
func TestMethodsKeepTheirNamesInFiles(t *testing.T) {
	var e Encoder
	for method, want := range map[svm.Method]SVMMethod{
		{Problem: svm.CSVC}:                                 {"c_svc", ""},
		{Problem: svm.NuSVC, Repair: spectral.Flipped}:      {"nu_svc", "flip"},
		{Problem: svm.OneClass, Repair: spectral.Clipped}:   {"one_class", "clip"},
		{Problem: svm.EpsilonSVR, Repair: spectral.Shifted}: {"epsilon_svr", "shift"},
		{Problem: svm.NuSVR, Repair: spectral.Squared}:      {"nu_svr", "square"},
	} {
		got := e.SVM(svm.Model{Method: method})
		if got.Method != want || new(Decoder).SVM(got).Method != method {
			t.Errorf("%s is saved as %v, want %v", method.Name(), got.Method, want)
		}
	}
	for method, want := range map[ridge.Method]string{
		ridge.Ridge: "ridge", ridge.KreinRidge: "krein ridge", ridge.KreinHinge: "krein squared hinge",
		ridge.Stabilised: "stabilised risk", ridge.Interpolant: "interpolant",
		ridge.NystromRidge: "nystrom ridge", ridge.NystromHinge: "nystrom squared hinge",
	} {
		if got := e.Machine(ridge.Model{Method: method}).Method; got != want {
			t.Errorf("%s is saved as %q, want %q", method.Name(), got, want)
		}
	}
}

// A field without a tag would be saved under its Go name, and a working type would bring its own fields along.
func TestRecordsDependOnNoGoName(t *testing.T) {
	records := reflect.TypeFor[Encoder]().PkgPath()
	seen := map[reflect.Type]bool{reflect.TypeFor[json.RawMessage](): true}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		if seen[typ] {
			return
		}
		seen[typ] = true
		if typ.PkgPath() != "" && typ.PkgPath() != records && typ != reflect.TypeOf(Scaled{}.Inner) {
			t.Errorf("a record holds the working type %v", typ)
		}
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				tag := field.Tag.Get("json")
				if !field.Anonymous && (tag == "" || tag[0] == ',') {
					t.Errorf("%v.%s has no name in JSON", typ, field.Name)
				}
				visit(field.Type)
			}
		}
	}
	for _, r := range []any{Flat{}, Machine{}, Network{}, Projection{}, Scaled{}, Separator{}, SVM{}, Tuned{},
		Calibrated{}, Distilled{}, Neighbours{}, PathPart{}, Thresholded{}, Process{}, Chain{}} {
		visit(reflect.TypeOf(r))
	}
}
