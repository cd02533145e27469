package parser

import "slices"

// A skeleton is the text that tree-sitter parses in place of the source. Each of
// its bytes knows the token that it stands for, which keeps offsets true.
//
// It is cut into pieces, one for each simple statement, decorator or header.
// Comments and spaces are gone, and every name, dotted name and literal is the
// name x, so pieces are short and most have been seen before. It also keeps to
// the part of the grammar that is right:
//
//	*a   **a   k=a   n := a     a             the prefix is withheld
//	type T = a   lazy import a  x=a  import a likewise
//	{**a}                       {x:a}
//	f"{a}{b:{c}}"               x[(a),(b),(c),]
//	elif a:   while a:   @a     if a:pass
//	else:   try:   finally:     pass
//	with a as b:                [a,b]         so too except and match
//	case A() as b if c:         [A()or b,c]
//	v: a    -> a                v:lambda:a    the grammar's own rule for types is not Python's
//	[T: a = b]                  [lambda:T,lambda:a,lambda:b]
//	await a                     ~a
//	a & b ^ c                   a^b&c         the grammar has their precedence backwards
//
// The builder tells these apart by their tokens. It claims each withheld token
// where Python allows one, and any that is left over is a syntax error.
type skeleton struct {
	text    []byte
	tokenAt []int32 // for each byte of text
	pieces  []piece

	source    string
	tokens    []token
	frames    []frame
	statement statement
	inMatch   [MaxIndents + 2]bool // whether the block at each depth holds case clauses
}

// A frame is an open bracket, or the line outside all brackets.
type frame struct {
	role    role
	lambdas int // how many lambdas have yet to reach their colon
}

type role uint8

const (
	rolePlain role = iota
	roleParentheses
	roleBraces
	roleParameters
	roleTypeParameters
)

func (s *skeleton) write(source string, tokens []token) {
	usualSize := len(tokens) * 3 / 2
	*s = skeleton{
		text: slices.Grow(s.text[:0], usualSize), tokenAt: slices.Grow(s.tokenAt[:0], usualSize), pieces: s.pieces[:0],
		frames: append(s.frames[:0], frame{}), source: source, tokens: tokens,
	}
	for i := int32(1); int(i) < len(tokens); {
		i = s.line(i) + 1
	}
	s.source = ""
}

func (s *skeleton) spelling(i int32) string { return s.source[s.tokens[i].start:s.tokens[i].end] }

// put writes text for token i, after a space if it would otherwise join what is before it.
func (s *skeleton) put(i int32, text string) {
	if n := len(s.text); n > int(s.statement.from) && text != "" && joins[text[0]]&joins[s.text[n-1]] != 0 {
		s.text, s.tokenAt = append(s.text, ' '), append(s.tokenAt, i)
	}
	for j := range len(text) {
		s.text, s.tokenAt = append(s.text, text[j]), append(s.tokenAt, i)
	}
}

// joins has one bit for the bytes of words and another for those of operators.
var joins = func() (table [256]uint8) {
	for c := 'a'; c <= 'z'; c++ {
		table[c] = 1
	}
	for _, c := range "+-*/%&|^@<>=!:." {
		table[c] = 2
	}
	return table
}()

func (s *skeleton) token(i int32) {
	top := &s.frames[len(s.frames)-1]
	switch s.tokens[i].kind {
	case tokName:
		s.name(i, top)
	case tokDotted, tokNumber, tokString, tokJoined, tokConstant:
		s.put(i, "x")
	case tokEllipsis:
		if s.tokens[s.statement.keyword].kind == tokFrom {
			s.put(i, ".")
		} else {
			s.put(i, "x")
		}
	case tokTemplateOpen:
		s.put(i, "x[")
	case tokTemplateClose:
		s.put(i, "]")
	case tokFieldOpen:
		s.frames = append(s.frames, frame{})
		s.put(i, "(")
	case tokFieldClose:
		s.frames = s.frames[:len(s.frames)-1]
		s.put(i, "),")
	case tokOpen:
		s.open(i)
	case tokClose:
		s.frames = s.frames[:len(s.frames)-1]
		s.put(i, s.spelling(i))
	case tokComma, tokEquals, tokColon:
		s.separator(i, top)
	case tokStar, tokDoubleStar:
		s.star(i, top)
	case tokLambda:
		top.lambdas++
		s.put(i, "lambda")
	default:
		s.put(i, s.standIn(i))
	}
}

func (s *skeleton) standIn(i int32) string {
	text, st := s.spelling(i), &s.statement
	switch kind := s.tokens[i].kind; {
	case text == "&":
		return "^"
	case text == "^":
		return "&"
	case kind == tokAwait:
		return "~"
	case kind == tokArrow:
		return "->lambda:"
	case kind == tokWalrus:
		refuse(s.tokens[i].start, "only a name can be assigned with ':='")
	case !st.bracketed:
	case kind == tokAs && st.pattern:
		return "or"
	case kind == tokAs:
		s.tokens[i].withheld = true // it must be claimed, since a comma is valid in more places
		return ","
	case kind == tokIf && st.pattern && len(s.frames) == 1:
		st.pattern = false
		return ","
	}
	return text
}

func (s *skeleton) name(i int32, top *frame) {
	t, next := &s.tokens[i], &s.tokens[i+1]
	switch {
	case next.kind == tokWalrus:
		t.kind, t.withheld, next.withheld = tokWalrusName, true, true
	case next.kind == tokEquals && top.role == roleParentheses && top.lambdas == 0:
		t.kind, t.withheld, next.withheld = tokKeywordName, true, true
	default:
		s.put(i, "x")
	}
}

func (s *skeleton) open(i int32) {
	text, st, role := s.spelling(i), &s.statement, rolePlain
	switch {
	case text == "{":
		role = roleBraces
	case text == "[" && st.generic && i == st.keyword+2:
		text, role = "[lambda:", roleTypeParameters
	case text == "(" && st.signature && len(s.frames) == 1:
		role, st.signature = roleParameters, false
	case text == "(":
		role = roleParentheses
	}
	s.frames = append(s.frames, frame{role: role})
	s.put(i, text)
}

func (s *skeleton) separator(i int32, top *frame) {
	colon, outermost := s.tokens[i].kind == tokColon, len(s.frames) == 1
	text := s.spelling(i)
	switch {
	case top.lambdas > 0:
		if colon {
			top.lambdas--
		}
	case top.role == roleTypeParameters && s.tokens[i+1].kind != tokClose:
		text = ",lambda:"
	case colon && (outermost || top.role == roleParameters):
		text = ":lambda:"
	}
	s.put(i, text)
}

func (s *skeleton) star(i int32, top *frame) {
	switch before := s.tokens[i-1].kind; {
	case before.endsOperand() || before == tokImport || s.tokens[i+1].kind == tokComma:
		s.put(i, s.spelling(i))
	case s.tokens[i].kind == tokDoubleStar && top.role == roleBraces && top.lambdas == 0:
		s.put(i, "x:")
	default:
		s.tokens[i].withheld = true
	}
}
