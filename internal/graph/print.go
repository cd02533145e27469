package graph

import "fmt"

var (
	originNames = map[Origin]string{Made: "made", Param: "param", Captured: "captured", Loaded: "loaded", Root: "root", Fixed: "fixed"}
	shapeNames  = map[Shape]string{
		Other: "object", BoundMethod: "bound-method", Closure: "closure", Generator: "generator", Class: "class", Exception: "exception",
		Frame: "frame", Locals: "locals", Attributes: "attributes", Super: "super", Variables: "variables",
	}
	roleNames = map[Role]string{
		Attribute: "attribute", Item: "item", Key: "key", Hook: "hook", Slot: "slot", CacheKey: "cache-key", Part: "part", Wrapped: "wrapped",
		Argument: "argument", Target: "target", Running: "running", Finalizer: "finalizer", Self: "self", Capture: "capture",
		InstanceOf: "instance-of", Traceback: "traceback", Local: "local", Caller: "caller", GradFn: "grad-fn", Derived: "derived",
		Referent: "referent", WeakMethod: "weak-method", Variable: "variable",
	}
	factNames = map[Fact]string{
		Receiver: "receiver", IsClass: "class", NewClass: "new-class", Callable: "callable", Used: "used", Textual: "textual", IsTensor: "tensor",
		HasGraph: "has-graph", Detached: "detached", Dirty: "dirty", Output: "output",
		Weakened: "weakened", Unbound: "unbound", Escaped: "escaped", Named: "named", Served: "served", Pending: "pending", Empty: "empty",
		Bounded: "bounded", Consulted: "consulted", Shared: "shared", Decorates: "decorates", Pinned: "pinned", Guarded: "guarded",
		Dropped: "dropped", Overflow: "overflow", Bulk: "bulk", TakesFirst: "takes-first", IsItem: "item",
	}
	releaseNames = map[ReleaseKind]string{Removes: "removes", Clears: "clears", Replaces: "replaces", Calls: "calls", Evicts: "evicts"}
)

func (o *Object) String() string {
	text := fmt.Sprintf("#%d %s %s %q", o.ID, originNames[o.Origin], shapeNames[o.Shape], o.Name)
	for fact := Fact(1); fact != 0; fact <<= 1 {
		if o.Has(fact) {
			text += " +" + factNames[fact]
		}
	}
	return text
}

func (e *Edge) String() string {
	start, _ := e.Site.Op.Span()
	line, _ := e.Site.Func.Module().Text().Position(start)
	text := fmt.Sprintf("line %d: (%v) %s %q (%v)", line, e.From, roleNames[e.Role], e.Label, e.To)
	for _, flag := range []struct {
		set  bool
		name string
	}{
		{e.Strength == Unknown, "unknown"}, {e.Strength == Weak, "weak"}, {e.Loaded, "loaded"}, {e.Initial, "initial"},
		{e.Hidden, "hidden"}, {e.Dead, "dead"}, {e.Settled, "settled"}, {e.While != nil, "conditional"}, {e.Handle != nil, "handle"},
	} {
		if flag.set {
			text += " " + flag.name
		}
	}
	return text
}

func (r Release) String() string {
	return fmt.Sprintf("%s %q of %q from (%v)", releaseNames[r.Kind], r.Label, r.Path, r.Base)
}
