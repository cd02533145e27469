package parser

// A skeleton is the text that tree-sitter parses in place of the source. Each of
// its bytes knows the token that it stands for, which keeps offsets true.
//
// It spares tree-sitter work: comments, blank lines and line breaks in brackets
// are gone, a block is indented by one space, and every name, dotted name and
// literal is the name x. It also keeps to the part of the grammar that is right:
//
//	*a   **a   k=a   n := a     a            the prefix is withheld
//	type T = a   lazy import a  x=a import a likewise
//	{**a}                       {x:a}
//	f"{a}{b:{c}}"               x[(a),(b),(c),]
//	with a as b:                with[a,b]:   so too match and case
//	except A, B as e:           except[A,B,e]:
//	case A() as b if c:         with[A()or b,c]:
//	v: a    -> a                v:lambda:a   the grammar's own rule for types is not Python's
//	[T: a = b]                  [lambda:T,lambda:a,lambda:b]
//	await a                     ~a
//	a & b ^ c                   a^b&c        the grammar has their precedence backwards
//
// The builder tells these apart by their tokens. It claims each withheld token
// where Python allows one, and any that is left over is a syntax error.
type skeleton struct {
	text    []byte
	tokenAt []int32  // for each byte of text
	cuts    []uint32 // the ends of runs of top-level statements that are parsed one by one

	source    string
	tokens    []token
	frames    []frame
	statement statement
	openers   []string // the first word of the latest line at each open block depth
}

// chunkSize keeps tree-sitter's memory within the processor's cache.
const chunkSize = 1024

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

// A statement is what is known of the statement or header being written.
type statement struct {
	first     int32 // its first token, after any async
	header    bool  // a colon will end it
	bracketed bool  // it is written as a list
	pattern   bool  // it is a case clause, before any guard
	signature bool  // it is a def, before its parameters
	generic   bool  // type parameters may follow its name
}

func opensHeader(kind tokenKind) bool {
	switch kind {
	case tokAsync, tokClass, tokDef, tokElse, tokExcept, tokFor, tokIf, tokTry, tokWith:
		return true
	default:
		return false
	}
}

func (s *skeleton) write(source string, tokens []token) {
	*s = skeleton{
		text: s.text[:0], tokenAt: s.tokenAt[:0], cuts: s.cuts[:0], frames: append(s.frames[:0], frame{}),
		source: source, tokens: tokens,
	}
	for i := range int32(len(tokens)) {
		if !tokens[i].withheld {
			s.token(i)
		}
	}
	s.cuts = append(s.cuts, uint32(len(s.text)))
	s.source, s.openers = "", nil
}

func (s *skeleton) spelling(i int32) string { return s.source[s.tokens[i].start:s.tokens[i].end] }

// put writes text for token i, after a space if it would otherwise join what is before it.
func (s *skeleton) put(i int32, text string) {
	if n := len(s.text); n > 0 && joins[text[0]]&joins[s.text[n-1]] != 0 {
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
	case tokNewline:
		s.newline(i)
	case tokName:
		s.name(i, top)
	case tokDotted, tokNumber, tokString, tokJoined, tokConstant:
		s.put(i, "x")
	case tokEllipsis:
		if s.tokens[s.statement.first].kind == tokFrom {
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
	case tokSemicolon:
		s.put(i, ";")
		s.begin(i + 1)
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
	case i == st.first && kind == tokExcept:
		return "except["
	case i == st.first:
		return "with["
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

// newline is written, but is withheld too: tree-sitter skips a line end that it
// has no use for, so a statement must claim each one.
func (s *skeleton) newline(i int32) {
	if s.statement.header {
		refuse(s.tokens[i].start, "expected ':'")
	}
	decorated := i > 0 && s.spelling(s.statement.first) == "@"
	if i > 0 {
		s.put(i, "\n")
	}
	s.closeBlocks(i)
	if int(i) == len(s.tokens)-1 {
		return
	}
	t, next := &s.tokens[i], &s.tokens[i+1]
	t.withheld = true
	s.frames[0] = frame{}
	if t.indent == 0 && !decorated && next.kind != tokElse && next.kind != tokExcept {
		if n := len(s.cuts); n == 0 && len(s.text) >= chunkSize || n > 0 && len(s.text)-int(s.cuts[n-1]) >= chunkSize {
			s.cuts = append(s.cuts, uint32(len(s.text)))
		}
	}
	for range t.indent {
		s.put(i, " ")
	}
	word := s.spelling(i + 1)
	isMatch, isCase := word == "match" && s.endsInColon(i+1), word == "case" && t.indent > 0 && s.openers[t.indent-1] == "match"
	s.openers = append(s.openers, word)
	if isMatch || isCase {
		next.kind = tokSoftKeyword
		s.statement = statement{first: i + 1, header: true, bracketed: true, pattern: isCase}
		return
	}
	s.begin(i + 1)
}

// closeBlocks forgets the lines that the one after newline i is not within.
func (s *skeleton) closeBlocks(i int32) {
	next, indent := min(i+1, int32(len(s.tokens))-1), int(s.tokens[i].indent)
	for depth := indent; depth < len(s.openers); depth++ {
		if word := s.spelling(next); s.openers[depth] == "try" && (depth > indent || word != "except" && word != "finally") {
			refuse(s.tokens[next].start, "expected an except or finally clause")
		}
	}
	s.openers = s.openers[:indent]
}

func (s *skeleton) endsInColon(i int32) bool {
	for s.tokens[i+1].kind != tokNewline {
		i++
	}
	return s.tokens[i].kind == tokColon
}

// begin starts a statement at token i.
func (s *skeleton) begin(i int32) {
	t := &s.tokens[i]
	if t.kind == tokAsync {
		i++
	}
	kind := s.tokens[i].kind
	s.statement = statement{
		first: i, header: opensHeader(kind), bracketed: kind == tokWith || kind == tokExcept,
		signature: kind == tokDef, generic: kind == tokDef || kind == tokClass,
	}
	if t.kind != tokName {
		return
	}
	switch word, next := s.spelling(i), s.tokens[i+1].kind; {
	case word == "type" && next == tokName:
		t.kind, t.withheld, s.statement.generic = tokSoftKeyword, true, true
	case word == "lazy" && (next == tokImport || next == tokFrom):
		t.kind, t.withheld, s.statement.first = tokSoftKeyword, true, i+1
	case (word == "print" || word == "exec") && (tokName <= next && next <= tokConstant || next == tokTemplateOpen):
		refuse(t.start, "the %s statement is Python 2; call %[1]s(...)", word)
	}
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
	case text == "[" && st.generic && i == st.first+2:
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
	case colon && outermost && s.statement.header:
		if s.statement.bracketed {
			text = "]:"
		}
		s.begin(i + 1)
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
