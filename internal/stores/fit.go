package stores

import (
	"slices"
	"strings"

	"unleak/internal/heap"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// fit is how well an access path agrees with the start of a holder's path.
type fit int

const (
	unfit fit = iota
	// byName has the same last names, on an object of which nothing is known.
	byName
	// byClass has them on an instance of the same class.
	byClass
	// byRoot has them from the same variable on.
	byRoot
)

// fit lays steps over a path, from their ends.
func (x *Index) fit(steps []step, path []heap.Step) fit {
	found := unfit
	for i, k := len(steps)-1, len(path)-1; i >= 0 && k >= 0; i, k = i-1, k-1 {
		s, at := steps[i], path[k]
		if at.Root != nil {
			if s.module && s.name == at.Name {
				return byRoot
			}
			break
		}
		if s.class != nil {
			if !x.isInstance(at, s.class) {
				return unfit
			}
			found = byClass
		}
		switch {
		case s.variable != nil && s.name == at.Name && x.declares(path[k-1], s.variable):
			return byRoot
		case s.variable != nil && (s.name != at.Name || s.variable.Bindings[0].Kind != ir.Parameter):
			return found
		// An object may keep its attributes as the keys of a dict.
		case s.name == at.Name && s.name != heap.Item, at.Name == "['"+s.name+"']":
			found = max(found, byName)
		case !strings.HasPrefix(s.name, "[") || !strings.HasPrefix(at.Name, "[") || s.name != heap.Item && at.Name != heap.Item:
			return found
		}
	}
	return found
}

// isInstance reports whether the object of a step is of the class, or is the class or one of its bases, as for `self.registry`.
func (x *Index) isInstance(at heap.Step, class *resolve.Class) bool {
	return x.hasClass(at.Type, class.Def) || slices.ContainsFunc(class.MRO, func(def *ir.Class) bool { return def.Name == at.Name })
}

func (x *Index) hasClass(t *heap.Type, class *ir.Class) bool {
	return slices.ContainsFunc(t.Classes, func(d heap.Definition) bool { return x.defines(d, class.Scope.Module, class.Name) })
}

func (x *Index) defines(d heap.Definition, m *ir.Module, name string) bool {
	return d.File == x.files[m] && d.Name[strings.LastIndexByte(d.Name, '.')+1:] == name
}

// isCode reports whether a code object, which may be nil, is that of f.
func (x *Index) isCode(code *heap.Definition, f *ir.Func) bool {
	name := map[ir.FuncKind]string{ir.Def: f.Name, ir.Lambda: "<lambda>", ir.GeneratorExpression: "<genexpr>"}[f.Kind]
	if code == nil || !x.defines(*code, f.Module(), name) {
		return false
	}
	// The code starts at the first decorator.
	first, last := lines(f.Op)
	if decorators := f.Decorators(); len(decorators) > 0 {
		first, _ = lines(decorators[0])
	}
	return first <= code.Line && code.Line <= last
}

// declares reports whether the names under a step are those of the variable's scope: a module, a call, or a function that has captured it.
func (x *Index) declares(owner heap.Step, v *ir.Var) bool {
	f, root := v.Scope.Func, owner.Root
	switch {
	case v.Scope.Kind == ir.ClassScope:
		return owner.Name == v.Scope.Class.Name
	case f == nil:
		return root != nil && root.Sort == "module" && root.File == x.files[v.Scope.Module]
	}
	code := owner.Code
	if root != nil {
		code = &heap.Definition{Name: strings.TrimSuffix(root.Name, "()"), File: root.File, Line: root.Line}
	}
	return x.isCode(code, f) || v.Cell && slices.ContainsFunc(f.Module().Funcs, func(inner *ir.Func) bool {
		return slices.Contains(inner.Free, v) && x.isCode(code, inner)
	})
}

func lines(n ir.Op) (first, last int) {
	start, end := n.Span()
	text := n.Module.Text()
	first, _ = text.Position(start)
	last, _ = text.Position(end)
	return first, last
}
