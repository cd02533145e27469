package retention

import (
	"fmt"
	"strings"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
)

// Locate returns the span of n. A definition is marked by its name.
func Locate(n ir.Op) finding.Location {
	start, end := n.Span()
	if class, f := n.Class(), n.Func(); class != nil {
		start, end = class.NameSpan.Start, class.NameSpan.End
	} else if f != nil && f.Kind == ir.Def {
		start, end = f.NameSpan.Start, f.NameSpan.End
	}
	at, text := finding.Location{Path: n.Module.Path}, n.Module.Text()
	at.Start.Line, at.Start.Column = text.Position(start)
	at.End.Line, at.End.Column = text.Position(end)
	for line := at.Start.Line; line <= at.End.Line; line++ {
		at.Lines = append(at.Lines, strings.Clone(text.Line(line))) // A finding must not keep the whole file.
	}
	return at
}

func locate(site *graph.Site) finding.Location { return Locate(site.Op) }

// Location returns the span to report: the stored value where it starts on the
// line of the store, or else the store.
func (c *Chain) Location() finding.Location {
	store := locate(c.Site)
	if value := c.Site.Value; value.Present() && c.Site.Statement != c.Site.Func.Op {
		if at := Locate(value); at.Start.Line == store.Start.Line {
			return at
		}
	}
	return store
}

// Scope returns the dotted name of the definitions around the reported place.
func (c *Chain) Scope() string { return c.Site.Func.Scope.Path() }

// Links spells the chain out, one located step for each reference.
func (c *Chain) Links() []finding.Link {
	var links []finding.Link
	for _, e := range c.Edges {
		name, message := describe(e)
		link := finding.Link{Name: name, Message: message, Library: e.Library, Unproven: e.Strength == graph.Unknown}
		if n := c.assignment(e); n.Present() {
			link.Location = Locate(n)
		} else {
			link.Location = locate(&e.Site)
			for site := e.Site.Inner.Site(); site != nil; site = site.Inner.Site() {
				link.Through = append(link.Through, locate(site))
			}
		}
		links = append(links, link)
		// A place that holds a callable or an exception is followed by that object.
		if what := sortOf(e.To); what != "" && name != Name(e.To) && e.To != c.Origin() {
			links = append(links, finding.Link{Name: Name(e.To), Message: what, Location: locate(e.To.Site.Innermost())})
		}
	}
	// A closure that holds itself matters for what else it holds.
	if c.Kind == Cycle && c.Subject.Shape == graph.Closure {
		if data := CapturedData(c.Graph, c.Subject); len(data) > 0 {
			name, message := describe(data[0])
			links = append(links, finding.Link{Name: name, Message: message, Location: locate(&data[0].Site)})
		}
	}
	return links
}

// assignment finds where the class sets an attribute that the function only read.
func (c *Chain) assignment(e *graph.Edge) ir.Op {
	if !e.Loaded || e.From.Value.Class == nil {
		return ir.Op{}
	}
	field := c.Engine.Member(e.From.Value.Class, e.Label).Var
	if field == nil {
		return ir.Op{}
	}
	for _, b := range field.Bindings {
		if b.Kind == ir.Assigned && b.Value().Code() != ir.None {
			c.Engine.ReadsCode(b.Scope.Module)
			return b.Value()
		}
	}
	return ir.Op{}
}

func sortOf(o *graph.Object) string {
	name := Name(o)
	switch {
	case o.Shape == graph.BoundMethod:
		return fmt.Sprintf("`%s` is a bound method", name)
	case name == "lambda":
		return "the lambda is a closure"
	case o.Shape == graph.Closure:
		return fmt.Sprintf("`%s` is a closure", name)
	case o.Shape == graph.Generator:
		return fmt.Sprintf("`%s` keeps its variables until it has finished", name)
	case o.Shape == graph.Exception:
		return "the exception is caught here"
	case o.IsCallback():
		return fmt.Sprintf("`%s` wraps a callable", name)
	}
	return ""
}

// describe returns an edge's name on the one-line chain, and a sentence about it.
func describe(e *graph.Edge) (name, message string) {
	from, to := HolderName(e.From), Name(e.To)
	say := func(name, format string) (string, string) {
		if e.From.Shape == graph.Frame {
			format = strings.Replace(format, "{from}", "the frame of `"+e.From.Func.Name+"`", 1)
		}
		return name, strings.NewReplacer("{from}", "`"+from+"`", "{to}", "`"+to+"`", "{place}", Place(e)).Replace(format)
	}
	switch e.Role {
	case graph.Attribute:
		switch {
		case e.Label == "":
			return say(to, "an attribute of {from} holds {to}")
		case e.Loaded:
			return say("."+e.Label, "{from} holds {to}")
		}
		return say("."+e.Label, "{place} is set to {to}")
	case graph.Item:
		return say("[...]", "{from} holds {to} as an item")
	case graph.Key, graph.CacheKey:
		return say(to, "{from} holds {to} as a key")
	case graph.Self:
		return say(to, "the bound method holds {to}")
	case graph.Capture:
		return say(to, "{from} captures {to}")
	case graph.Wrapped:
		return say(to, "{from} wraps {to}")
	case graph.Argument:
		return say(to, "{from} holds {to} as an argument")
	case graph.Running:
		return say(to, "{to} never returns, so its frame stays")
	case graph.InstanceOf:
		return say(to, "{from} holds its class")
	case graph.Traceback:
		return say(to, "the traceback of {from} holds the frame")
	case graph.Local:
		return say(e.Label, "{from} holds the variable `"+e.Label+"`")
	case graph.Caller:
		return say(to, "a frame holds its caller's")
	case graph.GradFn:
		return say(".grad_fn", "{to} is the grad_fn of {from}")
	case graph.Derived:
		return say(to, "{from} keeps the graph of {to}")
	case graph.Referent, graph.WeakMethod:
		return say(to, "{from} holds {to} weakly")
	}
	if e.Label != "" && e.Label != from {
		return say(e.Label, "{to} is kept in {place}")
	}
	return say(to, "{to} is kept in {place}")
}
