package parser

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A lexer cuts source into tokens, and checks literals, brackets and indentation.
type lexer struct {
	source   string
	pos      int32
	tokens   []token
	brackets []int32 // the offsets of the open brackets
	indents  []indentation
	comments *[]Span // nil unless they are wanted
	quoted   *[]Span // likewise the string literals, but for those inside another
}

// An indentation is measured with tabs of 8 columns and of 1. Python refuses a
// file whose meaning depends on which is used.
type indentation struct{ wide, narrow int }

// usualTokenSize is the bytes of source for each token in dense code.
const usualTokenSize = 6

// tokenize appends the tokens of source, the first and last of which are tokNewline.
func tokenize(source string, tokens []token, comments *[]Span) []token {
	tokens = slices.Grow(tokens, min(len(source)/usualTokenSize, MaxTokens))
	l := lexer{source: source, tokens: tokens, indents: []indentation{{}}, comments: comments}
	for l.startLine() {
		for l.skipSpace(); !l.atLineEnd(); l.skipSpace() {
			l.token()
		}
		if n := len(l.brackets); n > 0 {
			refuse(l.brackets[n-1], "%q was never closed", source[l.brackets[n-1]])
		}
	}
	return l.tokens
}

// at returns the byte at offset i, or 0 past the end. Source holds no null byte.
func (l *lexer) at(i int32) byte {
	if uint(i) < uint(len(l.source)) {
		return l.source[i]
	}
	return 0
}

// A byteClass is a set of bytes that the lexer moves over without a closer look.
type byteClass uint8

const (
	inWord    byteClass = 1 << iota // ASCII letters, digits and "_"
	inSpaces                        // the space alone
	inComment                       // all but line ends
	inString                        // what means the same in every kind of string literal
)

var byteClasses = func() (table [256]byteClass) {
	for i := range table {
		c := byte(i)
		if isLetter(c) || isDigit(c) {
			table[c] |= inWord
		}
		if c != '\n' && c != '\r' && c != 0 {
			table[c] |= inComment
			if c < utf8.RuneSelf && strings.IndexByte(`"'\{}`, c) < 0 {
				table[c] |= inString
			}
		}
	}
	table[' '] |= inSpaces
	return table
}()

// runEnd returns the end of the bytes of a class that start at i.
func (l *lexer) runEnd(i int32, class byteClass) int32 {
	source, end := l.source, uint(i)
	for end < uint(len(source)) && byteClasses[source[end]]&class != 0 {
		end++
	}
	return int32(end)
}

func (l *lexer) atLineEnd() bool {
	c := l.at(l.pos)
	return c == '\n' || c == '\r' || c == 0
}

// emit adds a token that ends at the current position.
func (l *lexer) emit(kind tokenKind, start int32) {
	if len(l.tokens) > MaxTokens {
		refuse(start, "the file has more than the limit of %d tokens", MaxTokens)
	}
	l.tokens = append(l.tokens, token{})
	t := &l.tokens[len(l.tokens)-1] // filled in place, which is faster than a copy
	t.kind, t.start, t.end = kind, start, l.pos
}

// startLine ends a logical line and moves to the next, if there is one.
func (l *lexer) startLine() bool {
	opensBlock := len(l.tokens) > 0 && l.tokens[len(l.tokens)-1].kind == tokColon
	lineEnd := l.pos
	l.emit(tokNewline, lineEnd)
	indent := l.skipBlankLines()
	if l.atLineEnd() {
		if opensBlock {
			refuse(lineEnd, "expected an indented block")
		}
		return false
	}
	top := l.indents[len(l.indents)-1]
	switch deeper := indent.wide > top.wide; {
	case deeper && !opensBlock:
		l.refuseIndent(lineEnd)
	case !deeper && opensBlock:
		refuse(l.pos, "expected an indented block")
	case deeper && indent.narrow <= top.narrow:
		refuse(l.pos, "inconsistent use of tabs and spaces in indentation")
	case deeper && len(l.indents) > MaxIndents:
		refuse(l.pos, "blocks are nested deeper than the limit of %d", MaxIndents)
	case deeper:
		l.indents = append(l.indents, indent)
	}
	for indent.wide < l.indents[len(l.indents)-1].wide {
		l.indents = l.indents[:len(l.indents)-1]
	}
	if top = l.indents[len(l.indents)-1]; indent.wide != top.wide {
		refuse(l.pos, "unindent does not match any outer indentation level")
	} else if indent != top {
		refuse(l.pos, "inconsistent use of tabs and spaces in indentation")
	}
	l.tokens[len(l.tokens)-1].indent = uint8(len(l.indents) - 1)
	return true
}

