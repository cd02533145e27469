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
	// replaying is set while the releases are a callee's.
	replaying bool
	// calls counts the releases of that kind.
	calls    int
	omitted  Omission
	tidyings []Tidying
	// overwrites are the attributes of arguments that get a new value on every path.
	overwrites []graph.Release
	// partly are the edges that only some arms of the enclosing choices have replaced so far.
	partly []overwritten
	// catching counts the enclosing try blocks that have an except clause, and interruptions are the places outside those where the function may end.
	catching      int
	interruptions []interruption
}

// interruption is a raise or a return, or a yield or an await, at which the caller can throw an exception in.
type interruption struct {
	branch *graph.Branch
	// order is the number of edges made before it.
	order int
}

func (w *releaser) interrupt() {
	if w.catching == 0 && len(w.Edges) > 0 {
		w.interruptions = append(w.interruptions, interruption{w.branch, len(w.Edges)})
	}
}

// These bound the releases that one function passes on. Most are mere calls, which can only undo what has a handle.
const maxReleases, maxCalls, maxReleasePath = 256, 32, 6

// release undoes the references that holder keeps under label, and those for
// which it is the handle. A release on any path but a failing one counts, since
// a false report costs more than a miss.
func (w *releaser) release(holder *graph.Object, label string, kind graph.ReleaseKind) {
	if kind == graph.Evicts || kind == graph.Removes && label == graph.Items && w.isFull() {
		w.evict(holder)
		return
	}
	w.undo(holder, label, kind)
	for _, alias := range w.aliases(holder) {
		w.undo(alias, label, kind)
	}
	w.record(holder, label, kind)
	if kind != graph.Calls {
		w.releasePlaces(holder, label)
	}
}

func (w *releaser) undo(holder *graph.Object, label string, kind graph.ReleaseKind) {
	if kind != graph.Calls {
		w.drop(holder, label)
	}
	if holder.Origin == graph.Made && label == "" {
		w.Spend(len(w.Edges))
		for _, e := range w.Edges {
			if e.Handle == holder {
				w.end(e)
			}
		}
	}
}

// aliases returns the other objects that o stands for, if it, or what it is part of, is taken from a container by a loop or a computed key.
//
//	handles.append(layer.register_forward_hook(spy))
//	for handle in handles: handle.remove()
func (w *releaser) aliases(o *graph.Object) (others values) {
	if o.Origin != graph.Loaded {
		return nil
	}
	holders := w.aliases(o.Parent)
	if o.Item && !constant(o.Name) {
		holders = w.valueSlab.Push(holders, o.Parent)
	}
	for _, holder := range holders {
		for _, e := range holder.Scan() {
			// An item that was popped is no longer in its container.
			same := o.Item && e.Step() == graph.Items && (!constant(o.Name) || !constant(e.Label) || e.Label == o.Name) ||
				!o.Item && e.Role == graph.Attribute && e.Label == o.Name
			if same && e.To != o && e.To != w.nothing && len(others) < 4*maxValues && !slices.Contains(others, e.To) {
				others = w.valueSlab.Push(others, e.To)
			}
		}
	}
	return others
}

// end undoes e if the code being walked can, and notes whether an interruption gets past that.
func (w *releaser) end(e *graph.Edge) {
	undone := w.undoes(e)
	switch {
	case w.cleanup > 0 || w.failing != nil:
		e.Ending = graph.Rescued
	case undone && e.Ending == 0 && !e.Loaded && e.From.Rooted():
		w.Spend(len(w.interruptions))
		if slices.ContainsFunc(w.interruptions, func(at interruption) bool { return at.order > e.Order && e.Branch.Reaches(at.branch, at.order-1) }) {
			e.Ending = graph.Skippable
		}
	}
	e.Dead = e.Dead || undone
}

// releasePlaces ends what a library keeps in an attribute that is emptied or replaced.
//
//	layer._forward_hooks.clear()
func (w *releaser) releasePlaces(holder *graph.Object, label string) {
	if (label == "" || label == graph.Items) && holder.Origin == graph.Loaded && !holder.Item {
		holder, label = holder.Parent, holder.Name
	}
	for _, via := range w.Models.Places(label) {
		w.drop(holder, via)
		w.record(holder, via, graph.Removes)
	}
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
		case label == "" && (e.Role == graph.Item || e.Role == graph.Key || e.Role == graph.Hook || e.Role == graph.Slot || e.Role == graph.Target),
			label == graph.Items && !e.Loaded && e.Step() == graph.Items,
			label == graph.Computed && e.Step() == graph.Computed,
			label == "__traceback__" && e.Role == graph.Traceback,
			label != "" && e.Label == label && e.Role != graph.Self:
			w.end(e)
		}
	}
}

// record passes the release of what holder keeps on to the function's callers and its class.
func (w *releaser) record(holder *graph.Object, label string, kind graph.ReleaseKind) {
	if base := holder.Base(); base.Origin != graph.Made || base.Value.Class != nil || w.Func.IsBody() {
		w.pass(graph.Release{Base: base, Path: holder.AccessPath(), Label: label, Kind: kind, Always: kind == graph.Clears && w.branch == nil && !w.replaying})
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
