package krein_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestReadImagesTakesItsOptions(t *testing.T) {
	var black strings.Builder
	if err := png.Encode(&black, image.NewGray(image.Rect(0, 0, 4, 4))); err != nil {
		t.Fatal(err)
	}
	reader := krein.ReadImages(folderOf(t, map[string]string{"cat/a.png": black.String(), "dog/b.png": black.String()}))
	data := krein.Must(reader.Channels(3).Resize(1, 2).Load())
	if !mat.Equal(data.X(), mat.NewDense(2, 6, nil)) || !slices.Equal(data.Labels(), []string{"cat", "dog"}) {
		t.Errorf("read %v", data)
	}
	expectError(t, errorOf(reader.Limits(krein.FileLimits{Columns: 15}).Load()), "Columns")
	expectError(t, errorOf(reader.Like(krein.Iris()).Load()), "1 × 4 × 4", "4 features")
	expectError(t, data.Append(krein.Must(reader.Channels(3).Resize(2, 1).Load())).Err(), "differ in shape")
	expectError(t, errorOf(reader.Like(data.Columns(0, 1)).Load()), "2 features")
	expectError(t, errorOf(reader.Channels(2).Load()), "Channels(2)")
	expectError(t, errorOf(krein.Read(t.TempDir()).Load()), "ReadImages")
}

func TestAModelKnowsTheShapeOfItsImages(t *testing.T) {
	files := map[string]string{}
	for i, name := range []string{"cat/a.png", "cat/b.png", "dog/c.png", "dog/d.png"} {
		picture, file := image.NewGray(image.Rect(0, 0, 3, 3)), new(strings.Builder)
		picture.Pix[2*i] = 255
		if err := png.Encode(file, picture); err != nil {
			t.Fatal(err)
		}
		files[name] = file.String()
	}
	reader := krein.ReadImages(folderOf(t, files))
	wide, tall := krein.Must(reader.Channels(3).Resize(2, 4).Load()), krein.Must(reader.Channels(3).Resize(4, 2).Load())
	arch := krein.Image(3, 2, 4).Conv(1, 2, krein.Tanh()).Dense(1, krein.Identity())
	trainer, svc := arch.Trainer(krein.LogisticLoss()).Steps(2), krein.SVC(krein.RBF(1))
	scale := krein.Steps(krein.Standardise().Jointly())
	for _, c := range []struct {
		conformer
		refusesTall bool
	}{
		{conform("SVM", svc), false},
		{conform("neighbours", krein.NearestNeighbours(krein.Euclidean(), 1)), false},
		{conform("dense", krein.Inputs(24).Dense(1, krein.Tanh()).Trainer(krein.HingeLoss()).Steps(2)), false},
		{conform("PCA", krein.Chain(krein.Steps(krein.LinearPCA(2)), svc)), false},
		{conform("pipeline", krein.Pipeline(krein.ScaleTo(0, 1), trainer)), true},
		{conform("chain", krein.Chain(scale, trainer)), true},
		{conform("unrolled", krein.Unroll(trainer)), true},
		{conform("kernel", krein.KreinSVC(arch.Kernel().Scale(2))), true},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "model")
			if err := krein.Save(path, krein.Must(c.fit(t.Context(), wide))); err != nil {
				t.Fatal(err)
			}
			model := krein.Must(krein.Load[krein.Model](path))
			if got := krein.Must(reader.For(model).Load()); !mat.Equal(got.X(), wide.X()) {
				t.Errorf("for the model it read %v", got)
			}
			expectError(t, errorOf(model.Predict(t.Context(), tall)), "3 × 4 × 2", "Resize(2, 4)")
			if c.refusesTall {
				expectError(t, errorOf(c.fit(t.Context(), tall)), "3 × 4 × 2", "Resize(2, 4)")
			}
		})
	}
	for _, channels := range []int{2, 4} {
		net := krein.Must(krein.Image(channels, 2, 2).Dense(1, krein.Tanh()).Sample(1, 0, 1))
		expectError(t, errorOf(reader.For(net).Load()), fmt.Sprint(channels, " channels"), "NewData")
	}
	onIris := krein.Must(svc.Fit(t.Context(), krein.Iris()))
	expectError(t, errorOf(onIris.Predict(t.Context(), wide)), "24 values", "Channels and Resize")
}

func TestReadIDXImagesWithTheirLabels(t *testing.T) {
	var labels bytes.Buffer
	zip := gzip.NewWriter(&labels)
	if _, err := fmt.Fprint(zip, "\x00\x00\x08\x01\x00\x00\x00\x02\x07\x03"); errors.Join(err, zip.Close()) != nil {
		t.Fatal("cannot compress")
	}
	folder := folderOf(t, map[string]string{
		"images":    "\x00\x00\x08\x03\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02\x01\x02\x03\xff",
		"labels.gz": labels.String(),
	})
	images := krein.Read(filepath.Join(folder, "images"))
	data := krein.Must(images.LabelsFrom(krein.Read(filepath.Join(folder, "labels.gz"))).Load())
	if !mat.Equal(data.X(), mat.NewDense(2, 2, []float64{1, 2, 3, 255})) || !slices.Equal(data.Y(), []float64{7, 3}) {
		t.Errorf("read %v", data)
	}
	expectError(t, errorOf(images.Label("y").Load()), "LabelsFrom")
}
