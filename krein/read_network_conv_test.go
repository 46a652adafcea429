package krein

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"google.golang.org/protobuf/encoding/protowire"
)

// checkScores compares a network's scores with outputs that were computed in single precision.
func checkScores(t *testing.T, net *Network, probes *Data, want []float64) {
	t.Helper()
	got := mat.DenseCopyOf(Must(net.Predict(t.Context(), probes)).Scores()).RawMatrix().Data
	if len(got) != len(want) || !(floats.Distance(got, want, math.Inf(1)) <= 2e-6*floats.Norm(want, math.Inf(1))) {
		t.Errorf("%v gives\n%.7g\nand should give\n%.7g", net.Arch(), got, want)
	}
}

func TestImportedConvolutionalNetworksAgreeWithPyTorch(t *testing.T) {
	var recorded map[string]struct{ Probes, Outputs [][]float64 }
	if err := json.Unmarshal(Must(os.ReadFile(fixturePath("conv-outputs.json"))), &recorded); err != nil {
		t.Fatal(err)
	}
	files := []string{"resnet-unfolded", "resnet-dynamic", "padded-current"}
	for _, name := range []string{"resnet", "preactivation", "windows", "signal"} {
		files = append(files, name+"-old", name+"-current")
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			net, err := importFixture("conv-" + file + ".onnx").Load()
			if err != nil {
				t.Fatal(err)
			}
			name, _, _ := strings.Cut(file, "-")
			probes, want := Must(FromRows(recorded[name].Probes, nil)), slices.Concat(recorded[name].Outputs...)
			checkScores(t, net, probes, want)

			path := filepath.Join(t.TempDir(), "net")
			if err := Save(path, net); err != nil {
				t.Fatal(err)
			}
			checkScores(t, Must(Load[*Network](path)), probes, want)
		})
	}
}

func TestAnImportedResNetIsTheOneThatWouldBeBuiltHere(t *testing.T) {
	block := func(filters, stride int) func(Arch) Arch {
		return func(a Arch) Arch {
			return a.Conv(filters, 3, ReLU()).Pad(1).Stride(stride).Conv(filters, 3, Identity()).Pad(1)
		}
	}
	want := Image(3, 10, 9).Bias().Conv(4, 3, ReLU()).Pad(1).MaxPool(3).Stride(2).Pad(1).
		Residual(block(4, 1), ReLU()).Residual(block(6, 2), ReLU()).ProjectSkip().GlobalAvgPool().Dense(3, Identity())
	for _, exporter := range []string{"old", "current", "unfolded", "dynamic"} {
		got := Must(importFixture("conv-resnet-" + exporter + ".onnx").Load()).Arch()
		if got.String() != want.String() {
			t.Errorf("%s: got\n%v\nwant\n%v", exporter, got, want)
		}
	}
}

func TestConvolutionalImportNamesWhatItCannotDo(t *testing.T) {
	for name, phrases := range map[string][]string{
		"crossed":      {"operator Add", "crosses another"},
		"concatenated": {"operator Concat", "joins two branches"},
		"gated":        {"operator Mul", "joins two branches"},
		"reflected":    {"operator Pad", "reflect"},
		"transposed":   {"unsupported operator ConvTranspose"},
		"volume":       {"operator Conv", "3 dimensions"},
		"regrouped":    {"operator Conv", "from 2 × 4 × 4 to 8 × 2 × 2"},
		"channel-mean": {"operator ReduceMean", "global pooling"},
		"overhang":     {"operator AveragePool", "ceil_mode"},
		"any-size":     {"operator Conv", "known sizes"},
	} {
		_, err := importFixture("refused-" + name + ".onnx").Load()
		for _, phrase := range phrases {
			if !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), phrase) {
				t.Errorf("%s: wanted ErrFormat with %q, got: %v", name, phrase, err)
			}
		}
	}
}

// onnxTensor returns the float32 values of a TensorProto, as the ONNX project's test cases store them.
func onnxTensor(t *testing.T, name string) (values []float64) {
	t.Helper()
	const floatData, rawData = 4, 9
	for data := Must(os.ReadFile(publicFile(t, name))); len(data) > 0; {
		id, _, tag := protowire.ConsumeTag(data)
		if id == floatData || id == rawData {
			raw, _ := protowire.ConsumeBytes(data[tag:])
			for word := range slices.Chunk(raw, 4) {
				values = append(values, float64(math.Float32frombits(binary.LittleEndian.Uint32(word))))
			}
		}
		_, _, size := protowire.ConsumeField(data)
		data = data[size:]
	}
	return values
}

func TestImportPublicConvolutionalNetworks(t *testing.T) {
	cases := map[string]int{"mnist-12/mnist.onnx": 3}
	for _, name := range []string{
		"AvgPool2d", "MaxPool2d", "Conv1d", "Conv2d", "Conv2d_dilated", "Conv2d_groups", "Conv2d_no_bias",
		"Conv2d_padding", "Conv2d_strided",
	} {
		cases["layers/test_"+name+"/model.onnx"] = 1
	}
	for model, sets := range cases {
		t.Run(model, func(t *testing.T) {
			net, err := ReadNetwork(publicFile(t, "models/"+model)).Load()
			if err != nil {
				t.Fatal(err)
			}
			for set := range sets {
				folder := fmt.Sprintf("models/%s/test_data_set_%d/", filepath.Dir(model), set)
				rows := slices.Collect(slices.Chunk(onnxTensor(t, folder+"input_0.pb"), net.Arch().Inputs()))
				checkScores(t, net, Must(FromRows(rows, nil)), onnxTensor(t, folder+"output_0.pb"))
			}
		})
	}
}
