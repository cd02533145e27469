package growth

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// value is what one evaluation of an operation gives.
type value struct {
	static *resolve.Value
	op     ir.Op
	born   int32
	metBy  int32
	facts  fact
	// path is the name under which a model may know it: "flask.Flask" for that class, and for what it returns.
	path string
	// home is the place that is taken to keep it, and names are the attributes and globals that have held it.
	home  *cell
	names []string
	// cells has its attributes, and its items under their keys in brackets.
	cells map[string]*cell

	*callable
	*contents
	// count is a Number's value, and text a Text's.
	count int
	text  string
	// variety is set if it is a new value again and again, and turns if a loop over it says how often its body runs.
	variety *variety
	turns   *turns
	// subject is the container that it is the size of, or that it was looked up in, under key.
	subject, key *value

	// from are the values whose autograd graphs it keeps. after are others that it was computed from.
	from, after []*value
	// network is what was applied to get it.
	network *value
}

type fact uint64

const (
	// isConstant is a literal, and isNumber any number. hasCount says that count is its value.
	isConstant fact = 1 << iota
	isNumber
	hasCount
	isText
	isNone
	isTrue
	isFalse
	isSize
	// isMade is set when the operation that makes it has been seen, and isRecalled when that has run before the run.
	isMade
	isRecalled
	// isGuess stands for an attribute, an item or an argument of which nothing is known.
	isGuess
	// isEither is one of from, whichever branch was taken.
	isEither
	// isJoin is the first of from with the others put behind it.
	isJoin
	// isReceiver stands for every instance of its class.
	isReceiver
	// viaInstance marks a class variable that was reached through an instance, and isDefault a parameter's default.
	viaInstance
	isDefault
	// isImmortal is a singleton, or is kept by a library for as long as the process runs.
	isImmortal
	// neverEnds marks a coroutine or a task that only a cancellation ends.
	neverEnds
	isUndone
	// isPlaced is set when it has been put into a layout or a list, to stay there, or may have been.
	isPlaced

	// isTensor is set when it is used as one tensor, and not as a tuple or a record of them.
	isTensor
	isScalar
	isTrainable
	isNetwork
	isFrozen
	isPair
	// isSource starts a graph, and mayBeSource does if autograd is on, which is not known.
	isSource
	mayBeSource
	// isOpaque is the result of a loss function, or of a network that is no library's, whose source has not been followed.
	// isExtra is a part of one, but not the first or the loss.
	isOpaque
	isExtra
	// isDifferentiated is a value that must have a graph, since a backward pass starts at it.
	isDifferentiated
	// isStacked is set for a list of which one tensor is made.
	isStacked
	// isHandedOut is set when code out of sight can get at it.
	isHandedOut
	// isReadInService is set for a container that is read whole, other than once by a script's own statements.
	isReadInService
	// isTailed is set for a list whose last entries are read.
	isTailed
	// isReplay is the list in which an iterator keeps what it has given.
	isReplay
)

func (v *value) is(facts fact) bool { return v != nil && v.facts&facts != 0 }

func (v *value) with(facts fact) *value {
	v.facts |= facts
	return v
}

// callable is a function with source, or a wrapper around a callable.
type callable struct {
	function *ir.Func
	// outer is the call that has defined it, and self the object that it is bound to.
	outer *frame
	self  *value
	// wrapped is called with the frozen arguments first.
	wrapped *value
	frozen  []argument
	// cache is set for a memoized function, and once for one that is taken to be from its decorator's name.
	cache        *value
	once, noGrad bool
}

func (r *run) make(static *resolve.Value, n ir.Op) *value {
	v := r.valueSlab.New()
	v.static, v.op, v.born = static, n, r.tick()
	if r.recalling > 0 {
		v.born, v.facts = r.born, isRecalled
	}
	if static.Is(model.Container) {
		v.contents = r.contentsSlab.New()
	}
	return v
}

func (r *run) unknown(n ir.Op) *value { return r.make(resolve.Anything, n) }

func (r *run) plain(n ir.Op, facts fact) *value { return r.make(resolve.PlainData, n).with(facts) }

// computed returns an unknown value that was made from others.
func (r *run) computed(n ir.Op, after ...*value) *value {
	v := r.unknown(n)
	v.after = after
	return v
}

