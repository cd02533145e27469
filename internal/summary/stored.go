package summary

import (
	"errors"
	"slices"

	"unleak/internal/query"
	"unleak/internal/resolve"
)

// This file puts summaries into the Store, and gets them back.

func (e *Engine) writer() *codec {
	return &codec{Codec: resolve.Codec{Resolver: e.Resolver}, project: e.project}
}

// reader has a Resolver of its own, since the question that leads to a stored value does not read all that is in it.
func (e *Engine) reader(data []byte) *codec {
	resolver := e.Resolver.Fork()
	return &codec{resolve.Codec{Codec: query.Codec{Data: data, Reading: true}, Resolver: &resolver, Store: e.Store}, e.project}
}

// question spells a key out for the Store.
func (e *Engine) question(k key) []byte {
	c := e.writer()
	c.key(&k)
	return c.Data
}

// readsKey traces the function's code and the signatures of what it is specialised for.
func (e *Engine) readsKey(k key) {
	e.ReadsBody(k.f)
	for _, s := range k.sown() {
		if e.ReadsFunc(s.function); s.class != nil {
			e.Class(s.class)
		}
	}
}

// Recompute makes the summary for a stored question, unless that names what is no longer there.
func (e *Engine) Recompute(question []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ := cause.(error); !errors.Is(err, resolve.ErrGone) {
				panic(cause)
			}
		}
	}()
	var k key
	e.reader(question).key(&k)
	e.Fork(e.ctx).summary(k)
}

// recall returns the summary of an earlier run if it stands, and else nil.
func (e *Engine) recall(k key) *Summary {
	if e.Store == nil || e.Store.IsNew() {
		return nil
	}
	id := query.Key(e.question(k))
	value, stands := e.Store.Recall(id)
	if !stands {
		return nil
	}
	s, c := &Summary{key: k, id: id}, e.reader(value)
	c.effects(s)
	c.places(s)
	e.mention(s)
	return e.publish(s)
}

// recallQuiet tells from the start of a stored summary that it is quiet, without reading the files that the rest refers to.
func (e *Engine) recallQuiet(k key) bool {
	if e.Store == nil || e.Store.IsNew() {
		return false
	}
	id, s := query.Key(e.question(k)), Summary{}
	value, stands := e.Store.Recall(id)
	if stands {
		e.reader(value).head(&s)
	}
	if s.quiet {
		s.id = id
		e.use(&s)
	}
	return s.quiet
}

func (e *Engine) calleeOf(s *Summary, i int32) (callee key) {
	if s.calleeQuestions == nil {
		return s.callees[i]
	}
	e.reader([]byte(s.calleeQuestions[i])).key(&callee)
	return callee
}

// mention works out what a caller reads of other definitions by looking at the summary.
func (e *Engine) mention(s *Summary) {
	r := e.Resolver.Fork()
	r.ReadsFunc(s.f)
	for i := range s.objects {
		o := &s.objects[i]
		r.ReadsValue(o.value)
		r.ReadsVar(o.variable)
		r.ReadsFunc(o.function)
		r.ReadsFunc(o.decorated)
	}
	for _, n := range s.needs {
		if r.ReadsFunc(n.taken); n.after != nil {
			r.Class(n.after)
		}
	}
	for _, t := range s.Tidyings {
		r.Class(t.Class)
	}
	s.mentions = r.Trace.Since(0)
}

// complete gives the summaries of a component what they share, and returns the function that stores them.
// Their callees that are still open are of the component.
func (e *Engine) complete(component []*node, open map[key]*node) (keep func()) {
	var unread []string
	for _, n := range component {
		unread = append(unread, n.engine.Unread()...)
	}
	slices.Sort(unread)
	unread = slices.Compact(unread)
	for _, n := range component {
		n.summary.unread = unread
	}
	if e.Store == nil {
		return func() {}
	}
	var results []*query.Result
	var traces []*query.Trace
	var uses []query.Use
	for _, n := range component {
		results, traces = append(results, n.engine.result(n.summary)), append(traces, &n.engine.Trace)
		for _, callee := range n.callees {
			if open[callee] == nil {
				uses = append(uses, query.Use{Key: e.published(callee).id})
			}
		}
	}
	return func() { e.Store.Keep(results, traces, uses) }
}

func (e *Engine) result(s *Summary) *query.Result {
	question, c := e.question(s.key), e.writer()
	s.id = query.Key(question)
	e.mention(s)
	c.effects(s)
	hash := query.Key(c.Data)
	stored := *s
	stored.calleeQuestions = make([]string, len(s.callees))
	for _, at := range s.sites {
		if at.callee != absent && stored.calleeQuestions[at.callee] == "" {
			stored.calleeQuestions[at.callee] = string(e.question(s.callees[at.callee]))
		}
	}
	c.places(&stored)
	return &query.Result{Key: s.id, Question: question, Value: slices.Clone(c.Data), Hash: hash}
}
