package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/num/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// PCA maps x to Axes·(x − Mean), where the axes are the leading eigenvectors of the covariance matrix.
type PCA struct {
	Inputs dataset.Inputs
	Mean   []float64
	Axes   linalg.Matrix // a row each; all 0 where the training rows have no spread
	Shares []float64     // of the total variance
}

// mostForCovariance is the greatest width at which the covariance matrix is formed to find a few axes.
const mostForCovariance = 1024

// centred is rows less their mean, with each row's share of the weight.
type centred struct {
	x      rows.Set
	mean   []float64
	shares []float64
}

// FitPCA finds count axes. Beside the data, it takes memory for a block of rows and for the covariance matrix, or of
// wide data for a few vectors.
func FitPCA(ctx context.Context, data *dataset.Set, count int) (*PCA, error) {
	p := &PCA{Inputs: dataset.InputsOf(data)}
	x, err := p.Inputs.Features(data)
	if err = cmp.Or(err, data.CheckWeighted()); err != nil {
		return nil, err
	}
	width := x.Width()
	if count > width {
		return nil, fmt.Errorf("the data has only %s, so ask for at most %d components",
			words.Plural(width, "feature"), width)
	}
	c := centred{x: x, shares: data.Shares()}
	variances, err := c.findMean(ctx)
	if err != nil {
		return nil, err
	}
	values, axes, err := c.leading(ctx, count)
	if err != nil {
		return nil, err
	}
	total := floats.Sum(variances)
	noise := float64(width) * 0x1p-52 * total
	hidden := slices.IndexFunc(variances, func(v float64) bool { return v > 0 && v <= noise })
	if hidden >= 0 && values[count-1] <= noise {
		return nil, fmt.Errorf("the scale of feature %d is lost in the rounding of the others: put Standardise first",
			hidden)
	}
	p.Mean, p.Axes, p.Shares = c.mean, axes, make([]float64, count)
	for k, value := range values {
		axis := axes.Row(k)
		if value <= noise {
			clear(axis)
			continue
		}
		p.Shares[k] = value / total
		if -slices.Min(axis) > slices.Max(axis)*(1+1e-9) {
			floats.Scale(-1, axis)
		}
	}
	return p, nil
}

// findMean sets the mean, and returns each feature's variance.
func (c *centred) findMean(ctx context.Context) (variances []float64, err error) {
	columns, err := summarise(ctx, c.x, c.shares, c.x.Width(), true)
	if err != nil {
		return nil, err
	}
	for j, column := range columns {
		mean, deviation := column.least, 0.0
		if !column.constant() {
			mean, deviation = column.moments()
		}
		if !(deviation < 1e150) || deviation > 0 && deviation < 1e-150 {
			return nil, fmt.Errorf("the variance of feature %d is out of range: put Standardise first", j)
		}
		c.mean, variances = append(c.mean, mean), append(variances, deviation*deviation)
	}
	return variances, nil
}

// eachBlock visits the centred rows, a block at a time. If there are shares, each row is scaled by the root of its own.
func (c *centred) eachBlock(ctx context.Context, visit func(from int, block linalg.Matrix) error) error {
	n := c.x.Len()
	buffer := linalg.New(min(n, max(64, blockRows(c.x))), c.x.Width())
	for from := 0; from < n; from += buffer.Rows {
		block := buffer.RowRange(0, min(buffer.Rows, n-from))
		for i := range block.Rows {
			row := block.Row(i)
			c.x.CopyRow(row, from+i)
			floats.Sub(row, c.mean)
			if c.shares != nil {
				floats.Scale(math.Sqrt(c.shares[from+i]), row)
			}
		}
		if err := cmp.Or(ctx.Err(), visit(from, block)); err != nil {
			return err
		}
	}
	return nil
}

