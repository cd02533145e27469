package retention

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// once says why the chain is made only once, and its subject kept to the end anyway.
func (c *Chain) once() string {
	kept, function := c.Subject, c.Graph.Func
	if kept.Shape == graph.Closure {
		// What captures only one object and its parts is as that object is.
		data := CapturedData(c.Graph, kept)
		if len(data) > 0 && !slices.ContainsFunc(data, func(e *graph.Edge) bool { return e.To.Base() != data[0].To.Base() }) {
			kept = data[0].To.Base()
		}
	}
	class := kept.Value.Class
	switch instance := kept.Value.Kind == resolve.Instance && class != nil; {
	case c.Lasting:
		return "it is made once, and is not seen to be dropped"
	case instance && c.Engine.Singleton(class):
		return "`" + class.Def.Name + "` is a singleton"
	case c.Subject.Has(graph.Dropped) || c.Store.Branch.Repeats() || function.IsBody():
	case c.Subject.Origin == graph.Made && resolve.MakesOnce(function):
		return "`" + function.Name + "` makes it only for its first call"
	case c.Subject.Has(graph.Receiver) && c.Kind != Cycle && c.finder.startUpOf(class.Def.Scope.Module).makesOnce(class.Def):
		return "the script makes its `" + class.Def.Name + "` once, as it starts"
	case c.Subject.Base().Origin != graph.Param && !c.Subject.Has(graph.Receiver) || c.Subject.Shape == graph.Closure:
		if startUp := c.finder.startUpOf(function.Module()); isPrivate(function) && startUp.runsOnce(function) {
			return "`" + function.Name + "` runs once"
		}
	}
	return ""
}

func isPrivate(f *ir.Func) bool {
	return strings.HasPrefix(f.Name, "_") && f.Class == nil && f.Outer() == nil
}

// rare recognises an error that the function makes to refuse its arguments.
//
//	error = ValueError("..."); raise error
func (c *Chain) rare() string {
	exception := c.Edge(graph.Traceback)
	if exception == nil || c.Kind != Cycle || exception.From.Site.Inner != nil {
		return ""
	}
	if made := exception.From.Site.Op; made.Is(ir.Call) && c.Engine.Models.Conventions.InputErrors.Match(made.Arg(0).Name()) {
		return "only invalid input takes this path"
	}
	return ""
}

// retry returns the header of a loop that takes failures for routine, and goes on with one whose exception the chain keeps. It
// is around the store, or around a use of the nested function that has it.
func (c *Chain) retry() ir.Op {
	f := c.Graph.Func
	if c.Edge(graph.Traceback) == nil {
		return ir.Op{}
	}
	if loop := loopAround(f, c.Store.Site.Op); loop.Present() {
		// Errors that are collected are there to be raised, and a loop that ends with its first success seldom fails.
		if c.Edge(graph.Item) != nil || endsWithAttempt(loop, c.Store.Site.Op) {
			return ir.Op{}
		}
		return headerOf(loop)
	}
	if f.Outer() != nil && f.Kind == ir.Def {
		for _, use := range c.finder.startUpOf(f.Module()).uses[f.Name] {
			if use.in == f.Outer() && use.loop.Present() {
				return headerOf(use.loop)
			}
		}
	}
	return ir.Op{}
}

// endsWithAttempt reports whether a try statement around the store has a way out of the loop.
func endsWithAttempt(loop, store ir.Op) bool {
	isExit := func(n ir.Op) bool { return n.Is(ir.Return) || n.Is(ir.Break) || n.Is(ir.Raise) }
	return loop.Contains(func(n ir.Op) bool { return n.Is(ir.Try) && store.Within(n) && n.Contains(isExit) })
}

func headerOf(loop ir.Op) ir.Op {
	if loop.Is(ir.While) {
		return loop.Arg(0)
	}
	return loop.Arg(1)
}

// loopAround returns the innermost For, While or Clause that runs the operation in each turn.
func loopAround(f *ir.Func, op ir.Op) (loop ir.Op) {
	f.Code().Walk(func(n ir.Op) bool {
		switch {
		case !op.Within(n):
			return false
		case n.Is(ir.While), (n.Is(ir.For) || n.Is(ir.Clause)) && !op.Within(n.Arg(1)):
			loop = n
		case n.Is(ir.Collect) && op.Within(n.Arg(0)):
			loop = n.Last()
		}
		return true
	})
	return loop
}

