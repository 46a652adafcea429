package krein_test

import (
	"context"
	"fmt"
	"time"

	"github.com/kreinlab/kreinlab/krein"
)

// If this program is interrupted, its next run repeats no finished fit.
func ExampleWithJobFolder() {
	ctx := krein.WithJobFolder(context.Background(), "digits-search")
	search := krein.Search(krein.Axis("C", 0.1, 1, 10), krein.SVC(krein.RBF(0.001)).C)
	fmt.Println(krein.Must(search.Fit(ctx, krein.Digits())))
}

func ExampleWithSlurm() {
	options := krein.Slurm("digits-search").Partition("short").Cores(4).Memory(8 << 30).Time(time.Hour)
	search := krein.Search(krein.Axis("C", 0.1, 1, 10), krein.SVC(krein.RBF(0.001)).C)
	fmt.Println(krein.Must(search.Fit(krein.WithSlurm(context.Background(), options), krein.Digits())))
}
