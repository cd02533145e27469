package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// maxReleases caps the releases that one function passes on.
const maxReleases = 48

// release undoes the references that holder keeps under label, and those for
// which it is the handle. A release on any path but a failing one counts, since
// a false report costs more than a miss.
func (w *walker) release(holder *graph.Object, label string, kind graph.ReleaseKind) {
	if kind != graph.Calls {
		w.drop(holder, label)
	}
	if holder.Origin == graph.Made && (label == "" || kind == graph.Calls) {
		w.Spend(len(w.Edges))
		for _, e := range w.Edges {
			if e.Handle == holder && w.undoes(e) {
				e.Dead = true
			}
		}
	}
	w.record(holder, label, kind)
}

// applyReleases calls a method for what it lets go of, without its stores.
func (w *walker) applyReleases(method *lower.Func, receiver *graph.Object, n *parser.Node) {
	if w.depth == 0 {
		w.truncated = true
		return
	}
	s := *w.calleeSummary(method, flags{})
	s.Edges, s.Returns = nil, nil
	w.instantiate(&s, method, nil, w.implicit(n, argument{values: w.one(receiver)}))
}

func (w *walker) undoes(e *graph.Edge) bool {
	return w.cleanup > 0 || w.visible(e) && (w.failing == nil || e.Branch.Within(w.failing))
}

func (w *walker) drop(holder *graph.Object, label string) {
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

// record passes a release on to the function's callers and its class.
func (w *walker) record(holder *graph.Object, label string, kind graph.ReleaseKind) {
	// A container that is made at module level becomes a root.
	if base := holder.Base(); base.Origin == graph.Made && (!w.Func.IsBody() || !base.Value.Is(model.Container)) {
		w.noteTidying(holder, label, kind)
		return
	}
	if w.Func.Name == "__init__" && holder.Base().Has(graph.Receiver) && holder.Origin == graph.Param {
		return
	}
	release := graph.Release{Holder: holder, Label: label, Kind: kind}
	if len(w.Releases) < maxReleases && !slices.Contains(w.Releases, release) {
		w.Releases = append(w.Releases, release)
	}
}

// Tidying is a release, such as `model.handle.remove()`, that a function applies
// to an attribute of an instance that it has made.
type Tidying struct {
	Class     *lower.Class
	Attribute string
	// Inside is set when the attribute keeps its value, and that lets go of something.
	Inside bool
}

func (w *walker) noteTidying(holder *graph.Object, label string, kind graph.ReleaseKind) {
	class := holder.Base().Value.Class
	if class == nil || kind == graph.Calls || kind == graph.Replaces {
		return
	}
	inside := holder.Origin == graph.Loaded && (label == "" || label == graph.Items)
	if inside {
		for holder.Item {
			holder = holder.Parent
		}
		label = holder.Name
	}
	for _, def := range class.MRO {
		if t := (Tidying{def, label, inside}); !slices.Contains(w.tidyings, t) {
			w.tidyings = append(w.tidyings, t)
		}
	}
}

func (w *walker) isCloser() bool {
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