// startUpCode says which code of a module runs just once, if that is imported or run as a script.
type startUpCode struct {
	*resolve.Resolver
	// uses has each mention of a function or a class of the module, but for annotations.
	uses map[string][]mention
	// asking has the definitions whose answers are in progress. One that leads back to itself is recursive.
	asking []ir.Op
}

type mention struct {
	in   *ir.Func
	loop ir.Op
	// call is absent unless it is called there, and statement is that around it.
	call, statement ir.Op
}

func (f *Finder) startUpOf(m *ir.Module) *startUpCode {
	if known := f.startUps[m]; known != nil {
		return known
	}
	f.engine.ReadsCode(m)
	s := &startUpCode{Resolver: f.engine.Resolver, uses: map[string][]mention{}}
	for _, function := range m.Funcs {
		s.collect(function)
	}
	f.startUps[m] = s
	return s
}

func (s *startUpCode) collect(f *ir.Func) {
	var call, statement, annotation ir.Op
	f.Code().Walk(func(n ir.Op) bool {
		if n == annotation {
			return false
		}
		switch n.Code() {
		case ir.Assign:
			statement = n
		case ir.Declare:
			statement, annotation = n, n.Arg(1)
		case ir.Call:
			call = n
		case ir.Load:
			if n.Var().Bindings[0].Kind != ir.Defined {
				break
			}
			use := mention{in: f, loop: loopAround(f, n), statement: statement}
			if call.Present() && call.Arg(0) == n {
				use.call = call
			}
			s.uses[n.Name()] = append(s.uses[n.Name()], use)
		}
		return !n.Is(ir.Closure)
	})
}

// onlyOnce reports whether there are mentions of a definition, and each is a call that runs once and that matches.
func (s *startUpCode) onlyOnce(definition ir.Op, name string, match func(mention) bool) bool {
	if slices.Contains(s.asking, definition) || len(s.asking) > maxCallers {
		return false
	}
	s.asking = append(s.asking, definition)
	defer func() { s.asking = s.asking[:len(s.asking)-1] }()
	return len(s.uses[name]) > 0 && !slices.ContainsFunc(s.uses[name], func(use mention) bool {
		return !use.call.Present() || use.loop.Present() || !match(use) || !s.runsOnce(use.in)
	})
}

// maxCallers bounds the calls between the statements at module level and what they start.
const maxCallers = 4

func (s *startUpCode) runsOnce(f *ir.Func) bool {
	switch {
	case f.IsBody():
		return true
	case f.Class != nil:
		return f.Name == "__init__" && s.makesOnce(f.Class)
	case len(f.Params) == 0 && len(f.Decorators()) == 1 && s.Models.Conventions.Memoizers.Match(f.Decorators()[0].Callee().Name()):
		return true
	}
	return f.Kind == ir.Def && len(f.Wrappers) == 0 && s.onlyOnce(f.Op, f.Name, func(mention) bool { return true })
}

// makesOnce reports whether each instance of the class is made once, and put where it stays.
func (s *startUpCode) makesOnce(class *ir.Class) bool {
	return s.onlyOnce(class.Op, class.Name, func(use mention) bool {
		if !use.statement.Present() || use.statement.Last() != use.call {
			return false
		}
		// A variable at module level has a fate of its own, and any other must not be deleted or rebound.
		place := use.statement.Arg(0)
		return place.Is(ir.Attr) || place.Is(ir.Load) && !use.in.IsBody() && len(place.Var().Bindings) == 1 && !s.isWatched(use.in, place.Var())
	})
}

// isWatched reports whether f hands the variable on, as a test does that takes a weak reference to it.
func (s *startUpCode) isWatched(f *ir.Func, v *ir.Var) bool {
	return f.Code().Contains(func(n ir.Op) bool {
		return n.Is(ir.Call) && n.Arg(1).Var() == v && s.Expr(n.Arg(0)).Names(model.WeakReference|model.WeakProxy)
	})
}
