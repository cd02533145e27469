package retention

import (
	"fmt"
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/parser"
)

// released looks outside the function for code that would end the chain. A
// release that ordinary use reaches ends it; any other gives a reason for doubt.
func (s *search) released(c *Chain) (released bool, doubt string) {
	v := verdict{}
	s.Spend(len(s.module.File.Source) / 8)
	for i, e := range c.Edges {
		s.byMethods(c, e.From, i, &v)
	}
	if c.Kind != Cycle {
		s.byMethods(c, c.Subject, len(c.Edges), &v)
	}
	if len(s.Params) > 0 && s.Params[0] != nil && s.Params[0].Has(graph.Receiver) && s.Params[0] != c.Subject {
		s.byMethods(c, s.Params[0], len(c.Edges), &v)
	}
	s.byModule(c, &v)
	s.byClosures(c, &v)
	s.byName(c, &v)
	for _, e := range c.Edges {
		v.released = v.released || e.Handle != nil && e.Handle != c.Subject && s.defersRemoval(e.Handle)
		if e.Handle != nil && e.Handle.Has(graph.Escaped) && e.Handle != c.Subject && (e.Library != "" || e.Handle.Shape == graph.Closure || e.Handle.Value.Class != nil) {
			v.suspect("its handle is passed on, and may be used to remove it")
		}
	}
	return v.released, v.doubt
}

type verdict struct {
	released bool
	doubt    string
}

func (v *verdict) suspect(doubt string) {
	if v.doubt == "" {
		v.doubt = doubt
	}
}

// add records that f lets go of the chain.
func (v *verdict) add(f *lower.Func, ordinary bool) {
	v.released = v.released || ordinary
	if f.IsBody() {
		v.suspect("a statement at module level lets go of it")
	}
	v.suspect(fmt.Sprintf("`%s` lets go of it, if it is called", f.Name))
}

// step is one part of an access path: an attribute's name, or graph.Items.
func step(e *graph.Edge) string {
	if e.Role == graph.Item || e.Role == graph.Key {
		return graph.Items
	}
	return e.Label
}

// accessPath returns the steps from the base of o to o.
func accessPath(o *graph.Object) (path []string) {
	for ; o.Origin == graph.Loaded; o = o.Parent {
		if o.Item {
			path = append(path, graph.Items)
		} else {
			path = append(path, o.Name)
		}
	}
	slices.Reverse(path)
	return path
}

// follow returns the objects that the steps lead to from start, in this graph.
func follow(start *graph.Object, steps []string) []*graph.Object {
	objects := []*graph.Object{start}
	for _, name := range steps {
		var next []*graph.Object
		for _, o := range objects {
			for _, e := range o.Scan() {
				if !e.Dead && step(e) == name && e.Role != graph.Self && !slices.Contains(next, e.To) {
					next = append(next, e.To)
				}
			}
		}
		objects = next
	}
	return objects
}

// ends reports whether a release, applied to holder, cuts the chain.
func ends(c *Chain, holder *graph.Object, r graph.Release) bool {
	for _, e := range c.Edges {
		switch {
		case e.Handle == holder && holder != c.Subject && (r.Label == "" || r.Label == graph.Items && holder.Shape != graph.Other):
			return true
		case r.Kind == graph.Calls:
		case e.From != holder || binds(e):
		case r.Label == step(e), r.Label == "" && (holder != c.Subject || e.Role != graph.Attribute):
			return true
		}
	}
	return false
}

// applies reports whether a release whose base is the given object cuts the chain.
func applies(c *Chain, base *graph.Object, r graph.Release) bool {
	path := accessPath(r.Holder)
	cuts := func(steps []string) bool {
		return slices.ContainsFunc(follow(base, steps), func(holder *graph.Object) bool { return ends(c, holder, r) })
	}
	if cuts(path) {
		return true
	}
	// A handle's own method reaches the table by a path that this graph lacks.
	for n := 1; n < len(path); n++ {
		for _, holder := range follow(base, path[:n]) {
			if holder != c.Subject && slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool { return e.Handle == holder }) {
				return true
			}
		}
	}
	return false
}

// sameRoot reports whether a release that starts at a root cuts the chain.
func sameRoot(c *Chain, r graph.Release) bool {
	base, root := r.Holder.Base(), c.Origin()
	return base.Origin == graph.Root && root.Origin == graph.Root && base.Var == root.Var && base.Name == root.Name && applies(c, root, r)
}

// neverOrdinary are methods whose releases come too late, or not at all.
var neverOrdinary = []string{"__init__", "__new__", "__del__", "__setstate__", "__post_init__", resolve.Backward}

// methodCost is the work of asking one method about a chain.
const methodCost = 100

