package krein

import (
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
	"github.com/kreinlab/kreinlab/krein/internal/store/modelfile"
)

// finalFit is learner.Fit(ctx, data), as a job if the context has a folder. A failure to run the job comes apart.
func finalFit[M Model](ctx context.Context, learner Learner[M], data *Data) (model M, err, failure error) {
	d := delegateOf(ctx)
	if d == nil {
		model, err = learner.Fit(ctx, data)
		return model, err, nil
	}
	fitted, err, failure := d.fit(ctx, erase(learner), data)
	if fitted != nil {
		model, _ = modelAs[M](fitted) // it came from a Learner[M]
	}
	return model, err, failure
}

func (folderDelegate) fit(ctx context.Context, learner Learner[Model], data *Data) (model Model, err, failure error) {
	var result fitResult
	failure = jobs.Run(ctx, "Final fit", fitWork{learner, data}, func(_ jobs.Job, r any, jobErr error) error {
		result, err = r.(fitResult), jobErr
		return nil
	})
	if failure != nil || result.model != nil || result.file == nil {
		return result.model, err, failure
	}
	body, failure := modelfile.Decode(result.file)
	if failure == nil {
		model, failure = decodeAs[Model](body)
	}
	return model, err, failure
}

// fitWork is one fit to all the rows.
type fitWork struct {
	learner Learner[Model]
	data    *Data
}

// fitResult is a usable model, as its file and, in the process that fitted it, as itself.
type fitResult struct {
	file  []byte
	model Model `wire:"-"`
}

func (fitWork) Jobs() []jobs.Job { return []jobs.Job{{}} }

func (w fitWork) Begin(context.Context) (jobs.Opener, func()) {
	return func(context.Context, []jobs.Job) func(context.Context, jobs.Job) (any, error) { return w.run }, func() {}
}

func (w fitWork) run(ctx context.Context, _ jobs.Job) (any, error) {
	model, unconverged := w.learner.Fit(withinJob(ctx), w.data)
	if !usable(model, unconverged) {
		return fitResult{}, unconverged
	}
	file, err := encodeFile(model)
	if err != nil {
		return fitResult{}, fmt.Errorf("the model cannot be kept in the job folder: %w", err)
	}
	return fitResult{file, model}, unconverged
}

func (w fitWork) Parts(memoryLimit int64) (input any, batches, items []any) {
	return w.data, []any{"all the rows"}, []any{foldItem{learner: w.learner}.forName(memoryLimit)}
}
