package retention

import (
	"iter"
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/shape"
	"unleak/internal/summary"
)

// ReleasedIfCalled is the doubt about a release that ordinary use is not seen to reach.
var ReleasedIfCalled = Doubt{"released-if-called", "`%s` lets go of it, if it is called"}

var (
	releasedAtImport  = Doubt{"released-at-import", "a statement at module level lets go of it"}
	releasedByMaker   = Doubt{"released-by-maker", "the code that makes one lets go of `%s`"}
	handlePassedOn    = Doubt{"handle-passed-on", "its handle is passed on, and may be used to remove it"}
	generatorFinished = Doubt{"generator-finished", "`%s` may run the generator to its end"}
	containerShared   = Doubt{"container-shared", "`%s` shares the container with a `%s`, which may empty it"}
	closerNotFollowed = Doubt{"closer-not-followed", "`%s` does more than could be followed"}
	loopStopped       = Doubt{"loop-stopped", "the loop ends once `%s` says so"}
	holderClosed      = Doubt{"holder-closed", "closing `%s` may let go of it"}
	evicted           = Doubt{"evicted", "newer entries evict it"}
	closerOptional    = Doubt{"closer-optional", "`%s` lets go of it, but `__del__` suggests that it is not always called"}
	releasedBackward  = Doubt{"released-by-backward", "`backward` lets go of it"}
)

// Released reports whether ordinary use ends the chain, by code outside the function.
// A release that it is not known to reach adds a doubt.
func (c *Chain) Released() bool {
	r := releasing{Chain: c, shapes: c.finder.shapes, function: c.Graph.Func}
	for _, e := range c.Edges {
		if e.Handle != nil {
			r.handles = append(r.handles, e.Handle)
		}
		if e.Ending == graph.Evicted || e == c.Store && c.Kind != Cycle && e.From.Value.Is(model.Bounded) && !c.IsCache() {
			r.Suspect(evicted)
		}
	}
	for _, o := range r.owners() {
		if r.byMethods(o) {
			return true
		}
	}
	r.byModule()
	r.byReset()
	if r.byClosures() || r.byHandles() || r.byUnregistering() {
		return true
	}
	r.byName()
	r.byEnding()
	return false
}

// WeighBackward doubts a chain from the ctx of an autograd function, if its backward cuts that.
func (c *Chain) WeighBackward() {
	r := releasing{Chain: c}
	if c.Graph.Func.Class == nil {
		return
	}
	backward := c.Engine.Member(c.Engine.Class(c.Graph.Func.Class), resolve.Backward).Func
	if backward == nil {
		return
	}
	for release := range c.Engine.Summary(backward).Releases() {
		if release.Origin == graph.Param && release.Var == backward.First() && r.cuts(c.Origin(), release) {
			c.Suspect(releasedBackward)
		}
	}
}

// releasing is the state of Released. Each of its "by" methods that has a result reports an ordinary release.
type releasing struct {
	*Chain
	shapes   *shape.Shapes
	function *ir.Func
	// handles are the objects that can undo a link.
	handles []*graph.Object
}

// owners returns the instances whose methods may end the chain: those on it, and the function's first argument.
func (r *releasing) owners() (owners []*graph.Object) {
	add := func(o *graph.Object) {
		if o.Value.Kind == resolve.Instance && o.Value.Class != nil && !slices.Contains(owners, o) {
			owners = append(owners, o)
		}
	}
	for _, e := range r.Edges {
		add(e.From)
	}
	add(r.Subject)
	if params := r.Graph.Params; len(params) > 0 && params[0] != nil {
		add(params[0])
	}
	return owners
}

// suspectCall records that f lets go of the chain.
func (r *releasing) suspectCall(f *ir.Func) {
	if f.IsBody() {
		r.Suspect(releasedAtImport)
	} else {
		r.Suspect(ReleasedIfCalled, f.Name)
	}
}

// ends reports whether a release, applied to holder, cuts the chain.
func (r *releasing) ends(holder *graph.Object, release summary.Release) bool {
	whole := release.Label == ""
	if whole && r.isHandle(holder) {
		return true
	}
	return release.Kind != graph.Calls && slices.ContainsFunc(r.Edges, func(e *graph.Edge) bool {
		if e.From != holder || Binds(e) {
			return false
		}
		switch {
		case whole && holder != r.Subject && e == r.Store && isNamedAttribute(e) && e.To.IsCallback() && release.Kind == graph.Removes:
			// connection.close() is not known to touch a callback that its user has set on it.
			r.Suspect(holderClosed, Name(holder))
			return false
		case whole:
			return holder != r.Subject // self.close() leaves the attributes of self
		}
		return release.Label == e.Step()
	})
}