// refuseIndent blames the line before, if that is a header without its colon.
func (l *lexer) refuseIndent(lineEnd int32) {
	first, colon := len(l.tokens)-1, false
	for first > 0 && l.tokens[first-1].kind != tokNewline {
		first--
		colon = l.tokens[first].kind == tokColon && !colon
	}
	if l.tokens[first].kind.opensHeader() && !colon {
		refuse(lineEnd, "expected ':'")
	}
	refuse(l.pos, "unexpected indent")
}

// skipBlankLines moves to the next token or the end, and returns its indentation.
func (l *lexer) skipBlankLines() indentation {
	var indent, continued indentation
	for {
		switch l.at(l.pos) {
		case ' ':
			count := l.runEnd(l.pos, inSpaces) - l.pos
			indent.wide += int(count)
			indent.narrow += int(count)
			l.pos += count
			continue
		case '\t':
			indent.wide += 8 - indent.wide%8
			indent.narrow++
		case '\f':
			indent = indentation{}
		case '\n', '\r':
			indent, continued = indentation{}, indentation{}
		case '#':
			l.skipComment()
			continue
		case '\\':
			// The first backslash that is itself indented fixes the indentation.
			if continued.wide == 0 {
				continued = indentation{indent.wide, indent.wide}
			}
			l.skipContinuation()
			continue
		default:
			if continued.wide > 0 {
				return continued
			}
			return indent
		}
		l.pos++
	}
}

// skipSpace moves to the next token or the end of the logical line.
func (l *lexer) skipSpace() {
	for {
		l.pos = l.runEnd(l.pos, inSpaces)
		switch l.at(l.pos) {
		case '\t', '\f':
			l.pos++
		case '\n', '\r':
			if len(l.brackets) == 0 {
				return
			}
			l.pos++
		case '#':
			l.skipComment()
		case '\\':
			l.skipContinuation()
		default:
			return
		}
	}
}

func (l *lexer) skipComment() {
	start := l.pos
	l.pos = l.runEnd(start, inComment)
	if l.comments != nil {
		*l.comments = append(*l.comments, Span{start, l.pos})
	}
}

func (l *lexer) skipContinuation() {
	start := l.pos
	if l.pos++; !l.atLineEnd() {
		refuse(start, "unexpected character after line continuation character")
	}
	l.skipCharacter()
	if l.at(l.pos) == 0 {
		refuse(start, "unexpected end of file after line continuation character")
	}
}

// skipCharacter moves over one byte, or over both of a CRLF.
func (l *lexer) skipCharacter() {
	if l.at(l.pos) == '\r' && l.at(l.pos+1) == '\n' {
		l.pos++
	}
	if l.at(l.pos) != 0 {
		l.pos++
	}
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }

func (l *lexer) token() {
	switch c := l.at(l.pos); {
	case isLetter(c) || c >= utf8.RuneSelf:
		l.word()
	case isQuote(c):
		l.literals()
	case isDigit(c) || c == '.' && isDigit(l.at(l.pos+1)):
		l.number()
	default:
		start := l.pos
		l.emit(l.punctuation(), start)
	}
}

func (l *lexer) wordEnd(i int32) int32 { return l.runEnd(i, inWord) }

// word reads a name, a keyword, or a string literal with a prefix.
func (l *lexer) word() {
	start, end := l.pos, l.wordEnd(l.pos)
	if isQuote(l.at(end)) && l.atString() {
		l.literals()
		return
	}
	if l.pos = end; l.at(end) >= utf8.RuneSelf {
		for l.at(l.pos) >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(l.source[l.pos:])
			if !inIdentifier(r, l.pos == start) {
				refuse(l.pos, "invalid character %#U", r)
			}
			l.pos = l.wordEnd(l.pos + int32(size))
		}
		l.emit(tokName, start)
		l.tokens[len(l.tokens)-1].beyondASCII = true
		return
	}
	l.emit(wordKind(l.source[start:end]), start)
}

// inIdentifier also admits a character that Go's tables have yet to assign,
// since Python may follow a later version of Unicode.
func inIdentifier(r rune, first bool) bool {
	if unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) {
		return true
	}
	if unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue, unicode.Join_Control) || r == '\u30fb' || r == '\uff65' {
		return !first
	}
	return !unicode.In(r, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Z, unicode.Cc, unicode.Cf, unicode.Co, unicode.Noncharacter_Code_Point)
}

