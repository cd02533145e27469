package heap

import (
	"cmp"
	"slices"
	"time"
)

const (
	// leastGrowth is what a holder has to grow by. One that gains items may grow by as little as
	// leastHollow, since their bulk may be native.
	leastGrowth = 1 << 20
	leastHollow = 16 << 10
	// A holder has levelled off, or been freed, if that was so for this share of the time.
	settledShare = 0.15
	settledLeast = time.Second / 2
)

// Trend says what a holder did last.
type Trend string

// The trends, in the order in which holders are ranked.
const (
	Growing  Trend = "growing"
	Levelled Trend = "levelled"
	Freed    Trend = "freed"
)

// Holder is a path that came to own more.
type Holder struct {
	// Paths has the one under which it was most often seen first.
	Paths    [][]Step
	Series   []Point
	Trend    Trend
	Contents []Content
	// Gains is set if it came to have more items, and not just larger ones.
	Gains bool
	// Calls is set if its root is a function that came to be running in more threads.
	Calls bool
}

// Growth is the last size less the first.
func (h Holder) Growth() int64 { return growth(h.Series) }

// Substantial reports whether it grew by its bytes, and not just by its items.
func (h Holder) Substantial() bool { return h.Growth() >= leastGrowth }

// Compare puts what still grows first, and then what grew most.
func Compare(a, b Holder) int {
	settled := func(h Holder) int { return slices.Index([]Trend{Growing, Levelled, Freed}, h.Trend) }
	// Hundreds of megabytes that stopped do not come after a few small items that did not.
	hollow := func(h Holder) int { return int(1 - min(h.Growth()/leastGrowth, 1)) }
	return cmp.Or(cmp.Compare(hollow(a), hollow(b)), cmp.Compare(settled(a), settled(b)), cmp.Compare(b.Growth(), a.Growth()))
}

func growth(series []Point) int64 { return series[len(series)-1].Bytes - series[0].Bytes }

// collapsed reports whether the last point is under half of the largest.
func collapsed(series []Point) bool {
	return 2*series[len(series)-1].Bytes < slices.MaxFunc(series, func(a, b Point) int { return cmp.Compare(a.Bytes, b.Bytes) }).Bytes
}

// series is the track up to its last appearance. To be emptied is to go, as a local does on return.
func (t *track) series() []Point {
	series := t.points
	if last := len(series) - 1; last > 0 && series[last].Final && series[last].Bytes < series[last-1].Bytes {
		series = series[:last]
	}
	for collapsed(series) {
		series = series[:len(series)-1]
	}
	return series
}

// steady reports whether a series rose in more than one step, from nothing at the start, and seldom fell.
func steady(series []Point) bool {
	rises, largest, falls := series[0].Bytes, series[0].Bytes, int64(0)
	for i := 1; i < len(series); i++ {
		step := series[i].Bytes - series[i-1].Bytes
		rises, largest, falls = rises+max(step, 0), max(largest, step), falls+max(-step, 0)
	}
	grown := growth(series)
	// A library's table gains a few items with each import.
	half := len(series) / 2
	enough := grown >= leastGrowth || grown >= leastHollow && gains(series[:half+1]) && gains(series[min(half, len(series)-2):])
	return enough && rises-largest >= min(leastGrowth, grown/10) && 2*falls <= grown
}

func gains(series []Point) bool {
	first, last := series[0].entries, series[len(series)-1].entries
	return last-first >= max(2, last/10)
}

// chooser finds, on each way down from a root, the path at which the growth is.
type chooser struct {
	// seriesOf returns nil for a track that did not grow.
	seriesOf func(*track) []Point
	chosen   map[*track][]*track
}

