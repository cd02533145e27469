package fix

import (
	"regexp"
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/parser"
)

// This file spells the names that a fix takes from other modules, and finds the imports that it leaves unused.

// imported is `import module`, or `from module import member`.
type imported struct{ module, member, alias string }

func (i imported) String() string {
	statement := "import " + i.module
	if i.member != "" {
		statement = "from " + i.module + " import " + i.member
	}
	if i.alias != "" {
		statement += " as " + i.alias
	}
	return statement
}

// spelled returns a member of a module as the imports that open the file already allow, or "".
func (d *draft) spelled(module, member string) string {
	for _, v := range d.importedVars {
		b := v.Bindings[0]
		if !onlyImports(v, module, b.Member()) || d.Site.Func.Scope.Lookup(v.Name) != v || d.importOf(v.Name) == nil {
			continue
		}
		switch b.Member() {
		case "":
			return v.Name + "." + member
		case member:
			return v.Name
		}
	}
	return ""
}

// qualified spells a member of a standard module, and asks for `import module` if need be.
func (d *draft) qualified(module, member string) string {
	if name := d.spelled(module, member); name != "" {
		return name
	}
	name, want := module, imported{module: module}
	// The same import further down, or under a condition, is no clash.
	if v := d.Site.Func.Scope.Lookup(name); v != nil && (v.Scope != d.module.Scope || !onlyImports(v, module, "")) {
		name = fresh("_"+module, d.file.Root)
		want.alias = name
	}
	d.require(want)
	return name + "." + member
}

// member spells a member of a module, and asks for `from module import member` if need be.
func (d *draft) member(module, member string) string {
	if name := d.spelled(module, member); name != "" {
		return name
	}
	name, want := member, imported{module: module, member: member}
	if d.module.Scope.Own(member) != nil || slices.ContainsFunc(d.named(member), func(u use) bool { return u.Kind == parser.Name }) || d.Site.Func.Scope.Lookup(member) != nil {
		name = d.freshGlobal("_" + member)
		want.alias = name
	}
	d.require(want)
	return name
}

func onlyImports(v *ir.Var, module, member string) bool {
	return !slices.ContainsFunc(v.Bindings, func(b ir.Binding) bool { return b.Kind != ir.Imported || b.From() != module || b.Member() != member })
}

func (d *draft) require(want imported) {
	if !slices.Contains(d.wanted, want) {
		d.wanted = append(d.wanted, want)
	}
}

// builtins fails the draft if the code around the finding gives one of the names another meaning.
func (d *draft) builtins(names ...string) {
	d.failed = d.failed || slices.ContainsFunc(names, func(name string) bool { return d.Site.Func.Scope.Lookup(name) != nil })
}

// freshGlobal returns the name, with underscores added until it stands nowhere in the file.
func (d *draft) freshGlobal(name string) string {
	for !d.unusedName(name) || d.module.Scope.Own(name) != nil {
		name += "_"
	}
	return name
}

var word = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

func hasWord(text, name string) bool {
	return strings.Contains(text, name) && slices.Contains(word.FindAllString(text, -1), name)
}

// dropped returns the imported names of which the edits take away a use, and of those the ones that have none left.
func (d *draft) dropped() (names []string, unused []*parser.Node) {
	var removed, written []string
	for _, e := range d.fix.Edits {
		removed = append(removed, word.FindAllString(d.file.Source[e.Start:e.End], -1)...)
		written = append(written, e.Text)
	}
	written = append(written, d.fix.Definition)
	stays := func(n *parser.Node) bool {
		return !slices.ContainsFunc(d.fix.Edits, func(e Edit) bool { return e.Start <= n.Start && n.End <= e.End })
	}
	for _, name := range removed {
		alias := d.importOf(name)
		if alias == nil || slices.ContainsFunc(written, func(text string) bool { return hasWord(text, name) }) || slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
		// A string can be an annotation, or an entry of __all__.
		quoted := find(d.file.Root, func(n *parser.Node) bool {
			return n.Kind == parser.String && stays(n) && hasWord(n.Text, name)
		})
		if !slices.ContainsFunc(d.usesOf(d.module.Scope.Own(name)), func(u use) bool { return u.parent() != alias && stays(u.Node) }) &&
			!slices.ContainsFunc(quoted, func(u use) bool { return u.parent().Kind != parser.ExprStmt }) {
			unused = append(unused, alias)
		}
	}
	return names, unused
}
