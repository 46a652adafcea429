package theory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kreinlab/kreinlab/krein"
)

// Plane is a view of a model in two of its own features, where its boundary is a straight line: a panel of Figure 1.
type Plane struct {
	Train, Test *krein.Data    // the rows' coordinates
	Line        *krein.Network // the model's score on the plane, as one linear layer
	Share       float64        // the fraction of the score's variance over the training rows that the plane holds
}

// String says how much of the score the plane holds.
func (p Plane) String() string {
	return fmt.Sprintf("a plane that holds %.0f%% of the score's variance", 100*p.Share)
}

// HiddenPlane returns the network's last hidden layer, which holds all of its score.
func (o *Outcome) HiddenPlane(ctx context.Context) (p Plane, err error) {
	if err := o.check(); err != nil {
		return p, err
	}
	if p.Train, err = o.Network.Hidden(ctx, o.Train); err != nil {
		return p, err
	}
	if p.Test, err = o.Network.Hidden(ctx, o.Test); err != nil {
		return p, err
	}
	p.Train, p.Test, p.Share = p.Train.WithNames("unit 0", "unit 1"), p.Test.WithNames("unit 0", "unit 1"), 1
	p.Line, err = linearLayer(lastLayer(o.Network), true, p.Train)
	return p, err
}

// KernelPlane returns two of the 16 leading kernel-PCA axes of the SVM's kernel: those that hold most of its score.
// The line is where its hyperplane cuts the plane through the training rows' mean. The other axes are not seen, so a
// row can lie on the wrong side of the line and on the right side of the hyperplane.
func (o *Outcome) KernelPlane(ctx context.Context) (p Plane, err error) {
	const leading = 16
	if err := o.check(); err != nil {
		return p, err
	}
	pca, err := fit(ctx, o.experiment, krein.KernelPCA(o.Winner.SVM.Kernel()).Components(leading), o.Train)
	if err != nil {
		return p, err
	}
	if p.Train, err = pca.Transform(ctx, o.Train); err != nil {
		return p, err
	}
	if p.Test, err = pca.Transform(ctx, o.Test); err != nil {
		return p, err
	}
	prediction, err := o.Winner.SVM.Predict(ctx, o.Train)
	if err != nil {
		return p, err
	}

	// The axes are uncorrelated over the training rows, so regressing the score on one gives the SVM's weight along it.
	type axis struct {
		index         int
		weight, share float64
	}
	var axes []axis
	scores := mat.Col(nil, 0, prediction.Scores())
	mean, variance := stat.MeanVariance(scores, nil)
	for j, sign := range pca.Signs() {
		a := axis{index: j}
		if z := mat.Col(nil, j, p.Train.X()); sign != 0 && variance > 0 {
			covariance := stat.Covariance(z, scores, nil)
			a.weight = covariance / stat.Variance(z, nil)
			a.share = a.weight * covariance / variance
		}
		axes = append(axes, a)
	}
	slices.SortStableFunc(axes, func(a, b axis) int { return cmp.Compare(b.share, a.share) })
	across, up := axes[0], axes[1]
	p.Train, p.Test = p.Train.Columns(across.index, up.index), p.Test.Columns(across.index, up.index)
	p.Share = across.share + up.share
	p.Line, err = linearLayer([]float64{across.weight, up.weight, mean}, true, p.Train)
	return p, err
}
