package specimen_test

import (
	"fmt"
	"strings"
	"testing"

	"unleak/internal/finding"
	"unleak/internal/specimen"
)

// byDefault stands for a warning or an error.
const byDefault specimen.Report = "default"

// strongest returns how the program's most severe finding is reported.
func strongest(t *testing.T, program string) specimen.Report {
	t.Helper()
	report := specimen.Missed
	for _, f := range check(t, write(t, program)) {
		if f.Severity > finding.Note {
			return byDefault
		}
		report = specimen.AsNote
	}
	return report
}

// An instance on a cycle is reported by default exactly when the module lets go
// of it, which Python shows by collecting it.
func TestFateOfInstances(t *testing.T) {
	const class = `import weakref
class Job:
    def __init__(self):
        self.callback = self.run
        watch(self)
    def run(self): pass
class Owner:
    def __init__(self, job): self.job = job
`
	const watcher = "import weakref\nrefs = []\ndef watch(job): refs.append(weakref.ref(job))\ndef scenario(): return refs[0]\n"
	python := specimen.StartPython(t)
	for _, use := range []string{
		"Job()",
		"ref = weakref.ref(Job())",
		"job = Job()\njob = Job()",
		"job = None\njob = Job()",
		"a, b = Job(), Job()\ndel a, b",
		"job = Job()\nother = job\ndel job",
		"job = Job()\nfor job in range(3): pass",
		"job = Job()\nif job:\n    del job",
		"job = Job()\ntry:\n    job.run()\nexcept OSError:\n    job = None",
		"job = Job()\ndef reset():\n    global job\n    job = None\nreset()",
		"jobs = [Job() for _ in range(3)]",
		"jobs = [Job() for _ in range(3)]\ndel jobs",
		"jobs = [Job() for _ in range(3)]\njobs.clear()",
		"jobs = {'a': Job()}\ndel jobs['a']",
		"run = Job().run",
		"job = Job()\nrun = job.run\ndel job",
		"job = Job()\nrun = job.run\ndel job, run",
		"job = Job()\ntable = {'a': (1, job)}\ndel job",
		"job = Job()\ntable = {'a': (1, job)}\ndel job, table",
		"owner = Owner(Job())",
		"owner = Owner(Job())\ndel owner",
		"class Settings:\n    job = Job()",
		"_job = None\ndef get():\n    global _job\n    if _job is None:\n        _job = Job()\n    return _job\njob = get()\ndel job",
	} {
		seen := python.Observe(t, write(t, watcher+class+use+"\n"))
		want := map[specimen.Outcome]specimen.Report{specimen.UntilGC: byDefault, specimen.Forever: specimen.AsNote}[seen.Outcome]
		if got := strongest(t, strings.Replace(class, "watch(self)", "pass", 1)+use+"\n"); got != want {
			t.Errorf("%q: got %s, but Python says %+v", use, got, seen)
		}
	}
}

func TestOrdinaryModuleLevel(t *testing.T) {
	var bindings strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&bindings, "try:\n    f%d = library.f%[1]d\nexcept AttributeError:\n    pass\n", i)
	}
	const handler = "class Handler:\n    def run(self, *args): pass\ntable = {}\n"
	for name, program := range map[string]string{
		"classes of the source in a table": "table = {}\nclass A: pass\nfor c in (A, int):\n    table[c] = 1\ndel c\n",
		"new classes by name":              "table = {}\nfor name in 'ab':\n    table[name] = type(name, (), {})\n",
		"new classes that are exported":    "table = {}\nfor name in 'ab':\n    c = globals()[name] = type(name, (), {})\n    table[c] = name\n",
		"methods by name":                  handler + "for name in 'ab':\n    handler = Handler()\n    table[name] = handler.run\n",
		"a signal's one handler":           handler + "import signal\nhandler = Handler()\nsignal.signal(2, handler.run)\ndel handler\n",
		"an exception in a variable":       "try:\n    import fast\nexcept ImportError as error:\n    failure = error\n",
		"a graph that is kept once":        "import torch\noutputs = []\noutputs.append(torch.nn.Linear(2, 2)(torch.ones(2)))\n",
		"more than the limit on work":      bindings.String(),
	} {
		if got := strongest(t, program); got != specimen.Missed {
			t.Errorf("%s: got a finding: %s", name, got)
		}
	}
}

func TestClosureWithoutData(t *testing.T) {
	const function = "def main():\n    def fib(n):\n        return n if n < 2 else fib(n - 1) + fib(n - 2)\n    return fib(9)\n"
	for use, want := range map[string]specimen.Report{
		"if __name__ == '__main__':\n    main()\n": specimen.AsNote,
		"def other():\n    main()\n":               specimen.Missed,
	} {
		if got := strongest(t, function+use); got != want {
			t.Errorf("%q: got %s, want %s", use, got, want)
		}
	}
}

func TestLargeValuesAreCostly(t *testing.T) {
	const program = "class Job:\n    def __init__(self, n):\n        self.data = %s\n        self.get = lambda: self.data\njob = Job(1)\n"
	for want, values := range map[specimen.Report][]string{
		byDefault:       {"'x' * 1024 * 1024", "10**6 * [0]", "bytes(8 * 2**20)", "{i: i for i in range(10**5)}", "[[0] * 1000 for _ in range(1000)]"},
		specimen.AsNote: {"[0] * n", "'x' * 80", "1024 * 1024", "[i for i in range(10**6) if i < n]", "list(range(10**6, 10**6 + 2))"},
	} {
		for _, value := range values {
			if got := strongest(t, fmt.Sprintf(program, value)); got != want {
				t.Errorf("%s: got %s, want %s", value, got, want)
			}
		}
	}
}

// A callback that a script registers for an object of its own is reported by
// default only if such objects pile up.
func TestRegistrationsOfAScript(t *testing.T) {
	const start = `import atexit
from torch import nn
class Probe:
    def __init__(self): self.buffer = bytearray(9)
    def save(self, *args): pass
class Step:
    def run(self): pass
model, kept, hooks = nn.Sequential(nn.Linear(2, 2)), [], []
`
	for use, shown := range map[string]bool{
		"for batch in batches:\n    model[0].register_forward_hook(Probe().save)":                                   true,
		"for _ in range(9):\n    for layer in model:\n        layer.register_forward_hook(Probe().save)":            true,
		"while True:\n    hooks.append(Step().run)":                                                                 true,
		"for layer in model:\n    layer.register_forward_hook(Probe().save)":                                        false,
		"for _ in range(9):\n    kept.append(model.register_forward_hook(Probe().save))\nfor h in kept: h.remove()": false,
		"for _ in range(9):\n    step = Step()\n    kept.append(step)\n    hooks.append(step.run)":                  false,
		"for name in 'abc':\n    hooks.append(Step().run)":                                                          false,
		"probe = Probe()\natexit.register(probe.save)":                                                              false,
	} {
		if got := strongest(t, start+use+"\n"); (got == byDefault) != shown {
			t.Errorf("%q: got %s", use, got)
		}
	}
}
