package fix_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"unleak/internal/analysis"
	"unleak/internal/finding"
	"unleak/internal/fix"
	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/internal/specimen"
	"unleak/internal/summary"
	"unleak/parser"
	"unleak/rules"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// leaking returns the project's leaking specimens and this package's own.
func leaking() []specimen.Specimen {
	all := slices.Concat(must(specimen.List("../../testdata/specimens")), must(specimen.List("testdata/specimens")))
	return slices.DeleteFunc(all, func(s specimen.Specimen) bool { return !s.Leaks() })
}

// plans returns the fixes of the file's most severe finding, the first of them if there are several.
func plans(path string) []fix.Fix {
	fixes, _ := plansAndSubject(path)
	return fixes
}

func plansAndSubject(path string) (fixes []fix.Fix, isClass bool) {
	loader := resolve.NewLoader(nil)
	module := must(loader.Load(path)).Module
	p := worstPlanner{fresh: func() *fix.Planner {
		return fix.NewPlanner(module, func() *parser.File { return loader.Parse(module) }, fix.Options{})
	}}
	rules.Check(summary.New(resolve.New(loader, must(model.Load(nil)))), module, &p)
	return p.fixes, p.isClass
}

// worstPlanner keeps the fixes of the most severe finding on a marked line.
type worstPlanner struct {
	fresh   func() *fix.Planner
	worst   finding.Finding
	fixes   []fix.Fix
	isClass bool
}

func (p *worstPlanner) wants(found *finding.Finding) bool {
	marked := strings.HasSuffix(strings.TrimSpace(found.Location.Lines[0]), "# leak")
	return marked && (p.fixes == nil || found.Severity > p.worst.Severity || found.Location.Start == p.worst.Location.Start)
}

func (p *worstPlanner) Add(found *finding.Finding, chain *retention.Chain) {
	if p.wants(found) {
		p.fixes, p.worst, p.isClass = p.fresh().Plan(found.Code, chain), *found, chain.Subject.Has(graph.IsClass)
	}
}

func (p *worstPlanner) AddGrowth(found *finding.Finding, g *rules.Growth, engine *summary.Engine) {
	if p.wants(found) {
		p.fixes, p.worst, p.isClass = p.fresh().PlanGrowth(g, engine), *found, false
	}
}

// apply puts what the fix needs in front of the source, which is enough to run it.
func apply(source string, f fix.Fix) string {
	for _, e := range slices.Backward(f.Edits) {
		source = source[:e.Start] + e.Text + source[e.End:]
	}
	return strings.Join(append(slices.Clone(f.Imports), f.Definition+source), "\n")
}

