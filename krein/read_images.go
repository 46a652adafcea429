package krein

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/imagefolder"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// ImageReader is a recipe for reading a folder of images. Make one with [ReadImages].
type ImageReader struct {
	firstError
	request imagefolder.Request
}

// ReadImages starts reading a folder that has a subfolder of PNG or JPEG files for each class. A folder of images
// alone, or the path of one image, gives data without labels. Each image becomes a row of values from 0 to 1, by
// channel, row and column, as [Image] takes them, and has its path within the folder for an id. Transparent pixels are
// laid on white.
func ReadImages(folder string) ImageReader {
	return ImageReader{request: imagefolder.Request{Folder: folder}}
}

// Channels converts every image to grey, for 1, or to red, green and blue, for 3. The default is 1 if every file is
// stored as opaque grey, and otherwise 3.
func (r ImageReader) Channels(n int) ImageReader {
	r.require(n == 1 || n == 3, "Channels", n, "give 1 for grey or 3 for colour")
	r.request.Channels = n
	return r
}

// Resize stretches every image to one size, with a bilinear filter that averages when it shrinks. Without it, images
// of different sizes are an error.
func (r ImageReader) Resize(height, width int) ImageReader {
	r.atLeast("Resize", min(height, width), 1)
	r.request.Height, r.request.Width = height, width
	return r
}

// Like converts the images to the channels and size of those in train, and gives text labels the numbers that they have
// there. If train did not come from [ReadImages], give its shape to Channels and Resize.
func (r ImageReader) Like(train *Data) ImageReader {
	r.keep(train.Err())
	r.request.Like, r.request.Trained = train.set(), train.set().Image
	return r
}

// For converts the images to the channels and size that model takes, with no training data at hand. A model knows them
// if it was fitted on the data of [ReadImages], or is a network on an [Image]. For any other, give Channels and Resize.
func (r ImageReader) For(model Model) ImageReader {
	r.require(!check.IsNil(model), "For", "nil", "give a fitted model")
	r.request.Trained = needsOf(model).Image
	channels := r.request.Trained[0]
	r.require(channels == 0 || channels == 1 || channels == 3, "For", fmt.Sprint("a model of ", channels, " channels"),
		"image files have 1 or 3, so make its rows with NewData")
	return r
}

// Limits changes the limits. Those on a file's size apply to each image, and that on memory to them all.
func (r ImageReader) Limits(limits FileLimits) ImageReader {
	r.keep(limits.check())
	r.request.Limits = input.Limits(limits)
	return r
}

// Load reads the images, in the order of their paths. A damaged image, or one of another format, is [ErrFormat], and
// passing the [FileLimits] is [ErrTooLarge] before any is decoded. Other files are passed over, as printing the data
// shows.
func (r ImageReader) Load() (*Data, error) { return r.LoadContext(context.Background()) }

// LoadContext is [ImageReader.Load] with progress, and ctx cancels it.
func (r ImageReader) LoadContext(ctx context.Context) (*Data, error) {
	var set *dataset.Set
	r.start(r.request.Folder != "", "krein.ReadImages(folder)")
	err := r.err
	if err == nil {
		set, err = r.request.Read(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the images in %s: %w", r.request.Folder, cmp.Or(ctx.Err(), err))
	}
	return asData(set, nil).result()
}

// String names the folder.
func (r ImageReader) String() string { return "reader of the images in " + r.request.Folder }