func (r *releasing) isHandle(o *graph.Object) bool {
	return slices.Contains(r.handles, o)
}

// cuts reports whether a release whose base is the given object cuts the chain.
func (r *releasing) cuts(base *graph.Object, release summary.Release) bool {
	r.Graph.Spend(len(r.Edges))
	if slices.ContainsFunc(base.Follow(release.Path), func(holder *graph.Object) bool { return r.ends(holder, release) }) {
		return true
	}
	// A handle's own method reaches the table by a path that this graph lacks.
	for path, _ := release.Path.Last(); path != ""; path, _ = path.Last() {
		if slices.ContainsFunc(base.Follow(path), r.isHandle) {
			return true
		}
	}
	return false
}

// fromRoot returns the releases of a shape that start at the chain's root and cut the chain.
func (r *releasing) fromRoot(s *shape.Shape, closers bool) iter.Seq[shape.Release] {
	return func(yield func(shape.Release) bool) {
		root := r.Origin()
		for _, release := range s.OfRoot(root.Var, root.Name) {
			// Emptying a whole cache is for tests and reloads.
			resets := !closers && release.Kind == graph.Clears && r.Key() != nil && (r.IsCache() || !release.By.Called)
			if !resets && release.By != r.function && r.cuts(root, release.Release) && !yield(release) {
				return
			}
		}
	}
}

// byMethods asks the methods of one of the owners.
func (r *releasing) byMethods(o *graph.Object) bool {
	class, own := o.Value.Class, o == r.Subject || o.Has(graph.Receiver)
	// A container's own remove(item) is for its owner to call, and so is the close() of a part.
	closes := func(f *ir.Func) bool {
		handedOut := o.Has(graph.Escaped) && len(f.Params) == 1
		return own || handedOut
	}
	if r.byClosers(o, r.shapes.Closers(class), closes) {
		return true
	}
	if own || r.Origin().Rooted() {
		// Only the subject can name its own bound method to have it removed.
		able := func(f *ir.Func) bool { return own || r.Edge(graph.Self) == nil || len(f.Params) <= 1 }
		for _, def := range class.MRO {
			methods := r.shapes.Class(def)
			for f := range r.releasers(o, methods, false) {
				if able(f) {
					r.suspectCall(f)
					break
				}
			}
			r.bySharing(o, methods)
		}
	} else {
		r.byPart(o)
	}
	r.byStopping(o)
	return false
}

// byPart doubts a store that a part has made into its own container, if the file calls a method of that part which takes such things out.
func (r *releasing) byPart(o *graph.Object) {
	if r.Kind != Cycle || r.Store.From.Parent != o || r.Store.Site.Inner == nil || r.Store.Step() != graph.Items {
		return
	}
	for _, def := range o.Value.Class.MRO {
		for _, f := range r.shapes.Class(def).Funcs() {
			if !slices.ContainsFunc(r.File().Calling(f.Name).Funcs(), func(caller *ir.Func) bool { return caller.Class != def }) {
				continue
			}
			for release := range r.Engine.Summary(f).Releases() {
				if release.Receiver && r.cuts(o, release) {
					r.suspectCall(f)
				}
			}
		}
	}
}

// byClosers asks those of the closers of o that ordinary use calls.
func (r *releasing) byClosers(o *graph.Object, closers *shape.Shape, closes func(*ir.Func) bool) bool {
	for f := range r.releasers(o, closers, true) {
		switch {
		case !closes(f) || r.awaitsDeath(f):
		case r.isLeftToDel(o):
			r.Suspect(closerOptional, f.Name)
		// remove(key) lets go of what it is told to, which is this entry only if it is the subject's.
		case len(f.Params) == 1 || o == r.Subject && !r.takesOutOne(f) || strings.HasPrefix(f.Name, "__"):
			return true
		default:
			r.suspectCall(f)
		}
	}
	running := r.Edge(graph.Running)
	for _, f := range closers.Funcs() {
		stops := running != nil && o == r.Subject && f != running.To.Func
		switch {
		case stops && r.isLeftToDel(o):
			r.Suspect(closerOptional, f.Name)
		case stops:
			return true
		case !closes(f):
			continue
		case r.emptiesCache(f):
			return true
		case r.Object(graph.Generator) != nil:
			r.Suspect(generatorFinished, f.Name)
		}
		omits := r.Engine.Summary(f).Omits
		unfollowedCall := omits == summary.SomeCalls && len(r.handles) > 0
		if unfollowedCall || omits == summary.SomeReleases {
			r.Suspect(closerNotFollowed, f.Name)
		}
	}
	return false
}

