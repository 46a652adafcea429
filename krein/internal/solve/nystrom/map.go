package nystrom

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/base/parallel"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/num/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
	"github.com/kreinlab/kreinlab/krein/internal/solve/pca"
)

// Map is the Nyström feature map on the training rows. It is never changed once built.
type Map struct {
	// Axes defines Φ. Its values are the eigenvalues of K_ZZ that stand above rounding error.
	Axes pca.Axes

	source       gram.Source   // K_XZ
	landmarkGram linalg.Matrix // K_ZZ
	mass         float64       // the sum of W

	// Spectrum is the whole decomposition, with the eigenvalues that were dropped.
	Spectrum spectral.Spectrum

	// The mean row of K_ZZ and 1, or zeros in the copy that fits a machine without an intercept.
	centre   []float64
	constant float64
}

// Memory returns about the most bytes that a fit on the given numbers of rows and landmarks allocates.
func Memory(rows, landmarks int) float64 {
	blocks := limit.Floats(3, min(rows, blockRows), landmarks)
	return limit.Floats(10, landmarks, landmarks) + blocks + limit.Floats(12, rows)
}

// ScoresMemory returns about the most bytes that a machine with the given number of scores allocates beyond Memory.
func ScoresMemory(rows, landmarks, scores int) float64 {
	const copies = 8 // of the weights, their steps and the coefficients
	partialSums := min(mostTasks, parallel.Pieces(rows, 4*pieceRows))
	return limit.Floats(scores, (copies+partialSums)*(landmarks+1)+min(rows, blockRows))
}

// NewMap takes K_XZ, the row of X that each landmark is, and every row's weight.
//
// A landmark of weight 2 counts as two: with W the landmarks' weights over the largest, it is W^½·K_ZZ·W^½
// that is decomposed, and Φ = K_XZ·W^½·U·|D|^−½. That moves only the split into positive and negative axes.
func NewMap(ctx context.Context, source gram.Source, landmarks []int, weights []float64) (*Map, error) {
	size := len(landmarks)
	m := &Map{source: source, landmarkGram: linalg.New(size, size), centre: make([]float64, size), constant: 1}
	if err := source.Fill(ctx, m.landmarkGram, landmarks); err != nil {
		return nil, err
	}
	linalg.MulVec(m.centre, m.landmarkGram, linalg.Trans, slices.Repeat([]float64{1 / float64(size)}, size))
	roots, weighted := lists.Pick(weights, landmarks), linalg.New(size, size)
	heaviest := slices.Max(roots)
	for i := range roots {
		m.mass += roots[i] / heaviest
		roots[i] = math.Sqrt(roots[i] / heaviest)
		for j, root := range roots[:i+1] {
			weighted.Set(i, j, roots[i]*root*m.landmarkGram.At(i, j))
		}
	}
	values, vectors, err := eigen.All(ctx, weighted)
	if err != nil {
		return nil, err
	}
	m.Spectrum = spectral.Spectrum{Roots: roots, Values: values, Vectors: vectors}
	noise := eigen.Noise(values)
	kept := lists.Where(size, func(i int) bool { return math.Abs(values[i]) > noise })
	if len(kept) == 0 {
		return nil, errors.New("the kernel is 0 on every pair of landmarks: take more landmarks, or another kernel")
	}
	slices.SortStableFunc(kept, func(i, j int) int { return cmp.Compare(math.Abs(values[j]), math.Abs(values[i])) })
	m.Axes = pca.NewAxes(len(kept), size)
	for c, i := range kept {
		m.Axes.Values[c] = values[i]
		length := math.Sqrt(math.Abs(values[i]))
		for j, v := range vectors.Row(i) {
			m.Axes.Coefficients.Set(c, j, roots[j]*v/length)
		}
	}
	return m, nil
}

// LandmarkGram returns K_ZZ, which the caller must not change.
func (m *Map) LandmarkGram() linalg.Matrix { return m.landmarkGram }

// Variance returns the size of the landmarks' mean squared distance from their mean, in the kernel's feature space.
func (m *Map) Variance() float64 {
	sum := 0.0
	for i, mean := range m.centre {
		sum += m.landmarkGram.At(i, i) - mean
	}
	return math.Abs(sum) / float64(len(m.centre))
}

func (m *Map) rank() int { return len(m.Axes.Values) }

