package summary

import (
	"slices"
	"strconv"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/parser"
)

// argumentFor returns the argument at a position or under a keyword. A negative
// position or an empty keyword rules that way out.
func (w *walker) argumentFor(c call, position int, keyword string) argument {
	var spread values
	seen := 0
	for _, arg := range c.args {
		switch {
		case arg.name != "":
			if arg.name == keyword {
				return arg
			}
		case arg.keywords:
			if keyword != "" {
				spread = w.union(spread, w.pickEach(arg.values, strconv.Quote(keyword), c.node))
			}
		case position < 0:
		case arg.star:
			spread = w.union(spread, w.pickEach(arg.values, strconv.Itoa(position-seen), c.node))
			position = -1
		case seen == position:
			return arg
		default:
			seen++
		}
	}
	return argument{values: spread}
}

func (w *walker) pickEach(containers values, label string, n *parser.Node) values {
	var picked values
	for _, o := range containers {
		if o.Origin != graph.Made || len(o.Out) > 0 {
			picked = w.union(picked, w.pick(o, label, n))
		}
	}
	return picked
}

// parameter returns what the call passes for the parameter of f at index.
func (w *walker) parameter(f *lower.Func, index int, c call) argument {
	params := f.ParamNodes()
	switch param := params[index]; {
	case param.Has(parser.VarArgs):
		return w.packPositional(c, index)
	case param.Has(parser.VarKeywords):
		return w.packKeywords(c, params)
	case param.Has(parser.KeywordOnly):
		return w.argumentFor(c, -1, param.Text)
	case param.Has(parser.PositionalOnly):
		return w.argumentFor(c, index, "")
	default:
		return w.argumentFor(c, index, param.Text)
	}
}

// packPositional makes the tuple of the positional arguments after the first skip.
func (w *walker) packPositional(c call, skip int) argument {
	packed := argument{values: w.one(w.made(w.Literal(parser.Tuple), c.node))}
	position := -skip
	for _, arg := range c.args {
		switch {
		case arg.star:
			w.contain(packed.values[0], w.allItems(arg.values, c.node), graph.Item, anyItem, arg.node)
		case arg.positional():
			if position >= 0 {
				w.contain(packed.values[0], arg.values, graph.Item, strconv.Itoa(position), arg.node)
			}
			position++
		}
	}
	return packed
}

// packKeywords makes the dict of the keyword arguments that params do not name.
func (w *walker) packKeywords(c call, params []*parser.Node) argument {
	packed := argument{values: w.one(w.made(w.Literal(parser.Dict), c.node))}
	for _, arg := range c.args {
		switch {
		case arg.keywords:
			w.contain(packed.values[0], w.allItems(arg.values, c.node), graph.Item, "", arg.node)
		case arg.name != "" && !slices.ContainsFunc(params, func(p *parser.Node) bool { return p.Text == arg.name }):
			w.contain(packed.values[0], arg.values, graph.Item, strconv.Quote(arg.name), arg.node)
		}
	}
	return packed
}
