package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// Vectors is the Samples that are rows of features, dense or sparse.
type Vectors struct {
	Rows rows.Set
	member
}

// NewVectors takes over the rows.
func NewVectors(x rows.Set) Samples { return &Vectors{Rows: x} }

// Dense takes over a matrix with a row for each sample.
func Dense(x linalg.Matrix) Samples { return NewVectors(rows.Set{Dense: x}) }

// Widen adds columns of zeros to vectors, up to the given width. It leaves other samples as they are.
func Widen(samples Samples, width int) Samples {
	if v, ok := samples.(*Vectors); ok && width > v.Width() {
		return NewVectors(v.Rows.Widen(width))
	}
	return samples
}

func (v *Vectors) entries() rows.Set { return v.Rows }

// Len implements Samples.
func (v *Vectors) Len() int { return v.Rows.Len() }

// Width implements Samples.
func (v *Vectors) Width() int { return v.Rows.Width() }

// Take implements Samples.
func (v *Vectors) Take(which []int) Samples {
	return &Vectors{v.Rows.Take(which), v.take(which)}
}

func (v *Vectors) joining(m member) Samples { return &Vectors{v.Rows, m} }

// Match implements Samples.
func (v *Vectors) Match(in Inputs, data *Set) (Samples, error) {
	pool, _ := PoolOf(data.Samples)
	if pool != nil && pool == v.pool && in.Width == data.Width() && slices.Equal(in.Names, data.Names) {
		return data.Samples, nil // which keeps their rows in the pool
	}
	x, err := in.Features(data)
	return NewVectors(x), err
}

// Append implements Samples. Named features are matched by name.
func (v *Vectors) Append(own, more *Set) (Samples, error) {
	if more.Table() != nil {
		return TableOf(v.Rows, own.Names).Append(own, more)
	}
	if _, err := Features(more.Samples); err != nil {
		return nil, err
	}
	in := InputsOf(own)
	if own.OpenWidth {
		in.Width = max(in.Width, more.Width())
	}
	x, err := in.Features(more)
	if err != nil || own.Names != nil && (more.Width() > own.Width() || !hasAll(places(own.Names), more.Names)) {
		return nil, fmt.Errorf("the new rows have other features (%s) than the old (%s): give both the same columns",
			more.describeFeatures(), own.describeFeatures())
	}
	return NewVectors(v.Rows.Widen(in.Width).Append(x)), nil
}

func (d *Set) describeFeatures() string {
	return cmp.Or(words.Excerpt(d.Names), words.Plural(d.Width(), "column"))
}

// Kind implements Samples.
func (*Vectors) Kind() (noun, advice string) {
	return "features", "choose a kernel on vectors, such as RBF"
}

func (v *Vectors) String() string {
	shape := fmt.Sprintf("%s × %s", words.Plural(v.Len(), "row"), words.Plural(v.Width(), "feature"))
	if v.Rows.Sparse != nil {
		shape += fmt.Sprintf(", sparse (%.3g%% not zero)", 100*v.Rows.Density())
	}
	return shape
}
