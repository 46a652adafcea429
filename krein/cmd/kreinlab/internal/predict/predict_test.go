package predict

import (
	"flag"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/cmd/kreinlab/internal/shell"
)

func fitAndSave[M krein.Model](t *testing.T, path string, learner krein.Learner[M], train krein.Reader) {
	if err := krein.Save(path, krein.Must(learner.Fit(t.Context(), krein.Must(train.Load())))); err != nil {
		t.Fatal(err)
	}
}

func TestEachKindOfModelWithItsFiles(t *testing.T) {
	workbook := krein.Must(filepath.Abs("../../../../xlsx/testdata/trial.xlsx"))
	t.Chdir(t.TempDir())
	var picture strings.Builder
	ramp := image.NewGray(image.Rect(0, 0, 4, 4))
	for p := range ramp.Pix {
		ramp.Pix[p] = uint8(16 * p)
	}
	if err := png.Encode(&picture, ramp); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"train.csv":         "id,price,colour,y\n1,-9,red,low\n2,-8,tan,low\n3,8,red,high\n4,9,tan,high\n",
		"new.csv":           "Colour;price;id\nred;7,5;007\nblue;-7;=1+1\n",
		"no-ids.csv":        "price,colour\n5,\n",
		"gram.csv":          ",p,q,y\np,1,0,a\nq,0,1,b\n",
		"block.csv":         ",q,p\nnew,0.9,0.1\n",
		"zero.svm":          "1 0:1\n2 1:1\n",
		"new.svm":           "0 1:1\n",
		"gram.svm":          "1 0:1 1:1 2:0\n2 0:2 1:0 2:1\n",
		"block.svm":         "0 0:1 1:0.1 2:0.9\n",
		"series.ts":         "@problemName p\n@classLabel true up down\n@data\n1,2,3:up\n3,2,1:down\n",
		"series.tsv":        "7\t5\t3\t2\t0\n",
		"named.csv":         "y,t1,t2,t3\n9,1,2,3\n",
		"steps.csv":         "1.5,2.5,3.5\n",
		"uneven.ts":         "@problemName p\n@classLabel true up down\n@data\n1,2,3:up\n3,1:down\n",
		"words.csv":         "word,y\nkitten,cat\npuppy,dog\n",
		"words.fasta":       ">first\nPUPPY\n",
		"distances.csv":     "0.9,0.2\n",
		"apart.csv":         ",p,q,y\np,0,1,a\nq,1,0,b\n",
		"pictures/dark.png": picture.String(),
	} {
		if err := shell.WriteFile(name, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	svc, train := krein.SVC(krein.Linear()), krein.Read("train.csv").Label("y").ID("id")
	fitAndSave(t, "chain", krein.Chain(krein.Steps(krein.Impute(), krein.OneHot()), svc), train.Raw())
	fitAndSave(t, "encoded", krein.Pipeline(krein.Standardise(), svc), train.OneHot())
	fitAndSave(t, "plain", svc, train.Columns("price"))
	fitAndSave(t, "gram", krein.SVC(krein.Precomputed()), krein.Read("gram.csv").Label("y").Similarities())
	fitAndSave(t, "serials", krein.SVC(krein.Precomputed()), krein.Read("gram.svm"))
	fitAndSave(t, "zero", svc, krein.Read("zero.svm").ZeroBased())
	fitAndSave(t, "dtw", krein.NearestNeighbours(krein.DTW(1), 1), krein.Read("series.ts"))
	fitAndSave(t, "edit", krein.NearestNeighbours(krein.Levenshtein(), 1),
		krein.Read("words.csv").Strings("word").Label("y"))
	fitAndSave(t, "near", krein.NearestNeighbours(krein.PrecomputedDistance(), 1),
		krein.Read("apart.csv").Label("y").Distances())
	fitAndSave(t, "uneven", krein.NearestNeighbours(krein.DTW(1), 1), krein.Read("uneven.ts"))
	wide := krein.Must(krein.Image(1, 2, 8).Conv(1, 2, krein.Tanh()).Dense(1, krein.Identity()).Sample(1, 0, 1))
	if err := krein.Save("wide", wide); err != nil {
		t.Fatal(err)
	}
	run := func(args ...string) string {
		flags := flag.NewFlagSet("predict", flag.ContinueOnError)
		command := Declare(flags)
		var out strings.Builder
		err := flags.Parse(args[2:])
		if err == nil {
			err = command.Run(t.Context(), &out, args[0], args[1])
		}
		if err != nil {
			return out.String() + err.Error()
		}
		return out.String()
	}
	resized := krein.Must(wide.Predict(t.Context(), krein.Must(krein.ReadImages("pictures").Resize(2, 8).Load())))
	var ofPictures strings.Builder
	if err := resized.EncodeCSV(&ofPictures); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"chain new.csv":                "id,prediction\n007,high\n'=1+1,low\n",
		"chain no-ids.csv":             "row,prediction\n1,high\n",
		"encoded new.csv -id id":       "id,prediction\n007,high\n'=1+1,low\n",
		"gram block.csv":               "id,prediction\nnew,b\n",
		"serials block.svm":            "row,prediction\n1,2\n",
		"zero new.svm":                 "row,prediction\n1,2\n",
		"dtw series.tsv -label-at 0":   "row,prediction,probability of down,probability of up\n1,down,",
		"edit words.csv -strings word": "row,prediction,probability of cat,probability of dog\n1,cat,1,0\n2,dog,",
		"edit words.csv":               "reading words.csv: the model takes strings",
		"edit words.fasta":             "id,prediction,probability of cat,probability of dog\nfirst,",
		"near distances.csv":           "row,prediction,probability of a,probability of b\n1,b,",
		"zero pictures -resize 1x2":    "id,prediction\ndark.png,",
		"encoded no-ids.csv":           "predicting no-ids.csv: row 0",
		"chain gram.csv":               "predicting gram.csv: step 1 of the chain: the data lacks a feature",
		"chain new.csv -out new.csv":   "-out would overwrite",
		"new.csv chain":                "loading new.csv",

		"dtw series.tsv":            "reading series.tsv: the rows have up to 5 values and the training series up to 3",
		"dtw series.tsv -series":    "row,prediction,probability of down,probability of up\n1,down,",
		"dtw named.csv":             "reading named.csv: the rows have up to 4 values",
		"dtw steps.csv":             "row,prediction,probability of down,probability of up\n1,up,",
		"dtw uneven.ts":             "row,prediction,probability of down,probability of up\n1,up,",
		"uneven steps.csv":          "reading steps.csv: the rows have up to 3 values",
		"near block.csv":            "reading block.csv: a model keeps no names",
		"wide pictures":             ofPictures.String(),
		"wide pictures/dark.png":    ofPictures.String(),
		"wide pictures -resize 8x2": "reading the images in pictures: the images would be 1 × 8 × 2",
		"plain steps.csv":           "predicting steps.csv: the data has 3 columns but the model takes 1",

		"near block.csv -ignore-lines 1": "id,prediction,probability of a,probability of b\nnew,b,",
	} {
		if got := run(strings.Fields(line)...); !strings.HasPrefix(got, want) {
			t.Errorf("kreinlab predict %s gave %q, want %q", line, got, want)
		}
	}
	said := run("plain", workbook, "-sheet", "Trial", "-ignore-lines", "7", "-out", "out.csv")
	if got, _ := os.ReadFile("out.csv"); said != "" || string(got) != "row,prediction\n1,high\n2,low\n" {
		t.Errorf("of a workbook it said %q and wrote %q", said, got)
	}
}
