package parser

import "bytes"

// Long statements seldom repeat, but their parts do. So a text that is new is cut
// into an outline, in which each outermost bracket holds only a stand-in, and the
// elements of those brackets, which are cut again:
//
//	x=x(x+x,x[x:])[x,x]   is   x=x(x)[x]   with   x+x   x[x:]   and   x   x
//
// Tree-sitter says from the outline what each bracket is, and reads each element
// in the setting for that kind of bracket. Grafting the elements in place of the
// stand-ins gives the very shape that it would give for the whole text.

// A setting is the text around an element that is parsed alone.
type setting struct{ before, after string }

// settings holds the setting for the elements of each rule.
var settings = map[string]setting{
	"argument_list":            {"[x,", "]"},
	"list":                     {"[x,", "]"},
	"set":                      {"[x,", "]"},
	"tuple":                    {"[x,", "]"},
	"parenthesized_expression": {"[x,", "]"},
	"subscript":                {"x[", "]"},
	"dictionary":               {"{x:x,", "}"},
	"tuple_pattern":            {"[", "]=x"},
	"list_pattern":             {"[", "]=x"},
	"parameters":               {"def x(", "):pass"},
	"import_from_statement":    {"from x import(", ")"},
}

// An outline is a text with stand-ins for what its brackets hold.
type outline struct {
	text   []byte
	origin []int32 // for each byte of text, its offset in the whole
	holes  []hole
}

// A hole is a bracket that an outline leaves out.
type hole struct {
	standIn  int32  // its offset in the outline
	elements []Span // in the whole text
}

// assemble makes the shape of text from those of its parts, and leaves alone the
// brackets of its setting. It returns nil if a part is invalid or has no setting.
// The shape may lie in the spare capacity of room, from where it can be appended to room node by node.
func assemble(room shape, text []byte, around setting) shape {
	o := outlineOf(text, around)
	frame := known.get(o.text)
	if frame == nil {
		if frame, _ = parseShape(o.text); frame == nil {
			return nil
		}
		known.add(o.text, frame)
	}
	if len(o.holes) == 0 {
		return frame
	}
	whole := o.graft(room[len(room):], frame, 0, text)
	if whole != nil && len(text) <= longestAssembled {
		known.add(text, whole)
	}
	return whole
}

// usualOutline is room for the text of most outlines, however long the whole is.
const usualOutline = 32

func outlineOf(text []byte, around setting) outline {
	size := min(len(text), usualOutline)
	o := outline{text: make([]byte, 0, size), origin: make([]int32, 0, size)}
	for i := int32(0); int(i) < len(text); i++ {
		o.text, o.origin = append(o.text, text[i]), append(o.origin, i)
		if c := text[i]; c != '(' && c != '[' && c != '{' || int(i) < len(around.before) {
			continue
		}
		elements, standIn, end := split(text, i)
		if len(elements) == 0 {
			continue
		}
		o.holes = append(o.holes, hole{int32(len(o.text)), elements})
		for j := range len(standIn) {
			o.text, o.origin = append(o.text, standIn[j]), append(o.origin, i)
		}
		i = end - 1
	}
	return o
}

// deepestCut bounds the brackets within an element, since each level copies all below it.
const deepestCut = 8

// split returns the elements of the bracket that opens at text[open], what can
// stand in for them, and where it closes. A comprehension, a yield and a
// bracket that is nested too deeply have none.
func split(text []byte, open int32) (elements []Span, standIn string, end int32) {
	standIn = "x"
	call := open > 0 && bytes.IndexByte([]byte("x)]}"), text[open-1]) >= 0
	start, depth, lambdas := open+1, 0, 0
	for end = start; depth >= 0; end++ {
		switch c := text[end]; {
		case c == '(' || c == '[' || c == '{':
			if depth++; depth == deepestCut {
				return nil, "", 0
			}
		case c == ')' || c == ']' || c == '}':
			depth--
		case depth > 0 || c == 'x':
		case c == ',' && lambdas == 0:
			elements, start = append(elements, Span{start, end}), end+1
			if text[open] == '(' && !call {
				standIn = "x,"
			}
		case c == ':' && lambdas > 0:
			lambdas--
		case c == ':' && text[open] == '{':
			standIn = "x:x"
		case bytes.HasPrefix(text[end:], []byte("lambda")):
			lambdas++
		case bytes.HasPrefix(text[end:], []byte("for")), bytes.HasPrefix(text[end:], []byte("yield")):
			return nil, "", 0
		}
	}
	if end--; start < end {
		elements = append(elements, Span{start, end})
	}
	return elements, standIn, end
}

// graft appends node n of the outline's shape and all below it, with the elements
// of each hole in place of its stand-in. It returns nil where assemble does.
func (o *outline) graft(whole, frame shape, n int32, text []byte) shape {
	index := len(whole)
	whole = append(whole, flatNode{o.origin[frame[n].first], o.origin[frame[n].last], 0, frame[n].symbol})
	for kid := n + 1; kid < frame[n].next && whole != nil; kid = frame[kid].next {
		if len(o.holes) == 0 || frame[kid].first != o.holes[0].standIn {
			whole = o.graft(whole, frame, kid, text)
			continue
		}
		around, ok := settings[ruleNames[frame[n].symbol]]
		if !ok {
			return nil
		}
		for _, element := range o.holes[0].elements {
			if whole = appendElement(whole, text, element, around); whole == nil {
				return nil
			}
		}
		o.holes = o.holes[1:]
	}
	if whole != nil {
		whole[index].next = int32(len(whole))
	}
	return whole
}

// appendElement appends the nodes of one element of text. It returns nil if that is not one valid node.
func appendElement(whole shape, text []byte, element Span, around setting) shape {
	alone := append(make([]byte, 0, 64), around.before...)
	alone = append(append(alone, text[element.Start:element.End]...), around.after...)
	nodes := known.get(alone)
	if nodes == nil {
		nodes = assemble(whole, alone, around)
	}
	shift := element.Start - int32(len(around.before))
	for i, root := range nodes {
		if root.first+shift == element.Start && root.last+shift == element.End-1 {
			base := int32(len(whole) - i)
			for _, n := range nodes[i:root.next] {
				whole = append(whole, flatNode{n.first + shift, n.last + shift, n.next + base, n.symbol})
			}
			return whole
		}
	}
	return nil
}
