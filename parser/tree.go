// Package parser turns the bytes of a Python file into a syntax tree.
package parser

// Kind says what a Node is, and so what its Text and Kids mean.
type Kind uint8

// Each comment lists the node's Kids in order. A child marked "?" is nil when
// absent but keeps its position, and "..." is any number of children.
// Parentheses, comments and type parameter lists leave no node.
const (
	Invalid Kind = iota

	Block // statement...
	Seq   // a plain list of decorators, parameters, arguments, items or handlers

	FunctionDef // Seq of decorators, Seq of Param, return annotation?, Block, Name; Text is the name
	ClassDef    // Seq of decorators, Seq of arguments, nil, Block, Name; Text is the name
	Param       // annotation?, default?; Text is the name
	Return      // value?
	Delete      // target...
	Assign      // target..., value
	AugAssign   // target, value; Text is the operator without "="
	AnnAssign   // target, annotation, value?
	TypeAlias   // Name, value
	For         // target, iterable, Block, else Block?
	While       // test, Block, else Block?
	If          // test, Block, else Block?; an elif is a Block that holds one If
	With        // Seq of WithItem, Block
	WithItem    // value, target?
	Match       // subject, Case...
	Case        // Seq of the Names that the pattern binds, Seq of the expressions it reads, guard?, Block
	Raise       // exception?, cause?
	Try         // Block, Seq of Handler, else Block?, finally Block?
	Handler     // type?, Name?, Block
	Assert      // test, message?
	Import      // Alias...
	ImportFrom  // Alias...; Text is the module with its leading dots
	Alias       // the Name after "as"?; Text is the dotted name, or "*"
	Global      // Name...
	Nonlocal    // Name...
	ExprStmt    // value
	Pass
	Break
	Continue

	Name          // Text is the identifier, in NFKC form
	Attribute     // object; Text is the attribute
	Subscript     // object, index
	Slice         // lower?, upper?, step?
	Call          // callee, argument... (expressions, Starred, DoubleStarred and Keyword, in source order)
	Keyword       // value; Text is the keyword
	Starred       // value
	DoubleStarred // value
	Lambda        // nil, Seq of Param, nil, body expression
	IfExp         // test, value if true, value if false
	NamedExpr     // Name, value
	BoolOp        // left, right; Text is "and" or "or"
	BinOp         // left, right; Text is the operator
	UnaryOp       // operand; Text is the operator, "not" included
	Compare       // operand...; Text is the first operator, such as "is not"
	Await         // value
	Yield         // value?
	YieldFrom     // value
	Tuple         // element...
	List          // element...
	Set           // element...
	Dict          // (Pair or DoubleStarred)...
	Pair          // key, value
	ListComp      // element, Clause...
	SetComp       // element, Clause...
	DictComp      // Pair or DoubleStarred, Clause...
	Generator     // element, Clause...
	Clause        // target, iterable, condition...
	String        // interpolated expression...; Text is what stands between the quotes of a single literal without interpolation, escapes left as written
	Number        // Text is the literal
	True
	False
	None
	Ellipsis
)

// Flags qualify a Node.
type Flags uint8

// The flags, each with the kinds that can carry it.
const (
	Async          Flags = 1 << iota // FunctionDef, For, With, Clause
	PositionalOnly                   // Param
	KeywordOnly                      // Param
	VarArgs                          // Param: *args
	VarKeywords                      // Param: **kwargs
	Parenthesized                    // an expression in parentheses that its span leaves out
	Formatted                        // String: an f-string or a t-string
)

// Node is one statement, expression or part of one. Start and End are byte
// offsets into File.Source. As in Python's ast module, a decorated definition
// starts at its keyword, a decorator is its expression without the "@", and a
// tuple or generator includes its own parentheses. A tree is never changed
// after Parse returns it.
type Node struct {
	Kind       Kind
	Flags      Flags
	Start, End int32
	Text       string
	Kids       []*Node
}

// Has reports whether n carries any of the flags.
func (n *Node) Has(flags Flags) bool { return n.Flags&flags != 0 }

// Is reports whether n is present and of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Last returns the last child of n.
func (n *Node) Last() *Node { return n.Kids[len(n.Kids)-1] }

// Walk calls visit on n and, wherever visit returns true, on the nodes below.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, kid := range n.Kids {
		kid.Walk(visit)
	}
}
