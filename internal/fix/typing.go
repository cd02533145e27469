package fix

import (
	"regexp"
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/usage"
	"unleak/parser"
)

// A type checker looks into the functions that have annotations. There, a fix must leave it as content as it was.

func annotated(f *ir.Func) bool {
	return f.Kind == ir.Def && (f.Result().Present() || slices.ContainsFunc(f.Params, func(p *ir.Var) bool { return p.Bindings[0].Annotation().Present() }))
}

// checked reports whether a type checker is likely to look at the code of f.
func checked(f *ir.Func) bool {
	switch {
	case f == nil:
		return false
	case f.IsBody():
		return slices.ContainsFunc(f.Module().Funcs, annotated)
	case f.Outer() == nil && f.Kind != ir.Def:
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
func (d *draft) generic(f *ir.Func, annotation *parser.Node) bool {
	parameters := word.FindAllString(d.file.Source[d.def(f).Last().End:d.params(f)[0].Start], -1)
	return slices.ContainsFunc(word.FindAllString(d.text(annotation), -1), func(name string) bool {
		v := f.Scope.Lookup(name)
		declared := v != nil && d.program.IsTypeVariable(v)
		return declared || name == "Self" || slices.Contains(parameters, name)
	})
}

// resultOf returns the annotation of the result of f, or "" if it has none that can stand elsewhere in the file.
func (d *draft) resultOf(f *ir.Func) string {
	if f.Module() != d.module || resultAnnotation(d.def(f)) == nil || d.generic(f, resultAnnotation(d.def(f))) {
		return ""
	}
	return d.oneLine(resultAnnotation(d.def(f)))
}

var excuse = regexp.MustCompile(`^\s*# type: ignore(\[(method-assign|assignment)(, ?(method-assign|assignment))?\])?\s*$`)

// dropExcuse takes away the comment that let a statement assign to a method, once it no longer does.
func (d *draft) dropExcuse(statement *parser.Node) {
	_, end := d.line(statement.End)
	gone := slices.ContainsFunc(d.fix.Edits, func(e Edit) bool { return e.End > statement.End && e.Start <= statement.End })
	if !gone && excuse.MatchString(d.file.Source[statement.End:end]) {
		d.edit(statement.End, end, "")
		d.spareComments++
	}
}

// typeOf returns an annotation for a variable that holds o, or "" if the source shows none.
func (d *draft) typeOf(v *ir.Var, o *graph.Object) string {
	if annotation := d.oneLine(d.node(v.Bindings[0].Annotation())); annotation != "" && !d.mayBeNone(v.Bindings[0].Annotation()) {
		return strings.Trim(annotation, `"'`)
	}
	class := usage.ClassOf(o)
	if class == nil {
		return ""
	}
	def := class.Def
	// A generic class would need its arguments.
	generic := len(def.Scope.Generics) > 0 || def.Bases().Contains(func(op ir.Op) bool { return op.Is(ir.Item) })
	if named := v.Scope.Lookup(def.Name); named == nil || !class.Same(d.Engine.Var(named).Class) || generic {
		return ""
	}
	return def.Name
}

// toNone returns the statement that sets the variables of f to None, with the comment that excuses it to a type checker.
func (d *draft) toNone(f *ir.Func, names []string) string {
	statement := strings.Join(names, " = ") + " = None"
	var refused, unsure bool
	for _, name := range names {
		switch b := f.Scope.Own(name).Bindings[0]; {
		case b.Annotation().Present() && d.mayBeNone(b.Annotation()), !b.Annotation().Present() && d.node(b.Value()).Is(parser.None):
		case !b.Annotation().Present() && (d.node(b.Value()).Is(parser.Lambda) || d.node(b.Value()).Is(parser.FunctionDef) && len(d.node(b.Value()).Kids[0].Kids) == 0):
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

func (d *draft) mayBeNone(annotation ir.Op) bool {
	text := d.text(d.node(annotation))
	return strings.HasSuffix(strings.TrimRight(text, `"'`), "None") || strings.HasPrefix(text, "None") || strings.Contains(text, "Optional") || strings.HasSuffix(text, "None]") && strings.Contains(text, "Union")
}
