// Package imagefolder reads a folder of PNG and JPEG images, with a subfolder for each class.
package imagefolder

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

var (
	imageExtensions = []string{".png", ".jpg", ".jpeg", ".jfif"}
	// Images of these kinds are refused, since passing over them would lose samples.
	otherExtensions = []string{".gif", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".avif", ".ppm", ".pgm", ".svg"}
)

// IsImage reports whether a name is that of a PNG or JPEG file.
func IsImage(name string) bool {
	return slices.Contains(imageExtensions, strings.ToLower(path.Ext(name)))
}

// listing is what a folder holds, as paths from it with forward slashes, in sorted order.
type listing struct{ images, folders, others []string }

// list reads one level. It follows links, and leaves out hidden names and the folder that macOS adds to archives.
func list(root, folder string) (l listing, err error) {
	entries, err := os.ReadDir(filepath.Join(root, folder))
	if err != nil && folder == "" {
		return l, errors.Unwrap(err) // the caller names the path
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX" {
			continue
		}
		name := path.Join(folder, entry.Name())
		info, err := os.Stat(filepath.Join(root, name))
		switch extension := strings.ToLower(path.Ext(name)); {
		case err != nil:
			return l, err
		case info.IsDir():
			l.folders = append(l.folders, name)
		case slices.Contains(otherExtensions, extension):
			return l, input.Errorf("%s is neither PNG nor JPEG: convert it, or move it away", input.Quote(name))
		case IsImage(name) && info.Mode().IsRegular():
			l.images = append(l.images, name)
		default:
			l.others = append(l.others, name)
		}
	}
	return l, err
}

// survey lists the images of all the classes, or those in the folder itself if it has no subfolders.
func survey(root string) (listing, error) {
	all, err := list(root, "")
	if err != nil {
		return all, err
	}
	if all.folders != nil && all.images != nil {
		return all, input.Errorf("%s lies beside the subfolders, and so has no class: move it into one, or away",
			input.Quote(all.images[0]))
	}
	for _, folder := range all.folders {
		class, err := list(root, folder)
		switch {
		case err != nil:
			return all, err
		case class.folders != nil:
			return all, input.Errorf("%s is a folder within a class: name the folder whose subfolders hold the images",
				input.Quote(class.folders[0]))
		case class.images == nil:
			all.others = append(all.others, folder)
		}
		all.images, all.others = append(all.images, class.images...), append(all.others, class.others...)
	}
	if all.images == nil {
		return all, input.Errorf("there are no PNG or JPEG files: give a folder with a subfolder for each class")
	}
	return all, nil
}

// setLabels labels each image by its subfolder: with numbers if all are plain whole numbers, and otherwise with text.
func setLabels(d *dataset.Set, images []string, like *dataset.Set) error {
	var known, names []string
	var numbers []float64
	if like != nil {
		known = like.Text
	}
	for _, image := range images {
		class, _, inFolder := strings.Cut(image, "/")
		if !inFolder {
			return nil
		}
		names = append(names, class)
		if n, err := strconv.ParseInt(class, 10, 32); err == nil && fmt.Sprint(n) == class {
			numbers = append(numbers, float64(n))
		}
	}
	if known == nil && len(numbers) == len(names) {
		return d.SetLabels(numbers)
	}
	return d.SetTextLabelsLike(known, names)
}
