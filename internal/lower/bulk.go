package lower

import (
	"math"
	"slices"
	"strconv"

	"unleak/parser"
)

// bulkItems is the length from which plain data is costly.
const bulkItems = 100_000

// isBulk reports whether n spells out that it makes much data, as `[0] * 10**6`,
// `bytes(1 << 20)` and `[i for i in range(10**6)]` do.
func isBulk(n *parser.Node) bool { return !calls(n, "range") && length(n) >= bulkItems }

// length returns the number of items that the source gives n, or 0.
func length(n *parser.Node) float64 {
	switch {
	case n.Kind == parser.String, n.Kind == parser.List, n.Kind == parser.Tuple:
		return 1
	case n.Kind == parser.BinOp && n.Text == "*":
		if items := length(n.Kids[1]); items > 0 {
			return number(n.Kids[0]) * items
		}
		return length(n.Kids[0]) * number(n.Kids[1])
	case n.Kind == parser.ListComp, n.Kind == parser.SetComp, n.Kind == parser.DictComp:
		if clause := n.Kids[1]; len(clause.Kids) == 2 {
			return length(clause.Kids[1]) * max(1, length(n.Kids[0]))
		}
	case calls(n, "range", "bytes"):
		return number(n.Kids[1])
	case calls(n, "list", "tuple", "set"):
		return length(n.Kids[1])
	}
	return 0
}

// calls reports whether n passes one argument to a function with one of the names.
func calls(n *parser.Node, names ...string) bool {
	return n.Kind == parser.Call && len(n.Kids) == 2 && n.Kids[0].Kind == parser.Name && slices.Contains(names, n.Kids[0].Text)
}

// number returns the value of a constant such as `10 * 2**20`, or 0.
func number(n *parser.Node) float64 {
	switch {
	case n.Kind == parser.Number:
		value, _ := strconv.ParseInt(n.Text, 0, 64)
		return float64(value)
	case n.Kind != parser.BinOp:
	case n.Text == "*":
		return number(n.Kids[0]) * number(n.Kids[1])
	case n.Text == "**":
		return math.Pow(number(n.Kids[0]), number(n.Kids[1]))
	case n.Text == "<<":
		return number(n.Kids[0]) * math.Exp2(number(n.Kids[1]))
	}
	return 0
}
