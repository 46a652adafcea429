package widgets

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets/internal/contour"
	"github.com/kreinlab/kreinlab/widgets/internal/plane"
	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// terrain is all that a boundary chart has found out, before it is drawn.
type terrain struct {
	BoundaryChart
	plane            plane.Plane
	grid             contour.Grid
	points, heldOut  cloud
	measured         bool     // the labels are quantities, not classes
	classes          []string // in the order of their colours
	verdicts, others []verdict
}

// cloud is the rows of some data that are drawn.
type cloud struct {
	x, y, values []float64
	labels       []string
	rows         []int
}

// verdict is one model's view of the plane.
type verdict struct {
	plane.Answers
	threshold float64 // the score at which the answer changes
	borders   [][]contour.Point
	support   cloud
	margins   bool
	summary   string
}

// survey evaluates the models.
func (b BoundaryChart) survey(ctx context.Context) (*terrain, error) {
	if b.resolution == 0 {
		b.resolution = 128
		if ctx.Value(inFrames{}) != nil {
			b.resolution = 80
		}
	}
	t := &terrain{BoundaryChart: b, plane: plane.Of(b.data)}
	x, y := t.plane.Project(b.data)
	t.points = t.sample(b.data, x, y)
	if b.test != nil {
		testX, testY := t.plane.Project(b.test)
		t.heldOut = t.sample(b.test, testX, testY)
		x, y = slices.Concat(x, testX), slices.Concat(y, testY)
	}
	t.layGrid(x, y)

	var all []verdict
	for _, model := range slices.Concat(b.models, b.overlays) {
		answers, err := t.plane.Probe(ctx, model, t.grid.Nodes())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", nameOf(model), err)
		}
		if len(answers.Classes) > 255 {
			return nil, fmt.Errorf("%s has %d classes, but only 255 can be drawn", nameOf(model), len(answers.Classes))
		}
		all = append(all, verdict{Answers: answers})
	}
	t.readLabels(all)
	for i, model := range slices.Concat(b.models, b.overlays) {
		if err := t.trace(ctx, model, &all[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", nameOf(model), err)
		}
		if i < len(b.models) {
			all[i].summary = strings.Join(slices.Concat(t.scores(ctx, model, all[i]), t.findSupport(ctx, model, &all[i])), " · ")
		}
	}
	t.verdicts, t.others = all[:len(b.models)], all[len(b.models):]
	return t, ctx.Err()
}

// sample picks the rows to draw: all, or a random few that include the first of each class.
func (t *terrain) sample(data *krein.Data, x, y []float64) cloud {
	rows, labels, values := rand.New(rand.NewPCG(1, 1)).Perm(data.Len()), data.Labels(), data.Y()
	if len(rows) > t.mostPoints {
		var firsts, others []int
		seen := map[string]bool{}
		for _, row := range rows {
			if labels != nil && !seen[labels[row]] {
				seen[labels[row]], firsts = true, append(firsts, row)
			} else {
				others = append(others, row)
			}
		}
		rows = slices.Concat(firsts, others)[:t.mostPoints]
	}
	slices.Sort(rows)
	c := cloud{x: gather(x, rows), y: gather(y, rows), rows: rows}
	if labels != nil {
		c.values, c.labels = gather(values, rows), gather(labels, rows)
	}
	return c
}

// layGrid fixes the axes around the points, and puts a node in each cell of the field.
func (t *terrain) layGrid(x, y []float64) {
	t.x.Label = t.plane.Labels[0]
	t.x.Cover(x, 0.07)
	if t.data.Width() == 1 {
		t.grid = contour.Grid{X: nodes(t.x, 4*t.resolution), Y: []float64{0}}
		return
	}
	t.y.Label = t.plane.Labels[1]
	t.y.Cover(y, 0.07)
	aspect := unequalAspect
	if t.equal() {
		aspect = scene.Balance(&t.x, &t.y)
	}
	t.grid = contour.Grid{X: nodes(t.x, t.resolution), Y: nodes(t.y, int(float64(t.resolution)*aspect))}
}

const unequalAspect = 0.8

// equal reports whether the axes can share a unit. Features on very different scales would be drawn as a line.
func (t *terrain) equal() bool {
	ratio := (t.y.Max - t.y.Min) / (t.x.Max - t.x.Min)
	return ratio > 1.0/8 && ratio < 8
}

// nodes returns the centres of n cells, with the outer two moved to the edges so that contours reach them.
func nodes(a scene.Axis, n int) []float64 {
	at := make([]float64, n)
	for i := range at {
		at[i] = a.Min + (float64(i)+0.5)/float64(n)*(a.Max-a.Min)
	}
	at[0], at[n-1] = a.Min, a.Max
	return at
}

