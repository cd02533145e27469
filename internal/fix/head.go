package fix

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"unleak/parser"
)

// This file edits the top of the module, and keeps the imports there in the order of isort's and ruff's
// defaults. It looks at the module alone, so that two fixes with the same need have the same edit.

// head returns the module's docstring, or nil, and its first run of imports.
// Only assignments to names such as __all__ may stand before that.
func (d *draft) head() (docstring *parser.Node, imports []*parser.Node) {
	for i, n := range d.file.Root.Kids {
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

// importOf returns the Alias in the head that binds the name, or nil.
func (d *draft) importOf(name string) *parser.Node {
	_, imports := d.head()
	for _, statement := range imports {
		for _, alias := range statement.Kids {
			if bound, _, _ := strings.Cut(cmp.Or(alias.Kids[0], alias).Text, "."); bound == name {
				return alias
			}
		}
	}
	return nil
}

// needs returns the edits that give the module the imports and the definition of the fix, and take out the unused names.
func (d *draft) needs(unused []*parser.Node) (edits []Edit) {
	docstring, imports := d.head()
	wanted := slices.Clone(d.wanted)
	var kept, gone []*parser.Node
	for _, statement := range imports {
		if edit, changes := d.amend(statement, &wanted, unused); changes && edit.Text == "" {
			gone = append(gone, statement)
		} else if kept = append(kept, statement); changes {
			edits = append(edits, d.formatted([]Edit{edit})...)
		}
	}
	slices.SortStableFunc(wanted, func(a, b imported) int { return cmp.Or(d.compare(a, b), compareMembers(a.member, b.member)) })
	lines := joined(wanted)
	switch {
	case len(lines) == 0:
	case len(kept) > 0:
		edits = append(edits, d.among(kept, lines)...)
	case len(gone) > 0:
		edits, gone = append(edits, Edit{gone[0].Start, gone[0].End, d.paragraphs(lines)}), gone[1:]
	case docstring != nil:
		edits = append(edits, Edit{d.lastWord(docstring), d.lastWord(docstring), d.layout("", "\n\n%s", d.paragraphs(lines))})
	default:
		first := d.file.Root.Kids[0]
		edits = append(edits, Edit{d.above(first), d.above(first), d.paragraphs(lines) + strings.Repeat(d.newline(), 1+d.blanksBefore(first))})
	}
	for _, statement := range gone {
		edits = append(edits, d.deletion(statement))
	}
	if last := d.endOfHead(); last != nil && len(kept)+len(lines) > 0 {
		edits = append(edits, d.gapAfter(last, edits)...)
	}
	if d.fix.Definition != "" {
		edits = append(edits, d.definitionEdit())
	}
	return edits
}

// amend returns the edit that gives an import statement the wanted members of its module, which it takes off the
// list, and leaves out the unused names. The edit has no text if no name is left.
func (d *draft) amend(statement *parser.Node, wanted *[]imported, unused []*parser.Node) (edit Edit, changes bool) {
	start, _ := d.line(statement.Start)
	_, end := d.line(statement.End)
	if start != statement.Start || end != statement.End || strings.ContainsAny(d.text(statement), "#*") {
		return Edit{}, false
	}
	var names []string
	for _, alias := range statement.Kids {
		if !slices.Contains(unused, alias) {
			names = append(names, d.text(alias))
		}
	}
	changes = len(names) < len(statement.Kids)
	renames := slices.ContainsFunc(statement.Kids, func(alias *parser.Node) bool { return alias.Kids[0] != nil })
	*wanted = slices.DeleteFunc(*wanted, func(want imported) bool {
		fits := statement.Kind == parser.ImportFrom && statement.Text == want.module && want.member != "" && want.alias == "" && !renames
		if fits {
			at, _ := slices.BinarySearchFunc(names, want.member, compareMembers)
			names, changes = slices.Insert(names, at, want.member), true
		}
		return fits
	})
	first, separator := statement.Kids[0], ", "
	if from, _ := d.line(first.Start); from > start {
		separator = "," + d.newline() + d.file.Source[from:first.Start]
	}
	return Edit{first.Start, statement.Last().End, strings.Join(names, separator)}, changes
}

// compareMembers puts constants before classes, and those before other names.
func compareMembers(a, b string) int {
	rank := func(name string) int {
		switch {
		case len(name) > 1 && name == strings.ToUpper(name):
			return 0
		case name != "" && unicode.IsUpper(rune(name[0])):
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(strings.ToLower(a), strings.ToLower(b)))
}

// joined makes one statement of the sorted imports that take members from one module.
func joined(wanted []imported) (statements []imported) {
	for _, want := range wanted {
		if last := len(statements) - 1; last >= 0 && statements[last].module == want.module && statements[last].member != "" && statements[last].alias+want.alias == "" {
			statements[last].member += ", " + want.member
		} else {
			statements = append(statements, want)
		}
	}
	return statements
}

func importedBy(statement *parser.Node) imported {
	if statement.Kind == parser.Import {
		return imported{module: statement.Kids[0].Text}
	}
	return imported{module: statement.Text, member: statement.Kids[0].Text}
}

// section numbers the paragraphs: __future__, the standard library, other libraries, the project, and relative imports.
func (d *draft) section(i imported) int {
	top := topOf(i.module)
	return slices.Index([]bool{top == "__future__", slices.Contains(standardModules, top), top != "" && top != topOf(d.module.Name) && top != topOf(d.HelperModule), top != "", true}, true)
}

func topOf(module string) string {
	top, _, _ := strings.Cut(module, ".")
	return top
}

func dots(module string) int { return len(module) - len(strings.TrimLeft(module, ".")) }

func (d *draft) compare(a, b imported) int {
	return cmp.Or(cmp.Compare(d.section(a), d.section(b)), cmp.Compare(min(len(a.member), 1), min(len(b.member), 1)),
		cmp.Compare(dots(b.module), dots(a.module)), strings.Compare(strings.ToLower(a.module), strings.ToLower(b.module)))
}

// separator is what stands between two imports.
func (d *draft) separator(a, b imported) string {
	if d.section(a) == d.section(b) {
		return d.newline()
	}
	return d.newline() + d.newline()
}

func (d *draft) paragraphs(lines []imported) string {
	text := lines[0].String()
	for i, line := range lines[1:] {
		text += d.separator(lines[i], line) + line.String()
	}
	return text
}

// among inserts each line beside the imports of its section, or else after those of an earlier one.
func (d *draft) among(imports []*parser.Node, lines []imported) (edits []Edit) {
	type place struct {
		anchor *parser.Node
		after  bool
	}
	placeOf := func(line imported) place {
		own, other := place{}, place{anchor: imports[0]}
		for _, n := range imports {
			switch section := d.section(importedBy(n)); {
			case section < d.section(line):
				other = place{n, true}
			case section > d.section(line):
			case d.compare(importedBy(n), line) <= 0:
				own = place{n, true}
			case own.anchor == nil:
				own.anchor = n
			}
		}
		return cmp.Or(own, other)
	}
	for len(lines) > 0 {
		at, count := placeOf(lines[0]), 1
		for count < len(lines) && placeOf(lines[count]) == at {
			count++
		}
		text, neighbour := d.paragraphs(lines[:count]), importedBy(at.anchor)
		switch {
		case at.after:
			edits = append(edits, Edit{d.lastWord(at.anchor), d.lastWord(at.anchor), d.separator(neighbour, lines[0]) + text})
		case d.above(at.anchor) < at.anchor.Start:
			edits = append(edits, Edit{d.above(at.anchor), d.above(at.anchor), d.layout("", "%s\n\n", text)})
		default:
			edits = append(edits, Edit{at.anchor.Start, at.anchor.Start, text + d.separator(lines[count-1], neighbour)})
		}
		lines = lines[count:]
	}
	return edits
}

// blankRun returns the first line, going from the given one by the step, that is not blank or not in the file.
func (d *draft) blankRun(line, step int) int {
	file := d.file
	for line > 0 && int(file.LineStart(line)) < len(file.Source) && strings.TrimSpace(file.Line(line)) == "" {
		line += step
	}
	return line
}

// deletion removes an import, and the blank lines that set it apart if it is a paragraph of its own.
func (d *draft) deletion(statement *parser.Node) Edit {
	file := d.file
	first, _ := file.Position(statement.Start)
	last, _ := file.Position(statement.End)
	above, below := d.blankRun(first-1, -1), d.blankRun(last+1, 1)
	switch {
	case above == 0:
		last = below - 1
	case below > last+1:
		first = above + 1
	}
	return Edit{file.LineStart(first), file.LineStart(last + 1), ""}
}

// blanksBefore returns how many blank lines set a statement apart from imports, once the fix is made.
func (d *draft) blanksBefore(statement *parser.Node) int {
	if d.fix.Definition != "" && d.firstDefinition() == statement {
		return 2
	}
	at, _ := d.start(statement)
	text := d.file.Source[at:]
	if i := slices.IndexFunc(d.fix.Edits, func(e Edit) bool { return e.Start == at && e.Text != "" }); i >= 0 {
		text = d.fix.Edits[i].Text
	}
	if slices.ContainsFunc([]string{"@", "def ", "async def ", "class "}, func(start string) bool { return strings.HasPrefix(text, start) }) {
		return 2
	}
	return 1
}

// gapAfter takes away the second blank line after the head's last statement, where imports now meet a plain statement.
func (d *draft) gapAfter(last *parser.Node, made []Edit) []Edit {
	file := d.file
	i := slices.Index(file.Root.Kids, last)
	line, _ := file.Position(d.lastWord(last))
	if i+1 == len(file.Root.Kids) || file.Root.Kids[i+1].Start < d.lastWord(last) {
		return nil
	}
	next, at := file.Root.Kids[i+1], file.LineStart(line+1)
	has, wants := d.blankRun(line+1, 1)-line-1, d.blanksBefore(next)
	changes := next.Kind == parser.FunctionDef || next.Kind == parser.ClassDef || last.Kind == parser.ExprStmt && len(made) > 0
	if changes && has == 2 && wants == 1 && !slices.ContainsFunc(made, func(e Edit) bool { return e.Start <= at && at < e.End }) {
		return []Edit{{at, file.LineStart(line + 2), ""}}
	}
	return nil
}

// lastWord returns the end of the logical line on which a top-level statement ends.
func (d *draft) lastWord(statement *parser.Node) int32 {
	_, end := d.line(statement.End)
	top := d.file.Root.Kids
	for i := sort.Search(len(top), func(i int) bool { return top[i].Start >= statement.End }); i < len(top) && top[i].Start < end; i++ {
		_, end = d.line(top[i].End)
	}
	return end
}

// above returns where a top-level statement begins, with its decorators and the
// comments that touch it. Comments that open the file stay on top.
func (d *draft) above(statement *parser.Node) int32 {
	file := d.file
	offset := statement.Start
	if (statement.Kind == parser.FunctionDef || statement.Kind == parser.ClassDef) && len(decoratorsOf(statement)) > 0 {
		offset = decoratorsOf(statement)[0].Start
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

// firstDefinition returns the first top-level statement that has a definition in it, or else the first after the head.
func (d *draft) firstDefinition() *parser.Node {
	statements := d.file.Root.Kids
	if i := slices.IndexFunc(statements, func(statement *parser.Node) bool {
		return contains(statement, parser.FunctionDef, parser.ClassDef, parser.Lambda)
	}); i >= 0 {
		return statements[i]
	}
	return statements[min(slices.Index(statements, d.endOfHead())+1, len(statements)-1)]
}

// endOfHead returns the last import of the head, or else the docstring, or nil.
func (d *draft) endOfHead() *parser.Node {
	docstring, imports := d.head()
	if len(imports) == 0 {
		return docstring
	}
	return imports[len(imports)-1]
}

// definitionEdit puts the fix's top-level code in front of the module's first definition, between two blank lines.
func (d *draft) definitionEdit() Edit {
	at, code := d.above(d.firstDefinition()), d.like(d.fix.Definition)
	line, _ := d.file.Position(at)
	if above := d.blankRun(line-1, -1); d.firstDefinition() != d.file.Root.Kids[0] {
		code = strings.Repeat(d.newline(), max(0, 2-(line-1-above))) + code
	}
	return Edit{at, at, code + d.newline() + d.newline()}
}
