package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
)

// Inputs is the features that a model was fitted on.
type Inputs struct {
	Width int
	Names []string
	// Numbering is set if the features came from a LIBSVM file.
	Numbering Numbering
	Image     ImageShape
}

// InputsOf returns the features of training data.
func InputsOf(data *Set) Inputs { return Inputs{data.Width(), data.Names, data.Numbering, data.Image} }

// Features returns the rows of data as the model expects them: named columns in the training order, and
// zeros where a LIBSVM file left trailing columns unwritten. Of a raw table those columns must hold numbers.
func (in Inputs) Features(data *Set) (rows.Set, error) {
	if data.Table() != nil {
		t, err := in.Table(data)
		if err != nil {
			return rows.Set{}, err
		}
		return t.features()
	}
	x, err := Features(data.Samples)
	if err := cmp.Or(err, in.Image.Check(data)); err != nil {
		return rows.Set{}, err
	}
	if in.Names != nil && data.Names != nil && !slices.Equal(in.Names, data.Names) {
		return in.byName(data)
	}
	width := data.Width()
	if data.Image.Known() && width != in.Width {
		return rows.Set{}, fmt.Errorf("the images are %v, which is %s, but the model takes %d: "+
			"give the training images' shape to Channels and Resize",
			data.Image, words.Plural(width, "value"), in.Width)
	}
	if width > in.Width || width < in.Width && !data.OpenWidth {
		return rows.Set{}, fmt.Errorf("the data has %s but the model takes %d: "+
			"give it the same columns that it was built for", words.Plural(width, "feature"), in.Width)
	}
	return x.Widen(in.Width), nil
}

func (in Inputs) byName(data *Set) (rows.Set, error) {
	column, absent := places(data.Names), absentValues{data, map[string]bool{}}
	which := make([]int, len(in.Names))
	for k, name := range in.Names {
		j, found := column[name]
		if !found && absent.has(name) {
			j, found = data.Width(), true // a column of zeros
		}
		if !found || j == repeated {
			return rows.Set{}, fmt.Errorf("the model needs one feature named %q, but the data has %s: "+
				"give it the training columns, or rename them with WithNames", name, words.Excerpt(data.Names))
		}
		which[k], column[name] = j, repeated
	}
	return data.X().Widen(data.Width() + 1).Columns(which), nil
}

// Validate returns an error if loaded inputs are inconsistent.
func (in Inputs) Validate() error {
	if in.Width < 1 || in.Names != nil && len(in.Names) != in.Width {
		return errors.New("the features' names do not match their number")
	}
	size := float64(in.Image[0]) * float64(in.Image[1]) * float64(in.Image[2])
	if in.Image.Known() && (slices.Min(in.Image[:]) < 1 || size != float64(in.Width)) {
		return errors.New("the images' shape does not match the number of features")
	}
	return nil
}
