package imagefolder

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/input/inputtest"
)

// folderOf writes images, in the format that each name asks for, and strings.
func folderOf(t testing.TB, files map[string]any) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		var file bytes.Buffer
		var err error
		switch picture, ok := content.(image.Image); {
		case !ok:
			file.WriteString(content.(string))
		case filepath.Ext(name) == ".png":
			err = png.Encode(&file, picture)
		default:
			err = jpeg.Encode(&file, picture, &jpeg.Options{Quality: 100})
		}
		path := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Bytes(), 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func greyImage(width int, levels ...uint8) image.Image {
	return &image.Gray{Pix: levels, Stride: width, Rect: image.Rect(0, 0, width, len(levels)/width)}
}

// colourImage is red, green, dark blue and transparent.
func colourImage() image.Image {
	colour := image.NewNRGBA(image.Rect(0, 0, 2, 2))
	colour.Set(0, 0, color.NRGBA{R: 255, A: 255})
	colour.Set(1, 0, color.NRGBA{G: 255, A: 255})
	colour.Set(0, 1, color.NRGBA{B: 51, A: 255})
	return colour
}

func pets(t testing.TB) string {
	return folderOf(t, map[string]any{
		"cat/b.JPG": greyImage(2, 102, 102, 102, 102), "dog/a.png": colourImage(),
		"dog/c.png":   image.NewPaletted(image.Rect(0, 0, 2, 2), color.Palette{color.Black, color.White}),
		"cat/._b.JPG": "a resource fork", "cat/Thumbs.db": "x", ".ipynb_checkpoints/a.png": colourImage(),
	})
}

func read(t *testing.T, r Request) *dataset.Set {
	t.Helper()
	d, err := r.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func wantRefusal(t *testing.T, r Request, kind error, cause string) {
	t.Helper()
	if _, err := r.Read(t.Context()); !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %v with %q", err, kind, cause)
	}
}

func TestARowHoldsChannelsRowsAndColumns(t *testing.T) {
	d := read(t, Request{Folder: pets(t)})
	want := slices.Concat(
		slices.Repeat([]float64{0.4}, 12), []float64{1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0.2, 1}, make([]float64, 12))
	if got := d.X().Dense.Data; !floats.EqualApprox(got, want, 1e-15) {
		t.Errorf("read %v", got)
	}
	notes := strings.Join(d.Notes, "\n")
	if !strings.Contains(notes, "3 × 2 × 2") || !strings.Contains(notes, "Thumbs") {
		t.Errorf("the notes are %s", notes)
	}
	grey := read(t, Request{Folder: pets(t), Channels: 1}).X().Dense.Row(1)
	if !floats.EqualApprox(grey, []float64{0.299, 0.587, 0.2 * 0.114, 1}, 1e-15) {
		t.Errorf("in grey it is %v", grey)
	}
}

func TestSubfoldersAreTheClasses(t *testing.T) {
	d := read(t, Request{Folder: pets(t)})
	if !slices.Equal(d.Text, []string{"cat", "dog"}) || !slices.Equal(d.Y, []float64{0, 1, 1}) ||
		d.IDs[1] != "dog/a.png" {
		t.Errorf("read %v as %v of %v", d.IDs, d.Y, d.Text)
	}
	dogs := read(t, Request{Folder: folderOf(t, map[string]any{"dog/a.png": colourImage()}), Like: d})
	loose := read(t, Request{Folder: filepath.Join(pets(t), "dog")})
	if dogs.Y[0] != 1 || loose.Y != nil || loose.Len() != 2 {
		t.Errorf("the labels are %v and %v", dogs.Y, loose.Y)
	}
	wantRefusal(t, Request{Folder: pets(t), Channels: 1, Like: d}, fault.ErrFormat, "12 features")
	wantRefusal(t, Request{Folder: pets(t), Height: 1, Width: 4, Trained: d.Image}, fault.ErrFormat, "be 3 × 1 × 4")
}