var (
	numberLiteral = regexp.MustCompile(strings.ReplaceAll(
		`\A(?i:0x(_?[0-9a-f])+|0o(_?[0-7])+|0b(_?[01])+|(DIGITS\.(DIGITS)?|\.DIGITS|DIGITS)(e[-+]?DIGITS)?j?)`,
		"DIGITS", `\d(_?\d)*`))
	leadingZero = regexp.MustCompile(`\A0[0_]*[1-9][\d_]*\z`)
)

func (l *lexer) number() {
	start := l.pos
	l.skipDigits()
	plain := l.source[start] != '0' || l.pos == start+1
	if l.at(l.pos) == '.' {
		l.pos++
		l.skipDigits()
	}
	if !plain || isLetter(l.at(l.pos)) {
		literal := numberLiteral.FindString(l.source[start:])
		l.pos = start + int32(len(literal))
		if leadingZero.MatchString(literal) {
			refuse(start, "leading zeros are not allowed in a decimal integer; write an octal one with 0o")
		}
		// Python still lets a keyword touch a number: 1if x else 2.
		switch l.source[l.pos:l.wordEnd(l.pos)] {
		case "", "and", "else", "for", "if", "in", "is", "not", "or":
		default:
			refuse(start, "invalid number literal")
		}
	}
	l.emit(tokNumber, start)
}

func (l *lexer) skipDigits() {
	for isDigit(l.at(l.pos)) {
		l.pos++
	}
}

func (l *lexer) accept(c byte) bool {
	if l.at(l.pos) != c {
		return false
	}
	l.pos++
	return true
}

// marks has the kind of each token of one byte that is no name or number.
var marks = [256]tokenKind{
	'(': tokParenthesis, '[': tokSquare, '{': tokBrace, ')': tokClose, ']': tokClose, '}': tokClose, ',': tokComma, ';': tokSemicolon,
	'~': tokTilde, '.': tokDot, ':': tokColon, '=': tokEquals, '*': tokStar, '/': tokSlash, '%': tokModulo, '@': tokAt, '+': tokSign,
	'-': tokSign, '<': tokComparison, '>': tokComparison, '&': tokAmpersand, '^': tokCaret, '|': tokBar,
}

func (l *lexer) punctuation() tokenKind {
	start, c := l.pos, l.at(l.pos)
	l.pos++
	switch c {
	case '(', '[', '{':
		l.open(start)
	case ')', ']', '}':
		l.close(start)
	case ',', ';', '~':
	case '.':
		if l.at(l.pos) == '.' && l.at(l.pos+1) == '.' {
			l.pos += 2
			return tokEllipsis
		}
	case ':':
		if l.accept('=') {
			return tokWalrus
		}
	case '=':
		if l.accept('=') {
			return tokComparison
		}
	default:
		return l.operator(start, c)
	}
	return marks[c]
}

// operator reads the rest of one that starts with c.
func (l *lexer) operator(start int32, c byte) tokenKind {
	kind := marks[c]
	switch {
	case c == '-' && l.accept('>'):
		return tokArrow
	case c == '!' && l.accept('='):
		return tokComparison
	case c == '<' && l.accept('>'):
		refuse(start, "'<>' is Python 2; write '!='")
	case c == '`':
		refuse(start, "backquotes are Python 2; call repr()")
	case kind == 0:
		refuse(start, "invalid character %#U", c)
	case c == '*' && l.accept(c):
		kind = tokDoubleStar
	case c == '/' && l.accept(c):
		kind = tokModulo
	case kind == tokComparison && l.accept(c):
		kind = tokShift
	}
	if l.accept('=') && kind != tokComparison {
		return tokAugment
	}
	return kind
}

func (l *lexer) open(offset int32) {
	if len(l.brackets) == MaxBrackets {
		refuse(offset, "brackets are nested deeper than the limit of %d", MaxBrackets)
	}
	l.brackets = append(l.brackets, offset)
}

var closers = [256]byte{'(': ')', '[': ']', '{': '}'}

func (l *lexer) close(offset int32) {
	c, n := l.source[offset], len(l.brackets)
	if n == 0 {
		refuse(offset, "unmatched %q", c)
	}
	if opener := l.source[l.brackets[n-1]]; c != closers[opener] {
		refuse(offset, "closing %q does not match opening %q", c, opener)
	}
	l.brackets = l.brackets[:n-1]
}
