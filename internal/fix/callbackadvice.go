package fix

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/retention"
	"unleak/internal/usage"
)

// This file has the sentences for a callback that holds its object. What works depends on who owns whom.

// fieldsRead returns the attributes of the subject that the chain's callback reads, if it needs nothing else of it.
func (d *draft) fieldsRead() (fields []string) {
	for _, field := range d.subject().FieldsRead() {
		fields = append(fields, name(d.Subject)+"."+field)
	}
	return fields
}

// threadToo says that a thread or task of the function holds the subject besides the chain, as the end of a sentence.
func (d *draft) threadToo() string {
	if d.subject().HasOtherThread() {
		return "; its thread holds it too, and has to end there"
	}
	return ""
}

// releaseAdvice comes before any code where the library has a call that undoes the registration.
func releaseAdvice(d *draft) bool {
	undo := d.Engine.Models.Releaser(name(d.Store.From))
	if undo == "" || d.Store.From.Origin != graph.Root || d.Store.From.Var != nil || d.Binding() == nil {
		return false
	}
	if callback := d.Store.To; callback.Shape == graph.BoundMethod && callback.Func != nil && callback.Name != "" {
		return d.say("call `%s(%s)` in `%s`, and call that method once `%s` is done with, which `__del__` cannot do%s", undo, name(callback), callback.Name, name(d.Subject), d.threadToo())
	}
	return d.say("keep %s, and pass it to `%s` once `%s` is done with, which `__del__` cannot do%s", d.callback(), undo, name(d.Subject), d.threadToo())
}

// ownedByHolder advises on a cycle where the callback is meant to keep its object: the links back must be the weak ones.
func ownedByHolder(d *draft) bool {
	if d.Kind != retention.Cycle || d.Subject.Origin != graph.Made || !d.subject().HolderOutlives() {
		return false
	}
	var links []string
	for _, e := range d.Subject.Out {
		if link := name(d.Subject) + "." + e.Label; e.Role == graph.Attribute && usage.Reaches(e, d.Store.From) && !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return len(links) > 0 && d.say("leave %s as it is, since it may be all that keeps %s, and make the way back weak: %s, with `weakref.ref`, or `WeakMethod` for a method",
		d.place(), someone(d.Subject), listed(links))
}

// passFields advises on a closure that needs only some attributes of its owner.
func passFields(d *draft) bool {
	fields := d.fieldsRead()
	return d.fallback && len(fields) > 0 && d.Binding().Role == graph.Capture && d.Binding().From.Shape == graph.Closure &&
		d.say("read %s into variables outside %s, so that it does not mention `%s`, if no other value is assigned later", listed(fields), d.callback(), name(d.Subject))
}

// overrideAdvice is for a callable that takes the place of a method, which callers will not pass the object to.
func overrideAdvice(d *draft) bool {
	if !d.fallback || d.Store.From != d.Subject || d.Store.Role != graph.Attribute || d.Store.Label == "" {
		return false
	}
	label, site := d.Store.Label, d.Store.Site.Innermost()
	wraps := site.Value.Is(ir.Call) && site.Value.Contains(func(op ir.Op) bool { return op.Is(ir.Attr) && op.Name() == label })
	switch bound := d.Object(graph.BoundMethod); {
	case d.Subject.Has(graph.Receiver) && wraps:
		return d.say("wrap `%s` on the class instead of on each `%s`: a decorator, applied in `__init_subclass__` if subclasses override it, gets `%s` as an argument and holds none",
			label, retention.Title(d.Subject), name(d.Subject))
	case wraps || d.subject().StandsInForMethod() || bound == d.Store.To && bound.Site.Innermost().Op.Is(ir.Call):
		if d.Subject.Has(graph.Receiver) {
			return d.say("store the plain function under another name, and let a method `%s` of `%s` call it with `%s`", label, retention.Title(d.Subject), name(d.Subject))
		}
		return d.say("override `%s` in a subclass and assign that to `%s.__class__`, or hold %s through the `%s` of `unleak rule bound-method-hook`",
			label, name(d.Subject), d.callback(), weakCallbackName)
	}
	return false
}

func hookAdvice(d *draft) bool {
	switch subject := name(d.Subject); {
	case d.subject().Thread() != nil:
		return attributeAdvice(d)
	case ownedByHolder(d):
		return true
	case releaseAdvice(&draft{Chain: d.Chain, source: d.source}):
		return false // said already
	case d.subject().HolderOutlives() && d.Graph.Func.IsBody():
		return d.say("take %s out of %s before `%s` is dropped", d.callback(), d.place(), subject)
	case d.subject().HolderOutlives():
		return d.say("take %s out of %s when `%s` is done, in a `close` or `__exit__` and not in `__del__`%s%s", d.callback(), d.place(), subject, d.threadToo(), d.obstacle())
	case d.Binding() == nil:
		return d.say("register a function that gets `%s` from a `weakref.ref` made outside it, and do not let the hook be bound to `%[1]s`%s", subject, d.obstacle())
	default:
		return d.fallback && d.say("in place of %s, register a function that is given only the data it needs and not `%s`, or remove it in a `close` method%s",
			d.callback(), subject, d.obstacle())
	}
}

func attributeAdvice(d *draft) bool {
	switch subject, binding := name(d.Subject), d.Binding(); {
	case d.Edge(graph.Running) != nil:
		return d.say("in place of %s, run a plain function that takes `weakref.ref(%s)`, holds the object only during one turn of its loop, and returns once it is gone%s",
			d.callback(), subject, d.obstacle())
	case d.subject().Thread() != nil:
		return d.say("make the thread only when it is started, and set %s to `None` once %s has run or is cancelled", retention.Place(d.Edges[0]), d.callback())
	case binding != nil && binding.From.Shape == graph.Generator:
		return closureAdvice(d)
	case ownedByHolder(d) || overrideAdvice(d):
		return true
	case d.subject().HolderOutlives():
		return d.say("put back what was in %s when `%s` is done, in a `close` or `__exit__` and not in `__del__`", d.place(), subject)
	default:
		return d.fallback && d.say("keep the plain function in %s instead of %s, and pass `%s` to it at each call%s", d.place(), d.callback(), subject, d.obstacle())
	}
}

func closureAdvice(d *draft) bool {
	binding, subject := d.Binding(), name(d.Subject)
	switch {
	case binding.From.Shape == graph.Generator:
		return d.say("let `%s` run over the data that it needs, read from `%s` beforehand, so that it does not mention `%[2]s`", name(binding.From), subject)
	case ownedByHolder(d) || overrideAdvice(d):
		return true
	case d.Store.From == d.Subject && d.Store.To == binding.From && d.Store.Role == graph.Attribute && d.Store.Label != "" && d.Subject.Has(graph.Receiver):
		return d.say("make `%s` a method of `%s` instead of storing a closure", d.Store.Label, retention.Title(d.Subject))
	}
	return passFields(d) || d.fallback && d.say("give %s the values that it needs from `%s` instead of `%[2]s` itself, or clear %s when it is no longer needed%s",
		d.callback(), subject, d.place(), d.obstacle())
}
