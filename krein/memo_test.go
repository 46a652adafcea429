package krein

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/kreinlab/kreinlab/krein/internal/progress"
)

// spy counts the whole Gram matrices that its learner computes.
type spy struct {
	Learner[*Scaled[*SVM]]
	matrices *atomic.Int64
	results  *atomic.Int64
}

func (s spy) Fit(ctx context.Context, data *Data) (*Scaled[*SVM], error) {
	model, err := s.Learner.Fit(progress.With(ctx, func(e progress.Event) {
		if e.Task == "Gram matrix" && e.Done == 0 {
			s.matrices.Add(1)
		}
	}), data)
	s.results.Store(int64(len(memoOf(ctx).entries)))
	return model, err
}

func TestAFoldsMatrixAndEigenvectorsAreReused(t *testing.T) {
	var matrices, results atomic.Int64
	search := Search(Axis("C", 0.1, 1, 10, 100), func(c float64) spy {
		return spy{Pipeline(Standardise(), KreinSVC(Sigmoid(1, 1)).C(c)), &matrices, &results}
	})
	if _, err := evaluate(t.Context(), "", search.folding, search.learners, Moons(60, 0.1, 1)); err != nil {
		t.Fatal(err)
	}
	if matrices.Load() != defaultFolds || results.Load() != 3 {
		t.Errorf("%d folds computed %d matrices, and one kept %d results; want a matrix, its eigenvectors and its repair each", defaultFolds, matrices.Load(), results.Load())
	}
}