// below returns the holders at or under a track.
func (c *chooser) below(t *track) []*track {
	if found, known := c.chosen[t]; known {
		return found
	}
	c.chosen[t] = nil // Two tracks may each have been the other's parent.
	own := c.seriesOf(t)
	gaining := t.last.Root == nil && (own != nil && gains(own) || gains(t.series()))
	var inner []*track
	var explained int64
	for _, child := range t.children {
		// New items are the container's growth, and the links of a chain are that of its head.
		link := child.last.link && t.last.Type != nil && child.last.Type.Name == t.last.Type.Name
		if t.last.link || link || gaining && child.last.Name == Item {
			continue
		}
		for _, found := range c.below(child) {
			if !slices.Contains(inner, found) {
				inner, explained = append(inner, found), explained+growth(c.seriesOf(found))
			}
		}
	}
	if own != nil && t.last.Root == nil && (t.last.Name != Item || gaining) && 2*explained <= growth(own) {
		inner = []*track{t}
	}
	c.chosen[t] = inner
	return inner
}

// Holders returns what grew, in the order of Compare.
func (h *History) Holders() []Holder {
	return h.choose(func(t *track) []Point {
		if series := t.series(); steady(series) {
			return series
		}
		return nil
	})
}

// Largest returns what the project's roots own most of in the last snapshot, as having grown from
// nothing at start. It is for a process that ran out of memory before snapshots could be compared.
func (h *History) Largest(start time.Duration) []Holder {
	return h.choose(func(t *track) []Point {
		root, last := t.last.steps()[0].Root, t.points[len(t.points)-1]
		if last.number < h.Len()-1 || last.Bytes < leastGrowth || root.File == "" && !root.Own && root.Sort != "native" {
			return nil
		}
		return []Point{{Moment: Moment{At: start}}, last}
	})
}

func (h *History) choose(seriesOf func(*track) []Point) []Holder {
	c := chooser{seriesOf, map[*track][]*track{}}
	var chosen []*track
	for _, t := range h.tracks {
		if t.last.Root != nil {
			for _, found := range c.below(t) {
				if !slices.Contains(chosen, found) {
					chosen = append(chosen, found)
				}
			}
		}
	}
	var holders []Holder
	for _, t := range chosen {
		if t.within(chosen) {
			continue
		}
		series := seriesOf(t)
		holder := Holder{Series: series, Trend: h.trend(series), Contents: t.contents, Gains: gains(series), Calls: t.root().multiplied()}
		paths := slices.Clone(t.paths)
		unnamed := func(s sighting) int { return slices.Index([]string{Native}, s.steps[0].Name) }
		slices.SortStableFunc(paths, func(a, b sighting) int {
			return cmp.Or(cmp.Compare(unnamed(a), unnamed(b)), cmp.Compare(b.count, a.count), cmp.Compare(len(a.steps), len(b.steps)))
		})
		for _, path := range paths {
			holder.Paths = append(holder.Paths, path.steps)
		}
		holders = append(holders, holder)
	}
	slices.SortStableFunc(holders, Compare)
	return holders
}

func (t *track) root() *track {
	for steps := 0; t.parent != nil && steps < mostDepth; steps++ {
		t = t.parent
	}
	return t
}

func (t *track) multiplied() bool {
	series := t.series()
	first, last := series[0].calls, series[len(series)-1].calls
	return last-first >= max(2, last/4)
}

// within reports whether t was last seen under one of the others, whose bytes then include its own.
func (t *track) within(others []*track) bool {
	for p, steps := t.parent, 0; p != nil && steps < mostDepth; p, steps = p.parent, steps+1 {
		if p != t && slices.Contains(others, p) {
			return true
		}
	}
	return false
}

func (h *History) trend(series []Point) Trend {
	first, last := series[0], series[len(series)-1]
	lasted := func(from, to time.Duration) bool {
		return to-from >= max(settledLeast, time.Duration(settledShare*float64(to-first.At)))
	}
	if later := h.moments[last.number+1:]; len(later) > 0 && !later[0].Final && lasted(later[0].At, later[len(later)-1].At) {
		return Freed
	}
	flat := slices.IndexFunc(series, func(p Point) bool { return last.Bytes-p.Bytes <= growth(series)/32 })
	if lasted(series[flat].At, last.At) {
		return Levelled
	}
	return Growing
}
