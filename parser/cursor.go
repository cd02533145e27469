package parser

import "golang.org/x/text/unicode/norm"

// A cursor moves over the tokens of a file, the last of which is tokEnd.
type cursor struct {
	source string
	tokens []token
	pos    int
}

func (c *cursor) kind() tokenKind        { return c.tokens[c.pos].kind }
func (c *cursor) at(kind tokenKind) bool { return c.kind() == kind }

// atNameAnd reports whether a name is next, and then a token of the kind.
func (c *cursor) atNameAnd(kind tokenKind) bool {
	return c.at(tokName) && c.tokens[c.pos+1].kind == kind
}

// start returns where the next token starts, and end where the one before it ends.
func (c *cursor) start() int32 { return c.tokens[c.pos].start }
func (c *cursor) end() int32   { return c.tokens[c.pos-1].end }

func (c *cursor) spelling() string { return c.source[c.start():c.tokens[c.pos].end] }

// take moves over a token, and returns it as it is written.
func (c *cursor) take() string {
	t := &c.tokens[c.pos]
	c.pos++
	return c.source[t.start:t.end]
}

// open moves over the bracket or keyword that opens something, and returns where it is.
func (c *cursor) open() int32 {
	c.pos++
	return c.tokens[c.pos-1].start
}

func (c *cursor) accept(kind tokenKind) bool {
	if !c.at(kind) {
		return false
	}
	c.pos++
	return true
}

func (c *cursor) expect(kind tokenKind) {
	if !c.accept(kind) {
		c.unexpected()
	}
}

// identifier takes a name, in the NFKC form by which Python compares names.
func (c *cursor) identifier() string {
	t := &c.tokens[c.pos]
	c.expect(tokName)
	if t.beyondASCII {
		return norm.NFKC.String(c.source[t.start:t.end])
	}
	return c.source[t.start:t.end]
}

// unexpected refuses the next token.
func (c *cursor) unexpected() { c.unexpectedAt(c.pos) }

func (c *cursor) unexpectedAt(i int) {
	t := c.tokens[i]
	what := "'" + c.source[t.start:t.end] + "'"
	switch {
	case t.kind == tokNewline:
		what = "end of line"
	case t.kind == tokFieldClose:
		what = "end of f-string field"
	case t.kind == tokString || t.kind == tokJoined || t.kind == tokTemplateOpen:
		what = "string"
	case t.kind == tokWalrus && (c.tokens[i-1].kind != tokName || c.tokens[i-2].kind == tokDot):
		refuse(t.start, "only a name can be assigned with ':='")
	case t.end-t.start > 80:
		what = "name or number"
	}
	refuse(t.start, "invalid syntax: unexpected %s", what)
}
