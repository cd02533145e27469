package specimen_test

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/parser"
)

// rewrites keep what a program means. Each is given every node of a module, and edits those that it fits.
var rewrites = map[string]func(*draft, *node){
	"alias-value":    aliasValue,
	"alias-holder":   aliasHolder,
	"alias-method":   aliasMethod,
	"alias-import":   aliasImport,
	"alias-global":   aliasGlobal,
	"import-form":    importForm,
	"keyword":        byKeyword,
	"star-args":      starArgs,
	"star-keywords":  starKeywords,
	"forwarder":      forwarder,
	"helper":         func(d *draft, n *node) { extractStore(d, n, false) },
	"helper-method":  func(d *draft, n *node) { extractStore(d, n, true) },
	"setter":         extractSetter,
	"factory":        extractValue,
	"getter":         getter,
	"annotate":       annotate,
	"annotate-any":   annotateAny,
	"unannotate":     unannotate,
	"cast":           onValue("typing.cast(typing.Any, %s)", "import typing"),
	"receiver":       renameReceiver,
	"decorator-call": decoratorToCall,
	"call-decorator": callToDecorator,
	"other-file":     moveToOtherFile,
	"base":           moveToBase,
	"mixin":          moveToMixin,
	"named-base":     nameTheBase,
	"setattr":        bySetattr,
	"getattr":        byGetattr,
	"augment":        byAugment,
	"unaugment":      unaugment,
	"extend":         byExtend,
	"setdefault":     setDefault,
	"removal":        otherRemoval,
	"constructor":    byConstructor,
	"class-of":       classOf,
	"walrus":         walrus,
	"chained":        chained,
	"tuple":          tupleAssignment,
	"lambda":         defToLambda,
	"def":            lambdaToDef,
	"partial":        lambdaToPartial,
	"conditional":    onValue("(%s) if os.sep else None", "import os"),
	"if":             wrap("if os.sep:\n    %s", "import os"),
	"with":           wrap("with contextlib.nullcontext():\n    %s", "import contextlib"),
	"try":            try,
}

// store is a statement that may keep a value: `holder.name = value`, `holder[key] = value` or `holder.name(..., value)`.
type store struct{ target, holder, value, call *node }

func (d *draft) store(n *node) (s store, ok bool) {
	switch {
	case d.around(n).Is(parser.ClassDef):
		return s, false
	case n.Is(parser.Assign) && len(n.Kids) == 2:
		s.target, s.value = n.Kids[0], n.Kids[1]
	case n.Is(parser.ExprStmt) && n.Kids[0].Is(parser.Call) && len(n.Kids[0].Kids) > 1:
		s.call = n.Kids[0]
		if s.target, s.value = s.call.Kids[0], s.call.Last(); s.value.Is(parser.Keyword) {
			s.value = s.value.Kids[0]
		}
	}
	if !s.target.Is(parser.Attribute) && !s.target.Is(parser.Subscript) {
		return s, false
	}
	s.holder = s.target.Kids[0]
	return s, !isSpread(s.value) && !has(n, parser.Yield, parser.YieldFrom, parser.Await, parser.NamedExpr)
}

// isSpread also takes in a generator expression, whose parentheses may be those of the call.
func isSpread(n *node) bool {
	return n.Is(parser.Starred) || n.Is(parser.DoubleStarred) || n.Is(parser.Generator)
}

func isLiteral(n *node) bool { return n.Kind >= parser.String && len(n.Kids) == 0 }

// mayBind reports whether one more variable beside the statement leaves lifetimes as they are. In a frame that
// something may keep it does not, nor where the program drops a name to free its object.
func (d *draft) mayBind(n *node) bool {
	f := d.around(n)
	if f == nil {
		return d.isScript
	}
	return f.Is(parser.FunctionDef) && f.Text != "scenario" && !d.showsFrame(f) && !has(f, parser.Delete, parser.Yield)
}

