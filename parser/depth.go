package parser

// descend bounds the parser's own recursion. The caller lowers depth again.
func (p *parser) descend() {
	if p.depth++; p.depth > MaxDepth {
		refuseDepth(p.start())
	}
}

// mayBeDeep spares most files a walk of their tree. A path gains at most two nodes for each elif on it and
// each token of its last line, and a few for each block.
func mayBeDeep(tokens []token) bool {
	const most = MaxDepth / 4
	if len(tokens) < most {
		return false
	}
	elifs, longest, lineStart := 0, 0, 0
	for i := range tokens {
		if kind := tokens[i].kind; kind == tokElif {
			elifs++
		} else if kind == tokNewline {
			longest, lineStart = max(longest, i-lineStart), i
		}
	}
	return elifs+longest >= most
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
