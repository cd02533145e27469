package growth

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// entryOf returns the row that makes f an entry point, with the operation that shows it, or nil.
func (r *run) entryOf(f *ir.Func, byClass map[*ir.Class][]*model.Entry) (*model.Entry, ir.Op) {
	for _, decorator := range f.Decorators() {
		callee := decorator.Callee()
		for _, entry := range r.Models.Decorators(callee.Name()) {
			if r.isCalled(entry, entry.Decorators, r.qualified(callee)) && !namesAnObject(decorator) {
				return entry, decorator
			}
		}
	}
	if f.Class != nil {
		entries, known := byClass[f.Class]
		if !known && f.Class.Bases().Len() > 0 {
			entries = r.entriesOf(r.Class(f.Class))
			byClass[f.Class] = entries
		}
		if i := slices.IndexFunc(entries, func(e *model.Entry) bool { return e.Methods.Match(f.Name) }); i >= 0 {
			return entries[i], f.Op
		}
	}
	first := 0
	if f.Class != nil {
		first = 1
	}
	if len(f.Params) > first && f.Name != "__init__" {
		for _, entry := range r.Models.Entries {
			if entry.Parameter == f.Params[first].Name && r.isCalled(entry, nil, "") || r.hasSignature(entry, f, f.Params[first:]) {
				return entry, f.Op
			}
		}
	}
	return nil, ir.Op{}
}

// namesAnObject tells `@mock.patch("shop.pay")` from `@app.patch("/pay")`.
func namesAnObject(decorator ir.Op) bool {
	if !decorator.Is(ir.Call) || !decorator.Arg(1).Is(ir.Text) {
		return false
	}
	return strings.Contains(decorator.Arg(1).Name(), ".") && !strings.Contains(decorator.Arg(1).Name(), "/")
}

// hasSignature reports whether f takes what a protocol passes, as `__call__(self, environ, start_response)` does.
func (r *run) hasSignature(entry *model.Entry, f *ir.Func, params []*ir.Var) bool {
	if !slices.EqualFunc(params, entry.Signature, func(v *ir.Var, name string) bool { return v.Name == name }) || f.Class != nil && f.Name != "__call__" {
		return false
	}
	if entry.MadeWith == "" {
		return true
	}
	maker := f.Scope.Parent.Func
	if f.Class != nil {
		maker = r.Member(r.Class(f.Class), "__init__").Func
	}
	return maker != nil && slices.ContainsFunc(maker.Params, func(v *ir.Var) bool { return v.Name == entry.MadeWith })
}

// isCalled reports whether a callee, whose last name is among the names, is the library's.
func (r *run) isCalled(entry *model.Entry, names model.Names, qualified string) bool {
	return names.Has(qualified) || slices.ContainsFunc(entry.Imports, r.imports)
}

// qualified returns "flask.Flask.route" for `app.route`, where app is a variable that a call of that class has set.
func (r *run) qualified(n ir.Op) string {
	if static := r.Expr(n); static.Kind == resolve.External || !n.Is(ir.Attr) {
		return static.Name
	}
	if v := r.Expr(n.Arg(0)).Var; v != nil {
		if r.ReadsVar(v); v.Bindings[0].Value().Is(ir.Call) {
			return r.Expr(v.Bindings[0].Value().Callee()).Name + "." + n.Name()
		}
	}
	return ""
}

func (r *run) entriesOf(class *resolve.Class) (entries []*model.Entry) {
	bases := r.libraryBases(class)
	for _, entry := range r.Models.Entries {
		if slices.ContainsFunc(bases, entry.Classes.Has) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// registerEntry makes entry points of the callables in a call, if that is a registrar's.
func (r *run) registerEntry(qualified, name string, c call) {
	for _, entry := range r.Models.Registrars(name) {
		if entry.Inputs == model.LastActivation || r.recalling > 0 || !r.isCalled(entry, entry.Registrars, qualified) {
			continue
		}
		for _, arg := range c.args {
			if f := arg.value.source(); f != nil && f.Module() == r.module && !slices.Contains(r.registered, f) {
				r.registered = append(r.registered, f)
				r.pending = append(r.pending, &start{function: f, callback: arg.value, entry: entry, evidence: c.op})
			}
		}
		return
	}
}

// registerWithin runs the registrars in the parts of a parameter.
//
//	def route(user: Annotated[User, Depends(log_in)]): ...
func (r *run) registerWithin(parts ...ir.Op) {
	for _, part := range parts {
		part.Walk(func(n ir.Op) bool {
			if n.Is(ir.Call) && r.start.entry != nil && r.Models.Registrars(n.Callee().Name()) != nil {
				r.eval(n)
			}
			return true
		})
	}
}

// application returns what a request leads to: the object whose decorator has made the entry point.
func (r *run) application(n ir.Op) *value {
	if callee := r.start.evidence.Callee(); callee.Is(ir.Attr) && callee.Arg(0).Is(ir.Load) && r.start.callback == nil {
		return r.load(callee.Arg(0).Var(), n)
	}
	for _, v := range r.module.Scope.Vars {
		if slices.Contains(r.start.entry.Lasting, v.Name) {
			return r.load(v, n)
		}
	}
	return r.table("the application", resolve.Anything, n)
}

// inputs returns the arguments of a start, but for the receiver.
func (r *run) inputs(s *start, params []*ir.Var) (args []argument) {
	for i, v := range params {
		fallback := v.Bindings[0].Value()
		if v.Has(ir.VarArgs|ir.VarKeywords) || fallback.Is(ir.List) || fallback.Is(ir.Dict) || fallback.Is(ir.Set) {
			continue
		}
		r.registerWithin(fallback, v.Bindings[0].Annotation())
		static := r.Parameter(v)
		if static.Kind == resolve.Function || static.Var != nil {
			static = resolve.Anything
		}
		input := r.make(static, s.function.Op.Arg(1).Arg(len(s.function.Params)-len(params)+i)).with(isGuess)
		switch {
		case s.entry == nil:
			if r.usesTensors() && r.conventions.Losses.Match(v.Name) && static.Kind != resolve.Plain {
				input.facts |= mayBeSource
			}
		case s.entry.Inputs == model.FromClients && r.conventions.Requests.Match(v.Name) && static.Class == nil:
			input.variety = r.novelty("the request")
			input.variety.inParts = true
		case s.isImplied() && s.entry.Parameter != "" && !r.conventions.Identifiers.Match(v.Name):
			// A view's helper gets the request too, and its other arguments are not the client's.
		case s.entry.Inputs == model.FromClients && !fallback.Is(ir.Call) && !r.conventions.FewValued.Match(v.Name) && !static.Is(model.Immortal) && !isFlag(v):
			input.variety = r.novelty("`" + v.Name + "`")
		case s.entry.Inputs == model.FromClients && fallback.Is(ir.Call) && !strings.Contains(fallback.Callee().Name(), "Depends") && !r.conventions.FewValued.Match(v.Name):
			input.variety = r.novelty("`" + v.Name + "`")
		case s.entry.Inputs == model.Activation && i == 0 && static.Kind != resolve.Plain:
			r.startGraph(input, nil)
		case s.entry.Inputs == model.LastActivation && i == len(params)-1:
			input.facts |= mayBeSource
		}
		args = append(args, argument{name: v.Name, value: input})
	}
	return args
}

func isFlag(v *ir.Var) bool {
	b := v.Bindings[0]
	return b.Value().Is(ir.True) || b.Value().Is(ir.False) || b.Annotation().Name() == "bool"
}