// expand sets the coefficients of K(·, zⱼ), and returns the intercept, of the function ⟨w, φ − φ̄⟩ + b.
// The last entry of w is b, and φ̄ is the landmarks' mean.
func (m *Map) expand(coefficients, w []float64) float64 {
	linalg.MulVec(coefficients, m.Axes.Coefficients, linalg.Trans, w)
	return w[m.rank()] - simd.Dot(coefficients, m.centre)
}

// metric returns sign(D), damped where a feature varies far more over all the rows than over the landmarks.
//
// An indefinite K_ZZ has eigenvalues near 0 by the accident of cancelling, in directions where K_XZ is not
// small. Their features are huge, and would pass for principal axes. With a definite kernel that cannot happen,
// and with every row a landmark nothing is damped.
func (m *Map) metric(scatter linalg.Matrix, total float64) []float64 {
	const slack = 2
	indefinite := slices.Min(m.Axes.Values) < 0 && slices.Max(m.Axes.Values) > 0
	metric := make([]float64, m.rank())
	for c, value := range m.Axes.Values {
		metric[c] = math.Copysign(1, value)
		allowed := slack * total * math.Abs(value) / m.mass
		if indefinite && scatter.At(c, c) > allowed {
			metric[c] *= allowed / scatter.At(c, c)
		}
	}
	return metric
}

// Principal returns the leading principal axes of ΦSΦᵀ, for the metric S. With ErrNotConverged they are usable.
//
// The centred features have the scatter matrix RᵀR. The eigenvalues are those of RSRᵀ, and its
// eigenvector q gives the coordinate ⟨SRᵀq, φ − mean⟩·sign(λ)/√|λ|.
func (m *Map) Principal(ctx context.Context, weights []float64, count int) (pca.Axes, error) {
	r := m.rank()
	scatter, err := m.newDesign(0, exactly).scatter(ctx, weights, nil)
	if err != nil {
		return pca.Axes{}, err
	}
	mean, total, size := scatter.Row(r)[:r], scatter.At(r, r), 0.0
	simd.Scale(mean, 1/total, mean)
	for i := range r {
		size += scatter.At(i, i) + total*math.Abs(m.Axes.Values[i])/float64(len(m.centre))
		simd.Axpy(-total*mean[i], mean, scatter.Row(i))
	}
	spreads, root, err := eigen.All(ctx, scatter.Slice(0, r, 0, r))
	if err != nil {
		return pca.Axes{}, err
	}
	metric, signed, core := m.metric(scatter, total), linalg.New(r, r), linalg.New(r, r)
	for i, spread := range spreads {
		simd.Scale(root.Row(i), math.Sqrt(max(0, spread)), root.Row(i))
		for j, s := range metric {
			signed.Set(i, j, root.At(i, j)*s)
		}
	}
	if err := linalg.MulContext(ctx, core, 1, signed, linalg.NoTrans, root, linalg.Trans, 0); err != nil {
		return pca.Axes{}, err
	}
	values, vectors, err := pca.Leading(ctx, core, count)
	if values == nil {
		return pca.Axes{}, err
	}
	noise, hidden := 16*0x1p-52*size, 0.0
	if r < len(m.centre) { // what the dropped eigenvalues could amount to over all the rows
		hidden = eigen.Noise(m.Spectrum.Values) * total / m.mass
	}
	if pca.Unresolved(values, count, max(noise, hidden)) && pca.Varies(m.landmarkGram, m.Spectrum.Roots) {
		return pca.Axes{}, pca.ErrUnresolved
	}
	axes, w, coordinates := pca.NewAxes(count, len(m.centre)), make([]float64, r+1), make([]float64, len(m.centre))
	for c, value := range values[:pca.Significant(values, noise)] {
		linalg.MulVec(w, signed, linalg.Trans, vectors.Row(c))
		simd.Scale(w, math.Copysign(1/math.Sqrt(math.Abs(value)), value), w)
		w[r] = -simd.Dot(mean, w)
		axes.Values[c], axes.Intercepts[c] = value, m.expand(axes.Coefficients.Row(c), w)
		for j := range coordinates {
			coordinates[j] = simd.Dot(m.landmarkGram.Row(j), axes.Coefficients.Row(c)) + axes.Intercepts[c]
		}
		axes.Orient(c, coordinates)
	}
	return axes, err
}