// readLabels decides whether the labels are classes, and lists them.
func (t *terrain) readLabels(verdicts []verdict) {
	values := t.data.Classes()
	if len(verdicts) > 0 {
		t.measured = len(values) > 2 && !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.Classes != nil })
	} else {
		t.measured = len(values) > 10 && !t.data.HasTextLabels() && (len(values) > 30 || !allWhole(values))
	}
	if t.measured {
		return
	}
	t.classes = t.data.ClassNames()
	more := t.heldOut.labels
	for _, v := range verdicts {
		more = slices.Concat(more, v.Classes)
	}
	for _, name := range more {
		if !slices.Contains(t.classes, name) {
			t.classes = append(t.classes, name)
		}
	}
}

// trace finds the model's boundary. A regressor on two numeric labels changes its answer halfway between them.
func (t *terrain) trace(ctx context.Context, model krein.Model, v *verdict) (err error) {
	if values := t.data.Classes(); v.Classes == nil && len(values) == 2 && !t.data.HasTextLabels() {
		v.threshold = (values[0] + values[1]) / 2
	}
	switch {
	case t.data.Width() == 1:
	case len(v.Classes) > 2:
		v.borders, err = t.plane.Borders(ctx, model, t.grid, v.Regions)
	case t.measured:
		for _, level := range t.labelRange().Levels(6) {
			v.borders = append(v.borders, t.grid.Level(v.Scores, level)...)
		}
	default:
		v.borders = t.grid.Level(v.Scores, v.threshold)
	}
	return err
}

func (t *terrain) labelRange() scene.Axis {
	values := t.data.Classes()
	return scene.Axis{Min: values[0], Max: values[len(values)-1]}
}

// percent rounds to a tenth, but keeps 100% for what is perfect.
func percent(fraction float64) string {
	if fraction > 1-1e-12 {
		return "100%"
	}
	return fmt.Sprintf("%.1f%%", min(100*fraction, 99.9))
}

// scores measures the model on the data, where it can be measured.
func (t *terrain) scores(ctx context.Context, model krein.Model, v verdict) []string {
	metric, write := krein.Accuracy(), percent
	name, train, test := metric.String(), t.data, t.test
	if isOneClass(model) {
		name, train, test = "inside", allInside(train), allInside(test)
	} else if t.measured {
		name = "RMSE"
		metric, write = krein.RMSE(), func(e float64) string { return scene.Number(e, 3) }
	} else if v.Classes == nil {
		if v.threshold != 0 {
			return []string{"boundary at " + scene.Number(v.threshold, 4)}
		}
		return nil
	}
	var parts []string
	if score, err := metric.Of(ctx, model, train); err == nil {
		parts = append(parts, name+" "+write(score))
	}
	if test != nil {
		if score, err := metric.Of(ctx, model, test); err == nil {
			parts = append(parts, "test "+write(score))
		}
	}
	return parts
}

// allInside labels every row +1, so that a one-class machine's accuracy is the share of rows in its region.
func allInside(data *krein.Data) *krein.Data {
	if data == nil {
		return nil
	}
	return data.WithLabels(slices.Repeat([]float64{1}, data.Len()))
}

func (c cloud) pick(marks []int) cloud {
	picked := cloud{x: gather(c.x, marks), y: gather(c.y, marks), rows: gather(c.rows, marks)}
	if c.labels != nil {
		picked.values, picked.labels = gather(c.values, marks), gather(c.labels, marks)
	}
	return picked
}

func (t *terrain) caption() string {
	var parts []string
	if t.plane.Slice {
		parts = append(parts, fmt.Sprintf("The %d features are projected on their two leading principal components.", t.data.Width()))
		if len(t.verdicts)+len(t.others) > 0 {
			parts = append(parts, "The colours are a slice of the model in that plane, so a point may be predicted otherwise than the colour under it.")
		}
	}
	if t.data.Width() > 1 && !t.equal() {
		parts = append(parts, "The axes have different scales.")
	}
	drawn, all := len(t.points.x)+len(t.heldOut.x), t.data.Len()
	if t.test != nil {
		all += t.test.Len()
	}
	if drawn < all {
		parts = append(parts, fmt.Sprintf("%d of %d points are drawn.", drawn, all))
	}
	for i, v := range t.others {
		if v.Failure != nil {
			parts = append(parts, fmt.Sprintf("“%s” gives no answer in part of the plane, where its line stops.", t.overlayNames[i]))
		}
	}
	return sentences(parts...)
}
