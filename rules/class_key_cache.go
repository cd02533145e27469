package rules

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/retention"
)

// A class that is made at run time never leaves a long-lived table that has it as a key.
//
//	_SIZES[type(value)] = size
func init() {
	register(&Rule{
		Code: "ULK002", Name: "class-key-cache",
		Summary: "A long-lived cache is strongly keyed by a class",
		rank:    50,
		search: func(s *retention.Search) []*retention.Chain {
			return where(s.Rooted(), isKeyedByClass)
		},
		weigh: func(c *retention.Chain) bool {
			if isRegistration(c) {
				c.Suspect(classesChosen)
			}
			return !isGuardedByMembership(c) && c.Stays()
		},
		explain: func(c *retention.Chain, f *finding.Finding) {
			f.Message, f.Label = name(c.Origin())+" keeps alive every class that it is keyed by", name(c.Subject)+" is a strong key"
		},
	})
}

var (
	classesChosen = retention.Doubt{ID: "classes-chosen", Sentence: "callers choose the classes, and none is seen to be made at run time"}
)

func isKeyedByClass(c *retention.Chain) bool {
	switch class := c.Subject; {
	case !class.Has(graph.IsClass) || c.Key() == nil:
		return false
	case class.Has(graph.NewClass):
		return c.IsCache() // a set that only collects new classes is a registry
	default:
		return !isNamedInSource(class)
	}
}

// isNamedInSource recognises a class that a callee has picked, and `type(Point())`.
func isNamedInSource(class *graph.Object) bool {
	if class.Origin == graph.Loaded {
		return class.Parent.Origin == graph.Made && class.Parent.Value.Class != nil
	}
	return class.Site.Inner != nil
}

// isRegistration reports whether callers hand over a class to have it listed, as plug-ins do.
// That matters only once a class that is made at run time gets there.
//
//	def register(kind, handler): _HANDLERS[kind] = handler
func isRegistration(c *retention.Chain) bool {
	class, key := c.Subject, c.Key()
	if class.Has(graph.NewClass) || key.Role != graph.Key {
		return false
	}
	onlyWritten := class.Origin != graph.Loaded && !key.From.Has(graph.Consulted)
	namedSo := c.Engine.Models.Conventions.Registrars.Match(c.Graph.Func.Name) && !class.Base().Has(graph.Receiver)
	return onlyWritten || namedSo
}

// isGuardedByMembership reports whether the key is stored only if something long-lived has it already.
//
//	if cls not in _SCALARS: return None
//	_SIZES[cls] = size
func isGuardedByMembership(c *retention.Chain) (guarded bool) {
	site := c.Store.Site.Innermost()
	key := site.Op.Arg(1) // of `table[key]` and of `table.add(key)`
	if v := key.Var(); v != nil && len(v.Bindings) > 1 {
		return false
	}
	tests := func(test ir.Op, operator string) bool {
		return test.Name() == operator && test.Arg(0).Source().String() == key.Source().String() && holdsForGood(c, test.Arg(1))
	}
	site.Func.Code().Walk(func(n ir.Op) bool {
		if !site.Op.Within(n) {
			return false
		}
		inside := slices.Contains([]ir.Code{ir.If, ir.While, ir.Choose, ir.And}, n.Code()) && site.Op.Within(n.Arg(1)) && tests(n.Arg(0), "in")
		after := n.Any(func(before ir.Op) bool {
			return before.Is(ir.If) && before.Index < site.Op.Index && !site.Op.Within(before.Arg(1)) && leaves(before.Arg(1)) && tests(before.Arg(0), "not in")
		})
		guarded = guarded || inside || after
		return true
	})
	return guarded
}

func leaves(block ir.Op) bool {
	return slices.Contains([]ir.Code{ir.Return, ir.Raise, ir.Continue}, block.Last().Code())
}

// holdsForGood recognises classes that are spelled out, and a long-lived container that is not weak.
func holdsForGood(c *retention.Chain, n ir.Op) bool {
	if slices.Contains([]ir.Code{ir.Tuple, ir.List, ir.Set}, n.Code()) {
		return !n.Any(func(item ir.Op) bool { return !c.Engine.Expr(item).Fixed() })
	}
	table := c.Engine.Expr(n)
	return table.Var != nil && table.Is(model.Container) && !table.Is(model.WeakKeys)
}
