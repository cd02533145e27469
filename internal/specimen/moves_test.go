package specimen_test

import (
	"fmt"
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/parser"
)

// This file has the rewrites that move code: into a function, a method, a base or another file.

// locals returns the variables of the functions around n that n reads. It reports false if n cannot move out of them.
func (d *draft) locals(n *node) (names []string, ok bool) {
	captures := has(n, parser.Lambda, parser.Generator)
	for _, use := range below(n) {
		if use.Text == "super" || use.Text == "__class__" && use.Is(parser.Name) || ir.IsPrivate(use.Text) {
			return nil, false
		}
		v := d.variable(use)
		if v == nil || v.Scope.Func == nil || slices.Contains(names, v.Name) || !d.syntax.Op(n).Within(v.Scope.Func.Op) || v.Scope.Func.Op == d.syntax.Op(n) {
			continue
		}
		if v.Scope.Kind == ir.ComprehensionScope {
			continue
		}
		// A closure sees what its variable is given later.
		if captures && (len(v.Bindings) > 1 || d.syntax.Op(use).Within(v.Bindings[0].Value())) {
			return nil, false
		}
		names = append(names, v.Name)
	}
	return names, !d.showsFrame(d.around(n))
}

// extract defines a function with one line that can see what part sees, and returns a call of it.
// The last parameter, if there is one, gets the argument.
func (d *draft) extract(n, part *node, asMethod bool, line, parameter, argument string) (call string, ok bool) {
	f := d.around(n)
	names, ok := d.locals(part)
	if !ok || !f.Is(parser.FunctionDef) || f.Text == "scenario" {
		return "", false
	}
	name, params := "_"+d.fresh(), kids(f.Kids[1])
	isMethod := d.around(f).Is(parser.ClassDef) && len(params) > 0 && params[0].Text == "self"
	if asMethod && !isMethod {
		return "", false
	} else if asMethod {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "self" })
	}
	declared := slices.Clone(names)
	for i, name := range names {
		if j := slices.IndexFunc(params, func(p *node) bool {
			return p.Text == name && p.Kids[0] != nil && !p.Has(parser.VarArgs|parser.VarKeywords)
		}); j >= 0 {
			declared[i] += fmt.Sprintf(": %q", strings.Trim(d.text(params[j].Kids[0]), `"`))
		}
	}
	if parameter != "" {
		declared, names = append(declared, parameter), append(names, argument)
	}
	if asMethod {
		d.before(f, "def %s(self, %s):\n    %s%s", name, strings.Join(declared, ", "), line, d.tag(n))
		name = "self." + name
	} else {
		d.needs(fmt.Sprintf("def %s(%s):\n    %s%s", name, strings.Join(declared, ", "), line, d.tag(n)))
	}
	return name + "(" + strings.Join(names, ", ") + ")", true
}

// extractAnyway prefers a method.
func (d *draft) extractAnyway(n, part *node, line, parameter, argument string) (call string, ok bool) {
	if call, ok = d.extract(n, part, true, line, parameter, argument); ok {
		return call, true
	}
	return d.extract(n, part, false, line, parameter, argument)
}

// isSetUp reports whether the store only gives an attribute its first value, which holds nothing of the call.
func (d *draft) isSetUp(s store) bool {
	names, _ := d.locals(s.value)
	return s.call == nil && s.target.Is(parser.Attribute) && len(names) == 0 && !s.value.Is(parser.None)
}

func extractStore(d *draft, n *node, asMethod bool) {
	s, ok := d.store(n)
	if !ok || !asMethod && d.isSetUp(s) {
		return
	}
	part := n
	if s.call != nil {
		part = s.call
	}
	if call, ok := d.extract(n, part, asMethod, d.text(n), "", ""); ok {
		d.replace(n, "%s", call)
	}
}

// extractSetter leaves the value to the caller.
func extractSetter(d *draft, n *node) {
	s, ok := d.store(n)
	if !ok || s.call != nil && len(s.call.Kids) > 2 || isLiteral(s.value) || d.isSetUp(s) {
		return
	}
	name := d.fresh()
	if call, ok := d.extractAnyway(n, s.target, d.Source[n.Start:s.value.Start]+name+d.Source[s.value.End:n.End], name, d.value(s.value)); ok {
		d.replace(n, "%s", call)
	}
}

// extractValue leaves the store to the caller.
func extractValue(d *draft, n *node) {
	if s, ok := d.store(n); ok && !isLiteral(s.value) && !s.value.Is(parser.Name) {
		if call, ok := d.extractAnyway(n, s.value, "return "+d.value(s.value), "", ""); ok {
			d.replace(s.value, "%s", call)
		}
	}
}

// getter has a function return the holder.
func getter(d *draft, n *node) {
	s, ok := d.store(n)
	if !ok {
		return
	}
	if v := d.variable(s.holder); s.holder.Is(parser.Attribute) || v != nil && v.Scope.Func == nil && v.Bindings[0].Kind == ir.Assigned {
		if call, ok := d.extractAnyway(n, s.holder, "return "+d.value(s.holder), "", ""); ok {
			d.replace(s.holder, "%s", call)
		}
	}
}

