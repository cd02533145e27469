package parser

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A literal is the string literal that the lexer is in.
type literal struct {
	start                          int32
	quote                          string
	raw, bytes, formatted, tString bool
}

// atString reports whether a string literal, with any prefix, starts here.
func (l *lexer) atString() bool {
	for n := range int32(3) {
		c := l.at(l.pos + n)
		if isQuote(c) {
			switch strings.ToLower(l.source[l.pos : l.pos+n]) {
			case "", "r", "u", "b", "f", "t", "br", "rb", "fr", "rf", "tr", "rt":
				return true
			}
		}
		if !isLetter(c) {
			break
		}
	}
	return false
}

// literals reads adjacent string literals. They make one token, unless they
// have fields.
func (l *lexer) literals() {
	index := len(l.tokens)
	l.emit(tokString, l.pos)
	first := l.literal()
	end, kind, formatted := l.pos, tokString, first.formatted
	for l.skipSpace(); l.atString(); l.skipSpace() {
		next := l.literal()
		if next.bytes != first.bytes || next.tString != first.tString {
			refuse(next.start, "cannot join bytes or a t-string with another kind of string literal")
		}
		end, kind, formatted = l.pos, tokJoined, formatted || next.formatted
	}
	if len(l.tokens) > index+1 {
		kind = tokTemplateOpen
		l.tokens = append(l.tokens, token{kind: tokTemplateClose, start: end, end: end})
	}
	t := &l.tokens[index]
	t.kind, t.end, t.formatted = kind, end, formatted
}

func (l *lexer) literal() literal {
	s := literal{start: l.pos}
	for ; isLetter(l.at(l.pos)); l.pos++ {
		switch l.at(l.pos) | 0x20 {
		case 'r':
			s.raw = true
		case 'b':
			s.bytes = true
		case 'f':
			s.formatted = true
		case 't':
			s.formatted, s.tString = true, true
		}
	}
	s.quote = openingQuote(l.source[l.pos:])
	l.pos += int32(len(s.quote))
	quoted := l.quoted
	l.quoted = nil
	l.text(&s, false)
	l.pos += int32(len(s.quote))
	if l.quoted = quoted; quoted != nil {
		*quoted = append(*quoted, Span{s.start, l.pos})
	}
	return s
}

func openingQuote(text string) string {
	if len(text) >= 3 && text[1] == text[0] && text[2] == text[0] {
		return text[:3]
	}
	return text[:1]
}

// unquote returns what stands between the quotes of one literal.
func unquote(text string) string {
	for !isQuote(text[0]) {
		text = text[1:]
	}
	n := len(openingQuote(text))
	return text[n : len(text)-n]
}

// text moves to the closing quote or, in a format specification, the closing brace.
func (l *lexer) text(s *literal, inSpec bool) {
	for {
		l.pos = l.runEnd(l.pos, inString)
		switch c := l.at(l.pos); c {
		case '"', '\'':
			if strings.HasPrefix(l.source[l.pos:], s.quote) {
				return
			}
		case 0, '\n', '\r':
			if c == 0 || len(s.quote) == 1 && !inSpec {
				refuse(s.start, "unterminated string literal")
			}
		case '\\':
			l.escape(s)
			continue
		case '{', '}':
			switch {
			case !s.formatted:
			case !inSpec && l.at(l.pos+1) == c:
				l.pos++
			case c == '{':
				l.field(s)
				continue
			case inSpec:
				return
			default:
				refuse(l.pos, "a single '}' is not allowed in an f-string")
			}
		default:
			if c >= utf8.RuneSelf && s.bytes {
				refuse(l.pos, "a bytes literal can only hold ASCII characters")
			}
		}
		l.pos++
	}
}

func (l *lexer) escape(s *literal) {
	start := l.pos
	l.pos++
	switch c := l.at(l.pos); {
	case c == '{' || c == '}' || c >= utf8.RuneSelf:
	case s.raw || s.bytes && c != 'x':
		l.skipCharacter()
	case c == 'x' || c == 'u' || c == 'U':
		end := int(l.pos) + 1 + 2<<strings.IndexByte("xuU", c)
		code, err := strconv.ParseUint(l.source[l.pos+1:min(end, len(l.source))], 16, 32)
		if err != nil || code > unicode.MaxRune {
			refuse(start, `invalid \%c escape in a string literal`, c)
		}
	case c == 'N':
		l.pos++
		opened := l.accept('{')
		for l.pos = l.wordEnd(l.pos); l.accept(' ') || l.accept('-'); {
			l.pos = l.wordEnd(l.pos)
		}
		if !opened || !l.accept('}') {
			refuse(start, `invalid \N escape in a string literal`)
		}
	default:
		l.skipCharacter()
	}
}

// field reads {expression=!conversion:specification}. The fields of the
// specification follow it in the tokens, as if they were the literal's own.
func (l *lexer) field(s *literal) {
	start := l.pos
	l.open(start)
	l.pos++
	l.emit(tokFieldOpen, start)
	depth := len(l.brackets)
	for l.skipSpace(); len(l.brackets) > depth || !l.atExpressionEnd(); l.skipSpace() {
		if l.atLineEnd() {
			refuse(start, "'{' was never closed")
		}
		l.token()
	}
	l.emit(tokFieldClose, l.pos)
	if l.accept('=') {
		l.skipSpace()
	}
	if l.accept('!') {
		if !l.accept('r') && !l.accept('s') && !l.accept('a') {
			refuse(l.pos, "expected the conversion 'r', 's' or 'a'")
		}
		l.skipSpace()
	}
	if l.accept(':') {
		l.text(s, true)
	}
	if !l.accept('}') {
		refuse(l.pos, "expected '}' in an f-string")
	}
	l.close(l.pos - 1)
}

func (l *lexer) atExpressionEnd() bool {
	c := l.at(l.pos)
	return c == '}' || c == ':' || (c == '!' || c == '=') && l.at(l.pos+1) != '='
}
