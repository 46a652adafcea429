package datafile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/arrays"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

// ArrayFormats names the kinds of binary file.
var ArrayFormats = map[input.Format]string{
	input.NPY: "a NumPy array", input.NPZ: "a NumPy archive", input.MAT: "a MATLAB file",
	input.Safetensors: "a safetensors file", input.IDX: "an IDX file",
}

func (r Request) readArrays(f *input.File, format input.Format, c *contents) error {
	c.format = ArrayFormats[format]
	if err := r.checkOptions(Array, c.format); err != nil {
		return err
	}
	if r.Table.Purpose == tabular.Labels && r.Variable == "" {
		r.Variable, r.Table.Label = r.Table.Label, ""
	}
	wanted := []string{r.Variable, r.Table.Label, r.Table.Weight}
	all, err := arrays.Read(f, format, func(name string) bool {
		return r.Variable == "" ||
			slices.ContainsFunc(wanted, func(s string) bool { return strings.EqualFold(s, name) })
	})
	if err != nil {
		return err
	}
	a, err := all.Choose(r.Variable, r.Table.Purpose == tabular.Labels, r.Table.Label, r.Table.Weight)
	if err != nil {
		return err
	}
	if r.Table.Purpose == tabular.Labels && r.Table.LabelAt == nil {
		c.Y, c.Text, err = a.Vector(f)
		return err
	}
	if err := r.takeMatrix(f, c, a); err != nil {
		return err
	}
	if err := r.takeLabels(f, c, all); err != nil {
		return err
	}
	if len(all) > 1 && c.Y == nil && c.Text == nil && r.Labels == nil {
		c.Notes = append(c.Notes, fmt.Sprintf("no variable is the label: Label chooses among %v", all))
	}
	return r.resolveMissing(f, c)
}

func (r Request) takeMatrix(f *input.File, c *contents, a arrays.Array) error {
	if a.Text != nil {
		return input.Errorf("%v holds text: choose a matrix of numbers", a)
	}
	c.X = a.X
	if a.Name != "" {
		c.Notes = append(c.Notes, fmt.Sprintf("the matrix is %v", a))
	}
	if len(a.Shape) > 2 {
		c.Notes = append(c.Notes, fmt.Sprintf("each sample of %s is flattened into a row",
			arrays.FormatShape(a.Shape[1:])))
	}
	if r.Transpose {
		if err := f.Spend(transposeBytes(c.X)); err != nil {
			return err
		}
		c.X, c.Notes = c.X.Transpose(), append(c.Notes, "transposed")
	}
	if err := f.CheckColumns(c.X.Width()); err != nil || r.Table.LabelAt == nil {
		return err
	}
	j, width := *r.Table.LabelAt, c.X.Width()
	if j < -width || j >= width {
		return input.Errorf("LabelAt(%d): the matrix has %s, counted from 0", j, words.Plural(width, "column"))
	}
	if err := f.Spend(limit.Floats(c.X.Len(), width)); err != nil {
		return err
	}
	j = (j + width) % width
	m := c.X.Matrix()
	features := slices.Delete(lists.Span(0, width), j, j+1)
	c.X = rows.Set{Dense: m.Take(nil, features)}
	c.Y = m.Take(nil, []int{j}).Data
	c.Notes = append(c.Notes, fmt.Sprintf("the label is column %d, counted from 0", j))
	return nil
}

// transposeBytes is the memory that transposing x takes.
func transposeBytes(x rows.Set) float64 {
	if x.Sparse == nil {
		return limit.Floats(x.Len(), x.Width())
	}
	return 12*float64(len(x.Sparse.Value)) + 16*float64(x.Width()) // the entries, and two offsets for each new row
}

func (r Request) takeLabels(f *input.File, c *contents, all arrays.List) (err error) {
	vector := func(option, name string) ([]float64, []string, error) {
		a, err := all.Find(option, name)
		if err != nil {
			return nil, nil, err
		}
		values, text, err := a.Vector(f)
		count := len(values) + len(text)
		if err == nil && count != c.X.Len() {
			remedy := "give one for each row"
			if count == c.X.Width() {
				remedy = "if the samples are its columns, add Transpose()"
			}
			err = input.Errorf("%s: %v has %s but the matrix is %d × %d: %s",
				option, a, words.Plural(count, "value"), c.X.Len(), c.X.Width(), remedy)
		}
		c.Notes = append(c.Notes, fmt.Sprintf("%s: %v", strings.ToLower(option), a))
		return values, text, err
	}
	if r.Table.Label != "" {
		c.Y, c.Text, err = vector("Label", r.Table.Label)
		if err != nil {
			return err
		}
	}
	if r.Table.Weight != "" {
		c.Weights, _, err = vector("Weights", r.Table.Weight)
		if err == nil && c.Weights == nil {
			return input.Errorf("Weights: %q holds text: name a vector of numbers", r.Table.Weight)
		}
	}
	return err
}