// takesOutOne reports whether f has to be told what to remove, and the chain is a cycle through one of its object's items.
func (r *releasing) takesOutOne(f *ir.Func) bool {
	if r.Kind != Cycle || r.Store.Step() != graph.Items || len(f.Params) < 2 || !r.isRemover(f.Name) {
		return false
	}
	r.Engine.ReadsFunc(f)
	return !f.Params[1].Has(ir.VarArgs|ir.VarKeywords) && !f.Params[1].Bindings[0].Value().Present()
}

// awaitsDeath reports whether f is on the chain as the callback of a weak reference. It is called when an object dies, and not to close anything.
func (r *releasing) awaitsDeath(f *ir.Func) bool {
	return slices.ContainsFunc(r.Edges, func(e *graph.Edge) bool {
		return e.Role == graph.Slot && e.To.Func == f && e.From.Value.Is(model.WeakReference)
	})
}

// isLeftToDel reports whether the subject's __del__ calls a closer, and so its class expects to be dropped without that
// call. The chain is then what keeps __del__ from running.
func (r *releasing) isLeftToDel(o *graph.Object) bool {
	del := r.Engine.Member(o.Value.Class, "__del__").Func
	if del == nil || o != r.Subject {
		return false
	}
	r.Engine.ReadsCode(del.Module())
	// One that warns says that the call is a must.
	warns := del.Op.Contains(func(n ir.Op) bool { return n.Is(ir.Call) && strings.Contains(n.Arg(0).Name(), "warn") })
	return !warns && del.Op.Contains(func(n ir.Op) bool {
		return n.Is(ir.Call) && n.Arg(0).Is(ir.Attr) && n.Arg(0).Arg(0).Var() == del.First() && r.Engine.IsCloser(o.Value.Class, n.Arg(0).Name())
	})
}

// byReset doubts an addition to a long-lived container that the function has emptied first.
func (r *releasing) byReset() {
	if r.Kind == Rooted && slices.ContainsFunc(r.Graph.Releases, func(release graph.Release) bool {
		return release.Always && release.Base == r.Origin() && r.cuts(release.Base, summary.Release{Path: release.Path, Label: release.Label, Kind: release.Kind})
	}) {
		r.Suspect(lastOnly)
	}
}

// byUnregistering recognises `source.unsubscribe(self.changed)` anywhere in the file, for a method that is registered on what the receiver is only lent.
func (r *releasing) byUnregistering() bool {
	callback, users := r.Store.To, r.File()
	if r.Kind != Held || callback.Shape != graph.BoundMethod && !callback.Has(graph.Receiver) {
		return false
	}
	if callback.Has(graph.Receiver) {
		users = r.shapes.Class(callback.Value.Class.Def)
	}
	return slices.ContainsFunc(users.Mentioning(callback.Name).Funcs(), func(f *ir.Func) bool {
		return f.Op.Contains(func(n ir.Op) bool {
			return n.Is(ir.Call) && r.isRemover(n.Arg(0).Name()) && n.Any(func(arg ir.Op) bool { return arg != n.Arg(0) && arg.Key() == callback.Name })
		})
	})
}

// releasers returns the methods in a shape that cut the chain when they are called on o. One may come twice.
func (r *releasing) releasers(o *graph.Object, methods *shape.Shape, closers bool) iter.Seq[*ir.Func] {
	return func(yield func(*ir.Func) bool) {
		fields := []string{"", graph.Items}
		for _, e := range o.Scan() {
			fields = append(fields, e.Step())
		}
		for _, release := range methods.OfFields(fields...) {
			if release.By != r.function && r.cuts(o, release.Release) && !yield(release.By) {
				return
			}
		}
		for release := range r.fromRoot(methods, closers) {
			if !yield(release.By) {
				return
			}
		}
		// A release by the process ends that place in any holder.
		if r.Store.Library != "" && r.Origin().Name != r.Store.Label {
			for _, release := range methods.OfRoot(nil, r.Store.Label) {
				if !yield(release.By) {
					return
				}
			}
		}
		// self.bus.remove(...), for a chain that was made through another name for that object.
		if r.Store.Role == graph.Hook {
			for _, release := range methods.OfTable(r.Store.Label) {
				if !yield(release.By) {
					return
				}
			}
		}
	}
}

