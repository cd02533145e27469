package growth

import (
	"cmp"
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// start is a function whose callers the file does not show, or the module's body.
type start struct {
	function *ir.Func
	// entry is set for an entry point, with the operation that makes it one, and the callable that was registered if there is one.
	entry    *model.Entry
	evidence ir.Op
	callback *value
	// registration is the place to report for a callback of another file.
	registration Site
	// shallow is set when nothing shows that it repeats, so that it can only give notes. Its calls are not
	// followed, unless it deepens: then those to its own file are, one level down.
	shallow, deepens bool

	born int32
	// steps is the work that is left, and nesting counts the callables in progress.
	steps, nesting int
	visits         map[*ir.Func]int
	// endless counts the loops without end that have been run.
	endless int
	// setsMode is set once a network is put in training or evaluation mode, or a backward pass is made.
	setsMode bool
}

// isReached reports whether ordinary use is known to run the start.
func (s *start) isReached() bool { return s.entry != nil || s.function.IsBody() }

// isImplied reports whether the function is an entry point only in that others of its kind are, so that a call which is seen says more.
func (s *start) isImplied() bool {
	return s.entry != nil && (s.entry.Inputs == model.Activation || s.entry.Parameter != "" && s.evidence == s.function.Op)
}

// rank puts an implied entry point after those that may call it.
func (s *start) rank() int {
	if s.isImplied() && (s.function.Called || s.entry.Inputs == model.Activation) {
		return 1
	}
	return 0
}

// scriptSteps and functionSteps bound the operations that one start follows calls for.
const scriptSteps, functionSteps = 60_000, 6_000

// findStarts returns where to start, in the order of how much each is known about.
func (r *run) findStarts() []*start {
	var entries, loops, others []*start
	byClass, tensors := map[*ir.Class][]*model.Entry{}, r.usesTensors()
	for _, f := range r.module.Funcs {
		if f.Kind != ir.Def {
			continue
		}
		t := r.traitsOf(f, tensors)
		switch entry, evidence := r.entryOf(f, byClass); {
		case entry != nil && (entry.Inputs != model.Activation || t.stores || r.storesBelow(f, tensors)):
			entries = append(entries, &start{function: f, entry: entry, evidence: evidence})
		case entry != nil:
			r.repeated[f] = &Repeat{Op: evidence, Func: f, Entry: entry, turns: turns{pace: Long}}
		case t.loops:
			loops = append(loops, &start{function: f})
		case t.stores || t.delegates:
			others = append(others, &start{function: f, shallow: true, deepens: t.delegates})
		}
	}
	slices.SortStableFunc(entries, func(a, b *start) int { return cmp.Compare(a.rank(), b.rank()) })
	starts := slices.Concat(entries, r.withCallers(loops), others)
	if len(starts) == 0 && !r.isScript() && !r.traitsOf(r.module.Body, false).delegates {
		return nil
	}
	return slices.Insert(starts, 0, &start{function: r.module.Body, shallow: !r.isScript()})
}

// withCallers puts before the starts the functions of the file that call them, outermost first.
func (r *run) withCallers(starts []*start) []*start {
	const maxLevels = 3
	level := starts
	for range maxLevels {
		var callers []*start
		for _, s := range level {
			if !s.function.Called {
				continue
			}
			for _, u := range r.index(r.module).uses[s.function.Name] {
				if u.isCall && u.in.Kind == ir.Def && !slices.ContainsFunc(callers, func(other *start) bool { return other.function == u.in }) {
					callers = append(callers, &start{function: u.in})
				}
			}
		}
		starts, level = append(callers, starts...), callers
	}
	return starts
}

// isScript reports whether the module's body does work, and does not only define things.
func (r *run) isScript() bool {
	return r.module.Body.Op.Any(func(statement ir.Op) bool { return isMainGuard(statement) || r.works(statement) })
}

func isMainGuard(n ir.Op) bool {
	return n.Is(ir.If) && n.Arg(0).Any(func(side ir.Op) bool { return side.Name() == "__main__" })
}

// works reports whether a statement at module level has a long loop, or is the call of one of the module's functions.
func (r *run) works(statement ir.Op) (works bool) {
	statement.Walk(func(n ir.Op) bool {
		switch n.Code() {
		case ir.Try, ir.With:
			body := n.Last()
			if n.Is(ir.Try) {
				body = n.Arg(0)
			}
			optional := n.Is(ir.Try) && n.Arg(1).Contains(func(caught ir.Op) bool { return caught.Name() == "ImportError" })
			works = works || !optional && body.Any(func(inner ir.Op) bool { return inner.Is(ir.Call) && r.works(inner) })
		case ir.For, ir.Clause, ir.While:
			works = works || r.looksLong(n) || n.Is(ir.For) && r.usesTensors()
		case ir.Call:
			v := n.Arg(0).Var()
			works = works || v != nil && v.Bindings[0].Kind == ir.Defined && (statement.Is(ir.Call) || r.usesTensors() && v.Bindings[0].Value().Is(ir.Closure))
		}
		return !works && !n.Is(ir.Define) && !n.Is(ir.Closure)
	})
	return works
}

func (r *run) looksLong(loop ir.Op) bool {
	if loop.Is(ir.While) {
		return r.paceOfWhile(loop) >= Long
	}
	source := loop.Arg(1)
	if r.isRange(source) && source.Len() <= 3 {
		limit := source.Last()
		if v := limit.Var(); v != nil && v.Scope.Func == nil {
			limit = v.Bindings[0].Value()
		}
		if count, known := countOf(limit); known {
			return count >= many
		}
	}
	return r.turnsByName(loop.Arg(0), source).pace >= Long
}

// begin runs a start, unless it is no entry point and an earlier one has been through it.
func (r *run) begin(s *start) {
	f := s.function
	if s.entry == nil && r.visits[f]&followed != 0 || s.isImplied() && r.isSeen(f) && (s.entry.Inputs == model.Activation || r.visits[f]&fromEntry != 0) {
		return
	}
	r.start, r.position, r.journal = s, position{}, r.journal[:0]
	s.steps, s.visits = functionSteps, map[*ir.Func]int{}
	if f.IsBody() {
		s.steps, s.born = scriptSteps, r.tick()
		r.frame = &frame{function: f, born: s.born}
		r.visits[f] = followed
		r.block(f.Op)
		return
	}
	gradOff := r.gradOff
	callee, params := r.function(f), f.Params
	p := &Repeat{Op: f.Op, Func: f, Entry: s.entry, turns: turns{pace: Unknown}}
	if entry := s.entry; entry != nil {
		if p.Op, p.pace, r.inNetwork = s.evidence, Endless, entry.Inputs == model.Activation; entry.Ends {
			p.pace = Long
		}
		if entry.NoGrad {
			r.grad = gradIsOff
		}
	}
	r.within(p, func() {
		s.born = p.start
		if kind := r.Access(f).Kind; f.Class != nil && f.First() != nil && kind != resolve.StaticMethod {
			callee, params = r.bind(callee, r.receiver(s), f.Op), params[1:]
		}
		if s.callback != nil {
			callee = s.callback
			for inner := callee; inner.callable != nil && inner.function == nil; inner = inner.wrapped {
				params = params[min(len(params), len(inner.frozen)):]
			}
		}
		result := r.invoke(callee, call{f.Op, r.inputs(s, params)})
		r.escape(result)
		if s.entry != nil && s.entry.Inputs != model.Activation && s.entry.Ends && result.hasSources() {
			r.differentiate(call{f.Op, []argument{{value: result}}}, result) // as a trainer does with the loss
		}
	})
	r.gradOff = gradOff
}

// receiver returns the object that a method is started on.
func (r *run) receiver(s *start) *value {
	f := s.function
	static := r.Parameter(f.First())
	if static.Kind != resolve.Instance || static.Class == nil {
		return r.static(r.Class(f.Class).Value(), f.Op)
	}
	host := r.hostOf(f)
	if host != f.Class && r.Class(host).Instance.Kind == resolve.Instance {
		static = r.Class(host).Instance
	}
	if isSetUp(f) || s.entry != nil && (s.entry.NewInstance || s.entry.Parameter != "" && f.Name != "__call__" && !strings.HasPrefix(f.Name, "process_")) {
		self := r.make(static, f.Class.Op).with(isReceiver)
		if s.entry != nil && s.entry.NewInstance {
			self.variety = r.requestVariety()
		}
		return self
	}
	if r.receivers[host] == nil {
		r.receivers[host] = r.make(static, host.Op).with(isReceiver)
		r.receivers[host].born = 0
	}
	return r.receivers[host]
}
