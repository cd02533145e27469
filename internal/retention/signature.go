package retention

import (
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// Signature returns what a running program shows of the chain.
func (c *Chain) Signature() finding.Signature {
	s := finding.Signature{Subject: c.mark(c.Subject)}
	rest := c.Edges
	if c.Kind == Cycle {
		s.Kind = finding.InCycle
		// Whether the collector sees a tensor's hooks and graph depends on who else holds them.
		if c.Permanent() || c.Edge(graph.GradFn) != nil || slices.ContainsFunc(c.Edges, isTensorHook) {
			s.Kind = finding.InHiddenCycle
		}
		if mark := c.mark(c.Origin()); mark.Sort == "code" {
			s.Marks = []finding.Mark{mark}
		}
	} else {
		rest = c.holder(&s)
	}
	for _, e := range rest {
		if e.Role == graph.Derived {
			continue // only the graph of that tensor is kept, not its Python object
		}
		visible := s.Kind != finding.InHiddenCycle || e.From.Value.Class != nil
		if visible && isStoredAsSpelled(e) {
			s.Marks = append(s.Marks, finding.Mark{Sort: "attribute", Name: e.Label})
		}
		if mark := c.mark(e.To); mark.Name != "" && !slices.Contains(s.Marks, mark) {
			s.Marks = append(s.Marks, mark)
		}
	}
	// A class alone would match any cycle of its instances. A library's attribute is named much as its model's label.
	if words := strings.Fields(c.Store.Label); c.Kind == Cycle && c.Store.Library != "" && len(words) > 0 &&
		!slices.ContainsFunc(s.Marks, func(m finding.Mark) bool { return m.Sort != "instance" }) {
		s.Marks = append(s.Marks, finding.Mark{Sort: "table", Name: strings.TrimSuffix(words[len(words)-1], "s")})
	}
	return s
}

func isTensorHook(e *graph.Edge) bool { return e.Role == graph.Hook && e.From.Has(graph.IsTensor) }

// isStoredAsSpelled leaves out the attributes that Python or a library may keep under another name.
func isStoredAsSpelled(e *graph.Edge) bool {
	inSource := !e.Loaded || e.From.Value.Class != nil
	return inSource && e.Role == graph.Attribute && e.Label != "" && !strings.HasSuffix(e.Label, "__") && !e.Hidden
}

// holder fills in where a chain that is no cycle starts, and returns the edges after that place.
func (c *Chain) holder(s *finding.Signature) []*graph.Edge {
	origin, rest := c.Origin(), c.Edges
	switch variable := variableOf(origin); {
	case origin.Value.Is(model.AutogradContext) && c.Graph.Func.Class != nil:
		s.Kind, s.Holder = finding.ByInstance, ClassMark(c.Graph.Func.Class)
		s.Holder.Sort = "context"
	case variable.Path != "":
		s.Kind, s.Holder = finding.ByVariable, variable
	case c.Store.Library == "" || rest[0].Role == graph.Attribute:
		if s.Holder = c.mark(origin); s.Holder.Sort == "instance" {
			s.Kind = finding.ByInstance
			break
		}
		fallthrough
	default:
		s.Kind = finding.ByLibrary
		if name, _, dotted := strings.Cut(origin.Name, "."); dotted {
			s.Package = name
		}
		return rest[max(slices.Index(rest, c.Store), 0):]
	}
	for isNamedAttribute(rest[0]) {
		e := rest[0]
		s.Attributes, rest = append(s.Attributes, e.Label), rest[1:]
		if e == c.Store {
			break
		}
	}
	return rest
}

// VariableMark stands for the variable of that name in a module or a class, or for the definition that has the scope.
func VariableMark(scope *ir.Scope, name string) finding.Mark {
	return finding.Mark{Sort: "variable", Path: scope.Module.Path, Name: strings.Trim(scope.Path()+"."+name, ".")}
}

// variableOf returns the dotted name under which a module has o, if it has.
func variableOf(o *graph.Object) finding.Mark {
	if !o.Rooted() {
		return finding.Mark{}
	}
	if o.Has(graph.Decorates) {
		for site := &o.Site; site != nil && site.Func != nil; site = site.Inner.Site() {
			if slices.Contains(site.Func.Wrappers, site.Op) {
				return VariableMark(site.Func.Scope, "")
			}
		}
	}
	switch {
	case o.Var != nil && o.Var.Scope.Func != nil:
		return finding.Mark{}
	case o.Var != nil:
		for attribute, v := range o.Var.Scope.Module.Attributes {
			if v == o.Var {
				return VariableMark(attribute.Of.Scope, v.Name)
			}
		}
		return VariableMark(o.Var.Scope, o.Var.Name)
	case o.Value.Class != nil:
		return VariableMark(o.Value.Class.Def.Scope, "")
	case o.Value.Func != nil:
		return VariableMark(o.Value.Func.Scope, "")
	}
	return finding.Mark{}
}

func (c *Chain) mark(o *graph.Object) finding.Mark {
	runs := o.Shape == graph.Closure || o.Shape == graph.Generator || o.Shape == graph.Frame
	switch wrapped := o.Target(graph.Wrapped); {
	case o.Shape == graph.BoundMethod && o.Func != nil && o.Func.Kind == ir.Def && len(o.Func.Wrappers) == 0:
		return finding.Mark{Sort: "method", Name: o.Func.Name}
	case runs:
		c.Engine.ReadsCode(o.Func.Module())
		return codeMark(o.Func)
	case wrapped != nil && wrapped.Origin == graph.Fixed && wrapped.Value.Func != nil && o.Target(graph.Argument) != nil:
		return finding.Mark{Sort: "partial", Name: wrapped.Value.Func.Name}
	case o.Has(graph.IsClass):
		return finding.Mark{Sort: "class"}
	case o.Value.Kind == resolve.Instance && o.Value.Class != nil && !o.Value.Is(model.AutogradContext):
		return ClassMark(o.Value.Class.Def)
	case o.Has(graph.IsTensor):
		return finding.Mark{Sort: "tensor"}
	}
	return finding.Mark{}
}

// ClassMark stands for an instance of the class.
func ClassMark(class *ir.Class) finding.Mark {
	return finding.Mark{Sort: "instance", Path: class.Scope.Module.Path, Name: class.Name}
}

// codeMark gives the line that Python gives a function's code: that of its first decorator.
func codeMark(f *ir.Func) finding.Mark {
	name := f.Name
	start, _ := f.Op.Span()
	switch f.Kind {
	case ir.Lambda:
		name = "<lambda>"
	case ir.GeneratorExpression:
		name = "<genexpr>"
	}
	for _, decorator := range f.Wrappers {
		at, _ := decorator.Span()
		start = min(start, at)
	}
	line, _ := f.Module().Text().Position(start)
	return finding.Mark{Sort: "code", Path: f.Module().Path, Name: name, Line: line}
}
