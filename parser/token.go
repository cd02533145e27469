package parser

type tokenKind uint8

const (
	tokNewline tokenKind = iota // ends a logical line; one more opens the file

	// A token from tokName to tokClose can end an operand.
	tokName
	tokDotted // a.b.c, in ASCII and without spaces
	tokNumber
	tokString   // one literal without interpolation
	tokJoined   // adjacent literals without interpolation
	tokConstant // True, False or None
	tokEllipsis
	tokTemplateClose // the end of the literals that tokTemplateOpen began
	tokClose

	tokOpen
	tokTemplateOpen // adjacent literals with interpolation; their fields follow
	tokFieldOpen
	tokFieldClose
	tokComma
	tokColon
	tokSemicolon
	tokDot
	tokEquals
	tokWalrus
	tokArrow
	tokStar
	tokDoubleStar
	tokOperator

	// The skeleton gives these kinds to names, by their place.
	tokKeywordName // the name of a keyword argument
	tokWalrusName  // the name before ":="
	tokSoftKeyword // lazy, type, match or case, where it is a keyword

	// Reserved words.
	tokAs
	tokAsync
	tokAwait
	tokClass
	tokDef
	tokElse // also elif and finally
	tokExcept
	tokFor
	tokFrom
	tokIf
	tokImport
	tokIn
	tokIs
	tokLambda
	tokNot
	tokTry // also while
	tokWith
	tokReserved // any other
)

type token struct {
	kind        tokenKind
	formatted   bool  // a string token holds an f-string or a t-string
	beyondASCII bool  // a name holds other characters, and may not be in NFKC form
	withheld    bool  // tree-sitter does not see the token, and the builder has yet to claim it
	indent      uint8 // for tokNewline, the block depth of the next line
	start       int32
	end         int32
}

func (k tokenKind) endsOperand() bool { return tokName <= k && k <= tokClose }

func (k tokenKind) reserved() bool { return k >= tokAs }

func wordKind(word string) tokenKind {
	switch word {
	case "True", "False", "None":
		return tokConstant
	case "as":
		return tokAs
	case "async":
		return tokAsync
	case "await":
		return tokAwait
	case "class":
		return tokClass
	case "def":
		return tokDef
	case "else", "elif", "finally":
		return tokElse
	case "except":
		return tokExcept
	case "for":
		return tokFor
	case "from":
		return tokFrom
	case "if":
		return tokIf
	case "import":
		return tokImport
	case "in":
		return tokIn
	case "is":
		return tokIs
	case "lambda":
		return tokLambda
	case "not":
		return tokNot
	case "try", "while":
		return tokTry
	case "with":
		return tokWith
	case "and", "assert", "break", "continue", "del", "global", "nonlocal", "or", "pass", "raise", "return", "yield":
		return tokReserved
	}
	return tokName
}
