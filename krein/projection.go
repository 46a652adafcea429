package krein

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/basis"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/solve/pca"
	"github.com/kreinlab/kreinlab/krein/internal/store/record"
)

// Projection gives samples coordinates φ on signed axes in a kernel's feature space, so that
// Σ_c sign_c·φ_c(x)·φ_c(z) approximates the kernel, centred if the axes are principal ones.
// It comes from [KernelPCA] or [Nystrom].
type Projection struct{ r projection }

type projection struct {
	Title        string
	Basis        basis.Basis
	Values       []float64
	Coefficients linalg.Matrix
	Intercepts   []float64
	Saturation   gram.Saturation
}

// newProjection takes axes that were found on train.
func newProjection(
	ctx context.Context, title string, b basis.Basis, axes pca.Axes, train *dataset.Set,
) (*Projection, error) {
	saturation, err := gram.TrainingSaturation(ctx, b.Kernel, train)
	if err != nil {
		return nil, err
	}
	return &Projection{projection{title, b, axes.Values, axes.Coefficients, axes.Intercepts, saturation}}, nil
}

// Values returns each axis's eigenvalue, largest in magnitude first. For a principal axis its magnitude is
// the sum of the training rows' squared coordinates.
func (p *Projection) Values() []float64 { return slices.Clone(p.r.Values) }

// Signs returns 1 or −1 for each axis, or 0 for one along which the training rows have no spread.
// Every coordinate on such an axis is 0.
func (p *Projection) Signs() []float64 {
	signs := make([]float64, len(p.r.Values))
	for c, value := range p.r.Values {
		if value > 0 {
			signs[c] = 1
		} else if value < 0 {
			signs[c] = -1
		}
	}
	return signs
}

// Landmarks returns the training rows that coordinates are computed from: all of them for [KernelPCA].
func (p *Projection) Landmarks() []int { return slices.Clone(p.r.Basis.Index) }

// Transform returns data with its coordinates as the features, and the same labels and weights. They are
// named "axis 1", "axis 2 (negative)" and so on. Errors are as for prediction, and [ErrTooLarge].
func (p *Projection) Transform(ctx context.Context, data *Data) (*Data, error) {
	coordinates, err := p.coordinates(ctx, data)
	if err != nil {
		return nil, err
	}
	if i, _, found := coordinates.NonFinite(); found {
		return nil, fmt.Errorf("the coordinates of row %d overflow: scale it as the training data was", i)
	}
	names := make([]string, len(p.r.Values))
	for c, value := range p.r.Values {
		names[c] = fmt.Sprint("axis ", c+1)
		if value < 0 {
			names[c] += " (negative)"
		}
	}
	return &Data{s: *data.s.WithFeatures(coordinates, names)}, nil
}

// Predict implements [Model], so that a projection can be saved and cached. The scores have a column for
// each axis, and the values are the coordinates on the first.
func (p *Projection) Predict(ctx context.Context, data *Data) (*Prediction, error) {
	coordinates, err := p.coordinates(ctx, data)
	if err != nil {
		return nil, err
	}
	return newPrediction(coordinates, dataset.Classes{}, data)
}

func (p *Projection) coordinates(ctx context.Context, data *Data) (linalg.Matrix, error) {
	if p == nil || p.r.Values == nil {
		return linalg.Matrix{}, errUnfitted
	}
	if err := data.Err(); err != nil {
		return linalg.Matrix{}, err
	}
	bytes := limit.Floats(data.Len(), len(p.r.Values))
	if err := limit.Check(ctx, bytes, "the matrix of coordinates", "take fewer rows at a time"); err != nil {
		return linalg.Matrix{}, err
	}
	return p.r.Basis.Expansion(p.r.Coefficients, p.r.Intercepts, 0).Evaluate(ctx, &data.s)
}

// Name returns a short title.
func (p *Projection) Name() string { return p.r.Title }

// String names the method and the kernel, and lists the eigenvalues.
func (p *Projection) String() string {
	if p == nil || p.r.Values == nil {
		return "empty projection"
	}
	values := make([]string, len(p.r.Values))
	for c, value := range p.r.Values {
		values[c] = fmt.Sprintf("%.4g", value)
	}
	return fmt.Sprintf("%s with %s, on %s\n  eigenvalues: %s", p.r.Title, p.r.Basis.Kernel.Phrase(),
		words.Plural(len(p.r.Basis.Index), "row"), words.Excerpt(values)) + p.r.Saturation.Note(p.r.Basis.Kernel)
}

func (p *Projection) encode(e *record.Encoder) (string, any, error) {
	if p.r.Values == nil {
		return "", nil, errUnfitted
	}
	return "projection", record.Projection{
		Title: p.r.Title, Basis: e.Basis(p.r.Basis), Values: p.r.Values, Coefficients: e.Matrix(p.r.Coefficients),
		Intercepts: p.r.Intercepts, Saturation: record.Saturation(p.r.Saturation),
	}, nil
}

func decodeProjection(d *record.Decoder, r record.Projection) *Projection {
	p := projection{
		r.Title, d.Basis(r.Basis), r.Values, d.Matrix(r.Coefficients), r.Intercepts, gram.Saturation(r.Saturation),
	}
	axes := len(p.Values)
	shaped := p.Coefficients.Rows == axes && p.Coefficients.Cols == len(p.Basis.Index)
	if axes == 0 || !shaped || len(p.Intercepts) != axes {
		d.Fail(errors.New("the axes do not match their coefficients"))
	}
	return &Projection{p}
}
