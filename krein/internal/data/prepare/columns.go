package prepare

import (
	"context"
	"math"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
)

// column summarises one feature over the rows of positive weight.
type column struct {
	least, most, mean float64
	// The weighted means of (x − mean)/span, which is the rounding error of mean, and of its square.
	drift, square float64
}

func (c column) span() float64 { return c.most - c.least }

// constant reports whether the values differ by no more than a few roundings, as 0.3 and 0.1 + 0.2 do.
func (c column) constant() bool { return c.span() <= 8*0x1p-52*max(-c.least, c.most) }

// moments returns the mean and the standard deviation. The plain sum for the mean is corrected where its error
// shows beside the deviation, as it does for many timestamps.
func (c column) moments() (mean, deviation float64) {
	const negligible = 1e-12
	if math.Abs(c.drift) <= negligible*math.Sqrt(c.square) {
		return c.mean, math.Sqrt(c.square) * c.span()
	}
	return c.mean + c.drift*c.span(), math.Sqrt(max(0, c.square-c.drift*c.drift)) * c.span()
}

// summarise returns width summaries: one for each feature, or a single one of all their values. It takes each row's
// share of the weight. The moments cost a second pass, and are left out unless asked for.
func summarise(ctx context.Context, x rows.Set, shares []float64, width int, moments bool) ([]column, error) {
	columns := slices.Repeat([]column{{least: math.Inf(1), most: math.Inf(-1)}}, width)
	last, pooled := width-1, float64(x.Width())/float64(width)
	err := eachRow(ctx, x, shares, func(row []float64, share float64) {
		share /= pooled
		for j, v := range row {
			c := &columns[min(j, last)]
			c.least, c.most = min(c.least, v), max(c.most, v)
			c.mean += share * v
		}
	})
	if err != nil || !moments {
		return columns, err
	}
	return columns, eachRow(ctx, x, shares, func(row []float64, share float64) {
		share /= pooled
		for j, v := range row {
			c := &columns[min(j, last)]
			relative := (v - c.mean) / c.span()
			c.drift += share * relative
			c.square += share * relative * relative
		}
	})
}

// eachRow visits the rows that have a positive share, in order.
func eachRow(ctx context.Context, x rows.Set, shares []float64, visit func(row []float64, share float64)) error {
	row, block := make([]float64, x.Width()), blockRows(x)
	for i, share := range shares {
		if i%block == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if share > 0 {
			x.CopyRow(row, i)
			visit(row, share)
		}
	}
	return nil
}

// blockRows returns how many rows to take between two looks at the context.
func blockRows(x rows.Set) int { return 1 + (1<<16)/max(1, x.Width()) }
