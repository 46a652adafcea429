package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/kreinlab/kreinlab/krein"
)

// rankContests has no peers: the Kreĭn SVM of low rank is measured against our own exact fit.
func rankContests(size sizer) []contest {
	const rank, sample = 256, 8000
	adult, large := files("a8a", "a9a.t"), size(100_000)
	row := func(name string, width, rank int, in input) contest {
		return contest{name: name, job: job{Task: "rank", Widths: []int{width, 32, 1}, C: 100, Rank: rank}, input: in}
	}
	return []contest{
		row("exact Kreĭn SVM, 8000 rows of a8a", 123, 0, sampled(adult, sample)),
		row("Kreĭn SVM of rank 256, 8000 rows of a8a", 123, rank, sampled(adult, sample)),
		row("Kreĭn SVM of rank 256, a8a", 123, rank, adult),
		row(fmt.Sprintf("Kreĭn SVM of rank 256, %d × 20", large), 20, rank, twoClasses(large, 20)),
	}
}

// sampled replaces an input's training file by some of its rows.
func sampled(whole input, rows int) input {
	return func(j *job) error {
		if err := whole(j); err != nil {
			return err
		}
		data, err := loadData(j.Train)
		if err != nil {
			return err
		}
		j.Train = filepath.Join(j.Folder, "sample")
		return data.Sample(rows, 1).WriteLIBSVM(j.Train)
	}
}

func lowRank(ctx context.Context, r *result) error {
	j := r.Job
	train, err := loadData(j.Train)
	if err != nil {
		return err
	}
	arch := krein.Inputs(j.Widths[0]).Dense(j.Widths[1], krein.Tanh()).Dense(1, krein.Tanh()).Bias()
	recipe := krein.KreinSVC(arch.FanInKernel()).C(j.C)
	if j.Rank > 0 {
		recipe = recipe.Rank(j.Rank)
	}
	model, err := measure(r, func() (*krein.SVM, error) { return recipe.Fit(ctx, train) })
	if err != nil {
		return err
	}
	r.Note = fmt.Sprintf("rank %d, τ = %.2g", model.Rank(), model.RankShift())
	if j.Test == "" {
		return nil
	}
	test, err := loadData(j.Test)
	if err != nil {
		return err
	}
	accuracy, err := krein.Accuracy().Of(ctx, model, test)
	r.Note += fmt.Sprintf(", test accuracy %.4f", accuracy)
	return err
}
