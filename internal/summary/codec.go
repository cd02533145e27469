package summary

import (
	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/query"
	"unleak/internal/resolve"
)

// codec writes or reads a summary, as query.Codec does a number.
type codec struct {
	resolve.Codec
	project *project
}

func number[T ~uint8 | ~uint16 | ~int16 | ~int32 | ~uint32 | ~int](c *codec, numbers ...*T) {
	for _, n := range numbers {
		query.Number(&c.Codec.Codec, n)
	}
}

func list[T any](c *codec, items *[]T, each func(*T)) { query.List(&c.Codec.Codec, items, each) }

func (c *codec) key(k *key) {
	c.Func(&k.f)
	specialised := k.specialisation != nil
	if c.Bool(&specialised); !specialised {
		return
	}
	var s specialisation
	if !c.Reading {
		s = *k.specialisation
	}
	c.Hash(&s.known)
	c.Hash(&s.set)
	c.Bool(&s.whole, &s.verdict)
	for i := range s.seeds {
		seed := &s.seeds[i]
		c.input(&seed.input)
		c.Class(&seed.class)
		c.Type(&seed.library)
		c.Func(&seed.function)
	}
	*k = c.project.keyOf(k.f, s)
}

func (c *codec) input(in *input) {
	c.Var(&in.variable)
	c.String(&in.attribute)
}

func (c *codec) head(s *Summary) {
	c.Bool(&s.recursive, &s.quiet)
	list(c, &s.unread, c.String)
}

// effects handles all that a caller's walk reads of the summary. It has no position in it.
func (c *codec) effects(s *Summary) {
	c.head(s)
	list(c, &s.objects, c.object)
	list(c, &s.edges, c.edge)
	list(c, &s.returns, func(i *index) { number(c, i) })
	list(c, &s.releases, c.release)
	list(c, &s.overwrites, c.release)
	list(c, &s.paramFacts, func(facts *graph.Fact) { number(c, facts) })
	list(c, &s.needs, func(n *need) {
		c.input(&n.input)
		c.String(&n.method)
		c.Func(&n.taken)
		c.Class(&n.after)
	})
	list(c, &s.Tidyings, func(t *Tidying) {
		c.Class(&t.Class)
		c.String(&t.Attribute)
		c.Bool(&t.Inside)
	})
	// A caller's sites have indexes into these.
	list(c, &s.sites, func(*site) {})
	number(c, &s.Omits)
	tests := s.tested != 0
	if c.Bool(&tests); tests {
		c.Hash(&s.tested)
	}
}

// places handles the rest, which has indexes of the function's operations.
func (c *codec) places(s *Summary) {
	for i := range s.sites {
		at := &s.sites[i]
		if number(c, &at.statement, &at.op, &at.value, &at.callee); at.callee != absent {
			number(c, &at.inner)
		}
	}
	list(c, &s.calleeQuestions, c.String)
	list(c, &s.reported, func(r *store) {
		number(c, &r.at)
		c.String(&r.label)
	})
}

func (c *codec) object(o *object) {
	c.Value(&o.value)
	c.String(&o.name)
	c.Var(&o.variable)
	hasCode := o.code != noCode
	if c.Bool(&hasCode); c.Reading {
		if o.code = noCode; hasCode {
			o.code = &code{}
		}
	}
	if hasCode {
		c.Func(&o.function)
		c.Func(&o.decorated)
		c.method(&o.method)
		number(c, &o.ordinal)
	}
	number(c, &o.facts)
	number(c, &o.maker)
	number(c, &o.parent)
	number(c, &o.origin)
	number(c, &o.shape)
}

func (c *codec) method(method **model.Member) {
	present := *method != nil
	if c.Bool(&present); !present {
		return
	}
	var named model.Member
	if !c.Reading {
		named = **method
	}
	c.Type(&named.Owner)
	switch c.String(&named.Name); {
	case !c.Reading:
	case named.Owner != nil:
		*method = named.Owner.Member(named.Name)
	case named.Name == binding.Name:
		*method = binding
	default:
		*method = constructing
	}
}

func (c *codec) edge(e *edge) {
	c.String(&e.label)
	c.String(&e.library)
	number(c, &e.from, &e.to, &e.while, &e.handle)
	number(c, &e.role)
	number(c, &e.strength)
	number(c, &e.conditions)
	number(c, &e.ending)
	number(c, &e.side, &e.otherSides)
	c.Bool(&e.initial, &e.hidden, &e.ambiguous, &e.settled)
}

func (c *codec) release(r *release) {
	c.String((*string)(&r.path))
	c.String(&r.label)
	number(c, &r.base)
	number(c, &r.kind)
}
