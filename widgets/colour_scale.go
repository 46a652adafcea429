package widgets

import (
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// shades is the number of steps in a colour scale. More could not be seen, and would swell the notebook.
const shades = 100

var missingTint = scene.Muted.Tint(0.16)

// colourScale maps values to positions from 0 to 1, and those to colours.
type colourScale struct {
	position func(value float64) float64
	value    func(position float64) float64
	tint     func(position float64) scene.Tint
}

func sequentialScale(a scene.Axis) colourScale {
	return colourScale{
		position: a.Fraction,
		value:    func(t float64) float64 { return (1-t)*a.Min + t*a.Max },
		tint:     func(t float64) scene.Tint { return scene.Sequential(t).Tint(1) },
	}
}

func divergingScale(extreme float64) colourScale {
	s := sequentialScale(scene.Axis{Min: -extreme, Max: extreme})
	s.tint = func(t float64) scene.Tint { return scene.Diverging(2*t-1, 1) }
	return s
}

// scoreScale fades from one colour to another through the threshold. It is
// steepest there, and a few huge scores do not wash out the rest.
func scoreScale(scores []float64, threshold float64, below, above scene.Colour) colourScale {
	var sizes []float64
	for _, s := range scores {
		if size := math.Abs(s - threshold); size > 0 {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	extreme := 1.0
	if len(sizes) > 0 {
		extreme = min(sizes[len(sizes)-1], 4*sizes[len(sizes)*3/4])
	}
	const bend = 3
	return colourScale{
		position: func(s float64) float64 { return 0.5 + 0.5*math.Asinh(bend*(s-threshold)/extreme)/math.Asinh(bend) },
		value:    func(t float64) float64 { return threshold + extreme/bend*math.Sinh((2*t-1)*math.Asinh(bend)) },
		tint: func(t float64) scene.Tint {
			if t < 0.5 {
				return below.Tint(0.4 * (1 - 2*t))
			}
			return above.Tint(0.4 * (2*t - 1))
		},
	}
}

// level returns 0 for a value that is not finite, and otherwise 1 to shades + 1.
func (s colourScale) level(value float64) uint8 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0
	}
	return 1 + uint8(math.Round(shades*min(max(s.position(value), 0), 1)))
}

// field colours the values. Its tooltips call them by the given name.
func (s colourScale) field(name string, values []float64) *scene.Field {
	f := &scene.Field{Tints: []scene.Tint{missingTint}, Readings: []string{"not finite"}}
	for i := range shades + 1 {
		t, sign := float64(i)/shades, " ≈ "
		switch i {
		case 0:
			sign = " ≲ "
		case shades:
			sign = " ≳ "
		}
		f.Tints, f.Readings = append(f.Tints, s.tint(t)), append(f.Readings, name+sign+scene.Number(s.value(t), 3))
	}
	for _, v := range values {
		f.Levels = append(f.Levels, s.level(v))
	}
	return f
}

func (s colourScale) key(label string) *scene.ColourKey {
	key := &scene.ColourKey{Label: label, Low: scene.Number(s.value(0), 3), High: scene.Number(s.value(1), 3)}
	for i := range 21 {
		key.Tints = append(key.Tints, s.tint(float64(i)/20))
	}
	return key
}
