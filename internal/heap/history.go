package heap

import (
	"slices"
	"strings"
	"time"
)

// forgetAfter is how many snapshots a path that did not grow may be missing from before it is forgotten.
const forgetAfter = 3

// History is the snapshots of one process, as a series of sizes for each path. The zero History is empty.
type History struct {
	moments []Moment
	tracks  []*track
	// Running and Files gather those of the snapshots.
	Running []Definition
	Files   []string
}

// Moment says when a snapshot was taken.
type Moment struct {
	At time.Duration
	// Final is set at the process's end, when its calls have returned and it may have cleaned up.
	Final bool
}

// Point is a path's size in one snapshot.
type Point struct {
	Moment
	Size
	number int
}

// track follows an object, or the objects of a path, through the snapshots.
type track struct {
	points []Point
	// last is its place when it was last seen, and parent the track of that place's parent.
	last   *place
	parent *track
	// children has every track that it was ever the parent of.
	children []*track
	paths    []sighting
	contents []Content
}

type sighting struct {
	key   string
	steps []Step
	count int
}

func (p *place) steps() []Step {
	var steps []Step
	for ; p != nil; p = p.parent {
		steps = append(steps, p.Step)
	}
	slices.Reverse(steps)
	return steps
}

func (p *place) key() string {
	var key strings.Builder
	for ; p.parent != nil; p = p.parent {
		key.WriteString(p.Name + "\x00")
	}
	return key.String() + p.Name + "\x00" + p.Root.File
}

// Len counts the snapshots.
func (h *History) Len() int { return len(h.moments) }

// Add adds the next snapshot. A place goes on the track of its path, or else on that of its object:
// a list is the same when a function has returned it, or a shorter way to it has come.
func (h *History) Add(s *Snapshot, when Moment) {
	number := len(h.moments)
	h.moments = append(h.moments, when)
	h.Running, h.Files = append(h.Running, s.Running...), append(h.Files, s.Files...)
	slices.Sort(h.Files)
	h.Files = slices.Compact(h.Files)

	byPath, byAddress := map[string]*track{}, map[uint64]*track{}
	for _, t := range h.tracks {
		if key := t.last.key(); byPath[key] == nil || byPath[key].seen() < t.seen() {
			byPath[key] = t
		}
		if t.last.single() && (byAddress[t.last.address] == nil || byAddress[t.last.address].seen() < t.seen()) {
			byAddress[t.last.address] = t
		}
	}
	places := slices.DeleteFunc(s.places, func(p *place) bool { return p.Bytes < leastNamed && p.parent != nil })
	of, taken := map[*place]*track{}, map[*track]bool{}
	match := func(find func(*place) *track) {
		for _, p := range places {
			if of[p] == nil {
				if t := find(p); t != nil && !taken[t] {
					of[p], taken[t] = t, true
				}
			}
		}
	}
	sameObject := func(p *place) *track {
		if t := byAddress[p.address]; p.single() && t != nil && t.last.Type.Name == p.Type.Name {
			return t
		}
		return nil
	}
	// A list that a comprehension was building has a name by now, and others may have none.
	match(func(p *place) *track {
		if t := sameObject(p); t != nil && t.last.steps()[0].Name == Native {
			return t
		}
		return nil
	})
	// An object that was in the last snapshot comes before an older track of its new path.
	match(func(p *place) *track {
		if t := byPath[p.key()]; t != nil && (t.seen() == number-1 || sameObject(p) == nil) {
			return t
		}
		return nil
	})
	match(sameObject)
	match(func(*place) *track {
		h.tracks = append(h.tracks, &track{})
		return h.tracks[len(h.tracks)-1]
	})
	for _, p := range places {
		of[p].add(p, of[p.parent], Point{when, p.Size, number})
	}
	h.tracks = slices.DeleteFunc(h.tracks, func(t *track) bool { return t.seen() <= number-forgetAfter && !steady(t.series()) })
	for _, t := range h.tracks {
		t.children = slices.DeleteFunc(t.children, func(c *track) bool { return c.seen() <= number-forgetAfter && !steady(c.series()) })
	}
}

// single reports whether one object is nearly all of the place.
func (p *place) single() bool { return p.address != 0 && 10*p.largest >= 9*p.Bytes }

func (t *track) seen() int { return t.points[len(t.points)-1].number }

func (t *track) add(p *place, parent *track, point Point) {
	t.last, t.parent, t.points = p, parent, append(t.points, point)
	if parent != nil && !slices.Contains(parent.children, t) {
		parent.children = append(parent.children, t)
	}
	if len(p.contents) > 0 && !collapsed(t.points) {
		t.contents = p.contents
	}
	key := p.key()
	i := slices.IndexFunc(t.paths, func(s sighting) bool { return s.key == key })
	if i < 0 {
		i, t.paths = len(t.paths), append(t.paths, sighting{key: key, steps: p.steps()})
	}
	// The name under which it grew is the one that the source adds to it by.
	if !point.Final {
		t.paths[i].count++
	}
}