// isPlainClass reports whether n is a class at module level whose members could as well be inherited.
func (d *draft) isPlainClass(n *node) bool {
	return n.Is(parser.ClassDef) && d.parents[n] == d.Root && len(kids(n.Kids[0])) == 0 && len(d.TypeParameters(n)) == 0 &&
		!mentions(n, "__slots__", "__init_subclass__", "metaclass", "Enum", "NamedTuple", "setter", "__hash__", "__eq__") &&
		!slices.ContainsFunc(below(n), func(n *node) bool {
			return ir.IsPrivate(n.Text) || n.Is(parser.Call) && n.Kids[0].Text == "super" && len(n.Kids) > 1
		})
}

// moveMembers puts the members that match into a new class, between the class and its bases.
func moveMembers(d *draft, n *node, moves func(*node) bool) {
	if !d.isPlainClass(n) {
		return
	}
	var moved, kept string
	for _, member := range n.Kids[3].Kids {
		// A statement in the body may name the members above it.
		if !member.Is(parser.FunctionDef) && slices.ContainsFunc(below(member), func(use *node) bool {
			v := d.variable(use)
			return v != nil && v.Scope.Kind == ir.ClassScope && v.Bindings[0].Kind == ir.Defined
		}) {
			return
		}
		if moves(member) {
			moved += d.lines(member)
		} else {
			kept += d.lines(member)
		}
	}
	if name := d.fresh(); moved != "" {
		d.edit(n.Start, d.lineEnd(n.End), fmt.Sprintf("class %s(%s):%s\n%sclass %s(%[1]s):%[3]s\n%[6]s    pass", name, d.values(kids(n.Kids[1])), d.tag(n), moved, n.Text, kept))
	}
}

func moveToBase(d *draft, n *node) {
	moveMembers(d, n, func(member *node) bool { return member.Text == "__init__" || member.Is(parser.Assign) })
}

func moveToMixin(d *draft, n *node) {
	moveMembers(d, n, func(member *node) bool { return member.Is(parser.FunctionDef) && member.Text != "__init__" })
}

// nameTheBase writes `Base.method(self)` for `super().method()`.
func nameTheBase(d *draft, n *node) {
	if !n.Is(parser.Call) || !n.Kids[0].Is(parser.Attribute) || d.text(n.Kids[0].Kids[0]) != "super()" {
		return
	}
	f := d.around(n)
	cooperates := slices.ContainsFunc(below(d.Root), func(n *node) bool { return n.Is(parser.ClassDef) && len(kids(n.Kids[1])) > 1 })
	if class := d.around(f); f.Is(parser.FunctionDef) && class.Is(parser.ClassDef) && len(kids(class.Kids[1])) == 1 && !cooperates && strings.Contains(d.text(f), "(self") && !class.Kids[1].Kids[0].Is(parser.Keyword) {
		d.replace(n, "%s.%s(self, %s)", d.text(class.Kids[1].Kids[0]), n.Kids[0].Text, d.values(n.Kids[1:]))
	}
}

const otherModule = "moved"

// moveToOtherFile moves the definitions above one of the module's statements, and imports them.
func moveToOtherFile(d *draft, n *node) {
	if n != d.Root || len(n.Kids) == 0 || has(n, parser.Global) || mentions(n, "__future__", "__name__", "globals") && !d.isScript {
		return
	}
	var cuts []int
	for i, statement := range n.Kids[:len(n.Kids)-1] {
		if statement.Kind > parser.ClassDef && !statement.Is(parser.Assign) && !statement.Is(parser.AnnAssign) && !statement.Is(parser.Import) && !statement.Is(parser.ImportFrom) && !isDocstring(statement) {
			break
		}
		if statement.Kind <= parser.ClassDef && d.isClosedAt(statement.End) {
			cuts = append(cuts, i)
		}
	}
	if len(cuts) == 0 {
		return
	}
	moved := n.Kids[:cuts[int(d.seed)%len(cuts)]+1]
	end := d.lineEnd(moved[len(moved)-1].End)
	var lines, names []string
	for _, statement := range moved {
		if statement.Is(parser.Import) || statement.Is(parser.ImportFrom) {
			lines = append(lines, d.text(statement))
		}
	}
	for _, v := range newDraft(d.Source[:end]).module.Scope.Vars {
		if v.Bindings[0].Kind != ir.Imported && v.Bindings[0].Kind != ir.Declared {
			names = append(names, v.Name)
		}
	}
	from := "." + otherModule
	if d.isScript {
		from = otherModule
	}
	d.other = d.Source[:end] + "\n"
	d.edit(0, end, strings.Join(append(lines, "from "+from+" import "+strings.Join(names, ", ")), "\n"))
}

// isClosedAt reports whether the code above an offset uses none of the variables that the code below it binds.
func (d *draft) isClosedAt(end int32) bool {
	later := newDraft(d.Source[d.lineEnd(end):]).module.Scope
	return !slices.ContainsFunc(below(d.Root), func(n *node) bool {
		v := d.variable(n)
		return n.End <= end && v != nil && v.Scope == d.module.Scope && later.Own(v.Name) != nil
	})
}
