package fix

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/growth"
	"unleak/internal/ir"
	"unleak/internal/summary"
	"unleak/parser"
	"unleak/rules"
)

// The forms in this file are for the rules about growth. Their drafts have no chain.

// growthForms is forms for those rules.
var growthForms = map[string][]func(*draft, *rules.Growth) bool{
	"ULK009": {detach, accumulationAdvice},
	"ULK018": {discardWhenDone, containerAdvice},
	"ULK019": {closeFigure, registrationAdvice},
}

// AddGrowth plans the fixes of a finding about growth, which no other finding can stand in the way of.
func (p *Planner) AddGrowth(found *finding.Finding, g *rules.Growth, engine *summary.Engine) {
	l := &leak{at: found.Location.Start, rank: len(p.cases), fixes: p.PlanGrowth(g, engine)}
	p.cases, p.latest[l.at] = append(p.cases, l), l
}

// PlanGrowth is Plan for a finding about growth.
func (p *Planner) PlanGrowth(g *rules.Growth, engine *summary.Engine) (fixes []Fix) {
	if p.file == nil {
		p.open(p.tree(), engine)
	}
	for _, write := range growthForms[g.Code] {
		if d := (draft{source: &p.source, growing: g.Site.Func, fallback: len(fixes) == 0}); write(&d, g) && d.finish() {
			fixes = append(fixes, d.fix)
		}
	}
	return fixes
}

// detach takes the graph off what is kept.
//
//	total += loss.detach()
func detach(d *draft, g *rules.Growth) bool {
	carriers := g.Carriers(g.Repeat)
	for _, op := range carriers {
		switch n := d.node(op); {
		case n == nil:
			return false
		case n.Kind == parser.Name || n.Kind == parser.Attribute || n.Kind == parser.Call || n.Kind == parser.Subscript:
			d.wrap(n, "", ".detach()")
		default:
			d.wrap(n, "(", ").detach()")
		}
	}
	// Code out of sight may want the graph.
	d.adviceOnly = g.IsDoubted()
	return len(carriers) > 0 && d.offer("detach", "keep `%s` without its graph; `.item()` does that too, and gives a number", brief(d.text(d.node(carriers[0]))))
}

func accumulationAdvice(d *draft, g *rules.Growth) bool {
	if !g.Graph(g.Repeat).Spent && !g.Graph(g.Repeat).Proven && g.Repeat.IsLoop() {
		if d.fallback {
			return d.say("call `.detach()` on each tensor before it goes into %s, or run the loop under `torch.no_grad()` if it trains nothing", g.Place())
		}
		return d.say("run the loop under `torch.no_grad()`, if it trains nothing")
	}
	return d.fallback && d.say("call `.detach()` or `.item()` on each tensor before it goes into %s, or reset that after each `backward()`", g.Place())
}

// discardWhenDone takes a task out of its container once it has ended.
//
//	tasks.add(task)
//	task.add_done_callback(tasks.discard)
func discardWhenDone(d *draft, g *rules.Growth) bool {
	site := g.Site
	if g.Sort(g.Repeat) != growth.Future || site.Statement != site.Op || !site.Value.Is(ir.Load) || !site.Op.Is(ir.Call) || site.Op.Len() != 2 || !isPath(g.Holder()) {
		return false
	}
	remover := "remove"
	if g.IsSet() {
		remover = "discard"
	}
	d.after(d.statement(site.Statement), "\n%s.add_done_callback(%s.%s)", site.Value.Name(), d.text(d.node(g.Holder())), remover)
	return d.offer("discard-when-done", "take `%s` out of %s once it is done", site.Value.Name(), g.Place())
}

// isPath reports whether n is a variable or an attribute of one, which can be written twice.
// isTarget reports whether an assignment to the place sets v.
func isTarget(place ir.Op, v *ir.Var) bool {
	return place.Var() == v || place.Is(ir.Tuple) && place.Any(func(part ir.Op) bool { return isTarget(part, v) })
}

