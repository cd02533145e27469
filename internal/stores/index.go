// Package stores finds the lines that add to a holder which snapshots have named. It lists every store and
// library call of some modules with the access paths that it may be made on, and lays those over the holder's
// path. The snapshot has the classes that the source may not show, and what the holder has been given.
package stores

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
	"unleak/internal/summary"
)

// kind says what a store does to its target.
type kind uint8

const (
	// entry gives a container an item.
	entry kind = iota
	// carry replaces a value by one made from it, as `total = total + loss` does.
	carry
	// fill assigns a comprehension, and replacement any other value.
	fill
	replacement
	// handover calls code that is out of sight, which may keep its arguments.
	handover
	// construction makes an instance of a class of the project.
	construction
	// decoration wraps the function that is its target, as a cache does.
	decoration
	// comprehension has no target until it is finished.
	comprehension
)

// site is an operation, with the function that runs it.
type site struct {
	op     ir.Op
	in     *ir.Func
	inLoop bool
}

type store struct {
	site
	kind kind
	// target is absent for a call of a library's function. values are what is stored or passed.
	target ir.Op
	values []ir.Op
}

// Index has the stores of some modules. It is not safe for concurrent use.
type Index struct {
	*summary.Engine
	// files has each module's file as snapshots name it.
	files  map[*ir.Module]string
	stores []store
	// origins has the expressions whose object a variable may be, and callers the calls of each function.
	origins map[*ir.Var][]origin
	callers map[*ir.Func][]site
	methods map[string][]*ir.Func
	// assignedTo has the names that the result of a call is given.
	assignedTo map[ir.Op][]string

	known    map[any][]place
	repeated map[*ir.Func]bool
	holds    map[*ir.Func]map[ir.Op][]string
}

// origin is an expression, or one of its items. call is set if it is an argument.
type origin struct {
	op   ir.Op
	item bool
	call site
}

// New lists the stores of the modules. files has the name of each in snapshots.
func New(engine *summary.Engine, modules []*ir.Module, files map[*ir.Module]string) *Index {
	x := &Index{
		Engine: engine, files: files, origins: map[*ir.Var][]origin{}, callers: map[*ir.Func][]site{}, methods: map[string][]*ir.Func{},
		assignedTo: map[ir.Op][]string{}, known: map[any][]place{}, repeated: map[*ir.Func]bool{}, holds: map[*ir.Func]map[ir.Op][]string{},
	}
	for _, m := range modules {
		for _, f := range m.Funcs {
			if f.Class != nil {
				x.methods[f.Name] = append(x.methods[f.Name], f)
			}
		}
	}
	for _, m := range modules {
		for _, f := range m.Funcs {
			x.walk(site{op: f.Code(), in: f})
			for _, decorator := range f.Decorators() {
				x.stores = append(x.stores, store{site: site{decorator, f, true}, kind: decoration})
			}
		}
	}
	return x
}

func (x *Index) walk(at site) {
	n := at.op
	switch n.Code() {
	case ir.Absent, ir.Closure:
		return
	case ir.For, ir.Clause:
		x.bind(n.Arg(0), origin{op: n.Arg(1), item: true})
	case ir.With:
		x.bind(n.Arg(1), origin{op: n.Arg(0)})
	case ir.Collect:
		x.add(site{n, at.in, true}, comprehension, ir.Op{})
	case ir.Assign:
		for _, target := range n.Args(0) {
			if target != n.Last() {
				x.assign(at, target, n.Last())
			}
		}
	case ir.Declare:
		x.assign(at, n.Arg(0), n.Arg(2))
	case ir.Augment:
		x.add(at, carry, n.Arg(0), n.Arg(1))
		if n.Arg(0).Is(ir.Item) {
			x.add(at, entry, n.Arg(0).Arg(0), n.Arg(0).Arg(1))
		}
	case ir.Call:
		x.call(at)
	}
	for i, operand := range n.Args(0) {
		turns := n.Is(ir.For) && i == 2 || n.Is(ir.While) && i < 2 || n.Is(ir.Collect)
		x.walk(site{operand, at.in, at.inLoop || turns})
	}
}

func (x *Index) add(at site, kind kind, target ir.Op, values ...ir.Op) {
	x.stores = append(x.stores, store{at, kind, target, values})
}

// bind gives an origin to the variables of a place. A tuple's are taken for the items of a mapping or of a zip.
func (x *Index) bind(target ir.Op, from origin) {
	if v := target.Var(); v != nil {
		x.origins[v] = append(x.origins[v], from)
	} else if target.Is(ir.Tuple) {
		for _, part := range target.Args(0) {
			x.bind(part, origin{op: from.op, item: true})
		}
	}
}

