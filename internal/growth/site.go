package growth

import (
	"cmp"
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// Site is one place on the way to a store: a call, or the store itself.
type Site struct {
	Func *ir.Func
	// Statement encloses Op. Value is what is stored, if an operation gives that.
	Statement, Op, Value ir.Op
}

// Sites returns the calls that lead from the repeat to the store, and then the store.
func (a *Addition) Sites(p *Repeat) []Site {
	f, store := a.maker()
	sites := []Site{store}
	for ; f.caller != nil && (f.born > p.start || sites[len(sites)-1].Op.Module != a.run.module); f = f.caller {
		sites = append(sites, Site{Func: f.caller.function, Statement: f.from, Op: f.call})
	}
	if a.start.registration.Func != nil && sites[len(sites)-1].Op.Module != a.run.module {
		sites = append(sites, a.start.registration)
	}
	slices.Reverse(sites)
	return sites
}

// maker returns the store, with its call. An object that registers itself in its constructor is stored where it is made.
func (a *Addition) maker() (*frame, Site) {
	f, store := a.frame, Site{a.frame.function, a.statement, a.at.place, a.at.value}
	for ; a.Kind == Registration && f.caller != nil && f.function.Name == "__init__" && f.args[0].value == a.value; f = f.caller {
		store = Site{Func: f.caller.function, Statement: f.from, Op: f.call}
	}
	return f, store
}

// Site returns the place to report: the last on the way to the store that is in the checked file. It reports
// false if neither the store nor the repeat is in the file, since the file that has them shows as much.
func (a *Addition) Site(p *Repeat) (_ Site, ok bool) {
	if a.memoizer.Module == a.run.module {
		return Site{Func: a.memoized(), Statement: a.memoizer, Op: a.memoizer}, true
	}
	sites := a.Sites(p)
	for _, site := range slices.Backward(sites) {
		if site.Op.Module == a.run.module {
			return site, site == sites[len(sites)-1] || p.Op.Module == a.run.module
		}
	}
	return Site{}, false
}

func (a *Addition) memoized() *ir.Func {
	funcs := a.run.module.Funcs
	return funcs[slices.IndexFunc(funcs, func(f *ir.Func) bool { return slices.Contains(f.Wrappers, a.memoizer) })]
}

// Holder returns the expression that names the holder, which is absent for a table of the process.
func (a *Addition) Holder() ir.Op {
	switch {
	case a.Kind == Carry:
		return a.at.place
	case a.memoizer.Present():
		return a.memoizer.Callee()
	}
	return a.at.holder
}

// Name is Holder, but for a parameter it is what the caller has passed.
func (a *Addition) Name() ir.Op {
	name := a.Holder()
	for f := a.frame; f != nil && name.Is(ir.Load) && name.Var().Bindings[0].Kind == ir.Parameter && (f.function.Class == nil || name.Var() != f.function.First()); f = f.caller {
		i := slices.IndexFunc(f.args, func(arg argument) bool { return arg.value == a.holder && (arg.op.Is(ir.Load) || arg.op.Is(ir.Attr)) })
		if i < 0 {
			break
		}
		name = f.args[i].op
	}
	return name
}

// IsCache reports whether the holder is the table of a caching decorator.
func (a *Addition) IsCache() bool { return a.memoizer.Present() }

// IsReplay reports whether the holder is an iterator that keeps the batches of a loader, to give them again.
func (a *Addition) IsReplay() bool { return a.holder.is(isReplay) }

// Made returns the operation that has made the holder, if that has been seen.
func (a *Addition) Made() ir.Op {
	if !a.holder.is(isMade) || a.IsReplay() {
		return ir.Op{}
	}
	return a.holder.op
}

// IsSet reports whether the holder of an Entry is a set.
func (a *Addition) IsSet() bool { return a.key == a.value }

// Root returns the module's or class's variable at which the holder's owners start, or else the class of the
// instance at which they do. The attributes lead from there to the holder.
func (a *Addition) Root() (variable *ir.Var, class *ir.Class, attributes []string) {
	c := a.cell
	if a.Kind != Carry {
		c = a.holder.home
	}
	var path []string
	for ; c != nil && c.owner != nil && len(path) < maxOwners; c = c.owner.home {
		if path = slices.Insert(path, 0, c.name); c.isItem {
			path = nil
		} else if owner := c.owner.class(); owner != nil && class == nil {
			class, attributes = owner.Def, slices.Clone(path)
		}
	}
	if c != nil && c.variable != nil && c.variable.Scope.Func == nil {
		return c.variable, nil, path
	}
	return nil, class, attributes
}

// Store returns the operation that makes the store, or for a cache its decorator.
func (a *Addition) Store() ir.Op {
	_, store := a.maker()
	return cmp.Or(a.memoizer, store.Op)
}

// Undoer returns the last name of the one function that takes a registration out of a table of the process, or "".
func (a *Addition) Undoer() string {
	if a.Table == nil || a.Table.Holder != model.Process {
		return ""
	}
	return model.LastName(a.run.Models.Releaser(a.Table.Via))
}
