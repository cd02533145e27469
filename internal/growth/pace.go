package growth

import (
	"unleak/internal/ir"
	"unleak/internal/model"
)

// Pace says how often the code inside a Repeat runs.
type Pace uint8

// The paces.
const (
	// Fixed is a few times, or once for each member of a fixed collection.
	Fixed Pace = iota
	// Unknown is the pace of a loop or a function of which nothing shows how often it runs.
	Unknown
	// Long is many times, with an end.
	Long
	// Endless is for as long as the program is in use.
	Endless
)

// many is the number of turns from which a counted loop is Long. pyplot warns of as many figures.
const many = 20

// turns is what an iterable, or a loop's header, says about the number of turns.
type turns struct {
	pace Pace
	// count is 0 if it is not known.
	count int
	// batches is set for a pass over a data set.
	batches bool
}

// stopsEarly reports whether a loop is left after a few turns.
//
//	for i, batch in enumerate(loader): ...; if i == 3: break
func stopsEarly(loop ir.Op) bool {
	counter := loop.Arg(0)
	if counter.Is(ir.Tuple) {
		counter = counter.Arg(0)
	}
	return loop.Arg(2).Any(func(statement ir.Op) bool {
		if !statement.Is(ir.If) || !statement.Arg(0).Is(ir.Compare) {
			return statement.Is(ir.Break)
		}
		test := statement.Arg(0)
		limit, known := countOf(test.Arg(1))
		reached := test.Arg(0).Var() == counter.Var() && (test.Name() == "==" || test.Name()[0] == '>') && known && limit < many
		return reached && statement.Arg(1).Any(func(n ir.Op) bool { return n.Is(ir.Break) })
	})
}

// turnsOf prefers what the iterable is to what the loop's header calls things.
func (r *run) turnsOf(iterable *value, place, source ir.Op) turns {
	named := r.turnsByName(place, source)
	switch {
	case r.isNetwork(iterable, ""):
		return turns{pace: Fixed}
	case iterable.turns == nil || iterable.turns.pace == Unknown:
		return named
	case named.batches && source.Is(ir.Load) && source.Var().Bindings[0].Kind == ir.Parameter:
		// Other callers may have more of them.
		return named
	}
	known := *iterable.turns
	known.batches = known.batches || named.batches && known.pace == Long
	return known
}

func (r *run) turnsByName(place, source ir.Op) turns {
	t := turns{pace: Unknown}
	if place.Is(ir.Tuple) {
		place = place.Last()
	}
	look := func(n ir.Op, counted bool) {
		switch name := n.Name(); {
		case !n.Is(ir.Load) && !n.Is(ir.Attr):
		case r.conventions.Loaders.Match(name) && (n == place || name != "batch"):
			t.pace, t.batches = Long, true
		case counted && r.conventions.Counts.Match(name), !counted && n != place && r.conventions.Streams.Match(name):
			t.pace = Long
		}
	}
	counted := source.Contains(r.isRange)
	look(place, counted)
	source.Walk(func(n ir.Op) bool {
		look(n, counted)
		// Of `args.data.loader` only the last name says what it is.
		return !n.Is(ir.Attr) && !n.Is(ir.Keyword) && !n.Is(ir.Closure)
	})
	return t
}

func (r *run) isRange(n ir.Op) bool {
	return n.Is(ir.Call) && r.lists.Ranges.HasLastName(n.Arg(0).Name())
}

// counted returns what range gives.
func (r *run) counted(c call) *value {
	v := r.plain(c.op, isNumber)
	if len(c.args) == 0 {
		return v
	}
	first, last := c.args[0].value, c.args[min(1, len(c.args)-1)].value
	switch count := last.count; {
	case last.is(isSize):
		v.turns = last.subject.turns
	case last.is(hasCount) && len(c.args) < 3:
		if len(c.args) == 2 {
			count -= first.count
		}
		if v.turns = (&turns{pace: Long, count: count}); count < many {
			v.turns.pace = Fixed
		}
	}
	return v
}

func (r *run) paceOfWhile(n ir.Op) Pace {
	test, body := n.Arg(0), n.Arg(1)
	has := func(within ir.Op, names model.Patterns) bool {
		return within.Contains(func(n ir.Op) bool { return (n.Is(ir.Load) || n.Is(ir.Attr)) && names.Match(n.Name()) })
	}
	if !test.Is(ir.True) && !test.Is(ir.Number) && !has(test, r.conventions.RunFlags) {
		if has(test, r.conventions.Counts) {
			return Long
		}
		return Unknown
	}
	switch waits := r.waits(n); {
	case waits && !r.leaves(body) && !test.Contains(isOrdering):
		return Endless
	case waits:
		return Long
	}
	return Unknown
}

// waits reports whether the body of a loop waits for work, as that of a service does. A helper that raises may be its way out.
func (r *run) waits(body ir.Op) bool {
	return r.waitsItself(body) || body.Contains(func(n ir.Op) bool {
		if !n.Is(ir.Call) {
			return false
		}
		helper := r.helper(n.Arg(0))
		return helper != nil && !helper.Suspends() && r.waitsItself(helper.Code()) && !helper.Code().Contains(func(n ir.Op) bool { return n.Is(ir.Raise) })
	})
}

func (r *run) waitsItself(body ir.Op) bool {
	return body.Contains(func(n ir.Op) bool {
		// `get()` waits, and `get(key)` does not.
		return n.Is(ir.Await) || n.Is(ir.Call) && r.conventions.Waits.Match(n.Arg(0).Source().ImportedName()) && (n.Arg(0).Name() != "get" || n.Len() == 1 || n.Arg(1).Is(ir.Keyword))
	})
}

// leaves reports whether the body of a loop has a way out but for a failure.
func (r *run) leaves(body ir.Op) (found bool) {
	var inner ir.Op
	body.Walk(func(n ir.Op) bool {
		if (n.Is(ir.For) || n.Is(ir.While)) && !n.Within(inner) {
			inner = n
		}
		found = found || n.Is(ir.Return) || n.Is(ir.Yield) || n.Is(ir.Break) && !n.Within(inner)
		// except Empty: break
		return !n.Is(ir.Closure) && (!n.Is(ir.Handler) || r.conventions.Exhaustions.Match(n.Arg(0).Name()))
	})
	return found
}
