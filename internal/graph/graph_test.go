package graph

import (
	"testing"

	"unleak/internal/model"
	"unleak/internal/resolve"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSortsOfObject(t *testing.T) {
	isCallback, isSubject, isDeclared, incomplete := (*Object).IsCallback, (*Object).IsSubject, (*Object).IsDeclaredCallback, (*Object).Incomplete
	to := func(role Role) []*Edge { return []*Edge{{Role: role, To: &Object{}}} }
	callable := &resolve.Value{Kind: resolve.Instance, Type: must(model.Load(nil)).Principal(model.Callback)}
	for name, c := range map[string]struct {
		is      func(*Object) bool
		yes, no Object
	}{
		"a function that is made once is no callback": {isCallback, Object{Shape: Closure}, Object{Shape: Closure, Origin: Fixed}},
		"a generator is no wrapper":                   {isCallback, Object{Out: to(Wrapped)}, Object{Shape: Generator, Out: to(Wrapped)}},
		"a class that lasts is no subject":            {isSubject, Object{Facts: IsClass}, Object{Facts: IsClass, Origin: Fixed}},
		"a frame is a subject":                        {isSubject, Object{Shape: Frame, Value: resolve.Anything}, Object{Value: resolve.Anything}},
		"only an argument is declared a callback":     {isDeclared, Object{Origin: Param, Value: callable}, Object{Origin: Captured, Value: callable}},
		"a __dict__ needs its object":                 {incomplete, Object{Shape: Attributes}, Object{Shape: Attributes, Out: to(Referent)}},
		"a bound method needs its object":             {incomplete, Object{Shape: BoundMethod}, Object{Shape: BoundMethod, Out: to(Self)}},
		"super() needs its object":                    {incomplete, Object{Shape: Super}, Object{Shape: Super, Out: to(Self)}},
	} {
		if yes, no := c.is(&c.yes), c.is(&c.no); !yes || no {
			t.Errorf("%s: got %v and %v", name, yes, no)
		}
	}
}

func TestLoopIsOptionalOnlyUnderACondition(t *testing.T) {
	for outer, want := range map[*Branch]bool{nil: false, {Loop: true}: false, {}: true} {
		if loop := (&Branch{Parent: outer, Loop: true}); loop.IsOptional() != want {
			t.Errorf("within %+v: got %v", outer, !want)
		}
	}
}
