package growth

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// Releaser returns a function that would undo the addition, but that the run has not been through, or nil. If there
// is one, called says that something is seen to call it, or that a framework may. Those that match late do not count.
func (a *Addition) Releaser(late model.Patterns) (f *ir.Func, called bool) {
	r, modules := a.run, a.modules()
	for _, m := range modules {
		for _, candidate := range a.releasersIn(r.index(m)) {
			hasRun := r.isSeen(candidate) && (r.visits[candidate]&inEarnest != 0 || a.start.visits[candidate] > 0)
			tooEarly, tooLate := isSetUp(candidate) || candidate.IsBody(), candidate.Name == "__del__" || late.Match(candidate.Name)
			if tooEarly || tooLate {
				continue
			}
			if hasRun {
				// The run has seen it make room for an entry. One that gives nothing back is there to remove, for others too.
				if f == nil && a.Kind == Entry && a.key != nil && len(candidate.Returns) == 0 && a.frame.function != candidate && r.hasUnseenCaller(candidate, modules) {
					f = candidate
				}
				continue
			}
			if r.mayBeCalled(candidate, modules) {
				return candidate, true
			}
			// A script shows all the uses of its own functions, and of the objects that it keeps to itself.
			ownsHolder := a.IsInScript() && !slices.ContainsFunc(a.lineage(), func(v *value) bool { return v.is(isHandedOut) })
			if f == nil && !ownsHolder && (m != r.module || !r.isScript()) {
				f = candidate
			}
		}
	}
	if f == nil && a.Kind == Entry {
		f = a.borrower(modules)
	}
	return f, false
}

// borrower returns a function that may take entries out of the container under another name, or nil. The container is passed
// to it, or to the constructor of its class, and the run has not been through it.
func (a *Addition) borrower(modules []*ir.Module) *ir.Func {
	r := a.run
	for _, m := range modules {
		for _, name := range a.names() {
			for _, pass := range r.index(m).passes[name] {
				var candidates []*ir.Func
				switch callee := r.Expr(pass.op); {
				case callee.Kind == resolve.Definition:
					candidates = callee.Class.Def.Methods
				case callee.Kind == resolve.Function && !r.isSeen(pass.in):
					candidates = []*ir.Func{callee.Func}
				}
				for _, f := range candidates {
					if r.ReadsBody(f); !r.isSeen(f) && f.Code().Contains(r.removes) {
						return f
					}
				}
			}
		}
	}
	return nil
}

func (a *Addition) releasersIn(x *index) (found []*ir.Func) {
	if a.Kind != Registration {
		for _, name := range a.names() {
			found = append(found, x.releasers[name]...)
		}
		if a.memoizer.Present() {
			found = append(found, x.releasers[a.at.place.Callee().Name()]...)
		}
		return found
	}
	for _, undoer := range a.run.Models.Undoers(a.Table.Via) {
		for _, use := range x.uses[model.LastName(undoer)] {
			// plt.close, and not file.close
			if len(a.run.Models.Calls(undoer)) == 0 || !a.holder.is(isImmortal) || a.run.Expr(use.op).Name == undoer {
				found = append(found, use.in)
			}
		}
	}
	return found
}

func (r *run) mayBeCalled(f *ir.Func, modules []*ir.Module) bool {
	if f.Kind != ir.Def || r.visits[f]&skipped != 0 || strings.HasPrefix(f.Name, "__") {
		return true
	}
	if slices.ContainsFunc(f.Layers(), func(n ir.Op) bool { return !r.Descriptor(n, f) }) {
		return true
	}
	if f.Class != nil {
		if r.conventions.Closers.Match(f.Name) && !r.isScript() {
			return true
		}
		if class := r.Class(f.Class); class.Open || slices.ContainsFunc(class.Types, func(t *model.Type) bool {
			return len(t.Closers) > 0 || !t.Is(model.Differentiable|model.Container) && t.Names[0] != "builtins.object"
		}) {
			return true
		}
	}
	return r.hasUnseenCaller(f, modules)
}

func (r *run) hasUnseenCaller(f *ir.Func, modules []*ir.Module) bool {
	return slices.ContainsFunc(modules, func(m *ir.Module) bool {
		return slices.ContainsFunc(r.index(m).uses[f.Name], func(u use) bool {
			// A call that the run has been through has gone to something else.
			return u.in != f && (!u.isCall || !r.isSeen(u.in) && !u.in.IsBody() && !isSetUp(u.in) || r.missed[f.Name])
		})
	})
}

// modules returns the files of the calls that lead to the addition, and of its holder.
func (a *Addition) modules() []*ir.Module {
	modules := []*ir.Module{a.run.module}
	add := func(m *ir.Module) {
		if m != nil && !slices.Contains(modules, m) {
			modules = append(modules, m)
		}
	}
	for f := a.frame; f != nil; f = f.caller {
		add(f.function.Module())
	}
	for _, v := range a.lineage() {
		if v.contents != nil {
			add(v.op.Module)
		}
		if class := v.class(); class != nil {
			for _, def := range class.MRO {
				add(def.Scope.Module)
			}
		}
	}
	return modules
}
