package krein_test

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/kreinlab/kreinlab/krein"
)

// A user who ignores an error holds a nil model, and one who forgets a constructor holds a zero recipe.
func TestZeroAndNilValuesDoNotPanic(t *testing.T) {
	arguments := map[reflect.Type]any{
		reflect.TypeFor[context.Context](): t.Context(),
		reflect.TypeFor[*krein.Data]():     krein.Moons(10, 0.1, 1),
		reflect.TypeFor[string]():          filepath.Join(t.TempDir(), "file"),
	}
	for _, zero := range []any{
		krein.Activation{}, krein.Arch{}, krein.CrossValidation[*krein.SVM]{},
		krein.CrossValidation[*krein.SVM]{}.Folds(2),
		krein.Flattening{}, krein.Kernel{}, krein.Loss{}, krein.MachineRecipe{}, krein.MaxMarginRecipe{},
		krein.Metric{},
		krein.NetworkReader{}, krein.NystromRecipe{}, krein.PCARecipe{}, krein.PipelineRecipe[*krein.SVM]{},
		krein.Reader{}, krein.SVMReader{}, krein.SVMRecipe{}, krein.Scaling{}, krein.SearchAxis[int]{},
		krein.SearchRecipe[*krein.SVM]{}, krein.SearchRecipe[*krein.SVM]{}.Folds(2), krein.Trainer{},
		krein.CalibrateRecipe[*krein.SVM]{}, krein.ThresholdRecipe[*krein.SVM]{}, krein.ImportanceRecipe{},
		krein.LearningCurveRecipe[*krein.SVM]{}, &krein.Calibrated[*krein.SVM]{}, &krein.Thresholded[*krein.SVM]{},
		krein.DistilRecipe[*krein.SVM]{}, &krein.Distilled[*krein.SVM]{}, krein.ImageReader{},
		&krein.Curve{}, &krein.Importances{},
		krein.UnrollRecipe{}, &krein.PathMachine{}, &krein.PathPart{}, &krein.Explanation{},
		krein.Distance{}, krein.Substitution{}, krein.NeighboursRecipe{}, &krein.Neighbours{},
		krein.GaussianProcessRecipe{}, &krein.Posterior{}, krein.Calibration{},
		&krein.WarpingPath{}, &krein.StringAlignment{},
		krein.ChainRecipe[*krein.SVM]{}, krein.FileFormat{}, krein.Imputation{}, krein.OneHotEncoding{},
		&krein.Chained[*krein.SVM]{}, &krein.PrincipalAxes{},
		&krein.Centring{}, &krein.Confusion{}, &krein.Data{}, &krein.Flat{}, &krein.Grid{}, &krein.Machine{},
		&krein.Network{}, &krein.Prediction{}, &krein.Projection{}, &krein.SVM{}, &krein.Scaled[*krein.SVM]{},
		&krein.Scaler{}, &krein.Separator{}, &krein.Spectrum{}, &krein.Tuned[*krein.SVM]{}, &krein.Validation{},
	} {
		receivers := []reflect.Value{reflect.ValueOf(zero)}
		if receivers[0].Kind() == reflect.Pointer {
			receivers = append(receivers, reflect.Zero(reflect.TypeOf(zero)))
		}
		for i, receiver := range receivers {
			for method, bound := range receiver.Methods() {
				if i == 1 && !reportsErrors(method.Type) {
					continue
				}
				if failure := call(bound, arguments); failure != nil {
					t.Errorf("%s of a %s %T: %v", method.Name, []string{"zero", "nil"}[i], zero, failure)
				}
			}
		}
	}
}

// reportsErrors tells the methods that can say that their receiver is nil. A plain accessor cannot, and panics
// rather than give a number that means nothing. Data keeps errors, so all its methods count.
func reportsErrors(method reflect.Type) bool {
	in, out := slices.Collect(method.Ins()), slices.Collect(method.Outs())
	return slices.Contains(in, reflect.TypeFor[*krein.Data]()) || slices.Contains(out, reflect.TypeFor[error]())
}

// call calls f with the argument given for each type, or else its zero value, and returns any panic.
func call(f reflect.Value, arguments map[reflect.Type]any) (failure any) {
	defer func() { failure = recover() }()
	var in []reflect.Value
	for parameter := range f.Type().Ins() {
		value := reflect.Zero(parameter)
		if given, ok := arguments[parameter]; ok {
			value = reflect.ValueOf(given)
		}
		in = append(in, value)
	}
	if f.Type().IsVariadic() {
		in = in[:len(in)-1]
	}
	f.Call(in)
	return nil
}
