// Package chart lays out SVG charts. It only computes positions and path data; templates write the markup,
// so text stays text. Positions are percentages, so a chart fills any width with no script.
package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Series is points in rising order of X. For a time axis, X is Unix milliseconds.
type Series struct {
	Name string
	// Class picks its style: main, bold, faint, dots, or one of c1 to c5.
	Class string
	X, Y  []float64
	// Gap breaks the line between points that are farther apart. Zero never does.
	Gap float64
	// Scaled stretches the series over the chart's height instead of using its axis, to compare shapes.
	Scaled bool
}

// Band shades a span of X.
type Band struct {
	From, To     float64
	Class, Title string
}

// Chart is what the "chart" template draws.
type Chart struct {
	Label          string
	X, Y           Scale
	XTicks, YTicks []Tick
	Paths          []Path
	Boxes          []Box
}

// Path is a drawn series, in a square of side 1000.
type Path struct{ Name, Class, Data string }

// Box is a rectangle in percentages.
type Box struct {
	X, Y, Width, Height float64
	Class, Title        string
	Opacity             float64
}

// Scale maps a range of values onto 0 to 100.
type Scale struct{ Min, Max float64 }

// At is where a value lies, to a hundredth of a percent.
func (s Scale) At(v float64) float64 { return math.Round((v/2-s.Min/2)/(s.Max/2-s.Min/2)*1e4) / 100 }

// Span is the scale that holds all the values, with a margin that is a share of their range.
func Span(margin float64, lists ...[]float64) Scale {
	all := slices.Concat(lists...)
	if len(all) == 0 {
		return Scale{0, 1}
	}
	low, high := slices.Min(all), slices.Max(all)
	pad := high*margin - low*margin
	if low == high {
		pad = max(math.Abs(low)/100, 0.5)
	}
	return Scale{low - pad, high + pad}
}

// New starts a chart with numbers on both axes.
func New(label string, x, y Scale) *Chart {
	return &Chart{Label: label, X: x, Y: y, XTicks: Numbers(x, 7), YTicks: Numbers(y, 5)}
}

// Fitted draws series against an axis that fits those that are not scaled.
func Fitted(label string, x Scale, series ...Series) *Chart {
	var values [][]float64
	for _, s := range series {
		if !s.Scaled {
			values = append(values, s.Y)
		}
	}
	c := New(label, x, Span(0.06, values...))
	c.Draw(series...)
	return c
}

// OverTime is Fitted with times along the bottom.
func OverTime(label string, x Scale, series ...Series) *Chart {
	c := Fitted(label, x, series...)
	c.XTicks = Times(x)
	return c
}

// Draw adds series.
func (c *Chart) Draw(series ...Series) {
	for _, s := range series {
		y := c.Y
		if s.Scaled {
			y = Span(0.06, s.Y)
		}
		var data strings.Builder
		for i := range s.X {
			point := number(c.X.At(s.X[i])*10) + " " + number(1000-y.At(s.Y[i])*10)
			if i == 0 || s.Class == "dots" || s.Gap > 0 && s.X[i]-s.X[i-1] > s.Gap {
				// The stroke of no length shows a point that stands alone.
				data.WriteString("M" + point + "h0")
			} else {
				data.WriteString("L" + point)
			}
		}
		c.Paths = append(c.Paths, Path{s.Name, s.Class, data.String()})
	}
}

func number(v float64) string { return strconv.FormatFloat(math.Round(v*10)/10, 'f', -1, 64) }

// Shade adds the parts of bands that lie on the chart. A short one is widened until it can be seen.
func (c *Chart) Shade(bands ...Band) {
	for _, b := range bands {
		if from, to := max(c.X.At(b.From), 0), min(c.X.At(b.To), 100); from <= to {
			c.Boxes = append(c.Boxes, Box{X: from, Width: max(math.Round((to-from)*100)/100, 0.2), Height: 100, Class: b.Class, Title: b.Title, Opacity: 1})
		}
	}
}

// Fill adds a rectangle between two corners, given as values.
func (c *Chart) Fill(x0, y0, x1, y1 float64, class, title string, opacity float64) {
	left, top := c.X.At(x0), 100-c.Y.At(y1)
	c.Boxes = append(c.Boxes, Box{left, round2(top), round2(c.X.At(x1) - left), round2(100 - c.Y.At(y0) - top), class, title, round2(opacity)})
}

func round2(v float64) float64 { return math.Round(v*100) / 100 }

// Gaps finds how far apart points must be to show as a gap, and the gaps. least is the spacing that thinning can leave.
func Gaps(x []float64, least float64) (gap float64, gaps []Band) {
	if len(x) < 3 {
		return 0, nil
	}
	steps := make([]float64, len(x)-1)
	for i := range steps {
		steps[i] = x[i+1] - x[i]
	}
	gap = max(least, 4*slices.Sorted(slices.Values(steps))[len(steps)/2])
	for i, step := range steps {
		if step > gap {
			gaps = append(gaps, Band{x[i], x[i+1], "gap", "No readings"})
		}
	}
	return gap, gaps
}
