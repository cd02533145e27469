package growth

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// contents is what a container holds, and what has been done with that.
type contents struct {
	// parts are the elements that a display has made it with, and added the others.
	parts []argument
	added []*value
	// factory makes a missing item.
	factory *value
	// limit is the most that it holds: 0 for no limit, and unknownLimit for one that is not known.
	limit int
	// measured is set when its size is compared with a limit.
	measured bool
	// reads are the times at which all of it was read, lookUps those at which one item was, and searches those at which a loop looked for one.
	reads, lookUps, searches []int32
}

const unknownLimit = -1

// anyBetween reports whether one of the times is after one time and before another.
func anyBetween(times []int32, after, before int32) bool {
	return slices.ContainsFunc(times, func(t int32) bool { return after < t && t < before })
}

const never = math.MaxInt32

// anyKey is the label of the items whose keys are no constants.
const anyKey = "?"

func (v *value) label() string {
	switch {
	case v.is(isConstant) && v.is(isText):
		return strconv.Quote(v.text)
	case v.is(isConstant) && v.is(hasCount) && v.count >= 0:
		return strconv.Itoa(v.count)
	}
	return anyKey
}

func (r *run) itemCell(o *value, label string) *cell {
	c := r.field(o, "["+label+"]")
	c.isItem = true
	return c
}

// consult notes that result is from a look into the container.
func (r *run) consult(result, container, key *value) {
	if result.subject == nil {
		result.subject, result.key = container, key
	}
	if container.contents != nil {
		container.lookUps = append(container.lookUps, r.tick())
	}
}

// readAll notes that the program uses everything in v.
func (r *run) readAll(v *value) {
	if v.contents == nil || r.recalling > 0 {
		return
	}
	inService := !r.start.function.IsBody() || r.background || r.fastest() == Endless
	read := func(v *value) {
		if v.reads = append(v.reads, r.clock); inService {
			v.facts |= isReadInService
		}
	}
	r.tick()
	read(v)
	// json.dump({"rows": rows}, file)
	for _, part := range v.parts {
		if part.value.contents != nil {
			read(part.value)
		}
	}
}

func (r *run) subscript(n ir.Op) *value {
	holder, key := r.eval(n.Arg(0)), r.eval(n.Arg(1))
	switch {
	case holder.static.Kind == resolve.Definition, holder.static.Kind == resolve.External && holder.variety == nil:
		return holder // a generic class with its arguments
	case r.method(holder, "__getitem__") != nil:
		return r.callMethod(holder, "__getitem__", call{op: n, args: []argument{{value: key, op: n.Arg(1)}}})
	case holder.contents != nil && len(holder.added) > 0 && key.count == -1:
		r.consult(r.noted(n), holder, key)
		return holder.added[len(holder.added)-1]
	case holder.static.Is(model.Sequence) && n.Arg(1).Is(ir.Slice):
		// The last few are no use of the rest.
		if n.Arg(1).Has(ir.Skips) {
			holder.facts |= isTailed
		} else {
			r.readAll(holder)
		}
		part := r.make(holder.static, n)
		part.added, part.after = holder.held(), []*value{holder}
		return part
	}
	return r.item(holder, key, store{place: n, holder: n.Arg(0)})
}

// item returns holder[key]. A defaultdict gains the key.
func (r *run) item(holder, key *value, at store) *value {
	if holder.contents != nil && holder.factory != nil {
		c := r.itemCell(holder, key.label())
		if c.value == nil {
			made := r.invoke(holder.factory, call{op: at.place})
			made.born = holder.born
			r.put(c, made)
		}
		r.record(&Addition{Kind: Entry, holder: holder, key: key, value: c.value}, at)
	}
	item := r.pick(holder, key.label(), at.place)
	if key.is(isText) && item.op == at.place {
		r.varyPart(item, holder, key.text)
	}
	r.noteMember(item, key)
	r.consult(r.noted(at.place), holder, key)
	if item.home != nil && item.home.owner == holder && item.is(isGuess) {
		item.subject, item.key = holder, key
	}
	return item
}

// noted returns a value that only the condition in progress sees.
func (r *run) noted(n ir.Op) *value {
	v := r.unknown(n)
	if r.testing != nil {
		r.testing.values = append(r.testing.values, v)
	}
	return v
}

