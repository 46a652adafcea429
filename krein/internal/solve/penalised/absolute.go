package penalised

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/base/fault"
	"github.com/kreinlab/kreinlab/krein/internal/num/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/loss"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Absolute descends the mean loss plus λ·|αᵀKα| from α = 0, for the squared, logistic or squared hinge loss.
// It stops when the least subgradient is Tolerance times as long as at the start.
//
// It works in z = |D|^½ Uᵀα, where the penalty is λ·|Σ ±z_j²| and the loss's curvature has a diagonal bound.
// Each step minimises that bound plus the penalty exactly, and so lands on the kink αᵀKα = 0 where it should,
// instead of zigzagging across it. Damping keeps steps short, and momentum restarts whenever the objective rises.
func Absolute(ctx context.Context, p Problem, l loss.Func) (*Solution, error) {
	spectrum, err := p.spectrum(ctx)
	if err != nil {
		return nil, err
	}
	a := absolute{Problem: p, loss: l}
	lossCurvature := 2.0
	if l.Kind == loss.Logistic {
		lossCurvature = 0.25
	}
	lossCurvature /= floats.Sum(p.Weights)
	var kept []int
	noise := eigen.Noise(spectrum.Values)
	for j, value := range spectrum.Values {
		if math.Abs(value) > noise {
			kept = append(kept, j)
			a.values = append(a.values, value)
			a.sign = append(a.sign, math.Copysign(1, value))
			a.curvature = append(a.curvature, lossCurvature*math.Abs(value))
		}
	}
	if len(kept) == 0 {
		return p.newSolution(), nil
	}
	a.features = spectrum.Vectors.Take(kept, nil)
	for j, value := range a.values {
		floats.Div(a.features.Row(j), spectrum.Roots)
		floats.Scale(a.sign[j]*math.Sqrt(math.Abs(value)), a.features.Row(j))
	}
	return p.eachOutput(ctx, a.descend)
}

type absolute struct {
	Problem
	loss                    loss.Func
	features                linalg.Matrix // the scores are zᵀ·features
	values, sign, curvature []float64     // for each coordinate of z
}

// iterate is z with its scores, its objective and the gradient of its mean loss.
type iterate struct {
	z, scores, gradient []float64
	objective           float64
}

// evaluate completes an iterate. It computes the scores if they are nil.
func (a absolute) evaluate(y, z, scores []float64) iterate {
	if scores == nil {
		scores = make([]float64, len(y))
		linalg.MulVec(scores, a.features, linalg.Trans, z)
	}
	at, slope := iterate{z: z, scores: scores, gradient: make([]float64, len(z))}, make([]float64, len(y))
	at.objective = meanLoss(a.loss, y, scores, a.Weights, slope) + a.Lambda*math.Abs(a.form(z, z))
	linalg.MulVec(at.gradient, a.features, linalg.NoTrans, slope)
	return at
}

// form returns the indefinite inner product Σ ±u_j·v_j. For u = v = z it is αᵀKα.
func (a absolute) form(u, v []float64) float64 {
	sum := 0.0
	for j, sign := range a.sign {
		sum += sign * u[j] * v[j]
	}
	return sum
}

// kink is the size of αᵀKα, relative to ‖z‖², that counts as zero.
const kink = 1e-12

// subgradient returns the length of the objective's shortest subgradient.
func (a absolute) subgradient(at iterate) float64 {
	q, size := a.form(at.z, at.z), simd.Dot(at.z, at.z)
	multiplier := math.Copysign(a.Lambda, q)
	if size > 0 && math.Abs(q) <= kink*size {
		multiplier = max(-a.Lambda, min(a.Lambda, -a.form(at.gradient, at.z)/(2*size)))
	}
	sum := 0.0
	for j, g := range at.gradient {
		g += 2 * multiplier * a.sign[j] * at.z[j]
		sum += g * g
	}
	return math.Sqrt(sum)
}

func (a absolute) descend(ctx context.Context, y []float64) (*point, error) {
	at := a.evaluate(y, make([]float64, len(a.sign)), nil)
	first := a.subgradient(at)
	previous, length, run := at, first, 0.0
	for step := 0; length > a.Tolerance*first; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if step == a.MaxSteps {
			return a.coefficients(at.z), fault.New(fault.ErrNotConverged,
				"after %d steps the subgradient is %.3g of its first length, with a tolerance of %g: "+
					"raise MaxSteps or Tolerance",
				step, length/first, a.Tolerance)
		}
		// With this damping a step is no longer than z itself.
		damping := length / max(floats.Norm(at.z, 2), first/slices.Max(a.curvature))
		momentum := run / (run + 3)
		z, scores := extrapolate(previous.z, at.z, momentum), extrapolate(previous.scores, at.scores, momentum)
		ahead := a.evaluate(y, z, scores)
		next := a.evaluate(y, a.step(ahead, damping), nil)
		run++
		if next.objective > at.objective {
			next, run = a.evaluate(y, a.step(at, damping), nil), 0
		}
		previous, at, length = at, next, a.subgradient(next)
	}
	return a.coefficients(at.z), nil
}

func extrapolate(from, through []float64, t float64) []float64 {
	beyond := slices.Clone(through)
	blend(beyond, from, -t)
	return beyond
}

// step minimises the loss's quadratic bound about at, plus the penalty. The minimiser is z(μ), that of the bound
// plus μ·αᵀKα, for the μ in [−λ, λ] that keeps the sum convex and brings αᵀKα nearest to zero.
func (a absolute) step(at iterate, damping float64) []float64 {
	low, high, flattest := -a.Lambda, a.Lambda, map[float64]int{}
	for j, sign := range a.sign {
		pole := (a.curvature[j] + damping) / 2
		if sign > 0 && -pole > low {
			low, flattest[sign] = -pole, j
		} else if sign < 0 && pole < high {
			high, flattest[sign] = pole, j
		}
	}
	z := make([]float64, len(at.z))
	formAt := func(mu float64) float64 {
		for j, sign := range a.sign {
			h := a.curvature[j] + damping
			z[j] = (h*at.z[j] - at.gradient[j]) / max(h+2*mu*sign, 0x1p-52*h)
		}
		return a.form(z, z)
	}
	q := formAt(bisect(low, high, func(mu float64) bool { return formAt(mu) > 0 }))
	// If μ has run into a pole, that pole's coordinate is free to take up what is left of αᵀKα.
	j, found := flattest[-math.Copysign(1, q)]
	if found && math.Abs(q) > kink*simd.Dot(z, z) {
		z[j] = math.Copysign(math.Sqrt(z[j]*z[j]+math.Abs(q)), z[j])
	}
	return z
}

// coefficients returns α = S·U·|D|^−½·z.
func (a absolute) coefficients(z []float64) *point {
	alpha := make([]float64, len(a.Weights))
	linalg.MulVec(alpha, a.features, linalg.Trans, floats.DivTo(make([]float64, len(z)), z, a.values))
	floats.Mul(alpha, a.Weights)
	return &point{alpha: alpha}
}
