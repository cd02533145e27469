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
	for _, decorator := range f.Layers() {
		callee := decorator.Callee()
		for _, entry := range r.Models.Decorators(callee.ImportedName()) {
			if r.isCalled(entry, entry.Decorators, r.qualified(callee)) && !namesAnObject(decorator) {
				return entry, decorator
			}
		}
	}
	if f.Class != nil {
		host := r.hostOf(f)
		entries, known := byClass[host]
		if !known && host.Bases().Len() > 0 {
			entries = r.entriesOf(r.Class(host))
			byClass[host] = entries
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

// hostOf returns the class whose instances a method runs on. For a mixin, which has no constructor,
// that is the first class of the file that inherits the method.
func (r *run) hostOf(f *ir.Func) *ir.Class {
	if f.Class.Scope.Own("__init__") != nil || f.Module() != r.module {
		return f.Class
	}
	if r.heirs == nil {
		r.heirs = map[*ir.Class][]*ir.Class{}
		for _, class := range r.module.Classes {
			for _, base := range class.Bases().Args(0) {
				if v := base.Var(); v != nil && v.Bindings[0].Kind == ir.Defined {
					r.heirs[v.Bindings[0].Value().Class()] = append(r.heirs[v.Bindings[0].Value().Class()], class)
				}
			}
		}
	}
	for _, heir := range r.heirs[f.Class] {
		if r.Member(r.Class(heir), f.Name).Func == f {
			return heir
		}
	}
	return f.Class
}

// namesAnObject tells `@mock.patch("shop.pay")` from `@app.patch("/pay")`.
func namesAnObject(decorator ir.Op) bool {
	first := decorator.Arg(1).Name()
	return strings.Contains(first, ".") && !strings.Contains(first, "/")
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
		maker = r.Member(r.Class(r.hostOf(f)), "__init__").Func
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
			r.register(entry, arg.value, c.op)
		}
		return
	}
}

// register makes an entry point of a callback. One of another file is left to that, if it shows as much.
func (r *run) register(entry *model.Entry, callback *value, evidence ir.Op) {
	f := callback.source()
	if f == nil || slices.Contains(r.registered, f) || f.Module() != r.module && (evidence.Module != r.module || r.isEntryAtHome(f)) {
		return
	}
	s := &start{function: f, callback: callback, entry: entry, evidence: evidence}
	if f.Module() != r.module {
		s.registration = Site{Func: r.frame.function, Statement: r.frame.statement, Op: evidence}
	}
	r.registered, r.pending = append(r.registered, f), append(r.pending, s)
}

// isEntryAtHome reports whether the file of f shows it to be an entry point.
func (r *run) isEntryAtHome(f *ir.Func) bool {
	if f.Kind != ir.Def || r.frame == nil {
		return true
	}
	r.ReadsFunc(f)
	here := r.frame
	r.frame = &frame{function: f}
	entry, _ := r.entryOf(f, map[*ir.Class][]*model.Entry{})
	r.frame = here
	return entry != nil
}

// isRoute reports whether a callee is as `app.route("/")` is.
func isRoute(callee ir.Op) bool {
	return callee.Is(ir.Call) && callee.Arg(1).Is(ir.Text) && strings.HasPrefix(callee.Arg(1).Name(), "/")
}

// registerRoute is for a decorator that is applied by hand.
//
//	self.app.route("/")(self.index)
func (r *run) registerRoute(decorator ir.Op, c call) {
	if !isRoute(decorator) || len(c.args) != 1 || r.recalling > 0 {
		return
	}
	for _, entry := range r.Models.Decorators(decorator.Callee().Name()) {
		if f := c.args[0].value.source(); f != nil && !slices.Contains(f.Layers(), decorator) && r.isCalled(entry, entry.Decorators, r.qualified(decorator.Callee())) {
			r.register(entry, c.args[0].value, c.op)
			return
		}
	}
}

// registerWithin runs the registrars in the parts of a parameter.
//
//	def route(user: Annotated[User, Depends(log_in)]): ...
func (r *run) registerWithin(parts ...ir.Op) {
	for _, part := range parts {
		part.Walk(func(n ir.Op) bool {
			if n.Is(ir.Call) && r.start.entry != nil && r.Models.Registrars(n.Callee().ImportedName()) != nil {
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
		if v.Has(ir.VarArgs|ir.VarKeywords) || fallback.Display() != ir.Absent {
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
			input.variety = r.requestVariety()
			input.variety.inParts = true
		case s.isImplied() && s.entry.Parameter != "" && !r.conventions.Identifiers.Match(v.Name):
			// A view's helper gets the request too, and its other arguments are not the client's.
		case s.entry.Inputs == model.FromClients && !fallback.Is(ir.Call) && !r.conventions.FewValued.Match(v.Name) && !static.Is(model.Immortal) && !isFlag(v):
			input.variety = r.argumentVariety(v)
		case s.entry.Inputs == model.FromClients && fallback.Is(ir.Call) && !strings.Contains(fallback.Callee().ImportedName(), "Depends") && !r.conventions.FewValued.Match(v.Name):
			input.variety = r.argumentVariety(v)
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
