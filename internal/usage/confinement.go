package usage

import (
	"slices"
	"strings"

	"unleak/internal/ir"
)

// Confinement is the proof that some nested functions of one call run only while a block does:
//
//	def depth(tree):
//	    def visit(node): return 1 + max(map(visit, node.children), default=0)
//	    return visit(tree)
type Confinement struct {
	// Last is the value of the last of the given variables to be bound. The block is the one that it stands in.
	Last ir.Op
	// Variables are the given ones, and those of the other functions in the group that name themselves.
	Variables []*ir.Var
	// Risk is that of setting them to None at the end of the block, but for what Freeing weighs.
	Risk Risk
}

// Confine reports whether the variables of outer, which hold nested functions or tables of them, are confined.
func (f *File) Confine(outer *ir.Func, variables []*ir.Var) (Confinement, bool) {
	c := &confiner{File: f, outer: outer, Confinement: Confinement{Variables: slices.Clone(variables)}}
	for _, v := range variables {
		if value := v.Bindings[0].Value(); !value.Within(outer.Code()) {
			return Confinement{}, false
		} else if value.Index > c.Last.Index {
			c.Last = value
		}
	}
	if c.block = f.parent(f.statement(c.Last)); !c.block.Present() || slices.ContainsFunc(variables, func(v *ir.Var) bool { return !c.isConfined(v) }) || c.outlastsTurn() {
		return Confinement{}, false
	}
	for _, v := range outer.Scope.Vars {
		if def := v.Bindings[0].Value(); slices.Contains(c.group, v) && !slices.Contains(c.Variables, v) && isDef(def) && len(loads(def, v)) > 0 {
			c.Variables = append(c.Variables, v)
		}
	}
	if c.Risk == NoRisk && (f.runsLater(c.block.Last(), f.mayReadFrames) || f.FrameIsRead(outer)) {
		c.Risk = ReadThroughFrame
	}
	return c.Confinement, true
}

type confiner struct {
	*File
	Confinement
	outer *ir.Func
	block ir.Op
	// group has the variables that are taken to be confined while the others are looked at.
	group []*ir.Var
}

// isConfined reports whether the variable is used only for calls that end within the block.
func (c *confiner) isConfined(v *ir.Var) bool {
	if v == nil || v.Scope != c.outer.Scope || len(v.Bindings) != 1 || !v.Bindings[0].Value().Present() {
		return false
	}
	if slices.Contains(c.group, v) {
		return true
	}
	c.group = append(c.group, v)
	value, lazy := v.Bindings[0].Value(), false
	if function := value.Func(); function != nil && function.Kind != ir.GeneratorExpression {
		if lazy = function.Suspends(); slices.ContainsFunc(function.Decorators(), c.mayKeep) {
			return false
		}
	}
	table := isAny(value, ir.Dict, ir.List, ir.Tuple)
	return !slices.ContainsFunc(c.mentions(v), func(op ir.Op) bool {
		switch parent := c.parent(op); {
		case !op.Within(c.block) || c.runsOnClose(op):
			return true
		case c.isWritten(op), parent.Is(ir.Compare) && (table || strings.HasPrefix(parent.Name(), "is")):
			return !c.runsInBlock(op)
		case table && !c.heads(op, ir.Item):
			return true
		case table:
			op = parent
		}
		return !c.isOnlyCalled(op, lazy) || !c.runsInBlock(op)
	})
}

// isOnlyCalled reports whether the function that op gives is called on the spot, or goes into a
// confined variable. A lazy function runs only when its generator or coroutine does.
func (c *confiner) isOnlyCalled(op ir.Op, lazy bool) bool {
	switch parent := c.parent(op); {
	case c.heads(op, ir.Call):
		return !lazy || c.isConsumed(parent)
	case lazy:
		return false
	case parent.Is(ir.Keyword):
		// sorted(nodes, key=visit)
		call := c.parent(parent)
		return parent.Name() == "key" && call.Is(ir.Call) && c.isListed(call.Callee(), c.uses.KeyCallers) && c.consumes(call)
	case parent.Is(ir.Call) && parent.Arg(1) != op:
		return false
	case parent.Is(ir.Call) && c.isListed(parent.Callee(), c.uses.Replacers):
		return c.consumes(parent) // pattern.sub(visit, text)
	case parent.Is(ir.Call):
		return c.hasRow(parent.Callee(), wrapsFirst) && c.isConsumed(parent) // list(map(visit, nodes))
	case parent.Is(ir.Pair):
		op = c.parent(parent)
	case isAny(parent, ir.List, ir.Tuple):
		op = parent
	}
	// table = {"node": visit}
	place, value := c.assignment(c.parent(op))
	return value == op && !c.between(op, c.outer.Op, func(around ir.Op) bool { return around.Is(ir.Define) }) && c.isConfined(place.Var())
}

