package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/basis"
	"github.com/kreinlab/kreinlab/krein/internal/learn/ridge"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/simd"
)

// Model is the posterior of each target.
type Model struct {
	Mean        ridge.Model   // on every training row of positive weight
	Eigenvalues []float64     // Λ, ascending and not negative
	Axes        linalg.Matrix // UᵀS
	Resolution  float64       // how far rounding may have moved an eigenvalue
	Targets     []Target
}

// Target is what was set or chosen for one target.
type Target struct{ Noise, Amplitude, LogLikelihood float64 }

func (t Target) ratio() float64 { return t.Noise / t.Amplitude }

// Deviations returns the standard deviation of a new label, and of the function, for each row of data and each target.
// The variance of the function is a·(K(x, x) − Σⱼ (UᵀS·k(x))ⱼ²/(λⱼ + σ²/a)). Both are empty if K(x, x) is not known.
func (m *Model) Deviations(ctx context.Context, data *dataset.Set) (noisy, latent linalg.Matrix, err error) {
	b := m.Mean.Expansion.Basis
	priors, err := b.Diagonal(ctx, data)
	if err == nil {
		err = basis.CheckScores(ctx, data.Len(), 3*len(m.Targets))
	}
	if priors == nil || err != nil {
		return noisy, latent, err
	}
	gains := linalg.New(len(m.Targets), len(m.Eigenvalues))
	for c, target := range m.Targets {
		for j, value := range m.Eigenvalues {
			gains.Set(c, j, 1/(value+target.ratio()))
		}
	}
	noisy, latent = linalg.New(data.Len(), gains.Rows), linalg.New(data.Len(), gains.Rows)
	return noisy, latent, b.EachBlock(ctx, data, func(first int, k linalg.Matrix) error {
		squares := linalg.New(k.Rows, k.Cols)
		linalg.MulSerial(squares, 1, k, linalg.NoTrans, m.Axes, linalg.Trans, 0)
		simd.Multiply(squares.Data, squares.Data, 1)
		for i := first; i < first+k.Rows; i++ {
			for c, target := range m.Targets {
				variance := priors[i] - simd.Dot(squares.Row(i-first), gains.Row(c))
				if err := m.checkVariance(i, variance, priors[i], gains.At(c, 0)); err != nil {
					return err
				}
				variance = target.Amplitude * max(0, variance)
				latent.Set(i, c, math.Sqrt(variance))
				noisy.Set(i, c, math.Sqrt(variance+target.Noise))
			}
		}
		return nil
	})
}

// checkVariance refuses a variance further below 0 than the error of the eigenvalues can take it.
func (m *Model) checkVariance(row int, variance, prior, largestGain float64) error {
	if !check.Finite(variance) {
		return fmt.Errorf("the variance of row %d overflows: scale the row as the training data was", row)
	}
	slack := (10*definite + m.Resolution*largestGain) * math.Abs(prior)
	if variance < -slack {
		return indefinite(m.Mean.Expansion.Basis.Kernel, fmt.Sprintf("it gives row %d the variance %.3g",
			row, variance))
	}
	return nil
}

// Validate returns an error if a loaded model is inconsistent. Its mean is validated apart.
func (m *Model) Validate() error {
	n := len(m.Mean.Expansion.Basis.Index)
	sound := n > 0 && len(m.Eigenvalues) == n && m.Axes.Rows == n && m.Axes.Cols == n && m.Mean.Classes.Values == nil
	sound = sound && slices.IsSorted(m.Eigenvalues) && m.Eigenvalues[0] >= 0 && m.Resolution >= 0
	sound = sound && len(m.Targets) == len(m.Mean.Expansion.Biases)
	for _, target := range m.Targets {
		sound = sound && target.Amplitude > 0 && target.Noise >= 0 && m.Eigenvalues[0]+target.ratio() > 0
	}
	if !sound {
		return errors.New("the covariance does not match the training rows and the targets")
	}
	return nil
}
