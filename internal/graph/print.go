package graph

import (
	"fmt"
	"strings"
)

var (
	originNames = strings.Fields("made param captured loaded root fixed")
	shapeNames  = strings.Fields("object bound-method closure generator class exception frame locals attributes super sum")
	roleNames   = strings.Fields(`attribute item key hook slot cache-key part wrapped argument target running finalizer self
		capture instance-of traceback local caller grad-fn derived total referent weak-method`)
	factNames = strings.Fields(`receiver class new-class guessed callable used textual tensor has-graph detached backpropagated
		loss dirty output weakened unbound escaped named served pending empty bounded consulted shared decorates pinned guarded
		dropped`)
)

func (o *Object) String() string {
	text := fmt.Sprintf("#%d %s %s %q", o.ID, originNames[o.Origin], shapeNames[o.Shape], o.Name)
	for i, name := range factNames {
		if o.Has(1 << i) {
			text += " +" + name
		}
	}
	return text
}

func (e *Edge) String() string {
	line, _ := e.Site.Func.Module().File.Position(e.Site.Node.Start)
	text := fmt.Sprintf("line %d: (%v) %s %q (%v)", line, e.From, roleNames[e.Role], e.Label, e.To)
	for _, flag := range []struct {
		set  bool
		name string
	}{
		{e.Strength == Unknown, "unknown"}, {e.Strength == Weak, "weak"}, {e.Loaded, "loaded"}, {e.Initial, "initial"},
		{e.Hidden, "hidden"}, {e.Dead, "dead"}, {e.Settled, "settled"}, {e.While != nil, "conditional"}, {e.Handle != nil, "handle"},
	} {
		if flag.set {
			text += " " + flag.name
		}
	}
	return text
}

func (r Release) String() string {
	return fmt.Sprintf("%s %q of (%v)", strings.Fields("removes clears replaces calls")[r.Kind], r.Label, r.Holder)
}
