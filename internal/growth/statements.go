package growth

import (
	"slices"
	"strconv"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// store has the operations of a store: the place or call that makes it, what it stores, and what it stores that in.
type store struct {
	place, value, holder ir.Op
	// whole is what value gives, if it is only the elements of that which are stored: `rows += [loss]`.
	whole *value
	// updates is set if the place is read first, as in `counts[key] += 1`.
	updates bool
}

func (r *run) block(n ir.Op) {
	if !n.Present() {
		return
	}
	f := r.frame
	outer := f.statement
	for _, statement := range n.Args(0) {
		if r.gone != ir.Absent {
			break
		}
		f.statement = statement
		r.execute(statement)
	}
	f.statement = outer
}

func (r *run) execute(n ir.Op) {
	switch n.Code() {
	case ir.Declare:
		if value := n.Arg(2); value.Present() {
			r.assign(n.Arg(0), r.eval(value), value)
		}
	case ir.Augment:
		r.augment(n)
	case ir.Delete:
		r.delete(n)
	case ir.Return:
		if value := n.Arg(0); value.Present() {
			r.give(r.eval(value))
		}
		r.gone = ir.Return
	case ir.Raise, ir.Break, ir.Continue:
		r.gone = n.Code()
	case ir.Define:
		r.define(n.Var(), n.Arg(0))
	case ir.If:
		r.conditional(n.Arg(0), func() { r.block(n.Arg(1)) }, func() { r.block(n.Arg(2)) })
	case ir.For:
		r.forLoop(n, n.Arg(0), n.Arg(1), func() { r.block(n.Arg(2)) })
		r.block(n.Arg(3))
	case ir.While:
		r.whileLoop(n)
		r.block(n.Arg(2))
	case ir.Try:
		r.try(n)
	case ir.With:
		r.with(n)
	case ir.Match:
		r.eval(n.Arg(0))
		for _, arm := range n.Args(1) {
			r.optional(func() { r.block(arm) })
		}
	case ir.Import, ir.Assert:
	case ir.Assign:
		if !isLayer(n) {
			r.eval(n)
		}
	default:
		r.eval(n)
	}
}

// give returns v from the call. A container that the call has made, or that a start returns, is then its result, whatever the caller does with that.
func (r *run) give(v *value) {
	if r.frame.function == r.start.function {
		for _, part := range slices.Concat(v.held(), v.after, []*value{v}) {
			r.readAll(part)
		}
	}
	r.frame.result = r.either(r.frame.result, v)
	for _, part := range append(v.held(), v) {
		if part.born > r.frame.born {
			r.readAll(part)
		}
	}
}

// define leaves what is defined once at module level to the resolver.
func (r *run) define(v *ir.Var, n ir.Op) {
	if f := n.Func(); f != nil && v.Scope.Func != nil {
		r.put(r.variable(v), r.closure(f))
	} else if class := n.Class(); class != nil && v.Scope.Func != nil {
		r.put(r.variable(v), r.make(r.Class(class).Value(), n))
	}
}

// choose runs two branches from the same state, and joins what they have written.
func (r *run) choose(first, second func()) (gone [2]ir.Code) {
	base := len(r.journal)
	// cells are those that either has written, and after has two values for each.
	var cells []*cell
	var after []*value
	r.branches++
	for i, arm := range [...]func(){first, second} {
		r.gone = ir.Absent
		earlier := len(r.additions)
		arm()
		gone[i] = r.gone
		r.leaveLoops(r.additions[earlier:])
		for place, c := range cells {
			c.place = int32(place) // The branches inside the arm have numbered theirs.
		}
		for _, made := range r.journal[base:] {
			c := made.cell
			if int(c.place) >= len(cells) || cells[c.place] != c {
				c.place, cells = int32(len(cells)), r.cellLists.Push(cells, c)
				after = r.valueLists.Push(r.valueLists.Push(after, made.old), made.old)
			}
			after[2*int(c.place)+i] = c.value
		}
		for _, made := range slices.Backward(r.journal[base:]) {
			made.cell.value = made.old
		}
		r.journal = r.journal[:base]
	}
	r.branches--
	for place, c := range cells {
		values := after[2*place:][:2]
		for i := range values {
			if c.frame == r.frame && (gone[i] == ir.Return || gone[i] == ir.Raise) && gone[1-i] != gone[i] {
				values[i] = values[1-i]
			}
		}
		if joined := r.either(values[0], values[1]); joined != nil {
			r.set(c, joined)
		}
	}
	if r.gone = ir.Absent; gone[0] != ir.Absent && gone[1] != ir.Absent {
		r.gone = max(gone[0], gone[1])
	}
	return gone
}

func (r *run) optional(arm func()) { r.choose(arm, func() {}) }

// conditional runs the arms under the test. If one of them leaves, the rest of the block is under the test too.
func (r *run) conditional(test ir.Op, yes, no func()) {
	outer := r.guard
	guards := r.test(test)
	if truth, known := r.truth(test); known && truth {
		yes()
		return
	} else if known {
		no()
		return
	}
	gone := r.choose(func() { r.guard = guards[0]; yes() }, func() { r.guard = guards[1]; no() })
	r.guard = outer
	for i := range gone {
		if gone[i] != ir.Absent && gone[1-i] == ir.Absent {
			r.guard = guards[1-i]
		}
	}
}

func (r *run) try(n ir.Op) {
	outer := r.guard
	r.block(n.Arg(0))
	tried := r.gone
	if tried == ir.Absent {
		r.block(n.Arg(2))
	}
	gone, guard := r.gone, r.guard
	for _, handler := range n.Arg(1).Args(0) {
		r.guard = r.afterFailure(n.Arg(0), handler, outer)
		left := r.choose(func() {
			r.assign(handler.Arg(1), r.unknown(handler.Arg(1)).with(isMade), ir.Op{})
			r.block(handler.Arg(2))
		}, func() {})
		if left[0] == ir.Absent && gone != ir.Absent {
			gone, guard = ir.Absent, r.guard
		}
	}
	r.gone, r.guard = ir.Absent, guard
	if r.block(n.Arg(3)); r.gone == ir.Absent {
		r.gone = gone
	}
}

func (r *run) with(n ir.Op) {
	grad, gradOff := r.grad, r.gradOff
	manager := r.eval(n.Arg(0))
	r.gradOff, r.grad = gradOff, r.gradUnder(manager, n.Arg(0))
	entered := manager
	switch {
	case r.method(manager, "__enter__") != nil:
		entered = r.callMethod(manager, "__enter__", call{op: n.Arg(0)})
	case manager.contents != nil && len(manager.added) > 0:
		entered = manager.added[0] // what a generator yields
	}
	r.assign(n.Arg(1), entered, ir.Op{})
	if body := n.Arg(2); body.Is(ir.With) {
		r.with(body)
	} else {
		r.block(body)
	}
	gone := r.gone
	r.gone = ir.Absent
	if manager.facts |= isUndone; r.method(manager, "__exit__") != nil {
		r.callMethod(manager, "__exit__", call{op: n.Arg(0)})
	}
	r.grad, r.gone = grad, gone
}

// assign stores v, which is the result of the operation `from` if that is present.
func (r *run) assign(place ir.Op, v *value, from ir.Op) {
	r.storeAt(store{place: place, value: from}, v)
}

func (r *run) storeAt(at store, v *value) {
	place, from := at.place, at.value
	switch place.Code() {
	case ir.Load:
		r.write(r.variable(place.Var()), v, at)
	case ir.Attr:
		r.setAttribute(r.eval(place.Arg(0)), place.Key(), v, at)
	case ir.Item:
		at.holder = place.Arg(0)
		if holder := r.eval(at.holder); place.Arg(1).Is(ir.Slice) && !holder.static.Is(model.Tensor) {
			r.release(holder, nil)
		} else {
			r.setItem(holder, r.eval(place.Arg(1)), v, at)
		}
	case ir.Star:
		r.assign(place.Arg(0), r.computed(place, v), ir.Op{})
	case ir.Tuple, ir.List:
		starred := place.Any(func(element ir.Op) bool { return element.Is(ir.Star) })
		for i, element := range place.Args(0) {
			switch {
			case starred:
				r.assign(element, r.computed(element, v), ir.Op{})
			case from.Is(ir.Tuple):
				r.assign(element, r.pick(v, strconv.Itoa(i), element), from.Arg(i))
			default:
				r.assign(element, r.pick(v, strconv.Itoa(i), element), ir.Op{})
			}
		}
	}
}

func (r *run) augment(n ir.Op) {
	place, operand := n.Arg(0), n.Arg(1)
	old, added := r.eval(place), r.eval(operand)
	at, update := store{place: place, value: operand, holder: place}, store{place: place, value: operand, updates: true}
	switch adds := n.Name() == "+" || n.Name() == "|"; {
	case old.static.Is(model.Mapping) && adds && r.setEntries(old, added, at):
	case old.static.Type == r.Literal(ir.Tuple).Type && adds:
		r.storeAt(update, r.operate(n, old, added))
	case old.static.Is(model.Container) && adds:
		at.whole = added
		r.add(old, nil, r.element(added, operand), at)
	case old.static.Is(model.Container):
		r.release(old, nil)
	case adds && (place.Is(ir.Attr) || place.Is(ir.Load) && place.Var().Scope.Func == nil) && (old.is(isText) || old.path == bytearray):
		joined := r.plain(n, isText|isJoin)
		joined.from = []*value{old, added}
		r.storeAt(update, joined)
	default:
		r.storeAt(update, r.operate(n, old, added))
	}
}

func (r *run) delete(n ir.Op) {
	switch n.Code() {
	case ir.Load, ir.Attr:
		r.assign(n, r.plain(n, isConstant|isNone), ir.Op{})
	case ir.Item:
		holder, key := r.eval(n.Arg(0)), r.eval(n.Arg(1))
		if r.method(holder, "__delitem__") != nil {
			r.callMethod(holder, "__delitem__", call{op: n, args: []argument{{value: key}}})
		}
		r.release(holder, key)
	case ir.Delete, ir.Tuple, ir.List:
		for _, place := range n.Args(0) {
			r.delete(place)
		}
	}
}
