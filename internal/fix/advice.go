package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/parser"
)

// The forms in this file are sentences. Some are an alternative worth reading
// beside any code; the others speak only where no code could be shown.

func (d *draft) place() string { return retention.Place(d.Store) }

// callback returns the name of the callable that holds the subject.
func (d *draft) callback() string {
	binding := d.Binding()
	switch {
	case binding == nil:
		return "the callback"
	case name(binding.From) == "lambda":
		return "the lambda"
	}
	return "`" + name(binding.From) + "`"
}

// obstacle says what stands in the way of a weak reference to the subject, as the end of a sentence.
func (d *draft) obstacle() string {
	if class := classOf(d.Subject); lacksSlot(class, "__weakref__") {
		return "; a weak reference needs a `__weakref__` slot in `" + class.Def.Name + "`"
	}
	return ""
}

func hookAdvice(d *draft) bool {
	switch subject := name(d.Subject); {
	case d.thread() != nil:
		return attributeAdvice(d)
	case d.holderOutlives():
		return d.say("take %s out of %s when `%s` is done, in a `close` or `__exit__` and not in `__del__`%s", d.callback(), d.place(), subject, d.obstacle())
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
	case d.thread() != nil:
		return d.say("make the thread only when it is started, and set %s to `None` once %s has run or is cancelled", retention.Place(d.Edges[0]), d.callback())
	case binding != nil && binding.From.Shape == graph.Generator:
		return closureAdvice(d)
	default:
		return d.fallback && d.say("keep the plain function in %s instead of %s, and pass `%s` to it at each call%s", d.place(), d.callback(), subject, d.obstacle())
	}
}

func closureAdvice(d *draft) bool {
	binding, subject := d.Binding(), name(d.Subject)
	switch {
	case binding.From.Shape == graph.Generator:
		return d.say("let `%s` run over the data that it needs, read from `%s` beforehand, so that it does not mention `%[2]s`", name(binding.From), subject)
	case d.Store.From == d.Subject && d.Store.To == binding.From && d.Store.Role == graph.Attribute && d.Store.Label != "" && d.Subject.Has(graph.Receiver):
		return d.say("make `%s` a method of `%s` instead of storing a closure", d.Store.Label, retention.Title(d.Subject))
	}
	return d.fallback && d.say("give %s the values that it needs from `%s` instead of `%[2]s` itself, or clear %s when it is no longer needed%s",
		d.callback(), subject, d.place(), d.obstacle())
}

func recursionAdvice(d *draft) bool {
	var group, data []string
	for _, e := range d.Edges {
		if e.Role == graph.Capture {
			group = append(group, e.Label)
		}
	}
	function := strings.Join(group, "` and `")
	for _, e := range retention.CapturedData(d.Graph, d.Subject) {
		if label := "`" + strings.TrimSuffix(e.Label, "=") + "`"; e.Role == graph.Capture && !slices.Contains(data, label) {
			data = append(data, label)
		}
	}
	if len(data) == 0 {
		data = []string{"what it captures"}
	}
	if d.Subject.Has(graph.Escaped) {
		return d.say("make `%s` a method of a small class whose instance holds %s, so that it need not name itself through a cell", function, strings.Join(data, ", "))
	}
	return d.say("move `%s` out of `%s`, and pass %s in the calls", function, d.Graph.Func.Name, strings.Join(data, ", "))
}

func classKeyAdvice(d *draft) bool {
	switch cache, class := name(d.Origin()), name(d.Subject); {
	case !d.fallback:
		return false
	case d.entriesHoldKey():
		return d.say("keep the value on `%s` itself and look it up in `vars(%[1]s)`; it refers to the class, so weak keys in `%s` would free nothing", class, cache)
	case manyClasses(d.Subject) || d.Key().To != d.Subject:
		return d.say("put `weakref.ref` of each class in the key of `%s` instead of `%s`, and bound the cache so that dead keys leave; no value may refer to a class in its key", cache, class)
	default:
		return d.say("in place of `%s`, keep the results in a `weakref.WeakKeyDictionary` keyed by `%s`, if none of them refers to that class", cache, class)
	}
}

func instanceCacheAdvice(d *draft) bool {
	switch cache, subject := name(d.Origin()), name(d.Subject); {
	case !d.fallback:
		return false
	case d.Object(graph.BoundMethod) != nil:
		return d.say("key `%s` by `%s.__func__`, which does not hold `%s`", cache, name(d.Object(graph.BoundMethod)), subject)
	case d.Subject.Has(graph.Receiver):
		return d.say("keep the results in a dict that each `%s` makes in `__init__`, keyed without `%s`, instead of in `%s`", retention.Title(d.Subject), subject, cache)
	default:
		return d.say("key `%s` by the plain values that it needs from `%s`, such as a name or a code object", cache, subject)
	}
}

func contextAdvice(d *draft) bool {
	place, subject := d.place(), name(d.Subject)
	if target, _ := assignment(d.Site.Statement); target.Is(parser.Attribute) && target.Kids[0].Kind == parser.Name {
		place = "`" + target.Kids[0].Text + "." + target.Text + "`"
	}
	switch {
	case !d.fallback:
		return false
	case d.Kind == retention.Cycle:
		return d.say("keep the result detached in %s, or put in %s only the values that `backward` reads", retention.Place(d.Edges[0]), place)
	case !d.Subject.Has(graph.IsTensor|graph.Output) || classOf(d.Store.To) != nil || d.Store.To.Origin == graph.Param && d.Store.To != d.Subject:
		return d.say("put in %s only the values that `backward` reads from `%s`, and pass tensors to `save_for_backward`", place, name(d.Store.To))
	}
	return d.say("pass `%s` to the one `save_for_backward` call instead of keeping it in %s, and read it from `saved_tensors` in `%s`", subject, place, resolve.Backward)
}

