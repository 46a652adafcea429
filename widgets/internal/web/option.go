package web

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"

	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// option returns the ECharts option of a panel, but for its series. The script
// adds what JSON cannot hold: formatters, renderers and the colours of the theme.
func option(p scene.Panel) map[string]any {
	chart := charts.NewLine()
	x, y := axis(p, p.X), axis(p, p.Y)
	x.NameGap, y.NameGap = int(p.Margin.Bottom)-17, int(p.Margin.Left)-15
	if p.X.Slanted {
		x.AxisLabel.Rotate = scene.SlantAngle
	}
	chart.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
		charts.WithXAxisOpts(x),
		charts.WithYAxisOpts(opts.YAxis{
			Show: y.Show, Type: y.Type, Name: y.Name, NameLocation: y.NameLocation, NameGap: y.NameGap,
			Inverse: y.Inverse, Min: y.Min, Max: y.Max, SplitLine: y.SplitLine, AxisLine: y.AxisLine, AxisLabel: y.AxisLabel,
		}),
	)
	chart.Validate()
	result := chart.JSON()
	for _, unused := range []string{"title", "toolbox", "tooltip", "series"} {
		delete(result, unused)
	}
	return result
}

func axis(p scene.Panel, a scene.Axis) opts.XAxis {
	kind := "value"
	if a.Log {
		kind = "log"
	}
	return opts.XAxis{
		Show: opts.Bool(!a.Hidden), Type: kind, Name: a.Label, NameLocation: "middle",
		Inverse: opts.Bool(a.Reversed), Min: a.Min, Max: a.Max,
		SplitLine: &opts.SplitLine{Show: opts.Bool(p.Ruled(a)), LineStyle: &opts.LineStyle{Color: string(scene.Faint)}},
		AxisLine:  &opts.AxisLine{Show: opts.Bool(true), OnZero: opts.Bool(false), LineStyle: &opts.LineStyle{Color: string(scene.Frame)}},
		AxisLabel: &opts.AxisLabel{Color: string(scene.Muted), FontSize: scene.TickSize, Margin: 7},
	}
}

// layer is an ECharts series with what the script needs to draw and explain it.
type layer struct {
	Kind   scene.Kind          `json:"kind"`
	Series charts.SingleSeries `json:"series"`
	Style  scene.Style         `json:"style"`
	Quiet  bool                `json:"quiet,omitempty"`
	Notes  []string            `json:"notes,omitempty"`
	Rows   []int               `json:"rows,omitempty"`
	Field  *field              `json:"field,omitempty"`
}

type field struct {
	Cols     int   `json:"cols"`
	Steps    []int `json:"steps"`    // each level less the one before, which compresses well
	Tints    int   `json:"tints"`    // in the pool
	Readings int   `json:"readings"` // in the pool
	Smooth   bool  `json:"smooth"`
}

func (e *encoder) layer(p scene.Panel, l scene.Layer) layer {
	s := charts.SingleSeries{Name: l.Name, Type: types.ChartCustom, Data: marks(p, l)}
	colour, opacity := string(l.Colour), opts.Float(float32(1-l.Fade))
	result := layer{Kind: l.Kind, Style: l.Style, Quiet: l.Quiet, Notes: l.Notes, Rows: l.Rows}
	switch l.Kind {
	case scene.Line:
		s.Type, s.Symbol, s.SymbolSize, s.ShowSymbol = types.ChartLine, "circle", 6, opts.Bool(false)
		s.LineStyle = &opts.LineStyle{Color: colour, Width: float32(l.Width), Opacity: opacity}
		s.ItemStyle = &opts.ItemStyle{Color: colour}
	case scene.Points:
		s.Type, s.Symbol, s.SymbolSize = types.ChartScatter, string(l.Shape), l.Shape.Extent(l.Size)
		s.ItemStyle = &opts.ItemStyle{Color: colour, BorderColor: string(scene.Paper), BorderWidth: 0.7, Opacity: opacity}
		if l.Hollow {
			s.ItemStyle.Color, s.ItemStyle.BorderColor, s.ItemStyle.BorderWidth = "transparent", colour, float32(l.Width)
		}
	case scene.Raster:
		f := l.Field
		result.Field = &field{Cols: f.Cols, Steps: make([]int, len(f.Levels)), Tints: e.share(f.Tints), Readings: e.share(f.Readings), Smooth: f.Smooth}
		before := 0
		for i, level := range f.Levels {
			result.Field.Steps[i], before = int(level)-before, int(level)
		}
	default:
	}
	result.Series = s
	return result
}

// marks returns a list [x, y, x2, y2] for each mark, as far as the layer has them, and null for a gap.
func marks(p scene.Panel, l scene.Layer) json.RawMessage {
	columns := []struct {
		values []float64
		digits int
	}{{l.X, digits(p.X)}, {l.Y, digits(p.Y)}, {l.X2, digits(p.X)}, {l.Y2, digits(p.Y)}}
	out := []byte{'['}
	for i := range l.X {
		if i > 0 {
			out = append(out, ',')
		}
		separator := byte('[')
		for _, c := range columns {
			if c.values == nil {
				continue
			}
			out, separator = append(out, separator), ','
			switch v := c.values[i]; {
			case math.IsNaN(v):
				out = append(out, "null"...)
			case v == math.Trunc(v) && math.Abs(v) < 1e15:
				out = strconv.AppendInt(out, int64(v), 10)
			default:
				out = strconv.AppendFloat(out, v, 'g', c.digits, 64)
			}
		}
		out = append(out, ']')
	}
	return append(out, ']')
}

// digits returns how many significant digits place a mark: five, and more on an axis far from zero.
func digits(a scene.Axis) int {
	return 5 + int(max(0, math.Ceil(math.Log10(max(math.Abs(a.Min), math.Abs(a.Max))/(a.Max-a.Min))-0.3)))
}
