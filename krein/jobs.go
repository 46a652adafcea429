package krein

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/kreinlab/kreinlab/krein/internal/base/check"
	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/store/jobs"
)

// WithJobFolder returns a context whose long work can be interrupted and resumed. Each fit of a [Search], a
// cross-validation or a learning curve, and each block of [Kernel.Gram], [Kernel.Cross] or [Distance.Matrix], leaves
// its result in the folder. Any later call that needs the same result reads it, in this program or another.
//
// A result is named by its recipe, its data and this library's code, so it is never stale. A recipe that holds a
// function or a learner of your own has no such name, and is refused. The folder is made if need be. Only you can read
// the files, and no result is deleted until you delete the folder.
func WithJobFolder(ctx context.Context, folder string) context.Context {
	return withJobs(ctx, folder, nil, check.That(folder != "", "WithJobFolder", `""`, "give the name of a folder"))
}

// withJobs returns a context whose jobs go through a folder. A bad setting is reported by the first work in it.
func withJobs(ctx context.Context, folder string, executor jobs.Executor, bad error) context.Context {
	path, err := filepath.Abs(folder)
	build := jobs.ThisBuild(libraryDigest())
	runner := jobs.Folder{Path: path, Build: build, Codec: jobCodec(), Executor: executor, Err: cmp.Or(bad, err)}
	return context.WithValue(jobs.With(ctx, runner), delegateKey{}, folderDelegate{})
}

// delegate makes jobs of the work that is no list of jobs without a folder. It travels in the context, so that other
// programs do not link it.
type delegate interface {
	// fit returns the learner's model and error, and apart from those a failure to run the job.
	fit(ctx context.Context, learner Learner[Model], data *Data) (model Model, err, failure error)
	// inBlocks returns k with its matrices of the given size computed by jobs, and the context to compute them in.
	inBlocks(ctx context.Context, k gram.Kernel, rows, cols int) (context.Context, gram.Kernel, error)
}

type delegateKey struct{}

type folderDelegate struct{}

func delegateOf(ctx context.Context) delegate {
	d, _ := ctx.Value(delegateKey{}).(delegate)
	return d
}

// withinJob returns the context of a job, which computes its own matrices and final fits.
func withinJob(ctx context.Context) context.Context {
	return context.WithValue(ctx, delegateKey{}, nil)
}