func tensorHookAdvice(d *draft) bool {
	hook := retention.Place(d.Edge(graph.Hook))
	if d.fallback && d.Subject.Has(graph.IsTensor) {
		return d.say("give %s `%s.detach()`, taken outside the hook, instead of `%[2]s`, or call `remove()` on the hook's handle after `backward()`", d.callback(), name(d.Subject))
	}
	return d.say("keep the handle of the hook in %s, and call its `remove()` once the hook is no longer needed", hook)
}

func accumulationAdvice(d *draft) bool {
	return d.fallback && d.say("call `.detach()` or `.item()` on `%s` before it goes into %s, or reset that after each `backward()`", name(d.Subject), d.place())
}

func weakValueAdvice(d *draft) bool {
	switch subject := name(d.Subject); {
	case !d.fallback:
		return false
	case d.Kind != retention.Conditional:
		return d.say("give the weak reference a callback that does not hold `%s`: pass it only the values that it needs", subject)
	case d.Edge(graph.InstanceOf) != nil:
		return d.say("keep the instance on `%s` itself and look it up in `vars(%[1]s)`, instead of in %s: an instance always holds its class", subject, d.place())
	default:
		return d.say("let `%s` hold `%s` through a weak reference, or keep it on `%[2]s` instead of in %s", name(d.Store.To), subject, d.place())
	}
}

func finalizerAdvice(d *draft) bool {
	subject := name(d.Subject)
	if d.Store.To == d.Subject {
		return d.fallback && d.say("pass the finalizer the attributes of `%s` that it needs, and not `%[1]s` itself", subject)
	}
	return d.fallback && d.say("in place of %s, give the finalizer a plain function and the resources to release, none of which may hold `%s`", d.callback(), subject)
}

func deadReferenceAdvice(d *draft) bool {
	switch subject := name(d.Subject); {
	case !d.fallback:
		return false
	case d.Kind == retention.UnreadReference:
		return d.say("in place of `%s`, register a function that calls the reference and then, unless that gave `None`, its result", subject)
	case d.Subject.Shape == graph.BoundMethod && d.Subject.Func != nil:
		return d.say("keep `weakref.WeakMethod(%s)` in an ordinary container or attribute, and call it to get the method", subject)
	default:
		return d.say("hold `%s` strongly, or keep it in an attribute of whatever should decide how long it lives", subject)
	}
}

func registryAdvice(d *draft) bool {
	subject := name(d.Subject)
	if d.Subject.Has(graph.IsClass) {
		return d.fallback && d.say("keep `weakref.ref(%s)` in %s and skip the dead entries, or leave out classes that are made at run time", subject, d.place())
	}
	if d.fallback && referable(d.Subject) {
		return d.say("take `%s` out of %s in a `close` or `__exit__`, or keep `weakref.ref(%[1]s)` there if something else owns it", subject, d.place())
	}
	return d.say("take `%s` out of %s in a `close` or `__exit__`, and not in `__del__`%s", subject, d.place(), d.obstacle())
}

func exceptionAdvice(d *draft) bool {
	switch {
	case !d.fallback:
		return false
	case d.Origin().Shape == graph.Frame && d.Edges[0].Role == graph.Local && d.Edges[0].To.Origin != graph.Param:
		return d.say("copy what is needed out of `%s`, and set it to `None` in a `finally` before `%s` returns", d.Edges[0].Label, d.Graph.Func.Name)
	case d.Edge(graph.Traceback) == nil:
		return d.say("keep in %s only the values that are needed, and not the frame or all its variables", d.place())
	}
	holder := d.Edges[0]
	if i := slices.IndexFunc(d.Edges, func(e *graph.Edge) bool { return e.To.Shape == graph.Exception }); i >= 0 && d.Edges[i].Role != graph.Local {
		holder = d.Edges[i]
	} else if holder.Role == graph.Local && len(d.Edges) > 1 {
		holder = d.Edges[1]
	}
	return d.say("take the exception out of %s once it has been handled, or keep only its type and message there", retention.Place(holder))
}

func backReferenceAdvice(d *draft) bool {
	subject, last := name(d.Subject), d.Edges[len(d.Edges)-1]
	switch {
	case len(d.Edges) == 1:
		return d.say("compute %s on access, with a property or `__getattr__`, instead of storing `%s` in it", d.place(), subject)
	case d.fallback && referable(d.Subject):
		return d.say("give `%s` only the data that it needs, or let it keep `weakref.ref(%s)` behind a property if something else keeps `%[2]s` alive", name(last.From), subject)
	}
	return d.say("give `%s` only the data that it needs instead of `%s`%s", name(last.From), subject, d.obstacle())
}

func localClassAdvice(d *draft) bool {
	return d.say("define `%s` once, outside `%s`, and pass `%s` to its instance or as an argument", name(d.Origin()), d.Graph.Func.Name, name(d.Subject))
}
