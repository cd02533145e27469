package growth

import (
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
)

const bytearray = "builtins.bytearray"

// callBuiltin returns nil unless the function is one of the language's own that says something about sizes or keys.
func (r *run) callBuiltin(name string, c call) *value {
	first := c.find(0, "").value
	if r.lists.Ranges.Match(name) {
		return r.counted(c)
	}
	switch name {
	case "collections.deque":
		return r.deque(c)
	case "dataclasses.field":
		if factory := c.find(-1, "default_factory").value; factory != nil {
			return r.invoke(factory, call{op: c.op})
		}
	}
	if first == nil {
		return nil
	}
	switch strings.TrimPrefix(name, "builtins.") {
	case "len":
		size := r.plain(c.op, isNumber|isSize)
		if size.subject = first; first.static.Is(model.Mapping) && r.repeat != nil && first.born < r.repeat.start {
			size.variety = r.novelty("the table's size")
		}
		if r.method(first, "__len__") != nil {
			return r.callMethod(first, "__len__", call{op: c.op})
		}
		return size
	case "id":
		id := r.plain(c.op, isNumber)
		id.variety = &variety{what: "`id()`", born: first.born}
		return id
	case "hasattr":
		if name := c.find(1, "").value; name.is(isText) {
			r.attribute(first, name.text, c.op)
		}
		return r.plain(c.op, isNumber)
	case "next":
		return r.next(first, c)
	case "sum", "abs", "min", "max":
		for _, arg := range c.args {
			r.readAll(arg.value)
		}
		return r.derive(c.op, c.values()...)
	case "float", "int", "round":
		return r.spelled(r.plain(c.op, isNumber), first)
	case "bool", "isinstance", "callable":
		return r.plain(c.op, isNumber)
	}
	return nil
}

func (r *run) deque(c call) *value {
	v := r.make(r.Named("collections.deque"), c.op).with(isMade)
	if items := c.find(0, "iterable").value; items != nil {
		v.added = []*value{r.element(items, c.op)}
	}
	switch limit := c.find(1, "maxlen").value; {
	case limit == nil || limit.is(isNone):
	case limit.is(hasCount):
		v.limit = limit.count
	default:
		v.limit = unknownLimit
	}
	return v
}

func (r *run) next(iterator *value, c call) *value {
	if iterator.is(isNumber) {
		count := r.plain(c.op, isNumber) // of itertools.count()
		count.variety = r.novelty("a counter")
		return count
	}
	return r.element(iterator, c.op)
}

// namedTuple calls a class that namedtuple has made.
func (r *run) namedTuple(class *value, c call) *value {
	var fields []string
	for _, names := range class.after[min(1, len(class.after)):] {
		for _, name := range append(names.held(), names) {
			fields = append(fields, strings.Fields(strings.ReplaceAll(name.text, ",", " "))...)
		}
	}
	tuple := r.make(r.Literal(ir.Tuple), c.op).with(isMade)
	for i, arg := range c.args {
		if tuple.parts = append(tuple.parts, arg); arg.name != "" {
			r.put(r.field(tuple, arg.name), arg.value)
		} else if i < len(fields) {
			r.put(r.field(tuple, fields[i]), arg.value)
		}
	}
	return r.spelled(tuple, c.values()...)
}
