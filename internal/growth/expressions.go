package growth

import (
	"slices"
	"strconv"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

func (r *run) eval(n ir.Op) *value {
	r.start.steps--
	v := r.evaluate(n)
	if r.testing != nil {
		r.testing.values = r.valueLists.Push(r.testing.values, v)
	}
	return v
}

func (r *run) evaluate(n ir.Op) *value {
	switch n.Code() {
	case ir.Load:
		return r.load(n.Var(), n)
	case ir.Global:
		return r.static(r.Unbound(n.Module, n.Name()), n)
	case ir.Attr:
		return r.attribute(r.eval(n.Arg(0)), n.Key(), n)
	case ir.Item:
		return r.subscript(n)
	case ir.Call:
		return r.call(n)
	case ir.Await:
		awaited := r.eval(n.Arg(0))
		if awaited.is(neverEnds) {
			r.start.endless++
		}
		if awaited.op == n.Arg(0) && awaited.path != "" {
			for _, task := range awaited.after {
				task.facts |= isUndone // await gather(first, second)
			}
		}
		awaited.facts = awaited.facts&^neverEnds | isUndone
		return awaited
	case ir.Yield:
		return r.yield(n)
	case ir.Choose:
		var yes, no *value
		guard := r.guard
		r.conditional(n.Arg(0), func() { yes = r.eval(n.Arg(1)) }, func() { no = r.eval(n.Arg(2)) })
		r.guard = guard
		return r.either(yes, no)
	case ir.And, ir.Or:
		return r.either(r.eval(n.Arg(0)), r.eval(n.Arg(1)))
	case ir.Assign:
		v := r.eval(n.Last())
		for _, place := range n.Args(0) {
			switch {
			case place == n.Last():
			case n.Last().IsConstant():
				r.assign(place, r.literal(n.Last()), n.Last()) // After `a = b = 0`, each goes its own way.
			default:
				r.assign(place, v, n.Last())
			}
		}
		return v
	case ir.Operate:
		return r.operate(n, r.operands(n)...)
	case ir.Compare:
		return r.compare(n)
	case ir.Not:
		r.eval(n.Arg(0))
		return r.plain(n, isNumber)
	case ir.Template:
		return r.spelled(r.plain(n, isText), r.operands(n)...)
	case ir.Tuple, ir.List, ir.Set, ir.Dict:
		return r.display(n)
	case ir.Collect:
		return r.comprehension(n)
	case ir.Closure:
		if n.Func().Kind == ir.GeneratorExpression {
			return r.generatorExpression(n.Func())
		}
		return r.closure(n.Func())
	case ir.Slice, ir.Star, ir.Stars:
		return r.spelled(r.unknown(n), r.operands(n)...)
	}
	return r.literal(n)
}

func (r *run) literal(n ir.Op) *value {
	v := r.plain(n, isConstant)
	switch n.Code() {
	case ir.None:
		v.facts |= isNone
	case ir.True:
		v.facts |= isTrue
	case ir.False:
		v.facts |= isFalse
	case ir.Number:
		v.facts |= isNumber
		if number, ok := countOf(n); ok {
			v.count, v.facts = number, v.facts|hasCount
		}
	case ir.Text:
		v.text, v.facts = n.Name(), v.facts|isText
	case ir.Plain:
	default:
		return r.unknown(n)
	}
	return v
}

func countOf(n ir.Op) (count int, ok bool) {
	if !n.Is(ir.Number) {
		return 0, false
	}
	number, err := strconv.ParseFloat(strings.ReplaceAll(n.Name(), "_", ""), 64)
	return int(min(max(number, -1e9), 1e9)), err == nil
}

func (r *run) operands(n ir.Op) []*value {
	all := r.valueLists.Take(n.Len())[:0]
	for _, operand := range n.Args(0) {
		if operand.Present() {
			all = append(all, r.eval(operand))
		}
	}
	return all
}

// operate returns the result of an operator.
func (r *run) operate(n ir.Op, operands ...*value) *value {
	left := operands[0]
	switch {
	case left.static.Is(model.Sequence) && n.Name() == "+":
		joined := r.make(left.static, n).with(isJoin)
		joined.from, joined.added = operands, operands
		return joined
	case left.static.Is(model.Container):
		return r.computed(n, operands...)
	case slices.ContainsFunc(operands, func(v *value) bool { return v.is(isText) }):
		return r.spelled(r.plain(n, isText), operands...)
	}
	v := r.derive(n, operands...)
	if !slices.ContainsFunc(operands, func(v *value) bool { return !v.is(isNumber) }) {
		v.static, v.facts = resolve.PlainData, v.facts&^isTensor|isNumber
	}
	if last := operands[len(operands)-1]; len(operands) == 2 && left.is(hasCount) && last.is(hasCount) && (n.Name() == "+" || n.Name() == "*") && !n.Is(ir.Augment) {
		if v.count, v.facts = left.count+last.count, v.facts|hasCount; n.Name() == "*" {
			v.count = min(left.count*last.count, 1e9)
		}
	}
	if name := n.Name(); name == "+" || name == "-" || name == "*" {
		r.spelled(v, operands...)
	}
	return v
}

func (r *run) compare(n ir.Op) *value {
	operands := r.operands(n)
	result := r.plain(n, isNumber)
	if name := n.Name(); name == "in" || name == "not in" {
		if r.method(operands[1], "__contains__") != nil {
			r.callMethod(operands[1], "__contains__", call{op: n, args: []argument{{value: operands[0]}}})
		}
		r.consult(result, operands[1], operands[0])
		if list := operands[1]; list.contents != nil && list.static.Is(model.Sequence) {
			list.searches = append(list.searches, r.tick())
		}
		return result
	}
	for i := 1; i < len(operands); i++ {
		measure(operands[i-1], operands[i])
		measure(operands[i], operands[i-1])
	}
	return result
}

// measure takes what a container's size is compared with for its limit.
//
//	len(rows) > limit, but not len(rows) > 0
func measure(size, limit *value) {
	if !size.is(isSize) || size.subject.contents == nil || limit.is(hasCount) && limit.count <= 1 {
		return
	}
	size.subject.measured = true
	if size.subject.limit == 0 {
		size.subject.limit = limit.count
	}
}

func (r *run) display(n ir.Op) *value {
	v := r.make(r.Literal(n.Code()), n).with(isMade)
	whole := true
	v.parts = r.argumentSlab.Take(n.Len())[:0]
	var first *value
	for _, element := range n.Args(0) {
		switch element.Code() {
		case ir.Pair:
			key, item := r.eval(element.Arg(0)), r.eval(element.Arg(1))
			r.put(r.itemCell(v, key.label()), item)
			v.parts = append(v.parts, argument{value: item, op: element.Arg(1), key: key})
		case ir.Star, ir.Stars:
			spread := r.eval(element.Arg(0))
			if whole = false; n.Is(ir.List) && element.Arg(0) == n.Extended() && spread.static.Is(model.Sequence) {
				first, v.added = spread, append(v.added, r.someItem(spread, element))
			} else {
				v.added = append(v.added, r.element(spread, element))
			}
		default:
			v.parts = append(v.parts, argument{value: r.eval(element), op: element})
		}
	}
	if first != nil && len(v.parts) > 0 {
		// [*rows, row] is rows + [row].
		rest := r.make(v.static, n)
		rest.parts = v.parts
		v.from, v.facts = []*value{first, rest}, v.facts|isJoin
	}
	if whole && (len(v.parts) > 0 || n.Has(ir.Abridged)) {
		v.turns = &turns{pace: Fixed}
	}
	if n.Is(ir.Tuple) {
		r.spelled(v, v.held()...)
	}
	return v
}

// packed returns a list of the values, or the only one.
func (r *run) packed(n ir.Op, values []*value) *value {
	if len(values) == 1 {
		return values[0]
	}
	list := r.make(r.Literal(ir.List), n)
	list.added = values
	return list
}

func (r *run) comprehension(n ir.Op) *value {
	display := n.Arg(0)
	result, element := r.make(r.Literal(display.Code()), n).with(isMade), display.Arg(0)
	lazy := n.Scope().Kind == ir.FuncScope
	var clause func(i int)
	clause = func(i int) {
		if turn := n.Arg(i); turn.Present() {
			r.forLoop(turn, turn.Arg(0), turn.Arg(1), func() {
				for _, condition := range turn.Args(2) {
					r.guard = r.test(condition)[0]
				}
				if i == 1 {
					result.turns = &r.repeat.turns
				}
				clause(i + 1)
			})
			return
		}
		if element.Is(ir.Pair) {
			r.eval(element.Arg(0))
			element = element.Arg(1)
		}
		item := r.eval(element)
		if result.added = append(result.added, item); !lazy && r.mayHaveGraph(item) {
			r.record(&Addition{Kind: Entry, holder: result, value: item}, store{place: element, value: element, holder: n})
		}
	}
	clause(1)
	return result
}

// generatorExpression runs one at once, as a call of it would.
func (r *run) generatorExpression(f *ir.Func) *value {
	outer := r.frame
	if outer == nil {
		return r.unknown(f.Op)
	}
	r.frame = &frame{function: f, cells: make([]*cell, f.Slots), born: r.tick(), outer: outer, caller: outer.caller, call: outer.call, from: outer.from, statement: outer.statement, depth: outer.depth}
	v := r.comprehension(f.Code())
	r.frame = outer
	return v
}

func (r *run) yield(n ir.Op) *value {
	if r.frame == nil || r.frame.yielded == nil {
		return r.unknown(n)
	}
	results := r.frame.yielded
	if n.Arg(0).Present() {
		results.added = append(results.added, r.eval(n.Arg(0)))
	}
	if loop := r.repeat; loop != nil && loop.start > r.frame.born {
		results.turns = &loop.turns
	}
	if r.grad != r.frame.grad {
		results.static = r.InstanceOf(r.Models.Principal(model.NoGrad)) // a context manager that turns autograd off
	}
	return r.unknown(n)
}
