package stores

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/internal/heap"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/retention"
)

// A store's score starts at fitWorth times its fit, and each sign adds to it or takes away.
const (
	fitWorth = 3
	// It is into one of the holder's items, or into what the holder is an item of.
	inside, above = -2, -5
	// It replaces the holder by a value that is not seen to come from the old one.
	replaces = -4
	// It is a call on a library's object that has the holder, or on anything of that library.
	onOwner, inLibrary = -5, 1
	// Its name is like the holder's, a model says that it keeps something, or it passes what the holder was seen to have.
	namedAlike, modelled, passesContent = 3, 2, 4
	passesNothing                       = -2
	// It has a finding, a snapshot caught it running, or it is not seen to run twice.
	reported, caught, runsOnce = 3, 1, -5
	// The call of the function that makes the store comes after the store.
	called = -1

	// A line needs leastScore, and must be within spread of the best.
	leastScore, spread, mostLines = 3, 3, 5
)

// search is that for one holder.
type search struct {
	*Index
	heap.Holder
	running  []heap.Definition
	findings []finding.Finding
	// contents are the items and the objects on the paths. libraries are the packages of those, and words the stems of their names.
	contents         []heap.Content
	libraries, words []string
}

type candidate struct {
	site
	score int
	// caller is the call through which the target is the holder, if it takes one.
	caller site
}

// Find returns the lines that add to a holder, likeliest first, and the one of the findings that is about the first, or nil.
// running has the lines at which snapshots have found the program.
func (x *Index) Find(h heap.Holder, running []heap.Definition, findings []finding.Finding) ([]finding.Location, *finding.Finding) {
	s := search{Index: x, Holder: h, running: running, findings: findings}
	s.describe()
	var all []candidate
	for _, store := range x.stores {
		if c, fits := s.weigh(store); fits {
			c.score += s.circumstances(c.site)
			all = append(all, c)
		}
	}
	best := func(a, b candidate) int { return cmp.Compare(b.score, a.score) }
	if slices.SortStableFunc(all, best); len(all) == 0 || all[0].score < leastScore {
		return nil, nil
	}
	least := max(all[0].score-spread, leastScore)
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.score < least })
	for _, c := range all[:min(len(all), mostLines)] {
		if caller := s.callerOf(c); caller.op.Present() {
			all = append(all, candidate{site: caller, score: c.score + called})
		}
	}
	explains := s.findingAt(all[0].site)
	if caller := s.callerOf(all[0]); explains == nil && caller.op.Present() {
		explains = s.findingAt(caller)
	}
	slices.SortStableFunc(all, best)
	var found []finding.Location
	for _, c := range all {
		at := retention.Locate(c.op)
		if !slices.ContainsFunc(found, func(l finding.Location) bool { return l.Path == at.Path && l.Start.Line == at.Start.Line }) {
			if found = append(found, at); len(found) == mostLines {
				break
			}
		}
	}
	return found, explains
}

func (s *search) describe() {
	s.contents = slices.Clone(s.Contents)
	for _, path := range s.Paths {
		if root := path[0].Root; root.File == "" && !root.Own && root.Sort == "module" {
			library, _, _ := strings.Cut(root.Name, ".")
			s.libraries = append(s.libraries, library)
		}
		for k, at := range path[1:] {
			if isLibrary(at.Type) {
				s.libraries = append(s.libraries, at.Type.Package)
			}
			// What has no name is known only by what it is.
			if path[0].Name == heap.Native || k > 0 && path[k].Name == heap.Item {
				s.contents = append(s.contents, heap.Content{Type: at.Type, Code: at.Code})
			}
		}
		for _, at := range slices.Backward(path[1:]) {
			if at.Name != heap.Item {
				s.words = append(s.words, stems(at.Name)...)
				break
			}
		}
	}
	for _, content := range s.Contents {
		if content.Depth == 0 && isLibrary(content.Type) {
			s.libraries, s.words = append(s.libraries, content.Type.Package), append(s.words, stems(content.Type.Name)...)
		}
	}
}

// isLibrary reports whether a class, or a base of it, is neither the project's nor built in.
func isLibrary(t *heap.Type) bool {
	return t.Package != "" && t.Package != "builtins" && (t.Sort == "" || t.Sort == "container" && t.Package != "collections")
}

var word = regexp.MustCompile(`[A-Z]?[a-z]{3,}`)

func stems(name string) (found []string) {
	for _, w := range word.FindAllString(name, -1) {
		found = append(found, strings.ToLower(w[:3])+strings.TrimSuffix(w[3:], "s"))
	}
	return found
}

