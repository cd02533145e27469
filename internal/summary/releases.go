package summary

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// releaser ends references, and notes for callers which ones it has ended.
type releaser struct {
	contents
	// cleanup counts enclosing finally blocks; failing is the enclosing except clause.
	cleanup int
	failing *graph.Branch
	// calls counts the releases of that kind.
	calls    int
	omitted  Omission
	tidyings []Tidying
	// overwrites are the attributes of arguments that get a new value on every path.
	overwrites []graph.Release
}

// These bound the releases that one function passes on. Most are mere calls, which can only undo what has a handle.
const maxReleases, maxCalls, maxReleasePath = 256, 32, 6

// release undoes the references that holder keeps under label, and those for
// which it is the handle. A release on any path but a failing one counts, since
// a false report costs more than a miss.
func (w *releaser) release(holder *graph.Object, label string, kind graph.ReleaseKind) {
	if kind != graph.Calls {
		w.drop(holder, label)
	}
	if holder.Origin == graph.Made && label == "" {
		w.Spend(len(w.Edges))
		for _, e := range w.Edges {
			if e.Handle == holder && w.undoes(e) {
				e.Dead = true
			}
		}
	}
	w.record(holder, label, kind)
}

// releaseAlong applies a callee's release. Where its path leaves the graph, there is nothing to undo, and it is only passed on.
func (w *flow) releaseAlong(r graph.Release) {
	if r.Path == "" {
		w.release(r.Base, r.Label, r.Kind)
		return
	}
	holder, beyond := behind(r.Base), true
	step, rest := r.Path.First()
	next := graph.Release{Path: rest, Label: r.Label, Kind: r.Kind}
	if step == graph.AnySteps && r.Kind != graph.Calls {
		for _, o := range holder.Follow(r.Path) {
			w.drop(o, r.Label)
		}
	}
	if holder.Func != nil && strings.HasPrefix(step, cellPrefix) {
		for _, next.Base = range w.capturedAs(step, holder, w.statement) {
			w.releaseAlong(next)
		}
		return
	}
	for _, e := range holder.Scan() {
		if e.Step() == step && e.Role != graph.Self && w.visible(e) {
			beyond = beyond && (step == graph.Items || !w.branch.Within(e.Branch))
			if next.Base = e.To; e.To != w.nothing {
				w.releaseAlong(next)
			}
		}
	}
	if beyond {
		w.pass(graph.Release{Base: holder.Base(), Path: holder.AccessPath() + r.Path, Label: r.Label, Kind: r.Kind})
	}
}

func (w *releaser) undoes(e *graph.Edge) bool {
	return w.cleanup > 0 || w.visible(e) && e.Branch.Within(w.failing)
}

func (w *releaser) drop(holder *graph.Object, label string) {
	for _, e := range holder.Scan() {
		switch {
		case label == "" && e.Loaded && e.To.Parent == holder:
			w.drop(e.To, "")
		case !w.undoes(e):
		case label == "" && (e.Role == graph.Item || e.Role == graph.Key || e.Role == graph.Hook || e.Role == graph.Slot || e.Role == graph.Target),
			label == graph.Items && !e.Loaded && (e.Role == graph.Item || e.Role == graph.Key),
			label == "__traceback__" && e.Role == graph.Traceback,
			label != "" && e.Label == label && e.Role != graph.Self:
			e.Dead = true
		}
	}
}

// record passes the release of what holder keeps on to the function's callers and its class.
func (w *releaser) record(holder *graph.Object, label string, kind graph.ReleaseKind) {
	if base := holder.Base(); base.Origin != graph.Made || base.Value.Class != nil || w.Func.IsBody() {
		w.pass(graph.Release{Base: base, Path: holder.AccessPath(), Label: label, Kind: kind})
	}
}

func (w *releaser) pass(release graph.Release) {
	base, kind := release.Base, release.Kind
	// A container that is made at module level becomes a root.
	if base.Origin == graph.Made && (!w.Func.IsBody() || !base.Value.Is(model.Container)) {
		w.noteTidying(release)
		return
	}
	// A module or a class is a new object at each mention, so no caller has an edge from it. What a decorator makes is no handle.
	if base.Origin == graph.Fixed || kind == graph.Calls && base.Has(graph.Decorates) {
		return
	}
	if w.Func.Name == "__init__" && base.Has(graph.Receiver) && base.Origin == graph.Param && release.Path == "" {
		return
	}
	release.Path = release.Path.Shortened(maxReleasePath)
	switch w.Spend(len(w.Releases)); {
	case slices.ContainsFunc(w.Releases, func(r graph.Release) bool { return r.Base == base && len(r.Path) == len(release.Path) && r == release }):
	case kind == graph.Calls && (w.calls == maxCalls || release.Path.Len() > maxPath):
		w.omitted = max(w.omitted, SomeCalls)
	case len(w.Releases) == maxReleases:
		w.omitted = SomeReleases
	default:
		if w.Releases = w.releaseSlab.Push(w.Releases, release); kind == graph.Calls {
			w.calls++
		}
	}
}

// Tidying is a release, such as `model.handle.remove()`, that a function applies
// to an attribute of an instance that it has made.
type Tidying struct {
	Class     *ir.Class
	Attribute string
	// Inside is set when the attribute keeps its value, and that lets go of something.
	Inside bool
}

func (w *releaser) noteTidying(r graph.Release) {
	class, label := r.Base.Value.Class, r.Label
	if class == nil || r.Kind == graph.Calls || r.Kind == graph.Replaces {
		return
	}
	inside := r.Path != "" && (label == "" || label == graph.Items)
	for (label == "" || label == graph.Items) && r.Path != "" {
		r.Path, label = r.Path.Last()
	}
	for _, def := range class.MRO {
		if t := (Tidying{def, label, inside}); !slices.Contains(w.tidyings, t) {
			w.tidyings = append(w.tidyings, t)
		}
	}
}

func (w *releaser) isCloser() bool {
	return w.Func.Class != nil && w.IsCloser(w.Class(w.Func.Class), w.Func.Name)
}

// IsCloser reports whether ordinary use calls the method when it is done with
// an instance of the class.
func (e *Engine) IsCloser(class *resolve.Class, method string) bool {
	for _, t := range class.Types {
		if slices.Contains(t.Closers, method) {
			return true
		}
	}
	return e.Models.Conventions.Closers.Match(method)
}