// byMethods asks the methods of an object, which is the holder of the chain's edge at index.
func (s *search) byMethods(c *Chain, o *graph.Object, index int, v *verdict) {
	class := o.Value.Class
	if v.released || class == nil || o.Value.Kind != resolve.Instance || index < len(c.Edges) && o.Shape != graph.Other {
		return
	}
	running := c.Edge(graph.Running)
	// Most releases are mere calls, which can only undo what has a handle.
	handled := slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool { return e.Handle != nil })
	for _, def := range class.MRO {
		s.Spend(methodCost * len(def.Methods))
		for _, method := range def.Methods {
			if method == s.Func && running == nil || slices.Contains(neverOrdinary, method.Name) {
				continue
			}
			// A container's own remove() is for its owner to call.
			closer := s.engine.IsCloser(class, method.Name) && (o == c.Subject || o.Has(graph.Receiver) || len(method.Params) == 1 && o.Has(graph.Escaped))
			if running != nil && o == c.Subject && method != running.To.Func && (closer || running.Label != "" && mentions(method, "."+running.Label)) {
				v.add(method, closer)
			}
			if closer && c.Origin().Has(graph.Decorates) && s.emptiesCache(method, c.Store.Site.Func.Name) {
				v.add(method, true)
			}
			// Only the subject can name its own bound method to have it removed.
			if o != c.Subject && !o.Has(graph.Receiver) && !closer && (!c.Origin().Rooted() || c.Edge(graph.Self) != nil && len(method.Params) > 1) {
				continue
			}
			if closer && o == c.Subject && c.Object(graph.Generator) != nil {
				v.suspect(fmt.Sprintf("`%s` may run the generator to its end", method.Name))
			}
			if other := sharer(c, o, s.engine.Summary(method)); other != nil {
				v.suspect(fmt.Sprintf("`%s` shares the container with a `%s`, which may empty it", method.Name, other.Def.Name))
			}
			for _, r := range s.engine.Summary(method).Releases {
				if r.Holder.Base().Has(graph.Receiver) && (r.Kind != graph.Calls || handled) && applies(c, o, r) || sameRoot(c, r) && counts(c, r, closer) || s.removesFromPeer(c, o, r) {
					v.add(method, closer && (len(method.Params) == 1 || o == c.Subject || strings.HasPrefix(method.Name, "__")))
				}
			}
		}
	}
	if running != nil && running.Label != "" && running.Label[0] != '_' {
		v.suspect(fmt.Sprintf("the loop ends once `%s` says so", running.Label))
	}
}

// emptiesCache recognises `self.lookup.cache_clear()` for the cached function of that name.
func (s *search) emptiesCache(method *lower.Func, cached string) (found bool) {
	method.Node.Walk(func(n *parser.Node) bool {
		found = found || n.Kind == parser.Attribute && n.Kids[0].Text == cached && s.engine.Models.Conventions.Removers.Match(n.Text)
		return !found
	})
	return found
}

// defersRemoval recognises `stack.callback(handle.remove)`.
func (s *search) defersRemoval(handle *graph.Object) bool {
	return slices.ContainsFunc(s.Objects, func(o *graph.Object) bool {
		return o.Shape == graph.BoundMethod && o.Target(graph.Self) == handle && s.engine.Models.Conventions.Removers.Match(o.Name) &&
			(o.Has(graph.Escaped) || s.HeldStrongly(o))
	})
}

// counts leaves out emptying a whole cache, which is for tests and reloads.
func counts(c *Chain, r graph.Release, closer bool) bool {
	return closer || r.Kind != graph.Clears || c.Key() == nil
}

// removesFromPeer recognises `self.bus.remove(...)` for a chain that was made
// through another name for the same object, such as a root or a parameter.
func (s *search) removesFromPeer(c *Chain, o *graph.Object, r graph.Release) bool {
	if o != c.Subject || r.Kind != graph.Removes || r.Label == "" || r.Label == graph.Items || r.Holder.Origin != graph.Loaded {
		return false
	}
	return c.Store.Role == graph.Hook && c.Store.Label == r.Label
}

// byModule asks the functions of the module that defines the chain's root.
func (s *search) byModule(c *Chain, v *verdict) {
	root := c.Origin()
	if v.released || root.Origin != graph.Root || c.Kind == Conditional {
		return
	}
	module := s.module
	if root.Var != nil {
		module = root.Var.Scope.Module
	}
	for _, f := range module.Funcs {
		if f == s.Func || slices.Contains(neverOrdinary, f.Name) || root.Var != nil && !mentions(f, root.Name) {
			continue
		}
		if c.Edge(graph.Self) != nil && len(f.Params) > 0 && root.Var != nil {
			continue
		}
		// A library's table is shared, so most releases from it are of something else.
		// Making an instance empties a slot too, but only to fill it again.
		usesClass := s.Func.Class != nil && c.Store.Role != graph.Slot && mentions(f, s.Func.Class.Name+"(")
		if root.Var == nil && (f.Class != nil || !usesClass && !s.engine.Models.Conventions.Removers.Match(f.Name)) {
			continue
		}
		for _, r := range s.engine.Summary(f).Releases {
			if sameRoot(c, r) && counts(c, r, false) {
				v.add(f, false)
			}
		}
	}
}

func mentions(f *lower.Func, name string) bool {
	return strings.Contains(f.Module().Text(f.Node), name)
}

// byClosures asks the functions that this one defines, such as an undo callback.
func (s *search) byClosures(c *Chain, v *verdict) {
	for _, o := range s.Objects {
		if v.released || o.Shape != graph.Closure || o.Origin != graph.Made || o.Site.Inner != nil {
			continue
		}
		for _, r := range s.engine.Summary(o.Func).Releases {
			base := r.Holder.Base()
			if base.Origin != graph.Captured {
				continue
			}
			if r.Label == graph.Cell && slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool { return e.Role == graph.Capture && e.Label == base.Name }) {
				v.add(o.Func, true)
			}
			for _, e := range o.Scan() {
				if e.Role == graph.Capture && e.Label == base.Name && applies(c, e.To, r) {
					v.add(o.Func, false)
				}
			}
		}
	}
}
