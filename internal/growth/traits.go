package growth

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// traits is what a look at a function's own operations shows.
type traits struct {
	// loops is set for a loop that may be long, stores for a store into what may outlast the call, and delegates
	// for a call that may do that: of a registrar, or with a tensor on one of the module's objects.
	loops, stores, delegates bool
}

func (r *run) traitsOf(f *ir.Func, tensors bool) (t traits) {
	store := func(holder ir.Op) {
		if lasts, global := r.outlastsCall(holder, f, tensors); lasts {
			// What is stored may get its graph in a callee.
			t.stores, t.delegates = true, t.delegates || global && tensors
		}
	}
	assign := func(place, value ir.Op) {
		if tensors && place.Is(ir.Attr) && mentions(value, place.Name()) || place.Is(ir.Item) && !place.Arg(1).IsConstant() {
			store(place)
		}
	}
	own(f, func(n ir.Op) {
		switch n.Code() {
		case ir.For, ir.Clause, ir.While:
			t.loops = t.loops || r.looksLong(n)
		case ir.Closure:
			t.stores = t.stores || slices.ContainsFunc(n.Func().Decorators(), func(d ir.Op) bool { return r.Models.MayAdd(d.Callee().Name()) })
		case ir.Call:
			callee := n.Arg(0).Source()
			t.delegates = t.delegates || tensors && n.Len() > 1 && callee.Is(ir.Attr) && r.isOwnInstance(callee.Arg(0).Var()) || isRoute(callee)
			switch name := callee.ImportedName(); name {
			case "append", "appendleft", "add", "extend", "setdefault", "insert":
				if callee.Is(ir.Attr) {
					store(callee.Arg(0))
				}
			case "update":
				if entry := n.Arg(1).Source(); callee.Is(ir.Attr) && entry.Is(ir.Dict) && entry.Arg(0).Is(ir.Pair) && !entry.Arg(0).Arg(0).IsConstant() {
					store(callee.Arg(0))
				}
			case "setattr":
				t.stores = t.stores || tensors && f.Class != nil && !isSetUp(f) && n.Arg(2).Is(ir.Text) && mentions(n.Last(), n.Arg(2).Name())
			default:
				t.stores = t.stores || r.Models.MayAdd(name) && (f.Class == nil || !strings.HasPrefix(name, "Q"))
				t.delegates = t.delegates || slices.ContainsFunc(r.Models.Registrars(name), func(e *model.Entry) bool { return len(e.Imports) == 0 || r.isCalled(e, nil, "") })
				t.loops = t.loops || name == resolve.Backward && tensors && f.Name != name
			}
		case ir.Augment:
			if (n.Name() == "+" || n.Name() == "|" && n.Arg(1).Display() != ir.Absent) && !n.Arg(1).IsConstant() {
				store(n.Arg(0))
			}
		case ir.Declare:
			assign(n.Arg(0), n.Arg(2))
		case ir.Assign:
			for _, place := range n.Args(0) {
				switch {
				case place.Index+int32(place.Size()) == n.Index+int32(n.Size()): // the value
				case place.Is(ir.Tuple):
					for _, part := range place.Args(0) {
						assign(part, n.Last())
					}
				default:
					assign(place, n.Last())
				}
			}
		}
	})
	return t
}

// mentions reports whether a value is computed from an attribute of that name.
func mentions(value ir.Op, attribute string) bool {
	return value.Source().Contains(func(part ir.Op) bool { return part.Is(ir.Attr) && part.Name() == attribute })
}

// outlastsCall reports whether a holder in f may be there in the next call too, and whether it is in one of the module's variables.
func (r *run) outlastsCall(holder ir.Op, f *ir.Func, tensors bool) (lasts, global bool) {
	name := ""
	for range maxOwners {
		switch holder = holder.Source(); holder.Code() {
		case ir.Attr:
			name, holder = holder.Name(), holder.Arg(0)
		case ir.Item:
			holder = holder.Arg(0)
		}
	}
	switch v := holder.Var(); {
	case v == nil:
		return false, false
	case v.Scope.Func == nil:
		return v.Bindings[0].Kind != ir.Imported, true
	case f.Class != nil && v == f.First():
		return name != "" && (!isSetUp(f) && (tensors || r.MadeAtImport(r.Class(f.Class))) || f.Class.Scope.Own(name) != nil), false
	default:
		return v.Bindings[0].Kind == ir.Parameter && v.Bindings[0].Value().Display() != ir.Absent, false
	}
}

// storesBelow reports whether a method calls another of its class that stores.
func (r *run) storesBelow(f *ir.Func, tensors bool) (stores bool) {
	own(f, func(n ir.Op) {
		if callee := n.Callee(); !stores && n.Is(ir.Call) && callee.Is(ir.Attr) && callee.Arg(0).Var() == f.First() {
			helper := r.helper(callee)
			stores = helper != nil && r.traitsOf(helper, tensors).stores
		}
	})
	return stores
}

// helper returns the function of the file, or the receiver's own method, that a callee names, or nil.
func (r *run) helper(callee ir.Op) *ir.Func {
	v := callee.Var()
	if callee.Is(ir.Attr) && callee.Arg(0).Is(ir.Load) {
		if receiver := callee.Arg(0).Var(); receiver.Scope.Func != nil && receiver.Scope.Func.Class != nil && receiver.Scope.Func.First() == receiver {
			v = receiver.Scope.Func.Class.Scope.Find(callee.Key())
		}
	}
	if v == nil || v.Bindings[0].Kind != ir.Defined || callee.Module != r.module {
		return nil
	}
	return v.Bindings[0].Value().Func()
}

// isOwnInstance reports whether v, which may be nil, is a module's variable with an instance of one of the file's classes.
func (r *run) isOwnInstance(v *ir.Var) bool {
	if v == nil || v.Scope.Func != nil || v.Bindings[0].Kind != ir.Assigned {
		return false
	}
	class := v.Bindings[0].Value().Callee().Var()
	return class != nil && class.Bindings[0].Value().Is(ir.Body)
}
