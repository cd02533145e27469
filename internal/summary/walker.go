package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// walker runs one function's operations, and so builds its graph. It is the top of five layers, each of which embeds the one below:
//
//	walker    statements, expressions and calls
//	flow      variables, branches and the frame
//	releaser  what ends a reference
//	contents  items, arguments and tensors
//	heap      objects, edges and attributes
//
// What has rules of its own is a view of the walker: library, autograd, guesser, specialiser, definer, replay and summariser.
type walker struct {
	flow
	// node is nil if the graph is for the function's own findings, and not for a caller.
	node *node
	// before is the arena as the walk found it.
	before level
	// needs are what a caller could tell.
	needs []need
	// entered are the calls of generators that serve as context managers. What they let go of counts again when the block ends.
	entered []replay
	// deferred are the calls of libraries that their results complete.
	deferred []deferred
	// bare stands for the function inside its decorators.
	bare *graph.Object
	// nesting counts the calls that the walker is making on its own account.
	nesting int
}

func (s *solver) newWalker(e *Engine, k key, n *node) *walker {
	if err := e.ctx.Err(); err != nil {
		panic(err)
	}
	const usual = 32
	before := s.level()
	w, g := &s.walkerSlab.Take(1)[0], &s.graphSlab.Take(1)[0]
	w.Engine, w.solver, w.Graph, w.specialisation, w.node, w.before = e, s, g, k.specialisation, n, before
	w.conventions, w.statement = &e.Models.Conventions, k.f.Op
	g.Func, g.Objects, g.Edges = k.f, s.valueSlab.Take(usual)[:0], s.outSlab.Take(usual)[:0]
	return w
}

func (w *walker) walk() {
	f := w.Func
	w.env = w.envSlab.Take(int(f.Slots))
	w.nothing = w.made(resolve.PlainData, f.Op)
	w.enter()
	w.definer().decorate()
	w.autograd().enterAutograd()
	switch code := f.Code(); f.Kind {
	case ir.Def:
		w.block(code)
	case ir.ModuleBody:
		w.definer().moduleBody()
	case ir.Lambda:
		w.give(w.eval(code), code)
	case ir.GeneratorExpression:
		w.clauses(code, w.unknown(code))
		w.eval(code.Arg(0).Arg(0))
	}
	w.leave()
	w.definer().bindResult()
	w.settleExits()
	w.guesser().inferPatchedMethods()
}

// callee returns the summary to apply at a call, or nil if that is to be taken for one of unknown code.
func (w *walker) callee(k key) *Summary { return w.use(w.summaryFor(w.Engine, w.node, k)) }

// close frees the walker with its graph.
func (w *walker) close() { w.rewind(w.before) }

// enter gives each parameter its object.
func (w *walker) enter() {
	w.Params = w.valueSlab.Take(len(w.Func.Params))
	if len(w.Params) == 0 {
		return
	}
	for i, param := range w.Func.Op.Arg(1).Args(0) {
		v := w.Func.Params[i]
		value := w.Parameter(v)
		if value.Kind == resolve.Plain {
			continue
		}
		if value.Fixed() {
			w.env[v.Slot] = w.static(value, param)
			continue
		}
		if w.inspecting() && hasSharedDefault(v) {
			w.env[v.Slot] = w.one(w.sharedDefault(v, param))
			continue
		}
		w.Params[i] = w.input(graph.Param, v, value, param)
		w.env[v.Slot] = w.one(w.Params[i])
	}
	w.enterDescriptor()
}

// inspecting reports whether the graph is for the function's own findings, not for a caller.
func (w *walker) inspecting() bool { return w.node == nil }

// differsWhenInspected reports whether a walk for the function's own findings would add to this graph.
func (w *walker) differsWhenInspected() bool {
	return w.Func.Aside > 0 || slices.ContainsFunc(w.Func.Params, hasSharedDefault) || w.Func.Name == "__get__" || w.Func.Name == "__set__" || w.inForward() || len(w.movedFields()) > 0
}

// enterDescriptor roots the receiver of __get__ or __set__: a descriptor lives
// in its class, and so outlives every instance that it serves.
func (w *walker) enterDescriptor() {
	name := w.Func.Name
	if !w.inspecting() || w.Func.Class == nil || name != "__get__" && name != "__set__" || len(w.Params) < 2 || slices.Contains(w.Params, nil) {
		return
	}
	w.Params[0].Origin = graph.Root
	w.Params[1].Facts |= graph.Served
	if name == "__get__" && len(w.Params) > 2 {
		w.Params[2].Facts |= graph.IsClass
	}
}
