package fix

import (
	"slices"
	"strings"

	"unleak/internal/lower"
	"unleak/parser"
)

// What a fix needs at the top of the module is placed by looking at the module
// alone, so that two fixes with the same need have the same edit.

// qualified spells a member of a standard module as the file's imports allow,
// and asks for the import if there is none.
func (d *draft) qualified(module, member string) string {
	scope := d.Site.Func.Scope
	_, imports := d.head()
	for _, v := range d.module.Scope.Vars {
		b := v.Bindings[0]
		if !onlyImports(v, module, b.Member) || scope.Lookup(v.Name) != v || !slices.ContainsFunc(imports, func(n *parser.Node) bool { return d.names(n, v.Name) }) {
			continue
		}
		switch b.Member {
		case "":
			return v.Name + "." + member
		case member:
			return v.Name
		}
	}
	name, statement := module, "import "+module
	// The same import further down, or under a condition, is no clash.
	if v := scope.Lookup(name); v != nil && (v.Scope != d.module.Scope || !onlyImports(v, module, "")) {
		name = fresh("_"+module, d.module.File.Root)
		statement += " as " + name
	}
	d.require(statement)
	return name + "." + member
}

func onlyImports(v *lower.Var, module, member string) bool {
	return !slices.ContainsFunc(v.Bindings, func(b lower.Binding) bool { return b.Kind != lower.Imported || b.From != module || b.Member != member })
}

// names reports whether an import statement has the word in it.
func (d *draft) names(statement *parser.Node, word string) bool {
	return slices.Contains(strings.FieldsFunc(d.text(statement), func(r rune) bool { return strings.ContainsRune(" \t\r\n,()\\", r) }), word)
}

func (d *draft) require(statement string) {
	if !slices.Contains(d.fix.Imports, statement) {
		d.fix.Imports = append(d.fix.Imports, statement)
	}
}

// builtins fails the draft if the code around the finding gives one of the names another meaning.
func (d *draft) builtins(names ...string) {
	d.failed = d.failed || slices.ContainsFunc(names, func(name string) bool { return d.Site.Func.Scope.Lookup(name) != nil })
}

// head returns the module's docstring, or nil, and its first run of imports.
// Only assignments to names such as __all__ may stand before that.
func (d *draft) head() (docstring *parser.Node, imports []*parser.Node) {
	for i, n := range d.module.File.Root.Kids {
		target, _ := assignment(n)
		switch {
		case i == 0 && n.Kind == parser.ExprStmt && n.Kids[0].Kind == parser.String:
			docstring = n
		case n.Kind == parser.Import || n.Kind == parser.ImportFrom:
			imports = append(imports, n)
		case !target.Is(parser.Name) || !strings.HasPrefix(target.Text, "__"):
			return docstring, imports
		}
	}
	return docstring, imports
}

// lastWord returns the end of the logical line on which a top-level statement ends.
func (d *draft) lastWord(statement *parser.Node) int32 {
	_, end := d.line(statement.End)
	for _, n := range d.module.File.Root.Kids {
		if statement.End <= n.Start && n.Start < end {
			_, end = d.line(n.End)
		}
	}
	return end
}

// above returns where a top-level statement begins, with its decorators and the
// comments that touch it. Comments that open the file stay on top.
func (d *draft) above(statement *parser.Node) int32 {
	file := d.module.File
	offset := statement.Start
	if (statement.Kind == parser.FunctionDef || statement.Kind == parser.ClassDef) && len(statement.Kids[0].Kids) > 0 {
		offset = statement.Kids[0].Kids[0].Start
	}
	own, _ := file.Position(offset)
	floor := 0
	if i := slices.Index(file.Root.Kids, statement); i > 0 {
		floor, _ = file.Position(file.Root.Kids[i-1].End)
	}
	d.failed = d.failed || floor == own
	line := own
	for line-1 > floor && strings.HasPrefix(file.Line(line-1), "#") {
		line--
	}
	if line == 1 {
		line = own
	}
	return file.LineStart(line)
}

// importEdit puts a standard module's import in order among those that open
// the module, and any other after them.
func (d *draft) importEdit(statement string) Edit {
	docstring, imports := d.head()
	insert := func(at int32, template string) Edit { return Edit{at, at, d.layout("", template, statement)} }
	behind := func(n *parser.Node, template string) Edit { return insert(d.lastWord(n), template) }
	if len(imports) == 0 {
		if docstring != nil {
			return behind(docstring, "\n\n%s")
		}
		first := d.module.File.Root.Kids[0]
		if first.Kind == parser.FunctionDef || first.Kind == parser.ClassDef {
			return insert(d.above(first), "%s\n\n\n")
		}
		return insert(d.above(first), "%s\n\n")
	}
	if strings.HasPrefix(statement, "from ") {
		return behind(imports[len(imports)-1], "\n%s")
	}
	source := func(n *parser.Node) string {
		module, _, _ := strings.Cut(strings.Trim(strings.Fields(d.text(n) + " ?")[1], ",;"), ".")
		return module
	}
	var future, previous *parser.Node
	for _, n := range imports {
		standard := slices.Contains(standardModules, source(n))
		switch {
		case source(n) == "__future__":
			future = n
		case standard && n.Kind == parser.Import && d.text(n) < statement:
			previous = n
		case previous != nil:
			return behind(previous, "\n%s")
		case standard:
			return insert(d.above(n), "%s\n")
		default:
			return insert(d.above(n), "%s\n\n")
		}
	}
	if previous != nil {
		return behind(previous, "\n%s")
	}
	return behind(future, "\n\n%s")
}

// standardModules are the often imported ones. One that is missing only gets a blank line before it.
var standardModules = strings.Fields(`abc argparse array ast asyncio atexit base64 bisect builtins codecs collections concurrent
	configparser contextlib contextvars copy csv ctypes dataclasses datetime decimal difflib email enum errno fnmatch fractions functools
	gc glob gzip hashlib heapq html http importlib inspect io itertools json keyword locale logging math multiprocessing numbers operator
	os pathlib pickle platform pprint queue random re sched select selectors shlex shutil signal socket sqlite3 ssl stat statistics string
	struct subprocess sys tempfile textwrap threading time tokenize traceback types typing unicodedata unittest urllib uuid warnings
	weakref xml zipfile zlib`)

// definitionEdit puts top-level code in front of the module's first definition.
func (d *draft) definitionEdit(code string) Edit {
	statements := d.module.File.Root.Kids
	first := max(0, slices.IndexFunc(statements, func(statement *parser.Node) bool {
		return len(find(statement, func(n *parser.Node) bool {
			return n.Kind == parser.FunctionDef || n.Kind == parser.ClassDef || n.Kind == parser.Lambda
		})) > 0
	}))
	at := d.above(statements[first])
	step := "    "
	if i := slices.IndexFunc(d.module.Funcs, func(f *lower.Func) bool { return d.stepOf(f.Node) != "" }); i >= 0 {
		step = d.stepOf(d.module.Funcs[i].Node)
	}
	if line, _ := d.module.File.Position(at); first > 0 && strings.TrimSpace(d.module.File.Line(line-1)) != "" {
		code = "\n\n" + code
	}
	return Edit{at, at, strings.NewReplacer("    ", step, "\n", d.newline()).Replace(code + "\n\n")}
}

// needs returns the edits that give the module the imports and definitions of the fix.
func (d *draft) needs() (edits []Edit) {
	for _, statement := range d.fix.Imports {
		edits = append(edits, d.importEdit(statement))
	}
	for _, code := range d.fix.Definitions {
		edits = append(edits, d.definitionEdit(code))
	}
	return edits
}