func write(t *testing.T, path, source string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// garbled matches the marks of a wrong format string or a missing name.
var garbled = regexp.MustCompile("%!|``|^$")

func TestEveryFindingHasASuggestion(t *testing.T) {
	analyzer := must(analysis.New(analysis.Project{}))
	seen := map[string]bool{rules.Unchecked.Code: true, rules.UnusedSuppression.Code: true}
	for _, s := range leaking() {
		for _, file := range s.Files {
			for _, f := range analyzer.Check(file) {
				seen[f.Code] = true
				if len(f.Suggestions) == 0 {
					t.Errorf("%s: no suggestion for %s %s", s, f.Code, f.Message)
				}
				for _, suggestion := range f.Suggestions {
					if (suggestion.Level == finding.Advice) != (suggestion.Edits == nil) || (suggestion.Level == finding.Unsafe) != (suggestion.Caveat != "") {
						t.Errorf("%s: the level does not go with the edits and the caveat: %+v", s, suggestion)
					}
					if garbled.MatchString(suggestion.Title) {
						t.Errorf("%s: garbled title %q", s, suggestion.Title)
					}
				}
			}
		}
	}
	for _, rule := range rules.All() {
		if !seen[rule.Code] {
			t.Errorf("no specimen has a finding of %s", rule.Code)
		}
	}
}

// shown names a specimen for each form.
var shown = map[string]string{
	"bind-on-call":         "bound-method-attr/strategy_alias",
	"cache-on-instance":    "method-cache/lru_cache_method",
	"cached-property":      "method-cache/property_over_cache",
	"call-if-alive":        "global-registry/long_lived_publisher",
	"capture-detached":     "tensor-hook/activation_captures_itself",
	"clear-cell":           "recursive-closure/mutual",
	"clear-local":          "exception-cycle/saved_in_local",
	"close-figure":         "repeated-registration/figure_for_each_chart",
	"discard-when-done":    "growing-container/finished_tasks",
	"copy-fields":          "autograd-ctx/owner_keeps_result",
	"delete-patch":         "bound-method-attr/patch_then_restore",
	"detach":               "graph-accumulation/validation_total",
	"keep-message":         "exception-cycle/errors_collected_on_self",
	"locals-without-owner": "frame-cycle/locals_on_self",
	"pass-resource":        "finalizer/lambda_captures_self",
	"save-for-backward":    "fixable/two_tensors_and_a_saved_one",
	"save-packed":          "autograd-ctx/two_outputs_on_ctx",
	"weak-class-set":       "class-key-cache/warned_once_set",
	"static-method":        "fixable/method_without_self",
	"save-several":         "fixable/assigned_together",
	"weak-default":         "fixable/default_argument",
	"weak-partial":         "fixable/partial_copied",
	"unbound-hook":         "fixable/hook_on_itself",
	"unbound-table":        "bound-method-attr/dispatch_dict",
	"weak-attribute":       "weak-container/value_holds_key",
	"weak-cache-key":       "class-key-cache/type_of_instance",
	"weak-callback":        "fixable/copied_and_unregistered",
	"weak-closure":         "closure-cycle/patched_member",
	"weak-context-owner":   "autograd-ctx/owner_keeps_result",
	"weak-key-table":       "class-key-cache/class_argument",
	"weak-keys":            "class-key-cache/module_dict",
	"weak-method":          "dead-weakref/dead_on_arrival",
	"weak-method-value":    "fixable/method_under_weak_key",
	"weak-set":             "fixable/instance_set",
	"weak-values":          "global-registry/removed_only_in_del",
}

func TestShownText(t *testing.T) {
	analyzer := must(analysis.New(analysis.Project{}))
	var out strings.Builder
	for _, s := range leaking() {
		if !slices.Contains(slices.Collect(maps.Values(shown)), s.String()) {
			continue
		}
		fmt.Fprintf(&out, "## %s\n", s)
		worst := slices.MaxFunc(analyzer.Check(s.Files[0]), func(a, b finding.Finding) int { return int(a.Severity) - int(b.Severity) })
		for _, suggestion := range worst.Suggestions {
			fmt.Fprintln(&out, suggestion.Title)
			for _, line := range suggestion.Before {
				fmt.Fprintln(&out, "-"+line)
			}
			for _, line := range suggestion.After {
				fmt.Fprintln(&out, "+"+line)
			}
		}
	}
	const golden = "testdata/shown.golden"
	if *update {
		write(t, golden, out.String())
	}
	if want := string(must(os.ReadFile(golden))); out.String() != want {
		t.Errorf("the suggestions differ from %s; -update rewrites it. Got:\n%s", golden, &out)
	}
}

// Every fix with code is run, and the specimen's own assertions with it.
func TestFixesFreeTheObject(t *testing.T) {
	python := specimen.StartPython(t)
	offered := map[string]bool{}
	for _, s := range leaking() {
		if s.Family == "fixable" || s.Family == "several" {
			t.Run(s.String(), func(t *testing.T) { python.Verify(t, s) })
		}
		if s.Family == "several" {
			continue // freed only by all its fixes together
		}
		for i, file := range s.Files {
			fixes, isClass := plansAndSubject(file)
			for _, f := range fixes {
				if f.Form == "" {
					continue
				}
				if shown[f.Form] == "" {
					t.Errorf("no specimen shows the form %s", f.Form)
				}
				offered[f.Form] = offered[f.Form] || shown[f.Form] == s.String()
				t.Run(s.String()+"/"+f.Form, func(t *testing.T) {
					files, fixed := copyOf(t, s), apply(string(must(os.ReadFile(file))), f)
					write(t, files[i], fixed)
					seen := python.Observe(t, files...)
					// A class is in a cycle with itself.
					class := isClass && s.Outcome == specimen.Forever && seen.Outcome == specimen.UntilGC
					if seen.Outcome != specimen.Freed && !class {
						t.Errorf("got %+v from:\n%s", seen, fixed)
					}
				})
			}
		}
	}
	for form, name := range shown {
		if !offered[form] {
			t.Errorf("%s is not offered for %s", form, name)
		}
	}
}

func copyOf(t *testing.T, s specimen.Specimen) (files []string) {
	t.Helper()
	from, to := filepath.Dir(s.Files[0]), t.TempDir()
	for _, file := range s.Files {
		path := filepath.Join(to, must(filepath.Rel(from, file)))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		files = append(files, write(t, path, string(must(os.ReadFile(file)))))
	}
	return files
}

// A file with tabs and CRLF gets the same fix, with tabs and CRLF.
func TestEditsFollowTheLayout(t *testing.T) {
	restyle := strings.NewReplacer("    ", "\t", "\n", "\r\n").Replace
	for _, s := range leaking() {
		if !slices.Contains(slices.Collect(maps.Values(shown)), s.String()) && s.Family != "fixable" {
			continue
		}
		source := string(must(os.ReadFile(s.Files[0])))
		plain, styled := plans(s.Files[0]), plans(write(t, filepath.Join(t.TempDir(), "styled.py"), restyle(source)))
		if len(plain) != len(styled) {
			t.Errorf("%s: %d fixes, but %d with tabs and CRLF", s, len(plain), len(styled))
			continue
		}
		for i := range plain {
			want, got := restyle(apply(source, fix.Fix{Edits: plain[i].Edits})), apply(restyle(source), fix.Fix{Edits: styled[i].Edits})
			if got != want {
				t.Errorf("%s: got %q, want %q", s, got, want)
			}
		}
	}
}

func TestPageHasTheHelper(t *testing.T) {
	page, _ := rules.Lookup("bound-method-hook")
	f := plans(must(filepath.Abs("../../testdata/specimens/bound-method-hook/own_emitter.py")))[0]
	if f.Definition == "" || !strings.Contains(page.Page(), read("weak_callback.py")) || !strings.Contains(f.Title, "unleak rule "+page.Name) {
		t.Errorf("want the helper on the page that the title names: %+v", f)
	}
}

// Each case changes a specimen that is offered the form, so that a precondition fails.
func TestFailedPreconditions(t *testing.T) {
	for _, c := range []struct{ why, form, old, new string }{
		{"slots", "weak-callback", "class Bell:\n", "class Bell:\n    __slots__ = 'rings', 'hooks'\n"},
		{"a tuple", "weak-callback", "class Bell:", "class Bell(tuple):"},
		{"async", "weak-callback", "def ring", "async def ring"},
		{"a temporary", "weak-callback", "bell = Bell()", "bell = Bell(); Bell().hooks[0]()"},
		{"a shallow copy", "weak-callback", "self.rings += 1", "return copy.copy(self)"},
		{"a cached result holds it", "weak-callback", "[self.ring]  # leak\n\n    def ring(self):\n        self.rings += 1",
			"functools.cache(self.ring)  # leak\n\n    def ring(self):\n        return [self]\nimport functools"},
		{"another caller", "unbound-hook", "layer = Counted()", "layer = Counted(); layer._count(layer, (), torch.ones(1))"},
		{"unregistered", "call-if-alive", "def scenario():", "def forget(w):\n    print(w.restyle)\ndef scenario():"},
		{"a generator", "weak-closure", "return self.prefix + text", "yield self.prefix + text"},
		{"no room", "weak-closure", "def render(text):\n            return", "def render(text): return"},
		{"returned", "clear-cell", "return item(value)", "return item"},
		{"lazy", "clear-cell", "return item(value)", "return (item(v) for v in value)"},
		{"assigned outside", "bind-on-call", "    assert resampler", "    resampler.pick = max\n    assert resampler"},
		{"read outside", "unbound-table", "    assert machine", "    print(machine._ops)\n    assert machine"},
		{"an instance as the value", "weak-keys", `hasattr(kind, "__len__")`, "kind()"},
		{"the class in the result", "weak-key-table", "return tuple(name", "return cls, tuple(name"},
		{"override", "cache-on-instance", "class Polynomial:", "class Curve:\n    def at(self, x): ...\n\nclass Polynomial(Curve):"},
		{"cache_clear", "cache-on-instance", "def scenario():", "def scenario():\n    Polynomial.at.cache_clear()"},
		{"slots", "cached-property", "frozen=True", "frozen=True, slots=True"},
		{"unhashable", "weak-set", "class Session:\n", "class Session:\n    def __eq__(self, other): return True\n"},
		{"jvp", "save-for-backward", "    @staticmethod\n    def backward", "    def jvp(ctx, t): return ctx.gate\n    @staticmethod\n    def backward"},
		{"a call on the owner", "copy-fields", "ctx.basket.quantity", "ctx.basket.quantity()"},
		{"rebound", "pass-resource", "def scenario():", "    def rename(self, name):\n        self.name = name\ndef scenario():"},
	} {
		t.Run(c.form+"/"+c.why, func(t *testing.T) {
			s := named(shown[c.form])
			source := string(must(os.ReadFile(s.Files[0])))
			fixes := plans(write(t, filepath.Join(t.TempDir(), "changed.py"), strings.Replace(source, c.old, c.new, 1)))
			if len(fixes) == 0 || slices.ContainsFunc(fixes, func(f fix.Fix) bool { return f.Form == c.form }) {
				t.Errorf("want a fix of another form, got %+v", fixes)
			}
		})
	}
}