// leading returns the count largest eigenvalues of the covariance matrix, and their eigenvectors as rows.
func (c *centred) leading(ctx context.Context, count int) ([]float64, linalg.Matrix, error) {
	width := c.x.Width()
	iterate := width > mostForCovariance && eigen.LeadingRows(width, count) < width
	bytes := 3 * limit.Floats(width, width)
	if iterate {
		bytes = limit.Floats(eigen.LeadingRows(width, count)+64, width)
	}
	if err := limit.Check(ctx, bytes, fmt.Sprintf("PCA of %d features", width), "take fewer components"); err != nil {
		return nil, linalg.Matrix{}, err
	}
	if iterate {
		return eigen.Leading(ctx, width, count, func(dst, v linalg.Matrix) error { return c.multiply(ctx, dst, v) })
	}
	covariance := linalg.New(width, width)
	err := c.eachBlock(ctx, func(_ int, block linalg.Matrix) error {
		return linalg.MulLower(ctx, covariance, 1, block, linalg.Trans, block, linalg.NoTrans, 1)
	})
	if err != nil {
		return nil, linalg.Matrix{}, err
	}
	linalg.MirrorLower(covariance)
	values, vectors, err := eigen.All(ctx, covariance)
	if err != nil {
		return nil, linalg.Matrix{}, err
	}
	largest := lists.Make(count, func(k int) int { return width - 1 - k })
	slices.Reverse(values)
	return values[:count], vectors.Take(largest, nil), nil
}

// multiply sets each row of dst to the covariance matrix times that row of v.
func (c *centred) multiply(ctx context.Context, dst, v linalg.Matrix) error {
	for k := range dst.Rows {
		clear(dst.Row(k))
	}
	if c.x.Sparse == nil {
		return c.eachBlock(ctx, func(_ int, block linalg.Matrix) error {
			along := linalg.New(v.Rows, block.Rows)
			linalg.Mul(along, 1, v, linalg.NoTrans, block, linalg.Trans, 0)
			linalg.Mul(dst, 1, along, linalg.NoTrans, block, linalg.NoTrans, 1)
			return nil
		})
	}
	for k := 0; k < v.Rows && ctx.Err() == nil; k++ {
		direction, product := v.Row(k), dst.Row(k)
		offset, sum := floats.Dot(direction, c.mean), 0.0
		for i, share := range c.shares {
			index, values := c.x.Sparse.Row(i)
			along := share * (sparseDot(index, values, direction) - offset)
			for at, j := range index {
				product[j] += along * values[at]
			}
			sum += along
		}
		floats.AddScaled(product, -sum, c.mean)
	}
	return ctx.Err()
}

func sparseDot(index []int32, values, dense []float64) (sum float64) {
	for at, j := range index {
		sum += values[at] * dense[j]
	}
	return sum
}

// Transform implements Step.
func (p *PCA) Transform(ctx context.Context, data *dataset.Set) (*dataset.Set, error) {
	x, err := p.Inputs.Features(data)
	if err == nil {
		err = limit.Check(ctx, limit.Floats(x.Len(), p.Axes.Rows), "the matrix of components", "take fewer of them")
	}
	if err != nil {
		return nil, err
	}
	coordinates := linalg.New(x.Len(), p.Axes.Rows)
	if err := p.project(ctx, coordinates, x); err != nil {
		return nil, err
	}
	if i, _, found := coordinates.NonFinite(); found {
		return nil, fmt.Errorf("the components of row %d overflow: scale it as the training data was", i)
	}
	names := lists.Make(p.Axes.Rows, func(k int) string { return fmt.Sprint("component ", k+1) })
	return data.WithSamples(dataset.Dense(coordinates), names), nil
}

func (p *PCA) project(ctx context.Context, coordinates linalg.Matrix, x rows.Set) error {
	if x.Sparse == nil || x.Width() <= mostForCovariance {
		c := centred{x: x, mean: p.Mean}
		return c.eachBlock(ctx, func(from int, block linalg.Matrix) error {
			linalg.Mul(coordinates.RowRange(from, from+block.Rows), 1, block, linalg.NoTrans, p.Axes, linalg.Trans, 0)
			return nil
		})
	}
	for k := 0; k < p.Axes.Rows && ctx.Err() == nil; k++ {
		axis := p.Axes.Row(k)
		offset := floats.Dot(axis, p.Mean)
		for i := range x.Len() {
			index, values := x.Sparse.Row(i)
			coordinates.Set(i, k, sparseDot(index, values, axis)-offset)
		}
	}
	return ctx.Err()
}

// Validate implements Step.
func (p *PCA) Validate() error {
	width := p.Inputs.Width
	if p.Axes.Rows == 0 || p.Axes.Cols != width || len(p.Mean) != width || len(p.Shares) != p.Axes.Rows {
		return errors.New("the principal axes do not match the features")
	}
	return nil
}

func (p *PCA) String() string {
	return fmt.Sprintf("%s of %s, with %.1f%% of the variance", words.Plural(p.Axes.Rows, "principal component"),
		words.Plural(p.Inputs.Width, "feature"), 100*floats.Sum(p.Shares))
}
