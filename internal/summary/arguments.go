package summary

import (
	"slices"
	"strconv"

	"unleak/internal/graph"
	"unleak/internal/ir"
)

// argument is one argument of a call.
type argument struct {
	values values
	node   ir.Op
	// name is its keyword; star and keywords mark *args and **kwargs.
	name           string
	star, keywords bool
}

func (a argument) positional() bool { return a.name == "" && !a.keywords }

type call struct {
	node ir.Op
	args []argument
	// awaited runs a coroutine to its end, and entered the generator of a context manager.
	awaited, entered bool
	// iterated is set when a loop goes over the result.
	iterated bool
}

// implicit returns a call that the code at n makes without spelling it out.
func (w *contents) implicit(n ir.Op, args ...argument) call {
	return call{node: n, args: append(w.argSlab.Take(len(args))[:0], args...), awaited: true}
}

// prepend returns the call with arguments put in front.
func (w *contents) prepend(c call, args ...argument) call {
	c.args = append(append(w.argSlab.Take(len(args) + len(c.args))[:0], args...), c.args...)
	return c
}

func (w *contents) escape(c call) {
	for _, arg := range c.args {
		mark(arg.values, graph.Escaped)
	}
}

func (w *contents) callUnknown(c call) values {
	w.escape(c)
	return w.unknown(c.node)
}

// argumentFor returns the argument at a position or under a keyword. A negative
// position or an empty keyword rules that way out.
func (w *contents) argumentFor(c call, position int, keyword string) argument {
	var spread values
	seen := 0
	for _, arg := range c.args {
		switch {
		case arg.name != "":
			if arg.name == keyword {
				return arg
			}
		case arg.keywords:
			if keyword != "" {
				spread = w.union(spread, w.pickEach(arg.values, strconv.Quote(keyword), c.node))
			}
		case position < 0:
		case arg.star:
			spread = w.union(spread, w.pickEach(arg.values, strconv.Itoa(position-seen), c.node))
			position = -1
		case seen == position:
			return arg
		default:
			seen++
		}
	}
	return argument{values: spread}
}

func (w *contents) pickEach(containers values, label string, n ir.Op) values {
	var picked values
	for _, o := range containers {
		if o.Origin != graph.Made || len(o.Out) > 0 {
			picked = w.union(picked, w.pick(o, label, n))
		}
	}
	return picked
}

// parameter returns what the call passes for the parameter of f at index.
func (w *contents) parameter(f *ir.Func, index int, c call) argument {
	params := f.Params
	switch param := params[index]; {
	case param.Has(ir.VarArgs):
		return w.packPositional(c, index)
	case param.Has(ir.VarKeywords):
		return w.packKeywords(c, params)
	case param.Has(ir.KeywordOnly):
		return w.argumentFor(c, -1, param.Name)
	case param.Has(ir.PositionalOnly):
		return w.argumentFor(c, index, "")
	default:
		return w.argumentFor(c, index, param.Name)
	}
}

// packed returns what the call passes for one item of *args or **kwargs.
func (w *contents) packed(pack *ir.Var, label string, c call) values {
	if pack.Has(ir.VarKeywords) {
		name := attributeName(label)
		if own := pack.Scope.Own(name); name == "" || own != nil && slices.Contains(pack.Scope.Func.Params, own) {
			return nil
		}
		return w.argumentFor(c, -1, name).values
	}
	position, err := strconv.Atoi(label)
	if err != nil {
		return nil
	}
	return w.argumentFor(c, int(pack.Slot)+position, "").values
}

// areSeveral reports whether the objects are alternatives. `args[0]` and `kwargs["first"]` are one argument, however it is passed.
func areSeveral(vs values) bool {
	from := func(o *graph.Object, pack ir.Flags) bool { return o.Origin == graph.Loaded && o.Base().Var.Has(pack) }
	return len(vs) > 2 || len(vs) == 2 && (!from(vs[0], ir.VarArgs) || !from(vs[1], ir.VarKeywords))
}

// packPositional makes the tuple of the positional arguments after the first skip.
func (w *contents) packPositional(c call, skip int) argument {
	packed := argument{values: w.one(w.made(w.Literal(ir.Tuple), c.node))}
	position := -skip
	for _, arg := range c.args {
		switch {
		case arg.star:
			w.contain(packed.values[0], w.allItems(arg.values, c.node), graph.Item, anyItem, arg.node)
		case arg.positional():
			if position >= 0 {
				w.contain(packed.values[0], arg.values, graph.Item, strconv.Itoa(position), arg.node)
			}
			position++
		}
	}
	return packed
}

// packAll makes the tuple of all the arguments. One that has a keyword is at a position that is not known.
func (w *contents) packAll(c call) values {
	tuple := w.packPositional(c, 0).values
	for _, arg := range c.args {
		if arg.name != "" {
			w.contain(tuple[0], arg.values, graph.Item, "", arg.node)
		}
	}
	return tuple
}

// packKeywords makes the dict of the keyword arguments that params do not name.
func (w *contents) packKeywords(c call, params []*ir.Var) argument {
	packed := argument{values: w.one(w.made(w.Literal(ir.Dict), c.node))}
	for _, arg := range c.args {
		switch {
		case arg.keywords:
			w.contain(packed.values[0], w.allItems(arg.values, c.node), graph.Item, "", arg.node)
		case arg.name != "" && !slices.ContainsFunc(params, func(p *ir.Var) bool { return p.Name == arg.name }):
			w.contain(packed.values[0], arg.values, graph.Item, strconv.Quote(arg.name), arg.node)
		}
	}
	return packed
}

// hasSharedDefault reports whether all the calls that leave the parameter out get one container:
//
//	def remember(job, seen=[]): seen.append(job)
func hasSharedDefault(param *ir.Var) bool {
	return param.Scope.Func.Outer() == nil && param.Bindings[0].Value().Display() != ir.Absent
}

func (w *contents) sharedDefault(param *ir.Var, n ir.Op) *graph.Object {
	return w.root(param, param.Name, w.Literal(param.Bindings[0].Value().Display()), n)
}
