package gram

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/progress"
	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// CheckTraining returns an error if only one of k and data is precomputed, if data is a block of new rows, or if
// its images have the wrong shape. The other functions on training data assume that it has passed.
func CheckTraining(k Kernel, data *dataset.Set) error {
	stored, precomputed := data.Gram(), k.Kind == Precomputed
	switch {
	case precomputed && stored == nil:
		noun, _ := data.Samples.Kind()
		return fmt.Errorf("krein.Precomputed() needs similarities, but the data holds %s: "+
			"make it with FromGram, or choose another kernel", noun)
	case !precomputed && stored != nil:
		return fmt.Errorf("the data is a Gram matrix, so %s has no features to work on: use krein.Precomputed()",
			k.Phrase())
	case precomputed && !stored.Square:
		return errors.New("a block of new rows can be predicted but not fitted: fit on the square Gram matrix")
	}
	return checkImages(k, data)
}

// checkImages returns an error if a network in k takes images of another shape than data's.
func checkImages(k Kernel, data *dataset.Set) (err error) {
	if k.Arch != nil {
		err = k.Arch.Image().Check(data)
	} else if k.Net != nil {
		err = k.Net.Image().Check(data)
	}
	for _, part := range k.Parts {
		err = cmp.Or(err, checkImages(part, data))
	}
	return err
}

// TrainingSamples returns data's samples, as wide as the kernel's network if a LIBSVM file left them narrower.
// Precomputed distances come noted as the samples that a block's columns stand for.
func TrainingSamples(k Kernel, data *dataset.Set) Samples {
	if distances, ok := data.Samples.(*dataset.Distances); ok {
		return distances.AsTraining()
	}
	if data.OpenWidth {
		return dataset.Widen(data.Samples, k.Inputs())
	}
	return data.Samples
}

// TrainingSource returns the kernel matrix of data, computed on demand. If data has a cache, a matrix of moderate
// size is computed whole, once, and shared.
func TrainingSource(ctx context.Context, k Kernel, data *dataset.Set) (Source, error) {
	const worthStoring = 256 << 20 // bytes
	bytes := limit.Floats(data.Len(), data.Len())
	if data.Gram() != nil || bytes <= min(worthStoring, data.CacheBudget()) {
		m, err := TrainingMatrix(ctx, k, data)
		return FromMatrix(m), err
	}
	samples := TrainingSamples(k, data)
	return Bind(ctx, k, samples, samples)
}

// TrainingMatrix returns the whole kernel matrix of data, exactly symmetric. The caller may change it only if
// IsShared is false.
func TrainingMatrix(ctx context.Context, k Kernel, data *dataset.Set) (linalg.Matrix, error) {
	if stored := data.Gram(); stored != nil {
		return stored.Matrix(), ctx.Err()
	}
	n := data.Len()
	what := fmt.Sprintf("the Gram matrix of %d rows", n)
	if err := limit.Check(ctx, limit.Floats(n, n), what, "use a Sample of the rows, or a Nyström method"); err != nil {
		return linalg.Matrix{}, err
	}
	return Remember("matrix", k, data, func() (linalg.Matrix, error) {
		samples := TrainingSamples(k, data)
		source, err := Bind(ctx, k, samples, samples)
		if err != nil {
			return linalg.Matrix{}, err
		}
		counter := progress.Count(ctx, "Gram matrix", n)
		defer counter.End()
		return source.Symmetric(ctx, counter.Add)
	})
}

// IsShared reports whether the TrainingMatrix of data belongs to the data or to its cache.
func IsShared(data *dataset.Set) bool { return data.Gram() != nil || data.CacheBudget() > 0 }

// TrainingSaturation measures how saturated k is on the rows of positive weight.
func TrainingSaturation(ctx context.Context, k Kernel, data *dataset.Set) (Saturation, error) {
	if data.Weights != nil {
		data, _ = data.Counted()
	}
	return k.Saturation(ctx, TrainingSamples(k, data))
}
