package gram

import "github.com/kreinlab/kreinlab/krein/internal/series"

// associated returns the recursion of a Network or FanIn kernel with each σ replaced by σ̄.
func (k Kernel) associated() (transform, error) {
	steps := k.steps()
	for q, layer := range k.Arch.Layers {
		bar, err := series.Associated(layer.Activation)
		if err != nil {
			return nil, err
		}
		steps[q].apply = func(dst, t []float64) {
			for j, v := range t {
				dst[j] = bar(v)
			}
		}
	}
	return chain(steps), nil
}
