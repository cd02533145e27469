package growth

import (
	"strings"

	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// variety says that a value is a new one again and again.
type variety struct {
	what string
	// repeat is the one loop with whose turns it varies. If that is nil, it is new in each turn of what has started before born.
	repeat *Repeat
	born   int32
	// since is when a counter has started. What was in progress then gets the same numbers in each turn.
	since int32
	// inParts is set for a record, of whose parts only an identifier is known to vary.
	inParts bool
	// vague is set for a part or an argument whose name does not show it to be an identifier.
	vague bool
	// chosen is set if a client chooses it, and so may choose the same again.
	chosen bool
}

func (v *variety) isNewIn(p *Repeat) bool {
	return v != nil && (v.repeat == p || v.since <= p.start && p.start < v.born)
}

func (r *run) novelty(what string) *variety {
	if r.recalling > 0 {
		return nil
	}
	return &variety{what: what, born: r.tick()}
}

func (r *run) requestVariety() *variety {
	v := r.novelty("the request")
	if v != nil {
		v.chosen = true
	}
	return v
}

func (r *run) argumentVariety(parameter *ir.Var) *variety {
	return &variety{what: "`" + parameter.Name + "`", born: r.tick(), chosen: true, vague: !r.conventions.Identifiers.Match(parameter.Name)}
}

// counter returns the variety of a number that is counted up in c.
func (r *run) counter(c *cell) *variety {
	v := &variety{what: "a counter", born: r.tick(), since: c.born}
	if len(c.resets) > 0 {
		v.since = c.resets[len(c.resets)-1].clock
	}
	return v
}

// varietyOf returns how varied v is as a key.
func (r *run) varietyOf(v *value) *variety {
	if v.variety != nil && !v.variety.inParts {
		return v.variety
	}
	if v.callable != nil && v.self != nil {
		v = v.self
	}
	hashedByIdentity := v.callable != nil || v.is(isMade) && v.contents == nil && v.static.Kind == resolve.Instance && v.path != bytearray
	if class := v.class(); class != nil && (class.Record || r.Member(class, "__eq__").Func != nil) {
		hashedByIdentity = false
	}
	if hashedByIdentity {
		return &variety{what: "a new object", born: v.born}
	}
	return nil
}

// spelled makes v as varied as its parts.
func (r *run) spelled(v *value, parts ...*value) *value {
	for _, part := range parts {
		if v.variety == nil && part.callable == nil && (part.class() == nil || v.contents != nil) {
			v.variety = r.varietyOf(part)
		}
	}
	v.after = parts
	return v
}

// varyPart says how varied the attribute or item of o with that name is.
func (r *run) varyPart(part, o *value, name string) {
	switch {
	case !part.is(isGuess) && part.static.Kind != resolve.External:
	case part.variety == nil && o.variety == nil && o.static.Kind != resolve.External:
	case r.conventions.FewValued.Match(strings.ToLower(name)):
		part.variety = nil
	case o.variety == nil && o.static.Kind == resolve.External && r.lists.Novel.Match(o.path) && r.conventions.Identifiers.Match(name):
		part.variety = r.requestVariety()
	case o.variety == nil:
	case !o.variety.inParts && (r.frame == nil || r.frame.abroad == 0):
		whole := *o.variety
		if part.variety = o.variety; whole.vague == r.conventions.Identifiers.Match(name) {
			whole.vague, part.variety = !whole.vague, &whole
		}
	case r.conventions.Identifiers.Match(name):
		// Far from the request, most of what is taken from it are options.
		identifier := *o.variety
		identifier.inParts, identifier.what, part.variety = false, "`"+name+"`", &identifier
	}
}
