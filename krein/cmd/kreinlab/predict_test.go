package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/kreinlab/kreinlab/krein"
)

func TestPredictNeedsOnlyAModelAndAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"HOME", "PATH", "KREINLAB_HOME", "XDG_DATA_HOME"} {
		t.Setenv(name, "")
	}
	if err := os.WriteFile("rows.csv", []byte("low,-1.5\nhigh,1.5\nlow,-2.5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	train := krein.Must(krein.Read("rows.csv").LabelAt(0).Load())
	model := krein.Must(krein.SVC(krein.Linear()).Fit(t.Context(), train))
	if err := krein.Save("model", model); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := dispatch(t.Context(), []string{"predict", "model", "-label-at", "0", "rows.csv"}, &out)
	if err != nil || out.String() != "row,prediction\n1,low\n2,high\n3,low\n" {
		t.Errorf("it printed %q (%v)", out.String(), err)
	}
	if err := dispatch(t.Context(), []string{"predict", "model"}, &out); !errors.Is(err, errUsage) {
		t.Errorf("without a file it gave %v", err)
	}
}
