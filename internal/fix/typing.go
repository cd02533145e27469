package fix

import (
	"regexp"
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/parser"
)

// A type checker looks into the functions that have annotations. There, a fix must leave it as content as it was.

func annotated(f *lower.Func) bool {
	return f.Node.Kind == parser.FunctionDef && (f.Node.Kids[2] != nil || slices.ContainsFunc(f.ParamNodes(), func(p *parser.Node) bool { return p.Kids[0] != nil }))
}

// checked reports whether a type checker is likely to look at the code of f.
func checked(f *lower.Func) bool {
	switch {
	case f == nil:
		return false
	case f.IsBody():
		return slices.ContainsFunc(f.Module().Funcs, annotated)
	case f.Outer() == nil && f.Node.Kind != parser.FunctionDef:
		return checked(f.Module().Body)
	}
	return annotated(f) || checked(f.Outer())
}

func (d *draft) anything() string { return d.member("typing", "Any") }

// oneLine returns the text of an annotation, or "" if there is none or it spans lines.
func (d *draft) oneLine(annotation *parser.Node) string {
	if annotation == nil || strings.ContainsAny(d.text(annotation), "\r\n") {
		return ""
	}
	return d.text(annotation)
}

// generic reports whether an annotation of f has a type variable in it, which means nothing outside f.
func (d *draft) generic(f *lower.Func, annotation *parser.Node) bool {
	parameters := word.FindAllString(d.module.File.Source[f.Node.Last().End:f.ParamNodes()[0].Start], -1)
	return slices.ContainsFunc(word.FindAllString(d.text(annotation), -1), func(name string) bool {
		v := f.Scope.Lookup(name)
		declared := v != nil && v.Bindings[0].Value.Is(parser.Call) && slices.Contains([]string{"TypeVar", "ParamSpec"}, v.Bindings[0].Value.Kids[0].Text)
		return declared || name == "Self" || slices.Contains(parameters, name)
	})
}

// resultOf returns the annotation of the result of f, or "" if it has none that can stand elsewhere in the file.
func (d *draft) resultOf(f *lower.Func) string {
	if f.Module() != d.module || f.Node.Kids[2] == nil || d.generic(f, f.Node.Kids[2]) {
		return ""
	}
	return d.oneLine(f.Node.Kids[2])
}

var excuse = regexp.MustCompile(`^\s*# type: ignore(\[(method-assign|assignment)(, ?(method-assign|assignment))?\])?\s*$`)

// dropExcuse takes away the comment that let a statement assign to a method, once it no longer does.
func (d *draft) dropExcuse(statement *parser.Node) {
	_, end := d.line(statement.End)
	gone := slices.ContainsFunc(d.fix.Edits, func(e Edit) bool { return e.End > statement.End && e.Start <= statement.End })
	if !gone && excuse.MatchString(d.module.File.Source[statement.End:end]) {
		d.edit(statement.End, end, "")
		d.spareComments++
	}
}

// typeOf returns an annotation for a variable that holds o, or "" if the source shows none.
func (d *draft) typeOf(v *lower.Var, o *graph.Object) string {
	if annotation := d.oneLine(v.Bindings[0].Annotation); annotation != "" && !mayBeNone(v.Bindings[0].Annotation, d.module) {
		return strings.Trim(annotation, `"'`)
	}
	class := classOf(o)
	if class == nil {
		return ""
	}
	def := class.Def
	// A generic class would need its arguments.
	header := def.Scope.Module.File.Source[def.Node.Start:def.Node.Kids[3].Start]
	if named := v.Scope.Lookup(def.Name); named == nil || !class.Same(d.Engine.Var(named).Class) || strings.Contains(header, "[") {
		return ""
	}
	return def.Name
}

// toNone returns the statement that sets the variables of f to None, with the comment that excuses it to a type checker.
func (d *draft) toNone(f *lower.Func, names []string) string {
	statement := strings.Join(names, " = ") + " = None"
	var refused, unsure bool
	for _, name := range names {
		switch b := f.Scope.Own(name).Bindings[0]; {
		case b.Annotation != nil && mayBeNone(b.Annotation, d.module), b.Annotation == nil && b.Value.Is(parser.None):
		case b.Annotation == nil && (b.Value.Is(parser.Lambda) || b.Value.Is(parser.FunctionDef) && len(b.Value.Kids[0].Kids) == 0):
			refused = true
		default:
			unsure = true
		}
	}
	switch {
	case !checked(f) || !refused && !unsure:
		return statement
	case refused:
		return statement + "  # type: ignore[assignment]"
	}
	return statement + "  # type: ignore[assignment, unused-ignore]"
}

func mayBeNone(annotation *parser.Node, module *lower.Module) bool {
	text := module.Text(annotation)
	return strings.HasSuffix(strings.TrimRight(text, `"'`), "None") || strings.HasPrefix(text, "None") || strings.Contains(text, "Optional") || strings.HasSuffix(text, "None]") && strings.Contains(text, "Union")
}
