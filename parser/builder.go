package parser

// A builder cuts Nodes from slabs.
type builder struct {
	slabs   *slabs
	nodes   []Node  // the current slab
	links   []*Node // likewise, for Kids
	pending []*Node // the children of the nodes being built

	usedNodes, usedLinks int
}

func (b *builder) leaf(kind Kind, start, end int32) *Node {
	if b.usedNodes == len(b.nodes) {
		b.nodes, b.usedNodes = b.slabs.moreNodes(), 0
	}
	node := &b.nodes[b.usedNodes]
	b.usedNodes++
	node.Kind, node.Start, node.End = kind, start, end
	return node
}

func (b *builder) node(kind Kind, start, end int32, kids ...*Node) *Node {
	node := b.leaf(kind, start, end)
	if count := len(kids); count > 0 {
		if len(b.links)-b.usedLinks < count {
			b.links, b.usedLinks = b.slabs.moreLinks(count), 0
		}
		links := b.links[b.usedLinks:][:count:count]
		b.usedLinks += count
		node.Kids = links
		copy(links, kids)
	}
	return node
}

func (b *builder) push(node *Node) { b.pending = append(b.pending, node) }

// since pops what was pushed after pending had the length mark. The result is
// good until the next push.
func (b *builder) since(mark int) []*Node {
	kids := b.pending[mark:]
	b.pending = b.pending[:mark]
	return kids
}

// seq makes a Seq that spans its items or, if there are none, is empty at offset.
func (b *builder) seq(offset int32, items ...*Node) *Node {
	if len(items) == 0 {
		return b.leaf(Seq, offset, offset)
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
