package parser

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A builder makes Nodes from tree-sitter's flat nodes and the tokens that they
// span. In its methods, n and kid index flat, and i indexes tokens.
type builder struct {
	source string
	tokens []token
	flat   []flatNode
	pieces []piece // those not yet taken
	taken  piece   // the latest that was

	slabs   *slabs
	nodes   []Node  // the unused part of the current slab
	links   []*Node // likewise, for Kids
	pending []*Node // the children of the nodes being built
	depth   int

	generics map[*Node][]string // becomes File.generics
}

func (b *builder) module() *Node {
	// The builder's own count of depth misses dotted names and blocks. A path gains
	// at most two nodes for each piece on it, and for each byte of the last.
	longest := int32(0)
	for i := range b.pieces {
		longest = max(longest, b.tokens[b.pieces[i].end].start-b.tokens[b.pieces[i].first].start)
	}
	mayBeDeep := len(b.pieces)+int(longest) > MaxDepth/2
	for len(b.pieces) > 0 {
		b.push(b.statement())
	}
	root := b.node(Block, 0, int32(len(b.source)), b.since(0)...)
	for i := range b.tokens {
		if b.tokens[i].withheld {
			b.unexpected(int32(i))
		}
	}
	if mayBeDeep {
		checkDepth(root, 1)
	}
	return root
}

func checkDepth(n *Node, depth int) {
	if depth > MaxDepth {
		refuseDepth(n.Start)
	}
	for _, kid := range n.Kids {
		if kid != nil {
			checkDepth(kid, depth+1)
		}
	}
}

func refuseDepth(offset int32) {
	refuse(offset, "the code is nested or chained deeper than the limit of %d", MaxDepth)
}

func (b *builder) unexpected(i int32) {
	t := b.tokens[i]
	what := "'" + b.spelling(i) + "'"
	switch {
	case t.kind == tokNewline:
		what = "end of line"
	case t.kind == tokFieldClose || t.kind == tokTemplateClose:
		what = "end of f-string field"
	case t.kind == tokString || t.kind == tokJoined || t.kind == tokTemplateOpen:
		what = "string"
	case t.kind == tokKeywordName:
		t, what = b.tokens[i+1], "'='"
	case t.kind == tokWalrusName:
		t, what = b.tokens[i+1], "':='"
	case t.end-t.start > 80:
		what = "name or number"
	}
	refuse(t.start, "invalid syntax: unexpected %s", what)
}

func (b *builder) rule(n int32) string  { return ruleNames[b.flat[n].symbol] }
func (b *builder) next(n int32) int32   { return b.flat[n].next }
func (b *builder) first(n int32) int32  { return b.flat[n].first }
func (b *builder) last(n int32) int32   { return b.flat[n].last }
func (b *builder) hasKids(n int32) bool { return b.next(n) > n+1 }

// after returns the kind of the token that follows n.
func (b *builder) after(n int32) tokenKind { return b.tokens[b.last(n)+1].kind }

// lead returns the first token of n, counting the prefixes withheld before it.
func (b *builder) lead(n int32) int32 {
	i := b.first(n)
	for b.tokens[i-1].withheld && b.tokens[i-1].kind != tokAs {
		i--
	}
	return i
}

func (b *builder) spelling(i int32) string { return b.source[b.tokens[i].start:b.tokens[i].end] }

// claim reports whether token i is a withheld one of the given kind, and accounts for it.
func (b *builder) claim(i int32, kind tokenKind) bool {
	t := &b.tokens[i]
	if !t.withheld || t.kind != kind {
		return false
	}
	t.withheld = false
	return true
}

func (b *builder) node(kind Kind, start, end int32, kids ...*Node) *Node {
	if len(b.nodes) == 0 {
		b.nodes = b.slabs.moreNodes()
	}
	node := &b.nodes[0]
	b.nodes = b.nodes[1:]
	node.Kind, node.Start, node.End = kind, start, end
	if count := len(kids); count > 0 {
		if len(b.links) < count {
			b.links = b.slabs.moreLinks(count)
		}
		node.Kids, b.links = b.links[:count:count], b.links[count:]
		copy(node.Kids, kids)
	}
	return node
}

// over makes a node with the span of n.
func (b *builder) over(n int32, kind Kind, kids ...*Node) *Node {
	return b.node(kind, b.tokens[b.first(n)].start, b.tokens[b.last(n)].end, kids...)
}

func (b *builder) push(node *Node) { b.pending = append(b.pending, node) }

// since pops what was pushed after pending had the length mark. The result is
// good until the next push.
func (b *builder) since(mark int) []*Node {
	kids := b.pending[mark:]
	b.pending = b.pending[:mark]
	return kids
}

// each builds every child of n. The result is good until the next push.
func (b *builder) each(n int32, build func(*builder, int32) *Node) []*Node {
	mark := len(b.pending)
	for kid := n + 1; kid < b.next(n); kid = b.next(kid) {
		b.push(build(b, kid))
	}
	return b.since(mark)
}

// seq makes a Seq that spans its items or, if there are none, is empty at offset.
func (b *builder) seq(offset int32, items ...*Node) *Node {
	if len(items) == 0 {
		return b.node(Seq, offset, offset)
	}
	return b.node(Seq, items[0].Start, items[len(items)-1].End, items...)
}

func (n *Node) withText(text string) *Node {
	n.Text = text
	return n
}

func (n *Node) withFlags(flags Flags) *Node {
	n.Flags |= flags
	return n
}

// identifier returns token i in NFKC form, as Python compares names.
func (b *builder) identifier(i int32) string {
	if b.tokens[i].beyondASCII {
		return norm.NFKC.String(b.spelling(i))
	}
	return b.spelling(i)
}

func (b *builder) nameAt(i int32) *Node {
	return b.node(Name, b.tokens[i].start, b.tokens[i].end).withText(b.identifier(i))
}

// name builds n, which must be a plain name.
func (b *builder) name(n int32) *Node {
	if b.tokens[b.first(n)].kind != tokName || b.last(n) != b.first(n) {
		b.unexpected(b.first(n))
	}
	return b.nameAt(b.first(n))
}

// dottedName joins the tokens from first to last, as in an import.
func (b *builder) dottedName(first, last int32) string {
	var text strings.Builder
	for i := first; i <= last; i++ {
		switch kind := b.tokens[i].kind; {
		case kind != tokName && kind != tokDotted && kind != tokDot && kind != tokEllipsis:
			b.unexpected(i)
		case first == last:
			return b.identifier(i)
		}
		if b.tokens[i].kind == tokEllipsis && strings.Trim(text.String(), ".") != "" {
			b.unexpected(i)
		}
		text.WriteString(b.identifier(i))
	}
	return text.String()
}