// bySharing doubts a store into a container of o, if a method makes another object around that container.
func (r *releasing) bySharing(o *graph.Object, methods *shape.Shape) {
	if container := r.Store.From; container.Parent == o {
		for _, share := range methods.Shares(container.Name) {
			r.Suspect(containerShared, share.By.Name, share.With.Def.Name)
		}
	}
}

// byStopping doubts a loop without end, if a method of o or any user can get at what the loop tests.
func (r *releasing) byStopping(o *graph.Object) {
	running := r.Edge(graph.Running)
	if running == nil || running.Label == "" {
		return
	}
	for _, def := range o.Value.Class.MRO {
		for _, f := range r.shapes.Class(def).Mentioning(running.Label).Funcs() {
			if f != running.To.Func {
				r.suspectCall(f)
			}
		}
	}
	if !strings.HasPrefix(running.Label, "_") {
		r.Suspect(loopStopped, running.Label)
	}
}

// emptiesCache recognises `self.lookup.cache_clear()`, where the chain starts at the decorator of that method.
func (r *releasing) emptiesCache(closer *ir.Func) bool {
	if !r.Origin().Has(graph.Decorates) && r.Store.Role != graph.CacheKey {
		return false
	}
	r.Engine.ReadsCode(closer.Module())
	return closer.Op.Contains(func(n ir.Op) bool {
		return r.isRemover(n.Name()) && n.Arg(0).Name() == r.Store.Site.Func.Name
	})
}

func (r *releasing) isRemover(name string) bool {
	return r.Engine.Models.Conventions.Removers.Match(name)
}

// byModule asks the functions of the module that defines the chain's root.
func (r *releasing) byModule() {
	root := r.Origin()
	ask := func(s *shape.Shape, able func(*ir.Func) bool) {
		for release := range r.fromRoot(s, false) {
			if release.Kind == graph.Clears && root.Var != nil || able(release.By) {
				r.suspectCall(release.By)
				return
			}
		}
	}
	switch {
	case root.Origin != graph.Root || r.Kind == Conditional:
	case root.Var != nil:
		// Only the subject can name its own bound method to have it removed.
		ask(r.shapes.Module(root.Var.Scope.Module).Mentioning(root.Name), func(f *ir.Func) bool { return r.Edge(graph.Self) == nil || len(f.Params) == 0 })
	default:
		// A library's table is shared, so most releases from it are of something else.
		plain := func(f *ir.Func) bool { return f.Class == nil }
		ask(r.File().Removers(), plain)
		// Making an instance empties a slot too, but only to fill it again.
		if class := r.function.Class; class != nil && r.Store.Role != graph.Slot {
			ask(r.File().Calling(class.Name), plain)
		}
	}
}

// byClosures asks the functions that this one defines, such as an undo callback.
func (r *releasing) byClosures() bool {
	r.Graph.Spend(len(r.Graph.Objects))
	for _, o := range r.Graph.Objects {
		if o.Shape != graph.Closure || o.Site.Inner != nil {
			continue
		}
		for release := range r.Engine.Summary(o.Func).Releases() {
			captures := func(e *graph.Edge) bool { return e.Role == graph.Capture && e.Label == release.Name }
			switch {
			case release.Label == graph.Cell && slices.ContainsFunc(r.Edges, captures):
				return true // nonlocal walk; walk = None
			case slices.ContainsFunc(o.Scan(), func(e *graph.Edge) bool { return captures(e) && r.cuts(e.To, release) }):
				r.suspectCall(o.Func)
			}
		}
	}
	return false
}

// byHandles looks at what the function does with the handles.
func (r *releasing) byHandles() bool {
	for _, e := range r.Edges {
		handle := e.Handle
		if !r.isHandle(handle) {
			continue
		}
		if r.defersRemoval(handle) {
			return true
		}
		usable := e.Library != "" || handle.Shape == graph.Closure || handle.Value.Class != nil
		if usable && handle.Has(graph.Escaped) {
			r.Suspect(handlePassedOn)
		}
	}
	return false
}

// defersRemoval recognises `stack.callback(handle.remove)`.
func (r *releasing) defersRemoval(handle *graph.Object) bool {
	return slices.ContainsFunc(r.Graph.Objects, func(o *graph.Object) bool {
		if o.Target(graph.Self) != handle || !r.isRemover(o.Name) {
			return false
		}
		return o.Has(graph.Escaped) || r.Graph.HeldStrongly(o)
	})
}
