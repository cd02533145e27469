package retention

import (
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// Signature returns what a running program shows of the chain.
func (c *Chain) Signature() finding.Signature {
	s := finding.Signature{Subject: objectMark(c.Subject)}
	rest := c.Edges
	switch c.Kind {
	case DeadReference, UnreadReference:
		return finding.Signature{}
	case Cycle, LocalClass:
		s.Kind = finding.InCycle
		// Whether the collector sees a tensor's hooks and graph depends on who else holds them.
		if c.Permanent() || slices.ContainsFunc(c.Edges, isAutogradLink) {
			s.Kind = finding.InHiddenCycle
		}
		if c.Kind == LocalClass {
			s.Subject, rest = finding.Mark{Sort: "class"}, nil
			s.Marks = []finding.Mark{localClassMark(c.Origin())}
		} else if mark := objectMark(c.Origin()); mark.Sort == "code" {
			s.Marks = []finding.Mark{mark}
		}
	default:
		rest = c.holder(&s)
	}
	for _, e := range rest {
		if e.Role == graph.Derived {
			continue // only the graph of that tensor is kept, not its Python object
		}
		if isStoredAsSpelled(e) && (s.Kind != finding.InHiddenCycle || e.From.Value.Class != nil) {
			s.Marks = append(s.Marks, finding.Mark{Sort: "attribute", Name: e.Label})
		}
		if mark := objectMark(e.To); mark.Name != "" && !slices.Contains(s.Marks, mark) {
			s.Marks = append(s.Marks, mark)
		}
	}
	// A class alone would match any cycle of its instances. A library's attribute is named much as its model's label.
	if words := strings.Fields(c.Store.Label); c.Kind == Cycle && c.Store.Library != "" && len(words) > 0 &&
		!slices.ContainsFunc(s.Marks, func(m finding.Mark) bool { return m.Sort != "instance" }) {
		s.Marks = append(s.Marks, finding.Mark{Sort: "table", Name: strings.TrimSuffix(words[len(words)-1], "s")})
	}
	if c.Kind == Accumulated {
		s.Subject = finding.Mark{Sort: "graph"}
	}
	return s
}

func isAutogradLink(e *graph.Edge) bool {
	return e.Role == graph.GradFn || e.Role == graph.Hook && e.From.Has(graph.IsTensor)
}

// isStoredAsSpelled leaves out the attributes that Python or a library may keep under another name.
func isStoredAsSpelled(e *graph.Edge) bool {
	return e.Role == graph.Attribute && e.Label != "" && !strings.HasSuffix(e.Label, "__") &&
		e.Library == "" && !e.Hidden && (!e.Loaded || e.From.Value.Class != nil)
}

// holder fills in where a chain that is no cycle starts, and returns the edges after that place.
func (c *Chain) holder(s *finding.Signature) []*graph.Edge {
	origin, rest := c.Origin(), c.Edges
	switch variable := variableOf(origin); {
	case c.Kind == Context && c.Graph.Func.Class != nil:
		s.Kind, s.Holder = finding.ByInstance, classMark(c.Graph.Func.Class)
		s.Holder.Sort = "context"
	case variable.Path != "":
		s.Kind, s.Holder = finding.ByVariable, variable
	case c.Store.Library == "" || rest[0].Role == graph.Attribute && rest[0].Library == "":
		if s.Holder = objectMark(origin); s.Holder.Sort == "instance" {
			s.Kind = finding.ByInstance
			break
		}
		fallthrough
	default:
		s.Kind = finding.ByLibrary
		if name, _, dotted := strings.Cut(origin.Name, "."); dotted && origin.Origin == graph.Root {
			s.Package = name
		}
		return rest[max(slices.Index(rest, c.Store), 0):]
	}
	for len(rest) > 0 && (rest[0].Role == graph.Attribute || rest[0].Role == graph.Total) && rest[0].Label != "" {
		e := rest[0]
		s.Attributes, rest = append(s.Attributes, e.Label), rest[1:]
		if e == c.Store {
			break
		}
	}
	return rest
}

// variableOf returns the dotted name under which a module has o, if it has.
func variableOf(o *graph.Object) finding.Mark {
	at := func(scope *lower.Scope, name string) finding.Mark {
		return finding.Mark{Sort: "variable", Path: scope.Module.Path, Name: strings.Trim(scope.Path()+"."+name, ".")}
	}
	if !o.Rooted() {
		return finding.Mark{}
	}
	if o.Has(graph.Decorates) {
		for site := &o.Site; site != nil && site.Func != nil; site = site.Inner {
			if slices.Contains(site.Func.Wrappers(), site.Node) {
				return at(site.Func.Scope, "")
			}
		}
	}
	switch {
	case o.Var != nil && o.Var.Scope.Func != nil:
		return finding.Mark{}
	case o.Var != nil:
		return at(o.Var.Scope, o.Var.Name)
	case o.Value.Var != nil:
		return at(o.Value.Var.Scope, o.Value.Var.Name)
	case o.Value.Class != nil && (o.Value.Kind != resolve.Instance || o.Has(graph.Receiver)):
		return at(o.Value.Class.Def.Scope, "")
	case o.Value.Func != nil:
		return at(o.Value.Func.Scope, "")
	}
	return finding.Mark{}
}

func objectMark(o *graph.Object) finding.Mark {
	switch wrapped := o.Target(graph.Wrapped); {
	case o.Shape == graph.BoundMethod && o.Func != nil && o.Func.Node.Kind == parser.FunctionDef && len(o.Func.Wrappers()) == 0:
		return finding.Mark{Sort: "method", Name: o.Func.Name}
	case o.Func != nil && (o.Shape == graph.Closure || o.Shape == graph.Generator || o.Shape == graph.Frame):
		return codeMark(o.Func)
	case o.Shape == graph.Other && wrapped != nil && wrapped.Origin == graph.Fixed && wrapped.Value.Func != nil && o.Target(graph.Argument) != nil:
		return finding.Mark{Sort: "partial", Name: wrapped.Value.Func.Name}
	case o.Has(graph.IsClass) || o.Shape == graph.Class:
		return finding.Mark{Sort: "class"}
	case o.Value.Kind == resolve.Instance && o.Value.Class != nil && !o.Value.Is(model.AutogradContext):
		return classMark(o.Value.Class.Def)
	case o.Has(graph.IsTensor):
		return finding.Mark{Sort: "tensor"}
	}
	return finding.Mark{}
}

func classMark(class *lower.Class) finding.Mark {
	return finding.Mark{Sort: "instance", Path: class.Scope.Module.Path, Name: class.Name}
}

// localClassMark has no name for a class that a call of `type` makes.
func localClassMark(class *graph.Object) finding.Mark {
	mark := finding.Mark{Sort: "class", Path: class.Site.Func.Module().Path}
	if class.Site.Node.Is(parser.ClassDef) {
		mark.Name = class.Site.Func.Module().Text(class.Site.Node.Last())
	}
	return mark
}

// codeMark gives the line that Python gives a function's code: that of its first decorator.
func codeMark(f *lower.Func) finding.Mark {
	start, name := f.Node.Start, f.Name
	switch f.Node.Kind {
	case parser.Lambda:
		name = "<lambda>"
	case parser.Generator:
		name = "<genexpr>"
	default:
		for _, decorator := range f.Wrappers() {
			start = min(start, decorator.Start)
		}
	}
	line, _ := f.Module().File.Position(start)
	return finding.Mark{Sort: "code", Path: f.Module().Path, Name: name, Line: line}
}