// pick returns the item of o under a label.
func (r *run) pick(o *value, label string, n ir.Op) *value {
	position, err := strconv.Atoi(label)
	switch {
	case o.contents != nil && err == nil && position < len(o.parts) && !o.static.Is(model.Mapping):
		return o.parts[position].value
	case o.is(isPair) && label != "0":
		return r.plain(n, isTensor)
	case o.is(isEither) && !o.from[0].is(isConstant):
		// Branches share their earlier values, so that without a memory this would take exponential time.
		c := r.itemCell(o, label)
		if c.value == nil {
			c.value = r.either(r.pick(o.from[0], label, n), r.pick(o.from[1], label, n))
		}
		return c.value
	}
	c := r.itemCell(o, label)
	if other := o.cells["["+anyKey+"]"]; c.value == nil && other != nil && other.value != nil {
		return r.read(other)
	}
	if c.value == nil {
		item := r.someItem(o, n)
		name, _ := strconv.Unquote(label)
		isLoss := r.conventions.Losses.Match(name) || r.conventions.Losses.Match(n.Name())
		if o.is(isOpaque) && label != "0" && label != anyKey && !isLoss {
			item.facts |= isExtra
		}
		if c.value = item; item.home == nil {
			item.home = c
		}
	}
	return r.read(c)
}

// someItem returns any item of o.
func (r *run) someItem(o *value, n ir.Op) *value {
	if o.contents != nil && !o.is(isTensor) {
		if held := o.held(); len(held) > 0 {
			return held[0]
		}
	}
	var v *value
	switch item := o.static.Item; {
	case o.hasSources():
		v = r.derive(n, o)
		v.network, v.facts = o.network, v.facts&^isTensor|o.facts&isTensor
	case item != nil && item.Kind != resolve.Function:
		v = r.make(item, n)
	default:
		v = r.unknown(n)
	}
	v.born, v.after, v.facts = o.born, []*value{o}, v.facts|isGuess
	if o.variety != nil && !o.variety.inParts {
		v.variety = o.variety
	}
	return v
}

// element returns what one turn of a loop over o gets.
func (r *run) element(o *value, n ir.Op) *value {
	r.readAll(o)
	if r.isNetwork(o, "") {
		return r.guessAttribute(o, "(part)", n)
	}
	if o.static.Is(model.Mapping) || o.contents == nil && !o.hasSources() {
		v := r.computed(n, o)
		v.variety = o.variety
		return v
	}
	return r.someItem(o, n)
}

// setItem does `holder[key] = v`.
func (r *run) setItem(holder, key, v *value, at store) {
	switch {
	case r.method(holder, "__setitem__") != nil:
		r.callMethod(holder, "__setitem__", call{op: at.place, args: []argument{{value: key, op: at.place.Arg(1)}, {value: v, op: at.value}}})
	case holder.static.Is(model.Tensor) && r.mode() == gradIsOff:
	case holder.static.Is(model.HidesItems) && v.hasSources(): // An array takes just the number.
	case holder.static.Is(model.Tensor) && r.mayHaveGraph(v):
		// The tensor keeps the graph of each write.
		holder.facts |= isTensor
		r.add(holder, nil, v, at)
	case holder.static.Is(model.Sequence):
		holder.added = append(holder.added, v)
		r.record(&Addition{Kind: Entry, holder: holder, key: key, value: v, replaces: true}, at)
	default:
		c := r.itemCell(holder, key.label())
		if c.value != nil && c.value.contents != nil && key.variety != nil {
			c.value = nil // that of another key
		}
		replaced := c.value
		if r.write(c, v, at); holder.contents != nil {
			holder.parts = slices.DeleteFunc(slices.Clone(holder.parts), func(part argument) bool { return part.value == replaced })
			mustExist := at.updates && holder.static.Type == r.Literal(ir.Dict).Type
			r.record(&Addition{Kind: Entry, holder: holder, key: key, value: v, replaces: mustExist || r.hasStored(holder, key)}, at)
		}
	}
}

// hasStored reports whether every way here has put an entry under that very key.
func (r *run) hasStored(holder, key *value) bool {
	return key.variety != nil && slices.ContainsFunc(r.additions, func(a *Addition) bool {
		return a.holder == holder && a.key == key && (a.guard == nil || r.guard.isWithin(a.guard))
	})
}

// add puts v in the container. If there is a key, only a new one adds anything.
func (r *run) add(holder, key, v *value, at store) {
	if holder.contents == nil {
		holder.contents = &contents{}
	}
	holder.added, holder.turns = append(holder.added, v), nil
	// if name not in names: names.append(name)
	if key == nil && r.guard.missedKey(holder) == v {
		key = v
	}
	r.record(&Addition{Kind: Entry, holder: holder, key: key, value: v}, at)
}