func (x *Index) assign(at site, target, value ir.Op) {
	if target.Is(ir.Tuple) {
		for i, part := range target.Args(0) {
			if value.Is(ir.Tuple) && value.Len() == target.Len() {
				x.assign(at, part, value.Arg(i))
			} else {
				x.assign(at, part, value)
			}
		}
		return
	}
	if !value.Present() {
		return
	}
	x.bind(target, origin{op: value})
	if value.Is(ir.Call) {
		x.assignedTo[value] = append(x.assignedTo[value], target.Name())
	}
	if v := value.Var(); v != nil && !target.Is(ir.Load) {
		x.bind(value, origin{op: target}) // self.rows = rows
	}
	if target.Is(ir.Item) {
		x.add(at, entry, target.Arg(0), target.Arg(1), value)
	}
	spelled := target.String()
	switch {
	case value.Contains(func(n ir.Op) bool { return n.Code() == target.Code() && n.String() == spelled }):
		x.add(at, carry, target, value)
	case value.Contains(func(n ir.Op) bool { return n.Is(ir.Collect) }):
		x.add(site{at.op, at.in, true}, fill, target, value)
	case !value.IsConstant() && (value.Len() > 0 || value.Is(ir.Load)):
		x.add(at, replacement, target, value)
	}
}

// mostNamesakes is how many methods of one name a call on an unknown object is taken to reach.
const mostNamesakes = 4

func (x *Index) call(at site) {
	callee := at.op.Arg(0)
	var arguments []ir.Op
	for _, argument := range at.op.Args(1) {
		if argument.Is(ir.Keyword) {
			argument = argument.Arg(0)
		}
		arguments = append(arguments, argument)
	}
	switch static := x.Expr(callee); {
	case static.Kind == resolve.Function && x.files[static.Func.Module()] != "":
		x.enter(at, static.Func, callee.Is(ir.Attr) && static.Func.Class != nil && x.binds(static.Func, callee.Arg(0)))
	case static.Kind == resolve.Definition && x.files[static.Class.Def.Scope.Module] != "":
		if constructor := x.Member(static.Class, "__init__").Func; constructor != nil {
			x.enter(at, constructor, true)
		}
		x.add(at, construction, ir.Op{}, arguments...)
	case static.Kind == resolve.External && x.setsAttribute(static) && len(arguments) > 0:
		x.add(at, entry, arguments[0], arguments[1:]...)
	case static.Kind == resolve.External || !callee.Is(ir.Attr):
		x.add(at, handover, ir.Op{}, arguments...)
	default:
		receiver, name := callee.Arg(0), callee.Name()
		if namesakes := x.methods[name]; x.Expr(receiver).Kind == resolve.Unknown && len(namesakes) <= mostNamesakes && name != "__init__" {
			for _, method := range namesakes {
				x.enter(at, method, true)
			}
		}
		if x.addsItem(name) {
			x.add(at, entry, receiver, arguments...)
		}
		if x.Models.Conventions.Removers.Match(name) {
			return
		}
		x.add(at, handover, receiver, arguments...)
	}
}

// binds reports whether a method that is read from the receiver gets that as its first argument.
func (x *Index) binds(method *ir.Func, receiver ir.Op) bool {
	access := x.Access(method).Kind
	return access == resolve.ClassMethod || access != resolve.StaticMethod && x.Expr(receiver).Kind != resolve.Definition
}

// enter notes a call of f, and makes its arguments the origins of the parameters.
func (x *Index) enter(at site, f *ir.Func, bound bool) {
	x.callers[f] = append(x.callers[f], at)
	params := f.Params
	if bound && f.First() != nil {
		if params = params[1:]; f.Name == "__init__" {
			x.origins[f.First()] = append(x.origins[f.First()], origin{op: at.op, call: at})
		} else {
			x.origins[f.First()] = append(x.origins[f.First()], origin{op: at.op.Arg(0).Arg(0), call: at})
		}
	}
	for i, argument := range at.op.Args(1) {
		if argument.Is(ir.Keyword) {
			i, argument = slices.IndexFunc(params, func(v *ir.Var) bool { return v.Name == argument.Name() }), argument.Arg(0)
		}
		if i >= 0 && i < len(params) && !params[i].Has(ir.VarArgs|ir.VarKeywords) {
			x.origins[params[i]] = append(x.origins[params[i]], origin{op: argument, call: at})
		}
	}
}

// repeats reports whether a site may run again and again. So may a function that nothing is seen to call: a library does.
func (x *Index) repeats(at site) bool {
	if at.inLoop || at.in.IsBody() {
		return at.inLoop
	}
	if _, known := x.repeated[at.in]; !known {
		x.repeated[at.in] = true // It calls itself, if it is asked about meanwhile.
		callers := x.callers[at.in]
		x.repeated[at.in] = len(callers) == 0 || slices.ContainsFunc(callers, x.repeats)
	}
	return x.repeated[at.in]
}

// tables returns the places inside libraries in which, by the function's graph, a call leaves something.
func (x *Index) tables(at site) []string {
	if x.holds[at.in] == nil {
		found := map[ir.Op][]string{}
		x.holds[at.in] = found
		// A function that is too much work for a graph has its stores all the same.
		_, _ = x.Inspect(at.in, func(g *graph.Graph) {
			for _, e := range g.Edges {
				if e.Library != "" && e.Label != "" && e.Strength != graph.Weak && e.Site.Inner == nil {
					found[e.Site.Op] = append(found[e.Site.Op], e.Label)
				}
			}
		})
	}
	return x.holds[at.in][at.op]
}