// weigh reports whether a store can be one that adds to the holder.
func (s *search) weigh(store store) (best candidate, fits bool) {
	offer := func(p place, score int) {
		if !fits || score > best.score {
			best, fits = candidate{store.site, score, p.call}, true
		}
	}
	switch store.kind {
	case comprehension:
		if path := s.Paths[0]; path[0].Name == heap.Native && len(path) == 2 && path[1].Type.Sort == "container" && s.caught(store.site) {
			offer(place{}, leastScore)
		}
	case decoration:
		function := step{name: store.in.Name, variable: store.in.Scope.Parent.Own(store.in.Name)}
		s.overlay([]place{{steps: []step{function}}}, func(p place, f fit, _ []heap.Step, below int) {
			offer(p, fitWorth*int(f)+inside*min(below, 1))
		})
	case handover, construction:
		if s.weighCall(store, offer); s.Calls && s.starts(store) {
			offer(place{}, fitWorth*int(byRoot))
		}
	case entry:
		s.overlay(s.places(store.target), func(p place, f fit, rest []heap.Step, below int) {
			switch score := fitWorth * int(f); {
			case below < 0:
				offer(p, score+inside)
			case below == 0:
				offer(p, score)
			case strings.HasPrefix(rest[1].Name, "[") || isLibrary(rest[0].Type):
				offer(p, score+above)
			}
		})
	default:
		targets := s.spelled(store.target)
		if store.op.Is(ir.Augment) {
			targets = s.places(store.target) // A list is extended in place, under all its names.
		}
		s.overlay(targets, func(p place, f fit, _ []heap.Step, below int) {
			if score := fitWorth*int(f) + map[kind]int{fill: inside, replacement: replaces}[store.kind]; below == 0 {
				offer(p, score)
			} else if below < 0 && store.kind != replacement {
				offer(p, score+inside)
			}
		})
	}
	if fits && store.kind != handover && store.kind != construction && s.passesContent(store) {
		best.score++ // It tells stores into one container apart, and no more.
	}
	return best, fits
}

// overlay visits each way in which one of the places lies along one of the holder's paths. rest is that path from the
// place on, and below counts the holder's steps past the place. It is negative if the place is inside the holder.
func (s *search) overlay(places []place, visit func(p place, f fit, rest []heap.Step, below int)) {
	for _, p := range places {
		for _, path := range s.Paths {
			for end := len(path); end > 1; end-- {
				if f := s.fit(p.steps, path[:end]); f != unfit {
					visit(p, f, path[end-1:], len(path)-end)
				}
			}
			for end := len(p.steps) - 1; end > 0 && p.steps[end].name != result; end-- {
				if f := s.fit(p.steps[:end], path); f != unfit {
					visit(p, f, nil, end-len(p.steps))
				}
			}
		}
	}
}

// weighCall weighs a call whose store, if it makes one, is out of sight.
func (s *search) weighCall(store store, offer func(place, int)) {
	var reach []candidate
	reaches := func(p place, score int) { reach = append(reach, candidate{score: score, caller: p.call}) }
	onPath := func(p place, f fit, rest []heap.Step, below int) {
		if below >= 0 && (isLibrary(rest[0].Type) || below > 0 && rest[0].Type.Sort == "code") {
			reaches(p, fitWorth*int(f)+onOwner)
		}
	}
	receivers := s.places(store.op.Arg(0))
	if store.target.Present() {
		receivers = s.places(store.target)
	}
	s.overlay(receivers, onPath)
	if slices.ContainsFunc(receivers, func(p place) bool { return slices.Contains(s.libraries, p.steps[0].library) }) {
		reaches(place{}, inLibrary)
	}
	passes := s.passesContent(store)
	for i, value := range store.values {
		s.overlay(s.places(value), func(p place, f fit, rest []heap.Step, below int) {
			if passes {
				onPath(p, f, rest, below)
			}
			// heappush(queue, job), but not len(queue)
			if store.kind == handover && i == 0 && below == 0 && len(store.values) > 1 && s.mayFillFirst(store.op) && rest[0].Type.Sort == "container" {
				reaches(p, fitWorth*int(f)+onOwner)
			}
		})
	}
	if passes && store.kind == handover && (len(s.libraries) > 0 || s.Paths[0][0].Name == heap.Native) {
		reaches(place{}, 0)
	}
	if len(reach) > 0 {
		best := slices.MaxFunc(reach, func(a, b candidate) int { return cmp.Compare(a.score, b.score) })
		offer(place{call: best.caller}, best.score+s.keeps(store, passes))
	}
}

