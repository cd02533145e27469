package stores

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// containerRow reports whether a built-in container has a method of that name with a row that matches.
// Which container it is, if any, the snapshot tells.
func (x *Index) containerRow(method string, match func(*model.Call) bool) bool {
	return slices.ContainsFunc([]string{"collections.deque", "builtins.set", "builtins.dict"}, func(name string) bool {
		member := x.Models.Type(name).Member(method)
		return member != nil && slices.ContainsFunc(member.Calls, match)
	})
}

func (x *Index) addsItem(method string) bool {
	return x.containerRow(method, func(row *model.Call) bool {
		return row.Does == model.Update || row.Does == model.SetDefault ||
			slices.ContainsFunc(row.Holds, func(hold model.Hold) bool { return hold.Holder == model.Self })
	})
}

func (x *Index) givesItem(method string) bool {
	return x.containerRow(method, func(row *model.Call) bool {
		return row.Does == model.SetDefault || slices.Contains(row.Gives, model.Self+"[]")
	})
}

// givesView reports whether the method's result has the items of its container.
func (x *Index) givesView(method string) bool {
	return x.containerRow(method, func(row *model.Call) bool {
		return row.Does == model.Pairs || slices.ContainsFunc(row.Holds, func(hold model.Hold) bool { return hold.Value == model.Self+"[]" })
	})
}

func (x *Index) setsAttribute(function *resolve.Value) bool {
	return slices.ContainsFunc(function.Calls, func(row *model.Call) bool { return row.Does == model.SetAttribute })
}

// rows returns those that describe a call.
func (x *Index) rows(call ir.Op) []*model.Call {
	callee := call.Callee()
	if static := x.Expr(callee); static.Kind == resolve.External {
		return static.Calls
	}
	if callee.Is(ir.Attr) {
		if member := x.Expr(callee.Arg(0)).Type.Member(callee.Name()); member != nil {
			return member.Calls
		}
	}
	return nil
}

// mayFillFirst reports whether no row describes a call, or one says that its first argument gains something.
func (x *Index) mayFillFirst(call ir.Op) bool {
	rows := x.rows(call)
	return len(rows) == 0 || slices.ContainsFunc(rows, func(row *model.Call) bool {
		return len(row.Params) > 0 && slices.ContainsFunc(row.Holds, func(hold model.Hold) bool { return hold.Holder == row.Params[0] })
	})
}

// iterates reports whether the result of a call gives the items of its first argument.
func (x *Index) iterates(call ir.Op) bool {
	return slices.ContainsFunc(x.rows(call), func(row *model.Call) bool { return row.Does == model.Enumerate || row.Does == model.Zip })
}

// added returns the tables of a library in which a call makes a new entry, such as a figure.
func (x *Index) added(call ir.Op) (tables []string) {
	for _, row := range x.rows(call) {
		if row.Adds != nil {
			tables = append(tables, row.Adds.Via)
		}
	}
	return tables
}
