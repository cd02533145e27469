package parser

var kindNames = [...]string{
	Invalid: "Invalid", Block: "Block", Seq: "Seq", FunctionDef: "FunctionDef", ClassDef: "ClassDef",
	Param: "Param", Return: "Return", Delete: "Delete", Assign: "Assign", AugAssign: "AugAssign",
	AnnAssign: "AnnAssign", TypeAlias: "TypeAlias", For: "For", While: "While", If: "If", With: "With",
	WithItem: "WithItem", Match: "Match", Case: "Case", Raise: "Raise", Try: "Try", Handler: "Handler",
	Assert: "Assert", Import: "Import", ImportFrom: "ImportFrom", Alias: "Alias", Global: "Global",
	Nonlocal: "Nonlocal", ExprStmt: "ExprStmt", Pass: "Pass", Break: "Break", Continue: "Continue",
	Name: "Name", Attribute: "Attribute", Subscript: "Subscript", Slice: "Slice", Call: "Call",
	Keyword: "Keyword", Starred: "Starred", DoubleStarred: "DoubleStarred", Lambda: "Lambda",
	IfExp: "IfExp", NamedExpr: "NamedExpr", BoolOp: "BoolOp", BinOp: "BinOp", UnaryOp: "UnaryOp",
	Compare: "Compare", Await: "Await", Yield: "Yield", YieldFrom: "YieldFrom", Tuple: "Tuple",
	List: "List", Set: "Set", Dict: "Dict", Pair: "Pair", ListComp: "ListComp", SetComp: "SetComp",
	DictComp: "DictComp", Generator: "Generator", Clause: "Clause", String: "String", Number: "Number",
	True: "True", False: "False", None: "None", Ellipsis: "Ellipsis",
}

// String returns the name of the constant.
func (k Kind) String() string { return kindNames[k] }