// owner returns the object that keeps v in an attribute or an item, or nil.
func (v *value) owner() *value {
	if v.home == nil {
		return nil
	}
	return v.home.owner
}

// maxOwners bounds a chain of owners, which may be circular.
const maxOwners = 8

// lineage returns v and its owners.
func (v *value) lineage() (all []*value) {
	for ; v != nil && len(all) < maxOwners; v = v.owner() {
		all = append(all, v)
	}
	return all
}

func (v *value) class() *resolve.Class {
	if v.static.Kind != resolve.Instance {
		return nil
	}
	return v.static.Class
}

// isObject reports whether it matters which object v is, and not only what it was computed from.
func (v *value) isObject() bool {
	return v.callable != nil || v.contents != nil && !v.is(isTensor) || v.is(isNetwork) || v.path != "" ||
		v.static.Kind > resolve.None && !v.static.Is(model.Tensor)
}

// either returns the value of a place after two branches. Of two objects it follows one, and takes the other for out of sight.
func (r *run) either(a, b *value) *value {
	switch {
	case a == b || b == nil:
		return a
	case a == nil:
		return b
	case a.contents != nil && b.contents != nil && len(a.parts) > 0 && len(a.parts) == len(b.parts) && a.static.Type == b.static.Type && a.op.Is(ir.Tuple):
		tuple := r.make(a.static, a.op)
		for i, part := range a.parts {
			part.value = r.either(part.value, b.parts[i].value)
			tuple.parts = append(tuple.parts, part)
		}
		return tuple
	case a.isObject() && b.isObject():
		if b.contents != nil && b.limit != 0 || b.born > a.born && (a.contents == nil || a.limit == 0) {
			a, b = b, a
		}
		if b.contents != nil && b.born < a.born {
			r.release(b, nil) // x = x[-100:] on one branch
		}
		r.escape(b.with(isPlaced))
		return a
	case a.isObject() && !b.hasSources():
		return a
	case b.isObject() && !a.hasSources():
		return b
	}
	v := r.unknown(b.op).with(isEither | a.facts&b.facts&(isNumber|isText|isTensor))
	v.from, v.born = []*value{a, b}, max(a.born, b.born)
	if a.variety != nil && (b.variety != nil || b.is(isConstant)) {
		v.variety = a.variety
	} else if a.is(isConstant) {
		v.variety = b.variety
	}
	if a.turns != nil && b.turns != nil && a.turns.pace == b.turns.pace {
		v.turns = a.turns
	}
	return v
}

func (v *value) hasSources() bool {
	return len(v.from) > 0 && !v.is(isNumber) || v.is(isSource|mayBeSource)
}

// escape notes that code out of sight can get at v.
func (r *run) escape(v *value) {
	if v != nil && !v.is(isConstant) && r.recalling == 0 {
		r.escaped = append(r.escaped, v)
	}
}

// search calls visit once on each value that it reaches from the roots, and goes on with those that visit returns.
func (r *run) search(visit func(*value) []*value, roots ...*value) {
	r.searches++
	for stack := slices.Clone(roots); len(stack) > 0; {
		v := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; v != nil && v.metBy != r.searches {
			v.metBy = r.searches
			stack = append(stack, visit(v)...)
		}
	}
}

// held returns the items and attributes of v, in an order that is the same in every run.
func (v *value) held() (all []*value) {
	if v.contents != nil {
		all = append(slices.Grow(all, len(v.added)+len(v.parts)), v.added...)
		for _, part := range v.parts {
			all = append(all, part.value)
		}
	}
	first := len(all)
	all = slices.Grow(all, len(v.cells))
	for _, c := range v.cells {
		if c.value != nil {
			all = append(all, c.value)
		}
	}
	slices.SortFunc(all[first:], func(a, b *value) int {
		if a.born != b.born {
			return int(a.born - b.born)
		}
		return int(a.op.Index - b.op.Index)
	})
	return all
}

// source returns the function that a call of v ends up in, or nil.
func (v *value) source() *ir.Func {
	for ; v != nil && v.callable != nil; v = v.wrapped {
		if v.function != nil {
			return v.function
		}
	}
	return nil
}