func (d *draft) showsFrame(f *node) bool {
	return f != nil && (has(f, parser.Handler, parser.Raise) || mentions(f, "locals", "vars", "_getframe", "currentframe", "stack", "exc_info"))
}

// isMade reports whether the file binds the last name of n only to values that start with one of the texts.
func (d *draft) isMade(n *node, texts ...string) (made bool) {
	for _, other := range below(d.Root) {
		if (other.Is(parser.Assign) || other.Is(parser.AnnAssign)) && other.Last() != nil && n.Text != "" && other.Kids[0].Text == n.Text {
			if made = slices.ContainsFunc(texts, func(text string) bool { return strings.HasPrefix(d.text(other.Last()), text) }); !made {
				return false
			}
		}
	}
	return made
}

func (d *draft) isDict(n *node) bool {
	return d.isMade(n, "{}", "weakref.WeakKeyDictionary(", "weakref.WeakValueDictionary(")
}

func onValue(format, needs string) func(*draft, *node) {
	return func(d *draft, n *node) {
		if s, ok := d.store(n); ok && !isLiteral(s.value) {
			d.needs(needs)
			d.replace(s.value, format, d.value(s.value))
		}
	}
}

func wrap(format, needs string) func(*draft, *node) {
	return func(d *draft, n *node) {
		// A constructor that may leave an attribute out is another program.
		if s, ok := d.store(n); ok && !isLiteral(s.value) {
			d.needs(needs)
			d.replace(n, format, d.text(n))
		}
	}
}

func try(d *draft, n *node) {
	if _, ok := d.store(n); ok {
		d.replace(n, "try:\n    %s%s\nexcept MemoryError:\n    print()", d.text(n), d.tag(n))
	}
}

func aliasValue(d *draft, n *node) {
	if s, ok := d.store(n); ok && d.mayBind(n) && !isLiteral(s.value) {
		name := d.fresh()
		d.before(n, "%s = %s", name, d.value(s.value))
		d.replace(s.value, "%s", name)
	}
}

func aliasHolder(d *draft, n *node) {
	if s, ok := d.store(n); ok && d.mayBind(n) {
		name := d.fresh()
		d.before(n, "%s = %s", name, d.value(s.holder))
		d.replace(s.holder, "%s", name)
	}
}

func aliasMethod(d *draft, n *node) {
	if s, ok := d.store(n); ok && d.mayBind(n) && s.call != nil {
		name := d.fresh()
		d.before(n, "%s = %s", name, d.value(s.target))
		d.replace(s.target, "%s", name)
	}
}

func walrus(d *draft, n *node) {
	if s, ok := d.store(n); ok && d.mayBind(n) && !isLiteral(s.value) {
		d.replace(s.value, "(%s := %s)", d.fresh(), d.value(s.value))
	}
}

func chained(d *draft, n *node) {
	if s, ok := d.store(n); ok && d.mayBind(n) && s.call == nil {
		d.replace(n, "%s = %s", d.fresh(), d.text(n))
	}
}

func tupleAssignment(d *draft, n *node) {
	if s, ok := d.store(n); ok && s.call == nil {
		d.replace(n, "%s, %s = %s, 0", d.text(s.target), d.fresh(), d.value(s.value))
	}
}

func bySetattr(d *draft, n *node) {
	if s, ok := d.store(n); ok && s.call == nil && s.target.Is(parser.Attribute) && !ir.IsPrivate(s.target.Text) {
		d.replace(n, "setattr(%s, %q, %s)", d.value(s.holder), s.target.Text, d.value(s.value))
	}
}

func byGetattr(d *draft, n *node) {
	if s, ok := d.store(n); ok && s.value.Is(parser.Attribute) && !ir.IsPrivate(s.value.Text) {
		d.replace(s.value, "getattr(%s, %q)", d.value(s.value.Kids[0]), s.value.Text)
	}
}

