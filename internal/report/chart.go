package report

import (
	"fmt"
	"math"
	"strings"
)

// The plot's edges, within the view box of run.html.
const chartLeft, chartRight, chartTop, chartBottom = 64, 456, 10, 174

type (
	// series is bytes over time: a line, and the dots on it.
	series struct {
		name       string
		line, dots []datum
	}
	datum struct {
		seconds float64
		bytes   int64
		label   string
	}
	// chart is some series, placed.
	chart struct {
		Title         string
		Right         int
		Levels, Times []mark
		Lines         []chartLine
	}
	chartLine struct {
		Name         string
		Points, Dots []mark
	}
	mark struct {
		X, Y  float64
		Label string
	}
)

// newChart draws from no bytes up, and from the command's start to end.
func newChart(title string, end float64, all ...series) chart {
	var most int64
	for _, s := range all {
		for _, d := range s.line {
			most, end = max(most, d.bytes), max(end, d.seconds)
		}
	}
	end = max(end, 0.1)
	byteStep := int64(1)
	for 5*byteStep < most {
		byteStep *= 2
	}
	top := max((most+byteStep-1)/byteStep, 1) * byteStep
	place := func(d datum) mark {
		x, y := chartLeft+(chartRight-chartLeft)*d.seconds/end, chartBottom-(chartBottom-chartTop)*float64(d.bytes)/float64(top)
		return mark{math.Round(10*x) / 10, math.Round(10*y) / 10, d.label}
	}
	c := chart{Title: title, Right: chartRight}
	for bytes := int64(0); bytes <= top; bytes += byteStep {
		c.Levels = append(c.Levels, place(datum{0, bytes, strings.Replace(size(bytes), ".0", "", 1)}))
	}
	unit, name := 1.0, "s"
	if end > 3*3600 {
		unit, name = 3600, "h"
	} else if end > 180 {
		unit, name = 60, "min"
	}
	for i, step := 0.0, roundStep(end/unit); i*step*unit <= end; i++ {
		c.Times = append(c.Times, place(datum{i * step * unit, 0, fmt.Sprintf("%.4g %s", i*step, name)}))
	}
	dot := func(d datum) mark {
		d.label = fmt.Sprintf("%.1f s: %s", d.seconds, d.label)
		return place(d)
	}
	for _, s := range all {
		c.Lines = append(c.Lines, chartLine{s.name, each(s.line, place), each(s.dots, dot)})
	}
	return c
}

// roundStep returns 1, 2 or 5 times a power of ten, which cuts a span into six parts or fewer.
func roundStep(span float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(span/6)))
	for _, factor := range []float64{1, 2, 5} {
		if 6*factor*power >= span {
			return factor * power
		}
	}
	return 10 * power
}
