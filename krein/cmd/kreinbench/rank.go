package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/kreinlab/kreinlab/krein"
)

// exactFit is the contest that the fits of low rank are measured against, as they have no peer.
const exactFit = "exact Kreĭn SVM, 8000 rows of a8a"

// rankContests sets the Kreĭn SVM of low rank beside the exact one and Nyström's, on two kinds of kernel.
func rankContests(size sizer) (all []contest) {
	const halfAPoint = 0.005
	adult, large := files("a8a", "a9a.t"), size(100_000)
	add := func(name string, j job, in input, tolerance float64, rivals ...rival) {
		all = append(all, contest{name, j, in, rivals, tolerance})
	}
	ranked := func(j job, rank int) job {
		j.Rank = rank
		return j
	}
	sweep := func(what string, j job, in input, ranks ...int) {
		for _, rank := range ranks {
			add(fmt.Sprintf("Kreĭn SVM of rank %d, %s", rank, what), ranked(j, rank), in, 0)
		}
		for _, j.Landmarks = range []int{64, 256, 1024} {
			add(fmt.Sprintf("Nyström squared hinge, %d landmarks, %s", j.Landmarks, what), j, in, 0)
		}
	}
	network, sample := job{Task: "rank", Widths: []int{123, 32}, C: 100}, sampled(adult, 8000)
	add(exactFit, network, sample, 0)
	add("Kreĭn SVM of rank 256, 8000 rows of a8a", ranked(network, 256), sample, halfAPoint, rival{exactFit, 5})
	sweep("8000 rows of a8a", network, sample, 64, 16)
	add("Kreĭn SVM of rank 256, a8a", ranked(network, 256), adult, math.Inf(1), rival{exactFit, 1})
	network.Widths = []int{20, 32}
	add(fmt.Sprintf("Kreĭn SVM of rank 256, %d × 20", large), ranked(network, 256), heldOut(large, 20), math.Inf(1),
		rival{exactFit, 0.1})

	alignment := job{Task: "rank", C: 0.3}
	add("exact Kreĭn SVM, aligned peptides", alignment, labelledPeptides(size(2132)), 0)
	sweep("aligned peptides", alignment, labelledPeptides(size(2132)), 256, 64, 16)
	return all
}

// heldOut is twoClasses with a twentieth more rows as the test file.
func heldOut(rows, width int) input {
	return func(j *job) error {
		more := rows / 20
		if err := twoClasses(rows+more, width)(j); err != nil {
			return err
		}
		data, err := loadData(j.Train)
		if err != nil {
			return err
		}
		train, test := data.Split(float64(more)/float64(rows+more), 1)
		j.Train, j.Test = filepath.Join(j.Folder, "train"), filepath.Join(j.Folder, "test")
		return errors.Join(train.WriteLIBSVM(j.Train), test.WriteLIBSVM(j.Test))
	}
}

// labelledPeptides writes up to count of AMP Scanner's training and validation peptides, and of its test ones, as CSV.
func labelledPeptides(count int) input {
	write := func(j *job, parts ...string) (path string, err error) {
		var lines []string
		for _, part := range parts {
			for _, class := range []string{"AMP", "DECOY"} {
				data, err := readPublic(krein.Read(filepath.Join(j.Data, "peptides", class+"."+part+".fa")))
				if err != nil {
					return "", err
				}
				for _, peptide := range data.Sample(count/2, 1).Strings() {
					lines = append(lines, peptide+","+class+"\n")
				}
			}
		}
		path = filepath.Join(j.Folder, parts[0]+".csv")
		return path, os.WriteFile(path, []byte("peptide,class\n"+strings.Join(lines, "")), 0o644)
	}
	return func(j *job) (err error) {
		if j.Train, err = write(j, "tr", "eval"); err == nil {
			j.Test, err = write(j, "te")
		}
		return err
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

// lowRank fits with the fan-in kernel of a tanh network or, if the job has no widths, with a local alignment.
func lowRank(ctx context.Context, r *result) error {
	j := r.Job
	kernel := krein.LocalAlignment(krein.BLOSUM62(), 5, 2).Normalise()
	load := func(path string) (*krein.Data, error) {
		return krein.Read(path).Strings("peptide").Label("class").Load()
	}
	if j.Widths != nil {
		kernel = krein.Inputs(j.Widths[0]).Dense(j.Widths[1], krein.Tanh()).Dense(1, krein.Tanh()).Bias().FanInKernel()
		load = loadData
	}
	train, trainErr := load(j.Train)
	test, testErr := load(j.Test)
	if err := cmp.Or(trainErr, testErr); err != nil {
		return err
	}
	model, err := measure(r, func() (krein.Model, error) {
		recipe := krein.KreinSVC(kernel).C(j.C)
		switch {
		case j.Landmarks > 0:
			lambda := 1 / (2 * float64(train.Len()) * j.C)
			return krein.Nystrom(kernel, j.Landmarks).SquaredHinge().Bias().Regularise(lambda).Fit(ctx, train)
		case j.Rank > 0:
			recipe = recipe.Rank(j.Rank)
		}
		return recipe.Fit(ctx, train)
	})
	if err != nil {
		return err
	}
	accuracy, err := krein.Accuracy().Of(ctx, model, test)
	r.Answer, r.Note = []float64{accuracy}, fmt.Sprintf("test accuracy %.4f", accuracy)
	if svm, isSVM := model.(*krein.SVM); isSVM && j.Rank > 0 {
		r.Note += fmt.Sprintf(", rank %d, τ = %.2g", svm.Rank(), svm.RankShift())
	}
	return err
}