// addition returns a display of what the statement adds to a list, a set or a dict, with the operator and the method that add that.
func (d *draft) addition(n *node) (holder *node, display, operator, method string) {
	switch s, ok := d.store(n); {
	case !ok:
	case s.call != nil && s.target.Text == "append" && d.isMade(s.holder, "[", "collections.deque(", "deque("):
		return s.holder, "[" + d.value(s.value) + "]", "+=", "extend"
	case s.call != nil && s.target.Text == "add" && d.isMade(s.holder, "set()"):
		return s.holder, "{" + d.value(s.value) + "}", "|=", "update"
	case s.call == nil && s.target.Is(parser.Subscript) && d.isDict(s.holder):
		return s.holder, "{" + d.value(s.target.Kids[1]) + ": " + d.value(s.value) + "}", "|=", "update"
	}
	return nil, "", "", ""
}

func byAugment(d *draft, n *node) {
	holder, display, operator, _ := d.addition(n)
	if v := d.variable(holder); holder != nil && (v == nil || d.around(n) == nil || v.Scope == d.syntax.ScopeOf(d.around(n))) {
		d.replace(n, "%s %s %s", d.text(holder), operator, display)
	}
}

func byExtend(d *draft, n *node) {
	if holder, display, _, method := d.addition(n); holder != nil {
		d.replace(n, "%s.%s(%s)", d.text(holder), method, display)
	}
}

// unaugment is for numbers, texts and tensors, where both forms keep the same.
func unaugment(d *draft, n *node) {
	if n.Is(parser.AugAssign) && d.isMade(n.Kids[0], "0", `"`, "torch.") {
		d.replace(n, "%[1]s = %[1]s %s (%s)", d.text(n.Kids[0]), n.Text, d.text(n.Kids[1]))
	}
}

// setDefault goes both ways between setdefault and a store under a test.
func setDefault(d *draft, n *node) {
	if n.Is(parser.If) && !d.isElif(n) && n.Kids[0].Text == "not in" && n.Kids[2] == nil && len(n.Kids[1].Kids) == 1 {
		key, table := d.value(n.Kids[0].Kids[0]), d.text(n.Kids[0].Kids[1])
		if s, ok := d.store(n.Kids[1].Kids[0]); ok && d.text(s.target) == table+"["+key+"]" {
			d.replace(n, "%s.setdefault(%s, %s)", table, key, d.value(s.value))
		}
	}
	if s, ok := d.store(n); ok && s.holder.Is(parser.Call) && s.holder.Kids[0].Text == "setdefault" && len(s.holder.Kids) == 3 {
		table, key := d.text(s.holder.Kids[0].Kids[0]), d.value(s.holder.Kids[1])
		d.before(n, "if %[2]s not in %[1]s:\n    %[1]s[%[2]s] = %[3]s", table, key, d.value(s.holder.Kids[2]))
		d.replace(s.holder, "%s[%s]", table, key)
	}
}

func otherRemoval(d *draft, n *node) {
	switch {
	case n.Is(parser.Delete) && len(n.Kids) == 1 && n.Kids[0].Is(parser.Subscript) && d.isDict(n.Kids[0].Kids[0]):
		d.replace(n, "%s.pop(%s)", d.text(n.Kids[0].Kids[0]), d.value(n.Kids[0].Kids[1]))
	case n.Is(parser.ExprStmt) && n.Kids[0].Is(parser.Call) && n.Kids[0].Kids[0].Is(parser.Attribute):
		call := n.Kids[0]
		switch method, holder := call.Kids[0].Text, call.Kids[0].Kids[0]; {
		case method == "clear" && d.isMade(holder, "["):
			d.replace(n, "del %s[:]", d.text(holder))
		case method == "remove" && d.isMade(holder, "["):
			d.replace(n, "del %[1]s[%[1]s.index(%s)]", d.text(holder), d.value(call.Kids[1]))
		case method == "discard" && d.isMade(holder, "set()"):
			d.replace(n, "%s.difference_update({%s})", d.text(holder), d.value(call.Kids[1]))
		case method == "pop" && d.isDict(holder):
			d.replace(n, "if %[2]s in %[1]s:\n    del %[1]s[%[2]s]", d.text(holder), d.value(call.Kids[1]))
		}
	}
}

