package tabular

import (
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/base/limit"
	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// assemble turns the stored columns into the table.
func (r *reader) assemble() error {
	if err := r.assembleLabels(); err != nil {
		return err
	}
	if err := r.assembleTargets(); err != nil {
		return err
	}
	if r.followsReference() {
		defer func() { r.table.Names = r.Like.Names }() // as the reference spells them
	}
	if r.Raw {
		return r.assembleRaw()
	}
	if err := r.fillMissing(); err != nil {
		return err
	}
	if len(r.numeric) < len(r.features) {
		return r.assembleOneHot()
	}
	r.table.X.Dense = linalg.Wrap(r.kept, len(r.numeric), input.Trim(r.values))
	if r.header != nil {
		for _, c := range r.features {
			r.table.Names = append(r.table.Names, c.name)
		}
	}
	return nil
}

func (r *reader) fillMissing() error {
	x := linalg.Wrap(r.kept, len(r.numeric), r.values)
	for k, c := range r.numeric {
		if c.missing == 0 || r.Missing == Drop || r.Missing == Refuse {
			continue
		}
		if err := r.file.Stopped(); err != nil {
			return err
		}
		at := k
		if r.followsReference() {
			at = c.inReference
		}
		if !r.fillColumn(x, k, at) {
			return input.Errorf("column %s has no values to take the mean of: leave it out with Ignore(%[1]s)",
				input.Quote(c.name))
		}
	}
	return nil
}

func (r *reader) assembleLabels() error {
	if r.label == nil || r.label.role != textLabel {
		return nil
	}
	var classes []string
	if r.Like != nil {
		classes = r.Like.Classes
	}
	if err := r.settle(r.label, classes); err != nil {
		return err
	}
	if err := r.file.Spend(16 * float64(r.kept)); err != nil {
		return err
	}
	l := &r.label.levels
	r.table.Text = make([]string, r.kept)
	for i, code := range l.codes {
		r.table.Text[i] = l.names[code]
	}
	return nil
}

// placeLevels adds a text column's features to the table's names, and returns the feature for each code, or
// noLevel for a value that the reference lacks.
func (r *reader) placeLevels(c *column) ([]int32, error) {
	l := &c.levels
	if err := r.settle(c, l.fixed); err != nil {
		return nil, err
	}
	values := l.fixed
	if values == nil {
		values = l.sorted()
	}
	place := map[string]int32{}
	for _, value := range values {
		place[value] = int32(len(r.table.Names))
		r.table.Names = append(r.table.Names, c.name+"="+value)
	}
	r.note("column %s is one-hot, with %s", input.Quote(c.name), words.Plural(len(values), "value"))
	unseen := slices.DeleteFunc(l.sorted(), func(name string) bool { _, ok := place[name]; return ok })
	if len(unseen) > 0 {
		r.note("column %s has values that the training data lacks, encoded as all zeros: %s",
			input.Quote(c.name), input.List(unseen))
	}
	features := slices.Repeat([]int32{noLevel}, len(l.names))
	for code, name := range l.names {
		if feature, ok := place[name]; ok {
			features[code] = feature
		}
	}
	return features, nil
}

func (r *reader) assembleOneHot() error {
	places := make([][]int32, len(r.features))
	for k, c := range r.features {
		if c.role == numberFeature {
			places[k] = []int32{int32(len(r.table.Names))}
			r.table.Names = append(r.table.Names, c.name)
			continue
		}
		var err error
		places[k], err = r.placeLevels(c)
		if err != nil {
			return err
		}
	}
	width, most := len(r.table.Names), r.kept*len(r.features)
	if width == 0 {
		return input.Errorf("the text columns have no values")
	}
	dense := width <= max(256, 4*len(r.features)) // many values make the rows worth keeping sparse
	needed := 12 * float64(most)
	if dense {
		needed += limit.Floats(r.kept, width)
	}
	if err := r.file.Spend(needed); err != nil {
		return err
	}
	x := &rows.Sparse{
		Cols: width, Start: make([]int, 1, r.kept+1), Index: make([]int32, 0, most), Value: make([]float64, 0, most),
	}
	for i := range r.kept {
		if err := r.file.Stopped(); err != nil {
			return err
		}
		for k, c := range r.features {
			if c.role == numberFeature {
				x.Index, x.Value = append(x.Index, places[k][0]), append(x.Value, r.values[i*len(r.numeric)+c.slot])
			} else if code := c.levels.codes[i]; code != noLevel && places[k][code] != noLevel {
				x.Index, x.Value = append(x.Index, places[k][code]), append(x.Value, 1)
			}
		}
		x.Start = append(x.Start, len(x.Index))
	}
	r.table.X = rows.Set{Sparse: x}
	if dense {
		r.table.X = rows.Set{Dense: r.table.X.Matrix()}
	}
	return nil
}
