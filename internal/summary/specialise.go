package summary

import (
	"fmt"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// A function is summarised once for any caller, and again for a caller that knows what the first summary had
// to leave open: whether a flag is set, the class of an argument whose method is called, or which function a
// callable is.
//
//	def every_morning(table, job): table.plan(job)   # needs the class of table, for plan
//	every_morning(Timetable(), self.bake)            # has it

// specialiser chooses the summary for a call.
type specialiser struct{ *walker }

func (w *walker) specialiser() specialiser { return specialiser{w} }

// key names a summary. Its specialisation is nil for the general one, and else the Engine's one copy.
type key struct {
	f *ir.Func
	*specialisation
}

func (p *project) keyOf(f *ir.Func, s specialisation) key {
	known, ok := p.specialisations.Load(s)
	if !ok {
		kept := s
		known, _ = p.specialisations.LoadOrStore(s, &kept)
	}
	return key{f, known.(*specialisation)}
}

// maxSeeds bounds the size of a key. A bound on the number of keys would depend on the order of files.
const maxSeeds = 3

type specialisation struct {
	// known and set have a bit for each parameter that is True or False, and that is True.
	known, set uint64
	seeds      [maxSeeds]seed
	// whole keeps the leaks that the function reports itself, for a Shape.
	whole bool
	// verdict asks only whether the function is quiet.
	verdict bool
}

// seed says what an input is: an instance of the class or the type, or the function, bound to an instance if it has a class.
type seed struct {
	input
	class    *ir.Class
	library  *model.Type
	function *ir.Func
}

// need is an input of which a summary would say more if it knew what the method is, or with no method, the input itself.
type need struct {
	input
	method string
	// taken is the method that the summary took it for, or nil.
	taken *ir.Func
	// after is set if super() looked for it, past that class.
	after *ir.Class
}

// maxNeeds bounds the questions that a summary puts to its callers. Past it, a call stays what it is taken for.
const maxNeeds = 24

// sown returns the key's seeds, of which the last may be empty.
func (k key) sown() []seed {
	if k.specialisation == nil {
		return nil
	}
	return k.seeds[:]
}

// name spells the key out, to put the members of a component in an order that moving a definition does not change.
func (k key) name() string {
	text := k.f.Module().Path + " " + k.f.Scope.Path()
	if k.specialisation != nil {
		text += fmt.Sprintf(" %x %x %t", k.known, k.set, k.whole)
	}
	for _, s := range k.sown() {
		if s.variable != nil {
			text += " " + s.variable.Name + "." + s.attribute + "="
		}
		if s.class != nil {
			text += s.class.Scope.Module.Path + " " + s.class.Scope.Path()
		}
		if s.library != nil {
			text += s.library.Names[0]
		}
		if s.function != nil {
			text += key{f: s.function}.name()
		}
	}
	return text + fmt.Sprint(" ", ordinal(k.f))
}

// ordinal tells apart the functions that one function has inside it.
func ordinal(f *ir.Func) int32 {
	outermost := f
	for outermost.Outer() != nil {
		outermost = outermost.Outer()
	}
	return f.Index - outermost.Index
}

// inputOf returns the input that o is, if it is one.
func inputOf(o *graph.Object) (in input, ok bool) {
	if o.Origin == graph.Loaded && !o.Item {
		in.attribute, o = o.Name, o.Parent
	}
	in.variable = o.Var
	return in, (o.Origin == graph.Param || o.Origin == graph.Captured) && !o.Var.Has(ir.VarArgs|ir.VarKeywords)
}

// require records that a caller may know more about o.
func (w specialiser) require(o *graph.Object, n need) {
	var ok bool
	if n.input, ok = inputOf(o); ok && len(w.needs) < maxNeeds && !slices.Contains(w.needs, n) {
		w.needs = append(w.needs, n)
	}
}

// passesInput reports whether the call is given something that unknown code could keep, and that a caller knows.
func passesInput(c call) bool {
	return slices.ContainsFunc(c.args, func(arg argument) bool {
		return slices.ContainsFunc(arg.values, func(o *graph.Object) bool {
			// `view.redraw` may be a method, if the class of view is not known.
			maybeMethod := o.Origin == graph.Loaded && !o.Item && o.Parent.Origin == graph.Param && o.Parent.Value.Kind == resolve.Unknown
			return !o.Has(graph.IsTensor|graph.Textual) && (maybeMethod || o.IsCallback() || o.Origin == graph.Param || o.Origin == graph.Captured)
		})
	})
}

// specialise returns what the call knows that the general summary of f does not.
func (w specialiser) specialise(general *Summary, f *ir.Func, closure *graph.Object, c call) (known specialisation) {
	if len(general.edges) > 0 {
		known.known, known.set = w.flagsFor(f, c, general.tested)
	}
	seeds := known.seeds[:0]
	for _, n := range general.needs {
		given := w.given(n.input, f, closure, c)
		if given == nil {
			continue
		}
		// Seeds could make ever new keys of a function that passes them round.
		s, answers := w.answer(n, given)
		if answers && !general.recursive && len(seeds) < maxSeeds && !slices.Contains(seeds, s) {
			seeds = append(seeds, s)
		}
		if unknown := given.Value.Kind == resolve.Unknown && given.Shape == graph.Other; !answers && (unknown || given.Has(graph.Receiver)) {
			w.require(given, n)
		}
	}
	return known
}

// given returns the one object that the call has for an input of f, or nil.
func (w specialiser) given(in input, f *ir.Func, closure *graph.Object, c call) *graph.Object {
	var vs values
	if in.variable.Scope.Func == f {
		vs = w.parameter(f, int(in.variable.Slot), c).values
	} else {
		vs = w.captured(in.variable, closure, c.node)
	}
	if len(vs) == 1 && in.attribute != "" {
		owner := behind(vs[0])
		if vs, _ = w.stored(owner, in.attribute); len(vs) == 0 && owner.Value.Kind == resolve.Instance && owner.Value.Class != nil {
			if member := w.Member(owner.Value.Class, in.attribute); member.Kind == resolve.Field {
				vs = w.field(owner, in.attribute, member.Value, c.node)
			}
		}
	}
	if len(vs) != 1 {
		return nil
	}
	return vs[0]
}

// answer returns the seed that o gives, if that changes what the need's call does.
func (w specialiser) answer(n need, o *graph.Object) (s seed, answers bool) {
	s.input = n.input
	switch value := o.Value; {
	case n.method == "" && o.Shape == graph.BoundMethod && o.Func != nil:
		self := o.Target(graph.Self).Value
		if s.function = o.Func; self.Kind == resolve.Instance && self.Class != nil {
			s.class = self.Class.Def
		}
		return s, s.class != nil && w.hasEffect(s.function)
	case n.method == "" && value.Kind == resolve.Instance:
		s.library = value.Type
		return s, value.Type.Member("__call__") != nil && o.Origin != graph.Loaded && !o.Has(graph.Pending|graph.Empty)
	case n.method == "":
		if s.function = value.Func; o.Shape == graph.Closure {
			s.function = o.Func
		}
		return s, s.function != nil && w.hasEffect(s.function)
	case value.Kind != resolve.Instance || o.Shape != graph.Other:
		return s, false
	case value.Class == nil:
		member := value.Type.Member(n.method)
		s.library = value.Type
		return s, member != nil && slices.ContainsFunc(member.Calls, holds) && len(w.Models.Guesses(n.method)) == 0
	}
	member := w.Member(o.Value.Class, n.method)
	if s.class = o.Value.Class.Def; n.after != nil {
		member = w.Inherited(o.Value.Class, n.after, n.method)
	}
	if member.Kind == resolve.Library {
		return s, n.taken == nil && n.after == nil && slices.ContainsFunc(member.Model.Calls, holds)
	}
	return s, member.Func != nil && member.Func != n.taken && (w.hasEffect(member.Func) || n.taken != nil && w.hasEffect(n.taken))
}

func holds(row *model.Call) bool { return len(row.Holds) > 0 }

// hasEffect reports whether calling f can store a reference, give one back or end one, and so is worth another summary.
func (w specialiser) hasEffect(f *ir.Func) bool {
	if f.Suspends() {
		return false
	}
	s := w.callee(key{f: f})
	return s != nil && (len(s.edges) > 0 || slices.ContainsFunc(s.needs, func(n need) bool { return n.taken == nil }) ||
		slices.ContainsFunc(s.overwrites, w.mayUndo) || slices.ContainsFunc(s.releases, w.mayUndo))
}

// mayUndo reports whether a callee's release names an attribute in which this function has put a callback.
func (w specialiser) mayUndo(r release) bool {
	w.Spend(len(w.Edges))
	return slices.ContainsFunc(w.Edges, func(e *graph.Edge) bool { return e.Role == graph.Attribute && e.Label == r.label && e.To.IsCallback() })
}

// flagsFor finds the constant True and False among the parameters that f tests.
func (w specialiser) flagsFor(f *ir.Func, c call, tested uint64) (known, set uint64) {
	for i, param := range f.Params {
		bit := uint64(1) << i
		if tested&bit == 0 {
			continue
		}
		arg, fallback := w.parameter(f, i, c), param.Bindings[0].Value()
		if arg.node = arg.node.Source(); !fallback.Is(ir.True) && !fallback.Is(ir.False) && !arg.node.Is(ir.True) && !arg.node.Is(ir.False) {
			continue
		}
		truth, decided := fallback.Is(ir.True), !slices.ContainsFunc(c.args, func(a argument) bool { return a.star || a.keywords })
		if arg.node.Present() {
			truth, decided = w.truth(arg.node)
		} else if len(arg.values) > 0 {
			decided = false
		}
		if decided {
			known |= bit
		}
		if decided && truth {
			set |= bit
		}
	}
	return known, set
}

// sow makes a new object that stands for an input what its seed says.
func (w *heap) sow(o *graph.Object) {
	in, ok := inputOf(o)
	if !ok || w.specialisation == nil {
		return
	}
	i := slices.IndexFunc(w.seeds[:], func(s seed) bool { return s.input == in })
	if i < 0 {
		return
	}
	switch s := w.seeds[i]; {
	case s.function != nil && s.class != nil:
		o.Shape, o.Func = graph.BoundMethod, s.function
		w.part(o, graph.Self, selfAttribute, w.Class(s.class).Instance, o.Site.Op)
	case s.function != nil:
		o.Shape, o.Func = graph.Closure, s.function
	case s.class != nil:
		o.Value = w.Class(s.class).Instance
	default:
		o.Value = w.InstanceOf(s.library)
	}
}
