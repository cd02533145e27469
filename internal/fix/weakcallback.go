package fix

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/parser"
)

// weakCallbackSource is the module that a package gets. It is also on the page of bound-method-hook.
//
//go:embed weak_callback.py
var weakCallbackSource string

const (
	weakCallbackName   = "WeakCallback"
	weakCallbackModule = "_weak_callback"
)

// helper is the weak callback as one module knows it.
type helper struct {
	name string
	// keepsType is set when its `of` takes a bound method alone, and so tells a type checker what a call returns.
	keepsType bool
}

// helper finds the weak callback in the module, or asks for it: from the user's own module, from
// that of the package, or else as a class in this file.
func (d *draft) helper() helper {
	for _, v := range d.module.Scope.Vars {
		b := v.Bindings[0]
		if len(v.Bindings) != 1 || d.Site.Func.Scope.Lookup(v.Name) != v || strings.Trim(cmp.Or(b.Member, v.Name), "_") != weakCallbackName {
			continue
		}
		if h, ok := d.helperIn(v.Name, d.Engine.Var(v)); ok && (b.Value == nil || b.Value.End <= d.Site.Node.Start) || b.From == d.HelperModule && b.Member == weakCallbackName {
			return h
		}
	}
	module, path := d.home()
	if module == "" {
		return d.inlineHelper()
	}
	h, exists := d.helperIn("", d.Engine.Import(lower.Binding{Kind: lower.Imported, Scope: d.module.Scope, From: module, Member: weakCallbackName}))
	if !exists && path != "" {
		if d.creates = path; d.mayCreate {
			h.keepsType = true
		} else if d.HelperModule == "" {
			return d.inlineHelper()
		}
	}
	h.name = d.member(module, weakCallbackName)
	return h
}

func (d *draft) helperIn(name string, class *resolve.Value) (h helper, ok bool) {
	if class.Kind != resolve.Definition {
		return helper{name: name}, false
	}
	of := method(class.Class.Def, "of")
	return helper{name, of != nil && slices.ContainsFunc(of.ParamNodes(), func(p *parser.Node) bool { return p.Has(parser.VarArgs) })}, of != nil
}

// home returns the module from which this one imports the weak callback, or "" for a script. The
// path is where that module belongs, if it is part of the same package.
func (d *draft) home() (module, path string) {
	m := d.module
	// The package's top is as many folders up as a relative import needs dots to get there.
	levels, relative, absolute := strings.Count(m.Name, "."), false, false
	if filepath.Base(m.Path) == "__init__.py" {
		levels++
	}
	named := levels
	for _, v := range m.Scope.Vars {
		from := v.Bindings[0].From
		levels, relative, absolute = max(levels, dots(from)), relative || dots(from) > 0, absolute || named > 0 && topOf(from) == topOf(m.Name)
	}
	top := m.Path
	for range levels {
		top = filepath.Dir(top)
	}
	switch below, inside := strings.CutPrefix(d.HelperModule, topOf(m.Name)+"."); {
	case d.HelperModule == m.Name:
		return "", ""
	case inside && named > 0 && levels == named:
		return d.HelperModule, filepath.Join(top, filepath.Join(strings.Split(below, ".")...)+".py")
	case d.HelperModule != "":
		return d.HelperModule, ""
	case levels == 0 || !relative && !absolute && d.isScript():
		return "", ""
	case absolute && !relative:
		return topOf(m.Name) + "." + weakCallbackModule, filepath.Join(top, weakCallbackModule+".py")
	}
	return strings.Repeat(".", levels) + weakCallbackModule, filepath.Join(top, weakCallbackModule+".py")
}

// isScript reports whether the file may be run by its path, where its package cannot be imported.
func (d *draft) isScript() bool {
	return strings.HasPrefix(d.module.File.Source, "#!") || filepath.Base(d.module.Path) == "__main__.py" ||
		slices.ContainsFunc(d.module.File.Root.Kids, func(n *parser.Node) bool {
			return n.Kind == parser.If && strings.Contains(d.text(n.Kids[0]), "__main__") || n.Kind == parser.For || n.Kind == parser.While ||
				n.Kind == parser.ExprStmt && n.Kids[0].Kind == parser.Call && n.Kids[0].Kids[0].Kind == parser.Name
		})
}

var annotations = regexp.MustCompile(`: (Any|object|Callable\[\.\.\., T\])| -> [^:]+|    T = .*\n\n`)

// inlineHelper writes the class into the file, with annotations only if the file has some.
func (d *draft) inlineHelper() helper {
	_, class, _ := strings.Cut(weakCallbackSource, "\n\n\n")
	name := d.freshGlobal("_" + weakCallbackName)
	spellings := []string{weakCallbackName, name, "weakref.ref", d.qualified("weakref", "ref"), "MethodType", d.member("types", "MethodType")}
	if slices.ContainsFunc(d.module.Funcs, annotated) {
		callable := d.spelled("typing", "Callable")
		if callable == "" {
			callable = d.member("collections.abc", "Callable")
		}
		spellings = append(spellings, "Callable", callable, "Any", d.anything(), "TypeVar", d.member("typing", "TypeVar"))
	} else {
		class = annotations.ReplaceAllString(class, "")
	}
	d.builtins("hash", "getattr", "property", "classmethod", "object", "tuple")
	d.fix.Definition = strings.NewReplacer(spellings...).Replace(class)
	return helper{name, true}
}

// whereHelperIs ends a title that shows the weak callback in use, but not its definition.
func (d *draft) whereHelperIs() string {
	switch {
	case d.fix.Definition != "":
		return "; `" + weakCallbackName + "` is in `unleak rule bound-method-hook`"
	case d.mayCreate:
		return "; `--fix` adds `" + filepath.Base(d.creates) + "` to the package"
	}
	return ""
}
