package parser

type tokenKind uint8

const (
	tokNewline tokenKind = iota // ends a logical line; one more opens the file
	tokEnd                      // follows the last line

	// A token from tokName to tokTemplateOpen is a name or a literal, and one up to tokStar can start an expression.
	tokName
	tokNumber
	tokString // one literal without interpolation
	tokJoined // adjacent literals without interpolation
	tokTrue
	tokFalse
	tokNone
	tokTemplateOpen // adjacent literals with interpolation; their fields follow
	tokEllipsis
	tokParenthesis
	tokSquare
	tokBrace
	tokAwait
	tokLambda
	tokNot
	tokSign // + or -
	tokTilde
	tokStar

	tokClose         // any closing bracket, since the lexer has matched them
	tokTemplateClose // the end of the literals that tokTemplateOpen began
	tokFieldOpen
	tokFieldClose
	tokComma
	tokColon
	tokSemicolon
	tokDot
	tokEquals
	tokAugment // += and its kin
	tokWalrus
	tokArrow
	tokDoubleStar
	tokSlash
	tokAt
	tokModulo // % or //
	tokShift
	tokAmpersand
	tokCaret
	tokBar
	tokComparison // one that is no word

	tokAnd
	tokAs
	tokAssert
	tokBreak
	tokContinue
	tokDel
	tokFrom
	tokGlobal
	tokImport
	tokIn
	tokIs
	tokNonlocal
	tokOr
	tokPass
	tokRaise
	tokReturn
	tokYield

	// The rest open a header.
	tokAsync
	tokClass
	tokDef
	tokElif
	tokElse
	tokExcept
	tokFinally
	tokFor
	tokIf
	tokTry
	tokWhile
	tokWith
)

type token struct {
	kind        tokenKind
	formatted   bool  // a string token holds an f-string or a t-string
	beyondASCII bool  // a name holds other characters, and may not be in NFKC form
	indent      uint8 // for tokNewline, the block depth of the next line
	start       int32
	end         int32
}

func (k tokenKind) isNameOrLiteral() bool  { return tokName <= k && k <= tokTemplateOpen }
func (k tokenKind) startsExpression() bool { return tokName <= k && k <= tokStar }
func (k tokenKind) opensHeader() bool      { return k >= tokAsync }

// nesting is what a token adds to the depth of brackets.
func (k tokenKind) nesting() int {
	switch k {
	case tokParenthesis, tokSquare, tokBrace, tokTemplateOpen:
		return 1
	case tokClose, tokTemplateClose:
		return -1
	default:
		return 0
	}
}

type keyword struct {
	word string
	kind tokenKind
}

// keywords has the reserved words, each at its keywordSlot.
var keywords = func() (table [256]keyword) {
	for word, kind := range map[string]tokenKind{
		"False": tokFalse, "None": tokNone, "True": tokTrue, "and": tokAnd, "as": tokAs, "assert": tokAssert, "async": tokAsync,
		"await": tokAwait, "break": tokBreak, "class": tokClass, "continue": tokContinue, "def": tokDef, "del": tokDel, "elif": tokElif,
		"else": tokElse, "except": tokExcept, "finally": tokFinally, "for": tokFor, "from": tokFrom, "global": tokGlobal, "if": tokIf,
		"import": tokImport, "in": tokIn, "is": tokIs, "lambda": tokLambda, "nonlocal": tokNonlocal, "not": tokNot, "or": tokOr,
		"pass": tokPass, "raise": tokRaise, "return": tokReturn, "try": tokTry, "while": tokWhile, "with": tokWith, "yield": tokYield,
	} {
		if table[keywordSlot(word)].word != "" {
			panic("two reserved words have the slot of " + word)
		}
		table[keywordSlot(word)] = keyword{word, kind}
	}
	return table
}()

func keywordSlot(word string) byte { return word[0]*1 + word[len(word)-1]*11 + byte(len(word)) }

func wordKind(word string) tokenKind {
	if k := &keywords[keywordSlot(word)]; k.word == word {
		return k.kind
	}
	return tokName
}
