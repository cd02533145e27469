package shape

import (
	"strings"
	"testing"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/summary"
	"unleak/internal/summary/summarytest"
)

const source = `
TABLE, OTHER = {}, {}
class Base:
    def close(self): self.step = None
class View:
    def __init__(self, rows): self.rows = rows
class Job(Base):
    def __init__(self):
        self.rows, self.cells = [], []
        TABLE.clear()
    def __del__(self): self.step = None
    def drop(self, row): self.rows.remove(row)
    def reset(self):
        self.rows.clear()
        self.step = None
    def forget(self): TABLE.pop(self)
    def view(self): return View(self.rows)
    def later(self): return lambda: self.deadline
    def grow(self, size): self.part.size = size
    def hang_up(self): self.line.close()
    def detach(self): self.part.owner = None
    def __exit__(self, *failure): pass
def remove_step(job): job.step = None
def swap(job, step): job.step = step
def empty(job): job.rows.pop()
def wipe(job: Job):
    def now(): job.cells.clear()
    return now
def once():
    job = Job()
    job.step = None
    return Job
once()
`

func names[T any](list []T, by func(T) *ir.Func) string {
	var all []string
	for _, item := range list {
		if f := by(item); f.IsBody() {
			all = append(all, "(body)")
		} else if f.Kind == ir.Def {
			all = append(all, f.Name)
		}
	}
	return strings.Join(all, " ")
}

func TestQuestions(t *testing.T) {
	engine, module := summarytest.Load(t, source)
	shapes, def := New(engine), module.Classes[2]
	job, file := shapes.Class(def), shapes.Module(module)
	funcs := func(s *Shape) string { return names(s.Funcs(), func(f *ir.Func) *ir.Func { return f }) }
	makers := func(list []Release) string { return names(list, func(r Release) *ir.Func { return r.By }) }
	for question, c := range map[string]struct{ got, want string }{
		"a field, but not too late":     {makers(job.OfFields("step")), "reset"},
		"within a field":                {makers(job.OfFields("rows")), "drop reset"},
		"fields, in order and once":     {makers(job.OfFields("step", "rows", "step")), "drop reset reset"},
		"a root, but not too early":     {makers(file.Mentioning("self").OfRoot(module.Scope.Own("TABLE"), "TABLE")), "forget"},
		"another root":                  {makers(file.OfRoot(module.Scope.Own("OTHER"), "OTHER")), ""},
		"a parameter is no root":        {makers(file.OfRoot(module.Scope.Own("empty").Bindings[0].Value().Func().Params[0], "job")), ""},
		"in a part":                     {makers(job.OfTable("owner")), "detach"},
		"not in the object itself":      {makers(job.OfTable("step")), ""},
		"not replacing in a part":       {makers(job.OfTable("size")), ""},
		"an attribute of another":       {makers(file.OfOthers("step")), "remove_step"},
		"the contents of another's":     {makers(file.OfOthers("rows")), "empty"},
		"all the contents of another's": {makers(file.OfOthers("cells")), "now"},
		"not a part as a whole":         {makers(job.OfTable("")), ""},
		"shares":                        {names(job.Shares("rows"), func(s Share) *ir.Func { return s.By }), "view"},
		"tidyings, for a base too":      {names(file.Tidyings(module.Classes[0], "step"), func(t Tidying) *ir.Func { return t.By }), "once"},
		"closers, inherited too":        {funcs(shapes.Closers(engine.Class(def))), "detach __exit__ close"},
		"removers":                      {funcs(file.Mentioning("job").Removers()), "remove_step"},
		"a mention, also in a lambda":   {funcs(job.Mentioning("deadline")), "later"},
		"a mention counts once":         {funcs(file.Mentioning("job")), "remove_step swap empty wipe now once"},
		"a call, but not in the body's": {funcs(file.Calling("Job")), "once"},
		"a call in the body":            {funcs(file.Calling("once")), "(body)"},
		"no name":                       {funcs(file.Mentioning("")), ""},
		"own contents":                  {makers(job.OfFields(graph.Items)), ""},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", question, c.got, c.want)
		}
	}
}

func TestIsBuiltOnce(t *testing.T) {
	engine, module := summarytest.Load(t, source)
	shapes := New(engine)
	ask := func(name string) string {
		return names(shapes.Module(module).Mentioning(name).OfOthers(name), func(r Release) *ir.Func { return r.By })
	}
	for _, name := range strings.Fields("rows a b c d") {
		ask(name)
	}
	before := shapes.Work
	if got := ask("rows") + ask("other"); got != "empty" || shapes.Work != before {
		t.Errorf("got %q, and the work went from %d to %d", got, before, shapes.Work)
	}
	if got := ask("step"); got != "remove_step" {
		t.Errorf("the index gives %q", got)
	}
}

func TestAsksOnlyForTheSummariesThatItNeeds(t *testing.T) {
	engine, module := summarytest.Load(t, source)
	var summarised []*ir.Func
	engine.Notable = func(_ *summary.Engine, g *graph.Graph) bool {
		summarised = append(summarised, g.Func)
		return true
	}
	users := New(engine).Module(module).Mentioning("owner")
	if len(summarised) > 0 {
		t.Errorf("narrowing has made %d summaries", len(summarised))
	}
	users.OfOthers("owner")
	if got := names(summarised, func(f *ir.Func) *ir.Func { return f }); got != "detach" {
		t.Errorf("got the summaries of %q", got)
	}
}

func TestOnlyManyQuestionsPayForAnIndex(t *testing.T) {
	engine, module := summarytest.Load(t, "def reset(job): job.step = None\n")
	shape := New(engine).Module(module)
	for i := range fewQuestions + 1 {
		if shape.Mentioning(strings.Repeat("x", i+1)); (shape.uses != nil) != (i == fewQuestions) {
			t.Errorf("after %d questions the index has %d names", i+1, len(shape.uses))
		}
	}
}
