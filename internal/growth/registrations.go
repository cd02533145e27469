package growth

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// Table describes what a registration adds to.
type Table = model.Adds

// The tables of what runs in the background. Only what never ends stays in them.
var (
	tasks = &Table{
		What: "a task that never ends", Via: "running tasks", UndoneBy: []string{cancel},
		Advice: "keep the task, and cancel it once it is no longer needed",
	}
	threads = &Table{
		What: "a thread that never ends", Via: "running threads", UndoneBy: []string{"join"},
		Advice: "start the thread once, or give its loop a way to end",
	}
)

const cancel = "cancel"

// NeverEnds reports whether what is added is a task or a thread that is not seen to end.
func (a *Addition) NeverEnds() bool { return a.Table == tasks || a.Table == threads }

// IsCallback reports whether what is added is code to run: a callback in a table of the process, a task or a thread.
func (a *Addition) IsCallback() bool {
	return a.Table.Holder == "" && (a.value.callable != nil || a.run.tables[a.Table.Via] == a.holder)
}

// holderOf returns the object that a row's operand names, which may be one of the process's tables.
func (r *run) holderOf(m modelled, name, via string) *value {
	if name == model.Process {
		return r.table(via, resolve.Anything, m.op)
	}
	return r.operand(m, name).value
}

// applyHook registers a callback. A table that gives a handle takes the same one any number of times.
func (r *run) applyHook(m modelled, hold model.Hold, callback *value, at store) {
	holder := r.holderOf(m, hold.Holder, hold.Via)
	r.handOver(callback)
	// An item of what is not known may be another one each time.
	picked := slices.ContainsFunc(holder.lineage(), func(v *value) bool {
		return v.is(isGuess) && v.home != nil && v.home.isItem && !r.isNetwork(v.owner(), "")
	})
	if holder == nil || picked && !hold.PassesHolder || hold.Unproven || hold.Value == model.Rest {
		return
	}
	if hold.PassesHolder {
		r.hook(holder, callback, m)
	}
	if hold.UnlessMethod && (callback.callable == nil || callback.self != nil || callback.born <= 0) {
		return
	}
	a := &Addition{Kind: Registration, Library: m.row.Source, Table: &Table{What: "a callback", Via: hold.Via}, holder: holder, value: callback, key: callback}
	if callback.callable == nil {
		a.Table.What = "an object"
		if callback.is(isMade) {
			callback.variety = &variety{what: "a new object", born: callback.born}
		}
	}
	if hold.Handle {
		a.key, a.handle, a.Table.UndoneBy = nil, m.result, handleMethods(m.result)
	}
	r.record(a, at)
}

// handleMethods returns the methods by which a handle undoes its registration.
func handleMethods(handle *value) (names []string) {
	if handle.static.Type != nil {
		names = handle.static.Type.Releasers()
	}
	return names
}

func (r *run) applyAdds(m modelled, table *Table) {
	a := &Addition{Kind: Registration, Library: m.row.Source, Table: table, holder: r.holderOf(m, table.Holder, table.Via), value: m.result, handle: m.result}
	at := store{place: m.op, holder: r.operand(m, table.Holder).op}
	if wanted := r.Models.Type(table.HolderType); wanted != nil {
		i := slices.IndexFunc(m.args, func(arg argument) bool {
			isOne := arg.value.static.Kind == resolve.Instance && arg.value.static.Type == wanted || arg.value.class() != nil && slices.Contains(arg.value.class().Types, wanted)
			return isOne && (arg.name == "" || arg.name == table.Holder)
		})
		if i < 0 {
			return
		}
		a.holder, at.holder = m.args[i].value, m.args[i].op
	}
	if table.Key != "" {
		if a.key = r.operand(m, table.Key).value; a.key.is(isNone) {
			a.key = nil
		}
	}
	if a.holder != nil && (a.key != nil || !table.NeedsKey) && m.find(-1, table.Unless).value == nil {
		r.record(a, at)
	}
}

func (r *run) startTask(m modelled, coroutine argument) {
	if coroutine.value.is(neverEnds) {
		holder := r.table(tasks.Via, resolve.Anything, m.op)
		r.record(&Addition{Kind: Registration, Library: m.row.Source, Table: tasks, holder: holder, value: m.result, handle: m.result}, store{place: m.op})
	}
}

// startThread runs the target when the thread is made, which is near enough to its start.
func (r *run) startThread(m modelled, target *value) {
	c := call{op: m.op}
	if args := r.operand(m, "args").value; args != nil && args.contents != nil {
		c.args = args.parts
	}
	if r.inBackground(target, c) {
		holder := r.table(threads.Via, resolve.Anything, m.op)
		r.record(&Addition{Kind: Registration, Library: m.row.Source, Table: threads, holder: holder, value: m.result, handle: m.result}, store{place: m.op})
	}
}

// noteMethod looks at the name of a method without source, for what it says about its receiver.
func (r *run) noteMethod(o *value, name string, c call) {
	if r.usesTensors() && o.class() == nil && !o.hasSources() && r.conventions.NetworkMethods.Match(name) {
		o.facts |= isNetwork
	}
	if name == "eval" || name == "train" {
		r.start.setsMode = true
	}
	if r.conventions.GradientFlags.Match(strings.TrimSuffix(name, "_")) {
		flag := r.plain(c.op, isTrue)
		if len(c.args) > 0 {
			flag = c.args[0].value
		}
		r.setGradientFlag(o, flag)
	}
	if r.conventions.NoGrads.Match(name) {
		o.facts |= isFrozen
	}
	for _, arg := range c.args {
		r.handOver(arg.value)
	}
}

// handOver looks at a callback that library code is given. One that is a container's own remover counts as called.
//
//	task.add_done_callback(tasks.discard)
func (r *run) handOver(callback *value) {
	if container := callback.owner(); callback.is(isGuess) && container != nil && r.conventions.Removers.Match(callback.home.name) {
		background := r.background
		r.background = true
		r.release(container, nil)
		r.background = background
	}
}

// isMentioned reports whether one of the names is an attribute anywhere in the files of the calls that lead to the addition.
func (a *Addition) isMentioned(names []string) bool {
	// A script shows which of its own methods are never called.
	mayRun := func(u use) bool {
		return !a.IsInScript() || u.in.Module() != a.run.module || a.run.visits[u.in] != 0 || a.run.mayBeCalled(u.in, a.modules())
	}
	return slices.ContainsFunc(a.modules(), func(m *ir.Module) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.ContainsFunc(a.run.index(m).uses[name], mayRun) })
	})
}
