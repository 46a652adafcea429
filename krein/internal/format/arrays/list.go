package arrays

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// List is the variables of one file.
type List []Array

// Read reads a file of arrays in the given format. Those whose names are not wanted get only their shape.
func Read(f *input.File, format input.Format, wanted func(name string) bool) (all List, err error) {
	defer func() { err = input.Damaged(formatNames[format], err) }()
	defer input.Catch(&err)
	switch format {
	case input.NPY:
		return List{readNPY(f, f, float64(f.MaxBytes()), true)}, nil
	case input.IDX:
		return List{readIDX(f)}, nil
	case input.NPZ:
		return readNPZ(f, wanted), nil
	case input.MAT:
		return readMAT(f, wanted), nil
	}
	return readSafetensors(f, wanted), nil
}

var formatNames = map[input.Format]string{
	input.NPY: ".npy", input.IDX: "IDX", input.NPZ: ".npz", input.MAT: ".mat", input.Safetensors: "safetensors",
}

// require aborts the reading of a damaged file.
func require(holds bool, otherwise string) {
	if !holds {
		input.AbortOn(errors.New(otherwise))
	}
}

// readBytes returns the next n bytes, or aborts.
func readBytes(r io.Reader, n int) []byte {
	next := make([]byte, n)
	_, err := io.ReadFull(r, next)
	input.AbortOn(err)
	return next
}

func (l List) String() string { return input.ListOf(l, Array.String) }

// Find returns the variable with the given name: as spelled, or else the only one in another letter case.
func (l List) Find(option, name string) (Array, error) {
	found := l.where(func(a Array) bool { return a.Name == name })
	if len(found) == 0 {
		found = l.where(func(a Array) bool { return strings.EqualFold(a.Name, name) })
	}
	switch {
	case len(found) == 1:
		return found[0], found[0].check()
	case len(l) == 1 && l[0].Name == "":
		return Array{}, input.Errorf("%s(%q): a .npy or IDX file holds one array, with no name: "+
			"take labels with LabelAt or LabelsFrom", option, name)
	}
	return Array{}, input.Errorf("%s(%q): there is no single variable of that name: the file has %v", option, name, l)
}

// Choose returns the named variable, or else the only vector or only matrix that has no other use.
func (l List) Choose(name string, vector bool, otherUses ...string) (Array, error) {
	if name != "" {
		return l.Find("Variable", name)
	}
	free := l
	for _, used := range otherUses {
		if a, err := l.Find("", used); err == nil && used != "" {
			free = free.where(func(other Array) bool { return other.Name != a.Name })
		}
	}
	if len(free) > 1 {
		free = free.where(func(a Array) bool {
			return a.Unsupported == "" && Count(a.Shape) > 1 && a.isVector() == vector
		})
	}
	switch {
	case len(free) == 1:
		return free[0], free[0].check()
	case len(l) == 0:
		return Array{}, input.Errorf("the file has no variables")
	}
	return Array{}, input.Errorf("choose one of the file's variables with Variable: it has %v", l)
}

func (l List) where(keep func(Array) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(a Array) bool { return !keep(a) })
}

func (a Array) check() error {
	switch {
	case a.Unsupported != "":
		return input.Errorf("%s holds %s", a.title(), a.Unsupported)
	case Count(a.Shape) == 0 || a.X.Len()+len(a.Text) == 0:
		return input.Errorf("%s is empty", a.title())
	}
	return nil
}

func (a Array) title() string {
	if a.Name == "" {
		return "the array"
	}
	return input.Quote(a.Name)
}

func (a Array) isVector() bool {
	if a.Text != nil && float64(len(a.Text)) != Count(a.Shape) {
		return true // MATLAB's matrix of characters, a string a row
	}
	return len(a.Shape) == 0 || Count(a.Shape) == float64(slices.Max(a.Shape))
}

// Vector returns the numbers or the strings of a row or a column.
func (a Array) Vector(f *input.File) ([]float64, []string, error) {
	switch {
	case !a.isVector():
		return nil, nil, input.Errorf("%v is not a vector: "+
			"give one value for each sample, such as the number of its class", a)
	case a.Text != nil:
		return nil, a.Text, nil
	}
	if err := f.Afford(8 * Count(a.Shape)); err != nil {
		return nil, nil, err
	}
	return a.X.Matrix().Data, nil, nil
}
