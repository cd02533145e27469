package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/internal/usage"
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
	case binding.From.Shape == graph.BoundMethod && (strings.Contains(name(binding.From), gap) || "`"+name(binding.From)+"`" == d.place()):
		return "the bound method"
	}
	return "`" + name(binding.From) + "`"
}

// obstacle says what stands in the way of a weak reference to the subject, as the end of a sentence.
func (d *draft) obstacle() string {
	if class := usage.ClassOf(d.Subject); usage.LacksSlot(class, "__weakref__") {
		return "; a weak reference needs a `__weakref__` slot in `" + class.Def.Name + "`"
	}
	return ""
}

// listed returns names as a sentence has them.
func listed(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return "`" + strings.Join(names, "") + "`"
	}
	return "`" + strings.Join(names[:last], "`, `") + "` and `" + names[last] + "`"
}

func recursionAdvice(d *draft) bool {
	var group, data []string
	assigns := false
	for _, e := range d.Edges {
		if e.Role == graph.Capture && !slices.Contains(group, e.Label) {
			group = append(group, e.Label)
		}
	}
	for _, e := range d.Edges {
		if e.Role != graph.Capture || e.From.Func == nil {
			continue
		}
		for _, v := range e.From.Func.Free {
			if !slices.Contains(group, v.Name) && !slices.Contains(data, v.Name) {
				data = append(data, v.Name)
			}
			if !slices.Contains(group, v.Name) && slices.ContainsFunc(v.Bindings, func(b ir.Binding) bool { return b.Kind != ir.Parameter && b.Scope.Func.Op.Within(e.From.Func.Op) }) {
				assigns = true
			}
		}
	}
	switch {
	case len(data) == 0:
		return d.say("define %s once, outside `%s`, since it uses nothing from there", listed(group), d.Graph.Func.Name)
	case d.Subject.Has(graph.Escaped) || assigns:
		return d.say("make %s a method of a small class whose instance holds %s, so that it need not name itself through a cell", listed(group), listed(data))
	}
	return d.say("move %s out of `%s`, and pass %s in the calls", listed(group), d.Graph.Func.Name, listed(data))
}

func classKeyAdvice(d *draft) bool {
	switch cache, class := name(d.Origin()), name(d.Subject); {
	case !d.fallback:
		return false
	case d.subject().EntriesHoldKey():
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
	case d.Subject.Has(graph.Callable) || d.Subject.IsDeclaredCallback():
		return d.say("keep in `%s` only what follows from `%s.__code__`, in a function that takes that, and work out on each call what depends on its closure or its object", cache, subject)
	default:
		return d.say("key `%s` by the plain values that it needs from `%s`, such as a name, and keep no result that refers to it", cache, subject)
	}
}

func contextAdvice(d *draft) bool {
	place, subject := d.place(), name(d.Subject)
	if target, _ := assignment(d.statement(d.Site.Statement)); target.Is(parser.Attribute) && target.Kids[0].Kind == parser.Name {
		place = "`" + target.Kids[0].Text + "." + target.Text + "`"
	}
	switch {
	case !d.fallback:
		return false
	case d.Kind == retention.Cycle:
		return d.say("keep the result detached in %s, or put in %s only the values that `backward` reads", retention.Place(d.Edges[0]), place)
	case !d.Subject.Has(graph.IsTensor|graph.Output) || usage.ClassOf(d.Store.To) != nil || d.Store.To.Origin == graph.Param && d.Store.To != d.Subject:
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
	resources := "the resources to release"
	if fields := d.fieldsRead(); len(fields) > 0 {
		resources = listed(fields) + " as its arguments"
	}
	return d.fallback && d.say("in place of %s, give the finalizer a plain function and %s, none of which may hold `%s`", d.callback(), resources, subject)
}

func deadReferenceAdvice(d *draft) bool {
	switch subject := name(d.Subject); {
	case !d.fallback:
		return false
	case d.Store.Role == graph.Hook:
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
	if d.fallback && d.program.Referable(d.Subject) {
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
	case d.Store.Role == graph.Traceback && d.Kind == retention.Rooted:
		return d.say("raise a new exception each time instead of %s", d.place())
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
	last := d.Edges[len(d.Edges)-1]
	subject, holder := someone(d.Subject), someone(last.From)
	switch class := usage.ClassOf(d.Subject); {
	case len(d.Edges) == 1:
		return d.say("compute %s on access, with a property or `__getattr__`, instead of storing %s in it", d.place(), subject)
	case len(d.Edges) == 2 && class != nil && class.Same(usage.ClassOf(last.From)) && last.Role == graph.Attribute && d.Edges[0].Role == graph.Attribute && last.Label != "" && d.Edges[0].Label != "":
		links := listed(slices.Compact([]string{d.Edges[0].Label, last.Label}))
		return d.say("where the linked `%s` objects are dropped or replaced, walk them and unlink %s; or let the links of one direction be a `weakref.ref`, which pickling must then undo",
			class.Def.Name, links)
	case d.fallback && d.program.Referable(d.Subject) && last.Role == graph.Attribute && last.Label != "":
		return d.say("give %s only the data that it needs, or let its `%s` be a `weakref.ref` behind a property if something else keeps %s alive", holder, last.Label, subject)
	}
	return d.say("give %s only the data that it needs instead of %s%s", holder, subject, d.obstacle())
}

// someone returns the name of an object, or its class where it has only the call that makes it.
func someone(o *graph.Object) string {
	if class := usage.ClassOf(o); class != nil && strings.Contains(name(o), gap) {
		return "the `" + class.Def.Name + "`"
	}
	return "`" + name(o) + "`"
}

func localClassAdvice(d *draft) bool {
	return d.say("define `%s` once, outside `%s`, and pass `%s` to the methods that need it; an instance that stores it must let go once they have run",
		name(d.Origin()), d.Graph.Func.Name, name(d.Subject))
}
