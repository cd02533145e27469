package parser

// A piece is a simple statement, a decorator, or a header up to its colon.
type piece struct {
	first, end int32 // its first token, and the colon, semicolon or line end after it
	from, to   int32 // its place in the skeleton's text
	shape      shape // of that text
	root       int32 // its node in the flat tree
	indent     uint8 // its block depth, even if it shares a line with its header
}

// A statement is what is known of the piece being written.
type statement struct {
	piece
	keyword   int32  // its first token after any async or lazy
	header    bool   // a colon will end it
	bracketed bool   // it is written as a list
	pattern   bool   // it is a case clause, before any guard
	signature bool   // it is a def, before its parameters
	generic   bool   // type parameters may follow its name
	closer    string // what to write at its end
}

func opensHeader(kind tokenKind) bool {
	switch kind {
	case tokAsync, tokClass, tokDef, tokElse, tokExcept, tokFor, tokIf, tokTry, tokWith:
		return true
	default:
		return false
	}
}

// line writes the pieces of the logical line that starts at token i, and returns its end.
func (s *skeleton) line(i int32) int32 {
	indent := s.tokens[i-1].indent
	for {
		s.statement = statement{piece: piece{first: i, from: int32(len(s.text)), indent: indent}, keyword: i}
		s.frames[0] = frame{}
		for i = s.begin(i); !s.endsAt(i); i++ {
			if !s.tokens[i].withheld {
				s.token(i)
			}
		}
		s.finish(i)
		if s.statement.header {
			indent++
		}
		if s.tokens[i].kind != tokNewline {
			i++
		}
		if s.tokens[i].kind == tokNewline {
			return i
		}
	}
}

func (s *skeleton) endsAt(i int32) bool {
	kind := s.tokens[i].kind
	return kind == tokNewline ||
		len(s.frames) == 1 && (kind == tokSemicolon || kind == tokColon && s.statement.header && s.frames[0].lambdas == 0)
}

func (s *skeleton) finish(i int32) {
	st, t := &s.statement, s.tokens[i]
	switch {
	case st.header && t.kind != tokColon:
		refuse(t.start, "expected ':'")
	case int(st.from) == len(s.text), st.closer != "" && t.kind == tokSemicolon:
		refuse(t.start, "invalid syntax: the statement is incomplete")
	}
	s.put(i, st.closer)
	st.end, st.to = i, int32(len(s.text))
	s.pieces = append(s.pieces, st.piece)
}

// begin reads the words that open a piece, and returns the first token that is
// still to be written.
func (s *skeleton) begin(i int32) int32 {
	st, t := &s.statement, &s.tokens[i]
	word, startsLine := s.spelling(i), s.tokens[i-1].kind == tokNewline
	if startsLine {
		isMatch := word == "match" && s.endsInColon(i)
		if s.inMatch[st.indent+1] = isMatch; isMatch || word == "case" && s.inMatch[st.indent] {
			t.kind, st.pattern = tokSoftKeyword, !isMatch
		}
	}
	st.header = opensHeader(t.kind) || t.kind == tokSoftKeyword
	if st.header || word == "@" {
		if !startsLine {
			refuse(t.start, "invalid syntax: '%s' must start a line", word)
		}
		return s.beginHeader(i)
	}
	switch next := s.tokens[i+1].kind; {
	case word == "type" && next == tokName:
		t.kind, t.withheld, st.generic = tokSoftKeyword, true, true
	case word == "lazy" && (next == tokImport || next == tokFrom):
		t.kind, t.withheld, st.keyword = tokSoftKeyword, true, i+1
	case (word == "print" || word == "exec") && (tokName <= next && next <= tokConstant || next == tokTemplateOpen):
		refuse(t.start, "the %s statement is Python 2; call %[1]s(...)", word)
	}
	return i
}

func (s *skeleton) beginHeader(i int32) int32 {
	st := &s.statement
	if s.tokens[i].kind == tokAsync {
		st.keyword++
		if kind := s.tokens[i+1].kind; kind != tokDef && kind != tokFor && kind != tokWith {
			refuse(s.tokens[i+1].start, "expected def, for or with after async")
		}
	}
	word := s.spelling(st.keyword)
	st.closer = ":pass"
	switch word {
	case "def", "class":
		st.signature, st.generic = word == "def", true
	case "if", "elif", "while", "@":
		word = "if"
	case "with", "except", "match", "case":
		word, st.closer, st.bracketed = "[", "]", true
	case "else", "try", "finally":
		if s.tokens[i+1].kind != tokColon {
			refuse(s.tokens[i+1].start, "expected ':'")
		}
		word, st.closer = "pass", ""
	}
	s.put(i, word)
	return st.keyword + 1
}

func (s *skeleton) endsInColon(i int32) bool {
	for s.tokens[i+1].kind != tokNewline {
		i++
	}
	return s.tokens[i].kind == tokColon
}