func TestOneImageIsConvertedLikeTheTrainingImages(t *testing.T) {
	path := filepath.Join(folderOf(t, map[string]any{"white.PNG": greyImage(1, 255), "other.png": "x"}), "white.PNG")
	d := read(t, Request{Folder: path, Trained: read(t, Request{Folder: pets(t)}).Image})
	white := slices.Repeat([]float64{1}, 12)
	if !slices.Equal(d.X().Dense.Data, white) || !slices.Equal(d.IDs, []string{"white.PNG"}) || d.Y != nil {
		t.Errorf("read %v as %v", d.IDs, d.X().Dense)
	}
}

func TestResizingAverages(t *testing.T) {
	stripes := greyImage(64, slices.Repeat([]uint8{0, 255}, 32*64)...)
	folder := folderOf(t, map[string]any{"10/a.png": stripes, "9/a.png": greyImage(1, 255)})
	wantRefusal(t, Request{Folder: folder}, fault.ErrFormat, "64 × 64: give them one size with Resize")
	d := read(t, Request{Folder: folder, Height: 2, Width: 3})
	x := d.X().Dense
	if x.Cols != 6 || !slices.Equal(d.Y, []float64{10, 9}) || x.Row(1)[5] != 1 || math.Abs(x.Row(0)[1]-0.5) > 0.01 {
		t.Errorf("read %v with the labels %v", x, d.Y)
	}
}

func TestRefusals(t *testing.T) {
	dot := greyImage(1, 0)
	var whole bytes.Buffer
	if err := png.Encode(&whole, dot); err != nil {
		t.Fatal(err)
	}
	for cause, files := range map[string]map[string]any{
		"no PNG or JPEG":        {"a/notes.txt": "x"},
		"has no class":          {"a/a.png": dot, "b.png": dot},
		"folder within a class": {"train/a/a.png": dot},
		"convert it":            {"a/a.png": dot, "a/b.webp": "x"},
		"whatever its name":     {"a/a.png": "<html>"},
		"cut short":             {"a/a.png": whole.String()[:whole.Len()-14]},
		"is empty":              {"a/a.png": ""},
	} {
		wantRefusal(t, Request{Folder: folderOf(t, files)}, fault.ErrFormat, cause)
	}
	folder := folderOf(t, map[string]any{"a/a.png": greyImage(100, make([]uint8, 10_000)...)})
	for field, limits := range map[string]input.Limits{
		"MemoryBytes": {MemoryBytes: 100_000}, "ExpandedBytes": {ExpandedBytes: 9999},
		"Columns": {Columns: 9999}, "FileBytes": {FileBytes: 20},
	} {
		wantRefusal(t, Request{Folder: folder, Limits: limits}, fault.ErrTooLarge, field)
	}
	wantRefusal(t, Request{Folder: folder, Height: math.MaxInt32, Width: math.MaxInt32}, fault.ErrTooLarge, "memory")
}

// Whatever is accepted must lie from 0 to 1.
func FuzzImage(f *testing.F) {
	colour, others := folderOf(f, map[string]any{"a.jpg": colourImage()}), pets(f)
	for _, path := range []string{
		colour + "/a.jpg", others + "/cat/b.JPG", others + "/dog/a.png", others + "/dog/c.png",
	} {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data, uint8(0))
		f.Add(data, uint8(7))
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte, bits uint8) {
		if err := os.WriteFile(filepath.Join(folder, "a.png"), data, 0o600); err != nil {
			t.Fatal(err)
		}
		side := int(bits >> 1 & 7)
		r := Request{Folder: folder, Channels: int(bits & 1), Height: side, Width: 2 * side, Limits: inputtest.Limits}
		var d *dataset.Set
		if !inputtest.Accepts(t, func() (err error) { d, err = r.Read(t.Context()); return err }) {
			return
		}
		if row := d.X().Dense.Row(0); floats.Min(row) < 0 || floats.Max(row) > 1 {
			t.Fatalf("read %v", row)
		}
	})
}
