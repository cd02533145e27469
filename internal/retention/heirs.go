package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// inspectMixedIn passes to use the graph of each method that a class inherits within the file, if that uses
// a member which only the class has. The first such class stands for the others.
//
//	class Listens:
//	    def start(self): self.bus.listen(self.redraw)
//	class View(Listens):
//	    def __init__(self): self.bus = Bus()
func (f *Finder) inspectMixedIn(def *ir.Class, use func(*graph.Graph)) error {
	if def.Bases().Len() == 0 {
		return nil
	}
	heir := f.engine.Class(def)
	for _, base := range heir.MRO[1:] {
		if base.Scope.Module != f.module || heir.Instance.Kind != resolve.Instance {
			continue
		}
		for _, method := range base.Methods {
			supplied := func(name string) bool { return f.engine.Member(heir, name).Kind != resolve.Missing }
			if !slices.ContainsFunc(f.lacking(method), supplied) || f.engine.Member(heir, method.Name).Func != method {
				continue
			}
			f.lacks[method] = nil
			if err := f.count(f.engine.InspectOn(method, def, use)); err != nil {
				return err
			}
		}
	}
	return nil
}

// lacking returns the attributes of its receiver that a method uses, and that its own class does not have.
func (f *Finder) lacking(method *ir.Func) []string {
	names, known := f.lacks[method]
	if known {
		return names
	}
	if receiver := method.First(); receiver != nil && f.engine.Parameter(receiver).Kind == resolve.Instance && f.engine.Access(method).Kind != resolve.StaticMethod {
		class := f.engine.Class(method.Class)
		for n := range method.Code().All() {
			if n.Is(ir.Attr) && n.Arg(0).Var() == receiver && f.engine.Member(class, n.Key()).Kind == resolve.Missing {
				names = append(names, n.Key())
			}
		}
	}
	if f.lacks == nil {
		f.lacks = map[*ir.Func][]string{}
	}
	f.lacks[method] = names
	return names
}
