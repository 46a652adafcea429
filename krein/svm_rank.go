package krein

import (
	"cmp"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/learn/svm"
)

// Rank makes a Kreĭn machine flip only the r most negative eigenvalues, which it finds without holding the Gram
// matrix. With U their eigenvectors and τ the size of the most negative one left, it solves the ordinary problem on
// K + 2U·|Λ|·Uᵀ + τI, and predicts with (I − 2UUᵀ)β̃ and the original kernel. If there are no more than r, that is the
// exact machine.
//
// For n rows, time grows as n²r and memory as nr. See [SVM.Rank] and [SVM.RankShift] for what the fit came to. A search
// shares the eigenvectors across C.
func (r SVMRecipe) Rank(rank int) SVMRecipe {
	r.setRank("Rank", rank, 0)
	return r
}

// RankUpTo is [SVMRecipe.Rank] with the least rank, up to most, at which C·τ is at most bound. The shift adds up to C·τ
// to a training row's own score. A classifier's margin is 1, so 0.2 is a cautious bound.
func (r SVMRecipe) RankUpTo(most int, bound float64) SVMRecipe {
	r.only(r.o.Method.HasC(), "RankUpTo", most, "machines that have a C; use Rank")
	r.positive("RankUpTo", bound)
	r.setRank("RankUpTo", most, bound)
	return r
}

func (r *SVMRecipe) setRank(setter string, rank int, bound float64) {
	flips := r.o.Method.Repair == spectral.Flipped && !r.o.Method.Is(svm.OneClass)
	r.only(flips, setter, rank, "KreinSVC, KreinSVR, and NuSVC or NuSVR after Flip")
	r.atLeast(setter, rank, 1)
	r.o.Rank, r.o.ShiftBound = rank, bound
}

func (r SVMRecipe) describeRank() string {
	switch {
	case r.o.ShiftBound > 0:
		return fmt.Sprintf(", rank up to %d for C·τ ≤ %g", r.o.Rank, r.o.ShiftBound)
	case r.o.Rank > 0:
		return fmt.Sprintf(", rank %d", r.o.Rank)
	}
	return ""
}

// Rank returns the number of eigenvalues that a fit with [SVMRecipe.Rank] flipped, and 0 for any other fit. It is less
// than was asked if the matrix has no more, if the rest are a thousand times smaller and at least half were found, or
// if the last ones could not be told apart in the time allowed.
func (s *SVM) Rank() int { return cmp.Or(s.r.Truncation, &svm.Truncation{}).Rank }

// RankShift returns the τ of a fit with [SVMRecipe.Rank], and 0 for any other fit. The printed model says when it is so
// large that a higher rank would help.
func (s *SVM) RankShift() float64 { return cmp.Or(s.r.Truncation, &svm.Truncation{}).Shift }

func (s *SVM) describeRank() string {
	t := s.r.Truncation
	if t == nil {
		return ""
	}
	text := fmt.Sprintf("\n  rank %d, shift τ = %.3g", t.Rank, t.Shift)
	if t.Matters() {
		unit := "margins"
		if !s.r.Method.Classifies() {
			unit = "standard deviations of the labels"
		}
		text += fmt.Sprintf(", which moves scores by up to %.2g %s: a higher rank would help", t.Effect, unit)
	}
	return text
}