// starts reports whether a call hands over the function at the holder's root, as in `Thread(target=self.poll)`,
// or makes an object that has that as a method.
func (s *search) starts(store store) bool {
	root := s.Paths[0][0].Root
	code := &heap.Definition{Name: strings.TrimSuffix(root.Name, "()"), File: root.File, Line: root.Line}
	if store.kind == construction {
		method := s.Member(s.Expr(store.op.Arg(0)).Class, code.Name[strings.LastIndexByte(code.Name, '.')+1:]).Func
		if method != nil && s.isCode(code, method) {
			return true
		}
	}
	return slices.ContainsFunc(store.values, func(value ir.Op) bool {
		return slices.ContainsFunc(s.places(value), func(p place) bool { return p.last().function != nil && s.isCode(code, p.last().function) })
	})
}

// keeps scores the signs that a call leaves something in the holder.
func (s *search) keeps(store store, passes bool) (score int) {
	tables := slices.Concat(s.tables(store.site), s.added(store.op))
	names := slices.Concat([]string{store.op.Arg(0).Name()}, tables, s.assignedTo[store.op])
	if made := s.Expr(store.op).Type; made != nil && !made.Is(model.Plain|model.Container) {
		names = append(names, made.Names[0][strings.LastIndexByte(made.Names[0], '.')+1:])
	}
	alike := slices.ContainsFunc(stems(strings.Join(names, " ")), func(stem string) bool {
		return slices.ContainsFunc(s.words, func(w string) bool { return strings.HasPrefix(stem, w) })
	})
	registers := len(tables) > 0 || s.Models.Conventions.Registrars.Match(names[0])
	return worth(alike, namedAlike) + worth(passes, passesContent) + worth(registers, modelled) + worth(len(store.values)+len(tables) == 0, passesNothing)
}

func worth(sign bool, score int) int {
	if sign {
		return score
	}
	return 0
}

// passesContent reports whether a store has a function, or an instance of the project's, of the kind that the holder has.
func (s *search) passesContent(store store) bool {
	values := store.values
	if store.kind == construction {
		values = []ir.Op{store.op}
	}
	var steps []step
	for _, value := range values {
		for _, p := range s.places(value) {
			steps = append(steps, p.last())
		}
	}
	if callee := store.op.Callee(); callee.Name() == "__init__" && store.in.Class != nil {
		steps = append(steps, step{class: s.Class(store.in.Class)})
	}
	return slices.ContainsFunc(steps, func(value step) bool {
		return slices.ContainsFunc(s.contents, func(c heap.Content) bool {
			return value.function != nil && s.isCode(c.Code, value.function) || value.class != nil && s.hasClass(c.Type, value.class.Def)
		})
	})
}

func (s *search) circumstances(at site) int {
	return worth(s.findingAt(at) != nil, reported) + worth(s.caught(at), caught) + worth(!s.repeats(at), runsOnce)
}

func (s *search) caught(at site) bool {
	return slices.ContainsFunc(s.running, func(d heap.Definition) bool { return d.File == s.files[at.op.Module] && covers(at.op, d.Line) })
}

func covers(n ir.Op, line int) bool {
	first, last := lines(n)
	return first <= line && line <= last
}

// findingAt returns the most severe finding whose store is on the lines of a site, or nil.
func (s *search) findingAt(at site) (found *finding.Finding) {
	for i, f := range s.findings {
		places := []finding.Location{f.Location}
		for _, link := range f.Chain {
			if link.Location.Start.Line == f.Location.Start.Line {
				places = append(places, link.Through...)
			}
		}
		here := func(l finding.Location) bool { return l.Path == at.op.Module.Path && covers(at.op, l.Start.Line) }
		if slices.ContainsFunc(places, here) && (found == nil || f.Severity > found.Severity) {
			found = &s.findings[i]
		}
	}
	return found
}

// callerOf returns the call that tells more than a store in a short function does: the one that has passed the holder, or else the only one that repeats.
func (s *search) callerOf(c candidate) site {
	if c.caller.op.Present() && s.repeats(c.caller) && slices.Contains(s.callers[c.in], c.caller) {
		return c.caller
	}
	repeating := slices.DeleteFunc(slices.Clone(s.callers[c.in]), func(at site) bool { return !s.repeats(at) })
	if len(repeating) != 1 {
		return site{}
	}
	return repeating[0]
}
