package fix

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"unleak/internal/ir"
	"unleak/internal/resolve"
	"unleak/internal/usage"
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

func isNamedLikeHelper(v *ir.Var) bool {
	return len(v.Bindings) == 1 && strings.Trim(cmp.Or(v.Bindings[0].Member(), v.Name), "_") == weakCallbackName
}

// helper finds the weak callback in the module, or asks for it: from the user's own module, from
// that of the package, or else as a class in this file.
func (d *draft) helper() helper {
	for _, v := range d.helperVars {
		b := v.Bindings[0]
		if d.Site.Func.Scope.Lookup(v.Name) != v {
			continue
		}
		if h, ok := d.helperIn(v.Name, d.Engine.Var(v)); ok && (!b.Value().Present() || d.node(b.Value()).End <= d.node(d.Site.Op).Start) || b.From() == d.HelperModule && b.Member() == weakCallbackName {
			return h
		}
	}
	module, path := d.homeModule, d.homePath
	if module == "" {
		return d.inlineHelper()
	}
	h, exists := d.helperIn("", d.Engine.ImportFrom(d.module, module, weakCallbackName))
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
	of := usage.Method(class.Class.Def, "of")
	return helper{name, of != nil && slices.ContainsFunc(of.Params, func(p *ir.Var) bool { return p.Has(ir.VarArgs) })}, of != nil
}

// home returns the module from which this one imports the weak callback, or "" for a script. The
// path is where that module belongs, if it is part of the same package.
func (s *source) home() (module, path string) {
	m := s.module
	// The package's top is as many folders up as a relative import needs dots to get there.
	levels, relative, absolute := strings.Count(m.Name, "."), false, false
	if filepath.Base(m.Path) == "__init__.py" {
		levels++
	}
	named := levels
	for _, v := range m.Scope.Vars {
		from := v.Bindings[0].From()
		levels, relative, absolute = max(levels, dots(from)), relative || dots(from) > 0, absolute || named > 0 && topOf(from) == topOf(m.Name)
	}
	top := m.Path
	for range levels {
		top = filepath.Dir(top)
	}
	switch below, inside := strings.CutPrefix(s.HelperModule, topOf(m.Name)+"."); {
	case s.HelperModule == m.Name:
		return "", ""
	case inside && named > 0 && levels == named:
		return s.HelperModule, filepath.Join(top, filepath.Join(strings.Split(below, ".")...)+".py")
	case s.HelperModule != "":
		return s.HelperModule, ""
	case levels == 0 || !relative && !absolute && s.isScript():
		return "", ""
	case absolute && !relative:
		return topOf(m.Name) + "." + weakCallbackModule, filepath.Join(top, weakCallbackModule+".py")
	}
	return strings.Repeat(".", levels) + weakCallbackModule, filepath.Join(top, weakCallbackModule+".py")
}

// isScript reports whether the file may be run by its path, where its package cannot be imported.
func (s *source) isScript() bool {
	return strings.HasPrefix(s.file.Source, "#!") || filepath.Base(s.module.Path) == "__main__.py" ||
		slices.ContainsFunc(s.file.Root.Kids, func(n *parser.Node) bool {
			return n.Kind == parser.If && strings.Contains(s.text(n.Kids[0]), "__main__") || n.Kind == parser.For || n.Kind == parser.While ||
				n.Kind == parser.ExprStmt && n.Kids[0].Kind == parser.Call && n.Kids[0].Kids[0].Kind == parser.Name
		})
}

// helperClass returns the class statement of the weak callback, with and without its annotations.
var helperClass = sync.OnceValues(func() (typed, plain string) {
	_, typed, _ = strings.Cut(weakCallbackSource, "\n\n\n")
	return typed, regexp.MustCompile(`: (Any|object|Callable\[\.\.\., T\])| -> [^:]+|    T = .*\n\n`).ReplaceAllString(typed, "")
})

// inlineHelper writes the class into the file, with annotations only if the file has some.
func (d *draft) inlineHelper() helper {
	class, plain := helperClass()
	name := d.freshGlobal("_" + weakCallbackName)
	spellings := []string{weakCallbackName, name, "weakref.ref", d.qualified("weakref", "ref"), "MethodType", d.member("types", "MethodType")}
	if d.hasAnnotations {
		callable := d.spelled("typing", "Callable")
		if callable == "" {
			callable = d.member("collections.abc", "Callable")
		}
		spellings = append(spellings, "Callable", callable, "Any", d.anything(), "TypeVar", d.member("typing", "TypeVar"))
	} else {
		class = plain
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