// replay runs the first pass of `itertools.cycle(loader)`, which keeps each batch.
func (r *run) replay(c call) {
	loader := c.args[0]
	isBatcher := loader.value.turns != nil && loader.value.turns.batches || r.conventions.Batchers.Match(loader.op.Name())
	if !isBatcher || loader.value.contents != nil {
		return
	}
	kept := r.make(r.Literal(ir.List), c.op).with(isMade | isReplay)
	r.within(&Repeat{Op: loader.op, turns: turns{pace: Long, batches: true}}, func() {
		r.add(kept, nil, r.unknown(loader.op), store{place: c.op, holder: c.op.Callee()})
	})
}

// setDefault does `holder.setdefault(key, v)`.
func (r *run) setDefault(holder, key, v *value, at store) *value {
	c := r.itemCell(holder, key.label())
	r.record(&Addition{Kind: Entry, holder: holder, key: key, value: v}, at)
	if c.value == nil || c.value.is(isGuess) {
		if v.contents != nil {
			v.born = holder.born
		}
		r.put(c, v)
	}
	r.consult(r.noted(at.place), holder, key)
	r.noteMember(c.value, key)
	return c.value
}

// maxCopied bounds the entries that stand for those of another table. Without it, tables that update each other double each time.
const maxCopied = 32

// update does `holder.update(...)`, or makes a dict.
func (r *run) update(holder *value, c call) {
	for _, arg := range c.args {
		at := store{place: c.op, value: arg.op, holder: c.receiver()}
		switch {
		case arg.name != "":
			r.write(r.itemCell(holder, strconv.Quote(arg.name)), arg.value, at)
			if holder.contents != nil && holder.op == c.op {
				holder.parts = append(holder.parts, arg)
			}
		case r.setEntries(holder, arg.value, at):
		case holder.contents != nil:
			r.readAll(arg.value)
			held := arg.value.held()
			holder.added = append(holder.added, held[:min(len(held), maxCopied)]...)
		}
	}
}

// setEntries stores those of a display such as `{key: value}`. It reports false for anything else.
func (r *run) setEntries(holder, display *value, at store) bool {
	if display.contents == nil || len(display.parts) == 0 || len(display.added) > 0 || display.parts[0].key == nil || display.parts[0].key.is(isConstant) {
		return false
	}
	for _, part := range display.parts {
		r.setItem(holder, part.key, part.value, at)
	}
	return true
}

// keywords returns the arguments that `**v` passes, if the run has seen all of them put there.
func (v *value) keywords() (args []argument, known bool) {
	if !v.is(isMade) || !v.static.Is(model.Mapping) || v.class() != nil || len(v.added) > 0 || v.op.Has(ir.Abridged) || len(v.after) > len(v.parts) {
		return nil, false
	}
	for _, label := range slices.Sorted(maps.Keys(v.cells)) {
		c := v.cells[label]
		if !c.isItem || c.value == nil {
			continue
		}
		name, err := strconv.Unquote(label[1 : len(label)-1])
		if err != nil {
			return nil, false
		}
		arg := argument{name: name, value: c.value}
		if i := slices.IndexFunc(v.parts, func(part argument) bool { return part.value == c.value }); i >= 0 {
			arg.op = v.parts[i].op
		}
		args = append(args, arg)
	}
	return args, len(args) > 0
}

// tuples returns what a loop gets from zip, enumerate or items. A nil source stands for the counter.
func (r *run) tuples(n ir.Op, sources ...*value) *value {
	list, tuple := r.make(r.Literal(ir.List), n), r.make(r.Literal(ir.Tuple), n)
	for _, source := range sources {
		part := r.plain(n, isNumber|isGuess)
		if source != nil {
			part = r.element(source, n)
			if list.turns == nil || source.turns != nil && source.turns.pace == Fixed {
				list.turns = source.turns
			}
		}
		tuple.parts = append(tuple.parts, argument{value: part})
	}
	list.added, list.after = []*value{tuple}, sources
	return list
}

func (r *run) pairs(mapping *value, n ir.Op) *value {
	list := r.tuples(n, mapping, mapping)
	if r.isNetwork(mapping, "") {
		list.turns = &turns{pace: Fixed}
	} else {
		list.added[0].parts[1].value = r.pick(mapping, anyKey, n)
	}
	return list
}
