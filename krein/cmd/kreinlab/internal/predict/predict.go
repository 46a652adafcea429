// Package predict applies a saved model to a file.
//
// It is the only part of the launcher that links the library and its readers. That makes the first build slower, but
// the program can then be copied to a machine that has neither Go nor the source, and serve a model there.
package predict

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/internal/format/imagefolder"
	"github.com/kreinlab/kreinlab/krein/parquet"
	"github.com/kreinlab/kreinlab/krein/xlsx"
)

// Command is the settings of one run.
type Command struct {
	out     string
	options []option
	image   krein.Shape // for images; 0 where no flag says
}

type option func(krein.Reader) krein.Reader

// Declare declares the flags. Those for reading are named after the options of krein.Reader, which errors mention.
func Declare(flags *flag.FlagSet) *Command {
	c := &Command{}
	flags.StringVar(&c.out, "out", "", "")
	flags.IntVar(&c.image.Channels, "channels", 0, "")
	flags.Func("resize", "", func(text string) error {
		if _, err := fmt.Sscanf(text+"\n", "%dx%d\n", &c.image.Height, &c.image.Width); err != nil {
			return errors.New("give the height and the width, as in 28x28")
		}
		return nil
	})
	for name, set := range map[string]func(krein.Reader, string) krein.Reader{
		"id": krein.Reader.ID, "sheet": krein.Reader.Sheet, "variable": krein.Reader.Variable,
		"strings": krein.Reader.Strings, "encoding": krein.Reader.Encoding,
	} {
		flags.Func(name, "", setter(c, func(text string) (string, error) { return text, nil }, set))
	}
	flags.Func("ignore", "", setter(c, list, spread(krein.Reader.Ignore)))
	flags.Func("missing-marks", "", setter(c, list, spread(krein.Reader.MissingMarks)))
	flags.Func("ignore-lines", "", setter(c, numbers, spread(krein.Reader.IgnoreLines)))
	flags.Func("label-at", "", setter(c, strconv.Atoi, krein.Reader.LabelAt))
	flags.Func("separator", "", setter(c, character, krein.Reader.Separator))
	flags.Func("decimal", "", setter(c, character, krein.Reader.Decimal))
	flags.Func("header", "", setter(c, strconv.ParseBool, krein.Reader.Header))
	flags.BoolFunc("zero-based", "", setter(c, strconv.ParseBool, when(krein.Reader.ZeroBased)))
	flags.BoolFunc("series", "", setter(c, strconv.ParseBool, when(krein.Reader.Series)))
	flags.BoolFunc("transpose", "", setter(c, strconv.ParseBool, when(krein.Reader.Transpose)))
	return c
}

// setter returns the function that parses a flag and adds its option.
func setter[T any](
	c *Command, parse func(string) (T, error), set func(krein.Reader, T) krein.Reader,
) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		c.options = append(c.options, func(r krein.Reader) krein.Reader { return set(r, value) })
		return err
	}
}

func spread[T any](set func(krein.Reader, ...T) krein.Reader) func(krein.Reader, []T) krein.Reader {
	return func(r krein.Reader, values []T) krein.Reader { return set(r, values...) }
}

func when(set option) func(krein.Reader, bool) krein.Reader {
	return func(r krein.Reader, on bool) krein.Reader {
		if on {
			return set(r)
		}
		return r
	}
}

func list(text string) ([]string, error) { return strings.Split(text, ","), nil }

func numbers(text string) (values []int, err error) {
	for item := range strings.SplitSeq(text, ",") {
		value, err := strconv.Atoi(strings.TrimSpace(item))
		if err != nil {
			return nil, errors.New("give whole numbers between commas")
		}
		values = append(values, value)
	}
	return values, nil
}

func character(text string) (rune, error) {
	if text == `\t` {
		return '\t', nil
	}
	if utf8.RuneCountInString(text) != 1 {
		return 0, errors.New(`give one character, or \t`)
	}
	first, _ := utf8.DecodeRuneInString(text)
	return first, nil
}

// Run writes the predictions as CSV, to stdout unless a file was named. It writes nothing if any row fails.
func (c *Command) Run(ctx context.Context, stdout io.Writer, modelPath, dataPath string) error {
	if sameFile(c.out, modelPath) || sameFile(c.out, dataPath) {
		return fmt.Errorf("-out would overwrite the input %s: choose another file", c.out)
	}
	model, err := krein.Load[krein.Model](modelPath)
	if err != nil {
		return err
	}
	data, err := c.read(ctx, dataPath, model)
	if err != nil && mentionsOption.MatchString(err.Error()) {
		err = fmt.Errorf("%w\n(%s)", err, optionsAreFlags)
	}
	if err != nil {
		return err
	}
	prediction, err := model.Predict(ctx, data)
	if err != nil {
		return fmt.Errorf("predicting %s: %w", dataPath, err)
	}
	if c.out == "" {
		return prediction.EncodeCSV(stdout)
	}
	return prediction.WriteCSV(c.out)
}

const optionsAreFlags = `here the options are flags, such as -label-at 0 or -resize 28x28; see "kreinlab help"`

var mentionsOption = regexp.MustCompile(
	`\b(Ignore|Header|Separator|Decimal|Encoding|Variable|Resize|Sheet|LabelAt|with Strings)`)

func (c *Command) read(ctx context.Context, path string, model krein.Model) (*krein.Data, error) {
	info, err := os.Stat(path)
	if err == nil && (info.IsDir() || info.Mode().IsRegular() && imagefolder.IsImage(path)) {
		return c.readImages(ctx, path, model)
	}
	if c.image != (krein.Shape{}) {
		return nil, fmt.Errorf("-channels and -resize are for an image or a folder of them, which %s is not", path)
	}
	reader := krein.Read(path).Using(xlsx.Format(), parquet.Format()).For(model)
	for _, set := range c.options {
		reader = set(reader)
	}
	return reader.LoadContext(ctx)
}

func (c *Command) readImages(ctx context.Context, folder string, model krein.Model) (*krein.Data, error) {
	if c.options != nil {
		return nil, fmt.Errorf("%s is read as images, for which the only flags are -out, -channels and -resize", folder)
	}
	reader, shape := krein.ReadImages(folder).For(model), c.image
	if shape.Channels != 0 {
		reader = reader.Channels(shape.Channels)
	}
	if shape.Height != 0 || shape.Width != 0 {
		reader = reader.Resize(shape.Height, shape.Width)
	}
	return reader.LoadContext(ctx)
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}
