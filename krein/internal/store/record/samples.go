package record

import (
	"errors"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/pairwise"
)

// Samples is training samples of any kind. Which fields are set depends on Kind.
type Samples struct {
	Kind     string   `json:"kind"`
	Strings  []string `json:"strings,omitempty"`
	Matrices []Matrix `json:"matrices,omitempty"` // one for each series or point set, or one for all the vectors
	// Precomputed distances are not kept: these find a sample's column in the matrix or in a block.
	Origin  string `json:"origin,omitempty"`
	IDs     []int  `json:"ids,omitempty"`
	Places  []int  `json:"places,omitempty"`
	Trained int    `json:"trained,omitempty"`
}

// Samples returns the record of s, and fails for a kind that a file cannot hold.
func (e *Encoder) Samples(s dataset.Samples) Samples {
	e.NeedVersion(2)
	switch s := s.(type) {
	case *dataset.Vectors:
		return Samples{Kind: "vectors", Matrices: []Matrix{e.Rows(s.Rows)}}
	case *dataset.Strings:
		return Samples{Kind: "strings", Strings: s.Items}
	case *dataset.Series:
		return Samples{Kind: "series", Matrices: lists.Map(s.Items, e.Matrix)}
	case *dataset.PointSets:
		return Samples{Kind: "point-sets", Matrices: lists.Map(s.Items, e.Matrix)}
	case *dataset.Distances:
		return Samples{Kind: "distances", Origin: s.Origin, IDs: s.IDs, Places: s.Places, Trained: s.Trained}
	}
	noun, _ := s.Kind()
	e.Fail(fmt.Errorf("a model file cannot hold %s: fit the model again in each program", noun))
	return Samples{}
}

// Samples returns the samples in r, or nil if it is inconsistent.
func (d *Decoder) Samples(r Samples) dataset.Samples {
	var samples dataset.Samples
	err := fmt.Errorf("there are no samples of the kind %q", r.Kind)
	switch {
	case r.Kind == "vectors" && len(r.Matrices) == 1:
		samples, err = dataset.NewVectors(d.Rows(r.Matrices[0])), nil
	case r.Kind == "strings":
		samples, err = dataset.NewStrings(r.Strings)
	case r.Kind == "series":
		samples, err = dataset.NewSeries(lists.Map(r.Matrices, d.Matrix))
	case r.Kind == "point-sets":
		samples, err = dataset.NewPointSets(lists.Map(r.Matrices, d.Matrix))
	case r.Kind == "distances":
		samples, err = r.distances()
	}
	if err != nil {
		d.Fail(err)
		return nil
	}
	return samples
}

func (r Samples) distances() (dataset.Samples, error) {
	if r.Origin == "" || len(r.IDs) != len(r.Places) || !lists.AllBelow(r.Places, r.Trained) {
		return nil, errors.New("the columns of the precomputed distances do not match the training rows")
	}
	ids, places := append([]int{}, r.IDs...), append([]int{}, r.Places...) // nil would select every column
	return &dataset.Distances{Origin: r.Origin, IDs: ids, Places: places, Trained: r.Trained}, nil
}

// Substitution is an alignment's scores: a matrix of Letters × Letters, or without letters Match and Mismatch.
type Substitution struct {
	Name     string  `json:"name"`
	Letters  string  `json:"letters,omitempty"`
	Scores   Floats  `json:"scores,omitempty"`
	Match    float64 `json:"match,omitempty"`
	Mismatch float64 `json:"mismatch,omitempty"`
}

func (*Encoder) substitution(s *pairwise.Substitution) *Substitution {
	if s == nil {
		return nil
	}
	return &Substitution{s.Name, s.Letters, s.Scores, s.Match, s.Mismatch}
}

func (*Decoder) substitution(r *Substitution) *pairwise.Substitution {
	if r == nil {
		return nil
	}
	return &pairwise.Substitution{
		Name: r.Name, Letters: r.Letters, Scores: r.Scores, Match: r.Match, Mismatch: r.Mismatch,
	}
}

// Centre is the training rows of a double-centred kernel, with each one's weight and mean squared distance.
type Centre struct {
	Samples Samples `json:"samples"`
	Shares  Floats  `json:"shares"`
	Means   Floats  `json:"means"`
}

func (e *Encoder) centre(c *gram.Centre) *Centre {
	if c == nil {
		return nil
	}
	return &Centre{e.Samples(c.Samples), c.Shares, c.Means}
}

func (d *Decoder) centre(r *Centre) *gram.Centre {
	if r == nil {
		return nil
	}
	return &gram.Centre{Samples: d.Samples(r.Samples), Shares: r.Shares, Means: r.Means}
}
