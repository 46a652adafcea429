package ridge

import (
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/spectral"
	"github.com/kreinlab/kreinlab/krein/internal/solve/nystrom"
)

// CheckMemory refuses a fit that would pass the memory limit. Of the rows, counted have a positive weight.
// Through landmarks it also refuses so many scores that one row of each class could not be predicted.
func (o Options) CheckMemory(ctx context.Context, rows, counted, scores int) error {
	if !o.Method.IsNystrom() {
		return spectral.CheckMemory(ctx, o.Method.Name(), counted)
	}
	if err := o.Landmarks.CheckMemory(ctx, rows); err != nil || scores == 1 {
		return err
	}
	landmarks := min(rows, o.Landmarks.Landmarks)
	bytes := nystrom.Memory(rows, landmarks) + nystrom.ScoresMemory(rows, landmarks, scores)
	what := fmt.Sprintf("one against the rest on %d classes", scores)
	if !o.Classify {
		what = fmt.Sprintf("a fit to %d classes or targets", scores)
	}
	return limit.Check(ctx, max(bytes, limit.Floats(scores, scores)), what,
		"use a regression method if the labels are measurements, take fewer landmarks")
}