func byConstructor(d *draft, n *node) {
	switch {
	case n.Is(parser.List) && len(n.Kids) == 0:
		d.replace(n, "list()")
	case n.Is(parser.Dict) && len(n.Kids) == 0:
		d.replace(n, "dict()")
	}
}

func classOf(d *draft, n *node) {
	switch {
	case n.Is(parser.Call) && len(n.Kids) == 2 && d.text(n.Kids[0]) == "type" && n.Kids[1].Is(parser.Name):
		d.replace(n, "%s.__class__", d.text(n.Kids[1]))
	case n.Is(parser.Attribute) && n.Text == "__class__" && (!d.parents[n].Is(parser.Assign) || d.parents[n].Last() == n):
		d.replace(n, "type(%s)", d.text(n.Kids[0]))
	}
}

// annotate says what the value shows anyway.
func annotate(d *draft, n *node) {
	if !n.Is(parser.Assign) || len(n.Kids) != 2 || !d.mayAnnotate(n) {
		return
	}
	annotation := map[parser.Kind]string{parser.List: "list", parser.Dict: "typing.MutableMapping", parser.Lambda: "typing.Callable"}[n.Last().Kind]
	if value := n.Last(); value.Is(parser.Call) && d.definition(value.Kids[0]).Is(parser.ClassDef) {
		annotation = `typing.Optional["` + value.Kids[0].Text + `"]`
	}
	if annotation != "" {
		d.needs("import typing")
		d.replace(n, "%s: %s = %s", d.text(n.Kids[0]), annotation, d.value(n.Last()))
	}
}

// mayAnnotate rules out what an annotation would make a field of a record, and what Python refuses.
func (d *draft) mayAnnotate(n *node) bool {
	around := d.around(n)
	if around.Is(parser.ClassDef) {
		return len(kids(around.Kids[0]))+len(kids(around.Kids[1])) == 0 && n.Kids[0].Is(parser.Name)
	}
	return n.Kids[0].Is(parser.Attribute) || n.Kids[0].Is(parser.Name) && (around == nil || !has(around, parser.Global, parser.Nonlocal))
}

func annotateAny(d *draft, n *node) {
	switch {
	case n.Is(parser.Assign) && len(n.Kids) == 2 && d.mayAnnotate(n):
		d.replace(n, "%s: typing.Any = %s", d.text(n.Kids[0]), d.value(n.Last()))
	case n.Is(parser.Param) && n.Kids[0] == nil && n.Kids[1] == nil && d.around(n).Is(parser.FunctionDef):
		d.replace(n, "%s: typing.Any", d.text(n))
	default:
		return
	}
	d.needs("import typing")
}

// unannotate takes away the annotations that say nothing of an argument or of a container's items.
func unannotate(d *draft, n *node) {
	switch {
	case n.Is(parser.AnnAssign) && n.Last().Is(parser.Call) && d.mayAnnotate(n):
		d.replace(n, "%s = %s", d.text(n.Kids[0]), d.value(n.Last()))
	case n.Is(parser.FunctionDef) && n.Kids[2] != nil && (n.Kids[2].Is(parser.None) || n.Kids[3].Last().Is(parser.Return)):
		d.edit(int32(strings.LastIndex(d.Source[:n.Kids[2].Start], "->")), n.Kids[2].End, "")
	}
}

func renameReceiver(d *draft, n *node) {
	name := map[string]string{"self": "this", "cls": "klass", "ctx": "context"}[n.Text]
	if f := d.around(n); n.Is(parser.Param) && name != "" && d.around(f).Is(parser.ClassDef) && d.parents[n].Kids[0] == n && n.Kids[0] == nil {
		d.replace(n, "%s", name)
		for _, use := range d.uses(f, d.syntax.ScopeOf(f).Own(n.Text)) {
			d.replace(use, "%s", name)
		}
	}
}