// isConsumed reports whether the iterator or coroutine that op makes runs to its end on the spot.
func (c *confiner) isConsumed(op ir.Op) bool {
	switch parent := c.parent(op); parent.Code() {
	case ir.Await, ir.For, ir.Star:
		return true
	case ir.Yield:
		return parent.Has(ir.Delegates)
	case ir.Clause:
		around := c.parent(c.parent(parent))
		return !isKind(around, ir.GeneratorExpression) || c.isConsumed(around)
	case ir.Call:
		// sum(walk(a), []) is done with it, but min(walk(a), walk(b)) hands one of them back.
		second, name := parent.Arg(2), c.External(parent.Callee())
		sole := !second.Present() || second.Is(ir.Keyword) || c.uses.Consumers.Has(name) && !c.uses.KeyCallers.Has(name)
		return sole && parent.Arg(1) == op && c.consumes(parent)
	}
	return false
}

// consumes reports whether the call is done with its arguments when it returns. The name of
// a method only makes that likely, unless its object is a string, as in `", ".join(...)`.
func (c *confiner) consumes(call ir.Op) bool {
	callee := call.Callee()
	if c.uses.Consumers.Has(c.External(callee)) {
		return true
	}
	if !c.isListed(callee, c.uses.Consumers) {
		return false
	}
	if !callee.Arg(0).IsString() {
		c.Risk = CalledLater
	}
	return true
}

// runsInBlock reports whether all code between op and the outer function is confined too.
func (c *confiner) runsInBlock(op ir.Op) bool {
	return !c.between(op, c.outer.Op, func(around ir.Op) bool {
		switch {
		case isKind(around, ir.GeneratorExpression):
			return !c.isConsumed(around)
		case isKind(around, ir.Lambda):
			return !c.isOnlyCalled(around, around.Func().Suspends())
		case isDef(around):
			return !c.isConfined(c.parent(around).Var())
		}
		return around.Is(ir.Body)
	})
}

// runsOnClose reports whether op can run when a nested generator is closed half way, as in its `finally`.
// An abandoned asynchronous one is closed by the event loop, when it gets to it.
func (c *confiner) runsOnClose(op ir.Op) bool {
	if op.Is(ir.Define) {
		op = op.Arg(0).Last()
	}
	cleaning := false
	for parent := c.parent(op); parent != c.outer.Op; op, parent = parent, c.parent(parent) {
		cleaning = cleaning || parent.Is(ir.Handler) || parent.Is(ir.Try) && parent.Last() == op
		if isDef(parent) {
			return parent.Func().Generator && (cleaning || parent.Func().Async && parent.Contains(isGuard))
		}
	}
	return false
}

// mayKeep reports whether a decorator of the project is given the function, and may put it anywhere. Of
// those of libraries, only a modelled cache or wrapper is known not to.
func (c *confiner) mayKeep(decorator ir.Op) bool {
	if !c.hasRow(decorator.Callee(), memoizes) && !c.keepsFunction(decorator) {
		c.Risk = CalledLater
	}
	return c.External(decorator.Callee()) == ""
}

// outlastsTurn reports whether a loop may use a function from its turn before:
//
//	for tree in trees:
//	    if seen: visit(tree)
//	    def visit(node): ...
func (c *confiner) outlastsTurn() bool {
	defined := c.statement(c.Last)
	for _, next := range c.block.Args(0) {
		if next.Index <= defined.Index {
			continue
		}
		if !next.Is(ir.Define) || !isDef(next.Arg(0)) {
			break
		}
		defined = next
	}
	return slices.ContainsFunc(c.group, func(v *ir.Var) bool {
		return slices.ContainsFunc(c.mentions(v), func(op ir.Op) bool {
			early := c.heads(op, ir.Call) && (op.Index < defined.Index || op.Within(defined)) || !c.isWritten(op) && op.Index < v.Bindings[0].Value().Index
			return early && c.between(op, c.outer.Op, isLoop) && c.enclosing(op) == c.outer
		})
	})
}