func isPath(n ir.Op) bool { return n.Is(ir.Load) || n.Is(ir.Attr) && isPath(n.Arg(0)) }

func containerAdvice(d *draft, g *rules.Growth) bool {
	keyed, _ := g.Key(g.Repeat)
	switch {
	case !d.fallback:
		return false
	case g.IsCache():
		return d.say("give the cache a `maxsize`")
	case g.IsReplay():
		return d.say("go over the loader afresh, in a generator with `while True: yield from loader`; that also shuffles and augments anew")
	case g.Sort(g.Repeat) == growth.Future:
		return d.say("take each one out of %s once it is done, with `add_done_callback`", g.Place())
	case g.PosesAsOwn():
		return d.say("make %s anew for each instance or call, in `__init__` or in the function's body; as it is, they all share one", g.Place())
	case keyed:
		return d.say("delete each entry of %s when its work is done, or bound the table: evict the oldest entry, or use `functools.lru_cache`", g.Place())
	}
	return d.say("keep only the latest entries of %s, with `collections.deque(maxlen=...)`, or empty it once they have been used", g.Place())
}

// closeFigure closes a figure at the end of the block that makes it, if it goes nowhere else.
//
//	fig, ax = plt.subplots()
//	fig.savefig(path)
//	plt.close(fig)
func closeFigure(d *draft, g *rules.Growth) bool {
	site, closer := g.Site, g.Undoer()
	if closer == "" || !site.Statement.Is(ir.Assign) || site.Statement.Last() != site.Op || !site.Op.Callee().Is(ir.Attr) || !isPath(site.Op.Callee()) || g.IsHandedOut() {
		return false
	}
	figure := site.Statement.Arg(0)
	if figure.Is(ir.Tuple) {
		figure = figure.Arg(0)
	}
	path := d.useOf(site.Statement)
	block := path.parent()
	if !figure.Is(ir.Load) || figure.Name() == "_" || block.Kind != parser.Block {
		return false
	}
	rest := block.Kids[slices.Index(block.Kids, path.Node)+1:]
	// The figure must be there until the last statement that can draw on it, and no statement may leave before that.
	if last := len(rest) - 1; last >= 0 && (rest[last].Kind == parser.Return || rest[last].Kind == parser.Delete) {
		if rest[last].Kind == parser.Return && d.op(rest[last]).Contains(func(n ir.Op) bool {
			return n.Is(ir.Load) && site.Statement.Contains(func(own ir.Op) bool { return own.Var() == n.Var() })
		}) {
			return false
		}
		rest = rest[:last]
	}
	interrupts := func(n ir.Op) bool {
		rebinds := (n.Is(ir.Assign) || n.Is(ir.Delete)) && isTarget(n.Arg(0), figure.Var())
		return rebinds || n.Is(ir.Return) || n.Is(ir.Continue) || n.Is(ir.Break) || n.Is(ir.Yield)
	}
	if len(rest) == 0 || slices.ContainsFunc(rest, func(statement *parser.Node) bool { return d.op(statement).Contains(interrupts) }) {
		return false
	}
	d.after(rest[len(rest)-1], "\n%s.%s(%s)", d.text(d.node(site.Op.Callee().Arg(0))), closer, figure.Name())
	return d.offer("close-figure", "close `%s` once it has been used", figure.Name())
}

func registrationAdvice(d *draft, g *rules.Growth) bool {
	switch {
	case !d.fallback:
		return false
	case g.Table.Advice != "":
		return d.say("%s", g.Table.Advice)
	case len(g.Table.UndoneBy) > 0:
		return d.say("register it once, or keep the handle and call its `%s()` when the %s is done", g.Table.UndoneBy[0], g.Repeat.Each())
	}
	return d.say("register it once, or take it out of %s when the %s is done", g.Place(), g.Repeat.Each())
}
