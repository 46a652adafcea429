package imagefolder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // for image.Decode
	_ "image/png"
	"os"
	"path/filepath"

	"golang.org/x/image/draw"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// decodingBytes bounds the memory that a pixel takes while its image is decoded and resized.
const decodingBytes = 64

// Request is a folder, or one image, and the options of krein.ImageReader. Zero channels or sizes are taken from
// Trained, or else from the files.
type Request struct {
	Folder                  string
	Channels, Height, Width int
	Trained                 dataset.ImageShape // of the training images, if it is known
	Like                    *dataset.Set
	Limits                  input.Limits
}

// Read gives a row for each image, of values from 0 to 1 by channel, row and column.
func (r Request) Read(ctx context.Context) (*dataset.Set, error) {
	source := filepath.Base(r.Folder)
	files := listing{images: []string{source}}
	info, err := os.Stat(r.Folder)
	if err == nil && info.Mode().IsRegular() {
		r.Folder = filepath.Dir(r.Folder)
	} else if files, err = survey(r.Folder); err != nil {
		return nil, err
	}
	known := r.Trained
	r.Channels, r.Height, r.Width = cmp.Or(r.Channels, known[0]), cmp.Or(r.Height, known[1]), cmp.Or(r.Width, known[2])
	if r, err = r.settleShape(ctx, files.images); err != nil {
		return nil, err
	}
	shape := dataset.ImageShape{r.Channels, r.Height, r.Width}
	if shape.Conflicts(known) {
		return nil, input.Errorf("the images would be %v (channels × height × width), but should be %v: "+
			"leave out Channels and Resize", shape, known)
	}
	x := linalg.New(len(files.images), r.Channels*r.Height*r.Width)
	if r.Like != nil && r.Like.Width() != x.Cols {
		return nil, input.Errorf("the images are %v, but the data given to Like has %s: "+
			"give its shape to Channels and Resize", shape, words.Plural(r.Like.Width(), "feature"))
	}
	counter := progress.Count(ctx, "reading images", x.Rows)
	defer counter.End()
	for i, name := range files.images {
		err := r.open(ctx, name, func(f *input.File) error { return r.decode(f, x.Row(i)) })
		if err != nil {
			return nil, err
		}
		counter.Add(1)
	}
	d := &dataset.Set{Samples: dataset.Dense(x), Image: shape}
	d.IDs = files.images
	d.Notes = []string{fmt.Sprintf("read from %s: images of %v, from 0 to 1", source, shape)}
	if files.others != nil {
		d.Notes = append(d.Notes, "passed over, as they are not images: "+words.Excerpt(files.others))
	}
	return d, setLabels(d, files.images, r.Like)
}

func (r Request) open(ctx context.Context, name string, use func(*input.File) error) error {
	f, err := input.Open(ctx, filepath.Join(r.Folder, name), r.Limits)
	if err == nil {
		defer f.Close()
		err = use(f)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", input.Quote(name), err)
	}
	return nil
}

// settleShape reads every header, checks it against the limits, and returns the request with its whole shape.
func (r Request) settleShape(ctx context.Context, names []string) (Request, error) {
	settled := r
	for _, name := range names {
		err := r.open(ctx, name, func(f *input.File) error {
			header, _, err := image.DecodeConfig(f)
			if err != nil {
				return damaged(err)
			}
			settled.Height, settled.Width = cmp.Or(settled.Height, header.Height), cmp.Or(settled.Width, header.Width)
			settled.Channels = max(settled.Channels, cmp.Or(r.Channels, channelsOf(header.ColorModel)))
			if r.Height == 0 && (header.Height != settled.Height || header.Width != settled.Width) {
				return input.Errorf("it is %d × %d, but %s is %d × %d: give them one size with Resize(height, width)",
					header.Height, header.Width, input.Quote(names[0]), settled.Height, settled.Width)
			}
			return settled.checkLimits(f, header, len(names))
		})
		if err != nil {
			return r, err
		}
	}
	return settled, nil
}

func (r Request) checkLimits(f *input.File, header image.Config, count int) error {
	if min(header.Height, header.Width) < 1 {
		return input.Errorf("it has no pixels: move it away")
	}
	pixels := float64(header.Height) * float64(header.Width)
	largest := float64(max(header.Height, r.Height)) * float64(max(header.Width, r.Width))
	return cmp.Or(
		f.Expand(pixels*float64(channelsOf(header.ColorModel))),
		f.Afford(limit.Floats(count, r.Channels, r.Height, r.Width)+decodingBytes*largest),
		f.CheckColumns(r.Channels*r.Height*r.Width))
}

func channelsOf(model color.Model) int {
	if _, isPalette := model.(color.Palette); !isPalette && (model == color.GrayModel || model == color.Gray16Model) {
		return 1
	}
	return 3
}

func damaged(err error) error {
	if errors.Is(err, image.ErrFormat) {
		return input.Errorf("it is neither PNG nor JPEG, whatever its name: convert it, or move it away")
	}
	return input.Damaged("image", err)
}

// decode lays the image on white, resizes it, and writes its channels to row.
func (r Request) decode(f *input.File, row []float64) error {
	const white = 0xffff
	source, _, err := image.Decode(f)
	if err != nil {
		return damaged(err)
	}
	canvas := image.NewRGBA64(image.Rect(0, 0, r.Width, r.Height))
	if source.Bounds().Size() == canvas.Rect.Size() {
		draw.Draw(canvas, canvas.Rect, source, source.Bounds().Min, draw.Src)
	} else {
		draw.BiLinear.Scale(canvas, canvas.Rect, source, source.Bounds(), draw.Src, nil)
	}
	plane := r.Height * r.Width
	for p := range plane {
		c := canvas.RGBA64At(p%r.Width, p/r.Width) // premultiplied by its opacity
		behind := white - float64(c.A)
		red, green, blue := float64(c.R)+behind, float64(c.G)+behind, float64(c.B)+behind
		if r.Channels == 1 {
			row[p] = (299*red + 587*green + 114*blue) / (1000 * white) // the luma of ITU-R BT.601
		} else {
			row[p], row[plane+p], row[2*plane+p] = red/white, green/white, blue/white
		}
	}
	return nil
}
