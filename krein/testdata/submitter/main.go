// Command submitter is a user's program for the tests to interrupt and to kill. Like a notebook's cell it has top-level
// code, and no handler for signals. With no folder it fits the search by itself.
//
//	submitter MODEL [FOLDER]
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kreinlab/kreinlab/krein"
)

var _, _ = fmt.Println("top-level code")

func main() {
	ctx := context.Background()
	if len(os.Args) > 2 {
		ctx = krein.WithSlurm(ctx, krein.Slurm(os.Args[2]).Tasks(2))
	}
	ctx = krein.WithProgress(ctx, func(p krein.Progress) { fmt.Println(p.Task, p.Done) })
	trainer := krein.Inputs(2).Dense(16, krein.Tanh()).Dense(1, krein.Identity()).Trainer(krein.LogisticLoss())
	search := krein.Search(krein.Axis("rate", 0.01, 0.03, 0.1, 0.3), trainer.Steps(10_000).Rate).Folds(3)
	model := krein.Must(search.Metric(krein.AUC()).Fit(ctx, krein.Moons(300, 0.3, 1)))
	krein.Must(0, krein.Save(os.Args[1], model))
}
